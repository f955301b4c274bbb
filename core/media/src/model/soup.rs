//! What every model format is read into: one heap of triangles, in the model's coordinates.

use bytes::Bytes;
use glam::{Affine2, Vec2, Vec3};
use tulgey_scene::{Binding, Color, FinishData, Vertex, Wrap};

use super::{Bounds, Rig, blended};
use crate::{Error, Warnings};

pub const MAX_TRIANGLES: u64 = 8_000_000;
const MAX_VERTICES: u64 = 16_000_000;
pub(crate) const MAX_MATERIALS: usize = 65_536;
/// Beyond this, the squares of areas overflow.
const MAX_COORDINATE: f32 = 1e9;
const SIMPLIFY: &str = "Simplify it (gltfpack and Blender's Decimate can), or export it in parts";

pub(crate) const WHITE: Vertex = Vertex {
    position: [0.0; 3],
    normal: [0.0; 3],
    uv: [0.0; 2],
    color: [255; 4],
    inset: [0; 3],
    sway: 0,
};

/// The first joint of every rig stays where it is.
pub(crate) const STILL: Binding = Binding { joints: [0; 4], weights: [255, 0, 0, 0] };

pub(crate) fn check_triangles(count: u64) -> Result<(), Error> {
    if count > MAX_TRIANGLES {
        return Err(Error::too_large(MAX_TRIANGLES / 1_000_000, "million triangles", SIMPLIFY));
    }
    Ok(())
}

pub(crate) fn check_vertices(count: u64) -> Result<(), Error> {
    if count > MAX_VERTICES {
        return Err(Error::too_large(MAX_VERTICES / 1_000_000, "million vertices", SIMPLIFY));
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub(crate) corners: [u32; 3],
    pub(crate) material: u32,
}

/// An image that hasn't been decoded, because its size depends on all the others'.
pub(crate) struct Image {
    pub(crate) name: String,
    pub(crate) bytes: Bytes,
}

/// In the order of [`FinishData::maps`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    Color,
    MetalRoughness,
    Normal,
    Occlusion,
    Emission,
}

/// A map whose texture is still an [`Image`].
#[derive(Clone, Copy)]
pub(crate) struct Swatch {
    pub(crate) image: usize,
    pub(crate) wrap: [Wrap; 2],
    pub(crate) is_blocky: bool,
    pub(crate) texture_from_uv: Affine2,
}

#[derive(Clone, Default)]
pub(crate) struct Material {
    /// Without maps.
    pub(crate) finish: FinishData,
    /// One for each [`Slot`].
    pub(crate) swatches: [Option<Swatch>; FinishData::MAPS],
}

impl Material {
    /// For formats that say nothing, and whose faces may wind either way.
    pub(crate) fn plain() -> Self {
        let color = Color::linear(0.6, 0.6, 0.6);
        let finish = FinishData { color, roughness: 0.6, is_two_sided: true, ..Default::default() };
        Self { finish, ..Self::default() }
    }

    /// For a map that is lost. These factors are usually 1 beside one, which alone is far too much.
    pub(crate) fn do_without(&mut self, slot: Slot) {
        match slot {
            Slot::Emission => self.finish.emission = Color::BLACK,
            Slot::MetalRoughness => self.finish.metal = 0.0,
            Slot::Color | Slot::Normal | Slot::Occlusion => {}
        }
    }
}

/// Every index in it is in range. Its numbers may be anything until it has been cleaned.
#[derive(Default)]
pub(crate) struct Soup {
    pub(crate) vertices: Vec<Vertex>,
    /// One for each vertex if there is a rig, and otherwise none.
    pub(crate) bindings: Vec<Binding>,
    pub(crate) triangles: Vec<Triangle>,
    pub(crate) materials: Vec<Material>,
    pub(crate) images: Vec<Image>,
    pub(crate) rig: Option<Rig>,
    pub(crate) metres_per_unit: f32,
    pub(crate) is_z_up: bool,
}

fn is_sane(position: [f32; 3]) -> bool {
    position.iter().all(|it| it.abs() < MAX_COORDINATE)
}

impl Soup {
    pub(crate) fn longest_side(&self) -> f32 {
        let positions = self.vertices.iter().map(|vertex| vertex.position);
        Bounds::of(positions.filter(|&it| is_sane(it))).size().max_element()
    }

    pub(super) fn position(&self, vertex: u32) -> Vec3 {
        self.vertices[vertex as usize].position.into()
    }

    pub(super) fn clean(&mut self, warnings: &mut Warnings) -> Result<(), Error> {
        let mut is_all_sane = true;
        for vertex in &mut self.vertices {
            is_all_sane &= is_sane(vertex.position);
            // Positions are compared by their bits, and −0 has other bits than 0.
            vertex.position = vertex.position.map(|it| it + 0.0);
            vertex.normal = Vec3::from(vertex.normal).normalize_or_zero().into();
            if !Vec2::from(vertex.uv).abs().cmplt(Vec2::splat(MAX_COORDINATE)).all() {
                vertex.uv = [0.0; 2];
            }
        }
        if !is_all_sane {
            let is_sane = |&corner: &u32| is_sane(self.vertices[corner as usize].position);
            self.triangles.retain(|triangle| triangle.corners.iter().all(is_sane));
            warnings.add("Triangles with impossible coordinates are left out.");
        }
        if self.triangles.is_empty() { Err(Error::NoTriangles) } else { Ok(()) }
    }

    fn corners(&self) -> impl Iterator<Item = u32> {
        self.triangles.iter().flat_map(|triangle| triangle.corners)
    }

    pub(super) fn rest_bounds(&self) -> Bounds {
        let Some(rig) = &self.rig else {
            return Bounds::of(self.corners().map(|corner| self.position(corner)));
        };
        let mut joints = Vec::new();
        rig.pose(None, &mut joints);
        Bounds::of(self.corners().map(|corner| {
            let (position, binding) = (self.position(corner), self.bindings[corner as usize]);
            let posed = blended(&joints, binding).transform_point3(position);
            if is_sane(posed.into()) { posed } else { position }
        }))
    }

    /// A box that the animation stays within.
    pub(super) fn moving_bounds(&self) -> Bounds {
        const POSES: u16 = 128;
        let Some(rig) = &self.rig else { return Bounds::EMPTY };
        let mut moved_by = vec![Bounds::EMPTY; rig.joints.len()];
        for corner in self.corners() {
            let Binding { joints, weights } = self.bindings[corner as usize];
            for (joint, _) in joints.into_iter().zip(weights).filter(|(_, weight)| *weight > 0) {
                let bounds = &mut moved_by[usize::from(joint)];
                *bounds = bounds.with(self.position(corner));
            }
        }
        let mut all = moved_by.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let mut joints = Vec::new();
        for pose in 0..=POSES {
            joints.clear();
            rig.pose(Some(rig.duration_s * f32::from(pose) / f32::from(POSES)), &mut joints);
            let boxes = moved_by.iter().zip(&joints).map(|(bounds, joint)| bounds.moved(joint));
            let boxes = boxes.filter(|it| is_sane(it.min.into()) && is_sane(it.max.into()));
            all = boxes.fold(all, Bounds::union);
        }
        // For what happens between those poses.
        all.grown(0.1 * all.size().max_element())
    }

    /// With the coarser levels and the collider.
    pub(super) fn likely_mesh_bytes(&self) -> usize {
        2 * (size_of_val(&self.vertices[..]) + size_of_val(&self.triangles[..]))
    }
}
