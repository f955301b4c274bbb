//! Hands and controllers.
//!
//! In OpenXR's grip pose the thumb is towards −z, straight fingers point along −y, and the right
//! palm faces −x. The left hand is the right one reflected in x.

use glam::{Affine3A, Quat, Vec3};
use tulgey_scene::{Color, Instance, Joints, Material, Model, Pose, Shadow};

use super::Painter;
use super::palette::{CREAM, INK};
use super::sculpt::{Sculpt, sized, spanning};

const PALM: usize = 0;
const WRIST: usize = 1;
/// Each finger's joints, from the wrist to the tip.
const FINGERS: [std::ops::Range<usize>; 5] = [2..6, 6..11, 11..16, 16..21, 21..26];
/// Some runtimes report no radius, and others one that hides what is being pinched.
const JOINT_RADII_M: [f32; 2] = [0.007, 0.012];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Left,
    Right,
}

/// What is known about a hand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum HandLook<'a> {
    /// `grip` is in OpenXR's grip convention.
    Simple {
        grip: Pose,
        gripping: bool,
    },
    Tracked {
        space_from_stage: Pose,
        joints: &'a Joints,
    },
}

pub(super) struct Models {
    /// By side, then open and gripping.
    gloves: [[Model; 2]; 2],
    joint: Model,
    bone: Model,
    controller: Model,
}

impl Models {
    pub(super) fn new() -> Self {
        let model = |sculpt: Sculpt| Model::new(sculpt.finish(), Material::Lit, Shadow::None);
        let gloves = [-1.0, 1.0].map(|x| {
            [false, true].map(|gripping| {
                let mut sided = Sculpt::default();
                sided.add(&glove(gripping), sized(Vec3::ZERO, [x, 1.0, 1.0]));
                model(sided)
            })
        });
        let (mut joint, mut bone) = (Sculpt::default(), Sculpt::default());
        joint.ball(Affine3A::IDENTITY, 8, Color::WHITE);
        bone.smooth_lathe(Affine3A::IDENTITY, &[(1.0, 0.0), (1.0, 1.0)], 8, Color::WHITE);
        Self { gloves, joint: model(joint), bone: model(bone), controller: model(controller()) }
    }
}

fn finger(glove: &mut Sculpt, points: [Vec3; 3], radius: f32) {
    for pair in points.windows(2) {
        let cap = radius / pair[0].distance(pair[1]);
        let profile = [(1.0, 0.0), (1.0, 1.0), (0.7, 1.0 + 0.7 * cap), (0.0, 1.0 + cap)];
        glove.smooth_lathe(spanning(pair[0], pair[1], radius), &profile, 6, Color::WHITE);
    }
}

/// A right hand.
fn glove(gripping: bool) -> Sculpt {
    let mut glove = Sculpt::default();
    glove.ball(sized([0.028, 0.008, 0.0], [0.024, 0.056, 0.05]), 10, Color::WHITE);
    let cuff = [(0.0, 0.0), (0.9, 0.0), (1.0, 0.5), (0.9, 1.0), (0.0, 1.0)];
    let wrist = sized([0.028, 0.052, 0.0], [0.028, 0.022, 0.038]);
    glove.smooth_lathe(wrist, &cuff, 10, Color::WHITE.times(0.42));
    for (z, length) in [(-0.03, 0.95), (-0.009, 1.0), (0.012, 0.93), (0.031, 0.75)] {
        let knuckle = Vec3::new(0.028, -0.022, z);
        let [middle, tip] = match gripping {
            true => [Vec3::new(-0.03, -0.024, 0.0), Vec3::new(-0.046, 0.006, 0.0)],
            false => [Vec3::new(-0.004, -0.046, z * 0.25), Vec3::new(-0.016, -0.078, z * 0.45)],
        };
        finger(&mut glove, [knuckle, knuckle + middle * length, knuckle + tip * length], 0.012);
    }
    let thumb = match gripping {
        true => [[0.022, 0.025, -0.028], [-0.004, 0.008, -0.05], [-0.016, -0.018, -0.046]],
        false => [[0.022, 0.025, -0.028], [0.01, 0.004, -0.06], [0.004, -0.018, -0.078]],
    };
    finger(&mut glove, thumb.map(Vec3::from), 0.0135);
    glove
}

fn controller() -> Sculpt {
    let mut controller = Sculpt::default();
    let (shell, trim) = (Color::hex(CREAM), Color::hex(INK));
    let handle = [(0.0, 0.0), (0.7, 0.04), (0.9, 0.15), (1.1, 0.7), (1.0, 1.0)];
    let along = spanning(Vec3::Z * 0.062, Vec3::Z * -0.04, 0.017);
    controller.smooth_lathe(along, &handle, 10, shell);
    let top = deck().scaled(Vec3::ONE);
    let bowl = [(0.0, -0.026), (0.02, -0.021), (0.031, -0.008), (0.032, 0.0)];
    controller.smooth_lathe(top, &bowl, 14, shell);
    controller.lathe(top, &[(0.032, 0.0), (0.028, 0.003), (0.0, 0.003)], 14, trim);
    let stick = [(0.004, 0.0), (0.004, 0.01), (0.009, 0.011), (0.009, 0.014), (0.0, 0.015)];
    controller.lathe(top * sized([0.0, 0.0, -0.008], Vec3::ONE), &stick, 8, shell);
    controller
}

/// The controller's top face, in the grip's frame.
fn deck() -> Pose {
    Pose::new(Vec3::new(0.0, 0.012, -0.052), Quat::from_rotation_x(-0.5))
}

impl Painter<'_> {
    /// A hand, which may be the viewer's own.
    pub(crate) fn hand(&mut self, side: Side, hand: HandLook<'_>, color: Color) {
        match hand {
            HandLook::Simple { grip, gripping } => {
                let glove = &self.look.hands.gloves[side as usize][usize::from(gripping)];
                self.batches.add(glove, Instance::new(grip.scaled(Vec3::ONE), color));
            }
            HandLook::Tracked { space_from_stage, joints } => {
                self.tracked_hand(space_from_stage, joints, color);
            }
        }
    }

    /// One of the viewer's controllers. Its button and trigger have `color`, and light up while it
    /// is `pressed`.
    pub(crate) fn controller(&mut self, grip: Pose, pressed: bool, color: Color) {
        let models = &self.look.hands;
        self.batches.add(&models.controller, Instance::new(grip.scaled(Vec3::ONE), Color::WHITE));
        let glow = color.times(if pressed { 0.9 } else { 0.1 });
        let trigger = Vec3::new(0.0, -0.018, if pressed { -0.052 } else { -0.06 });
        for place in [
            (grip * deck()).scaled(Vec3::ONE) * sized([0.0, 0.003, 0.015], [0.012, 0.004, 0.007]),
            grip.scaled(Vec3::ONE) * sized(trigger, [0.009, 0.016, 0.009]),
        ] {
            self.batches.add(&models.joint, Instance { glow, ..Instance::new(place, color) });
        }
    }

    fn tracked_hand(&mut self, space_from_stage: Pose, joints: &Joints, color: Color) {
        let models = &self.look.hands;
        let at = |index: usize| space_from_stage * joints[index].pose.position;
        let radius = |index: usize| joints[index].radius.clamp(JOINT_RADII_M[0], JOINT_RADII_M[1]);
        let mut add = |model, place| self.batches.add(model, Instance::new(place, color));
        for finger in FINGERS {
            let first = finger.start;
            for index in finger {
                let parent = if index == first { WRIST } else { index - 1 };
                add(&models.joint, sized(at(index), Vec3::splat(radius(index))));
                add(&models.bone, spanning(at(parent), at(index), radius(index)));
            }
        }
        // A joint's +y is out of the back of the hand, and its −z is towards the fingertips.
        for (index, radii) in [(PALM, [0.04, 0.016, 0.048]), (WRIST, [0.028, 0.019, 0.024])] {
            add(&models.joint, (space_from_stage * joints[index].pose).scaled(radii.into()));
        }
    }
}
