//! A bare hand's pinch, ray and grip, worked out from its joints: the one thing that every runtime
//! with hand tracking gives.

use std::f32::consts::TAU;

use glam::{Mat3, Quat, Vec3};
use tulgey_scene::{Hand, Joints, Pose};

use crate::Side;
use crate::latch::Latch;

pub(crate) const PALM: usize = 0;
pub(crate) const THUMB_TIP: usize = 5;
pub(crate) const INDEX_KNUCKLE: usize = 7;
pub(crate) const INDEX_TIP: usize = 10;

/// The distances, in metres, between the centres of the two tips. They touch at about 0.016.
const PINCH_CLOSES: f32 = 0.02;
const PINCH_OPENS: f32 = 0.04;

/// The cosine of 40°. A pinch with the palm turned nearer than this to the face is the system's.
const FACING: f32 = 0.766;

/// The middle of the fist, from the palm joint, whose +y leaves the back of the hand.
const PALM_TO_FIST: Vec3 = Vec3::new(0.0, -0.03, -0.01);

/// From between the eyes to the point that the head turns about.
const HEAD_TO_NECK: Vec3 = Vec3::new(0.0, -0.08, 0.09);
const NECK_TO_SHOULDER_DOWN: f32 = 0.1;
const NECK_TO_SHOULDER_OUT: f32 = 0.12;

/// The ray's smoothing lets through this many hertz at rest, and more for each radian that it lags.
/// So tremor is taken out, and a real movement is followed within a frame or two.
const STEADY_HZ: f32 = 1.5;
const HZ_PER_RADIAN: f32 = 150.0;

/// The point from which a bare hand's ray runs through the knuckle of its index finger.
///
/// Neither end moves when the fingers pinch or the head turns, which is what keeps the ray on its
/// target. Nothing tracks the body, so it is taken to face the hand.
pub fn shoulder(side: Side, stage_from_head: Pose, knuckle: Vec3) -> Vec3 {
    let neck = stage_from_head * HEAD_TO_NECK;
    // This shrinks as the hand passes below the neck, where the body could be facing any way.
    let ahead = ((knuckle - neck).with_y(0.0) / 0.3).clamp_length_max(1.0);
    neck + ahead.cross(Vec3::Y) * side.sign() * NECK_TO_SHOULDER_OUT
        - Vec3::Y * NECK_TO_SHOULDER_DOWN
}

#[derive(Default)]
pub(crate) struct Bare {
    pinch: Latch,
    ray: Option<Vec3>,
}

impl Bare {
    /// `seconds` have passed since the last update.
    pub(crate) fn update(
        &mut self,
        side: Side,
        joints: Joints,
        stage_from_head: Pose,
        seconds: f32,
    ) -> Hand {
        let palm = joints[PALM].pose;
        let [thumb, index, knuckle] =
            [THUMB_TIP, INDEX_TIP, INDEX_KNUCKLE].map(|at| joints[at].pose.position);

        let gap = thumb.distance(index);
        let to_face = (stage_from_head.position - palm.position).normalize_or_zero();
        if self.pinch == Latch::Up
            && gap < PINCH_CLOSES
            && to_face.dot(palm.rotation * Vec3::NEG_Y) > FACING
        {
            self.pinch = Latch::Ignored;
        }
        let select = self.pinch.update(gap < PINCH_CLOSES, gap > PINCH_OPENS);

        let wanted = (knuckle - shoulder(side, stage_from_head, knuckle)).normalize_or(Vec3::NEG_Z);
        let ray = self.ray.map_or(wanted, |ray| {
            let hz = STEADY_HZ + HZ_PER_RADIAN * ray.distance(wanted);
            wanted.lerp(ray, (-TAU * hz * seconds).exp()).normalize_or(wanted)
        });
        self.ray = Some(ray);

        // A grip's −z runs through the fist towards the thumb, and its +y back along the arm.
        let palm_from_grip = Mat3::from_cols(Vec3::Y * side.sign(), Vec3::Z, Vec3::X * side.sign());
        Hand {
            stage_from_grip: palm * Pose::new(PALM_TO_FIST, Quat::from_mat3(&palm_from_grip)),
            stage_from_aim: Pose::looking(knuckle, ray),
            reach: thumb.midpoint(index),
            select,
            joints: Some(joints),
            ..Hand::default()
        }
    }
}
