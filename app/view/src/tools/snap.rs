//! Rounding to the grid and to angles, and laying things on surfaces.

use glam::{EulerRot, Quat, Vec3};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Snap {
    /// Each is off at zero.
    pub(crate) grid_m: f32,
    pub(crate) degrees: f32,
    pub(crate) to_surfaces: bool,
}

impl Default for Snap {
    fn default() -> Self {
        Self { grid_m: 0.1, degrees: 15.0, to_surfaces: true }
    }
}

fn rounded(value: f32, step: f32) -> f32 {
    if step > 0.0 { (value / step).round() * step } else { value }
}

impl Snap {
    pub(super) fn length(&self, metres: f32) -> f32 {
        rounded(metres, self.grid_m)
    }

    pub(super) fn point(&self, point: Vec3) -> Vec3 {
        point.map(|part| self.length(part))
    }

    /// It stays in the plane that has this normal.
    pub(super) fn point_in_plane(&self, point: Vec3, normal: Vec3) -> Vec3 {
        point + (self.point(point) - point).reject_from_normalized(normal)
    }

    pub(super) fn rotation(&self, rotation: Quat) -> Quat {
        let angles: [f32; 3] = rotation.to_euler(EulerRot::YXZ).into();
        let [yaw, pitch, roll] = angles.map(|angle| rounded(angle, self.degrees.to_radians()));
        if self.degrees > 0.0 {
            Quat::from_euler(EulerRot::YXZ, yaw, pitch, roll)
        } else {
            rotation
        }
    }

    /// Upright, with +z toward someone who looks along `sight`.
    pub(super) fn facing(&self, sight: Vec3) -> Quat {
        self.rotation(Quat::from_rotation_y((-sight.x).atan2(-sight.z)))
    }
}

/// Whether a surface is more like a wall than a floor or a ceiling.
pub(super) fn is_steep(normal: Vec3) -> bool {
    normal.y.abs() < 0.7
}
