//! The lobby's three lists of worlds.

use egui::Ui;
use tulgey_world::Template;

use super::dialogs::{Dialog, Purpose};
use super::widgets::{actions, hint, list, main_button};
use super::{Deed, Entry, Form, Hosting, Lobby, Request};

const NOTHING_NEARBY: &str = "A world shows here while it is hosted on this network, and listed.

Guest and school Wi-Fi often keeps devices apart (\"client isolation\"), and a firewall can hide a \
host. Try typing the host's address. If that fails too, use another network, such as a phone's hotspot.";

fn describe(entry: &Entry) -> [&str; 2] {
    [&entry.name, &entry.detail]
}

fn enter(ui: &mut Ui, form: &mut Form<'_>, entry: &Entry) {
    if form.lobby.here.id == Some(entry.id) {
        hint(ui, "You are here");
        return;
    }
    form.requests.extend(main_button(ui, "Enter").then_some(Request::Enter(entry.id)));
    if form.visit.can_edit() && ui.button("Portal").clicked() {
        form.requests.push(Request::Portal(entry.id));
        form.deeds.push(Deed::CloseMenu);
    }
}

pub(super) fn nearby(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> Option<Dialog> {
    let lobby = form.lobby;
    if lobby.nearby.is_empty() && lobby.searching {
        ui.label("Looking for worlds…");
        hint(ui, NOTHING_NEARBY);
    } else if lobby.nearby.is_empty() {
        hint(ui, "Tulgey was started for this machine alone, so it isn't searching the network.");
    }
    list(ui, &lobby.nearby, sheet, describe, |ui, entry| {
        if lobby.whereabouts.twins.iter().any(|it| (it.id, &it.detail) == (entry.id, &entry.detail))
        {
            if main_button(ui, "Enter") {
                form.ask(Hosting::Twin(entry.id));
            }
        } else if lobby.here.id == Some(entry.id) && !lobby.here.can_edit {
            form.requests
                .extend(ui.button("Knock to edit").clicked().then_some(Request::Knock(entry.id)));
        } else if lobby.mine.iter().chain(&lobby.recent).any(|known| known.id == entry.id) {
            enter(ui, form, entry);
        } else if main_button(ui, "Knock") {
            form.requests.push(Request::Knock(entry.id));
        }
    });
    let typing = actions(ui, |ui| ui.button("Type an address or invite").clicked());
    typing.then(|| Dialog::Text(Purpose::Open, String::new()))
}

/// A name is ready, so that nobody has to type.
pub(super) fn new_name(lobby: &Lobby) -> String {
    let mut names = (1..).map(|number| format!("World {number}"));
    names.find(|name| lobby.mine.iter().all(|it| it.name != *name)).unwrap_or_default()
}

pub(super) fn mine(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> Option<Dialog> {
    let (lobby, mut dialog) = (form.lobby, None);
    if lobby.mine.is_empty() {
        hint(ui, "The worlds that you make are kept on this device.");
    }
    list(ui, &lobby.mine, sheet, describe, |ui, entry| {
        if ui.button("More").clicked() {
            dialog = Some(Dialog::Manage(entry.clone()));
        }
        enter(ui, form, entry);
    });
    actions(ui, |ui| {
        if ui.button("New world").clicked() {
            dialog = Some(Dialog::Text(Purpose::Create(Template::Island, None), new_name(lobby)));
        }
        if ui.button("Import").clicked() {
            dialog = Some(Dialog::Import { sheet: 0 });
        }
        if ui.button("Reflectors").clicked() {
            dialog = Some(Dialog::Reflectors { sheet: 0 });
        }
    });
    dialog
}

pub(super) fn recent(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> Option<Dialog> {
    let (lobby, mut dialog) = (form.lobby, None);
    if lobby.recent.is_empty() {
        hint(ui, "Other people's worlds show here once you have been in them.");
    }
    list(ui, &lobby.recent, sheet, describe, |ui, entry| {
        if lobby.here.id != Some(entry.id) && ui.button("Forget").clicked() {
            dialog = Some(Dialog::Forget(entry.clone()));
        }
        enter(ui, form, entry);
    });
    dialog
}
