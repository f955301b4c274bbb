//! Irregular numbers for messages, made with arithmetic that is exact on every target.

use glam::{Quat, Vec3};

/// A linear congruential generator with Knuth's constants, and its seed.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005);
        self.0 = self.0.wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / 16_777_216.0)
    }

    pub(crate) fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.between(low, high)))
    }

    /// Not of unit length: the world has to see to that.
    pub(crate) fn rotation(&mut self) -> Quat {
        Quat::from_array([(); 4].map(|()| self.between(-1.0, 1.0)))
    }
}
