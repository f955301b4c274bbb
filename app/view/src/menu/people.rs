//! The page that lists the others, with a volume for each.

use egui::{Button, Ui};

use super::Form;
use super::widgets::{hint, list};
use crate::talk::Manner;

/// In percent.
const VOLUMES: [u8; 8] = [0, 25, 50, 75, 100, 140, 200, 250];

/// Somebody else in this world.
pub(crate) struct Other<'a> {
    pub(crate) name: &'a str,
    /// Absent for an agent, or someone whose headset is off.
    pub(crate) voice: Option<Voice<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Voice<'a> {
    /// What their volume is kept under.
    pub(crate) device: &'a str,
    pub(crate) manner: Manner,
    pub(crate) is_speaking: bool,
    pub(crate) is_in_my_room: bool,
}

fn detail(voice: Voice<'_>, volume: u8) -> String {
    let notes = [
        (voice.is_in_my_room, "in your room"),
        (voice.manner.is_muted, "muted"),
        (voice.manner.is_presenting, "presenting"),
        (voice.is_speaking, "speaking"),
    ];
    let notes = notes.into_iter().filter(|note| note.0).map(|note| format!(" · {}", note.1));
    format!("{volume}%{}", notes.collect::<String>())
}

pub(super) fn show(ui: &mut Ui, form: &mut Form<'_>, sheet: &mut usize) {
    if form.others.is_empty() {
        hint(ui, "Nobody else is here.");
    }
    let chosen = &mut *form.preferences;
    let detail = |other: &Other<'_>| other.voice.map(|it| detail(it, chosen.volume(it.device)));
    let rows: Vec<_> = form.others.iter().map(|it| (it, detail(it).unwrap_or_default())).collect();
    list(
        ui,
        &rows,
        sheet,
        |(other, detail)| [other.name, detail],
        |ui, (other, _)| {
            let Some(Voice { device, .. }) = other.voice else { return };
            let volume = chosen.volume(device);
            for (word, goal) in [
                ("Louder", VOLUMES.into_iter().find(|it| *it > volume)),
                ("Quieter", VOLUMES.into_iter().rfind(|it| *it < volume)),
                if volume == 0 { ("Hear", Some(100)) } else { ("Silence", Some(0)) },
            ] {
                let pressed = ui.add_enabled(goal.is_some(), Button::new(word)).clicked();
                goal.into_iter().filter(|_| pressed).for_each(|it| chosen.set_volume(device, it));
            }
        },
    );
}
