//! Colliders for objects and for the scenery.

use std::f32::consts::TAU;

use glam::Vec3;
use rapier3d::parry::utils::Array2;
use rapier3d::prelude::*;

use super::mass;
use crate::fit::{LARGEST_THING_M, longest};
use crate::landscape::{GRID_POINTS, GRID_SIZE, Landscape, SolidShape};
use crate::{Dial, Kind, Object, ObjectId, Placement, Setting};

/// The `user_data` of a collider that is soft to land on.
pub(super) const TURF: u128 = 1;
/// That of an object's is this and its id.
const OBJECT: u128 = 1 << 64;
const FRICTION: f32 = 0.7;

/// The part, or the loose root, that a collider is of.
pub(super) fn owner(collider: &Collider) -> Option<ObjectId> {
    (collider.user_data >= OBJECT).then_some(ObjectId(collider.user_data as u64))
}

pub(super) fn pose(placement: Placement) -> Pose {
    let rotation = Rotation::from_array(placement.rotation.to_array().map(|part| part + 0.0));
    Pose::from_parts(placement.at + Vec3::ZERO, rotation)
}

/// A dial that was set decides a contact, whatever the other surface is: ice is slippery on any
/// floor, and clay doesn't bounce on any. A part takes its root's unless it has its own.
fn surface(
    builder: ColliderBuilder,
    (id, part): (ObjectId, &Object),
    root: &Object,
) -> ColliderBuilder {
    let read = |dial: Dial| match part.traits().dial(dial).or(root.traits().dial(dial)) {
        None => (part.dial(dial), CoefficientCombineRule::Average),
        Some(value) if value < dial.usual(Kind::Box) => (value, CoefficientCombineRule::Min),
        Some(value) => (value, CoefficientCombineRule::Max),
    };
    let (friction, bounce) = (read(Dial::Friction), read(Dial::Bounce));
    let builder = builder.friction(friction.0).friction_combine_rule(friction.1);
    builder
        .restitution(bounce.0)
        .restitution_combine_rule(bounce.1)
        .user_data(OBJECT | u128::from(id.0))
}

/// One part of a fixed thing. It has no mass for rapier to work out.
pub(super) fn fixed(
    root: &Object,
    (id, part): (ObjectId, &Object),
    placement: Placement,
) -> Option<Collider> {
    if part.kind == Kind::Model && longest(part.size) > LARGEST_THING_M {
        return None;
    }
    let pieces = pieces(part).into_iter().map(|piece| (Placement::default(), piece));
    Some(
        surface(joined(pieces.collect())?.position(pose(placement)).density(0.0), (id, part), root)
            .build(),
    )
}

/// All of a loose thing. It is one collider, so that rapier has no masses to add: see [`mass`].
pub(super) fn loose(root: &Object, branch: &[(ObjectId, &Object, Placement)]) -> Option<Collider> {
    let all =
        branch.iter().flat_map(|(_, part, at)| pieces(part).into_iter().map(|piece| (*at, piece)));
    let whole = joined(all.collect())?.mass_properties(mass::of(branch));
    Some(surface(whole, (branch.first()?.0, root), root).build())
}

fn joined(mut pieces: Vec<(Placement, SharedShape)>) -> Option<ColliderBuilder> {
    match &pieces[..] {
        [] => None,
        [(at, _)] if *at == Placement::default() => Some(ColliderBuilder::new(pieces.pop()?.1)),
        _ => Some(ColliderBuilder::compound(
            pieces.into_iter().map(|(at, it)| (pose(at), it)).collect(),
        )),
    }
}

/// The convex shapes that a part is made of. A sketch has a prism for each of its triangles.
fn pieces(part: &Object) -> Vec<SharedShape> {
    const FACES: [[u32; 3]; 8] =
        [[0, 2, 1], [3, 4, 5], [0, 1, 4], [0, 4, 3], [1, 2, 5], [1, 5, 4], [2, 0, 3], [2, 3, 5]];
    if !part.is_solid() {
        return Vec::new();
    }
    let Some(outline) = &part.traits().outline else {
        return shape(part.kind, part.size / 2.0).map(|it| it.shape).into_iter().collect();
    };
    let prisms = outline.triangles().into_iter().filter_map(|triangle| {
        let ends = [0.0, 1.0]
            .map(|z| triangle.map(|it| it.extend(z) * part.traits().scale() + Vec3::ZERO));
        SharedShape::convex_mesh(ends.concat(), &FACES)
    });
    prisms.collect()
}

fn shape(kind: Kind, half: Vec3) -> Option<ColliderBuilder> {
    let cuboid = || ColliderBuilder::cuboid(half.x, half.y, half.z);
    Some(match kind {
        _ if !kind.is_solid() => return None,
        Kind::Sphere if half.x == half.y && half.y == half.z => ColliderBuilder::ball(half.x),
        Kind::Cylinder if half.x == half.z => ColliderBuilder::cylinder(half.y, half.x),
        Kind::Sphere => {
            hull(&[-1.0, -0.8, -0.3, 0.3, 0.8, 1.0].map(|y: f32| (y, (1.0 - y * y).sqrt())), half)
                .unwrap_or_else(cuboid)
        }
        Kind::Cylinder => hull(&[(-1.0, 1.0), (1.0, 1.0)], half).unwrap_or_else(cuboid),
        Kind::Cone if half.x == half.z => ColliderBuilder::cone(half.y, half.x),
        Kind::Cone => hull(&[(-1.0, 1.0), (1.0, 0.0)], half).unwrap_or_else(cuboid),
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
        let walls = setting.walls().into_iter().map(|[at, size]| {
            ColliderBuilder::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0).translation(at)
        });
        let floor = ColliderBuilder::new(SharedShape::halfspace(Vec3::Y));
        return [floor].into_iter().chain(walls).map(finish).collect();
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
        for (kind, faces) in
            [(Kind::Sphere, 5 * 12), (Kind::Cylinder, 12 + 2), (Kind::Cone, 12 + 1)]
        {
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
