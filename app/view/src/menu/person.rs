//! The pages about one other person: how they sound here, and for an owner their role and removal.

use egui::{Button, RichText, Ui};
use tulgey_teatime::{Guests, PublicKey, Role};
use tulgey_world::Message;

use super::dialogs::Dialog;
use super::widgets::{
    actions, choice, cut_short, danger_button, hint, main_button, quoted, setting, switch,
};
use super::{Deed, Form, Request};
use crate::preferences::Mark;

/// In percent.
const VOLUMES: [u8; 8] = [0, 25, 50, 75, 100, 140, 200, 250];
pub(super) const ROLES: [(Role, &str); 4] = [
    (Role::Viewer, "Viewer"),
    (Role::Visitor, "Visitor"),
    (Role::Editor, "Editor"),
    (Role::Owner, "Owner"),
];

pub(super) fn rights(role: Role) -> &'static str {
    match role {
        Role::Viewer => "A viewer watches and listens, unseen.",
        Role::Visitor => "A visitor talks, comments and plays with what is loose.",
        Role::Editor => "An editor builds and scripts, and lets people in.",
        Role::Owner => "An owner also changes roles, mutes and removes people.",
    }
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, device: PublicKey) -> Option<Dialog> {
    cut_short(ui, quoted(&form.name_of(device)).heading());
    hint(ui, &form.describe(Some(device), form.others.iter().find(|it| it.device == Some(device))));
    setting(ui, "Their voice", |ui| {
        let volume = form.preferences.volume(&device);
        for (word, goal) in [
            if volume == 0 { ("Hear", Some(100)) } else { ("Silence", Some(0)) },
            ("Quieter", VOLUMES.into_iter().rfind(|it| *it < volume)),
            ("Louder", VOLUMES.into_iter().find(|it| *it > volume)),
        ] {
            let pressed = ui.add_enabled(goal.is_some(), Button::new(word)).clicked();
            goal.into_iter()
                .filter(|_| pressed)
                .for_each(|it| form.preferences.set_volume(&device, it));
        }
    });
    let (blocked, mark) = (&mut form.preferences.blocked, Mark::of(&device));
    setting(ui, "For you alone", |ui| {
        let is_blocked = blocked.contains(&mark);
        if switch(ui, is_blocked, if is_blocked { "Unblock" } else { "Block" })
            && !blocked.remove(&mark)
        {
            blocked.insert(mark);
        }
        hint(ui, "Hides their avatar, voice and chat.");
    });
    let is_me = form.visit.device_of(form.visit.me) == Some(device);
    if form.is_owner() {
        let is_muted = !form.visit.company.conduct.is_muted(&device);
        let word = if is_muted { "Mute them" } else { "Unmute them" };
        if setting(ui, "For everyone", |ui| switch(ui, !is_muted, word)) {
            form.deeds.push(Deed::Send(Message::Mute { device: Some(device), is_muted }));
        }
    }
    let member = form.lobby.members.iter().find(|it| it.device == device && it.sponsor.is_some());
    let managed = member.filter(|_| form.is_owner() && !is_me).copied();
    if let Some(mut member) = managed {
        if setting(ui, "Role", |ui| choice(ui, &mut member.role, &ROLES)) {
            form.requests.push(Request::SetRole(device, member.role));
        }
        hint(ui, rights(member.role));
    }
    actions(ui, |ui| {
        match (ui.button("Back").clicked(), managed.map(|_| ui.button("Remove…").clicked())) {
            (true, _) => None,
            (_, Some(true)) => Some(Dialog::Remove(device, Guests::Stay)),
            _ => Some(Dialog::Person(device)),
        }
    })
}

/// Says whether it is over.
pub(super) fn remove(
    ui: &mut Ui,
    form: &mut Form<'_>,
    device: PublicKey,
    guests: &mut Guests,
) -> bool {
    cut_short(ui, quoted(&format!("Remove {}?", form.name_of(device))).heading());
    let warning = "This device can never come back, or read anything new. Every invite that they \
        came by or made stops working, and those who are in already stay in. Their scripts stop until an editor applies them again.";
    ui.label(RichText::new(warning).line_height(Some(28.0)));
    let theirs = form.lobby.members.iter().filter(|it| it.sponsor == Some(device));
    let names: Vec<_> = theirs.map(|it| form.name_of(it.device)).collect();
    if !names.is_empty() {
        cut_short(ui, quoted(&format!("They have let in {}: {}", names.len(), names.join(", "))));
        let options =
            [(Guests::Stay, "Those stay"), (Guests::Go, "Those go too, with their guests")];
        ui.horizontal(|ui| choice(ui, guests, &options));
    }
    actions(ui, |ui| {
        // It is wide, so that a second press where "Remove…" was does no harm.
        let is_kept = main_button(ui, "No, they can stay here");
        let is_confirmed = danger_button(ui, "Remove");
        form.requests.extend(is_confirmed.then_some(Request::Remove(device, *guests)));
        is_kept || is_confirmed
    })
}
