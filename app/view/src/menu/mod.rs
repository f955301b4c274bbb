//! The menu: the same pages in a headset and in a window.

mod comfort;
mod dialogs;
pub(crate) mod door;
mod here;
pub(crate) mod keyboard;
mod lobby;
mod widgets;
mod worlds;

use egui::{Sides, Ui};
use glam::Vec2;

use crate::Preferences;
use dialogs::Dialog;
pub use lobby::{Caller, Entry, Here, Lobby, Request, Task};

pub(crate) const SIZE: Vec2 = Vec2::new(690.0, 480.0);

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Nearby,
    Mine,
    Recent,
    Here,
    Comfort,
}

const TABS: [(Tab, &str); 5] = [
    (Tab::Nearby, "Nearby"),
    (Tab::Mine, "My worlds"),
    (Tab::Recent, "Recent"),
    (Tab::Here, "Here"),
    (Tab::Comfort, "Comfort"),
];

/// What a headset adds to the menu.
#[derive(Clone, Copy)]
pub(crate) struct Worn {
    /// Above the real floor.
    pub(crate) eye_height_m: f32,
    pub(crate) offers_passthrough: bool,
    pub(crate) is_lined_up: bool,
}

/// All that the pages read and change.
pub(crate) struct Form<'a> {
    pub(crate) lobby: &'a Lobby,
    pub(crate) people: Vec<&'a str>,
    pub(crate) worn: Option<Worn>,
    pub(crate) preferences: &'a mut Preferences,
    pub(crate) requests: &'a mut Vec<Request>,
    /// Set to begin lining up with the others in the room, or to stop being lined up.
    pub(crate) line_up: Option<bool>,
}

#[derive(Default)]
pub(crate) struct Menu {
    pub(crate) is_open: bool,
    tab: Tab,
    /// Which part of a long list is shown.
    sheet: usize,
    dialog: Option<Dialog>,
    /// It stays until it has been read.
    pub(crate) message: Option<String>,
}

impl Menu {
    pub(crate) fn open_on_nearby(&mut self) {
        *self = Self { is_open: true, ..Self::default() };
    }

    /// False if it is there already.
    pub(crate) fn open_on_quitting(&mut self) -> bool {
        let before = std::mem::replace(
            self,
            Self { is_open: true, dialog: Some(Dialog::Quit), ..Self::default() },
        );
        !matches!(before.dialog, Some(Dialog::Quit))
    }

    pub(crate) fn close(&mut self) {
        *self = Self { tab: self.tab, ..Self::default() };
    }

    pub(crate) fn is_asking_for_text(&self, lobby: &Lobby) -> bool {
        let covered = self.message.is_some() || lobby.task.is_some();
        self.is_open && !covered && matches!(self.dialog, Some(Dialog::Text(..)))
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        if let Some(message) = &self.message {
            if dialogs::message(ui, message) {
                self.message = None;
            }
        } else if let Some(task) =
            form.lobby.task.as_ref().filter(|_| !matches!(self.dialog, Some(Dialog::Quit)))
        {
            dialogs::progress(ui, task, form.requests);
        } else if let Some(dialog) = self.dialog.take() {
            self.dialog = dialog.show(ui, form);
        } else {
            self.tabs(ui);
            self.dialog = match self.tab {
                Tab::Nearby => worlds::nearby(ui, form, &mut self.sheet),
                Tab::Mine => worlds::mine(ui, form, &mut self.sheet),
                Tab::Recent => worlds::recent(ui, form, &mut self.sheet),
                Tab::Here => here::show(ui, form),
                Tab::Comfort => comfort::show(ui, form),
            };
        }
    }

    fn tabs(&mut self, ui: &mut Ui) {
        let tabs = |ui: &mut Ui| widgets::choice(ui, &mut self.tab, &TABS);
        let (changed, closed) = Sides::new().show(ui, tabs, |ui| ui.button("Close").clicked());
        ui.add_space(4.0);
        if changed {
            self.sheet = 0;
        } else if closed {
            self.close();
        }
    }
}
