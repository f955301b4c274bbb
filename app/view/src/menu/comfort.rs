//! The page of comfort settings.

use egui::{Slider, Ui};

use super::Form;
use super::dialogs::Dialog;
use super::widgets::{choice, hint, setting, switch};
use crate::lessons::Lesson;
use crate::preferences::{Hands, MOST_LIFT_M, Movement, Turning};

const STANDING_EYE_M: f32 = 1.6;

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) -> Option<Dialog> {
    let chosen = &mut *form.preferences;
    setting(ui, "Show", |ui| {
        let teaches = chosen.learnt != Lesson::ALL_LEARNT;
        if switch(ui, teaches, "Lessons") {
            chosen.learnt = if teaches { Lesson::ALL_LEARNT } else { 0 };
        }
        chosen.shows_figures ^= switch(ui, chosen.shows_figures, "Figures");
        chosen.keeps_full_picture ^= switch(ui, chosen.keeps_full_picture, "Full detail");
    });
    let Some(worn) = form.worn else {
        let options = [(false, "Looks around"), (true, "Steers")];
        setting(ui, "Right button", |ui| choice(ui, &mut chosen.steer_by_cursor, &options));
        hint(
            ui,
            "Steering needs no keyboard. Hold the right button: the further the cursor is above \
            or below the middle of the window, the faster you go, and the further to a side, the \
            faster you turn.",
        );
        return None;
    };
    let options = [(Movement::Teleport, "Teleport"), (Movement::Smooth, "Glide")];
    setting(ui, "Moving", |ui| choice(ui, &mut chosen.movement, &options));
    let options = [(Turning::Snap, "Snap"), (Turning::Smooth, "Smooth")];
    setting(ui, "Turning", |ui| choice(ui, &mut chosen.turning, &options));
    let options = [(Hands::Both, "Both"), (Hands::Left, "Left only"), (Hands::Right, "Right only")];
    setting(ui, "Hands", |ui| choice(ui, &mut chosen.hands, &options));
    let mut seated = chosen.seated_lift_m.is_some();
    if setting(ui, "I am", |ui| choice(ui, &mut seated, &[(false, "Standing"), (true, "Seated")])) {
        chosen.seated_lift_m =
            seated.then(|| (STANDING_EYE_M - worn.eye_height_m).clamp(0.0, MOST_LIFT_M));
    }
    if let Some(lift) = &mut chosen.seated_lift_m {
        setting(ui, "Raise me", |ui| {
            ui.spacing_mut().slider_rail_height = 12.0;
            ui.add(Slider::new(lift, 0.0..=MOST_LIFT_M).step_by(0.01).show_value(false));
            ui.label(format!("{:.0} cm", *lift * 100.0));
        });
    }
    hint(
        ui,
        "With bare hands, hold a pinch on the ground to move. To turn, pinch the air and pull it \
        sideways. For this menu, look at your open palm.",
    );
    None
}
