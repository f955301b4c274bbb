//! The page for the gravity and the pace of the person's space.

use egui::Ui;
use glam::Vec3;
use tulgey_world::{Action, Message, Pace};

use super::{Field, offer};
use crate::measures::number;
use crate::menu::widgets::{choice, hint};
use crate::menu::{Deed, Form};

const GRAVITIES: [(f32, &str); 4] =
    [(9.81, "Earth"), (3.71, "Mars"), (1.62, "Moon"), (0.0, "None")];
const RATES: [(f32, &str); 4] =
    [(1.0, "Full speed"), (0.5, "Half"), (0.25, "Quarter"), (0.1, "Tenth")];

pub(super) fn gravity(downward: f32, form: &Form<'_>) -> Deed {
    let actions =
        vec![Action::Gravity { space: form.visit.space(), gravity: Vec3::NEG_Y * downward }];
    Deed::Send(Message::Build { gesture: 0, actions })
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) {
    let (space, (pull, mut pace)) = (form.visit.space(), form.visit.laws());
    let set = |pace, steps| Deed::Send(Message::Pace { space, pace, steps });
    ui.label(format!("Gravity is {} m/s².", number(pull.length())));
    ui.horizontal(|ui| {
        let mut downward = -pull.y;
        if choice(ui, &mut downward, &GRAVITIES) {
            form.deeds.push(gravity(downward, form));
        }
        offer(ui, form, "Other", Deed::Ask(Field::Gravity));
    });
    ui.separator();
    ui.label(if pace.is_paused { "Physics is paused." } else { "Physics is running." });
    ui.horizontal(|ui| {
        let word = if pace.is_paused { "Run" } else { "Pause" };
        offer(ui, form, word, set(Pace { is_paused: !pace.is_paused, ..pace }, 0));
        offer(ui, form, "One step", set(Pace { is_paused: true, ..pace }, 1));
        offer(ui, form, "Ten steps", set(Pace { is_paused: true, ..pace }, 10));
    });
    if ui.horizontal(|ui| choice(ui, &mut pace.rate, &RATES)).inner {
        form.deeds.push(set(pace, 0));
    }
    hint(
        ui,
        "These are for everyone in this space. To set up an experiment, pause, and give things their places and velocities under Inspect.",
    );
}
