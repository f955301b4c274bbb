//! Boxes along the axes.

use glam::{Affine3A, BVec3, Vec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) min: Vec3,
    pub(super) max: Vec3,
}

impl Bounds {
    pub(super) const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub(super) fn of(points: impl IntoIterator<Item = impl Into<Vec3>>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(point.into()))
    }

    pub(super) fn with(self, point: Vec3) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(super) fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    pub(super) fn size(self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    pub(super) fn centre(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// Zero from inside, and infinite if the box is empty.
    pub(super) fn distance(self, point: Vec3) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO).length()
    }

    pub(super) fn moved(self, outer_from_inner: &Affine3A) -> Self {
        Self::of((0..8).filter(|_| !self.is_empty()).map(|corner| {
            let is_far = BVec3::new(corner & 1 > 0, corner & 2 > 0, corner & 4 > 0);
            outer_from_inner.transform_point3(Vec3::select(is_far, self.max, self.min))
        }))
    }
}

impl From<Bounds> for [Vec3; 2] {
    fn from(bounds: Bounds) -> Self {
        [bounds.min, bounds.max]
    }
}
