//! Rays and points against shapes.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_world::{Corner, Line, Outline};

use crate::look::Shape;

/// A ray meets a stroke when it passes within the first, and the second more for each metre.
const NEAR_MISS_M: [f32; 2] = [0.008, 0.005];

#[derive(Clone)]
pub(crate) enum Form {
    Shape(Shape),
    /// From z = 0 to 1.
    Prism(Arc<Outline>),
    Wire(Arc<Line>),
}

/// A form in a space.
#[derive(Clone)]
pub(crate) struct Solid {
    pub(crate) form: Form,
    pub(crate) pose: Pose,
    /// A shape's full extents, or what the other forms' points are multiplied by.
    pub(crate) size: Vec3,
}

impl Solid {
    /// The coordinates in which a shape spans −1 to 1.
    fn unit(&self, vector: Vec3) -> Vec3 {
        self.pose.rotation.inverse() * vector / (self.size / 2.0)
    }

    /// How many lengths of `direction` from `origin` a ray enters it. Nothing from inside.
    pub(crate) fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let (from, along) = (self.unit(origin - self.pose.position), self.unit(direction));
        let slab = |axis: Vec3| ball(from * axis, along * axis);
        let both = |a: (f32, f32), b: (f32, f32)| (a.0.max(b.0), a.1.min(b.1));
        let (enter, leave) = match &self.form {
            Form::Shape(Shape::Box) => both(both(slab(Vec3::X)?, slab(Vec3::Y)?), slab(Vec3::Z)?),
            Form::Shape(Shape::Sphere) => slab(Vec3::ONE)?,
            Form::Shape(Shape::Cylinder) => both(slab(Vec3::new(1.0, 0.0, 1.0))?, slab(Vec3::Y)?),
            Form::Shape(Shape::Cone) => return cone(from, along),
            Form::Prism(outline) => return prism(outline, from / 2.0, along / 2.0),
            Form::Wire(line) => {
                const LENGTH: f32 = 100.0;
                let ray = [origin, origin + direction * LENGTH];
                let hits = self.pieces(line).filter_map(|piece| {
                    let (gap, share) = gap(ray, piece);
                    let near = NEAR_MISS_M[0] + NEAR_MISS_M[1] * share * LENGTH;
                    (gap < near.max(line.width / 2.0)).then_some(share * LENGTH)
                });
                return hits.reduce(f32::min);
            }
        };
        (0.0 <= enter && enter <= leave).then_some(enter)
    }

    fn pieces(&self, line: &Line) -> impl Iterator<Item = [Vec3; 2]> {
        pieces(line).map(|ends| ends.map(|end| self.pose * (end * self.size)))
    }

    /// How far `point` is outside it: exactly for flat faces, and nearly for round ones.
    pub(crate) fn distance(&self, point: Vec3) -> f32 {
        let unit = self.unit(point - self.pose.position);
        let round = |y: f32, radius: f32| unit.with_y(0.0).clamp_length_max(radius).with_y(y);
        let y = unit.y.clamp(-1.0, 1.0);
        let nearest = match &self.form {
            Form::Shape(Shape::Box) => unit.clamp(Vec3::NEG_ONE, Vec3::ONE),
            Form::Shape(Shape::Sphere) => unit.clamp_length_max(1.0),
            Form::Shape(Shape::Cylinder) => round(y, 1.0),
            Form::Shape(Shape::Cone) => round(y, (1.0 - y) / 2.0),
            Form::Prism(outline) => {
                let own = self.pose.inverse() * point;
                let is_over = outline.contains(unit.truncate() / 2.0);
                let aside = if is_over { 0.0 } else { self.nearest_side(outline, own).0 };
                return aside.hypot(own.z - own.z.clamp(0.0, self.size.z));
            }
            Form::Wire(line) => {
                let gaps = self.pieces(line).map(|piece| gap([point; 2], piece).0);
                return (gaps.fold(f32::MAX, f32::min) - line.width / 2.0).max(0.0);
            }
        };
        ((unit - nearest) * self.size / 2.0).length()
    }

    /// How far a prism's nearest side is from a point of its own, and one of that side's normals.
    fn nearest_side(&self, outline: &Outline, own: Vec3) -> (f32, Vec3) {
        let sides = outline.edges().map(|ends| {
            let [a, b] = ends.map(|end| (end.at * self.size.truncate()).extend(own.z));
            (gap([own; 2], [a, b]).0, (b - a).cross(Vec3::Z))
        });
        sides.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
    }

    /// The normal at a point of its surface, on the side that a ray along `direction` comes from.
    pub(crate) fn normal(&self, point: Vec3, direction: Vec3) -> Vec3 {
        let unit = self.unit(point - self.pose.position);
        let (outward, is_end) = (unit.with_y(0.0), unit.y.abs() > 0.9999);
        let own = match &self.form {
            Form::Shape(Shape::Box) => Vec3::AXES[unit.abs().max_position()],
            Form::Shape(Shape::Sphere) => unit / self.size,
            Form::Shape(_) if is_end => Vec3::Y,
            Form::Shape(Shape::Cylinder) => outward / self.size,
            Form::Shape(Shape::Cone) => outward.normalize_or_zero().with_y(0.5) / self.size,
            Form::Prism(outline) => {
                let own = self.pose.inverse() * point;
                let (aside, normal) = self.nearest_side(outline, own);
                if aside < own.z.min(self.size.z - own.z) { normal } else { Vec3::Z }
            }
            Form::Wire(_) => return -direction,
        };
        let normal = self.pose.rotation * own.normalize_or(Vec3::Y);
        normal * -normal.dot(direction).signum()
    }

    /// How far along a unit vector from the space's origin its furthest point is.
    pub(crate) fn reach(&self, way: Vec3) -> f32 {
        let own = self.pose.rotation.inverse() * way * self.size;
        let (across, most) = (own.with_y(0.0).length(), |a: f32, b: f32| a.max(b));
        let beyond = match &self.form {
            Form::Shape(Shape::Box) => own.abs().element_sum() / 2.0,
            Form::Shape(Shape::Sphere) => own.length() / 2.0,
            Form::Shape(Shape::Cylinder) => (across + own.y.abs()) / 2.0,
            Form::Shape(Shape::Cone) => own.y.max(across - own.y) / 2.0,
            Form::Prism(outline) => {
                let corners = outline.corners().map(|corner| corner.at.dot(own.truncate()));
                corners.fold(f32::MIN, most) + own.z.max(0.0)
            }
            Form::Wire(line) => line.points.iter().map(|it| it.dot(own)).fold(f32::MIN, most),
        };
        self.pose.position.dot(way) + beyond
    }
}

/// A line's straight pieces. One of a single point has one, with no length.
pub(crate) fn pieces(line: &Line) -> impl Iterator<Item = [Vec3; 2]> {
    let later = line.points.iter().skip(usize::from(line.points.len() > 1));
    line.points.iter().zip(later).map(|(from, to)| [*from, *to])
}

/// How near two straight pieces come, and how far along the first that is, from 0 to 1.
pub(crate) fn gap([a, b]: [Vec3; 2], [c, d]: [Vec3; 2]) -> (f32, f32) {
    let (one, other) = (b - a, d - c);
    let share = |offset: Vec3, along: Vec3| match along.length_squared() {
        square if square > 1e-14 => (offset.dot(along) / square).clamp(0.0, 1.0),
        _ => 0.0,
    };
    // Seen along the other piece, that is a point.
    let flat = |it: Vec3| it.reject_from_normalized(other.normalize_or_zero());
    let first = share(flat(c - a), flat(one));
    let nearest = c + other * share(a + one * first - c, other);
    let first = share(nearest - a, one);
    (nearest.distance(a + one * first), first)
}

fn cone(from: Vec3, along: Vec3) -> Option<f32> {
    // Its side is where this form, of a point's offset from the tip, is zero.
    let form = |a: Vec3, b: Vec3| (a * b).dot(Vec3::new(1.0, -0.25, 1.0));
    let offset = from - Vec3::Y;
    let (a, b, c) = (form(along, along), form(along, offset), form(offset, offset));
    let root = (b * b - a * c).sqrt();
    let sides = [(-b - root) / a, (-b + root) / a].into_iter();
    let sides = sides.filter(|t| (from.y + along.y * t).abs() <= 1.0);
    let base =
        Some((-1.0 - from.y) / along.y).filter(|t| (from + along * *t).with_y(0.0).length() <= 1.0);
    sides.chain(base).reduce(f32::min).filter(|t| *t >= 0.0)
}

fn prism(outline: &Outline, from: Vec3, along: Vec3) -> Option<f32> {
    let is_between = |z: f32| (0.0..=1.0).contains(&z);
    if is_between(from.z) && outline.contains(from.truncate()) {
        return None;
    }
    let faces = [0.0, 1.0].map(|z| (z - from.z) / along.z).into_iter();
    let faces = faces.filter(|t| t.is_finite() && outline.contains((from + along * *t).truncate()));
    let side = |[a, b]: [Corner; 2]| {
        let (edge, offset, way): (Vec2, _, _) =
            (b.at - a.at, a.at - from.truncate(), along.truncate());
        let [t, share] = [edge, way].map(|it| offset.perp_dot(it) / way.perp_dot(edge));
        (is_between(share) && is_between(from.z + along.z * t)).then_some(t)
    };
    faces.chain(outline.edges().filter_map(side)).filter(|t| *t >= 0.0).reduce(f32::min)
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
        Solid { form: Form::Shape(shape), pose, size: Vec3::new(1.0, 4.0, 1.0) }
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
        assert_eq!(cast(Shape::Cone, 0.0, 0.0), Some(475.0));
        assert_eq!(cast(Shape::Cone, -1.9, 0.1), None);
        assert_eq!(cast(Shape::Box, 2.1, 0.0), None);
        assert_eq!(lying(Shape::Box).cast(Vec3::ZERO, Vec3::Z), None);
    }

    #[test]
    fn distance_and_bottom_follow_the_rotation() {
        assert!((lying(Shape::Box).distance(Vec3::new(2.5, 0.0, -5.0)) - 0.5).abs() < 1e-5);
        assert_eq!(lying(Shape::Cylinder).distance(Vec3::new(1.5, 0.2, -5.0)), 0.0);
        assert!((lying(Shape::Cylinder).reach(Vec3::NEG_Y) - 0.5).abs() < 1e-5);
    }

    #[test]
    fn a_ray_passes_through_a_hole_and_meets_its_side() {
        let square = |half: f32| {
            [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
                .map(|it| Vec2::from(it) * half)
                .to_vec()
        };
        let outline = Outline::new(&[square(2.0), square(1.0)]).unwrap();
        let wall = Solid {
            form: Form::Prism(outline.into()),
            pose: Pose::IDENTITY,
            size: Vec3::new(1.0, 1.0, 0.5),
        };
        assert_eq!(wall.cast(Vec3::Z * 3.0, Vec3::NEG_Z), None);
        assert_eq!(wall.cast(Vec3::new(1.5, 0.0, 3.0), Vec3::NEG_Z), Some(2.5));
        assert_eq!(wall.cast(Vec3::Z * 0.25, Vec3::X), Some(1.0));
        assert_eq!(wall.normal(Vec3::new(1.0, 0.0, 0.25), Vec3::X), Vec3::NEG_X);
        assert_eq!(wall.distance(Vec3::new(0.25, 0.0, 0.25)), 0.75);
    }
}
