//! How a loose thing's mass is spread. Rapier would work this out for a hull, or for several
//! colliders, with std's `acos` and `cos`, which give other bits on Windows than on Linux.

use std::f32::consts::PI;

use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::MassProperties;

use crate::{Dial, Kind, Object, ObjectId, Placement};

/// Of wood, in kilograms a cubic metre.
const DENSITY: f32 = 600.0;
/// Jacobi's method about doubles its digits in each sweep.
const SWEEPS: usize = 5;

/// A part's mass, its middle, and the mean of the products of its points' coordinates from there.
fn solid(part: &Object) -> (f32, Vec3, Mat3) {
    let half = part.size / 2.0;
    let (volume, divisors, middle) = match part.kind {
        _ if !part.is_solid() => (0.0, Vec3::ONE, Vec3::ZERO),
        Kind::Sketch => return extruded(part),
        Kind::Sphere => (PI * 4.0 / 3.0, Vec3::splat(5.0), Vec3::ZERO),
        Kind::Cylinder => (PI * 2.0, Vec3::new(4.0, 3.0, 4.0), Vec3::ZERO),
        Kind::Cone => (PI * 2.0 / 3.0, Vec3::splat(20.0 / 3.0), Vec3::NEG_Y * half.y / 2.0),
        _ => (8.0, Vec3::splat(3.0), Vec3::ZERO),
    };
    (DENSITY * volume * half.element_product(), middle, Mat3::from_diagonal(half * half / divisors))
}

fn squared(arm: Vec3) -> Mat3 {
    Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)
}

fn extruded(sketch: &Object) -> (f32, Vec3, Mat3) {
    let (scale, centre) = (sketch.traits().scale(), sketch.centre());
    let (mut area, mut middle, mut moments) = (0.0, Vec3::ZERO, Mat3::ZERO);
    for triangle in sketch.traits().outline.iter().flat_map(|outline| outline.triangles()) {
        let [a, b, c] = triangle.map(|corner| (corner.extend(0.0) * scale - centre).with_z(0.0));
        let own = (b - a).cross(c - a).z / 2.0;
        area += own;
        middle += (a + b + c) * (own / 3.0);
        moments += (squared(a) + squared(b) + squared(c) + squared(a + b + c)) * (own / 12.0);
    }
    if area < 1e-12 {
        return (
            DENSITY * sketch.size.element_product(),
            centre,
            Mat3::from_diagonal(sketch.size * sketch.size / 12.0),
        );
    }
    let depth = Mat3::from_diagonal(Vec3::Z * (scale.z * scale.z / 12.0));
    (
        DENSITY * area * scale.z,
        centre + middle / area,
        moments / area - squared(middle / area) + depth,
    )
}

/// In kilograms, of a thing as [`World::branch`](crate::World::branch) gives it.
pub fn mass_of(branch: &[(ObjectId, &Object, Placement)]) -> f32 {
    let natural: f32 = branch.iter().map(|(_, part, _)| weighed(part).0).sum();
    let set = branch.first().and_then(|(_, top, _)| top.traits().dial(Dial::Mass));
    set.filter(|_| natural > 0.0).unwrap_or(natural + 0.0)
}

/// With the mass that it was given, if any.
fn weighed(part: &Object) -> (f32, Vec3, Mat3) {
    let (mass, middle, moments) = solid(part);
    (part.traits().dial(Dial::Mass).filter(|_| mass > 0.0).unwrap_or(mass), middle, moments)
}

/// At least one part must have a shape.
pub(super) fn of(branch: &[(ObjectId, &Object, Placement)]) -> MassProperties {
    let parts: Vec<_> =
        branch.iter().map(|(_, part, placement)| (weighed(part), placement)).collect();
    let natural: f32 = parts.iter().map(|((mass, ..), _)| mass).sum();
    let centre: Vec3 =
        parts.iter().map(|((mass, middle, _), it)| it.point(*middle) * (mass / natural)).sum();
    let moments = parts.iter().map(|((mass, middle, own), placement)| {
        let turn = Mat3::from_quat(placement.rotation);
        (turn * *own * turn.transpose() + squared(placement.point(*middle) - centre))
            * (mass / natural)
    });
    let mass = mass_of(branch);
    let (frame, [x, y, z]) = principal(moments.sum());
    // Rounding can leave a needle with none, and then nothing could ever turn it.
    let least = (x + y + z) * 1e-6;
    let inertia = Vec3::new(y + z, z + x, x + y).map(|it| if it > least { it } else { least });
    MassProperties::with_principal_inertia_frame(centre + Vec3::ZERO, mass, inertia * mass, frame)
}

/// The frame in which a symmetric matrix is diagonal, and that diagonal.
fn principal(matrix: Mat3) -> (Quat, [f32; 3]) {
    let seen_from = |frame| {
        let turn = Mat3::from_quat(frame);
        (turn.transpose() * matrix * turn).to_cols_array_2d()
    };
    let mut frame = Quat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let (seen, p, q) = (seen_from(frame), (axis + 1) % 3, (axis + 2) % 3);
        if seen[p][q] != 0.0 {
            let angle = libm::atanf(2.0 * seen[p][q] / (seen[p][p] - seen[q][q])) / 2.0;
            frame = (frame * Quat::from_axis_angle(Vec3::AXES[axis], angle)).normalize();
        }
    }
    let seen = seen_from(frame);
    (Quat::from_array(frame.to_array().map(|part| part + 0.0)), [0, 1, 2].map(|at| seen[at][at]))
}

#[cfg(test)]
mod tests {
    use super::super::shapes;
    use super::*;
    use crate::{Outline, Property, SpaceId};

    fn inertia(of: MassProperties) -> Mat3 {
        let turn = Mat3::from_quat(of.principal_inertia_local_frame);
        turn * Mat3::from_diagonal(of.principal_inertia()) * turn.transpose()
    }

    #[test]
    fn a_group_has_the_mass_and_inertia_that_rapier_gives_its_parts() {
        let parts = [
            (Kind::Box, [0.2, 0.9, 0.4], [0.3, -0.1, 0.2], [0.1, 0.7, -0.2, 0.6]),
            (Kind::Sphere, [0.5; 3], [-0.4, 0.5, 0.1], [0.0, 0.0, 0.0, 1.0]),
            (Kind::Cylinder, [0.3, 0.8, 0.3], [0.0, 0.2, -0.6], [0.5, -0.3, 0.4, 0.2]),
            (Kind::Cone, [0.4, 0.7, 0.4], [0.2, 0.1, 0.3], [0.2, 0.3, 0.4, 0.7]),
            (Kind::Sketch, [0.6, 0.5, 0.2], [-0.2, 0.0, 0.1], [0.3, -0.1, 0.2, 0.8]),
        ];
        let parts = parts.map(|(kind, size, at, turn)| {
            let mut object = Object::new(SpaceId::HOME, kind);
            let ell = [[1.0, 0.0], [3.0, 0.0], [3.0, 1.0], [2.0, 1.0], [2.0, 2.0], [1.0, 2.0]];
            let outline =
                Property::Outline(Outline::new(&[ell.map(Into::into).into()]).unwrap().into());
            let outline = (kind == Kind::Sketch).then_some(outline);
            object
                .set_all(outline.into_iter().chain([Property::Size(size.into())]).collect())
                .unwrap();
            (object, Placement { at: at.into(), rotation: Quat::from_array(turn).normalize() })
        });
        let parts = parts.each_ref().map(|(object, placement)| (ObjectId(0), object, *placement));
        let rapiers = parts.iter().map(|(_, part, placement)| {
            let collider = shapes::fixed(part, (ObjectId(0), part), *placement).unwrap();
            collider.shape().mass_properties(DENSITY).transform_by(collider.position())
        });
        let (ours, rapiers) = (of(&parts), rapiers.sum::<MassProperties>());
        assert!((ours.mass() - rapiers.mass()).abs() < 1e-3);
        assert!(ours.local_com.abs_diff_eq(rapiers.local_com, 1e-5));
        assert!(inertia(ours).abs_diff_eq(inertia(rapiers), 1e-3), "{ours:?}\n{rapiers:?}");
    }
}
