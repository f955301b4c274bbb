//! Takes what a hand holds through portals.
//!
//! A held thing is on the far side for as long as the line to it runs through the opening. So it
//! is always where its holder sees it, and can't be left where they can't.

use std::time::Duration;

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{Message, ObjectId};

use super::{Grabber, Hold, Reach, Wielding, far_from_near};
use crate::handling::Handling;
use crate::pointer::Pointer;
use crate::portals::{Doorway, Way, first_entered};
use crate::thing::Shown;
use crate::visit::Visit;

/// How a hand has something.
pub(crate) struct Grasp {
    handling: Handling,
    distance: Option<f32>,
}

impl Grasp {
    /// Nothing once the hand has let go. Otherwise the thing's pose, unless that is as it was.
    pub(crate) fn follow(&mut self, pointer: &Pointer) -> Option<Option<Pose>> {
        let is_kept = pointer.pressed || matches!(self.handling, Handling::Wield);
        is_kept.then(|| self.handling.pose(pointer, self.distance))
    }
}

/// A thing that is to be taken to another world.
pub(crate) struct Outbound {
    pub(crate) id: ObjectId,
    pub(crate) way: Way,
    /// As it is to be there.
    pub(crate) shown: Shown,
    /// If the hand goes along.
    pub(crate) grasp: Option<Grasp>,
}

impl Hold {
    pub(super) fn can_cross(&self, visit: &Visit) -> bool {
        matches!(self.handling, Handling::Carry { .. } | Handling::Wield)
            && visit.joints_of(self.id).next().is_none()
    }

    /// Gives its new pose, and whether it has gone through a portal to get there.
    pub(super) fn follow(
        &mut self,
        pointer: &Pointer,
        reach: Reach<'_>,
        visit: &Visit,
    ) -> (Pose, bool) {
        if !self.can_cross(visit) {
            let pose = self.handling.pose(&pointer.moved(far_from_near(self.way)), self.distance);
            return (pose.unwrap_or(self.pose), false);
        }
        let Some(near) = self.handling.pose(pointer, self.distance) else {
            return (self.pose, false);
        };
        let from = if self.distance.is_some() { pointer.aim.position } else { reach.head };
        let doorways = || reach.doorways.iter().filter(|it| it.root != Some(self.id));
        // What was taken by an edge that shows through the opening has its middle to one side.
        let by_its_edge = || {
            first_entered(doorways(), [from, pointer.carrier(self.distance).position])
                .filter(|_| self.way.is_some())
        };
        let entered = first_entered(doorways(), [from, near.position]).or_else(by_its_edge);
        let way = entered.map(|(_, way, _)| way).filter(|way| way.to.world == visit.world());
        self.abroad = entered.filter(|_| way.is_none()).map(|(doorway, ..)| doorway.clone());
        let space = way.map_or(visit.space(), |way| way.to.space);
        let has_crossed = std::mem::take(&mut self.has_jumped)
            || space != self.space
            || way.is_some() != self.way.is_some();
        (self.space, self.way) = (space, way);
        (far_from_near(way) * near, has_crossed)
    }
}

impl Grabber {
    /// The person has gone elsewhere in the same world.
    pub(crate) fn jump(&mut self) {
        self.hold.iter_mut().for_each(|hold| hold.has_jumped = true);
        self.forget_swing();
    }

    /// Lets go of all that belongs to a world which the person is leaving.
    pub(crate) fn leave(&mut self, visit: &mut Visit, now: Duration) {
        self.release(false, visit, now);
        *self = Self {
            was_pressed: self.was_pressed,
            outbound: self.outbound.take(),
            ..Self::default()
        };
    }

    /// What it holds out into another world, as that would have it.
    pub(crate) fn held_abroad(&self, visit: &Visit) -> Option<Outbound> {
        let hold = self.hold.as_ref()?;
        Self::outbound(hold, hold.abroad.as_ref()?, visit)
    }

    fn outbound(hold: &Hold, doorway: &Doorway, visit: &Visit) -> Option<Outbound> {
        let way = doorway.way().filter(|_| hold.way.is_none() && hold.can_cross(visit))?;
        let shown = Shown {
            space: way.to.space,
            pose: way.far_from_near * hold.pose,
            ..visit.things.get(&hold.id)?.clone()
        };
        Some(Outbound { id: hold.id, way, shown, grasp: None })
    }

    /// Puts what it holds down in front of a doorway, where it stays unless the far world takes it.
    pub(crate) fn send_abroad(
        &mut self,
        doorway: &Doorway,
        goes_along: bool,
        visit: &mut Visit,
        now: Duration,
    ) {
        self.outbound = self.hold.as_mut().and_then(|hold| {
            let mut outbound = Self::outbound(hold, doorway, visit)?;
            let (own, radius) = (doorway.own(hold.pose.position), outbound.shown.thing.radius);
            let in_front = Vec3::Z * own.z.max(radius + 0.05);
            hold.pose.position =
                doorway.nearest(hold.pose.position) + doorway.middle.rotation * in_front;
            let handling = std::mem::replace(&mut hold.handling, Handling::Wield);
            outbound.grasp = goes_along.then_some(Grasp { handling, distance: hold.distance });
            Some(outbound)
        });
        self.release(false, visit, now);
    }

    /// Takes hold again of what has arrived in this world.
    pub(crate) fn resume(
        &mut self,
        id: ObjectId,
        Grasp { handling, distance }: Grasp,
        pose: Pose,
        visit: &mut Visit,
        now: Duration,
    ) {
        let Some(asked) = self.hold.is_none().then(|| visit.send(&Message::Grab { id })).flatten()
        else {
            return;
        };
        let wielding = matches!(handling, Handling::Wield).then_some(Wielding {
            is_triggered: false,
            was: [true; 2],
            aimed: (pose, now),
        });
        // As after a jump, it is put where the hand is by now, and not dragged there.
        self.hold = Some(Hold {
            id,
            asked,
            distance,
            handling,
            space: visit.space(),
            pose,
            way: None,
            abroad: None,
            has_jumped: true,
            told: (pose, now),
            wielding,
        });
    }
}
