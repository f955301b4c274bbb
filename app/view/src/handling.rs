//! How a held thing answers the hand: carried, or for a window turned by a side or resized by a corner.

use glam::{Quat, Vec3};
use tulgey_scene::Pose;

use crate::pointer::Pointer;
use crate::window::Window;

/// A window's longer side stays within these.
const LONGER_SIDE_M: [f32; 2] = [0.15, 30.0];
/// A side that is dragged by half the window's width turns it by this.
const TURN_RADIANS: f32 = 1.2;
/// A press that moves less than this share of its distance only selects.
const SLACK: f32 = 0.012;

pub(crate) enum Handling {
    Carry {
        hand_from_thing: Pose,
        /// Where the hand began, until it has moved enough to mean it.
        stuck_at: Option<Vec3>,
    },
    Turn {
        window: Window,
        from: Vec3,
        right: Vec3,
    },
    Resize {
        window: Window,
        /// How far from the middle it was taken hold of.
        reach_m: f32,
    },
}

/// The frame that a held thing is fixed in. `distance` is along the ray, for what isn't touched.
fn carrier(pointer: &Pointer, distance: Option<f32>) -> Pose {
    match (distance, pointer.touch) {
        (None, Some(touch)) => touch.grip,
        (distance, _) => Pose::new(pointer.along(distance.unwrap_or_default()), pointer.turn),
    }
}

fn reach_m(window: &Window, pointer: &Pointer, distance: Option<f32>) -> Option<f32> {
    Some(pointer.on(window, distance.is_none())?.length().max(0.01))
}

impl Handling {
    pub(crate) fn carry(
        pose: Pose,
        is_sticky: bool,
        pointer: &Pointer,
        distance: Option<f32>,
    ) -> Self {
        let hand = carrier(pointer, distance);
        Self::Carry {
            hand_from_thing: hand.inverse() * pose,
            stuck_at: is_sticky.then_some(hand.position),
        }
    }

    pub(crate) fn turn(window: Window, pointer: &Pointer, distance: Option<f32>) -> Self {
        let right = pointer.aim.forward().cross(Vec3::Y).normalize_or(Vec3::X);
        Self::Turn { window, from: carrier(pointer, distance).position, right }
    }

    pub(crate) fn resize(window: Window, pointer: &Pointer, distance: Option<f32>) -> Option<Self> {
        Some(Self::Resize { window, reach_m: reach_m(&window, pointer, distance)? })
    }

    /// Its new pose, unless that is as it was.
    pub(crate) fn pose(&mut self, pointer: &Pointer, distance: Option<f32>) -> Option<Pose> {
        let hand = carrier(pointer, distance);
        match self {
            Self::Carry { hand_from_thing, stuck_at } => {
                stuck_at.take_if(|at| at.distance(hand.position) > SLACK * distance.unwrap_or(1.0));
                stuck_at.is_none().then(|| hand * *hand_from_thing)
            }
            Self::Turn { window, from, right } => {
                let angle =
                    (hand.position - *from).dot(*right) / (window.size.x / 2.0) * TURN_RADIANS;
                let rotation = Quat::from_rotation_y(angle) * window.pose.rotation;
                Some(Pose { rotation, ..window.pose })
            }
            Self::Resize { .. } => None,
        }
    }

    /// Its new size, which keeps its shape and its middle.
    pub(crate) fn size(&self, pointer: &Pointer, distance: Option<f32>) -> Option<Vec3> {
        let Self::Resize { window, reach_m: first } = self else { return None };
        let (longer, [least, most]) = (window.size.truncate().max_element(), LONGER_SIDE_M);
        let wanted = longer * reach_m(window, pointer, distance)? / first;
        let flat = window.size.truncate() * wanted.clamp(least, most) / longer;
        Some(flat.extend(window.size.z).max(Vec3::splat(0.001)))
    }
}
