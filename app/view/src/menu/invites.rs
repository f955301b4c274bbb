//! The pages that list, make and revoke invites.

use egui::Ui;
use tulgey_teatime::{PublicKey, Role, Validity};

use super::dialogs::Dialog;
use super::person::{ROLES, rights};
use super::widgets::{actions, choice, copy_button, hint, list, main_button, setting, switch};
use super::{Form, Pass, Request};

const HOUR_MS: u64 = 3_600_000;
const LIFETIMES: [(Option<u64>, &str); 4] = [
    (Some(HOUR_MS), "An hour"),
    (Some(24 * HOUR_MS), "A day"),
    (Some(7 * 24 * HOUR_MS), "A week"),
    (None, "For good"),
];

/// An invite that is being put together.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    role: Role,
    lifetime_ms: Option<u64>,
    is_single_use: bool,
}

impl Default for Draft {
    fn default() -> Self {
        Self { role: Role::Visitor, lifetime_ms: LIFETIMES[2].0, is_single_use: false }
    }
}

fn lines(pass: &Pass, form: &Form<'_>) -> [String; 2] {
    let lasts = match pass.validity.until_ms.map(|it| it.saturating_sub(form.lobby.now_ms)) {
        None => "for good".into(),
        Some(ms) if ms <= 2 * HOUR_MS => format!("{} min left", ms.div_ceil(60_000)),
        Some(ms) if ms <= 48 * HOUR_MS => format!("{} h left", ms.div_ceil(HOUR_MS)),
        Some(ms) => format!("{} days left", ms.div_ceil(24 * HOUR_MS)),
    };
    let used = match pass.uses {
        _ if pass.validity.is_single_use => "for one device".into(),
        0 => "not used".into(),
        uses => format!("used by {uses}"),
    };
    let by =
        if pass.link.is_some() { "Your".into() } else { format!("{}'s", form.name_of(pass.maker)) };
    [format!("{by} invite for {}s", pass.role), format!("{lasts} · {used}")]
}

/// `doomed` is the one that another press would revoke.
pub(super) fn show(
    ui: &mut Ui,
    form: &mut Form<'_>,
    mut sheet: usize,
    mut doomed: Option<PublicKey>,
) -> Option<Dialog> {
    ui.heading("Invites");
    let how = match form.worn {
        Some(_) => "Revoking one keeps those who came by it. To copy one, use a window.",
        None => "Whoever has one can come in. Revoking it keeps those who already have.",
    };
    hint(ui, how);
    let rows: Vec<_> = form.lobby.passes.iter().map(|it| (it, lines(it, form))).collect();
    list(
        ui,
        &rows,
        &mut sheet,
        |(_, [name, detail])| [name, detail],
        |ui, (pass, _)| {
            let is_armed = doomed == Some(pass.id);
            if switch(ui, is_armed, if is_armed { "For good?" } else { "Revoke" }) {
                doomed = (!is_armed).then_some(pass.id);
                form.requests.extend(is_armed.then_some(Request::Revoke(pass.id)));
            }
            if let (Some(link), None) = (&pass.link, form.worn) {
                copy_button(ui, "Copy", link);
            }
        },
    );
    actions(ui, |ui| match (ui.button("Back").clicked(), main_button(ui, "New invite")) {
        (true, _) => None,
        (_, true) => Some(Dialog::Invite(Draft::default())),
        _ => Some(Dialog::Invites { sheet, doomed }),
    })
}

pub(super) fn make(ui: &mut Ui, form: &mut Form<'_>, mut draft: Draft) -> Option<Dialog> {
    ui.heading("A new invite");
    let offered = ROLES.into_iter().filter(|it| Some(it.0) <= form.visit.standing.role);
    setting(ui, "Role", |ui| choice(ui, &mut draft.role, &offered.collect::<Vec<_>>()));
    hint(ui, rights(draft.role));
    setting(ui, "It works for", |ui| choice(ui, &mut draft.lifetime_ms, &LIFETIMES));
    let uses = [(false, "Anyone who has it"), (true, "One device")];
    setting(ui, "It lets in", |ui| choice(ui, &mut draft.is_single_use, &uses));
    hint(ui, "Those who come by it keep their role when it ends.");
    let (is_left, is_made) =
        actions(ui, |ui| (ui.button("Back").clicked(), main_button(ui, "Make it")));
    let until_ms = draft.lifetime_ms.map(|ms| form.lobby.now_ms + ms);
    let validity = Validity { until_ms, is_single_use: draft.is_single_use };
    form.requests.extend(is_made.then_some(Request::Invite(draft.role, validity)));
    Some(if is_left || is_made { Dialog::invites() } else { Dialog::Invite(draft) })
}
