//! Takes the person along with the platform or vehicle that they stand on.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::{ObjectId, SpaceId};

use crate::body::Body;
use crate::ground::STRIDE_M;
use crate::visit::Visit;

/// A floor that is further below the feet is not stood on.
const FOOTING_M: f32 = 0.15;

#[derive(Default)]
pub(crate) struct Ride {
    /// The part that is stood on, and where that was in the last frame.
    on: Option<(ObjectId, Pose)>,
    pub(crate) is_moving: bool,
}

impl Ride {
    pub(crate) fn underfoot(&self) -> Option<ObjectId> {
        self.on.map(|(part, _)| part)
    }

    /// Call it before the pointers are made, so that they move with the person. `head` is in the stage.
    /// Gives the space that a portal has just taken the vehicle to.
    pub(crate) fn carry(
        &mut self,
        body: &mut Body,
        head: Vec3,
        visit: &mut Visit,
    ) -> Option<SpaceId> {
        self.is_moving = false;
        let (part, was) = self.on?;
        let (root, now_s) = (visit.root_of(part), visit.clock.shown_s());
        let is_held = visit.company.grips.contains_key(&root);
        let shown = visit.things.stir(root).filter(|_| !is_held)?;
        let space = shown.space;
        (shown.pose, shown.blend) = (shown.thing.track.at(now_s), None);
        if let Some(now) = visit.pose_of(part).filter(|now| *now != was) {
            self.is_moving = body.carry(now * was.inverse(), head) > 1e-3;
        }
        visit.crossed.contains(&root).then_some(space)
    }

    /// Call it when the person and the things have moved for this frame.
    pub(crate) fn find_footing(&mut self, body: &Body, head: Vec3, visit: &Visit) {
        let from = body.feet_under(head) + Vec3::Y * STRIDE_M;
        let carriers = visit.lively().filter(|(id, it)| {
            let carries =
                it.thing.root().traits().carries || it.thing.is_scripted && !it.thing.loose;
            carries
                && !body.is_flying
                && !visit.company.grips.contains_key(id)
                && it.is_near_ray(from, Vec3::NEG_Y)
        });
        let parts =
            carriers.flat_map(|(_, shown)| shown.thing.parts.iter().map(|it| (it, shown.pose)));
        let floors = parts.filter(|(part, _)| part.object.is_solid()).filter_map(|(part, pose)| {
            Some((part.solid(pose)?.cast(from, Vec3::NEG_Y)?, part.id, pose * part.thing_from_part))
        });
        let floor = floors
            .filter(|(fall, ..)| *fall < STRIDE_M + FOOTING_M)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        self.on = floor.map(|(_, part, pose)| (part, pose));
    }
}
