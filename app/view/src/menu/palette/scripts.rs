//! The pages for a thing's scripts, and for the shelf of components.

use egui::Ui;
use tulgey_world::{Action, Kind, Object, Property, shelf};

use super::lists::at_once;
use super::offer;
use crate::menu::widgets::{actions, hint, list, main_button, switch};
use crate::menu::{Deed, Form, Request};
use crate::thing::Shown;
use crate::tools::{Command, Tool};

/// The one thing that is selected. Without one, this says how to select it.
pub(super) fn subject<'a>(ui: &mut Ui, form: &mut Form<'a>) -> Option<&'a Shown> {
    let chosen =
        if let [id] = form.kit.bench.selection[..] { form.visit.things.get(&id) } else { None };
    let behind = chosen.and_then(|it| it.thing.root().traits().subject);
    let shown = behind.map_or(chosen, |id| form.visit.part(id).map(|(shown, _)| shown));
    if shown.is_none() {
        hint(ui, "Select one thing first. Press Select, and then the thing.");
        form.deeds.extend(
            switch(ui, form.kit.tool() == Tool::Move, "Select").then_some(Deed::Take(Tool::Move)),
        );
    }
    shown
}

/// The Move tool selects what it presses, so it takes the bare hand to try a script.
pub(super) fn try_or_select(ui: &mut Ui, form: &mut Form<'_>) {
    match form.kit.tool() {
        Tool::Hand => offer(ui, form, "Select", Deed::Take(Tool::Move)),
        _ => offer(ui, form, "Try it", Deed::Take(Tool::Hand)),
    }
}

fn status(object: &Object) -> String {
    match object.life() {
        _ if object.source().is_none() => "No script".into(),
        Some(life) if life.suspended.is_some() => "Suspended".into(),
        Some(life) if life.fault.is_some() => "It has failed".into(),
        _ => "Running".into(),
    }
}

pub(super) fn scripts(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) {
    let Some(shown) = subject(ui, form) else { return };
    let (id, root) = (shown.thing.parts[0].id, shown.thing.root());
    ui.horizontal(|ui| {
        let traits = root.traits();
        if switch(ui, traits.carries, "Carries people") {
            form.deeds.push(Deed::Build(Action::Set {
                id,
                properties: vec![Property::Carries(!traits.carries)],
            }));
        }
        let is_solid = shown.thing.parts.iter().any(|it| it.object.is_solid());
        if switch(ui, is_solid, "Solid") {
            form.deeds.push(Deed::Command(Command::Set(Property::Ghost(is_solid), true)));
        }
        try_or_select(ui, form);
    });
    let parts = shown
        .thing
        .parts
        .iter()
        .filter(|it| it.object.kind != Kind::Script && !it.object.is_made());
    let mut rows: Vec<_> = parts.map(|it| (it, it.object.title(), status(&it.object))).collect();
    rows.sort_by_key(|(part, ..)| (part.id != id, part.object.source().is_none()));
    list(
        ui,
        &rows,
        sheet,
        |(_, title, status)| [title, status],
        |ui, (part, ..)| {
            let (id, has_script) = (part.id, part.object.source().is_some());
            form.deeds.extend(
                main_button(ui, if has_script { "Open" } else { "Write one" })
                    .then_some(Deed::OpenScript(id)),
            );
            if has_script {
                offer(ui, form, "Restart", at_once(Action::Restart(id)));
                offer(
                    ui,
                    form,
                    "Remove",
                    at_once(Action::Set { id, properties: vec![Property::Script(None)] }),
                );
            }
        },
    );
    let request = Request::WriteComponent(id, "yaml");
    form.requests
        .extend(actions(ui, |ui| ui.button("Save component").clicked()).then_some(request));
}

pub(super) fn components(ui: &mut Ui, form: &mut Form<'_>) {
    let held = form.kit.tool();
    ui.horizontal_wrapped(|ui| {
        for (index, component) in shelf().iter().enumerate() {
            let is_chosen =
                switch(ui, held == Tool::Shelf(index), component.name.as_deref().unwrap_or(""));
            form.deeds.extend(is_chosen.then_some(Deed::Take(Tool::Shelf(index))));
        }
    });
    ui.separator();
    match held {
        Tool::Shelf(index) => {
            hint(ui, shelf()[index].about.as_deref().unwrap_or(""));
            hint(ui, "Press the ground where it should be.");
        }
        _ => hint(
            ui,
            "Each is a thing with a script, which you can open under Script and change. Its parameters are under Inspect. Bring in other components as you would any file.",
        ),
    }
}
