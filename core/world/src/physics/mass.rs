//! How a loose thing's mass is spread. Rapier would work this out for a hull, or for several
//! colliders, with std's `acos` and `cos`, which give other bits on Windows than on Linux.

use std::f32::consts::PI;

use glam::{Mat3, Quat, Vec3};
use rapier3d::prelude::MassProperties;

use crate::{Kind, Object, Placement};

/// Of wood, in kilograms a cubic metre.
const DENSITY: f32 = 600.0;
/// Jacobi's method about doubles its digits in each sweep.
const SWEEPS: usize = 5;

/// A part's mass, and the mean of the squares of its points' coordinates.
fn solid(part: &Object) -> (f32, Vec3) {
    let (volume, divisors) = match part.kind {
        Kind::Group => (0.0, Vec3::ONE),
        Kind::Sphere => (PI * 4.0 / 3.0, Vec3::splat(5.0)),
        Kind::Cylinder => (PI * 2.0, Vec3::new(4.0, 3.0, 4.0)),
        _ => (8.0, Vec3::splat(3.0)),
    };
    let half = part.size / 2.0;
    (DENSITY * volume * half.element_product(), half * half / divisors)
}

/// At least one of `parts` must have a shape.
pub(super) fn of(parts: &[(&Object, Placement)]) -> MassProperties {
    let mass: f32 = parts.iter().map(|(part, _)| solid(part).0).sum();
    let share = |part| solid(part).0 / mass;
    let centre: Vec3 = parts.iter().map(|(part, placement)| placement.at * share(part)).sum();
    let moments = parts.iter().map(|(part, placement)| {
        let (turn, arm) = (Mat3::from_quat(placement.rotation), placement.at - centre);
        let own = turn * Mat3::from_diagonal(solid(part).1) * turn.transpose();
        (own + Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z)) * share(part)
    });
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
    use crate::SpaceId;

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
        ];
        let parts = parts.map(|(kind, size, at, turn)| {
            let object = Object { size: size.into(), ..Object::new(SpaceId::HOME, kind) };
            (object, Placement { at: at.into(), rotation: Quat::from_array(turn).normalize() })
        });
        let parts = parts.each_ref().map(|(object, placement)| (object, *placement));
        let rapiers = parts.iter().map(|(part, placement)| {
            let collider = shapes::fixed(part, *placement).unwrap();
            collider.shape().mass_properties(DENSITY).transform_by(collider.position())
        });
        let (ours, rapiers) = (of(&parts), rapiers.sum::<MassProperties>());
        assert!((ours.mass() - rapiers.mass()).abs() < 1e-3);
        assert!(ours.local_com.abs_diff_eq(rapiers.local_com, 1e-5));
        assert!(inertia(ours).abs_diff_eq(inertia(rapiers), 1e-3), "{ours:?}\n{rapiers:?}");
    }
}
