//! The tool that hovers, picks up, carries and throws. What it holds follows the hand in the same
//! frame, and the world confirms that later.

use std::time::Duration;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::{Role, Ticket};
use tulgey_world::{Message, ObjectId, Placement, STALL, STEP, Throw};

use crate::motion::Swing;
use crate::pointer::Pointer;
use crate::visit::Visit;

pub(crate) const RAY_M: f32 = 40.0;
const TOUCH_M: f32 = 0.06;
const NEAREST_HELD_M: f32 = 0.35;
/// A ray that only sweeps across something is not worth a message.
const HOVER_AFTER: Duration = Duration::from_millis(120);
/// A throw is shown by guesswork for at most this long, should the world not answer.
const LONGEST_GUESS: Duration = Duration::from_millis(400);
/// Less than this is a tremble, and what is let go just drops.
const SLOWEST_THROW: f32 = 0.25;

/// What a pointer is on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Target {
    pub(crate) id: Option<ObjectId>,
    /// How far along the ray the thing or the scenery is. Absent when the hand itself touches.
    pub(crate) distance: Option<f32>,
}

impl Target {
    fn of(pointer: &Pointer, visit: &Visit) -> Self {
        if let Some(id) = pointer.touch.and_then(|touch| visit.touch(touch.reach, TOUCH_M)) {
            return Self { id: Some(id), distance: None };
        }
        let (origin, direction) = (pointer.aim.position, pointer.aim.forward());
        let scenery = visit.ground().and_then(|ground| ground.cast(origin, direction, RAY_M));
        let thing = visit.cast(origin, direction, scenery.unwrap_or(RAY_M));
        Self {
            id: thing.map(|(id, _)| id),
            distance: Some(thing.map(|it| it.1).or(scenery).unwrap_or(RAY_M)),
        }
    }
}

struct Hold {
    id: ObjectId,
    asked: Ticket,
    distance: Option<f32>,
    hand_from_thing: Pose,
    pose: Pose,
    /// What the world was last told, and when.
    told: (Pose, Duration),
}

/// A thing that has been let go, until the world is seen to have heard of it.
struct Flight {
    id: ObjectId,
    released: Ticket,
    from: Pose,
    since: Duration,
    /// When the world's own motion comes to be shown, once it has heard of the release.
    ends: Option<Duration>,
    velocity: Vec3,
    spin: Vec3,
}

#[derive(Default)]
pub(crate) struct Grabber {
    pub(crate) target: Target,
    was_pressed: bool,
    hold: Option<Hold>,
    swing: Swing,
    flight: Option<Flight>,
    /// When the target last changed, and what the world has been told that it is.
    hover: (Duration, Option<ObjectId>),
    /// How hard the hand should buzz in this frame, from 0 to 1.
    pub(crate) pulse: f32,
}

/// The frame that a held thing is fixed in.
fn carrier(pointer: &Pointer, distance: Option<f32>) -> Pose {
    match (distance, pointer.touch) {
        (None, Some(touch)) => touch.grip,
        (distance, _) => Pose::new(pointer.along(distance.unwrap_or_default()), pointer.turn),
    }
}

fn placement(pose: Pose) -> Placement {
    Placement { at: pose.position, rotation: pose.rotation }
}

impl Grabber {
    pub(crate) fn held(&self) -> Option<(ObjectId, Pose)> {
        self.hold.as_ref().map(|hold| (hold.id, hold.pose))
    }

    /// Where this hand has `id`, ahead of the world, and by how much.
    pub(crate) fn leads(&self, id: ObjectId, now: Duration) -> Option<(Pose, Duration)> {
        if let Some(hold) = self.hold.as_ref().filter(|hold| hold.id == id) {
            return Some((hold.pose, Duration::ZERO));
        }
        let flight = self.flight.as_ref().filter(|flight| flight.id == id)?;
        let flown = now.saturating_sub(flight.since).min(LONGEST_GUESS);
        let t = flown.as_secs_f32();
        // What is only put down may be lying on something, so it waits for the world.
        let fall = if flight.velocity != Vec3::ZERO { 9.81 * t * t / 2.0 } else { 0.0 };
        let position = flight.from.position + flight.velocity * t - Vec3::Y * fall;
        Some((
            Pose::new(position, Quat::from_scaled_axis(flight.spin * t) * flight.from.rotation),
            flown,
        ))
    }

    /// The stage has jumped, which is no movement of the hand.
    pub(crate) fn forget_swing(&mut self) {
        self.swing.clear();
    }

    /// Gives up `id` to this person's other hand. The world sees no change.
    pub(crate) fn hand_over(&mut self, id: ObjectId) {
        self.hold.take_if(|hold| hold.id == id);
    }

    /// Gives what it has taken hold of in this frame.
    pub(crate) fn update(
        &mut self,
        index: u8,
        pointer: Option<&Pointer>,
        visit: &mut Visit,
        now: Duration,
    ) -> Option<ObjectId> {
        self.pulse = 0.0;
        self.flight.take_if(|flight| {
            // The world moves it in its next step, what is shown is two steps behind that,
            // and the blend starts from the frame before.
            visit.executed >= flight.released && now >= *flight.ends.get_or_insert(now + STEP * 4)
        });
        self.hold.take_if(|hold| match visit.company.grips.get(&hold.id) {
            Some(grip) => grip.by != visit.me,
            None => visit.executed >= hold.asked,
        });
        let pressed = pointer.is_some_and(|pointer| pointer.pressed);
        let began = pressed && !self.was_pressed;
        self.was_pressed = pressed;

        if let Some(pointer) = pointer {
            self.carry(pointer, visit, now);
        }
        if !pressed {
            self.release(pointer.is_some(), visit, now);
        }
        let target = match &self.hold {
            Some(hold) => Target { id: Some(hold.id), distance: hold.distance },
            None => pointer.map(|pointer| Target::of(pointer, visit)).unwrap_or_default(),
        };
        self.point_at(index, target, visit, now);
        self.grab(pointer.filter(|_| began)?, visit, now)
    }

    fn point_at(&mut self, pointer: u8, target: Target, visit: &mut Visit, now: Duration) {
        if target.id != self.target.id {
            self.hover.0 = now;
            self.pulse = self.pulse.max(if target.id.is_some() { 0.15 } else { 0.0 });
        }
        self.target = target;
        if visit.person().is_none() {
            self.hover.1 = None;
        } else if self.hover.1 != target.id
            && now >= self.hover.0 + HOVER_AFTER
            && visit.standing.connected
        {
            self.hover.1 = target.id;
            visit.send(&Message::Hover { pointer, id: target.id });
        }
    }

    fn grab(&mut self, pointer: &Pointer, visit: &mut Visit, now: Duration) -> Option<ObjectId> {
        let Target { id, distance } = self.target;
        let (id, shown) = (id?, visit.things.get(&id?)?);
        let (pose, allowed) =
            (shown.pose, shown.thing.loose || visit.standing.role >= Some(Role::Editor));
        let taken = visit.company.grips.get(&id).is_some_and(|grip| grip.by != visit.me);
        // Sent even when it will be refused, as the world's answer says why.
        let asked = visit.send(&Message::Grab { id }).filter(|_| allowed && !taken)?;
        let hand_from_thing = carrier(pointer, distance).inverse() * pose;
        self.hold = Some(Hold { id, asked, distance, hand_from_thing, pose, told: (pose, now) });
        self.flight = None;
        self.swing.clear();
        self.swing.push(now, pose);
        self.pulse = 0.6;
        Some(id)
    }

    fn carry(&mut self, pointer: &Pointer, visit: &mut Visit, now: Duration) {
        let Some(hold) = &mut self.hold else { return };
        if pointer.push != 0.0 {
            hold.distance =
                hold.distance.map(|it| (it * pointer.push.exp()).clamp(NEAREST_HELD_M, RAY_M));
            // Reeling a thing in is not throwing it.
            self.swing.clear();
        }
        let mut pose = carrier(pointer, hold.distance) * hold.hand_from_thing;
        if let (Some(ground), Some(shown)) = (visit.ground(), visit.things.get(&hold.id)) {
            let floor =
                ground.floor(pose.position.with_y(pose.position.y.max(hold.pose.position.y)));
            let bottom =
                shown.solids(pose).map(|solid| solid.bottom()).fold(f32::INFINITY, f32::min);
            // A fixed thing may be sunk on purpose, as a hoop is.
            pose.position.y += if shown.thing.loose { (floor - bottom).max(0.0) } else { 0.0 };
        }
        hold.pose = pose;
        self.swing.push(now, pose);

        let (told, at) = hold.told;
        let moved = told.position.distance(pose.position) > 0.001
            || told.rotation.angle_between(pose.rotation) > 0.004;
        // Slightly under a step, so that a display at 60 Hz sends in every frame.
        let due = at + if moved { STEP * 3 / 4 } else { STALL / 6 };
        if now >= due && visit.standing.connected {
            hold.told = (pose, now);
            visit.send(&Message::Hold { id: hold.id, placement: placement(pose) });
        }
    }

    /// A hand that is no longer `tracked` drops what it held.
    fn release(&mut self, tracked: bool, visit: &mut Visit, now: Duration) {
        let Some(Hold { id, pose, .. }) = self.hold.take() else { return };
        let loose = visit.things.get(&id).is_some_and(|shown| shown.thing.loose);
        let rates =
            Some(self.swing.rates()).filter(|(velocity, _)| velocity.length() > SLOWEST_THROW);
        let (velocity, spin) = rates.filter(|_| tracked && loose).unwrap_or_default();
        let throw = Some(Throw { placement: placement(pose), velocity, spin });
        let released = visit.send(&Message::Release { id, throw });
        self.flight = released.map(|released| Flight {
            id,
            released,
            from: pose,
            since: now,
            ends: None,
            velocity,
            spin,
        });
        self.pulse = 0.3;
    }
}
