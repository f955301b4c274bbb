//! Chance, noise and curves that come out the same everywhere.

use glam::{Vec2, Vec3};

/// SplitMix64. The landscape has its own, so that making one doesn't disturb the island's.
pub(super) struct Dice(u64);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub(super) fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub(super) fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / 16_777_216.0)
    }
}

/// Smooth noise from −1 to 1, with features about one unit across.
pub(super) fn noise(seed: u64, at: Vec2) -> f32 {
    let (x, y) = (libm::floorf(at.x), libm::floorf(at.y));
    let corner = |dx: i64, dy: i64| {
        let cell = ((x as i64 + dx) << 32).wrapping_add(y as i64 + dy);
        Dice::new(seed ^ cell as u64).between(-1.0, 1.0)
    };
    let (u, v) = (ease(0.0, 1.0, at.x - x), ease(0.0, 1.0, at.y - y));
    mix(mix(corner(0, 0), corner(1, 0), u), mix(corner(0, 1), corner(1, 1), u), v)
}

/// Exactly 0 up to `from`, exactly 1 from `to`, and smooth between. `to` may be the lesser.
pub(super) fn ease(from: f32, to: f32, value: f32) -> f32 {
    match (value - from) / (to - from) {
        t if t <= 0.0 => 0.0,
        t if t >= 1.0 => 1.0,
        t => t * t * (3.0 - 2.0 * t),
    }
}

pub(super) fn mix(from: f32, to: f32, amount: f32) -> f32 {
    from + (to - from) * amount
}

/// The level direction that a person with this heading faces, as (x, z).
pub(super) fn facing(heading: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(heading);
    Vec2::new(-sin, -cos)
}

/// Turns −0.0 into 0.0, so that equal values have equal bytes.
pub(super) trait Tidy {
    fn tidy(self) -> Self;
}

impl Tidy for f32 {
    fn tidy(self) -> Self {
        self + 0.0
    }
}

impl Tidy for Vec3 {
    fn tidy(self) -> Self {
        self + Vec3::ZERO
    }
}
