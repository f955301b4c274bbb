//! Drawing both eyes into images that an XR runtime owns.

use ash::vk;
use tulgey_scene::{Eye, Scene};

use crate::canvas::{Canvas, FORMATS};
use crate::error::{Error, Result};
use crate::plan::{Request, Stats};
use crate::renderer::Renderer;

/// A headset's swapchain, ready to be drawn in. Dropping it waits for the GPU.
pub struct StereoTarget(Canvas);

impl StereoTarget {
    /// The formats that the images may have, best first.
    pub const FORMATS: [vk::Format; 2] = FORMATS;
}

impl Renderer {
    /// # Safety
    /// The images must belong to this renderer's device, have this format and size, two layers,
    /// one sample and colour attachment usage, and outlive the target.
    pub unsafe fn stereo_target(
        &mut self,
        images: &[vk::Image],
        format: vk::Format,
        size: [u32; 2],
    ) -> Result<StereoTarget> {
        if !FORMATS.contains(&format) {
            return Err(Error::Provider(format!("its images are {format:?}, not 8-bit sRGB")));
        }
        let pass = self.main_pass(format, 2)?;
        // SAFETY: the caller's promise.
        unsafe { Canvas::new(&self.device, pass, images, size) }.map(StereoTarget)
    }

    /// Draws the left eye in layer 0 and the right in layer 1, and submits without waiting.
    ///
    /// Call it between waiting for the image and releasing it. The image is left in
    /// `COLOR_ATTACHMENT_OPTIMAL`, as OpenXR asks.
    pub fn draw_stereo(
        &mut self,
        target: &StereoTarget,
        image: usize,
        scene: &Scene,
        eyes: &[Eye; 2],
    ) -> Result<Stats> {
        let soft_shadows = !self.is_software();
        let request = Request { scene, eyes: *eyes, overlay: None, soft_shadows };
        self.draw(&request, (&target.0, image), None, |_| {})
    }
}
