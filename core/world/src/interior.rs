//! The shapes of the spaces that have walls, and where each kind of space is entered.

use glam::{Quat, Vec3};

use crate::{Placement, Setting};

const WALL_M: f32 = 0.4;
/// Just behind a room's gate, so that a portal there stands against it.
const BACK_WALL_Z: f32 = 2.56;

impl Setting {
    /// Where a portal to the space comes out, going along −z: on the floor, behind where people arrive.
    pub fn gate(self) -> Placement {
        let z = if matches!(self, Self::Island { .. }) { 4.5 } else { 2.5 };
        Placement { at: Vec3::Z * z, rotation: Quat::IDENTITY }
    }

    /// The least and the greatest corner of its air, if it has walls.
    pub fn interior(self) -> Option<[Vec3; 2]> {
        let size = match self {
            Self::Room => Vec3::new(10.0, 3.4, 10.0),
            Self::Gallery => Vec3::new(10.0, 5.0, 24.0),
            Self::Empty | Self::Island { .. } | Self::Inside { .. } => return None,
        };
        let least = Vec3::new(-size.x / 2.0, 0.0, BACK_WALL_Z - size.z);
        Some([least, least + size])
    }

    /// The middle and the size of each wall, and of the ceiling.
    pub fn walls(self) -> Vec<[Vec3; 2]> {
        let Some([least, most]) = self.interior() else { return Vec::new() };
        let (middle, size) = ((least + most) / 2.0, most - least);
        let wall = |way: Vec3| {
            let across = Vec3::ONE - way.abs();
            [middle + way * (size + WALL_M) / 2.0, (size + WALL_M) * across + WALL_M]
        };
        [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z, Vec3::Y].map(wall).into()
    }
}
