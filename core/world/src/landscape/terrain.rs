//! The ground: a grid of heights shaped from a coastline, a beach and some hills.

use glam::{Vec2, Vec3};

use super::numbers::{Dice, Tidy, ease, mix, noise};
use super::{CELL_SIZE, GRID_POINTS, GRID_SIZE, LAWN_RADIUS, SEA_BED, SEA_LEVEL};

/// The top of the headland, as (x, z). The lighthouse stands here.
pub(super) const HEADLAND: Vec2 = Vec2::new(19.0, -28.0);
/// The direction in which the bay opens.
const BAY: Vec2 = Vec2::new(0.0, -1.0);
const BEACH_WIDTH: f32 = 6.0;
const BEACH_SLOPE: f32 = 0.115;
/// A triangle that touches the lawn has to be level all over.
const LEVEL_RADIUS: f32 = LAWN_RADIUS + 1.5 * CELL_SIZE;

struct Hill {
    centre: Vec2,
    radius: f32,
    height: f32,
}

/// The smooth shape that the grid samples.
struct Relief {
    seed: u64,
    hills: [Hill; 4],
}

impl Relief {
    fn new(dice: &mut Dice) -> Self {
        let seed = dice.bits();
        let hills = [
            (Vec2::new(-21.0, -9.0), 11.0, 4.2),
            (Vec2::new(-13.0, 21.0), 14.0, 6.2),
            (Vec2::new(6.0, 24.0), 11.0, 3.6),
            (Vec2::new(23.0, 3.0), 9.0, 2.0),
        ];
        let hills = hills.map(|(centre, radius, height)| Hill {
            centre: centre + Vec2::new(dice.between(-1.5, 1.5), dice.between(-1.5, 1.5)),
            radius,
            height: height * dice.between(0.85, 1.15),
        });
        Self { seed, hills }
    }

    /// The distance from the origin to the waterline.
    fn coast(&self, direction: Vec2) -> f32 {
        let bay = ease(0.74, 0.99, direction.dot(BAY));
        let headland = ease(0.945, 0.997, direction.dot(HEADLAND.normalize()));
        let wander = 3.2 * noise(self.seed, direction * 2.1)
            + 1.3 * noise(self.seed.wrapping_add(1), direction * 5.3);
        let open = mix(34.5 + wander, 22.5 + wander * 0.15, bay);
        mix(open, 40.0, headland)
    }

    fn height(&self, at: Vec2) -> f32 {
        let distance = at.length();
        if distance <= LEVEL_RADIUS {
            return 0.0;
        }
        let inland = self.coast(at / distance) - distance;
        let beach = SEA_LEVEL + inland * BEACH_SLOPE;
        let shelved = mix(beach, SEA_BED, ease(-1.0, -13.0, inland));
        let base = mix(shelved, 0.0, ease(BEACH_WIDTH - 2.0, BEACH_WIDTH + 2.5, inland));

        let hill = |hill: &Hill| hill.height * ease(hill.radius, 0.0, at.distance(hill.centre));
        let hills: f32 = self.hills.iter().map(hill).sum();
        let rough = noise(self.seed.wrapping_add(2), at / 1.7);
        let rolling = 0.45 * (noise(self.seed.wrapping_add(3), at / 6.0) + 0.8);
        let upland = (hills * (1.0 + 0.07 * rough) + rolling) * ease(3.0, 11.0, inland);
        let cliff = ease(7.6, 4.2, at.distance(HEADLAND) + 0.9 * rough);
        let ground = mix(base + upland + 0.025 * rough, 2.6, cliff);

        let off_lawn = ease(LEVEL_RADIUS, LEVEL_RADIUS + 2.0 + hills, distance);
        let at_edge = ease(GRID_SIZE / 2.0 - 7.0, GRID_SIZE / 2.0 - 0.5, distance);
        if at_edge == 1.0 { SEA_BED } else { mix(ground * off_lawn, SEA_BED, at_edge) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Terrain {
    heights: Vec<f32>,
}

fn grid_line(index: usize) -> f32 {
    index as f32 * CELL_SIZE - GRID_SIZE / 2.0
}

impl Terrain {
    pub(super) fn new(dice: &mut Dice) -> Self {
        let relief = Relief::new(dice);
        let height = |index| {
            let at = Vec2::new(grid_line(index % GRID_POINTS), grid_line(index / GRID_POINTS));
            relief.height(at).tidy()
        };
        Self { heights: (0..GRID_POINTS * GRID_POINTS).map(height).collect() }
    }

    pub(super) fn heights(&self) -> &[f32] {
        &self.heights
    }

    pub(super) fn point(&self, column: usize, row: usize) -> Vec3 {
        Vec3::new(grid_line(column), self.heights[row * GRID_POINTS + column], grid_line(row))
    }

    pub(super) fn height_at(&self, x: f32, z: f32) -> f32 {
        let [x, z] = [x, z].map(|metres| (metres + GRID_SIZE / 2.0) / CELL_SIZE);
        let cells = 0.0..(GRID_POINTS - 1) as f32;
        if !(cells.contains(&x) && cells.contains(&z)) {
            return SEA_BED;
        }
        let (column, row) = (x as usize, z as usize);
        let (u, v) = (x - column as f32, z - row as f32);
        let corner = |dx, dz| self.heights[(row + dz) * GRID_POINTS + column + dx];
        let (near, across, along) =
            if u + v <= 1.0 { (corner(0, 0), u, v) } else { (corner(1, 1), 1.0 - v, 1.0 - u) };
        (near + (corner(1, 0) - near) * across + (corner(0, 1) - near) * along).tidy()
    }

    /// The point of the ground at (x, z).
    pub(super) fn on_ground(&self, at: Vec2) -> Vec3 {
        Vec3::new(at.x, self.height_at(at.x, at.y), at.y).tidy()
    }

    /// The rise over the run, in the steepest direction.
    pub(super) fn slope(&self, at: Vec2) -> f32 {
        let rise = |step: Vec2| self.on_ground(at + step).y - self.on_ground(at - step).y;
        Vec2::new(rise(Vec2::X * 0.5), rise(Vec2::Y * 0.5)).length()
    }

    pub(super) fn shore_toward(&self, x: f32, z: f32) -> Vec3 {
        let direction = Vec2::new(x, z).normalize_or(BAY);
        let (mut dry, mut wet) = (LAWN_RADIUS, GRID_SIZE / 2.0);
        for _ in 0..12 {
            let middle = (dry + wet) / 2.0;
            if self.on_ground(direction * middle).y > SEA_LEVEL {
                dry = middle;
            } else {
                wet = middle;
            }
        }
        Vec3::new(direction.x * dry, SEA_LEVEL, direction.y * dry).tidy()
    }
}
