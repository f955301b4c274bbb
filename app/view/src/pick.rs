//! Rays and points against shapes.

use glam::Vec3;
use tulgey_scene::Pose;

use crate::look::Shape;

/// A shape in a space.
#[derive(Clone, Copy)]
pub(crate) struct Solid {
    pub(crate) shape: Shape,
    pub(crate) pose: Pose,
    pub(crate) size: Vec3,
}

impl Solid {
    /// The coordinates in which it spans −1 to 1.
    fn unit(&self, vector: Vec3) -> Vec3 {
        self.pose.rotation.inverse() * vector / (self.size / 2.0)
    }

    /// How many lengths of `direction` from `origin` a ray enters it. Nothing from inside.
    pub(crate) fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (from, along) = (self.unit(origin - self.pose.position), self.unit(direction));
        let slab = |axis: Vec3| ball(from * axis, along * axis);
        let both = |a: (f32, f32), b: (f32, f32)| (a.0.max(b.0), a.1.min(b.1));
        let (enter, leave) = match self.shape {
            Shape::Box => both(both(slab(Vec3::X)?, slab(Vec3::Y)?), slab(Vec3::Z)?),
            Shape::Sphere => slab(Vec3::ONE)?,
            Shape::Cylinder => both(slab(Vec3::new(1.0, 0.0, 1.0))?, slab(Vec3::Y)?),
        };
        (0.0 <= enter && enter <= leave).then_some(enter)
    }

    /// How far `point` is outside it: exactly for a box, and nearly for stretched round shapes.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        let unit = self.unit(point - self.pose.position);
        let nearest = match self.shape {
            Shape::Box => unit.clamp(Vec3::NEG_ONE, Vec3::ONE),
            Shape::Sphere => unit.clamp_length_max(1.0),
            Shape::Cylinder => {
                unit.with_y(0.0).clamp_length_max(1.0).with_y(unit.y.clamp(-1.0, 1.0))
            }
        };
        ((unit - nearest) * self.size / 2.0).length()
    }

    /// The height of its lowest point.
    pub(crate) fn bottom(&self) -> f32 {
        let up = self.pose.rotation.inverse() * Vec3::Y * self.size / 2.0;
        self.pose.position.y
            - match self.shape {
                Shape::Box => up.abs().element_sum(),
                Shape::Sphere => up.length(),
                Shape::Cylinder => up.with_y(0.0).length() + up.y.abs(),
            }
    }
}

/// Where a line is inside the unit ball. With axes zeroed, that is a cylinder or a slab.
fn ball(from: Vec3, along: Vec3) -> Option<(f32, f32)> {
    let square = along.length_squared();
    if square < 1e-20 {
        return (from.length_squared() <= 1.0).then_some((f32::NEG_INFINITY, f32::INFINITY));
    }
    let nearest = -from.dot(along) / square;
    let half = ((1.0 - (from + along * nearest).length_squared()) / square).sqrt();
    (!half.is_nan()).then_some((nearest - half, nearest + half))
}

#[cfg(test)]
mod tests {
    use glam::Quat;

    use super::*;

    fn lying(shape: Shape) -> Solid {
        let pose = Pose::new(
            Vec3::new(0.0, 0.0, -5.0),
            Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        );
        Solid { shape, pose, size: Vec3::new(1.0, 4.0, 1.0) }
    }

    #[test]
    fn a_ray_meets_each_shape_at_its_surface() {
        let cast = |shape, x, y| {
            lying(shape).cast(Vec3::new(x, y, 0.0), Vec3::NEG_Z).map(|t| (t * 100.0).round())
        };
        assert_eq!(
            [Shape::Box, Shape::Cylinder, Shape::Sphere].map(|it| cast(it, 0.0, 0.0)),
            [Some(450.0); 3]
        );
        assert_eq!(cast(Shape::Box, 1.9, 0.4), Some(450.0));
        assert_eq!(cast(Shape::Cylinder, 1.9, 0.4), Some(470.0));
        assert_eq!(cast(Shape::Sphere, 1.9, 0.4), None);
        assert_eq!(cast(Shape::Box, 2.1, 0.0), None);
        assert_eq!(lying(Shape::Box).cast(Vec3::ZERO, Vec3::Z), None);
    }

    #[test]
    fn distance_and_bottom_follow_the_rotation() {
        assert!((lying(Shape::Box).distance(Vec3::new(2.5, 0.0, -5.0)) - 0.5).abs() < 1e-5);
        assert_eq!(lying(Shape::Cylinder).distance(Vec3::new(1.5, 0.2, -5.0)), 0.0);
        assert!((lying(Shape::Cylinder).bottom() + 0.5).abs() < 1e-5);
    }
}
