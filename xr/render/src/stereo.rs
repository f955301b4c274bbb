//! Drawing both eyes into images that an XR runtime owns.

use ash::vk;
use glam::UVec2;
use tulgey_scene::{Eye, Scene};

use crate::canvas::{Canvas, FORMATS, Layout};
use crate::error::{Error, Result};
use crate::memory::extent;
use crate::plan::{Request, Stats};
use crate::renderer::Renderer;

/// A headset's swapchain, ready to be drawn in. Dropping it waits for the GPU.
pub struct StereoTarget(Canvas);

impl StereoTarget {
    /// The formats that the images may have, best first.
    pub const FORMATS: [vk::Format; 2] = FORMATS;
    /// Below this height, text can't be read.
    const LEAST_PIXELS: f32 = 600.0;

    /// Draws from now on in only this share of each side, round the middle, where foveation is finest.
    pub fn set_resolution(&mut self, share: f32) {
        let size = UVec2::from(self.0.size);
        let share = share.max(Self::LEAST_PIXELS / size.y as f32).min(1.0);
        let margin = (size.as_vec2() * (1.0 - share) / 2.0).as_uvec2();
        let offset = vk::Offset2D { x: margin.x as i32, y: margin.y as i32 };
        self.0.used = vk::Rect2D { offset, extent: extent((size - 2 * margin).into()) };
    }

    /// The part of each image that is drawn in.
    pub fn used(&self) -> vk::Rect2D {
        self.0.used
    }
}

impl Renderer {
    /// Whether the provider has fragment density maps, and the device can use them.
    pub fn takes_density_maps(&self) -> bool {
        self.device.abilities.has_density_maps
    }

    /// # Safety
    /// The images must belong to this renderer's device, have this format and size, two layers,
    /// one sample and colour attachment usage, and outlive the target. So must the density maps,
    /// which are one for each image and suited to it, in `FRAGMENT_DENSITY_MAP_OPTIMAL_EXT`, and
    /// only for a renderer that [takes them](Self::takes_density_maps).
    pub unsafe fn stereo_target(
        &mut self,
        images: &[vk::Image],
        density_maps: Option<&[vk::Image]>,
        format: vk::Format,
        size: [u32; 2],
    ) -> Result<StereoTarget> {
        if !FORMATS.contains(&format) {
            return Err(Error::Provider(format!("its images are {format:?}, not 8-bit sRGB")));
        }
        let pass =
            self.main_pass(Layout { format, views: 2, is_foveated: density_maps.is_some() })?;
        // SAFETY: the caller's promise.
        unsafe { Canvas::new(&self.device, pass, images, density_maps.unwrap_or_default(), size) }
            .map(StereoTarget)
    }

    /// Draws the left eye in layer 0 and the right in layer 1, and submits without waiting.
    ///
    /// Call it between waiting for the image and releasing it. The image is left in
    /// `COLOR_ATTACHMENT_OPTIMAL`, as OpenXR asks. With `see_through` there is no sky, and alpha is
    /// premultiplied.
    pub fn draw_stereo(
        &mut self,
        target: &StereoTarget,
        image: usize,
        scene: &Scene,
        eyes: &[Eye; 2],
        see_through: bool,
    ) -> Result<Stats> {
        let soft_shadows = !self.is_software();
        let request = Request { scene, eyes: *eyes, overlay: None, soft_shadows, see_through };
        self.draw(&request, (&target.0, image), None, |_| {})
    }
}
