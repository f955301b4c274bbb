//! Where head and hands are, and what the hands are doing.

use glam::{Vec2, Vec3};

use crate::Pose;

/// The angles from an eye's axis to the edges of its picture. `left` and `down` are usually negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fov {
    pub left: f32,
    pub right: f32,
    pub up: f32,
    pub down: f32,
}

impl Fov {
    /// A centred view for a picture that is `aspect` times as wide as it is high.
    pub fn symmetric(vertical: f32, aspect: f32) -> Self {
        let up = vertical / 2.0;
        let right = (up.tan() * aspect).atan();
        Self { left: -right, right, up, down: -up }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    pub stage_from_eye: Pose,
    pub fov: Fov,
}

/// One joint of a tracked hand, in the stage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joint {
    pub pose: Pose,
    pub radius: f32,
}

/// A hand's joints in OpenXR's order: palm, wrist, four of the thumb, then five for each finger.
pub type Joints = [Joint; 26];

/// A controller or a bare hand. Both give the same fields, so that a tool is written once.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hand {
    /// The middle of the fist, in OpenXR's grip convention.
    pub stage_from_grip: Pose,
    /// The pointing ray, along −z.
    pub stage_from_aim: Pose,
    /// Where the hand takes hold of something near: the fist, or between thumb and index tips.
    pub reach: Vec3,
    /// Trigger or pinch, with hysteresis already applied.
    pub select: bool,
    /// The grip button. A bare hand has none.
    pub squeeze: bool,
    pub menu: bool,
    /// The button that mutes, or is held to talk. Not every controller has one.
    pub talk: bool,
    pub stick: Vec2,
    /// Present when this is a bare hand.
    pub joints: Option<Joints>,
}

/// A headset's input for one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tracking {
    pub stage_from_head: Pose,
    /// Where the stage is in the real room. It changes when the person recentres, so that what is
    /// kept in the room's frame stays where it was.
    pub room_from_stage: Pose,
    /// Left, then right. A hand is absent while it isn't tracked or the app has no focus.
    pub hands: [Option<Hand>; 2],
}
