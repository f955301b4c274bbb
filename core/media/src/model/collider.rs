//! Rays against a model's finest triangles.

use glam::Vec3;
use tulgey_scene::Mesh;

use super::bvh::{Bvh, Ray};
use super::{Bounds, Chunk};

/// Triangles overlap by this share, so that no ray slips between two.
const OVERLAP: f32 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub distance: f32,
    /// Of unit length, and on the side that the ray came from.
    pub normal: Vec3,
}

#[derive(Debug)]
pub(super) struct Collider {
    /// The chunks' own meshes, each with a hierarchy of its triangles.
    meshes: Vec<(Mesh, Bvh)>,
    top: Bvh,
}

fn corners(mesh: &Mesh, triangle: usize) -> [Vec3; 3] {
    let data = mesh.data();
    let corner =
        |at: usize| data.vertices[data.indices[3 * triangle + at] as usize].position.into();
    [corner(0), corner(1), corner(2)]
}

impl Collider {
    pub(super) fn new(root: &Chunk) -> Self {
        let mut meshes = Vec::new();
        for part in root.finest().into_iter().flat_map(Chunk::parts) {
            let triangles = 0..part.mesh.data().indices.len() / 3;
            let boxes = triangles.map(|triangle| Bounds::of(corners(&part.mesh, triangle)));
            meshes.push((part.mesh.clone(), Bvh::new(boxes)));
        }
        Self { top: Bvh::new(meshes.iter().map(|(_, bvh)| bvh.bounds())), meshes }
    }

    /// `direction` has unit length.
    pub(super) fn cast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let mut hit = None;
        self.top.cast(&mut Ray::new(origin, direction, max_distance), &mut |ray, mesh| {
            let (mesh, bvh) = &self.meshes[mesh];
            bvh.cast(ray, &mut |ray, triangle| {
                let met = meet(ray.origin, direction, corners(mesh, triangle));
                if let Some(met) = met.filter(|it| it.distance <= ray.reach) {
                    (ray.reach, hit) = (met.distance, Some(met));
                }
            });
        });
        hit
    }

    pub(super) fn memory_bytes(&self) -> usize {
        let meshes = self.meshes.iter().map(|it| size_of_val(it) + it.1.memory_bytes());
        self.top.memory_bytes() + meshes.sum::<usize>()
    }

    /// The most that a chunk adds, if it is among the finest.
    pub(super) fn most_bytes(chunk: &Chunk) -> usize {
        let each = size_of::<(Mesh, Bvh)>() + 4 * Bvh::most_bytes(1);
        Bvh::most_bytes(chunk.triangles) + chunk.parts().len() * each
    }
}

/// Möller and Trumbore's test. A ray along the triangle gives NaN or infinity, and so misses.
fn meet(origin: Vec3, direction: Vec3, [a, b, c]: [Vec3; 3]) -> Option<Hit> {
    let (ab, ac, from) = (b - a, c - a, origin - a);
    let (p, q) = (direction.cross(ac), from.cross(ab));
    let scale = ab.dot(p).recip();
    let (u, v, distance) = (from.dot(p) * scale, direction.dot(q) * scale, ac.dot(q) * scale);
    let is_met = u >= -OVERLAP && v >= -OVERLAP && u + v <= 1.0 + OVERLAP && distance >= 0.0;
    let normal = is_met.then(|| ab.cross(ac))?.try_normalize()?;
    Some(Hit { distance, normal: if normal.dot(direction) > 0.0 { -normal } else { normal } })
}
