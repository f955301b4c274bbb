//! The tool that hovers, picks up, carries and throws. What it holds follows the hand in the same
//! frame, and the world confirms that later.

use std::time::Duration;

use glam::{Quat, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::Ticket;
use tulgey_world::{Kind, Message, ObjectId, Property, STALL, STEP, Sense, Throw};

use crate::handling::Handling;
use crate::motion::Swing;
use crate::pointer::Pointer;
use crate::thing::{Shown, placement};
use crate::visit::Visit;
use crate::window::Zone;

pub(crate) const RAY_M: f32 = 40.0;
const TOUCH_M: f32 = 0.06;
pub(crate) const NEAREST_HELD_M: f32 = 0.35;
/// A ray that only sweeps across something is not worth a message.
const HOVER_AFTER: Duration = Duration::from_millis(120);
/// A throw is shown by guesswork for at most this long, should the world not answer.
const LONGEST_GUESS: Duration = Duration::from_millis(400);
const AIM_EVERY: Duration = Duration::from_millis(50);
const TOOL_RAY_M: f32 = 1.5;
/// Less than this is a tremble, and what is let go just drops.
const SLOWEST_THROW: f32 = 0.25;

/// What a pointer is on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Target {
    pub(crate) id: Option<ObjectId>,
    /// How far along the ray the thing or the scenery is. Absent when the hand itself touches.
    pub(crate) distance: Option<f32>,
    /// The model or window that it is on, and which part of a window.
    pub(crate) exhibit: Option<(ObjectId, Option<Zone>)>,
    /// The part of a scripted thing that it is on, and where.
    pub(crate) part: Option<(ObjectId, Vec3)>,
}

impl Target {
    pub(crate) fn of(pointer: &Pointer, visit: &Visit) -> Self {
        let on = |id, distance: Option<f32>, point| {
            let exhibit = visit.things[&id].exhibit_at(point).map(|(exhibit, window)| {
                // From behind, all of a window is something to carry it by.
                let zone =
                    |it| pointer.on(&it, distance.is_none()).map_or(Zone::Bar, |at| it.zone(at));
                (exhibit.id, window.map(zone))
            });
            let scripted = Some(&visit.things[&id]).filter(|it| it.thing.is_scripted);
            let part = scripted.and_then(|it| it.part_at(point)).map(|part| (part.id, point));
            Self { id: Some(id), distance, exhibit, part }
        };
        if let Some(reach) = pointer.touch.map(|touch| touch.reach)
            && let Some(id) = visit.touch(reach, TOUCH_M)
        {
            return on(id, None, reach);
        }
        let (origin, direction) = (pointer.aim.position, pointer.aim.forward());
        let scenery = visit.ground().and_then(|ground| ground.cast(origin, direction, RAY_M));
        match visit.cast(origin, direction, scenery.unwrap_or(RAY_M)) {
            Some((id, distance)) => on(id, Some(distance), pointer.along(distance)),
            None => Self { distance: scenery.or(Some(RAY_M)), ..Self::default() },
        }
    }

    /// Whether a press there goes to a script.
    pub(crate) fn is_for_script(&self, visit: &Visit) -> bool {
        let is_felt =
            |sense| self.part.is_some_and(|(part, _)| visit.listener(part, &sense).is_some());
        [Sense::Press, Sense::Key(String::new())].into_iter().any(is_felt)
    }

    /// What a press does with the thing, unless it is for a button, a script or a live screen.
    fn handling(&self, pointer: &Pointer, visit: &Visit) -> Option<Handling> {
        let (shown, distance) = (visit.things.get(&self.id?)?, self.distance);
        let point = distance.map(|it| pointer.along(it)).or(pointer.touch.map(|it| it.reach))?;

        if shown.thing.root().is_tool() {
            return Some(Handling::Wield);
        } else if !pointer.is_squeezed && self.is_for_script(visit) {
            return None;
        }
        let carry = Handling::swing(self.id?, point, visit).unwrap_or_else(|| {
            Handling::carry(shown.pose, self.exhibit.is_some(), pointer, distance)
        });
        let Some((id, zone)) = self.exhibit else { return Some(carry) };
        let (exhibit, window) = shown.exhibit_at(point)?;
        match (zone, window.filter(|_| Some(id) == self.id)) {
            (Some(Zone::Button(_)), _) => None,
            (Some(Zone::Surface), _) if matches!(exhibit.kind, Kind::Screen | Kind::Sound) => None,
            // It is pressed to select it, by people who needn't be told that they can't move it.
            (None | Some(Zone::Surface), _) if !may_move(shown, visit) => None,
            (Some(Zone::Side), Some(window)) => Some(Handling::turn(window, pointer, distance)),
            (Some(Zone::Corner), Some(window)) => Handling::resize(window, pointer, distance),
            _ => Some(carry),
        }
    }
}

struct Hold {
    id: ObjectId,
    asked: Ticket,
    distance: Option<f32>,
    handling: Handling,
    pose: Pose,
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
    /// How hard the hand should buzz in this frame, from 0 to 1.
    pub(crate) pulse: f32,
}

fn has_moved(from: Pose, to: Pose) -> bool {
    from.position.distance(to.position) > 0.001 || from.rotation.angle_between(to.rotation) > 0.004
}

fn may_move(shown: &Shown, visit: &Visit) -> bool {
    visit.is_loose(shown) || (visit.can_edit() && !shown.thing.root().traits().is_locked)
}

impl Grabber {
    pub(crate) fn held(&self) -> Option<(ObjectId, Pose)> {
        self.hold.as_ref().map(|hold| (hold.id, hold.pose))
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
    pub(crate) fn leads(&self, id: ObjectId, now: Duration) -> Option<(Pose, Duration)> {
        if let Some(hold) = self.hold.as_ref().filter(|hold| hold.id == id) {
            return Some((hold.pose, Duration::ZERO));
        }
        let flight = self.flight.as_ref().filter(|flight| flight.id == id)?;
        let flown = now.saturating_sub(flight.since).min(LONGEST_GUESS);
        let t = flown.as_secs_f32();
        // What is only put down may be lying on something, so it waits for the world.
        let fall = if flight.velocity != Vec3::ZERO { t * t / 2.0 } else { 0.0 };
        let position = flight.from.position + flight.velocity * t + flight.gravity * fall;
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
        self.wield(pointer, visit, now);
        let is_kept = |hold: &Hold| match hold.handling {
            Handling::Wield => hold.wielding.is_some(),
            _ => pressed,
        };
        let began = began && self.hold.is_none();
        if !self.hold.as_ref().is_some_and(is_kept) {
            self.release(pointer.is_some(), visit, now);
        }
        self.stretch
            .take_if(|(.., set)| set.map_or(self.hold.is_none(), |set| visit.executed >= set));
        if let Some((id, size, _)) = self.stretch {
            visit.things.entry(id).and_modify(|shown| shown.stretch(size));
        }
        let target = match &self.hold {
            Some(hold) => Target { id: Some(hold.id), distance: hold.distance, ..self.target },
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
        let (Target { id, distance, .. }, handling) =
            (self.target, self.target.handling(pointer, visit)?);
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
        self.hold = Some(Hold { id, asked, distance, handling, pose, told: (pose, now), wielding });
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
        let mut pose = hold.handling.pose(pointer, hold.distance).unwrap_or(hold.pose);
        if let Some(size) = hold.handling.size(pointer, hold.distance) {
            self.stretch = Some((hold.id, size, None));
        }
        if let (Some(ground), Some(shown)) = (visit.ground(), visit.things.get(&hold.id)) {
            let floor =
                ground.floor(pose.position.with_y(pose.position.y.max(hold.pose.position.y)));
            let (bottom, is_carried) =
                (-shown.reach(pose, Vec3::NEG_Y), matches!(hold.handling, Handling::Carry { .. }));
            // A fixed thing may be sunk on purpose, as a hoop is.
            pose.position.y +=
                if shown.thing.loose && is_carried { (floor - bottom).max(0.0) } else { 0.0 };
        }
        hold.pose = pose;
        self.swing.push(now, pose);

        let (told, at) = hold.told;
        let moved = has_moved(told, pose);
        // Slightly under a step, so that a display at 60 Hz sends in every frame.
        let due = at + if moved { STEP * 3 / 4 } else { STALL / 6 };
        if now >= due && visit.standing.connected {
            hold.told = (pose, now);
            visit.send(&Message::Hold { id: hold.id, placement: placement(pose) });
        }
    }

    /// A hand that is no longer `tracked` drops what it held.
    fn release(&mut self, tracked: bool, visit: &mut Visit, now: Duration) {
        let Some(Hold { id, pose, handling, .. }) = self.hold.take() else { return };
        let loose = visit.things.get(&id).is_some_and(|shown| visit.is_loose(shown));
        let rates =
            Some(self.swing.rates()).filter(|(velocity, _)| velocity.length() > SLOWEST_THROW);
        let (velocity, spin) = rates.filter(|_| tracked && loose).unwrap_or_default();
        if let Some((id, size, set @ None)) = &mut self.stretch {
            *set = visit.send(&Message::Set { id: *id, properties: vec![Property::Size(*size)] });
        }
        let throw = Some(Throw { placement: placement(pose), velocity, spin });
        let released = visit.send(&Message::Release { id, throw });
        // What is on a hinge doesn't fly, so it waits for the world.
        let ((gravity, pace), is_hinged) =
            (visit.laws(), matches!(handling, Handling::Swing { .. }));
        let rate = if is_hinged { 0.0 } else { pace.rate };
        self.flight = released.map(|released| Flight {
            id,
            released,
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
