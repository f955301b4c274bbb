//! Positions, turns and speeds, and the checks that each passes on its way into the island.

use std::ops::Mul;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Further out than this, 32-bit positions are coarser than a millimetre.
pub(crate) const FARTHEST_M: f32 = 10_000.0;
/// The least and the most that a side of an object may be.
pub const SIZES_M: [f32; 2] = [0.001, 1000.0];
/// In metres or radians a second.
pub(crate) const FASTEST: f32 = 100.0;

/// Where an object's origin is, and how it is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub at: Vec3,
    pub rotation: Quat,
}

impl Placement {
    pub(crate) fn checked(self) -> Result<Self, String> {
        Ok(Self { at: position(self.at)?, rotation: rotation(self.rotation)? })
    }

    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { at: rotation * -self.at, rotation }
    }

    pub fn point(self, inner: Vec3) -> Vec3 {
        self.at + self.rotation * inner
    }
}

impl Mul for Placement {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { at: self.point(inner.at), rotation: self.rotation * inner.rotation }
    }
}

/// The least and the greatest corner of a box round some points. `Vec3::min` isn't used, as CPUs
/// differ over which zero is the lesser.
pub(crate) fn bounds(points: impl IntoIterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|[least, most], [point, _]| {
        [
            Vec3::select(point.cmplt(least), point, least),
            Vec3::select(point.cmpgt(most), point, most),
        ]
    })
}

/// NaN is outside every range. Adding zero turns −0.0, which CPUs treat unalike, into 0.0.
pub(crate) fn within(vector: Vec3, limit: f32) -> Option<Vec3> {
    vector.to_array().iter().all(|part| part.abs() <= limit).then(|| vector + Vec3::ZERO)
}

pub(crate) fn position(at: Vec3) -> Result<Vec3, String> {
    within(at, FARTHEST_M)
        .ok_or_else(|| format!("A position must be within {FARTHEST_M} m of the origin."))
}

pub(crate) fn speed(rate: Vec3) -> Result<Vec3, String> {
    within(rate, FASTEST)
        .ok_or_else(|| format!("A velocity or spin may be at most {FASTEST} on each axis."))
}

pub(crate) fn rotation(turn: Quat) -> Result<Quat, String> {
    let length = turn.length();
    if !(1e-3..1e6).contains(&length) {
        return Err("A rotation must be a quaternion [x, y, z, w] that is not zero.".into());
    }
    // One that is already a unit keeps its bits, so that saving and opening changes nothing.
    let unit = if (length - 1.0).abs() < 1e-5 { turn } else { turn / length };
    Ok(Quat::from_array(unit.to_array().map(|part| part + 0.0)))
}

pub(crate) fn size(sides: Vec3) -> Result<Vec3, String> {
    let [least, most] = SIZES_M;
    let fits = sides.to_array().iter().all(|side| (least..=most).contains(side));
    fits.then_some(sides)
        .ok_or_else(|| format!("Each side of a size must be from {least} to {most} m."))
}

/// In the order in which the inspector has them: about y, then x, then z.
pub(crate) fn from_degrees(degrees: Vec3) -> Quat {
    let [x, y, z] = degrees.to_array().map(f32::to_radians);
    Quat::from_euler(glam::EulerRot::YXZ, y, x, z)
}
