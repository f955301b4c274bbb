//! Things to draw, gathered so that all copies of a model take one draw.

use glam::{Affine3A, Vec4};

use crate::{Color, Finish, Mesh, Texture};

/// How a surface is shaded. A pass draws the materials in this order, but for a blended finish,
/// which follows the sea.
#[derive(Clone, Debug, PartialEq)]
pub enum Material {
    /// Opaque, matt and one-sided, under the sun and the sky.
    Lit,
    /// An imported surface. Only fixed shadows fall on it.
    Finished(Finish),
    /// Unseen, but for its shadow: a coarse mesh casts that of a fine one.
    Silhouette,
    /// Level ground with a line at every metre of the space.
    Grid,
    /// Water with waves and surf. A vertex's `uv[0]` is the depth beneath it in metres.
    Sea,
    /// An unlit [`Mesh::square`] with rounded corners, which hides what is behind it.
    Panel,
    /// Unlit, two-sided and blended in the order added. It hides nothing that is drawn later.
    Unlit,
}

impl Material {
    pub fn finish(&self) -> Option<&Finish> {
        if let Self::Finished(finish) = self { Some(finish) } else { None }
    }
}

/// The shadow that a model casts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shadow {
    None,
    /// Drawn once for the whole space, and again only when the sun or a fixed caster changes.
    Fixed,
    /// Drawn in every frame, sharply, and only near the viewer.
    Moving,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub mesh: Mesh,
    pub material: Material,
    /// Multiplies the colour of a lit or unlit surface.
    pub texture: Option<Texture>,
    pub shadow: Shadow,
}

impl Model {
    pub fn new(mesh: Mesh, material: Material, shadow: Shadow) -> Self {
        Self { mesh, material, texture: None, shadow }
    }

    /// Whether it can be drawn without holding up the frame.
    pub fn is_uploaded(&self) -> bool {
        (self.mesh.is_uploaded() || self.mesh.data().indices.is_empty())
            && self.texture.as_ref().is_none_or(Texture::is_uploaded)
            && self.material.finish().is_none_or(Finish::is_uploaded)
    }
}

/// One copy of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// May scale each axis by its own positive factor.
    pub space_from_model: Affine3A,
    pub color: Color,
    /// Light that a lit surface gives off.
    pub glow: Color,
    /// The width of a mesh's bevels or the radius of a panel's corners, in the space's units.
    pub rounding: f32,
    /// The part of the texture that is used: left, top, width and height, from 0 to 1.
    pub region: [f32; 4],
    /// Where a jointed mesh's joints begin in [`Space::joints`](crate::Space::joints).
    pub first_joint: u32,
    /// Of a finish, only the points of the space for which `kept.dot(point.extend(1.0))` is
    /// positive are drawn. The back of a two-sided surface is marked as cut where that is under 0.05.
    pub kept: Vec4,
}

impl Instance {
    pub const fn new(space_from_model: Affine3A, color: Color) -> Self {
        let region = [0.0, 0.0, 1.0, 1.0];
        Self {
            space_from_model,
            color,
            glow: Color::BLACK,
            rounding: 0.0,
            region,
            first_joint: 0,
            kept: Vec4::W,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub model: Model,
    pub instances: Vec<Instance>,
}

/// Instances by model. Refilling it with much the same things allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Batches(Vec<Batch>);

impl Batches {
    pub fn add(&mut self, model: &Model, instance: Instance) {
        self.instances_mut(model).push(instance);
    }

    /// The list of a model's copies, for adding many with one search.
    pub fn instances_mut(&mut self, model: &Model) -> &mut Vec<Instance> {
        let index = self.0.iter().position(|batch| batch.model == *model).unwrap_or_else(|| {
            self.0.push(Batch { model: model.clone(), instances: Vec::new() });
            self.0.len() - 1
        });
        &mut self.0[index].instances
    }

    /// Removes every instance, and lets go of the models that had none since the last time.
    pub fn clear(&mut self) {
        self.0.retain(|batch| !batch.instances.is_empty());
        self.0.iter_mut().for_each(|batch| batch.instances.clear());
    }

    /// The batches that have something to draw.
    pub fn iter(&self) -> impl Iterator<Item = &Batch> {
        let drawn = |batch: &&Batch| {
            !batch.instances.is_empty() && !batch.model.mesh.data().indices.is_empty()
        };
        self.0.iter().filter(drawn)
    }
}
