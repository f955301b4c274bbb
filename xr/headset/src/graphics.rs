//! Where OpenXR meets Vulkan: the device, the session on it, and the swapchain.

use std::ptr::{null, null_mut};

use ash::vk::{self, Handle};
use openxr::{self as xr, sys::platform::VkGetInstanceProcAddr};
use tulgey_render::{Error as RenderError, Provider, Renderer, Stats, StereoTarget};
use tulgey_scene::{Eye, Fov, Scene};

use crate::error::checked;
use crate::runtime::Runtime;
use crate::{Error, foveation, space};

pub(crate) const STEREO: xr::ViewConfigurationType = xr::ViewConfigurationType::PRIMARY_STEREO;

pub(crate) type Session = xr::Session<xr::Vulkan>;

/// A renderer on the graphics card that the headset is plugged into.
pub(crate) fn renderer(runtime: &Runtime) -> Result<Renderer, Error> {
    // OpenXR refuses a session to anyone who hasn't asked this.
    let needs = runtime.instance.graphics_requirements::<xr::Vulkan>(runtime.system)?;
    let least = needs.min_api_version_supported;
    if (least.major(), least.minor()) > (1, 1) {
        return Err(Error::Unsuitable);
    }
    Ok(Renderer::with_provider(runtime)?)
}

/// # Safety
///
/// `renderer` must come from [`renderer`] for this runtime, and outlive the session and all that
/// is made from it.
pub(crate) unsafe fn session(
    runtime: &Runtime,
    renderer: &Renderer,
) -> xr::Result<(Session, xr::FrameWaiter, xr::FrameStream<xr::Vulkan>)> {
    let handles = renderer.handles();
    let info = xr::vulkan::SessionCreateInfo {
        instance: handles.instance.as_raw() as _,
        physical_device: handles.physical_device.as_raw() as _,
        device: handles.device.as_raw() as _,
        queue_family_index: handles.queue_family,
        queue_index: handles.queue_index,
    };
    // SAFETY: the runtime made these handles, and the caller keeps them alive.
    unsafe { runtime.instance.create_session(runtime.system, &info) }
}

fn get_instance_proc_addr(entry: &ash::Entry) -> VkGetInstanceProcAddr {
    let function = entry.static_fn().get_instance_proc_addr;
    // SAFETY: both types describe `vkGetInstanceProcAddr`.
    unsafe { std::mem::transmute::<vk::PFN_vkGetInstanceProcAddr, VkGetInstanceProcAddr>(function) }
}

fn refused(result: xr::sys::Result) -> RenderError {
    RenderError::Provider(result.to_string())
}

fn vulkan_failed(result: i32) -> RenderError {
    match vk::Result::from_raw(result) {
        vk::Result::ERROR_INCOMPATIBLE_DRIVER => RenderError::NoDriver,
        other => other.into(),
    }
}

// SAFETY: XR_KHR_vulkan_enable2 passes each request on to Vulkan, adding only what it needs itself.
unsafe impl Provider for Runtime {
    fn has_density_maps(&self) -> bool {
        self.foveates
    }

    fn create_instance(
        &self,
        entry: &ash::Entry,
        info: &vk::InstanceCreateInfo<'_>,
    ) -> Result<vk::Instance, RenderError> {
        let (loader, info) = (get_instance_proc_addr(entry), std::ptr::from_ref(info).cast());
        // SAFETY: the renderer gives a loaded Vulkan and a valid `info`.
        let made = unsafe { self.instance.create_vulkan_instance(self.system, loader, info) };
        Ok(vk::Instance::from_raw(made.map_err(refused)?.map_err(vulkan_failed)? as u64))
    }

    fn physical_device(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice, RenderError> {
        // SAFETY: the instance is alive, and came from `create_instance`.
        let found = unsafe {
            self.instance.vulkan_graphics_device(self.system, instance.handle().as_raw() as _)
        };
        Ok(vk::PhysicalDevice::from_raw(found.map_err(refused)? as u64))
    }

    fn create_device(
        &self,
        entry: &ash::Entry,
        _: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Result<vk::Device, RenderError> {
        let (loader, info) = (get_instance_proc_addr(entry), std::ptr::from_ref(info).cast());
        let physical_device = physical_device.as_raw() as _;
        // SAFETY: the renderer gives the device that `physical_device` chose, and a valid `info`.
        let made = unsafe {
            self.instance.create_vulkan_device(self.system, loader, physical_device, info)
        };
        Ok(vk::Device::from_raw(made.map_err(refused)?.map_err(vulkan_failed)? as u64))
    }
}

/// Both eyes, if it is known where they are. The openxr crate's own call allocates.
pub(crate) fn locate_views(
    session: &Session,
    time: xr::Time,
    space: &xr::Space,
) -> xr::Result<Option<[xr::View; 2]>> {
    use xr::sys::{View, ViewLocateInfo, ViewState};
    let info = ViewLocateInfo {
        ty: ViewLocateInfo::TYPE,
        next: null(),
        view_configuration_type: STEREO,
        display_time: time,
        space: space.as_raw(),
    };
    let mut state = ViewState {
        ty: ViewState::TYPE,
        next: null_mut(),
        view_state_flags: xr::ViewStateFlags::EMPTY,
    };
    let empty = View {
        ty: View::TYPE,
        next: null_mut(),
        pose: xr::Posef::IDENTITY,
        fov: xr::Fovf::default(),
    };
    let (mut views, mut count, locate) = ([empty; 2], 0, session.instance().fp().locate_views);
    // SAFETY: the session and the space are alive, and there is room for as many views as are asked for.
    checked(unsafe {
        locate(session.as_raw(), &info, &mut state, 2, &mut count, views.as_mut_ptr())
    })?;
    let known = xr::ViewStateFlags::POSITION_VALID | xr::ViewStateFlags::ORIENTATION_VALID;
    let views = views.map(|View { pose, fov, .. }| xr::View { pose, fov });
    Ok((count == 2 && state.view_state_flags.contains(known)).then_some(views))
}

pub(crate) fn eye(view: &xr::View) -> Eye {
    let xr::Fovf { angle_left: left, angle_right: right, angle_up: up, angle_down: down } =
        view.fov;
    Eye { stage_from_eye: space::pose(view.pose), fov: Fov { left, right, up, down } }
}

/// Images with a layer for each eye.
pub(crate) struct Swapchain {
    /// First, because it has to be dropped while the images still exist.
    pub(crate) target: StereoTarget,
    images: xr::Swapchain<xr::Vulkan>,
}

impl Swapchain {
    /// # Safety
    ///
    /// `session` must have been made for `renderer`.
    pub(crate) unsafe fn new(
        runtime: &Runtime,
        session: &Session,
        renderer: &mut Renderer,
    ) -> Result<Self, Error> {
        let views = runtime.instance.enumerate_view_configuration_views(runtime.system, STEREO)?;
        let [left, right] = views[..] else { return Err(Error::Unsuitable) };
        let width = left.recommended_image_rect_width.max(right.recommended_image_rect_width);
        let height = left.recommended_image_rect_height.max(right.recommended_image_rect_height);

        // The runtime's own first choice may not be sRGB, which would wash the colours out.
        let offered = session.enumerate_swapchain_formats()?;
        let is_offered = |format: &vk::Format| offered.contains(&(format.as_raw() as u32));
        let format = StereoTarget::FORMATS.into_iter().find(is_offered).ok_or(Error::Unsuitable)?;
        let info = xr::SwapchainCreateInfo {
            create_flags: xr::SwapchainCreateFlags::EMPTY,
            usage_flags: xr::SwapchainUsageFlags::COLOR_ATTACHMENT
                | xr::SwapchainUsageFlags::SAMPLED,
            format: format.as_raw() as u32,
            sample_count: 1,
            width,
            height,
            face_count: 1,
            array_size: 2,
            mip_count: 1,
        };
        let foveated = renderer.takes_density_maps().then(|| foveation::swapchain(session, &info));
        let (images, maps) = match foveated {
            Some(Ok((images, maps))) => (images, Some(maps)),
            refused => {
                if let Some(Err(error)) = refused {
                    log::warn!("The runtime refused foveation: {error}.");
                }
                (session.create_swapchain(&info)?, None)
            }
        };
        log::debug!("Each eye is {width}×{height}. Foveated: {}.", maps.is_some());
        let handles: Vec<_> =
            images.enumerate_images()?.into_iter().map(vk::Image::from_raw).collect();
        // SAFETY: the images were just made to this description on the renderer's device, and the
        // order of the fields keeps them until the target has gone.
        let target =
            unsafe { renderer.stereo_target(&handles, maps.as_deref(), format, [width, height]) }?;
        Ok(Self { target, images })
    }

    pub(crate) fn draw(
        &mut self,
        renderer: &mut Renderer,
        scene: &Scene,
        views: &[xr::View; 2],
        see_through: bool,
    ) -> Result<Stats, Error> {
        let image = self.images.acquire_image()? as usize;
        // The compositor may still be reading the image, so nothing is submitted before this.
        self.images.wait_image(xr::Duration::INFINITE)?;
        let eyes = views.each_ref().map(eye);
        let drawn = renderer.draw_stereo(&self.target, image, scene, &eyes, see_through);
        self.images.release_image()?;
        Ok(drawn?)
    }

    /// Tells the compositor where the image that was drawn last was seen from.
    pub(crate) fn projection(
        &self,
        views: &[xr::View; 2],
    ) -> [xr::CompositionLayerProjectionView<'_, xr::Vulkan>; 2] {
        let vk::Rect2D { offset: vk::Offset2D { x, y }, extent } = self.target.used();
        let extent = xr::Extent2Di { width: extent.width as i32, height: extent.height as i32 };
        let used = xr::Rect2Di { offset: xr::Offset2Di { x, y }, extent };
        [0, 1].map(|layer| {
            let image = xr::SwapchainSubImage::new()
                .swapchain(&self.images)
                .image_array_index(layer as u32)
                .image_rect(used);
            let xr::View { pose, fov } = views[layer];
            xr::CompositionLayerProjectionView::new().pose(pose).fov(fov).sub_image(image)
        })
    }
}
