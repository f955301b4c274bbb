//! Drawing in a desktop window.

use std::any::Any;
use std::ffi::CStr;
use std::rc::Rc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use tulgey_scene::{Eye, Scene};

use crate::canvas::{Canvas, FORMATS, Layout};
use crate::device::Device;
use crate::error::{Error, Result};
use crate::memory::{Use, extent, transition};
use crate::owned::Owned;
use crate::plan::{Request, Stats};
use crate::renderer::Renderer;

/// A hidden window may never be given an image, and the frame loop has other work to do.
const ACQUIRE_TIMEOUT_NS: u64 = 100_000_000;

/// The ways of presenting that never wait for the monitor. The first doesn't tear either.
const UNPACED: [vk::PresentModeKHR; 2] =
    [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];

struct Surface {
    raw: vk::SurfaceKHR,
    api: khr::surface::Instance,
    device: Rc<Device>,
    _window: Box<dyn Any>,
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a `WindowTarget` drops its swapchain first.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}

struct Swapchain {
    raw: vk::SwapchainKHR,
    api: khr::swapchain::Device,
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // SAFETY: its canvas is dropped first and waits for the GPU. The surface keeps the device.
        unsafe { self.api.destroy_swapchain(self.raw, None) };
    }
}

/// All that is made again when the window's size changes. The fields drop in this order.
struct Images {
    canvas: Canvas,
    swapchain: Swapchain,
    images: Vec<vk::Image>,
    /// One for each image, since only acquiring it again shows that its last present is over.
    drawn: Vec<Owned<vk::Semaphore>>,
    /// The window's size when these were made, which the surface may have overruled.
    asked: [u32; 2],
    acquire_timeout_ns: u64,
}

/// A window, ready to be drawn in. It keeps the window alive.
pub struct WindowTarget {
    images: Option<Images>,
    format: vk::SurfaceFormatKHR,
    mode: vk::PresentModeKHR,
    surface: Surface,
}

impl Renderer {
    /// `window` is usually an `Arc` of a winit window.
    pub fn window_target<W>(&mut self, window: W) -> Result<WindowTarget>
    where
        W: HasDisplayHandle + HasWindowHandle + 'static,
    {
        let device = &self.device;
        let instance = &device.instance;
        let window = Box::new(window);
        let refused = |error: raw_window_handle::HandleError| Error::Window(error.to_string());
        let display = window.display_handle().map_err(refused)?.as_raw();
        let handle = window.window_handle().map_err(refused)?.as_raw();
        let needed = ash_window::enumerate_required_extensions(display)?;
        // SAFETY: ash-window's names are static C strings.
        let enabled = |&name| instance.extensions.contains(&unsafe { CStr::from_ptr(name) });
        if !device.abilities.has_swapchain || !needed.iter().all(enabled) {
            return Err(Error::Window("it doesn't know this window system".into()));
        }
        // SAFETY: the extensions are enabled, and the surface keeps the window alive.
        let raw = unsafe {
            ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None)
        }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let surface = Surface { raw, api, device: Rc::clone(device), _window: window };

        let (api, family) = (&surface.api, device.abilities.queue_family);
        // SAFETY: the surface and the device belong to the same instance.
        if !unsafe { api.get_physical_device_surface_support(device.physical, family, raw) }? {
            return Err(Error::Window(format!("{} can't reach it", device.abilities.name)));
        }
        // SAFETY: as above, and the device supports the surface.
        let format = unsafe { api.get_physical_device_surface_formats(device.physical, raw) }?
            .into_iter()
            .filter(|offer| offer.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .find(|offer| FORMATS.contains(&offer.format))
            .ok_or_else(|| Error::Window("it offers no sRGB format".into()))?;
        Ok(WindowTarget { images: None, format, mode: vk::PresentModeKHR::FIFO, surface })
    }

    /// A target for a window beside a headset, which sets the pace. Drawing in it waits neither for
    /// the monitor nor for a hidden window: it skips the frame. A driver that can only present at
    /// the monitor's pace gives an error.
    pub fn mirror_target<W>(&mut self, window: W) -> Result<WindowTarget>
    where
        W: HasDisplayHandle + HasWindowHandle + 'static,
    {
        let mut target = self.window_target(window)?;
        let Surface { raw, api, device, .. } = &target.surface;
        // SAFETY: the device supports the surface.
        let offered =
            unsafe { api.get_physical_device_surface_present_modes(device.physical, *raw) }?;
        target.mode =
            (UNPACED.into_iter().find(|mode| offered.contains(mode))).ok_or_else(|| {
                Error::Window("it would hold the headset to the monitor's pace".into())
            })?;
        Ok(target)
    }

    /// Draws the scene and its overlay, and presents them. A window always has its sky.
    ///
    /// `size` is the window's size in pixels now. There is no frame, and no error, while the
    /// window is minimised, hidden or in the middle of being resized.
    pub fn draw_window(
        &mut self,
        target: &mut WindowTarget,
        size: [u32; 2],
        scene: &Scene,
        eye: &Eye,
    ) -> Result<Option<Stats>> {
        assert!(Rc::ptr_eq(&target.surface.device, &self.device), "another renderer's target");
        if size.contains(&0) {
            return Ok(None);
        }
        if target.images.as_ref().is_none_or(|images| images.asked != size) {
            // A surface has one swapchain at a time.
            target.images = None;
            target.images = self.window_images(target, size)?;
        }
        let Some(images) = &target.images else { return Ok(None) };
        match self.present(images, scene, eye) {
            Ok((stats, false)) => Ok(Some(stats)),
            Ok((stats, true)) => {
                target.images = None;
                Ok(Some(stats))
            }
            Err(Error::Vulkan(vk::Result::TIMEOUT | vk::Result::NOT_READY)) => Ok(None),
            Err(Error::Vulkan(vk::Result::ERROR_OUT_OF_DATE_KHR)) => {
                target.images = None;
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Also returns whether the swapchain should be made again.
    fn present(&mut self, images: &Images, scene: &Scene, eye: &Eye) -> Result<(Stats, bool)> {
        let Swapchain { raw, api } = &images.swapchain;
        let acquired = self.next_acquired()?;
        // SAFETY: the last frame that waited for this semaphore has finished.
        let (index, _) = unsafe {
            api.acquire_next_image(*raw, images.acquire_timeout_ns, acquired, vk::Fence::null())
        }?;
        let (image, drawn) = (images.images[index as usize], *images.drawn[index as usize]);

        let device = Rc::clone(&self.device);
        let (overlay, soft_shadows) = (Some(images.asked), !self.is_software());
        let request = Request { scene, eyes: [*eye; 2], overlay, soft_shadows, see_through: false };
        let canvas = (&images.canvas, index as usize);
        let stats = self.draw(&request, canvas, Some(drawn), |commands| {
            // SAFETY: the main pass has just drawn the image.
            unsafe { transition(&device, commands, image, 0..1, [Use::Draw, Use::Present]) };
        })?;

        let (waits, swapchains, indices) = ([drawn], [*raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image was acquired, and the frame that signals `drawn` has been submitted.
        let is_suboptimal = unsafe { api.queue_present(device.queue, &info) }?;
        Ok((stats, is_suboptimal))
    }

    fn window_images(&mut self, target: &WindowTarget, asked: [u32; 2]) -> Result<Option<Images>> {
        let layout = Layout { format: target.format.format, views: 1, is_foveated: false };
        let pass = self.main_pass(layout)?;
        let (device, surface) = (&self.device, &target.surface);
        // SAFETY: the device supports the surface.
        let limits = unsafe {
            surface.api.get_physical_device_surface_capabilities(device.physical, surface.raw)
        }?;
        let (least, most) = (limits.min_image_extent, limits.max_image_extent);
        let size = [
            asked[0].max(least.width).min(most.width),
            asked[1].max(least.height).min(most.height),
        ];
        if size.contains(&0) {
            return Ok(None);
        }
        let most_images = if limits.max_image_count == 0 { 3 } else { limits.max_image_count };
        let alpha = [vk::CompositeAlphaFlagsKHR::OPAQUE, vk::CompositeAlphaFlagsKHR::INHERIT]
            .into_iter()
            .find(|&mode| limits.supported_composite_alpha.contains(mode))
            .unwrap_or(vk::CompositeAlphaFlagsKHR::PRE_MULTIPLIED);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(most_images.min(3).max(limits.min_image_count))
            .image_format(target.format.format)
            .image_color_space(target.format.color_space)
            .image_extent(extent(size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(limits.current_transform)
            .composite_alpha(alpha)
            .present_mode(target.mode)
            .clipped(true);
        let api = khr::swapchain::Device::new(&device.instance.raw, &device.raw);
        // SAFETY: the request is within the surface's limits, and the surface has no swapchain.
        // `Images` drops the canvas before the swapchain that owns its images.
        unsafe {
            let swapchain = match api.create_swapchain(&info, None) {
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
                created => Swapchain { raw: created?, api },
            };
            let images = swapchain.api.get_swapchain_images(swapchain.raw)?;
            let semaphore = |_| Owned::new(device, &vk::SemaphoreCreateInfo::default());
            let drawn = images.iter().map(semaphore).collect::<Result<_>>()?;
            let canvas = Canvas::new(device, pass, &images, &[], size)?;
            let acquire_timeout_ns =
                if UNPACED.contains(&target.mode) { 0 } else { ACQUIRE_TIMEOUT_NS };
            Ok(Some(Images { canvas, swapchain, images, drawn, asked, acquire_timeout_ns }))
        }
    }
}
