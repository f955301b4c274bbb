//! Gives the panels what they show, and does what they ask of the view.

use std::time::Duration;

use tulgey_world::Message;

use super::{Input, View};
use crate::alignment::Alignment;
use crate::menu::people::{Other, Voice};
use crate::menu::{Form, Lobby, Request, Worn};
use crate::talk::Talk;
use crate::visit::Visit;

impl View {
    pub(super) fn work_panels(&mut self, input: Input<'_>, lobby: &Lobby, now: Duration, dt: f32) {
        let others = if self.is_menu_open() {
            others(&self.visits[0], &self.talk, &self.alignment)
        } else {
            Vec::new()
        };
        self.shell.is_typing_elsewhere = self.is_typing_in_world();
        self.shell.leaves_escape =
            (self.kit.has_begun() || self.is_playing()) && !self.is_menu_open();
        let head = self.head();
        let mut form = Form {
            lobby,
            others,
            visit: &self.visits[0],
            far: &self.visits[1..],
            portals: &self.portals,
            gallery: &self.gallery,
            selected: self.work.selected.and_then(|id| self.gallery.get(id)),
            kit: &mut self.kit,
            head,
            is_writing: self.writer.is_some(),
            is_flying: self.body.is_flying,
            deeds: Vec::new(),
            equipment: &self.talk.report,
            manner: &mut self.talk.manner,
            worn: None,
            preferences: &mut self.preferences,
            requests: &mut self.output.requests,
            line_up: None,
            remark: None,
        };
        match input {
            Input::Desk(desk) => {
                form.preferences.shows_figures ^= desk.figures;
                self.output.window = self.shell.work_in_window(desk, now, &mut form)
            }
            Input::Headset { tracking, recentred, offers_passthrough, .. } => {
                if recentred {
                    self.shell.summon();
                }
                let (eye_height_m, is_lined_up) =
                    (tracking.stage_from_head.position.y, self.alignment.anchor().is_some());
                form.worn = Some(Worn { eye_height_m, offers_passthrough, is_lined_up });
                self.shell.work_in_headset(tracking, now, dt, &mut form);
            }
            Input::Away => {}
        }
        let Form { line_up, remark, deeds, .. } = form;
        deeds.into_iter().for_each(|deed| self.perform(deed));
        remark.into_iter().for_each(|text| self.write(text));
        if let Some(begin) = line_up {
            self.alignment = if begin { Alignment::begin() } else { Alignment::Off };
            self.shell.menu.close();
        } else if self.is_menu_open() && self.alignment.prompt().is_some() {
            self.alignment = Alignment::Off;
        }
        // A slider is remembered where it is let go, and not at each point on its way.
        if self.preferences != self.remembered
            && !self.shell.claims.iter().any(|it| it.is_pressing())
        {
            self.remembered = self.preferences.clone();
            self.output.requests.push(Request::Remember(self.preferences.clone()));
        }
    }

    /// A remark that can't be sent stays in its field.
    fn write(&mut self, text: String) {
        if self.visits[0].send(&Message::Say { text }).is_some() {
            self.shell.menu.draft.clear();
        } else if let Some((_, why)) = self.visits[0].refusals.pop() {
            self.say(why);
        }
    }
}

/// For the menu, in order of name.
fn others<'a>(visit: &'a Visit, talk: &Talk, alignment: &Alignment) -> Vec<Other<'a>> {
    let people = visit.company.people.iter().filter(|(id, _)| **id != visit.me);
    let others = people.map(|(id, person)| {
        let voice = visit.figures.get(id).map(|figure| Voice {
            manner: figure.shown.manner,
            is_speaking: figure.is_speaking(),
            is_in_my_room: talk.is_in_room_with(alignment.anchor(), &figure.shown),
        });
        Other { id: *id, name: &person.name, device: visit.device_of(*id), voice }
    });
    let mut others: Vec<_> = others.collect();
    others.sort_by_key(|other| other.name);
    others
}
