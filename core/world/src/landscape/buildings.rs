//! The pavilion, the jetty and the lighthouse, as simple solids.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::numbers::{Tidy, facing};
use super::terrain::{HEADLAND, Terrain};
use super::{SEA_BED, turn};

/// The middle of the pavilion, on the ground.
pub(super) const PAVILION: Vec3 = Vec3::new(-5.25, 0.0, -8.5);
const FLOOR_HEIGHT: f32 = 0.25;
pub(super) const TABLE_HEIGHT: f32 = FLOOR_HEIGHT + 0.75;
const POST_HEIGHT: f32 = 2.9;
/// Puts a gap between the posts, and not a post, in the line from the spawn to the table.
const FIRST_POST_HEADING: f32 = 0.07;
/// The middle of the jetty's landward end, at the height of its deck.
pub(super) const JETTY: Vec3 = Vec3::new(1.0, -0.1875, -17.0);
const JETTY_LENGTH: f32 = 14.0;
const JETTY_WIDTH: f32 = 1.9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolidShape {
    Box,
    /// Upright, and as wide as it is deep.
    Cylinder,
}

/// What a solid is, which decides how it looks and sounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Step,
    Floor,
    Post,
    /// The rim of the pavilion's roof.
    Eaves,
    /// One of the tiers that fill the roof's cone.
    Roof,
    TableTop,
    TableLeg,
    Jetty,
    Pile,
    Lighthouse,
    Trunk,
    Rock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solid {
    pub part: Part,
    pub shape: SolidShape,
    /// Its centre.
    pub position: Vec3,
    /// Always about +y.
    pub rotation: Quat,
    /// Full extents.
    pub size: Vec3,
}

impl Solid {
    /// `foot` is the middle of its underside.
    pub(super) fn cylinder(part: Part, foot: Vec3, radius: f32, height: f32) -> Self {
        let size = Vec3::new(2.0 * radius, height, 2.0 * radius);
        Self { shape: SolidShape::Cylinder, ..Self::block(part, foot, size, 0.0) }
    }

    pub(super) fn block(part: Part, foot: Vec3, size: Vec3, heading: f32) -> Self {
        let position = (foot + Vec3::Y * size.y / 2.0).tidy();
        Self { part, shape: SolidShape::Box, position, rotation: turn(heading), size }
    }

    /// How far (x, z) is from the solid's outline, seen from above. It is negative inside.
    pub(super) fn clearance(&self, at: Vec2) -> f32 {
        let offset = Vec3::new(at.x - self.position.x, 0.0, at.y - self.position.z);
        match self.shape {
            SolidShape::Cylinder => offset.length() - self.size.x / 2.0,
            SolidShape::Box => {
                let outside = (self.rotation.inverse() * offset).abs() - self.size / 2.0;
                if outside.x > outside.z { outside.x } else { outside.z }
            }
        }
    }
}

pub(super) fn all(terrain: &Terrain) -> Vec<Solid> {
    let mut solids = pavilion();
    solids.extend(jetty());
    solids.push(Solid::cylinder(Part::Lighthouse, terrain.on_ground(HEADLAND), 1.4, 9.5));
    solids
}

fn pavilion() -> Vec<Solid> {
    let floor = PAVILION + Vec3::Y * FLOOR_HEIGHT;
    let eaves = floor + Vec3::Y * POST_HEIGHT;
    let top = Vec3::new(2.0, 0.0625, 1.125);
    let mut solids = vec![
        Solid::cylinder(Part::Step, PAVILION - Vec3::Y * 0.25, 3.55, 0.25 + FLOOR_HEIGHT / 2.0),
        Solid::cylinder(Part::Floor, PAVILION, 3.15, FLOOR_HEIGHT),
        Solid::cylinder(Part::Eaves, eaves, 3.4, 0.2),
        Solid::block(Part::TableTop, PAVILION + Vec3::Y * (TABLE_HEIGHT - top.y), top, 0.0),
    ];
    for (rise, radius) in [(0.2, 2.6), (0.65, 1.65), (1.1, 0.9), (1.55, 0.4)] {
        solids.push(Solid::cylinder(Part::Roof, eaves + Vec3::Y * rise, radius, 0.45));
    }
    for index in 0..8 {
        let out = facing(FIRST_POST_HEADING + index as f32 * TAU / 8.0) * 2.85;
        let foot = floor + Vec3::new(out.x, 0.0, out.y);
        solids.push(Solid::cylinder(Part::Post, foot, 0.09, POST_HEIGHT));
    }
    let leg = Vec3::new(0.09, TABLE_HEIGHT - FLOOR_HEIGHT - top.y, 0.09);
    for (x, z) in [(-0.85, -0.43), (0.85, -0.43), (-0.85, 0.43), (0.85, 0.43)] {
        solids.push(Solid::block(Part::TableLeg, floor + Vec3::new(x, 0.0, z), leg, 0.0));
    }
    solids
}

fn jetty() -> Vec<Solid> {
    let deck = Vec3::new(JETTY_WIDTH, 0.125, JETTY_LENGTH);
    let foot = JETTY - Vec3::new(0.0, deck.y, JETTY_LENGTH / 2.0);
    let mut solids = vec![Solid::block(Part::Jetty, foot, deck, 0.0)];
    for along in [3.25, 6.75, 10.25, 13.75] {
        for side in [-0.5, 0.5] {
            let foot = Vec3::new(JETTY.x + side * JETTY_WIDTH, SEA_BED, JETTY.z - along);
            solids.push(Solid::cylinder(Part::Pile, foot, 0.11, JETTY.y + 0.55 - SEA_BED));
        }
    }
    solids
}
