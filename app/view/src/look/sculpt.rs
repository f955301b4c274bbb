//! Builds low-poly meshes out of faces, lathed profiles and lumps.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, Quat, Vec3};
use tulgey_scene::{Color, Mesh, Pose, Vertex};

/// A number from −1 to 1 that is always the same for one place and salt.
pub(super) fn speckle(at: Vec3, salt: u32) -> f32 {
    let cell = (at * 512.0).round().as_ivec3().as_uvec3();
    let stir = |hash: u32, word: u32| {
        let hash = (hash ^ word).wrapping_mul(0x9e37_79b1);
        (hash ^ (hash >> 15)).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    };
    let hash = [cell.x, cell.y, cell.z, 0].into_iter().fold(salt, stir);
    (hash >> 8) as f32 / 8_388_608.0 - 1.0
}

/// Three independent speckles.
pub(super) fn jitter(at: Vec3, salt: u32) -> Vec3 {
    Vec3::from([0x1111, 0x7777_0000, 0x0abc_def0].map(|axis| speckle(at, salt ^ axis)))
}

/// The level unit vector at this angle about +y, starting from +z.
pub(super) fn around(angle: f32) -> Vec3 {
    Vec3::new(angle.sin(), 0.0, angle.cos())
}

pub(super) fn shifted(at: Vec3) -> Affine3A {
    Affine3A::from_translation(at)
}

pub(super) fn sized(at: impl Into<Vec3>, size: impl Into<Vec3>) -> Affine3A {
    Pose::at(at.into()).scaled(size.into())
}

/// Takes a thing that runs from y = 0 to 1 with radius 1, and lays it between two points.
pub(super) fn spanning(from: Vec3, to: Vec3, radius: f32) -> Affine3A {
    let turn = Quat::from_rotation_arc(Vec3::Y, (to - from).normalize_or(Vec3::Y));
    Pose::new(from, turn).scaled(Vec3::new(radius, from.distance(to), radius))
}

fn encode(color: Color) -> [u8; 4] {
    let curve =
        |v: f32| if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
    [curve(color.r), curve(color.g), curve(color.b), color.a].map(|v| (v * 255.0).round() as u8)
}

pub(super) fn vertex(position: Vec3, normal: Vec3, color: Color) -> Vertex {
    let (position, normal) = (position.into(), normal.into());
    Vertex { position, normal, color: encode(color), ..Vertex::default() }
}

#[derive(Clone, Default)]
pub(super) struct Sculpt {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) indices: Vec<u32>,
}

impl Sculpt {
    pub(super) fn finish(self) -> Mesh {
        Mesh::new(self.vertices, self.indices)
    }

    /// A flat, convex face whose corners run anticlockwise. One with no area is left out.
    pub(super) fn face(&mut self, corners: &[Vec3], color: Color) {
        let fan = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let Some(normal) = fan.sum::<Vec3>().try_normalize() else { return };
        let first = self.vertices.len() as u32;
        let model = vertex(Vec3::ZERO, normal, color);
        self.vertices.extend(corners.iter().map(|&at| Vertex { position: at.into(), ..model }));
        for index in 2..corners.len() {
            if corners[index - 1] != corners[0]
                && corners[index - 1] != corners[index]
                && corners[index] != corners[0]
            {
                self.indices.extend([first, first + index as u32 - 1, first + index as u32]);
            }
        }
    }

    /// A thin face that shows from both sides. Light comes through it, so both take the upper
    /// side's shade.
    pub(super) fn leaf<const N: usize>(&mut self, corners: [Vec3; N], color: Color) {
        let (first, first_index) = (self.vertices.len(), self.indices.len());
        self.face(&corners, color);
        for vertex in &mut self.vertices[first..] {
            let normal = Vec3::from(vertex.normal);
            vertex.normal = (normal * normal.y.signum() + Vec3::Y * 0.7).normalize().into();
        }
        let back: Vec<_> = self.indices[first_index..].iter().rev().copied().collect();
        self.indices.extend(back);
    }

    /// A unit cube round the origin, placed.
    pub(super) fn block(&mut self, place: Affine3A, color: Color) {
        for (u, v) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            for (u, v) in [(u, v), (v, u)] {
                let corners = [-u - v, u - v, u + v, v - u].map(|c| (c + u.cross(v)) / 2.0);
                self.face(&corners.map(|corner| place.transform_point3(corner)), color);
            }
        }
    }

    /// Spins a profile of (radius, y), listed from the bottom up, about y. `paint` is given each
    /// face's band and side.
    pub(super) fn lathe_with(
        &mut self,
        place: Affine3A,
        profile: &[(f32, f32)],
        sides: usize,
        paint: impl Fn(usize, usize) -> Color,
    ) {
        let point = |(radius, y): (f32, f32), side: usize| {
            let angle = (side % sides) as f32 * TAU / sides as f32;
            place.transform_point3(around(angle) * radius + Vec3::Y * y)
        };
        for (band, pair) in profile.windows(2).enumerate() {
            for side in 0..sides {
                let corners = [(0, 0), (0, 1), (1, 1), (1, 0)];
                self.face(&corners.map(|(i, s)| point(pair[i], side + s)), paint(band, side));
            }
        }
    }

    pub(super) fn lathe(
        &mut self,
        place: Affine3A,
        profile: &[(f32, f32)],
        sides: usize,
        color: Color,
    ) {
        self.lathe_with(place, profile, sides, |_, _| color);
    }

    /// As `lathe`, with no facets showing.
    pub(super) fn smooth_lathe(
        &mut self,
        place: Affine3A,
        profile: &[(f32, f32)],
        sides: usize,
        color: Color,
    ) {
        let turn_normal = place.matrix3.inverse().transpose();
        let first = self.vertices.len();
        for (ring, &(radius, y)) in profile.iter().enumerate() {
            let (below, above) =
                (profile[ring.saturating_sub(1)], profile[(ring + 1).min(profile.len() - 1)]);
            let outward = if radius == 0.0 { 0.0 } else { above.1 - below.1 };
            for side in 0..sides {
                let out = around(side as f32 * TAU / sides as f32);
                let normal = turn_normal * (out * outward + Vec3::Y * (below.0 - above.0));
                let at = place.transform_point3(out * radius + Vec3::Y * y);
                self.vertices.push(vertex(at, normal.normalize(), color));
            }
        }
        for (ring, side) in (1..profile.len()).flat_map(|ring| (0..sides).map(move |s| (ring, s))) {
            let index = |ring: usize, side: usize| (first + ring * sides + side % sides) as u32;
            if profile[ring - 1].0 > 0.0 {
                self.indices.extend([
                    index(ring - 1, side),
                    index(ring - 1, side + 1),
                    index(ring, side + 1),
                ]);
            }
            if profile[ring].0 > 0.0 {
                self.indices.extend([
                    index(ring - 1, side),
                    index(ring, side + 1),
                    index(ring, side),
                ]);
            }
        }
    }

    /// A smooth ball of radius 1, placed.
    pub(super) fn ball(&mut self, place: Affine3A, sides: usize, color: Color) {
        let rings = sides.div_ceil(2) + 1;
        let ring = |index: usize| {
            let (sin, cos) = (index as f32 * PI / rings as f32).sin_cos();
            (if index.is_multiple_of(rings) { 0.0 } else { sin }, -cos)
        };
        self.smooth_lathe(place, &(0..=rings).map(ring).collect::<Vec<_>>(), sides, color);
    }

    /// A tapering tube with open ends.
    pub(super) fn limb(&mut self, ends: [Vec3; 2], radii: [f32; 2], sides: usize, color: Color) {
        let profile = [(radii[0], 0.0), (radii[1], 1.0)];
        self.lathe(spanning(ends[0], ends[1], 1.0), &profile, sides, color);
    }

    /// A faceted ball of radius 1 with `20 × detail²` faces, each corner moved by `shape`. `paint`
    /// is given the direction of each face from the centre.
    pub(super) fn lump(
        &mut self,
        detail: u32,
        shape: impl Fn(Vec3) -> Vec3,
        paint: impl Fn(Vec3) -> Color,
    ) {
        let ring = |step: u32| {
            let y = if step.is_multiple_of(2) { 0.5 } else { -0.5 };
            (around((step % 10) as f32 * TAU / 10.0) + Vec3::Y * y).normalize()
        };
        let icosahedron = (0..5).flat_map(|index| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|step| ring(2 * index + step));
            [[Vec3::Y, a, c], [a, b, c], [b, d, c], [Vec3::NEG_Y, d, b]]
        });
        for [a, b, c] in icosahedron {
            let point = |(i, j): (u32, u32)| {
                (a * (detail - i - j) as f32 + b * i as f32 + c * j as f32).normalize()
            };
            let mut add = |corners: [(u32, u32); 3]| {
                let corners = corners.map(point);
                self.face(&corners.map(&shape), paint(corners.iter().sum::<Vec3>().normalize()));
            };
            for (i, j) in (0..detail).flat_map(|i| (0..detail - i).map(move |j| (i, j))) {
                add([(i, j), (i + 1, j), (i, j + 1)]);
                if i + j + 1 < detail {
                    add([(i + 1, j), (i + 1, j + 1), (i, j + 1)]);
                }
            }
        }
    }

    /// Lets the wind move each vertex by as many metres as `reach` gives for its position.
    pub(super) fn sway(&mut self, reach: impl Fn(Vec3) -> f32) {
        for vertex in &mut self.vertices {
            let share = reach(vertex.position.into()) / Vertex::MAX_SWAY_M;
            vertex.sway = (share.clamp(0.0, 1.0) * 127.0) as i8;
        }
    }

    /// Adds a copy of `other`. `place` must scale all axes alike, and may reflect.
    pub(super) fn add(&mut self, other: &Self, place: Affine3A) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices.iter().map(|vertex| Vertex {
            position: place.transform_point3(vertex.position.into()).into(),
            normal: place.transform_vector3(vertex.normal.into()).normalize().into(),
            ..*vertex
        }));
        let first_index = self.indices.len();
        self.indices.extend(other.indices.iter().map(|index| first + index));
        if place.matrix3.determinant() < 0.0 {
            self.indices[first_index..].reverse();
        }
    }
}
