//! Colliders for objects and for the scenery.

use std::f32::consts::TAU;

use glam::Vec3;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use crate::landscape::{GRID_POINTS, GRID_SIZE, Landscape, SolidShape};
use crate::{Kind, Object, Placement, Setting};

/// The `user_data` of a collider that is soft to land on.
pub(super) const TURF: u128 = 1;
/// Of wood, in kilograms a cubic metre.
const DENSITY: f32 = 600.0;
const FRICTION: f32 = 0.7;

pub(super) fn pose(placement: Placement) -> Pose {
    let rotation = Rotation::from_array(placement.rotation.to_array().map(|part| part + 0.0));
    Pose::from_parts(placement.at + Vec3::ZERO, rotation)
}

pub(super) fn part(object: &Object, placement: Placement) -> Option<Collider> {
    let bounce = if object.kind == Kind::Sphere { 0.6 } else { 0.15 };
    let builder = shape(object.kind, object.size / 2.0)?.position(pose(placement));
    Some(builder.density(DENSITY).friction(FRICTION).restitution(bounce).build())
}

fn shape(kind: Kind, half: Vec3) -> Option<ColliderBuilder> {
    let cuboid = || ColliderBuilder::cuboid(half.x, half.y, half.z);
    Some(match kind {
        Kind::Group => return None,
        Kind::Box => cuboid(),
        Kind::Sphere if half.x == half.y && half.y == half.z => ColliderBuilder::ball(half.x),
        Kind::Cylinder if half.x == half.z => ColliderBuilder::cylinder(half.y, half.x),
        Kind::Sphere => {
            hull(&[-1.0, -0.8, -0.3, 0.3, 0.8, 1.0].map(|y: f32| (y, (1.0 - y * y).sqrt())), half)
                .unwrap_or_else(cuboid)
        }
        Kind::Cylinder => hull(&[(-1.0, 1.0), (1.0, 1.0)], half).unwrap_or_else(cuboid),
    })
}

/// Rapier has no stretched round shapes, so this is the hull of rings, each a (height, radius).
fn hull(rings: &[(f32, f32)], half: Vec3) -> Option<ColliderBuilder> {
    const SIDES: u8 = 12;
    let ring = |&(y, radius): &(f32, f32)| {
        (0..if radius > 0.0 { SIDES } else { 1 }).map(move |side| {
            let (sin, cos) = libm::sincosf(TAU * f32::from(side) / f32::from(SIDES));
            Vec3::new(cos * radius, y, sin * radius) * half + Vec3::ZERO
        })
    };
    ColliderBuilder::convex_hull(&rings.iter().flat_map(ring).collect::<Vec<_>>())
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
