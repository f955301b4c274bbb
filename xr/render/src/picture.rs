//! Drawing offscreen and reading the pixels back.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use tulgey_scene::{Eye, Scene};

use crate::canvas::{Canvas, Layout};
use crate::error::{Error, Result};
use crate::memory::{
    Buffer, Image, ImageSpec, Use, color_layers, extent, finish_copies, transition,
};
use crate::plan::{Request, Stats};
use crate::renderer::Renderer;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// Of the whole picture, so twice an eye's width in stereo.
    pub width: u32,
    pub height: u32,
    /// sRGB, in rows from the top. It is opaque unless the scene is see-through, and then its
    /// colours were multiplied by alpha before they were encoded.
    pub rgba: Vec<u8>,
    pub stats: Stats,
}

impl Picture {
    /// The most pixels along either side of one eye's picture. Every Vulkan device allows it.
    pub const MAX_SIDE: u32 = 4096;
}

impl Renderer {
    /// Draws what one eye sees, and waits for it.
    pub fn picture(&mut self, scene: &Scene, eye: &Eye, size: [u32; 2]) -> Result<Picture> {
        self.offscreen(scene, [*eye; 2], 1, size)
    }

    /// Draws two eyes, in one pass where the driver can, and puts the first on the left. `size` is that of each.
    pub fn stereo_picture(
        &mut self,
        scene: &Scene,
        eyes: &[Eye; 2],
        size: [u32; 2],
    ) -> Result<Picture> {
        if self.device.abilities.has_sound_multiview {
            return self.offscreen(scene, *eyes, 2, size);
        }
        let [left, right] =
            [self.picture(scene, &eyes[0], size)?, self.picture(scene, &eyes[1], size)?];
        let rows = [&left, &right].map(|it| it.rgba.chunks(size[0] as usize * 4));
        let [lefts, rights] = rows;
        let rgba =
            lefts.zip(rights).flat_map(|(left, right)| [left, right]).flatten().copied().collect();
        let stats = Stats {
            draws: left.stats.draws.max(right.stats.draws),
            triangles: left.stats.triangles.max(right.stats.triangles),
        };
        Ok(Picture { width: 2 * size[0], height: size[1], rgba, stats })
    }

    fn offscreen(
        &mut self,
        scene: &Scene,
        eyes: [Eye; 2],
        views: u32,
        size: [u32; 2],
    ) -> Result<Picture> {
        if size.iter().any(|side| !(1..=Picture::MAX_SIDE).contains(side)) {
            return Err(Error::PictureSize(size[0], size[1]));
        }
        let device = Rc::clone(&self.device);
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC;
        let spec = ImageSpec { layers: views, ..ImageSpec::new(FORMAT, size, usage) };
        let image = Image::new(&device, &spec)?;
        let row_bytes = size[0] as usize * 4;
        let eye_bytes = row_bytes * size[1] as usize;
        let (len, usage) = (eye_bytes * views as usize, vk::BufferUsageFlags::TRANSFER_DST);
        let mut buffer = Buffer::new(&device, len, usage, MemoryLocation::GpuToCpu)?;
        let pass = self.main_pass(Layout { format: FORMAT, views, is_foveated: false })?;
        // SAFETY: the image was just made to match, and is dropped after the canvas.
        let canvas = unsafe { Canvas::new(&device, pass, &[*image.raw], &[], size) }?;

        let see_through = scene.see_through;
        let request = Request { scene, eyes, overlay: None, soft_shadows: true, see_through };
        let stats = self.draw(&request, (&canvas, 0), None, |commands| {
            let all = [vk::BufferImageCopy::default()
                .image_subresource(color_layers(0, views))
                .image_extent(extent(size).into())];
            let layout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
            let (host, read) = (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
            // SAFETY: the main pass has just drawn the image, and the buffer holds all its layers.
            unsafe {
                transition(&device, commands, *image.raw, 0..1, [Use::Draw, Use::CopyFrom]);
                device.raw.cmd_copy_image_to_buffer(
                    commands,
                    *image.raw,
                    layout,
                    *buffer.raw,
                    &all,
                );
                finish_copies(&device, commands, host, read);
            }
        })?;
        self.finish_last()?;

        let mut rgba = Vec::with_capacity(len);
        for row in (0..eye_bytes).step_by(row_bytes) {
            for eye in buffer.bytes().chunks_exact(eye_bytes) {
                rgba.extend_from_slice(&eye[row..row + row_bytes]);
            }
        }
        Ok(Picture { width: size[0] * views, height: size[1], rgba, stats })
    }
}
