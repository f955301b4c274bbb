//! A model as a tree of chunks. The leaves hold the file's own triangles, and every other chunk a
//! simpler version of its children.

mod bounds;
mod bvh;
mod choose;
mod chunk;
mod collider;
mod draft;
mod palette;
mod rig;
mod simplify;
mod soup;
mod split;
mod textures;

use glam::{Affine3A, Vec3};

use crate::{Allowance, Error, Warnings};
use bounds::Bounds;
pub use choose::{Budget, Sighting, choose};
pub use chunk::{Chunk, Part};
use collider::Collider;
pub use collider::Hit;
use palette::Palette;
pub(crate) use palette::encoded;
pub use rig::MAX_JOINTS;
pub(crate) use rig::{Bone, Easing, Joint, Local, Rig, Track, blended};
pub use soup::MAX_TRIANGLES;
pub(crate) use soup::{Image, MAX_MATERIALS, Material, STILL, Slot, Soup, Swatch, Triangle, WHITE};
pub(crate) use soup::{check_triangles, check_vertices};

/// Everything is in the file's own units and axes.
#[derive(Debug)]
pub struct Model {
    root: Chunk,
    collider: Box<Collider>,
    rig: Option<Rig>,
    triangles: u64,
    bounds: Bounds,
    metres_per_unit: f32,
    is_z_up: bool,
    memory_bytes: usize,
}

impl Model {
    pub(crate) fn new(
        mut soup: Soup,
        allowance: Allowance,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let triangles = soup.triangles.len() as u64;
        soup.clean(warnings)?;
        let bounds = soup.rest_bounds();
        let rig_bytes = soup.rig.as_ref().map_or(0, Rig::memory_bytes);
        let room_bytes = allowance.memory_bytes.saturating_sub(rig_bytes);
        // Textures get what the meshes leave, but at least half.
        let texture_bytes = room_bytes - soup.likely_mesh_bytes().min(room_bytes / 2);
        let palette = Palette::new(&mut soup, texture_bytes, warnings);

        let mut root = chunk::tree(&soup, &palette);
        let Soup { rig, metres_per_unit, is_z_up, .. } = { soup };
        if root.fit(room_bytes.saturating_sub(palette.memory_bytes())) {
            warnings.add("The finest detail is left out, to fit this device's memory.");
        }
        let collider = Box::new(Collider::new(&root));
        let memory_bytes =
            root.memory_bytes() + collider.memory_bytes() + palette.memory_bytes() + rig_bytes;
        Ok(Self { root, collider, rig, triangles, bounds, metres_per_unit, is_z_up, memory_bytes })
    }

    /// The file's own count, with every copy of a mesh counted.
    pub fn triangles(&self) -> u64 {
        self.triangles
    }

    /// The least and greatest corners, in the rest pose.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.bounds.into()
    }

    /// The format's rule, or a guess where it has none.
    pub fn metres_per_unit(&self) -> f32 {
        self.metres_per_unit
    }

    /// Otherwise +y is up.
    pub fn is_z_up(&self) -> bool {
        self.is_z_up
    }

    /// Meets either side of the finest triangles that were kept, ignoring any animation.
    /// Distances are in the model's units, whatever the length of `direction`.
    pub fn cast(&self, origin: Vec3, direction: Vec3, max_distance: f32) -> Option<Hit> {
        let direction = direction.try_normalize().filter(|_| origin.is_finite())?;
        self.collider.cast(origin, direction, max_distance)
    }

    /// The length of the animation, if there is one.
    pub fn duration_s(&self) -> Option<f32> {
        self.rig.as_ref().map(|rig| rig.duration_s)
    }

    /// Appends the joints that the meshes' bindings count: at most [`MAX_JOINTS`], and none for a
    /// still model. The animation loops.
    pub fn joints_at(&self, time_s: f64, joints: &mut Vec<Affine3A>) {
        if let Some(rig) = &self.rig {
            rig.pose(Some(time_s.rem_euclid(rig.duration_s.into()) as f32), joints);
        }
    }

    /// The finest triangles that were kept, in the rest pose.
    pub fn at_rest(&self) -> impl Iterator<Item = Part> {
        let mut joints = Vec::new();
        self.rig.iter().for_each(|rig| rig.pose(None, &mut joints));
        self.finest().into_iter().flat_map(Chunk::parts).map(move |part| part.posed(&joints))
    }

    pub(crate) fn finest(&self) -> Vec<&Chunk> {
        self.root.finest()
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.memory_bytes
    }
}
