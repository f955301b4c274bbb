//! The card and the sound that tell an editor who is knocking.

use std::time::Duration;

use egui::{Id, Sides, Ui};
use glam::Vec2;
use tulgey_teatime::Role;

use super::dialogs::code;
use super::widgets::{actions, cut_short, hint, main_button, quoted};
use super::{Caller, Deed, Form, Request};

pub(crate) const SIZE: Vec2 = Vec2::new(500.0, 236.0);

/// When each rap follows the start of a knock.
const RAPS: [Duration; 3] =
    [Duration::ZERO, Duration::from_millis(170), Duration::from_millis(340)];

/// Buttons wake this long after a code appears, so that a double click answers only one knock.
const READING_S: f64 = 1.0;

/// Makes each new knock heard.
#[derive(Default)]
pub(crate) struct Rapping {
    newest: Option<u64>,
    due: Vec<Duration>,
}

impl Rapping {
    /// Whether a rap falls in this frame.
    pub(crate) fn is_due(&mut self, callers: &[Caller], now: Duration) -> bool {
        let newest = callers.iter().map(|caller| caller.id).max();
        if std::mem::replace(&mut self.newest, newest) < newest {
            self.due = RAPS.iter().rev().map(|after| now + *after).collect();
        }
        self.due.pop_if(|due| *due <= now).is_some()
    }
}

/// Shows the first of those who are knocking.
pub(crate) fn show(ui: &mut Ui, form: &mut Form<'_>) {
    let Some((caller, others)) = form.lobby.callers.split_first() else { return };
    let waiting =
        |ui: &mut Ui| !others.is_empty() && ui.button(format!("+{} more", others.len())).clicked();
    let name = if caller.name.is_empty() { "Someone" } else { &caller.name };
    let who = |ui: &mut Ui| cut_short(ui, quoted(&format!("{name} is knocking")).heading());
    if Sides::new().height(48.0).shrink_left().show(ui, who, waiting).1 {
        form.deeds.push(Deed::SeeCallers);
    }
    ui.label(code(caller.code.as_deref().unwrap_or("······"), 42.0));
    let (now, shown) = (ui.input(|input| input.time), (caller.id, caller.code.is_some()));
    let since = ui.data_mut(|data| {
        let first_seen = data.get_temp_mut_or(Id::new("code"), (shown, now));
        *first_seen = if first_seen.0 == shown { *first_seen } else { (shown, now) };
        first_seen.1
    });
    let is_ready = caller.code.is_some() && now >= since + READING_S;
    hint(ui, if is_ready { "Let them in only if they see the same code." } else { "One moment…" });
    // A press that began for one caller must not answer the next.
    actions(ui, |ui| {
        ui.push_id(caller.id, |ui| {
            if !is_ready {
                ui.disable();
            }
            let answers = [
                (main_button(ui, "Let in"), Some(Role::Visitor)),
                (ui.button("Let in as editor").clicked(), Some(Role::Editor)),
                (ui.button("Decline").clicked(), None),
            ];
            let given = answers.into_iter().filter(|(pressed, _)| *pressed);
            form.requests.extend(given.map(|(_, role)| Request::Answer(caller.id, role)));
        });
    });
}
