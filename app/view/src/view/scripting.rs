//! Gives scripts the person's doings, and opens their windows.

use egui::Event;
use glam::{Quat, Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Action, Kind, Message, ObjectId, Property};

use super::{Input, View};
use crate::playing::Doings;
use crate::pointer::Pointer;

/// What the window of a thing without a script starts with.
const FIRST_DRAFT: &str = "\
// `me` is this thing, and `this` is what it remembers.
fn on_start() {
    this.count = 0;
}

fn on_press() {
    this.count += 1;
    me.color = hue(this.count * 40);
    print(`Press ${this.count}`);
}
";
/// From the eyes to a new window: to the left, so that the thing stays in sight.
const WINDOW_AT: Vec3 = Vec3::new(-0.42, 0.07, -1.15);
/// There the thing is between its window and the palette.
const THING_RIGHT_RADIANS: f32 = 0.19;

impl View {
    pub(super) fn play(&mut self, input: Input<'_>, pointers: [Option<&Pointer>; 2]) {
        let (events, sticks): (&[Event], _) = match input {
            Input::Desk(desk) => (&desk.events, [Vec2::ZERO; 2]),
            Input::Headset { tracking, .. } => {
                (&[], tracking.hands.map(|it| it.map_or(Vec2::ZERO, |it| it.stick)))
            }
            Input::Away => (&[], [Vec2::ZERO; 2]),
        };
        if self.is_menu_open() || !input.is_attended() || self.writer.is_some() {
            self.put_down();
        }
        let head = self.whereabouts.stage_from_head.position;
        self.ride.find_footing(&self.body, head, &self.visits[0]);
        let doings = Doings {
            hands: [0, 1].map(|side| (pointers[side], &self.grabbers[side])),
            head: self.head().position,
            feet: self.body.feet_under(head),
            underfoot: self.ride.underfoot(),
            sticks,
            events,
        };
        let taker = self.player.update(&doings, &mut self.visits[0]);
        if let Some(title) = taker.and_then(|id| self.visits[0].object(id)).map(|it| it.title()) {
            self.say(match self.whereabouts.is_at_desk {
                true => format!("Your keys go to “{title}” until you press Esc."),
                false => format!("Your sticks steer “{title}” until you press something else."),
            });
        }
    }

    pub(super) fn has_taken_up_tool(&mut self) {
        self.say(match self.whereabouts.is_at_desk {
            true => "Click to use it. Esc puts it down.".into(),
            false => "Press to use it. To put it down, squeeze or open the menu.".into(),
        });
    }

    /// Whether a scripted thing has a hand or the keys.
    pub(super) fn is_playing(&self) -> bool {
        self.player.keys_to.is_some() || self.grabbers.iter().any(|it| it.tool().is_some())
    }

    pub(super) fn put_down(&mut self) {
        self.player.keys_to = None;
        self.grabbers.iter_mut().for_each(crate::grab::Grabber::put_down_tool);
    }

    /// The thing whose script window is selected, or else the one thing that is.
    pub fn script_subject(&self) -> Option<ObjectId> {
        let chosen = if let [only] = self.kit.bench.selection[..] { Some(only) } else { None };
        let id = self.work.selected.or(chosen)?;
        Some(self.visits[0].object(id)?.traits().subject.unwrap_or(id))
    }

    /// Everyone writes in the same window, so one that is open is gone to.
    pub(super) fn open_script(&mut self, id: ObjectId) {
        let (head, visit) = (self.head(), &mut self.visits[0]);
        let mut windows = self.gallery.placed.iter().map(|it| it.exhibit.id);
        if let Some(window) =
            windows.find(|it| visit.object(*it).is_some_and(|it| it.traits().subject == Some(id)))
        {
            self.write_in(window);
            self.shell.covered_share = 0.0;
            return self.go_to(window);
        }
        let Some(object) = visit.object(id) else { return };
        let text = object.source().map_or(FIRST_DRAFT, |it| it.text()).to_owned();
        let ahead = head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let toward = visit
            .pose_of(id)
            .and_then(|it| (it.position - head.position).with_y(0.0).try_normalize());
        let way = toward
            .filter(|it| it.dot(ahead) > 0.5)
            .map_or(ahead, |it| Quat::from_rotation_y(THING_RIGHT_RADIANS) * it);
        let pose = if self.whereabouts.is_at_desk {
            self.body.face(way, self.whereabouts.stage_from_head.forward());
            self.head() * Pose::at(WINDOW_AT)
        } else {
            Pose::looking(head.position, way)
                * Pose::looking(WINDOW_AT.with_y(-0.1), WINDOW_AT.with_y(0.0))
        };
        let visit = &mut self.visits[0];
        let properties = vec![
            Property::Subject(id),
            Property::Text(text),
            Property::At(pose.position),
            Property::Rotation(pose.rotation),
        ];
        let ((number, window), space) = (visit.fresh_id(), visit.space());
        if visit.build_once(vec![Action::Make { number, space, kind: Kind::Script, properties }]) {
            self.write_in(window);
        }
    }

    /// The world's text is applied, which has what others have typed too.
    pub(super) fn apply_script(&mut self, window: ObjectId) {
        if self.visits[0].object(window).is_some_and(|it| it.kind == Kind::Script) {
            self.visits[0]
                .send(&Message::Build { gesture: 0, actions: vec![Action::Apply(window)] });
        }
    }
}
