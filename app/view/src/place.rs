//! Where what a person brings in should go.

use glam::Vec3;
use tulgey_scene::Pose;
use tulgey_world::SpaceId;

use crate::ground::Ground;

/// The height of the table that a model is given where there is none.
pub(crate) const TABLE_M: f32 = 0.75;
/// Near enough to reach in a step, and far enough for all of a model to be seen in a window.
const AHEAD_M: f32 = 1.9;

/// The spot in front of somebody.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standpoint {
    pub space: SpaceId,
    /// Where a model's foot goes, with +z toward the person.
    pub table: Pose,
    /// The height of the middle of a window.
    pub eye_level: f32,
}

impl Standpoint {
    pub(crate) fn before(head: Pose, feet_y: f32, space: SpaceId, ground: &Ground) -> Self {
        let ahead = head.forward().with_y(0.0).normalize_or(Vec3::NEG_Z);
        let room =
            ground.cast(head.position, ahead, AHEAD_M + 0.5).map(|wall| (wall - 0.5).max(0.4));
        let over = head.position + ahead * room.unwrap_or(AHEAD_M);
        let floor = ground.floor(over);
        // A real table is used, and nothing is put down a slope or a stairwell.
        let height = match floor - feet_y {
            0.5.. => floor,
            -0.5..0.5 => floor + TABLE_M,
            _ => feet_y + TABLE_M,
        };
        let table = Pose::looking(over.with_y(height), ahead);
        Self { space, table, eye_level: head.position.y - 0.1 }
    }

    /// Before the place where people arrive, for someone who has no body.
    pub fn at_arrival(setting: tulgey_world::Setting) -> Self {
        let z = if matches!(setting, tulgey_world::Setting::Island { .. }) { 2.0 } else { 0.0 };
        let table = Pose::at(Vec3::new(0.0, TABLE_M, z - AHEAD_M));
        Self { space: SpaceId::HOME, table, eye_level: 1.5 }
    }
}
