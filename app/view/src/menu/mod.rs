//! The menu: the same pages in a headset and in a window.

pub(crate) mod bar;
mod chat;
mod comfort;
mod dialogs;
pub(crate) mod door;
mod files;
mod here;
mod hosting;
mod invites;
pub(crate) mod keyboard;
mod lobby;
pub(crate) mod palette;
pub(crate) mod people;
mod person;
mod portal;
mod sound;
mod widgets;
mod worlds;

use egui::{Sides, Ui};
use glam::{Vec2, Vec3};
use tulgey_scene::{EquipmentReport, Pose};
use tulgey_world::{Action, Message, ObjectId, PersonId, Property, Setting, SpaceId};

use crate::Preferences;
use crate::gallery::{Gallery, Placed};
use crate::portals::Portals;
use crate::talk::Manner;
use crate::tools::{Command, Kit, Tool};
use crate::visit::Visit;
use dialogs::Dialog;
pub use lobby::{
    Caller, Edge, Entry, Folder, Here, Hosting, Listed, Lobby, Member, Pass, Request, Task,
    Whereabouts,
};
pub(crate) use palette::Field;

pub(crate) const SIZE: Vec2 = Vec2::new(690.0, 534.0);

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Nearby,
    Mine,
    Recent,
    Here,
    Files,
    Chat,
    People,
    Sound,
    Comfort,
}

const TABS: [&[(Tab, &str)]; 2] = [
    &[
        (Tab::Nearby, "Nearby"),
        (Tab::Mine, "My worlds"),
        (Tab::Recent, "Recent"),
        (Tab::Here, "Here"),
    ],
    &[
        (Tab::Files, "Files"),
        (Tab::Chat, "Chat"),
        (Tab::People, "People"),
        (Tab::Sound, "Sound"),
        (Tab::Comfort, "Comfort"),
    ],
];

/// What a headset adds to the menu.
#[derive(Clone, Copy)]
pub(crate) struct Worn {
    /// Above the real floor.
    pub(crate) eye_height_m: f32,
    pub(crate) offers_passthrough: bool,
    pub(crate) is_lined_up: bool,
}

/// What a page asks of the view itself.
pub(crate) enum Deed {
    Send(Message),
    Select(Option<ObjectId>),
    GoTo(ObjectId),
    /// By this many.
    TurnPage(ObjectId, i32),
    /// Has the person point at where to step inside a model.
    PickSpot(ObjectId),
    Fly(bool),
    /// Asks for a revision, or for the address of a screen to share there.
    Replace(ObjectId),
    Connect(ObjectId),
    CloseMenu,
    /// Brings the palette out, or puts it and its tool away.
    Palette(bool),
    Take(Tool),
    Command(Command),
    /// Shown at once. One that makes something is given its number.
    Build(Action),
    /// A colour or a material has been chosen.
    Paint(Property),
    Ask(Field),
    /// In this note.
    Write(ObjectId),
    /// That of this object.
    OpenScript(ObjectId),
    Say(&'static str),
    /// What is written in this window.
    Apply(ObjectId),
    /// To the floor at or near this point.
    Travel(Vec3),
    SeeComment(ObjectId),
    Photograph,
    /// To where the person last came from.
    Back,
    GoToSpace(SpaceId),
    StepThrough(ObjectId),
    /// Has a new picture taken through this portal.
    Depict(ObjectId),
    NewSpace(Setting),
    PortalTo(SpaceId),
    GoToPerson(PersonId),
    Gather,
    /// Lists all who are knocking.
    SeeCallers,
}

/// All that the pages read and change.
pub(crate) struct Form<'a> {
    pub(crate) lobby: &'a Lobby,
    pub(crate) others: Vec<people::Other<'a>>,
    pub(crate) visit: &'a Visit,
    /// The worlds that are being looked into.
    pub(crate) far: &'a [Visit],
    pub(crate) portals: &'a Portals,
    pub(crate) gallery: &'a Gallery,
    pub(crate) selected: Option<&'a Placed>,
    pub(crate) kit: &'a mut Kit,
    pub(crate) head: Pose,
    pub(crate) is_writing: bool,
    pub(crate) is_flying: bool,
    pub(crate) deeds: Vec<Deed>,
    pub(crate) equipment: &'a EquipmentReport,
    pub(crate) manner: &'a mut Manner,
    pub(crate) worn: Option<Worn>,
    pub(crate) preferences: &'a mut Preferences,
    pub(crate) requests: &'a mut Vec<Request>,
    /// Set to begin lining up with the others in the room, or to stop being lined up.
    pub(crate) line_up: Option<bool>,
    /// Set to write this in the chat.
    pub(crate) remark: Option<String>,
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
    /// What is being written for the chat. It stays until it has been sent.
    pub(crate) draft: String,
    /// It was opened for one remark, so it closes after that and goes back to this tab.
    tab_before_remark: Option<Tab>,
    /// The page about a lost host has been put away.
    is_waiting: bool,
}

impl Menu {
    pub(crate) fn open_on_nearby(&mut self) {
        self.close();
        (self.is_open, self.tab) = (true, Tab::Nearby);
    }

    pub(crate) fn open_for_revision(&mut self, id: ObjectId) {
        (self.is_open, self.tab) = (true, Tab::Files);
        self.dialog = Some(Dialog::Browse { replacing: Some(id), sheet: 0 });
    }

    pub(crate) fn open_for_screen(&mut self, window: ObjectId) {
        (self.is_open, self.tab) = (true, Tab::Files);
        self.dialog = Some(Dialog::share(Some(window)));
    }

    pub(crate) fn open_for_callers(&mut self) {
        self.close();
        (self.is_open, self.tab) = (true, Tab::People);
        self.dialog = Some(Dialog::Admit { callers: Vec::new(), sheet: 0 });
    }

    pub(crate) fn is_on_callers(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Admit { .. }))
    }

    pub(crate) fn open_for_field(&mut self, field: Field) {
        self.close();
        (self.is_open, self.dialog) =
            (true, Some(Dialog::Text(dialogs::Purpose::Field(field), String::new())));
    }

    /// The object whose revision is being chosen.
    pub(crate) fn replacing(&self) -> Option<ObjectId> {
        if let Some(Dialog::Browse { replacing, .. }) = self.dialog { replacing } else { None }
    }

    pub(crate) fn is_browsing(&self) -> bool {
        matches!(self.dialog, Some(Dialog::Browse { .. }))
    }

    /// False if a question or a message has to be answered first.
    pub(crate) fn open_for_remark(&mut self) -> bool {
        let is_free = self.dialog.is_none() && self.message.is_none();
        if is_free {
            let before = std::mem::replace(&mut self.tab, Tab::Chat);
            self.tab_before_remark =
                (!std::mem::replace(&mut self.is_open, true)).then_some(before);
        }
        is_free
    }

    /// False if it is there already.
    pub(crate) fn open_on_quitting(&mut self) -> bool {
        let is_new = !matches!(self.dialog, Some(Dialog::Quit { .. }));
        self.open_on_nearby();
        self.dialog = Some(Dialog::Quit { sheet: 0 });
        is_new
    }

    pub(crate) fn close(&mut self) {
        let (tab, draft) =
            (self.tab_before_remark.unwrap_or(self.tab), std::mem::take(&mut self.draft));
        *self = Self { tab, draft, ..Self::default() };
    }

    pub(crate) fn is_on_sound(&self) -> bool {
        self.is_open && self.tab == Tab::Sound
    }

    pub(crate) fn is_asking_for_text(&self, lobby: &Lobby) -> bool {
        let covered = self.message.is_some() || lobby.task.is_some();
        let has_field =
            self.dialog.as_ref().map_or(self.tab == Tab::Chat, |it| matches!(it, Dialog::Text(..)));
        self.is_open && !covered && has_field
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        // A press on one page must not end on another.
        let Whereabouts { is_lost, asked_by, .. } = form.lobby.whereabouts;
        let page = (
            self.message.is_some(),
            form.lobby.task.is_some(),
            self.dialog.is_some(),
            is_lost,
            asked_by.is_some(),
        );
        ui.push_id(page, |ui| self.page(ui, form));
    }

    fn page(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        if let Some(message) = &self.message {
            if dialogs::message(ui, message) {
                self.message = None;
            }
        } else if let Some(task) =
            form.lobby.task.as_ref().filter(|_| !matches!(self.dialog, Some(Dialog::Quit { .. })))
        {
            dialogs::progress(ui, task, form.requests);
        } else if let Some(by) = form.lobby.whereabouts.asked_by {
            hosting::asked(ui, form, by);
        } else if let Some(dialog) = self.dialog.take() {
            self.dialog = dialog.show(ui, form);
        } else if form.lobby.whereabouts.is_lost
            && !self.is_waiting
            && self.tab_before_remark.is_none()
        {
            self.is_waiting = hosting::lost(ui, form);
        } else {
            self.tabs(ui, form);
            self.dialog = match self.tab {
                Tab::Nearby => worlds::nearby(ui, form, &mut self.sheet),
                Tab::Mine => worlds::mine(ui, form, &mut self.sheet),
                Tab::Recent => worlds::recent(ui, form, &mut self.sheet),
                Tab::Here => here::show(ui, form),
                Tab::Files => files::show(ui, form, &mut self.sheet),
                Tab::Chat => {
                    if chat::show(ui, form, &mut self.draft) && self.tab_before_remark.is_some() {
                        self.close();
                    }
                    None
                }
                Tab::People => people::show(ui, form, &mut self.sheet),
                Tab::Sound => sound::show(ui, form),
                Tab::Comfort => comfort::show(ui, form),
            };
        }
    }

    fn tabs(&mut self, ui: &mut Ui, form: &mut Form<'_>) {
        let preferences = &mut *form.preferences;
        let (before, mute) = (self.tab, if preferences.microphone_on { "Mute" } else { "Unmute" });
        let [closed, toggled] = [(TABS[0], "Close"), (TABS[1], mute)].map(|(tabs, word)| {
            let row = |ui: &mut Ui| {
                widgets::choice(ui, &mut self.tab, tabs);
                form.deeds.extend(
                    (word == "Close" && ui.button("Build").clicked())
                        .then_some(Deed::Palette(true)),
                );
            };
            Sides::new().show(ui, row, |ui| ui.button(word).clicked()).1
        });
        ui.add_space(4.0);
        preferences.microphone_on ^= toggled;
        if self.tab != before {
            (self.sheet, self.tab_before_remark) = (0, None);
        } else if closed {
            self.close();
        }
    }
}
