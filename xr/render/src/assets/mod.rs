//! The GPU's copies of meshes, clusters, textures and finishes.
//!
//! What a frame draws is uploaded at once. What is only coming is uploaded a ration a frame, so
//! that no import holds up a frame.

mod cluster;
mod finish;
mod mesh;
mod texture;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags};
use gpu_allocator::MemoryLocation;
use tulgey_scene::{AssetId, Batch, Finish, Mesh, Model, Texels, Texture};

use crate::device::Device;
use crate::error::Result;
use crate::frame::Frame;
use crate::layouts::Layouts;
use crate::memory::{Buffer, finish_copies};
use crate::plan::Request;
use cluster::GpuCluster;
use finish::GpuFinish;
pub(crate) use mesh::GpuMesh;
use texture::GpuTexture;

/// A fraction of a millisecond of copying, and enough for one tile of a live screen.
const BYTES_A_FRAME: usize = 1200 << 10;
/// What making a buffer, an image or a set costs, as bytes that could be copied in that time.
const BYTES_AN_ASSET: usize = 48 << 10;

/// One frame's uploads.
struct Upload<'a> {
    device: &'a Rc<Device>,
    frame: &'a mut Frame,
    layouts: &'a Layouts,
    /// How many more bytes it may copy.
    ration: usize,
    has_copied_meshes: bool,
}

impl Upload<'_> {
    fn spend(&mut self, bytes: usize) {
        self.ration = self.ration.saturating_sub(bytes);
    }

    /// A buffer to copy from, which lasts until the frame is finished.
    fn stage(&mut self, bytes: &[u8]) -> Result<vk::Buffer> {
        let usage = BufferUsageFlags::TRANSFER_SRC;
        let mut buffer = Buffer::new(self.device, bytes.len(), usage, MemoryLocation::CpuToGpu)?;
        buffer.bytes().copy_from_slice(bytes);
        let raw = *buffer.raw;
        self.frame.retire(buffer);
        self.spend(bytes.len());
        Ok(raw)
    }
}

pub(crate) struct Assets {
    meshes: HashMap<AssetId, GpuMesh>,
    clusters: HashMap<AssetId, GpuCluster>,
    textures: HashMap<AssetId, GpuTexture>,
    finishes: HashMap<AssetId, GpuFinish>,
    /// Stands in where a model has no texture.
    white: Texture,
    device: Rc<Device>,
}

impl Assets {
    pub(crate) fn new(device: &Rc<Device>) -> Self {
        let (meshes, clusters, textures, finishes) = Default::default();
        let white = Texture::new([1, 1], Texels::Alpha, vec![255]);
        Self { meshes, clusters, textures, finishes, white, device: Rc::clone(device) }
    }

    pub(crate) fn count(&self) -> usize {
        self.meshes.len() + self.textures.keys().filter(|id| **id != self.white.id()).count()
    }

    pub(crate) fn mesh(&self, id: AssetId) -> &GpuMesh {
        &self.meshes[&id]
    }

    pub(crate) fn cluster(&self, id: AssetId) -> vk::Buffer {
        *self.clusters[&id].buffer.raw
    }

    pub(crate) fn texture_set(&self, id: Option<AssetId>) -> vk::DescriptorSet {
        self.textures[&id.unwrap_or(self.white.id())].set.raw
    }

    pub(crate) fn finish_set(&self, id: AssetId) -> vk::DescriptorSet {
        self.finishes[&id].set.raw
    }

    /// Retires what has been dropped, and records the upload of what is new in a begun frame.
    pub(crate) fn update(
        &mut self,
        request: &Request<'_>,
        frame: &mut Frame,
        layouts: &Layouts,
    ) -> Result<()> {
        self.meshes.extract_if(|_, mesh| mesh.source.is_dropped()).for_each(|m| frame.retire(m));
        self.clusters.extract_if(|_, c| c.source.is_dropped()).for_each(|c| frame.retire(c));
        self.finishes.extract_if(|_, f| f.source.is_dropped()).for_each(|f| frame.retire(f));
        self.textures.extract_if(|_, t| t.source.is_dropped()).for_each(|t| frame.retire(t));

        let device = &Rc::clone(&self.device);
        let upload =
            &mut Upload { device, frame, layouts, ration: usize::MAX, has_copied_meshes: false };
        self.add_texture(&self.white.clone(), upload)?;
        for batch in request.scene.overlay.iter().chain(request.scene.own.iter()) {
            self.add_batch(batch, upload)?;
        }
        for (_, pass, space) in request.passes() {
            for batch in space.batches.iter().chain(space.reflected.iter()) {
                self.add_batch(batch, upload)?;
            }
            if let Some(stencil) = &pass.stencil {
                self.add_mesh(&stencil.opening, upload)?;
            }
        }
        upload.ration = BYTES_A_FRAME;
        for model in &request.scene.coming {
            if upload.ration == 0 {
                break;
            }
            self.add_model(model, upload)?;
        }
        if upload.has_copied_meshes {
            let reads = vk::AccessFlags::VERTEX_ATTRIBUTE_READ | vk::AccessFlags::INDEX_READ;
            let stage = vk::PipelineStageFlags::VERTEX_INPUT;
            // SAFETY: the frame is recording, and no pass has begun.
            unsafe { finish_copies(device, upload.frame.commands, stage, reads) };
        }
        Ok(())
    }

    /// Forgets everything, because a frame that held uploads was never submitted.
    pub(crate) fn forget(&mut self, frame: &mut Frame) {
        use std::mem::take;
        frame.retire((take(&mut self.finishes), take(&mut self.meshes), take(&mut self.textures)));
        frame.retire(take(&mut self.clusters));
    }

    fn add_batch(&mut self, batch: &Batch, upload: &mut Upload<'_>) -> Result<()> {
        for cluster in &batch.clusters {
            if let Entry::Vacant(slot) = self.clusters.entry(cluster.id()) {
                slot.insert(GpuCluster::new(cluster, &batch.model, upload)?);
            }
        }
        self.add_model(&batch.model, upload)
    }

    fn add_model(&mut self, model: &Model, upload: &mut Upload<'_>) -> Result<()> {
        self.add_mesh(&model.mesh, upload)?;
        if let Some(texture) = &model.texture {
            self.add_texture(texture, upload)?;
        }
        model.material.finish().map_or(Ok(()), |finish| self.add_finish(finish, upload))
    }

    fn add_mesh(&mut self, mesh: &Mesh, upload: &mut Upload<'_>) -> Result<()> {
        match self.meshes.entry(mesh.id()) {
            Entry::Occupied(copy) => copy.into_mut().fill(mesh, upload),
            Entry::Vacant(_) if mesh.data().indices.is_empty() => Ok(()),
            Entry::Vacant(slot) => {
                upload.spend(BYTES_AN_ASSET);
                slot.insert(GpuMesh::new(mesh, upload.device)?).fill(mesh, upload)
            }
        }
    }

    /// Says whether all of it is there.
    fn add_texture(&mut self, texture: &Texture, upload: &mut Upload<'_>) -> Result<bool> {
        match self.textures.entry(texture.id()) {
            Entry::Occupied(copy) => copy.into_mut().fill(texture, upload),
            Entry::Vacant(slot) => {
                upload.spend(BYTES_AN_ASSET);
                slot.insert(GpuTexture::new(texture, upload)?).fill(texture, upload)
            }
        }
    }

    fn add_finish(&mut self, finish: &Finish, upload: &mut Upload<'_>) -> Result<()> {
        if self.finishes.contains_key(&finish.id()) {
            return Ok(());
        }
        let maps = finish.data().maps();
        for map in maps.into_iter().flatten() {
            if !self.add_texture(&map.texture, upload)? {
                return Ok(());
            }
        }
        let textures = maps.map(|map| map.map_or(&self.white, |map| &map.texture));
        let views = textures.map(|texture| *self.textures[&texture.id()].image.view);
        upload.spend(BYTES_AN_ASSET);
        self.finishes.insert(finish.id(), GpuFinish::new(finish, views, upload)?);
        Ok(())
    }
}
