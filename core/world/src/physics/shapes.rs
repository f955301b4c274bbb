//! Colliders for objects and for the scenery.

use std::f32::consts::TAU;

use glam::Vec3;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use super::mass;
use crate::fit::{LARGEST_THING_M, longest};
use crate::landscape::{GRID_POINTS, GRID_SIZE, Landscape, SolidShape};
use crate::{Kind, Object, Placement, Setting};

/// The `user_data` of a collider that is soft to land on.
pub(super) const TURF: u128 = 1;
const FRICTION: f32 = 0.7;

pub(super) fn pose(placement: Placement) -> Pose {
    let rotation = Rotation::from_array(placement.rotation.to_array().map(|part| part + 0.0));
    Pose::from_parts(placement.at + Vec3::ZERO, rotation)
}

fn surface(builder: ColliderBuilder, kind: Kind) -> Collider {
    let bounce = if kind == Kind::Sphere { 0.6 } else { 0.15 };
    builder.friction(FRICTION).restitution(bounce).build()
}

/// One part of a fixed thing.
pub(super) fn fixed(part: &Object, placement: Placement) -> Option<Collider> {
    if part.kind == Kind::Model && longest(part.size) > LARGEST_THING_M {
        return None;
    }
    Some(surface(shape(part.kind, part.size / 2.0)?.position(pose(placement)), part.kind))
}

/// All of a loose thing. It is one collider, so that rapier has no masses to add: see [`mass`].
pub(super) fn loose(root: &Object, parts: &[(&Object, Placement)]) -> Option<Collider> {
    let builder = if parts.len() == 1 {
        shape(root.kind, root.size / 2.0)?
    } else {
        let shapes = parts.iter().filter_map(|(part, placement)| {
            Some((pose(*placement), shape(part.kind, part.size / 2.0)?.shape))
        });
        ColliderBuilder::compound(Some(shapes.collect::<Vec<_>>()).filter(|it| !it.is_empty())?)
    };
    Some(surface(builder.mass_properties(mass::of(parts)), root.kind))
}

fn shape(kind: Kind, half: Vec3) -> Option<ColliderBuilder> {
    let cuboid = || ColliderBuilder::cuboid(half.x, half.y, half.z);
    Some(match kind {
        Kind::Group => return None,
        Kind::Sphere if half.x == half.y && half.y == half.z => ColliderBuilder::ball(half.x),
        Kind::Cylinder if half.x == half.z => ColliderBuilder::cylinder(half.y, half.x),
        Kind::Sphere => {
            hull(&[-1.0, -0.8, -0.3, 0.3, 0.8, 1.0].map(|y: f32| (y, (1.0 - y * y).sqrt())), half)
                .unwrap_or_else(cuboid)
        }
        Kind::Cylinder => hull(&[(-1.0, 1.0), (1.0, 1.0)], half).unwrap_or_else(cuboid),
        _ => cuboid(),
    })
}

/// Rapier has no stretched round shapes, so this is the hull of rings, each a (height, radius),
/// from the bottom up. Its faces are given, as rapier's search for them uses std's `acos` and `cos`.
fn hull(rings: &[(f32, f32)], half: Vec3) -> Option<ColliderBuilder> {
    const SIDES: u32 = 12;
    let (mut points, mut corners) = (Vec::new(), Vec::new());
    for &(y, radius) in rings {
        let (first, count) = (points.len() as u32, if radius > 0.0 { SIDES } else { 1 });
        corners.push(move |side: u32| first + side % count);
        points.extend((0..count).map(|side| {
            let (sin, cos) = libm::sincosf(TAU * side as f32 / SIDES as f32);
            Vec3::new(cos * radius, y, sin * radius) * half + Vec3::ZERO
        }));
    }
    let (bottom, top) = (corners.first()?, corners.last()?);
    let mut faces = Vec::new();
    for (side, next) in (0..SIDES).zip(1..) {
        faces.extend([[bottom(0), bottom(side), bottom(next)], [top(0), top(next), top(side)]]);
        for (low, high) in corners.iter().zip(&corners[1..]) {
            faces.extend([[low(side), high(side), high(next)], [low(side), high(next), low(next)]]);
        }
    }
    faces.retain(|[a, b, c]| a != b && b != c && c != a);
    ColliderBuilder::convex_mesh(points, &faces)
}

pub(super) fn scenery(setting: Setting) -> Vec<Collider> {
    let finish = |builder: ColliderBuilder| builder.friction(FRICTION).build();
    let Setting::Island { seed } = setting else {
        return vec![finish(ColliderBuilder::new(SharedShape::halfspace(Vec3::Y)))];
    };
    let landscape = Landscape::new(seed.into());
    let height = |row, column| landscape.heights()[row * GRID_POINTS + column];
    let ground = ColliderBuilder::heightfield_with_flags(
        Array2::from_fn(GRID_POINTS, GRID_POINTS, height),
        Vec3::new(GRID_SIZE, 1.0, GRID_SIZE),
        // Or a ball would hop at the edge of every triangle of the level lawn.
        HeightFieldFlags::FIX_INTERNAL_EDGES,
    );
    let solids = landscape.solids().iter().filter_map(|solid| {
        let kind = if solid.shape == SolidShape::Box { Kind::Box } else { Kind::Cylinder };
        let placement = Placement { at: solid.position, rotation: solid.rotation };
        Some(shape(kind, solid.size / 2.0)?.position(pose(placement)))
    });
    [ground.user_data(TURF)].into_iter().chain(solids).map(finish).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretched_shapes_are_closed_hulls_that_face_outward() {
        let half = Vec3::new(0.4, 0.1, 0.25);
        for (kind, faces) in [(Kind::Sphere, 5 * 12), (Kind::Cylinder, 12 + 2)] {
            let shape = shape(kind, half).unwrap().shape;
            let hull = shape.as_convex_polyhedron().unwrap();
            assert_eq!(hull.faces().len(), faces);
            for face in hull.faces() {
                let corner = hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize];
                let behind =
                    |at: &Vec3| (at - hull.points()[corner as usize]).dot(face.normal) < 1e-5;
                assert!(hull.points().iter().all(behind), "{kind:?}");
            }
        }
    }
}
