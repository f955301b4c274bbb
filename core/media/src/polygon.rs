//! Cuts a polygon into triangles. Floors and walls are often concave, which a fan gets wrong.

use glam::{Vec2, Vec3};

/// Clipping ears takes cubic time at worst. After this many steps in one file, fans will do.
const MAX_STEPS: u64 = 200_000_000;

#[derive(Default)]
pub(crate) struct Triangulator {
    /// The corners still to be cut off, and where each lies in the polygon's plane.
    ring: Vec<(usize, Vec2)>,
    steps: u64,
}

impl Triangulator {
    /// Gives two fewer triangles than there are corners, as places in `corners`.
    pub(crate) fn cut(&mut self, corners: &[Vec3], mut emit: impl FnMut([usize; 3])) {
        if corners.len() == 3 {
            return emit([0, 1, 2]);
        }
        let spokes = corners.windows(2).map(|it| (it[0] - corners[0]).cross(it[1] - corners[0]));
        let normal = spokes.sum::<Vec3>().normalize_or(Vec3::Z);
        let across = normal.any_orthonormal_vector();
        let up = normal.cross(across);
        let flat = |it: Vec3| Vec2::new(it.dot(across), it.dot(up));
        self.ring.clear();
        self.ring.extend(corners.iter().map(|&it| flat(it - corners[0])).enumerate());

        let (mut at, mut misses) = (1, 0);
        while self.ring.len() > 3 && misses < self.ring.len() && self.steps < MAX_STEPS {
            let count = self.ring.len();
            self.steps += count as u64;
            at %= count;
            let ear = [at + count - 1, at, at + 1].map(|it| self.ring[it % count]);
            if self.is_ear(ear.map(|it| it.1)) {
                emit(ear.map(|it| it.0));
                self.ring.remove(at);
                misses = 0;
            } else {
                (at, misses) = (at + 1, misses + 1);
            }
        }
        for pair in self.ring[1..].windows(2) {
            emit([self.ring[0].0, pair[0].0, pair[1].0]);
        }
    }

    fn is_ear(&self, [a, b, c]: [Vec2; 3]) -> bool {
        let turn = |from: Vec2, to: Vec2, point: Vec2| (to - from).perp_dot(point - from);
        let is_inside = |point: Vec2| {
            ![a, b, c].contains(&point)
                && turn(a, b, point) >= 0.0
                && turn(b, c, point) >= 0.0
                && turn(c, a, point) >= 0.0
        };
        turn(a, b, c) > 0.0 && !self.ring.iter().any(|it| is_inside(it.1))
    }
}
