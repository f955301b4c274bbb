//! The pages for comments, versions and the bin, and for taking things out.

use egui::Ui;
use tulgey_world::{Action, Kind, Message, Property};

use super::{Field, Page, offer};
use crate::draw::on_one_line;
use crate::measures::{length, when};
use crate::menu::widgets::{actions, hint, list, main_button, scrolled, switch};
use crate::menu::{Deed, Form, Request};

/// No version has this number.
const THE_BIN: u64 = 0;

/// What a row is about, and its two lines.
type Row<T> = (T, [String; 2]);

fn lines<T>((_, [name, detail]): &Row<T>) -> [&str; 2] {
    [name, detail]
}

pub(super) fn at_once(action: Action) -> Deed {
    Deed::Send(Message::Build { gesture: 0, actions: vec![action] })
}

/// A button that has to be pressed twice, for what can't be undone.
fn for_good(ui: &mut Ui, word: &str, what: u64, doomed: &mut Option<u64>) -> bool {
    let is_armed = *doomed == Some(what);
    let is_pressed = switch(ui, is_armed, if is_armed { "For good?" } else { word });
    if is_pressed {
        *doomed = (!is_armed).then_some(what);
    }
    is_pressed && is_armed
}

pub(super) fn comments(ui: &mut Ui, form: &mut Form<'_>, page: &mut Page) {
    let visit = form.visit;
    let comments = visit.marks.iter().filter(|(_, it)| {
        it.kind == Kind::Comment && it.traits().is_resolved == page.shows_resolved
    });
    let mut comments: Vec<_> =
        comments.filter_map(|(id, it)| Some((*id, it, it.credit()?))).collect();
    comments.sort_by_key(|(id, _, credit)| std::cmp::Reverse((credit.date_ms, *id)));
    let row = |&(id, comment, credit): &(_, &tulgey_world::Object, &tulgey_world::Credit)| {
        (
            id,
            [
                on_one_line(&comment.content().text).to_string(),
                format!("{}, {}", credit.author, when(credit.date_ms, form.lobby.now_ms)),
            ],
        )
    };
    let rows: Vec<_> = comments.iter().map(row).collect();
    let resolve = |ui: &mut Ui, form: &mut Form<'_>, id| {
        if !form.visit.can_edit() {
            let me = form.visit.device_of(form.visit.me);
            let is_mine = visit.marks.get(&id).zip(me).is_some_and(|(it, me)| it.is_made_by(&me));
            if is_mine {
                offer(ui, form, "Delete", Deed::Send(Message::Delete { id }));
            }
            return;
        }
        let action = Action::Set { id, properties: vec![Property::Resolved(!page.shows_resolved)] };
        offer(
            ui,
            form,
            if page.shows_resolved { "Reopen" } else { "Resolve" },
            Deed::Build(action),
        );
    };
    let read = rows.iter().zip(&comments).find(|(row, _)| Some(row.0) == page.reading);
    page.reading = read.map(|(row, _)| row.0);
    if let Some(((id, [_, credit]), (_, comment, _))) = read {
        hint(ui, credit);
        scrolled(ui, &comment.content().text);
        return actions(ui, |ui| {
            page.reading.take_if(|_| ui.button("Back").clicked());
            resolve(ui, form, *id);
        });
    }
    if rows.is_empty() {
        hint(
            ui,
            if page.shows_resolved {
                "No comment has been resolved."
            } else {
                "There are no open comments. Pin one with the Comment tool."
            },
        );
    }
    list(ui, &rows, &mut page.sheet, lines, |ui, &(id, _)| {
        resolve(ui, form, id);
        if main_button(ui, "Go to") {
            page.reading = Some(id);
            form.deeds.push(Deed::SeeComment(id));
        }
    });
    page.shows_resolved ^= actions(ui, |ui| switch(ui, page.shows_resolved, "Resolved ones"));
}

pub(super) fn versions(ui: &mut Ui, form: &mut Form<'_>, page: &mut Page) {
    let date_ms = form.lobby.now_ms;
    let rows = form.visit.shelves.versions.iter();
    let rows: Vec<_> = rows
        .map(|(number, it)| {
            (*number, [it.name.clone(), format!("{}, {}", it.by, when(it.date_ms, date_ms))])
        })
        .collect();
    if rows.is_empty() {
        hint(
            ui,
            "A version is the whole world at one moment. Going back to one takes everyone there, and keeps the present as another.",
        );
    }
    list(ui, &rows, &mut page.sheet, lines, |ui, &(version, _)| {
        form.deeds.extend(
            main_button(ui, "Go back").then(|| at_once(Action::GoBack { version, date_ms })),
        );
        form.deeds.extend(
            for_good(ui, "Forget", version, &mut page.doomed)
                .then_some(Deed::Send(Message::Forget { version })),
        );
    });
    actions(ui, |ui| offer(ui, form, "Keep one now", Deed::Ask(Field::Version)));
}

pub(super) fn bin(ui: &mut Ui, form: &mut Form<'_>, page: &mut Page) {
    let rows: Vec<_> = form
        .visit
        .shelves
        .bin
        .iter()
        .map(|it| {
            (
                it.tag,
                [
                    on_one_line(&it.title).to_string(),
                    format!(
                        "By {}, {} from you",
                        it.by,
                        length(it.at.distance(form.head.position))
                    ),
                ],
            )
        })
        .collect();
    if rows.is_empty() {
        return hint(ui, "What anyone deletes waits here.");
    }
    list(ui, &rows, &mut page.sheet, lines, |ui, &(tag, _)| {
        form.deeds.extend(main_button(ui, "Bring back").then(|| at_once(Action::Recover(tag))));
    });
    if actions(ui, |ui| for_good(ui, "Empty the bin", THE_BIN, &mut page.doomed)) {
        form.deeds.push(Deed::Send(Message::EmptyBin));
    }
}

pub(super) fn export(ui: &mut Ui, form: &mut Form<'_>) {
    let (space, selection) = (form.visit.space(), &form.kit.bench.selection);
    let offers = [
        (
            "The selection as GLB",
            !selection.is_empty(),
            Request::WriteModel(space, selection.clone()),
        ),
        (
            "The selection as a JSON component",
            selection.len() == 1,
            selection.first().map_or(Request::Cancel, |id| Request::WriteComponent(*id, "json")),
        ),
        ("This space as GLB", true, Request::WriteModel(space, Vec::new())),
        ("The comments as CSV", true, Request::WriteComments),
    ];
    for (word, can, request) in offers {
        form.requests.extend(
            ui.add_enabled_ui(can, |ui| ui.button(word).clicked()).inner.then_some(request),
        );
    }
    offer(ui, form, "A photo as PNG", Deed::Photograph);
    hint(ui, &format!("They are written to {}", form.lobby.folder));
}
