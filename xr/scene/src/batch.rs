//! Things to draw, gathered so that all copies of a model take one draw.

use glam::{Affine3A, Vec3, Vec4};

use crate::{Asset, Color, Finish, Mesh, Texture};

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

/// Copies of one rigid model that stand still. A renderer keeps them, so that a frame pays for one
/// draw and nothing for each. They are seen or culled together.
pub type Cluster = Asset<ClusterData>;

#[derive(Debug)]
pub struct ClusterData {
    pub instances: Vec<Instance>,
    /// The least and the greatest corner of a box round them, in the space.
    pub bounds: [Vec3; 2],
}

impl Cluster {
    /// # Panics
    /// If there are no instances.
    pub fn new(instances: Vec<Instance>, bounds: [Vec3; 2]) -> Self {
        assert!(!instances.is_empty(), "a cluster has instances");
        Self::share(ClusterData { instances, bounds })
    }
}

#[derive(Clone, Debug)]
pub struct Batch {
    pub model: Model,
    /// They are drawn first, so an instance in the very same place takes the place of one of theirs.
    pub clusters: Vec<Cluster>,
    pub instances: Vec<Instance>,
}

impl Batch {
    fn is_empty(&self) -> bool {
        self.instances.is_empty() && self.clusters.is_empty()
    }
}

/// Instances by model. Refilling it with much the same things allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Batches {
    all: Vec<Batch>,
    /// The memory of those that have gone.
    spare: Vec<Vec<Instance>>,
}

impl Batches {
    pub fn add(&mut self, model: &Model, instance: Instance) {
        self.instances_mut(model).push(instance);
    }

    /// The list of a model's copies, for adding many with one search.
    pub fn instances_mut(&mut self, model: &Model) -> &mut Vec<Instance> {
        &mut self.batch_mut(model).instances
    }

    /// A cluster is only ever for one model.
    pub fn add_cluster(&mut self, model: &Model, cluster: &Cluster) {
        self.batch_mut(model).clusters.push(cluster.clone());
    }

    fn batch_mut(&mut self, model: &Model) -> &mut Batch {
        let index = self.all.iter().position(|batch| batch.model == *model).unwrap_or_else(|| {
            let instances = self.spare.pop().unwrap_or_default();
            self.all.push(Batch { model: model.clone(), clusters: Vec::new(), instances });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    /// Removes every instance, and lets go of the models that had none since the last time.
    pub fn clear(&mut self) {
        self.spare.extend(self.all.extract_if(.., |batch| batch.is_empty()).map(|it| it.instances));
        for batch in &mut self.all {
            batch.instances.clear();
            batch.clusters.clear();
        }
    }

    /// The batches that have something to draw.
    pub fn iter(&self) -> impl Iterator<Item = &Batch> {
        self.all.iter().filter(|it| !it.is_empty() && !it.model.mesh.data().indices.is_empty())
    }
}
