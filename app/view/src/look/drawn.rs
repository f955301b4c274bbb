//! The meshes of what people draw: strokes, ink, the solids of sketches, and scripts' meshes.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3};
use tulgey_scene::{Color, FinishData, Mesh};
use tulgey_world::{Dial, Kind, Material, Object, ObjectId, Outline, World};

use super::objects::{finish_of, smooth};
use super::sculpt::{Sculpt, vertex};
use crate::pick::gap;
use crate::thing::shape_of;
use crate::window::Window;

/// A line's points are left out where that moves it by less than this share of its width.
const TOLERANCE: f32 = 0.12;
const TUBE_SIDES: u32 = 3;

/// What the mesh of a stroke, a sketch or ink depends on, beside the object itself.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Backing {
    own_from_points: Affine3A,
    /// Ink on a window's front lies flat, at this z.
    flat_at: Option<f32>,
}

impl Backing {
    pub(crate) fn of_own(object: &Object) -> Self {
        Self { own_from_points: object.own_from_pinned(), flat_at: None }
    }

    pub(crate) fn of_ink(id: ObjectId, ink: &Object, host: Option<&Object>) -> Self {
        let is_on_front = ink.traits().line.as_ref().is_some_and(|it| it.points[0].z > 0.49);
        let flat_at = host.filter(|host| host.kind.is_window() && is_on_front).map(|host| {
            let border = Window::new(Default::default(), host.size, host.kind, false).border();
            // Lines that cross must not lie in one plane.
            host.size.z / 2.0 + border * (0.1 + (id.to_bits() % 16) as f32 * 0.004)
        });
        Self { own_from_points: host.map_or(Affine3A::IDENTITY, Object::own_from_pinned), flat_at }
    }

    /// Where its mesh goes, given where its points do.
    pub(crate) fn placed(&self, space_from_points: Affine3A) -> Affine3A {
        space_from_points * self.own_from_points.inverse()
    }
}

/// Lines, and lamps that are on, show their own colour whatever the light.
pub(crate) fn stuff_of(object: &Object) -> Material {
    let is_lit = object.kind == Kind::Light && object.dial(Dial::Brightness) > 0.0;
    if is_lit || object.traits().line.is_some() { Material::Glow } else { object.traits().material }
}

pub(super) fn sculpt(object: &Object, backing: &Backing) -> Sculpt {
    let (mut sculpt, color) = (Sculpt::default(), Color::srgb(object.color.0));
    if let Some(outline) = &object.traits().outline {
        prism(&mut sculpt, outline, object.traits().scale(), color);
    } else if let Some(mesh) = &object.traits().mesh {
        let point =
            |index: u16| Some(*mesh.points.get(usize::from(index))? * object.traits().scale());
        for corners in &mesh.triangles {
            if let [Some(a), Some(b), Some(c)] = corners.map(point) {
                [[a, b, c], [c, b, a]].iter().for_each(|side| sculpt.face(side, color));
            }
        }
    } else if let Some(line) = &object.traits().line {
        let points = line.points.iter().map(|at| backing.own_from_points.transform_point3(*at));
        let points = thinned(&points.collect::<Vec<_>>(), line.width * TOLERANCE);
        match backing.flat_at {
            Some(z) => ribbon(&mut sculpt, &points, z, line.width / 2.0, color),
            None => tube(&mut sculpt, &points, line.width / 2.0, color),
        }
    }
    sculpt
}

/// How an object looks, for taking it out of the world. The mesh is in metres, in the object's own
/// frame or for ink in its host's. Nothing for a model, or for what has no surface.
pub fn likeness(world: &World, id: ObjectId) -> Option<(Mesh, FinishData)> {
    let object = world.object(id)?;
    let (sculpt, color) = match object.kind {
        Kind::Model => return None,
        Kind::Ink => {
            let host = object.parent.and_then(|host| world.object(host));
            (sculpt(object, &Backing::of_ink(id, object, host)), [255; 3])
        }
        kind if kind.is_drawn() => (sculpt(object, &Backing::of_own(object)), [255; 3]),
        kind => (smooth(shape_of(kind)?, object.size, 32), object.color.0),
    };
    let finish = finish_of(stuff_of(object));
    let finish = FinishData { color: Color::srgb(color).with_alpha(finish.color.a), ..finish };
    (!sculpt.indices.is_empty()).then(|| (sculpt.finish(), finish))
}

fn prism(sculpt: &mut Sculpt, outline: &Outline, scale: Vec3, color: Color) {
    let at = |point: Vec2, z: f32| point.extend(z) * scale;
    for [a, b, c] in outline.triangles() {
        sculpt.face(&[a, b, c].map(|it| at(it, 1.0)), color);
        sculpt.face(&[c, b, a].map(|it| at(it, 0.0)), color);
    }
    for ring in outline.boundaries() {
        for (a, b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            sculpt.face(&[at(*a, 0.0), at(*b, 0.0), at(*b, 1.0), at(*a, 1.0)], color);
        }
    }
}

/// Keeps the points that a line needs to stay within `tolerance` of itself, by halving.
fn thinned(points: &[Vec3], tolerance: f32) -> Vec<Vec3> {
    let (mut kept, mut from, mut ends) = (vec![points[0]], 0, vec![points.len() - 1]);
    while let Some(&to) = ends.last() {
        let off = |index: usize| (index, gap([points[index]; 2], [points[from], points[to]]).0);
        match (from + 1..to).map(off).max_by(|a, b| a.1.total_cmp(&b.1)) {
            // Splitting near an end every time would take as long as the square of the count.
            Some((index, off)) if off > tolerance => {
                ends.push(index.clamp(from + (to - from) / 8, to - (to - from) / 8))
            }
            _ => {
                kept.push(points[to]);
                from = to;
                ends.pop();
            }
        }
    }
    kept
}

/// Each piece is a slab with pointed ends, which overlap at the bends and round them.
fn ribbon(sculpt: &mut Sculpt, points: &[Vec3], z: f32, radius: f32, color: Color) {
    for pair in points.windows(2) {
        let [a, b] = [pair[0], pair[1]].map(Vec3::truncate);
        let along = (b - a).normalize_or(Vec2::X) * radius;
        let (across, first) = (along.perp(), sculpt.vertices.len() as u32);
        let corners = [a - across, b - across, b + along, b + across, a + across, a - along];
        sculpt.vertices.extend(corners.map(|at| vertex(at.extend(z), Vec3::Z, color)));
        sculpt.indices.extend([0, 1, 3, 0, 3, 4, 1, 2, 3, 0, 4, 5].map(|index| first + index));
    }
}

fn tube(sculpt: &mut Sculpt, points: &[Vec3], radius: f32, color: Color) {
    let last = points.len() - 1;
    let way = |index: usize| {
        (points[(index + 1).min(last)] - points[index.saturating_sub(1)]).normalize_or(Vec3::Y)
    };
    let mut outward = way(0).any_orthonormal_vector();
    for (index, point) in points.iter().enumerate() {
        let along = way(index);
        outward =
            outward.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        for side in 0..TUBE_SIDES {
            let normal =
                Quat::from_axis_angle(along, side as f32 * TAU / TUBE_SIDES as f32) * outward;
            // A triangle looks as wide as a circle that is a fifth smaller.
            sculpt.vertices.push(vertex(*point + normal * radius * 1.2, normal, color));
        }
    }
    let tips = sculpt.vertices.len() as u32;
    sculpt.vertices.push(vertex(points[0] - way(0) * radius, -way(0), color));
    sculpt.vertices.push(vertex(points[last] + way(last) * radius, way(last), color));
    for side in 0..TUBE_SIDES {
        let at = |ring: usize, turn: u32| ring as u32 * TUBE_SIDES + (side + turn) % TUBE_SIDES;
        sculpt.indices.extend([tips, at(0, 1), at(0, 0), tips + 1, at(last, 0), at(last, 1)]);
        for ring in 0..last {
            let [a, b, c, d] = [at(ring, 0), at(ring, 1), at(ring + 1, 1), at(ring + 1, 0)];
            sculpt.indices.extend([a, b, c, a, c, d]);
        }
    }
}
