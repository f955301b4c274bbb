//! Rigid transforms.

use std::ops::Mul;

use glam::{Affine3A, Quat, Vec3};

/// A position and a rotation, with no scale.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: Vec3,
    pub rotation: Quat,
}

impl Pose {
    pub const IDENTITY: Self = Self::at(Vec3::ZERO);

    pub const fn new(position: Vec3, rotation: Quat) -> Self {
        Self { position, rotation }
    }

    pub const fn at(position: Vec3) -> Self {
        Self::new(position, Quat::IDENTITY)
    }

    /// Stands at `from` with −z along `direction` and no roll. Straight up and down work too.
    pub fn looking(from: Vec3, direction: Vec3) -> Self {
        let level = direction.x.hypot(direction.z);
        let yaw = if level > 0.0 { (-direction.x).atan2(-direction.z) } else { 0.0 };
        let pitch = direction.y.atan2(level);
        Self::new(from, Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch))
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self::new(rotation * -self.position, rotation)
    }

    pub fn forward(self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    pub fn lerp(self, to: Self, amount: f32) -> Self {
        Self::new(self.position.lerp(to.position, amount), self.rotation.lerp(to.rotation, amount))
    }

    pub fn scaled(self, scale: Vec3) -> Affine3A {
        Affine3A::from_scale_rotation_translation(scale, self.rotation, self.position)
    }
}

impl Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self::new(self * inner.position, self.rotation * inner.rotation)
    }
}

impl Mul<Vec3> for Pose {
    type Output = Vec3;

    fn mul(self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }
}
