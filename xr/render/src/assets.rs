//! The GPU's copies of meshes and textures.

use std::collections::HashMap;
use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags, ImageLayout, ImageUsageFlags};
use gpu_allocator::MemoryLocation;
use tulgey_scene::{AssetId, AssetWatch, Batches, Mesh, MeshData, Texels, Texture, TextureData};

use crate::device::Device;
use crate::error::Result;
use crate::frame::Frame;
use crate::layouts::{Layouts, Set};
use crate::memory::{
    Buffer, Image, ImageSpec, Use, color_layers, extent, finish_copies, transition,
};
use crate::plan::Request;

pub(crate) struct GpuMesh {
    /// The vertices, followed by the indices.
    pub buffer: Buffer,
    pub indices_at: u64,
    pub index_count: u32,
    source: AssetWatch<MeshData>,
}

struct GpuTexture {
    set: Set,
    _image: Image,
    source: AssetWatch<TextureData>,
}

pub(crate) struct Assets {
    meshes: HashMap<AssetId, GpuMesh>,
    textures: HashMap<AssetId, GpuTexture>,
    /// Stands in where a model has no texture.
    white: Texture,
    device: Rc<Device>,
}

impl Assets {
    pub(crate) fn new(device: &Rc<Device>) -> Self {
        Self {
            meshes: HashMap::new(),
            textures: HashMap::new(),
            white: Texture::new([1, 1], Texels::Alpha, vec![255]),
            device: Rc::clone(device),
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.meshes.len() + self.textures.keys().filter(|id| **id != self.white.id()).count()
    }

    pub(crate) fn mesh(&self, id: AssetId) -> &GpuMesh {
        &self.meshes[&id]
    }

    pub(crate) fn texture_set(&self, id: Option<AssetId>) -> vk::DescriptorSet {
        self.textures[&id.unwrap_or(self.white.id())].set.raw
    }

    /// Retires what has been dropped, and records the upload of what is new in a begun frame.
    pub(crate) fn update(
        &mut self,
        request: &Request<'_>,
        frame: &mut Frame,
        layouts: &Layouts,
    ) -> Result<()> {
        self.meshes.extract_if(|_, mesh| mesh.source.is_dropped()).for_each(|m| frame.retire(m));
        self.textures.extract_if(|_, t| t.source.is_dropped()).for_each(|t| frame.retire(t));

        let known_meshes = self.meshes.len();
        self.add_texture(&self.white.clone(), frame, layouts)?;
        self.add_batches(&request.scene.overlay, frame, layouts)?;
        for (_, pass, space) in request.passes() {
            self.add_batches(&space.batches, frame, layouts)?;
            if let Some(stencil) = &pass.stencil {
                self.add_mesh(&stencil.opening, frame)?;
            }
        }
        if self.meshes.len() > known_meshes {
            let reads = vk::AccessFlags::VERTEX_ATTRIBUTE_READ | vk::AccessFlags::INDEX_READ;
            let stage = vk::PipelineStageFlags::VERTEX_INPUT;
            // SAFETY: the frame is recording, and no pass has begun.
            unsafe { finish_copies(&self.device, frame.commands, stage, reads) };
        }
        Ok(())
    }

    /// Forgets everything, because a frame that held uploads was never submitted.
    pub(crate) fn forget(&mut self, frame: &mut Frame) {
        frame.retire((std::mem::take(&mut self.meshes), std::mem::take(&mut self.textures)));
    }

    fn add_batches(&mut self, all: &Batches, frame: &mut Frame, layouts: &Layouts) -> Result<()> {
        for batch in all.iter() {
            self.add_mesh(&batch.model.mesh, frame)?;
            if let Some(texture) = &batch.model.texture {
                self.add_texture(texture, frame, layouts)?;
            }
        }
        Ok(())
    }

    fn stage(&self, parts: &[&[u8]]) -> Result<Buffer> {
        let len = parts.iter().map(|part| part.len()).sum();
        let usage = BufferUsageFlags::TRANSFER_SRC;
        let mut buffer = Buffer::new(&self.device, len, usage, MemoryLocation::CpuToGpu)?;
        let mut at = 0;
        for part in parts {
            buffer.bytes()[at..at + part.len()].copy_from_slice(part);
            at += part.len();
        }
        Ok(buffer)
    }

    fn add_mesh(&mut self, mesh: &Mesh, frame: &mut Frame) -> Result<()> {
        let data = mesh.data();
        if data.indices.is_empty() || self.meshes.contains_key(&mesh.id()) {
            return Ok(());
        }
        let vertices: &[u8] = bytemuck::cast_slice(&data.vertices);
        let staged = self.stage(&[vertices, bytemuck::cast_slice(&data.indices)])?;
        let usage = BufferUsageFlags::VERTEX_BUFFER
            | BufferUsageFlags::INDEX_BUFFER
            | BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(&self.device, staged.len, usage, MemoryLocation::GpuOnly)?;
        let all = [vk::BufferCopy::default().size(staged.len as u64)];
        // SAFETY: the frame is recording, and both buffers have this size and outlive it.
        unsafe { self.device.raw.cmd_copy_buffer(frame.commands, *staged.raw, *buffer.raw, &all) };
        frame.retire(staged);
        let (indices_at, index_count) = (vertices.len() as u64, data.indices.len() as u32);
        let copy = GpuMesh { buffer, indices_at, index_count, source: mesh.watch() };
        self.meshes.insert(mesh.id(), copy);
        Ok(())
    }

    fn add_texture(
        &mut self,
        texture: &Texture,
        frame: &mut Frame,
        layouts: &Layouts,
    ) -> Result<()> {
        if self.textures.contains_key(&texture.id()) {
            return Ok(());
        }
        let data = texture.data();
        let (format, swizzle) = match data.texels {
            Texels::Rgba => (vk::Format::R8G8B8A8_SRGB, vk::ComponentMapping::default()),
            Texels::Linear => (vk::Format::R8G8B8A8_UNORM, vk::ComponentMapping::default()),
            Texels::Alpha => {
                let (one, a) = (vk::ComponentSwizzle::ONE, vk::ComponentSwizzle::R);
                (vk::Format::R8_UNORM, vk::ComponentMapping { r: one, g: one, b: one, a })
            }
        };
        let usage = ImageUsageFlags::SAMPLED
            | ImageUsageFlags::TRANSFER_SRC
            | ImageUsageFlags::TRANSFER_DST;
        let levels = data.size[0].max(data.size[1]).ilog2() + 1;
        let spec = ImageSpec { levels, swizzle, ..ImageSpec::new(format, data.size, usage) };
        let image = Image::new(&self.device, &spec)?;
        let set = layouts.texture_set(*image.view)?;
        let staged = self.stage(&[&data.bytes])?;
        // SAFETY: the frame is recording, a `Texture`'s bytes fill its size, and both are kept.
        unsafe { fill_levels(&self.device, frame.commands, *staged.raw, *image.raw, &spec) };
        frame.retire(staged);
        let copy = GpuTexture { set, _image: image, source: texture.watch() };
        self.textures.insert(texture.id(), copy);
        Ok(())
    }
}

/// Copies the first level from `source`, and makes each of the others from the one before.
///
/// # Safety
/// `commands` must be recording, `image` must be new and as `spec` says, and `source` must fill it.
unsafe fn fill_levels(
    device: &Device,
    commands: vk::CommandBuffer,
    source: vk::Buffer,
    image: vk::Image,
    spec: &ImageSpec,
) {
    let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
    let corners = |level: u32| {
        let [x, y] = spec.size.map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
    };
    let first = vk::BufferImageCopy::default()
        .image_subresource(color_layers(0, 1))
        .image_extent(extent(spec.size).into());
    // SAFETY: the caller's promise. Each level is written before it is read.
    unsafe {
        transition(device, commands, image, 0..spec.levels, [Use::Nothing, Use::CopyTo]);
        device.raw.cmd_copy_buffer_to_image(commands, source, image, to, &[first]);
        for level in 0..spec.levels {
            if level > 0 {
                let blit = [vk::ImageBlit::default()
                    .src_subresource(color_layers(level - 1, 1))
                    .src_offsets(corners(level - 1))
                    .dst_subresource(color_layers(level, 1))
                    .dst_offsets(corners(level))];
                let filter = vk::Filter::LINEAR;
                device.raw.cmd_blit_image(commands, image, from, image, to, &blit, filter);
            }
            transition(device, commands, image, level..level + 1, [Use::CopyTo, Use::CopyFrom]);
        }
        transition(device, commands, image, 0..spec.levels, [Use::CopyFrom, Use::Sample]);
    }
}
