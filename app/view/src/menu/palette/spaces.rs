//! The page for a world's spaces.

use std::mem::discriminant;

use egui::Ui;
use tulgey_world::{Action, Plan, Setting, SpaceId};

use super::lists::at_once;
use super::{Field, Page, offer};
use crate::menu::widgets::{actions, cut_short, hint, list, main_button, quoted, switch};
use crate::menu::{Deed, Form};

const LOOKS: [(Setting, &str); 4] = [
    (Setting::Room, "Room"),
    (Setting::Gallery, "Gallery"),
    (Setting::Island { seed: 0 }, "Island"),
    (Setting::Empty, "Empty"),
];

fn who_is_in(space: SpaceId, form: &Form<'_>) -> String {
    let others = form
        .visit
        .company
        .people
        .iter()
        .filter(|(id, it)| it.space == space && **id != form.visit.me);
    let me = (form.visit.space() == space).then_some("You");
    let names: Vec<_> = me.into_iter().chain(others.map(|(_, it)| it.name.as_str())).collect();
    if names.is_empty() { "Nobody".into() } else { names.join(", ") }
}

/// Gives whether it is done with.
fn manage(ui: &mut Ui, form: &mut Form<'_>, space: SpaceId, plan: &Plan) -> bool {
    cut_short(ui, quoted(plan.title()).heading());
    offer(ui, form, "Rename", Deed::Ask(Field::SpaceName(space)));
    hint(ui, "Its look");
    ui.horizontal(|ui| {
        for (setting, word) in LOOKS {
            let is_on = discriminant(&setting) == discriminant(&plan.setting);
            let change = || at_once(Action::SetSpace { space, setting: Some(setting), name: None });
            form.deeds.extend((switch(ui, is_on, word) && !is_on).then(change));
        }
    });
    if space == SpaceId::HOME {
        hint(ui, "People arrive in this space, so it can't be deleted.");
    } else {
        hint(
            ui,
            "Deleting it puts its things in the bin, and takes its people to where the world is entered.",
        );
        offer(ui, form, "Delete this space", at_once(Action::DeleteSpace(space)));
    }
    actions(ui, |ui| ui.button("Back").clicked())
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, page: &mut Page) {
    let (plans, can_edit) = (&form.visit.company.plans, form.visit.can_edit());
    if let Some((space, plan)) = page.space.and_then(|it| plans.get_key_value(&it)) {
        page.space.take_if(|_| manage(ui, form, *space, plan));
        return;
    }
    page.space = None;
    if can_edit {
        ui.horizontal(|ui| {
            ui.label("New");
            LOOKS
                .into_iter()
                .for_each(|(setting, word)| offer(ui, form, word, Deed::NewSpace(setting)));
        });
    }
    let spaces = plans.iter().filter(|(_, it)| !matches!(it.setting, Setting::Inside { .. }));
    let mut rows: Vec<_> =
        spaces.map(|(id, plan)| (*id, plan.title(), who_is_in(*id, form))).collect();
    rows.sort_by_key(|(id, title, _)| (*id != SpaceId::HOME, *title));
    list(
        ui,
        &rows,
        &mut page.sheet,
        |(_, title, who)| [title, who],
        |ui, &(space, ..)| {
            if can_edit {
                page.space = page.space.or(ui.button("More").clicked().then_some(space));
                offer(ui, form, "Portal", Deed::PortalTo(space));
            }
            form.deeds.extend(main_button(ui, "Go").then_some(Deed::GoToSpace(space)));
        },
    );
}
