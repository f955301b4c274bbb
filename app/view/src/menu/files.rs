//! The page that lists what has been brought in, and the folder to bring more from.

use egui::Ui;
use tulgey_world::{Kind, Message, ObjectId};

use super::bar::Bar;
use super::dialogs::Dialog;
use super::widgets::{actions, cut_short, hint, list, main_button, quoted};
use super::{Deed, Form, Listed, Request};
use crate::gallery::Placed;

const KINDS: &str = "glTF, GLB, OBJ and STL models, pictures, PDFs, sounds and text";

fn describe<'a>(placed: &'a &Placed) -> [&'a str; 2] {
    let kind = match placed.exhibit.kind {
        Kind::Model => "Model",
        Kind::Picture => "Picture",
        Kind::Pdf => "PDF",
        Kind::Sound => "Sound",
        Kind::Screen => "Live screen",
        Kind::Board => "Whiteboard",
        _ => "Note",
    };
    [&placed.exhibit.name, kind]
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> Option<Dialog> {
    let (visit, gallery) = (form.visit, form.gallery);
    let mut here: Vec<_> = gallery.placed.iter().filter(|it| !it.is_round_me()).collect();
    here.sort_by_key(|placed| (&placed.exhibit.name, placed.exhibit.id));
    let tour = visit.company.tour.filter(|_| visit.person().is_some());
    if let Some(tour) = tour {
        ui.horizontal(|ui| {
            if tour.space() == visit.space() {
                Bar::tour(ui, form);
            } else if ui.button("Join the others inside").clicked() {
                let (space, name) = (tour.space(), form.preferences.name.clone());
                form.deeds.extend([Deed::Send(Message::Enter { space, name }), Deed::CloseMenu]);
            }
        });
    }
    if here.is_empty() {
        let way =
            if form.worn.is_some() { "Bring in" } else { "Drop on the window, paste or bring in" };
        hint(ui, &format!("{way} {KINDS}. Everyone sees them at once."));
    }
    list(ui, &here, sheet, describe, |ui, placed| {
        let id = placed.exhibit.id;
        form.deeds.extend(main_button(ui, "Go to").then_some(Deed::GoTo(id)));
        form.deeds.extend(ui.button("Select").clicked().then_some(Deed::Select(Some(id))));
    });
    actions(ui, |ui| {
        if !visit.can_edit() {
            hint(ui, "An editor can bring files in.");
            return None;
        }
        let (browses, shares) =
            (ui.button("Bring in a file").clicked(), ui.button("Share a screen").clicked());
        browses
            .then_some(Dialog::Browse { replacing: None, sheet: 0 })
            .or(shares.then(|| Dialog::share(None)))
    })
}

/// Says whether it is over.
pub(super) fn browse(
    ui: &mut Ui,
    form: &mut Form<'_>,
    replacing: Option<ObjectId>,
    sheet: &mut usize,
) -> bool {
    let (folder, mut chosen) = (&form.lobby.browsed, None);
    ui.heading(if replacing.is_some() { "Replace it with" } else { "Bring in a file" });
    cut_short(ui, quoted(&folder.path.to_string_lossy()).small());
    if folder.entries.is_empty() && folder.path.is_absolute() {
        hint(
            ui,
            folder
                .fault
                .as_deref()
                .unwrap_or(&format!("Put {KINDS} in this folder, and they show here.")),
        );
    }
    list(
        ui,
        &folder.entries,
        sheet,
        |entry: &Listed| [&entry.name, &entry.detail],
        |ui, entry| {
            let path = || entry.path.clone();
            if entry.is_folder && ui.button("Open").clicked() {
                chosen = Some(Request::Browse(path()));
            } else if !entry.is_folder && main_button(ui, "Choose") {
                chosen =
                    Some(replacing.map_or(Request::Bring(vec![path()]), |id| {
                        Request::Replace(id, vec![path()])
                    }));
            }
        },
    );
    let is_cancelled = actions(ui, |ui| {
        let is_cancelled = ui.button("Back").clicked();
        for (word, path) in &folder.ways {
            if ui.button(*word).clicked() {
                chosen = Some(Request::Browse(path.clone()));
            }
        }
        is_cancelled
    });
    let is_file = chosen.as_ref().is_some_and(|it| !matches!(it, Request::Browse(_)));
    *sheet = if chosen.is_some() { 0 } else { *sheet };
    form.deeds.extend(is_file.then_some(Deed::CloseMenu));
    form.requests.extend(chosen);
    is_cancelled || is_file
}
