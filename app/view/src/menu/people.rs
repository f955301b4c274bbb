//! The page that lists the others: who is here and in what role, and for an owner who is away.

use egui::Ui;
use tulgey_teatime::{PublicKey, Role};
use tulgey_world::{Message, PersonId};

use super::dialogs::Dialog;
use super::widgets::{actions, hint, list, main_button, quoted};
use super::{Deed, Form, Request};
use crate::preferences::Mark;
use crate::talk::Manner;

/// Somebody else in this world.
pub(crate) struct Other<'a> {
    pub(crate) id: PersonId,
    pub(crate) name: &'a str,
    pub(crate) device: Option<PublicKey>,
    /// Absent for an agent, someone whose headset is off, and someone who is blocked.
    pub(crate) voice: Option<Voice>,
}

#[derive(Clone, Copy)]
pub(crate) struct Voice {
    pub(crate) manner: Manner,
    pub(crate) is_speaking: bool,
    pub(crate) is_in_my_room: bool,
}

enum Subject {
    Callers,
    /// With who can be gone to.
    Person(Option<PublicKey>, Option<PersonId>),
}

impl Form<'_> {
    pub(super) fn is_owner(&self) -> bool {
        self.visit.standing.role == Some(Role::Owner)
    }

    pub(super) fn role_of(&self, device: PublicKey) -> Option<Role> {
        self.lobby.members.iter().find(|it| it.device == device).map(|it| it.role)
    }

    /// A viewer never says theirs.
    pub(super) fn name_of(&self, device: PublicKey) -> String {
        let here = self.others.iter().find(|it| it.device == Some(device)).map(|it| it.name);
        let known = self.visit.company.conduct.acquaintance(&device).map(|it| it.name.as_str());
        here.or(known).map_or_else(|| format!("Device {:.6}", device.to_string()), str::to_owned)
    }

    pub(super) fn describe(&self, device: Option<PublicKey>, here: Option<&Other<'_>>) -> String {
        let (role, voice) = (device.and_then(|it| self.role_of(it)), here.and_then(|it| it.voice));
        let is = |test: fn(Voice) -> bool| voice.is_some_and(test);
        let is_silenced = device.is_some_and(|it| self.visit.company.conduct.is_muted(&it));
        let notes = [
            (here.is_none() && role > Some(Role::Viewer), "away"),
            (role == Some(Role::Viewer), "watches unseen"),
            (device.is_some_and(|it| self.preferences.blocked.contains(&Mark::of(&it))), "blocked"),
            (is(|it| it.is_in_my_room), "in your room"),
            (is_silenced && here.is_some(), "muted by an owner"),
            (!is_silenced && is(|it| it.manner.is_muted), "muted"),
            (is(|it| it.manner.is_presenting), "presenting"),
            (is(|it| it.is_speaking), "speaking"),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.to_owned());
        let volume = device.map(|it| self.preferences.volume(&it)).filter(|it| *it != 100);
        let all = role.map(|it| it.to_string()).into_iter().chain(notes);
        all.chain(volume.map(|it| format!("{it}%"))).collect::<Vec<_>>().join(" · ")
    }
}

fn rows(form: &Form<'_>) -> Vec<(Subject, [String; 2])> {
    let callers = &form.lobby.callers;
    let names = callers.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join(", ");
    let waiting = (callers.len() > 1)
        .then(|| (Subject::Callers, [format!("{} are knocking", callers.len()), names]));
    let here = form.others.iter().map(|it| {
        let subject = Subject::Person(it.device, it.voice.map(|_| it.id));
        (subject, [it.name.to_owned(), form.describe(it.device, Some(it))])
    });
    let is_here = |device| form.visit.company.devices.values().any(|it| *it == device);
    let away = form.lobby.members.iter().filter(|it| form.is_owner() && !is_here(it.device));
    let away = away.filter(|it| form.others.iter().all(|other| other.device != Some(it.device)));
    let row = |device| {
        let lines = [form.name_of(device), form.describe(Some(device), None)];
        (Subject::Person(Some(device), None), lines)
    };
    let mut away: Vec<_> = away.map(|it| row(it.device)).collect();
    away.sort_by(|a, b| a.1.cmp(&b.1));
    waiting.into_iter().chain(here).chain(away).collect()
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) -> Option<Dialog> {
    let (rows, mut dialog) = (rows(form), None);
    if rows.is_empty() {
        hint(ui, "Nobody else is here.");
    }
    list(
        ui,
        &rows,
        sheet,
        |(_, [name, detail])| [name, detail],
        |ui, (subject, _)| match *subject {
            Subject::Callers => {
                form.deeds.extend(main_button(ui, "Let all in…").then_some(Deed::SeeCallers))
            }
            Subject::Person(device, figure) => {
                if let Some(device) = device.filter(|_| ui.button("More").clicked()) {
                    dialog = Some(Dialog::Person(device));
                }
                form.deeds
                    .extend(figure.filter(|_| ui.button("Go to").clicked()).map(Deed::GoToPerson));
            }
        },
    );
    let role = form.visit.standing.role.unwrap_or(Role::Viewer);
    actions(ui, |ui| {
        if role >= Role::Visitor && ui.button("Invites").clicked() {
            dialog = Some(Dialog::invites());
        }
        if role >= Role::Editor {
            form.deeds.extend(ui.button("Gather all").clicked().then_some(Deed::Gather));
        } else if main_button(
            ui,
            if role == Role::Viewer { "Ask to take part" } else { "Ask to edit" },
        ) {
            form.requests.push(Request::AskForMore);
        }
        let is_muted = !form.visit.company.conduct.is_all_muted();
        if form.is_owner() && ui.button(if is_muted { "Mute all" } else { "Unmute all" }).clicked()
        {
            form.deeds.push(Deed::Send(Message::Mute { device: None, is_muted }));
        }
    });
    dialog
}

/// Only those who were knocking as it opened are let in, so nobody slips in behind them.
pub(super) fn admit(
    ui: &mut Ui,
    form: &mut Form<'_>,
    ids: &mut Vec<u64>,
    sheet: &mut usize,
) -> bool {
    if ids.is_empty() {
        ids.extend(form.lobby.callers.iter().filter(|it| it.code.is_some()).map(|it| it.id));
    }
    let callers: Vec<_> = form.lobby.callers.iter().filter(|it| ids.contains(&it.id)).collect();
    ui.label(quoted(&format!("Let these {} in as visitors?", callers.len())).heading());
    hint(ui, "Anyone on this network can knock, under any name. Each sees their own code.");
    list(
        ui,
        &callers,
        sheet,
        |it| [&it.name, it.code.as_deref().unwrap_or("")],
        |ui, caller| {
            form.requests
                .extend(ui.button("Decline").clicked().then_some(Request::Answer(caller.id, None)));
        },
    );
    actions(ui, |ui| {
        let is_agreed = main_button(ui, "Let them in");
        let admitted = callers.iter().filter(|_| is_agreed);
        form.requests.extend(admitted.map(|it| Request::Answer(it.id, Some(Role::Visitor))));
        ui.button("Back").clicked() || is_agreed || callers.is_empty()
    })
}
