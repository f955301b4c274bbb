//! The page for the microphone and the speaker.

use egui::{ProgressBar, Ui};
use tulgey_scene::{DeviceReport, DeviceState};

use super::Form;
use super::dialogs::Dialog;
use super::widgets::{actions, choice, cut_short, hint, list, main_button, quoted, setting};
use crate::look::palette::TEAL;
use crate::panel::color;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Device {
    Microphone,
    Speaker,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Muted,
    On,
    PushToTalk,
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>) -> Option<Dialog> {
    let (chosen, report) = (&mut *form.preferences, form.equipment);
    let mut mode = match (chosen.microphone_on, chosen.push_to_talk) {
        (false, _) => Mode::Muted,
        (true, false) => Mode::On,
        (true, true) => Mode::PushToTalk,
    };
    let options = [(Mode::Muted, "Off"), (Mode::On, "On"), (Mode::PushToTalk, "Push to talk")];
    if setting(ui, "Microphone", |ui| choice(ui, &mut mode, &options)) {
        chosen.microphone_on = mode != Mode::Muted;
        if chosen.microphone_on {
            chosen.push_to_talk = mode == Mode::PushToTalk;
        }
    }
    let microphone =
        device(ui, ["Talk into", "Change mic"], &report.microphone, Some(report.level));
    let speaker = device(ui, ["Hear through", "Change output"], &report.speaker, None);
    let options = [(false, "Headphones"), (true, "Loudspeakers")];
    setting(ui, "Sound is for", |ui| choice(ui, &mut chosen.loudspeakers, &options));
    let options = [(false, "Nearby people"), (true, "Everyone (presenting)")];
    setting(ui, "I speak to", |ui| choice(ui, &mut form.manner.is_presenting, &options));
    let options = [(false, "Only me"), (true, "Others who are here")];
    setting(ui, "In my real room", |ui| choice(ui, &mut form.manner.shares_room, &options));
    hint(
        ui,
        match (&report.speaker.state, &report.microphone.state, mode, form.worn) {
            (DeviceState::Failed(why), ..) | (_, DeviceState::Failed(why), ..) => why,
            (.., Mode::PushToTalk, None) => "Hold V to talk.",
            (.., Mode::PushToTalk, Some(_)) => {
                "To talk, hold A or X, or hold a hand to your mouth."
            }
            _ if form.manner.shares_room => {
                "You aren't played to those who chose the same or are lined up, nor they to you."
            }
            (.., Mode::Muted, _) => {
                "Nobody hears you. The meter moves only so that you can try it."
            }
            (.., Mode::On, None) => "M mutes and unmutes.",
            (.., Mode::On, Some(_)) => "On a controller that has them, A or X mutes and unmutes.",
        },
    );
    let wanted = microphone.then_some(Device::Microphone).or(speaker.then_some(Device::Speaker));
    wanted.map(|device| Dialog::Choose { device, sheet: 0 })
}

/// Says whether another is wanted.
fn device(
    ui: &mut Ui,
    [caption, verb]: [&str; 2],
    report: &DeviceReport,
    level: Option<f32>,
) -> bool {
    setting(ui, caption, |ui| {
        let pressed = ui.button(verb).clicked();
        let name = match &report.state {
            DeviceState::Closed => "Opening…",
            DeviceState::Open(name) => name,
            DeviceState::Failed(_) => "None that works",
        };
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 6.0;
            ui.add_space(if level.is_some() { 3.0 } else { 12.0 });
            cut_short(ui, quoted(name).small());
            level.map(|level| {
                ui.add(ProgressBar::new(level).desired_height(12.0).fill(color(TEAL)))
            });
        });
        pressed
    })
}

/// Says whether it is over.
pub(super) fn choose(ui: &mut Ui, form: &mut Form<'_>, device: Device, sheet: &mut usize) -> bool {
    let (title, report, chosen) = match device {
        Device::Microphone => {
            ("Talk into", &form.equipment.microphone, &mut form.preferences.microphone)
        }
        Device::Speaker => ("Hear through", &form.equipment.speaker, &mut form.preferences.speaker),
    };
    ui.heading(title);
    let absent = chosen.as_ref().filter(|name| !report.choices.contains(name));
    let mut rows = vec![(None, if chosen.is_none() { "Chosen" } else { "" })];
    rows.extend(absent.map(|name| (Some(name.clone()), "Chosen, but not plugged in")));
    for name in report.choices.iter().cloned().map(Some) {
        let detail = if name == *chosen { "Chosen" } else { "" };
        rows.push((name, detail));
    }
    let mut is_over = false;
    list(
        ui,
        &rows,
        sheet,
        |(name, detail)| [name.as_deref().unwrap_or("The system's default"), detail],
        |ui, (name, _)| {
            if main_button(ui, "Use") {
                (*chosen, is_over) = (name.clone(), true);
            }
        },
    );
    actions(ui, |ui| ui.button("Back").clicked()) || is_over
}
