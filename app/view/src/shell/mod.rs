//! The panels that belong to the person and not to a world: where they stand, and who works them.

mod in_headset;
mod in_window;
mod wrist;

use std::time::Duration;

use egui::PlatformOutput;
use glam::Affine3A;
use tulgey_scene::Batches;

use crate::follower::Follower;
use crate::lettering::Lettering;
use crate::menu::bar::{self, Bar};
use crate::menu::keyboard::{self, Keyboard};
use crate::menu::palette::{self, Palette};
use crate::menu::{self, Form, Menu, door};
use crate::panel::{Fingertip, Panel};
use wrist::Wrist;

const MENU: usize = 0;
const KEYBOARD: usize = 1;
const DOOR: usize = 2;
const BAR: usize = 3;
const PALETTE: usize = 4;
const PANELS: usize = 5;

/// Fine enough for a headset that shows 25 pixels a degree.
const HEADSET_PIXELS_A_POINT: f32 = 2.0;

/// A hand, or the mouse. What it presses on keeps it until it lets go, be that a panel or the world.
#[derive(Clone, Copy, Default)]
pub(crate) struct Claim {
    panel: Option<usize>,
    pressed: bool,
    fingers: [Fingertip; PANELS],
    /// How far along its ray the panel is.
    pub(crate) distance: Option<f32>,
}

impl Claim {
    pub(crate) fn is_on_panel(&self) -> bool {
        self.panel.is_some()
    }

    pub(crate) fn is_pressing(&self) -> bool {
        self.pressed && self.is_on_panel()
    }
}

pub(crate) struct Shell {
    pub(crate) menu: Menu,
    pub(crate) bar: Bar,
    pub(crate) palette: Palette,
    keyboard: Keyboard,
    /// Whether keys go to a live screen or a note, and what the on-screen keyboard has typed for it.
    pub(crate) is_typing_elsewhere: bool,
    pub(crate) typed: Vec<egui::Event>,
    /// Whether Esc is a tool's, and opens no menu.
    pub(crate) leaves_escape: bool,
    /// How much of a window's width the palette takes, at the right.
    pub(crate) covered_share: f32,
    panels: [Panel; PANELS],
    /// Where each panel that is shown is, in the stage or in a window's overlay.
    places: [Option<Affine3A>; PANELS],
    pub(crate) claims: [Claim; 2],
    /// The hand that pressed last is the one that a panel follows, when both point at it.
    pub(crate) leading: usize,
    followers: [Follower; 4],
    /// The newest knock that a window's menu may cover.
    knock_put_behind: Option<u64>,
    /// A window's events that are left for the next frame.
    unread: Vec<egui::Event>,
    pub(crate) wrist: Wrist,
    pub(crate) rapping: door::Rapping,
}

impl Shell {
    pub(crate) fn new(lettering: &Lettering) -> Self {
        let panels = [menu::SIZE, keyboard::SIZE, door::SIZE, bar::SIZE, palette::SIZE]
            .map(|size| Panel::new(size, lettering.clone()));
        let (menu, keyboard, places, claims, followers, wrist, rapping) = Default::default();
        Self {
            menu,
            bar: Bar::default(),
            palette: Palette::default(),
            keyboard,
            is_typing_elsewhere: false,
            typed: Vec::new(),
            leaves_escape: false,
            covered_share: 0.0,
            panels,
            places,
            claims,
            leading: 1,
            knock_put_behind: None,
            unread: Vec::new(),
            followers,
            wrist,
            rapping,
        }
    }

    /// Whether a panel stands where notices do.
    pub(crate) fn is_showing(&self) -> bool {
        let is_keyboard_for_menu = self.places[KEYBOARD].is_some() && !self.is_typing_elsewhere;
        self.places[MENU].is_some() || self.places[DOOR].is_some() || is_keyboard_for_menu
    }

    pub(crate) fn has_bar(&self) -> bool {
        self.places[BAR].is_some()
    }

    fn shown(&self, form: &Form<'_>) -> [bool; PANELS] {
        let for_screen = self.is_typing_elsewhere && self.bar.shows_keyboard;
        let typing =
            form.worn.is_some() && (for_screen || self.menu.is_asking_for_text(form.lobby));
        let has_bar = form.selected.is_some() && !self.menu.is_open;
        let has_palette = self.palette.is_open && !self.menu.is_open;
        [self.menu.is_open, typing, !form.lobby.callers.is_empty(), has_bar, has_palette]
    }

    /// Lays out the panels that have places. Gives what the menu asks of a window.
    fn run(&mut self, now: Duration, form: &mut Form<'_>) -> PlatformOutput {
        let (mut asked, mut typed, mut changed) = (PlatformOutput::default(), Vec::new(), false);
        for index in [KEYBOARD, DOOR, BAR, PALETTE, MENU] {
            let Some(place) = self.places[index] else { continue };
            let sharpness =
                form.worn.map_or(place.matrix3.z_axis.length(), |_| HEADSET_PIXELS_A_POINT);
            let panel = &mut self.panels[index];
            if index == MENU && !typed.is_empty() {
                panel.hear(typed.drain(..), Default::default());
            }
            let (output, differs) = panel.run(now, sharpness, |ui| match index {
                MENU => self.menu.show(ui, form),
                KEYBOARD => self.keyboard.show(
                    ui,
                    if form.is_writing && !self.menu.is_open { "New line" } else { "Done" },
                    &mut typed,
                ),
                PALETTE => self.palette.show(ui, form),
                BAR => form.selected.into_iter().for_each(|placed| self.bar.show(ui, form, placed)),
                _ => door::show(ui, form),
            });
            changed |= differs;
            if index == MENU {
                asked = output;
            }
        }
        self.typed = typed;
        if changed {
            self.log_words();
        }
        asked
    }

    /// Each piece of text that is shown, with where it is in the stage or the overlay.
    pub(crate) fn words(&self) -> impl Iterator<Item = (&str, glam::Vec3)> {
        let shown =
            self.panels.iter().zip(self.places).filter_map(|(panel, place)| Some((panel, place?)));
        shown.flat_map(|(panel, place)| {
            panel.words().map(move |(text, at)| (text, place.transform_point3(panel.centred(at))))
        })
    }

    /// `RUST_LOG=panels=trace` shows what a person sees, where nobody can look over their shoulder.
    fn log_words(&self) {
        let words = self.words().map(|(text, at)| {
            format!(
                "\t{} {} {} {}",
                at.x,
                at.y,
                at.z,
                without_secret(text).replace(['\t', '\n'], " ")
            )
        });
        log::trace!(target: "panels", "Panels:{}", { words }.collect::<String>());
    }

    fn set_places(&mut self, places: [Option<Affine3A>; PANELS]) {
        if std::mem::replace(&mut self.places, places) != places {
            self.log_words();
        }
    }

    pub(crate) fn draw(&self, batches: &mut Batches, outer_from_place: Affine3A) {
        for (panel, place) in self.panels.iter().zip(self.places) {
            place.into_iter().for_each(|place| panel.draw(batches, outer_from_place * place));
        }
    }
}

/// An invite that is being typed ends in its secret, after the last slash.
fn without_secret(text: &str) -> &str {
    text.rsplit_once('/')
        .filter(|_| text.to_lowercase().contains("tulgey:"))
        .map_or(text, |it| it.0)
}
