//! Gives the tools and the note that is being written in their input, and does what the palette asks.

use std::time::Duration;

use egui::output::IMEOutput;
use egui::{Event, Key, OutputCommand, Rect};
use glam::Vec3;
use tulgey_scene::{Eye, Fov, Pose, Scene};
use tulgey_world::{Action, ObjectId, Property};

use super::{Input, View};
use crate::menu::Request;
use crate::pointer::Pointer;
use crate::tools::{Command, Job, Tool};
use crate::window::Zone;
use crate::writing::Writer;

/// In a headset, there has to be time to look up from the palette.
const PHOTO_AFTER: Duration = Duration::from_secs(3);
const PHOTO_FOV: f32 = 60_f32.to_radians();

impl View {
    pub(super) fn head(&self) -> Pose {
        self.body.space_from_stage() * self.whereabouts.stage_from_head
    }

    pub(super) fn show_palette(&mut self, is_open: bool) {
        self.shell.palette.is_open = is_open;
        self.shell.menu.close();
        if !is_open {
            self.kit.take(Tool::Hand, 1);
            self.kit.bench.selection.clear();
        }
    }

    pub(super) fn take_tool(&mut self, tool: Tool) {
        self.select(None);
        self.put_down();
        self.kit.take(tool, if self.whereabouts.is_at_desk { 1 } else { self.shell.leading });
    }

    pub(super) fn command(&mut self, command: Command) {
        if self.kit.is_busy() {
            return;
        }
        if command == Command::Undo && self.kit.has_begun() {
            self.kit.step_back();
        } else {
            self.kit.bench.obey(command, self.head(), &mut self.visits[0]);
        }
    }

    pub(super) fn build(&mut self, mut action: Action) {
        if let Action::Comment { number, .. } = &mut action {
            *number = self.visits[0].fresh_id().0;
        }
        self.visits[0].build_once(vec![action]);
    }

    pub(super) fn paint(&mut self, property: Property) {
        match property {
            Property::Color(color) => self.kit.bench.options.color = Some(color),
            Property::Material(material) => self.kit.bench.options.material = material,
            _ => {}
        }
        if self.kit.tool() == Tool::Move && !self.kit.bench.selection.is_empty() {
            self.command(Command::Set(property, true));
        }
    }

    pub(super) fn write_in(&mut self, note: ObjectId) {
        self.take_tool(Tool::Hand);
        self.select(Some(note));
        self.writer = Writer::new(note, &self.visits[0]);
        self.shell.bar.shows_keyboard = true;
    }

    /// Whether a press of this hand is for the caret, and picks nothing up.
    pub(super) fn is_on_my_note(&self, side: usize) -> bool {
        let on_note = self.writer.as_ref().map(|writer| (writer.note, Some(Zone::Surface)));
        on_note.is_some()
            && (self.grabbers[side].target.exhibit == on_note || self.work.selecting == Some(side))
    }

    pub(super) fn work_tools(
        &mut self,
        input: Input<'_>,
        pointers: [Option<&Pointer>; 2],
        now: Duration,
    ) {
        let desk = if let Input::Desk(desk) = input { Some(desk) } else { None };
        let modifiers = desk.map(|desk| desk.modifiers).unwrap_or_default();
        let (head, gallery) = (self.head(), &self.gallery);
        let mut job = Job {
            visit: &mut self.visits[0],
            gallery,
            doorways: &self.portals.doorways,
            head,
            now,
            modifiers,
            deeds: Vec::new(),
        };
        self.kit.work(pointers, &mut job);
        job.deeds.into_iter().for_each(|deed| self.perform(deed));
        self.dispatch_luggage();

        let visit = &self.visits[0];
        let is_note = |id| visit.object(id).is_some_and(|it| it.kind.takes_typing());
        self.writer.take_if(|it| self.work.selected != Some(it.note) || !is_note(it.note));
        self.point_in_note(pointers, modifiers.shift);
        let typed =
            if self.writer.is_some() { std::mem::take(&mut self.shell.typed) } else { Vec::new() };
        for event in desk.iter().flat_map(|desk| &desk.events).chain(&typed) {
            if self.is_menu_open() || self.operated().is_some() {
                break;
            }
            let copied = self
                .writer
                .as_mut()
                .and_then(|it| it.hear(event, &mut self.visits[0], &self.look, now));
            self.output.window.commands.extend(copied.map(OutputCommand::CopyText));
            self.shortcut(event);
        }
        if let Some(desk) = desk.filter(|_| self.writer.is_some() && !self.is_menu_open()) {
            let rect = Rect::from_center_size(
                (desk.pixels() / desk.scale / 2.0).to_array().into(),
                egui::Vec2::ONE,
            );
            self.output.window.ime =
                Some(IMEOutput { rect, cursor_rect: rect, should_interrupt_composition: false });
        }
        if let Some(due) = self.photo_due {
            self.notices.say(format!("Photo in {}…", due.saturating_sub(now).as_secs() + 1), due);
            self.output
                .requests
                .extend(self.photo_due.take_if(|due| now >= *due).map(|_| Request::Photograph));
        }
    }

    fn point_in_note(&mut self, pointers: [Option<&Pointer>; 2], is_extending: bool) {
        let was = self.work.selecting;
        let is_pressing = |side: &usize| {
            pointers[*side].is_some_and(|it| it.pressed) && self.grabbers[*side].held().is_none()
        };
        self.work.selecting =
            [0, 1].into_iter().filter(is_pressing).find(|side| self.is_on_my_note(*side));
        if let Some((side, pointer)) = self.work.selecting.and_then(|it| Some((it, pointers[it]?)))
        {
            self.put_caret(side, pointer, is_extending || was.is_some());
        }
    }

    pub(super) fn put_caret(&mut self, side: usize, pointer: &Pointer, is_extending: bool) {
        let Some(writer) = &mut self.writer else { return };
        let window = self.gallery.get(writer.note).and_then(|placed| placed.window());
        let is_touching = self.grabbers[side].target.distance.is_none();
        if let Some(at) = window.and_then(|window| pointer.on(&window, is_touching)) {
            writer.point(at, is_extending, &self.visits[0], &self.look);
        }
    }

    fn shortcut(&mut self, event: &Event) {
        let Event::Key { key, pressed: true, modifiers, repeat, .. } = *event else { return };
        let command = match (key, modifiers.command, modifiers.shift) {
            (Key::Z, true, false) => Command::Undo,
            (Key::Z, true, true) | (Key::Y, true, _) => Command::Redo,
            (Key::Escape, ..) if self.writer.is_some() => return self.select(None),
            (Key::Escape, ..) if self.is_playing() => return self.put_down(),
            (Key::Enter | Key::S, true, _) => {
                return self.work.selected.into_iter().for_each(|id| self.apply_script(id));
            }
            (Key::Escape, ..) if self.shell.leaves_escape => {
                return self.take_tool(self.kit.tool());
            }
            _ if self.is_typing_in_world() || repeat => return,
            (Key::Delete | Key::Backspace, ..) if self.kit.has_begun() => Command::Undo,
            (Key::ArrowLeft, ..) if modifiers.alt => return self.go_back(),
            (Key::Home, ..) if modifiers.alt => return self.output.requests.push(Request::Home),
            (Key::B, false, _) => return self.show_palette(!self.shell.palette.is_open),
            _ if !self.shell.palette.is_open => return,
            (Key::Delete, ..)
                if self.kit.tool() == Tool::Sketch && self.kit.bench.corner.is_some() =>
            {
                Command::RemoveCorner
            }
            (Key::Delete, ..) => Command::Delete,
            (Key::D, true, _) => Command::Duplicate,
            (Key::G, true, false) => Command::Group,
            (Key::G, true, true) => Command::Ungroup,
            _ => return,
        };
        self.command(command);
    }

    pub(super) fn ask_for_photo(&mut self) {
        let wait = if self.whereabouts.is_at_desk { Duration::ZERO } else { PHOTO_AFTER };
        self.photo_due = Some(self.last_frame.unwrap_or_default() + wait);
    }

    /// What the person sees, with a level horizon and without what is theirs alone, for a picture
    /// that is `aspect` times as wide as it is high. It takes the place of the last frame's scene.
    pub fn snapshot(&mut self, aspect: f32) -> (&Scene, Eye) {
        let head = Pose::looking(self.head().position, self.head().forward());
        self.draw_world(Pose::IDENTITY, head, false, true);
        (&self.output.scene, Eye { stage_from_eye: head, fov: Fov::symmetric(PHOTO_FOV, aspect) })
    }

    /// Takes the person to where a comment's author stood.
    pub(super) fn see_comment(&mut self, id: ObjectId) {
        let visit = &self.visits[0];
        let Some((comment, pin)) = visit.marks.get(&id).and_then(|it| Some((it, it.traits().pin?)))
        else {
            return;
        };
        let Some(place) = visit
            .space_from_pinned(comment.parent)
            .filter(|_| comment.parent.is_some() || comment.space == visit.space())
        else {
            return self.say("That comment is in another space.".into());
        };
        let [at, eye]: [Vec3; 2] =
            [pin.at, pin.seen_from].map(|point| place.transform_point3(point));
        let paged = comment.parent.and_then(|host| self.gallery.get(host));
        let turn = paged
            .map(|it| (it.exhibit.id, comment.content().page as i32 - it.exhibit.page() as i32));
        turn.into_iter().for_each(|(host, by)| self.perform(crate::menu::Deed::TurnPage(host, by)));
        self.stand_at(eye, at);
    }
}
