//! People in one real room line up their worlds by each touching the same two real points.
//!
//! The middle of the two becomes the place where the first person arrives, and the way from the
//! first to the second becomes +x. The points are kept in the room's frame, so recentring moves nothing.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tulgey_scene::{Pose, Tracking};

/// An error of a few millimetres in points nearer than this is centimetres across a room.
const LEAST_APART_M: f32 = 0.5;
/// People whose points are this nearly as far apart, and as high, are taken to have touched the same.
const SAME_SPAN_M: f32 = 0.04;
const SAME_HEIGHT_M: f32 = 0.3;

const FIRST: &str = "Agree on two real points, as far apart as you can, such as two corners of a table. Touch the first, and pinch or pull the trigger there.";
const SECOND: &str = "Now touch the second point, and pinch or pull the trigger there.";
const TOO_NEAR: &str = "That is too near the first point. Touch a second one that is at least half a metre to the side.";

/// What the others are told. Headsets disagree about where the floor is, and this settles it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Anchor {
    span_m: f32,
    /// Of the points' middle, above the ground.
    height_m: f32,
}

impl Anchor {
    pub(crate) fn is_same_as(self, other: Self) -> bool {
        (self.span_m - other.span_m).abs() < SAME_SPAN_M
            && (self.height_m - other.height_m).abs() < SAME_HEIGHT_M
    }
}

#[derive(Default)]
pub(crate) enum Alignment {
    #[default]
    Off,
    Touching {
        first: Option<Vec3>,
        was_pressed: [bool; 2],
        prompt: &'static str,
    },
    LinedUp {
        room_from_middle: Pose,
        anchor: Anchor,
    },
}

impl Alignment {
    pub(crate) fn begin() -> Self {
        Self::Touching { first: None, was_pressed: [true; 2], prompt: FIRST }
    }

    pub(crate) fn prompt(&self) -> Option<&'static str> {
        if let Self::Touching { prompt, .. } = self { Some(prompt) } else { None }
    }

    pub(crate) fn anchor(&self) -> Option<Anchor> {
        if let Self::LinedUp { anchor, .. } = self { Some(*anchor) } else { None }
    }

    /// The first point in the stage, while the second is awaited.
    pub(crate) fn first(&self, tracking: &Tracking) -> Option<Vec3> {
        let Self::Touching { first, .. } = self else { return None };
        first.map(|first| tracking.room_from_stage.inverse() * first)
    }

    /// Says whether it has just come to be lined up.
    pub(crate) fn touch(&mut self, tracking: &Tracking) -> bool {
        let Self::Touching { first, was_pressed, prompt } = self else { return false };
        let before = std::mem::replace(
            was_pressed,
            tracking.hands.map(|hand| hand.is_some_and(|it| it.select)),
        );
        let Some(hand) =
            (0..2).find_map(|side| tracking.hands[side].filter(|it| it.select && !before[side]))
        else {
            return false;
        };
        let point = tracking.room_from_stage * hand.reach;
        let Some(first) = *first else {
            (*first, *prompt) = (Some(point), SECOND);
            return false;
        };
        let across = (point - first).with_y(0.0);
        if across.length() < LEAST_APART_M {
            *prompt = TOO_NEAR;
            return false;
        }
        let room_from_middle =
            Pose::new(first.midpoint(point), Quat::from_rotation_y((-across.z).atan2(across.x)));
        let height_m = (tracking.room_from_stage.inverse() * room_from_middle.position).y;
        *self = Self::LinedUp {
            room_from_middle,
            anchor: Anchor { span_m: first.distance(point), height_m },
        };
        true
    }

    /// Takes the floor of the first of these others who touched the same points.
    pub(crate) fn defer_to(&mut self, mut others: impl Iterator<Item = Anchor>) {
        let Self::LinedUp { anchor, .. } = self else { return };
        let same = others.find(|it| it.is_same_as(*anchor));
        anchor.height_m = same.map_or(anchor.height_m, |it| it.height_m);
    }

    /// `spot` is on the ground.
    pub(crate) fn space_from_stage(&self, tracking: &Tracking, spot: Vec3) -> Option<Pose> {
        let Self::LinedUp { room_from_middle, anchor } = self else { return None };
        let space_from_middle = Pose::at(spot + Vec3::Y * anchor.height_m);
        Some(space_from_middle * room_from_middle.inverse() * tracking.room_from_stage)
    }
}
