//! The tool that hovers, picks up, carries and throws. What it holds follows the hand in the same
//! frame, and the world confirms that later.

mod crossing;
mod target;

use std::time::Duration;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::Ticket;
use tulgey_world::{Kind, Message, ObjectId, Property, STALL, STEP, SpaceId, Throw};

use crate::handling::Handling;
use crate::motion::Swing;
use crate::pointer::Pointer;
use crate::portals::{Doorway, Way};
use crate::presence::Held;
use crate::thing::placement;
use crate::visit::Visit;
pub(crate) use crossing::{Grasp, Outbound};
pub(crate) use target::Target;
use target::may_move;

pub(crate) const RAY_M: f32 = 40.0;
pub(crate) const NEAREST_HELD_M: f32 = 0.35;
/// A ray that only sweeps across something is not worth a message.
const HOVER_AFTER: Duration = Duration::from_millis(120);
/// A throw is shown by guesswork for at most this long, should the world not answer.
const LONGEST_GUESS: Duration = Duration::from_millis(400);
const AIM_EVERY: Duration = Duration::from_millis(50);
const TOOL_RAY_M: f32 = 1.5;
/// A portal whose sill is carried this near to the floor stands on it.
const SETTLES_M: f32 = 0.3;
/// Less than this is a tremble, and what is let go just drops.
const SLOWEST_THROW: f32 = 0.25;

/// The doorways that a person can reach through, and where their head is.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    pub(crate) head: Vec3,
    pub(crate) doorways: &'a [Doorway],
}

struct Hold {
    id: ObjectId,
    asked: Ticket,
    distance: Option<f32>,
    handling: Handling,
    /// Where it is, which may be through a portal.
    space: SpaceId,
    pose: Pose,
    /// The way there from the person, if so.
    way: Option<Way>,
    /// The doorway through which it is held out into another world.
    abroad: Option<Doorway>,
    /// The person has gone elsewhere since the last frame.
    has_jumped: bool,
    /// What the world was last told, and when.
    told: (Pose, Duration),
    wielding: Option<Wielding>,
}

/// A scripted tool stays in the hand when the press that took it ends.
struct Wielding {
    is_triggered: bool,
    /// Whether the trigger and the grip were pressed in the last frame.
    was: [bool; 2],
    /// The ray that the world was last told of, and when.
    aimed: (Pose, Duration),
}

/// A thing that has been let go, until the world is seen to have heard of it.
struct Flight {
    id: ObjectId,
    released: Ticket,
    space: SpaceId,
    from: Pose,
    since: Duration,
    /// When the world's own motion comes to be shown, once it has heard of the release.
    ends: Option<Duration>,
    velocity: Vec3,
    spin: Vec3,
    gravity: Vec3,
}

#[derive(Default)]
pub(crate) struct Grabber {
    pub(crate) target: Target,
    was_pressed: bool,
    hold: Option<Hold>,
    swing: Swing,
    flight: Option<Flight>,
    /// A window's new size, and the message that sets it once it has been let go.
    stretch: Option<(ObjectId, Vec3, Option<Ticket>)>,
    /// When the target last changed, and what the world has been told that it is.
    hover: (Duration, Option<ObjectId>),
    /// What it has just given over to another world.
    pub(crate) outbound: Option<Outbound>,
    /// How hard the hand should buzz in this frame, from 0 to 1.
    pub(crate) pulse: f32,
}

fn far_from_near(way: Option<Way>) -> Pose {
    way.map_or(Pose::IDENTITY, |way| way.far_from_near)
}

fn has_moved(from: Pose, to: Pose) -> bool {
    from.position.distance(to.position) > 0.001 || from.rotation.angle_between(to.rotation) > 0.004
}

impl Grabber {
    pub(crate) fn held(&self) -> Option<Held> {
        self.hold.as_ref().map(|hold| Held { id: hold.id, pose: hold.pose, space: hold.space })
    }

    /// The scripted tool that it holds, and whether that one's trigger is pulled.
    pub(crate) fn tool(&self) -> Option<(ObjectId, bool)> {
        self.hold.as_ref().and_then(|hold| Some((hold.id, hold.wielding.as_ref()?.is_triggered)))
    }

    /// It is let go of in the next frame.
    pub(crate) fn put_down_tool(&mut self) {
        self.hold.iter_mut().for_each(|hold| hold.wielding = None);
    }

    /// Whether it has stayed on its target for long enough to mean it.
    pub(crate) fn is_hovering(&self) -> bool {
        self.hover.1 == self.target.id
    }

    fn wield(&mut self, pointer: Option<&Pointer>, visit: &mut Visit, now: Duration) {
        let Some(Hold { id, wielding: slot @ Some(_), .. }) = &mut self.hold else { return };
        let pressed = pointer.map_or([false; 2], |it| [it.is_selecting, it.is_squeezed]);
        slot.take_if(|it| pressed[1] && !it.was[1]);
        let Some(wielding) = slot else { return };
        wielding.is_triggered = pressed[0] && (wielding.is_triggered || !wielding.was[0]);
        wielding.was = pressed;
        let (told, at) = wielding.aimed;
        let is_heard = visit.object(*id).is_some_and(|it| it.has_function("on_aim"))
            && visit.standing.connected;
        if let Some(aim) = pointer
            .map(|it| it.aim)
            .filter(|it| is_heard && now >= at + AIM_EVERY && has_moved(told, *it))
        {
            wielding.aimed = (aim, now);
            visit.send(&Message::Aim { id: *id, ray: [aim.position, aim.forward()] });
        }
    }

    /// Where this hand has `id`, ahead of the world, and by how much.
    pub(crate) fn leads(&self, id: ObjectId, now: Duration) -> Option<(SpaceId, Pose, Duration)> {
        if let Some(hold) = self.hold.as_ref().filter(|hold| hold.id == id) {
            return Some((hold.space, hold.pose, Duration::ZERO));
        }
        let flight = self.flight.as_ref().filter(|flight| flight.id == id)?;
        let flown = now.saturating_sub(flight.since).min(LONGEST_GUESS);
        let t = flown.as_secs_f32();
        // What is only put down may be lying on something, so it waits for the world.
        let fall = if flight.velocity != Vec3::ZERO { t * t / 2.0 } else { 0.0 };
        let position = flight.from.position + flight.velocity * t + flight.gravity * fall;
        Some((
            flight.space,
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
        reach: Reach<'_>,
        visit: &mut Visit,
        now: Duration,
    ) -> Option<ObjectId> {
        self.pulse = 0.0;
        self.flight.take_if(|flight| {
            // The world moves it in its next step, what is shown is two steps behind that,
            // and the blend starts from the frame before.
            visit.executed >= flight.released
                && (visit.crossed.contains(&flight.id)
                    || now >= *flight.ends.get_or_insert(now + STEP * 4))
        });
        self.hold.take_if(|hold| match visit.company.grips.get(&hold.id) {
            Some(grip) => grip.by != visit.me,
            None => visit.executed >= hold.asked,
        });
        let pressed = pointer.is_some_and(|pointer| pointer.pressed);
        let began = pressed && !self.was_pressed;
        self.was_pressed = pressed;

        if self
            .hold
            .as_ref()
            .is_some_and(|it| it.has_jumped && (pointer.is_none() || !it.can_cross(visit)))
        {
            self.release(false, visit, now);
        }
        if let Some(pointer) = pointer {
            self.carry(pointer, reach, visit, now);
        }
        let way = self.hold.as_ref().and_then(|hold| hold.way);
        self.wield(pointer.map(|it| it.moved(far_from_near(way))).as_ref(), visit, now);
        let is_kept = |hold: &Hold| match hold.handling {
            Handling::Wield => hold.wielding.is_some(),
            _ => pressed,
        };
        let began = began && self.hold.is_none();
        if !self.hold.as_ref().is_some_and(is_kept) {
            match self
                .hold
                .as_ref()
                .and_then(|hold| hold.abroad.clone())
                .filter(|_| pointer.is_some())
            {
                Some(doorway) => self.send_abroad(&doorway, false, visit, now),
                None => self.release(pointer.is_some(), visit, now),
            }
        }
        self.stretch
            .take_if(|(.., set)| set.map_or(self.hold.is_none(), |set| visit.executed >= set));
        if let Some((id, size, _)) = self.stretch {
            visit.things.stir(id).into_iter().for_each(|shown| shown.stretch(size));
        }
        let target = match &self.hold {
            Some(hold) => Target { id: Some(hold.id), distance: hold.distance, ..self.target },
            None => pointer.map(|pointer| Target::find(pointer, reach, visit)).unwrap_or_default(),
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
        let Target { id, distance, way, .. } = self.target;
        let space = way.map_or(visit.space(), |way| way.to.space);
        let handling = visit
            .in_space(space, |it| self.target.handling(&pointer.moved(far_from_near(way)), it))?;
        let (id, shown) = (id?, visit.things.get(&id?)?);
        let (pose, allowed) = (shown.pose, may_move(shown, visit));
        let taken = visit.company.grips.get(&id).is_some_and(|grip| grip.by != visit.me);
        // Sent even when it will be refused, as the world's answer says why.
        let asked = visit.send(&Message::Grab { id }).filter(|_| allowed && !taken)?;
        let wielding = matches!(handling, Handling::Wield).then_some(Wielding {
            is_triggered: false,
            was: [pointer.is_selecting, pointer.is_squeezed],
            aimed: (pose, now),
        });
        let distance = if wielding.is_some() { Some(TOOL_RAY_M) } else { distance };
        self.hold = Some(Hold {
            id,
            asked,
            distance,
            handling,
            space,
            pose,
            way,
            abroad: None,
            has_jumped: false,
            told: (pose, now),
            wielding,
        });
        self.flight = None;
        self.swing.clear();
        self.swing.push(now, far_from_near(way).inverse() * pose);
        self.pulse = 0.6;
        Some(id)
    }

    fn carry(&mut self, pointer: &Pointer, reach: Reach<'_>, visit: &mut Visit, now: Duration) {
        let Some(hold) = &mut self.hold else { return };
        if pointer.push != 0.0 {
            hold.distance =
                hold.distance.map(|it| (it * pointer.push.exp()).clamp(NEAREST_HELD_M, RAY_M));
            // Reeling a thing in is not throwing it.
            self.swing.clear();
        }
        let (mut pose, has_crossed) = hold.follow(pointer, reach, visit);
        if has_crossed {
            hold.pose = pose;
        }
        if let Some(size) =
            hold.handling.size(&pointer.moved(far_from_near(hold.way)), hold.distance)
        {
            self.stretch = Some((hold.id, size, None));
        }
        if let (Some(ground), Some(shown)) =
            (visit.grounds.get(&hold.space), visit.things.get(&hold.id))
        {
            let floor =
                ground.floor(pose.position.with_y(pose.position.y.max(hold.pose.position.y)));
            let (bottom, is_carried) =
                (-shown.reach(pose, Vec3::NEG_Y), matches!(hold.handling, Handling::Carry { .. }));
            let sill = pose * (Vec3::NEG_Y * shown.thing.root().size.y / 2.0);
            if is_carried
                && pose != hold.pose
                && shown.thing.root().kind == Kind::Portal
                && (sill.y - floor).abs() < SETTLES_M
            {
                pose.position.y += floor - sill.y;
            }
            // A fixed thing may be sunk on purpose, as a hoop is.
            pose.position.y +=
                if shown.thing.loose && is_carried { (floor - bottom).max(0.0) } else { 0.0 };
        }
        hold.pose = pose;
        self.swing.push(now, far_from_near(hold.way).inverse() * pose);

        let (told, at) = hold.told;
        let moved = has_moved(told, pose);
        // Slightly under a step, so that a display at 60 Hz sends in every frame.
        let due = at + if moved { STEP * 3 / 4 } else { STALL / 6 };
        if has_crossed {
            hold.told = (pose, now);
            visit.send(&Message::Carry {
                id: hold.id,
                space: hold.space,
                placement: placement(pose),
            });
        } else if now >= due && visit.standing.connected {
            hold.told = (pose, now);
            visit.send(&Message::Hold { id: hold.id, placement: placement(pose) });
        }
    }

    /// A hand that is no longer `tracked` drops what it held.
    fn release(&mut self, tracked: bool, visit: &mut Visit, now: Duration) {
        let Some(Hold { id, space, pose, way, handling, .. }) = self.hold.take() else { return };
        let loose = visit.things.get(&id).is_some_and(|shown| visit.is_loose(shown));
        let rates =
            Some(self.swing.rates()).filter(|(velocity, _)| velocity.length() > SLOWEST_THROW);
        let (velocity, spin) = rates.filter(|_| tracked && loose).unwrap_or_default();
        let [velocity, spin] = [velocity, spin].map(|rate| far_from_near(way).rotation * rate);
        if let Some((id, size, set @ None)) = &mut self.stretch {
            *set = visit.send(&Message::Set { id: *id, properties: vec![Property::Size(*size)] });
        }
        let throw = Some(Throw { placement: placement(pose), velocity, spin });
        let released = visit.send(&Message::Release { id, throw });
        // What is on a hinge doesn't fly, so it waits for the world.
        let ((gravity, pace), is_hinged) =
            (visit.in_space(space, Visit::laws), matches!(handling, Handling::Swing { .. }));
        let rate = if is_hinged { 0.0 } else { pace.rate };
        self.flight = released.map(|released| Flight {
            id,
            released,
            space,
            from: pose,
            since: now,
            ends: None,
            velocity: velocity * rate,
            spin: spin * rate,
            gravity: gravity * rate * rate,
        });
        self.pulse = 0.3;
    }
}
