//! The one pointer that mouse, controller and bare hand all become, so that a tool is written once.

use glam::{Quat, Vec2, Vec3};
use tulgey_scene::{Hand, Pose};

use crate::window::Window;

/// Each notch of a wheel moves a held thing by about an eighth of its distance.
pub(crate) const PUSH_A_NOTCH: f32 = 0.12;
/// A stick pushes a held thing away by this factor of its distance each second.
const PUSH_RATE: f32 = 1.6;
const STICK_DEAD_ZONE: f32 = 0.25;
/// From a controller to the point of its pen.
const TIP_M: f32 = 0.04;

/// In the space.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pointer {
    /// The ray, along −z.
    pub(crate) aim: Pose,
    /// What a thing that is held at a distance turns with.
    pub(crate) turn: Quat,
    /// A mouse can't touch.
    pub(crate) touch: Option<Touch>,
    pub(crate) pressed: bool,
    /// Whether it is the trigger, a pinch or a click that is pressed.
    pub(crate) is_selecting: bool,
    /// Whether it is the grip button that is pressed, which picks up whatever the tool.
    pub(crate) is_squeezed: bool,
    /// The natural logarithm of the factor by which to push a held thing away in this frame.
    pub(crate) push: f32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    pub(crate) grip: Pose,
    /// Where it takes hold.
    pub(crate) reach: Vec3,
    /// Where a pen's point is.
    pub(crate) tip: Vec3,
}

impl Pointer {
    pub(crate) fn of_hand(hand: &Hand, space_from_stage: Pose, dt: f32) -> Self {
        let aim = space_from_stage * hand.stage_from_aim;
        let touch = Touch {
            grip: space_from_stage * hand.stage_from_grip,
            reach: space_from_stage * hand.reach,
            tip: if hand.joints.is_some() {
                space_from_stage * hand.reach
            } else {
                aim * (Vec3::NEG_Z * TIP_M)
            },
        };
        let push =
            if hand.stick.y.abs() > STICK_DEAD_ZONE { hand.stick.y * PUSH_RATE * dt } else { 0.0 };
        Self {
            aim,
            turn: aim.rotation,
            touch: Some(touch),
            pressed: hand.select || hand.squeeze,
            is_selecting: hand.select,
            is_squeezed: hand.squeeze,
            push,
        }
    }

    /// The same pointer in another space.
    pub(crate) fn moved(&self, motion: Pose) -> Self {
        let touch = self.touch.map(|it| Touch {
            grip: motion * it.grip,
            reach: motion * it.reach,
            tip: motion * it.tip,
        });
        Self { aim: motion * self.aim, turn: motion.rotation * self.turn, touch, ..*self }
    }

    /// Where it is in a window's plane, by its ray or by its touch.
    pub(crate) fn on(&self, window: &Window, is_touching: bool) -> Option<Vec2> {
        let touch = self.touch.filter(|_| is_touching);
        touch.map(|touch| window.under(touch.reach)).or_else(|| window.meets(self.aim))
    }

    /// The frame that a held thing is fixed in. `distance` is along the ray, for what isn't touched.
    pub(crate) fn carrier(&self, distance: Option<f32>) -> Pose {
        match (distance, self.touch) {
            (None, Some(touch)) => touch.grip,
            (distance, _) => Pose::new(self.along(distance.unwrap_or_default()), self.turn),
        }
    }

    pub(crate) fn along(&self, distance: f32) -> Vec3 {
        self.aim.position + self.aim.forward() * distance
    }
}
