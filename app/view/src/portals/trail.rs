//! The places that a person has come through, and the doorway that leads them back.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_teatime::Invite;
use tulgey_world::SpaceId;

use super::{Doorway, Leads, Place, Way};
use crate::visit::Visit;

const MOST_STEPS: usize = 50;
/// Where a portal stands within this of where one came out, no other way back is shown.
const SAME_SPOT_M: f32 = 0.7;

/// Where the person was before they went elsewhere.
#[derive(Clone)]
pub(crate) struct Step {
    invite: Arc<Invite>,
    space: SpaceId,
    pub(crate) feet: Vec3,
    pub(crate) facing: Vec3,
    /// The middle and size of the opening that they went through, and its way.
    through: Option<(Pose, Vec2, Way)>,
}

impl Step {
    pub(crate) fn new(visit: &Visit, feet: Vec3, facing: Vec3) -> Self {
        Self { invite: visit.invite.clone(), space: visit.space(), feet, facing, through: None }
    }

    /// A pace in front of a doorway that is being gone through.
    pub(crate) fn before(doorway: &Doorway, visit: &Visit, feet_y: f32) -> Self {
        let feet = (doorway.middle * (Vec3::Z * 1.2)).with_y(feet_y);
        let through = doorway.way().map(|way| (doorway.middle, doorway.size, way));
        Self { through, ..Self::new(visit, feet, doorway.middle.forward()) }
    }

    pub(crate) fn place(&self) -> Place {
        Place { world: self.invite.island, space: self.space }
    }
}

#[derive(Default)]
pub(crate) struct Trail {
    steps: Vec<Step>,
    /// The one that is being gone back to, while its world is entered.
    pub(crate) awaited: Option<Step>,
}

impl Trail {
    /// Going back by any way shortens it.
    pub(crate) fn go(&mut self, from: Step, to: Place) {
        if from.place() != to && self.steps.pop_if(|last| last.place() == to).is_none() {
            self.jump(from);
        }
    }

    /// A jump to someone can be gone back from, even within one place.
    pub(crate) fn jump(&mut self, from: Step) {
        self.steps.push(from);
        self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
    }

    pub(crate) fn take_last(&mut self) -> Option<Step> {
        self.steps.pop()
    }

    /// The other side of the portal that the person came by. Nobody else sees it.
    pub(super) fn way_back(
        &self,
        place: Place,
        others: &[Doorway],
        visits: &[Visit],
    ) -> Option<Doorway> {
        let last = self.steps.last()?;
        let (near, size, way) = last.through.filter(|(.., way)| way.to == place)?;
        let middle = way.far_from_near * near * Pose::new(Vec3::ZERO, Quat::from_rotation_y(PI));
        others.iter().all(|it| it.distance(middle.position) > SAME_SPOT_M).then(|| Doorway {
            id: None,
            root: None,
            middle,
            size,
            invite: (last.place().world != place.world).then(|| last.invite.clone()),
            leads: Leads::to(last.place(), place.world, visits, |_| way.far_from_near.inverse()),
        })
    }
}
