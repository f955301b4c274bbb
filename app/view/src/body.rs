//! Where a person's stage is in their space.

use glam::{EulerRot, Quat, Vec3};
use tulgey_scene::Pose;

use crate::ground::Ground;
use crate::motion::approach;

/// A slow frame is walked in pieces no longer than this, so that it can't pass through a post.
const PACE_M: f32 = 0.15;
/// Keeps the eyes above the ground.
const LOWEST_FLIGHT_M: f32 = -1.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Body {
    /// Under the stage's origin, at the height of the ground that the person stands on.
    feet: Vec3,
    /// The height shown, which eases after `feet` on steps.
    height: f32,
    heading: f32,
    /// How far a seated person is raised.
    pub(crate) lift: f32,
    pub(crate) is_flying: bool,
    /// How often it has been put somewhere without going the way there.
    pub(crate) jumps: u32,
}

impl Body {
    pub(crate) fn space_from_stage(&self) -> Pose {
        Pose::new(self.feet.with_y(self.height + self.lift), Quat::from_rotation_y(self.heading))
    }

    pub(crate) fn arrive(&mut self, feet: Vec3) {
        (self.feet, self.height, self.jumps) = (feet, feet.y, self.jumps.wrapping_add(1));
    }

    /// Puts the stage exactly there.
    pub(crate) fn pin(&mut self, space_from_stage: Pose) {
        self.arrive(space_from_stage.position);
        (self.heading, self.lift) = (space_from_stage.rotation.to_euler(EulerRot::YXZ).0, 0.0);
    }

    /// Turns to the left about a point of the stage, so that a head there stays where it is.
    pub(crate) fn turn(&mut self, angle: f32, pivot: Vec3) {
        let before = self.space_from_stage() * pivot;
        self.heading = (self.heading + angle) % std::f32::consts::TAU;
        self.feet += before - self.space_from_stage() * pivot;
    }

    /// Walks, sliding along what is in the way. `velocity` and `head` are in the stage.
    pub(crate) fn walk(&mut self, velocity: Vec3, head: Vec3, dt: f32, ground: &Ground) {
        let turned = self.space_from_stage().rotation;
        let (journey, under_head) = (turned * velocity * dt, turned * head.with_y(0.0));
        if self.is_flying {
            self.feet += journey;
            self.feet.y = self.feet.y.max(LOWEST_FLIGHT_M);
            return;
        }
        let paces = (journey.length() / PACE_M).ceil();
        for _ in 0..paces as u32 {
            let veer = |angle: f32| Quat::from_rotation_y(angle) * journey * angle.cos() / paces;
            let here = self.feet + under_head;
            let next = [0.0, 0.6, -0.6, 1.2, -1.2]
                .into_iter()
                .find_map(|it| ground.footing(here + veer(it)));
            // Someone who has really walked into a post is let out of it.
            let escape = || ground.footing(here).is_none().then(|| here + veer(0.0));
            self.feet = next.or_else(escape).unwrap_or(here) - under_head;
        }
    }

    /// `head` is in the stage.
    pub(crate) fn feet_under(&self, head: Vec3) -> Vec3 {
        self.feet + self.space_from_stage().rotation * head.with_y(0.0)
    }

    /// Goes where a motion takes the spot under the head, and stays upright. Gives how far that is,
    /// in metres and radians.
    pub(crate) fn carry(&mut self, motion: Pose, head: Vec3) -> f32 {
        let (spot, ahead) = (self.feet_under(head), motion.rotation * Vec3::Z);
        let (journey, turn) = (motion * spot - spot, ahead.x.atan2(ahead.z));
        self.feet += journey;
        self.height += journey.y;
        self.turn(turn, head);
        journey.length() + turn.abs()
    }

    /// Goes through a portal, so that `head` in the stage comes out exactly, and stays upright.
    pub(crate) fn pass(&mut self, far_from_near: Pose, head: Pose) {
        let to = far_from_near * self.space_from_stage() * head;
        // Whichever of its axes is nearer to level says which way a head is turned.
        let axis = if to.forward().y.abs() < 0.7 { Vec3::NEG_Z } else { Vec3::X };
        self.face(to.rotation * axis, head.rotation * axis);
        let journey = to.position - self.space_from_stage() * head.position;
        self.feet += journey;
        self.height += journey.y;
    }

    /// Comes down, or up, to this height.
    pub(crate) fn land(&mut self, floor: f32) {
        self.feet.y = floor;
    }

    /// Turns the stage so that `ahead` in it is `direction` in the space, seen from above.
    pub(crate) fn face(&mut self, direction: Vec3, ahead: Vec3) {
        let heading = |way: Vec3| (-way.x).atan2(-way.z);
        self.heading = heading(direction) - heading(ahead);
    }

    pub(crate) fn settle(&mut self, dt: f32) {
        self.height += (self.feet.y - self.height) * approach(dt, 0.08);
    }

    /// Puts the head, which is at `head` in the stage, over `spot`.
    pub(crate) fn teleport(&mut self, spot: Vec3, head: Vec3) {
        self.arrive(spot - self.space_from_stage().rotation * head.with_y(0.0));
    }
}
