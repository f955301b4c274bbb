//! A place in the stage that keeps near the head, lazily, and is never fixed to it.

use glam::Vec3;
use tulgey_scene::Pose;

use crate::motion::approach;

#[derive(Default)]
pub(crate) struct Follower {
    /// The level head that it stands before, and whether that is on its way after the real one.
    anchor: Option<(Pose, bool)>,
}

impl Follower {
    /// Next time, it is straight ahead.
    pub(crate) fn summon(&mut self) {
        self.anchor = None;
    }

    /// It stays where it is in the room until the head has turned by more than `slack` radians,
    /// or has gone a step away.
    pub(crate) fn follow(&mut self, head: Pose, slack: f32, dt: f32) {
        // Someone who looks straight down faces the way that the top of their head does.
        let ahead = head.forward() + head.rotation * Vec3::Y * -head.forward().y;
        let goal = Pose::looking(head.position, ahead.with_y(0.0));
        let (anchor, following) = self.anchor.get_or_insert((goal, false));
        let behind = (anchor.rotation.angle_between(goal.rotation) / slack)
            .max(anchor.position.distance(goal.position) / 0.5);
        *following = behind > if *following { 0.06 } else { 1.0 };
        if *following {
            *anchor = anchor.lerp(goal, approach(dt, 0.25));
        }
    }

    /// A place at `offset` from the level head, with its +z toward the eyes.
    pub(crate) fn facing(&self, offset: Vec3) -> Pose {
        self.anchor.unwrap_or_default().0 * Pose::looking(offset, offset)
    }
}
