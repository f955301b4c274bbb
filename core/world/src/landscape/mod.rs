//! The island that a seed stands for: its ground, its buildings and plants, and its toys.
//!
//! Every replica works this out for itself, so it uses only arithmetic that gives the same bits on
//! every platform. The seed shapes the coast, the hills and what grows there. The middle is always
//! the same: a level lawn, with the pavilion, the bay and the lighthouse in view along −z.

mod buildings;
mod decor;
mod furniture;
mod numbers;
mod terrain;
#[cfg(test)]
mod tests;

use glam::{Quat, Vec3};

pub use buildings::{Part, Solid, SolidShape};
pub use decor::{Decor, DecorKind};
pub use furniture::{COURT_CENTRE, COURT_SIZE, Piece, PieceKind};

use numbers::{Dice, Tidy};
use terrain::Terrain;

/// The height of still water. The lawn is at zero.
pub const SEA_LEVEL: f32 = -1.0;
/// The height of the sea bed at the grid's edge and beyond it.
pub const SEA_BED: f32 = -5.0;
/// The ground is at exactly y = 0 this far round the origin.
pub const LAWN_RADIUS: f32 = 13.0;
/// Nothing at all stands this near the origin.
pub const CLEAR_RADIUS: f32 = 6.0;
/// The number of heights along each side of the grid.
pub const GRID_POINTS: usize = 81;
pub const CELL_SIZE: f32 = 1.25;
/// The length of the grid's side. It is centred on the origin.
pub const GRID_SIZE: f32 = (GRID_POINTS - 1) as f32 * CELL_SIZE;

/// Where people arrive. There is level, clear ground for 4.5 m to either side and 2 m behind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub position: Vec3,
    /// The turn about +y. At zero a person faces −z.
    pub heading: f32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Landscape {
    terrain: Terrain,
    solids: Vec<Solid>,
    decor: Vec<Decor>,
}

impl Landscape {
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let terrain = Terrain::new(&mut dice);
        let mut solids = buildings::all(&terrain);
        let decor = decor::scatter(&terrain, &solids, &mut dice);
        solids.extend(decor.iter().filter_map(Decor::solid));
        Self { terrain, solids, decor }
    }

    /// The grid's heights in metres, at `[row * GRID_POINTS + column]`. Rows follow one another
    /// along +z and columns along +x. Each cell is cut from its (+x, −z) corner to its (−x, +z)
    /// corner, as parry cuts a heightfield.
    pub fn heights(&self) -> &[f32] {
        self.terrain.heights()
    }

    /// The point of the grid in this column and row.
    pub fn grid_point(&self, column: usize, row: usize) -> Vec3 {
        self.terrain.point(column, row)
    }

    /// The height of the grid's triangles, without the solids. It is [`SEA_BED`] off the grid.
    pub fn height_at(&self, x: f32, z: f32) -> f32 {
        self.terrain.height_at(x, z)
    }

    /// The point of the waterline that lies in the direction of (x, z) from the origin.
    pub fn shore_toward(&self, x: f32, z: f32) -> Vec3 {
        self.terrain.shore_toward(x, z)
    }

    /// What never moves, and can be hit and stood on.
    pub fn solids(&self) -> &[Solid] {
        &self.solids
    }

    pub fn decor(&self) -> &[Decor] {
        &self.decor
    }

    pub fn spawn(&self) -> Spawn {
        Spawn { position: Vec3::new(0.0, 0.0, 2.0), heading: 0.0 }
    }

    /// The objects that a new world starts with, each exactly at rest.
    pub fn furniture(&self) -> Vec<Piece> {
        furniture::all()
    }
}

fn turn(heading: f32) -> Quat {
    let (sin, cos) = libm::sincosf(heading / 2.0);
    Quat::from_xyzw(0.0, sin.tidy(), 0.0, cos.tidy())
}
