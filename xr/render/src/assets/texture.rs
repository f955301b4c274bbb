//! A texture, filled some rows at a time, and its mipmaps.

use ash::vk::{self, ImageLayout, ImageUsageFlags};
use tulgey_scene::{AssetCopy, Texels, Texture, TextureData};

use super::Upload;
use crate::device::Device;
use crate::error::Result;
use crate::layouts::Set;
use crate::memory::{Image, ImageSpec, Use, color_layers, extent, transition};

pub(super) struct GpuTexture {
    pub set: Set,
    pub image: Image,
    rows_filled: u32,
    pub source: AssetCopy<TextureData>,
}

fn levels([width, height]: [u32; 2]) -> u32 {
    width.max(height).ilog2() + 1
}

impl GpuTexture {
    pub(super) fn new(texture: &Texture, upload: &Upload<'_>) -> Result<Self> {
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
        let levels = levels(data.size);
        let spec = ImageSpec { levels, swizzle, ..ImageSpec::new(format, data.size, usage) };
        let image = Image::new(upload.device, &spec)?;
        let set = upload.layouts.texture_set(*image.view)?;
        let uses = [Use::Nothing, Use::CopyTo];
        // SAFETY: the frame is recording, and the image is new.
        unsafe { transition(upload.device, upload.frame.commands, *image.raw, 0..levels, uses) };
        Ok(Self { set, image, rows_filled: 0, source: texture.copy() })
    }

    /// Copies as much of the rest as the ration allows, and says whether it is now whole.
    pub(super) fn fill(&mut self, texture: &Texture, upload: &mut Upload<'_>) -> Result<bool> {
        let &TextureData { size: [width, height], ref bytes, .. } = texture.data();
        let (first, row_bytes) = (self.rows_filled as usize, bytes.len() / height as usize);
        let rows = (height as usize - first).min(upload.ration.div_ceil(row_bytes));
        if rows > 0 {
            let staged = upload.stage(&bytes[first * row_bytes..][..rows * row_bytes])?;
            let region = [vk::BufferImageCopy::default()
                .image_subresource(color_layers(0, 1))
                .image_offset(vk::Offset3D { x: 0, y: first as i32, z: 0 })
                .image_extent(extent([width, rows as u32]).into())];
            let (device, commands, image) = (upload.device, upload.frame.commands, *self.image.raw);
            let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
            self.rows_filled += rows as u32;
            // SAFETY: the frame is recording, and the rows lie in the image, which `new` made ready
            // for them. The last of them fills the first level.
            unsafe {
                device.raw.cmd_copy_buffer_to_image(commands, staged, image, layout, &region);
                if self.rows_filled == height {
                    make_levels(device, commands, image, [width, height]);
                    self.source.complete();
                }
            }
        }
        Ok(self.rows_filled == height)
    }
}

/// Makes each level but the first from the one before.
///
/// # Safety
/// `commands` must be recording, and all of `image`, which has this size, be ready to be copied to.
unsafe fn make_levels(
    device: &Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    size: [u32; 2],
) {
    let (from, to) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::TRANSFER_DST_OPTIMAL);
    let corners = |level: u32| {
        let [x, y] = size.map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
    };
    // SAFETY: the caller's promise. Each level is written before it is read.
    unsafe {
        for level in 0..levels(size) {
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
        transition(device, commands, image, 0..levels(size), [Use::CopyFrom, Use::Sample]);
    }
}
