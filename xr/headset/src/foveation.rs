//! Fixed foveation: a swapchain whose images come with fragment density maps.

use std::ptr::{from_mut, from_ref, null_mut};

use ash::vk::{self, Handle as _};
use openxr::sys::Handle as _;
use openxr::{self as xr, sys};

use crate::error::checked;
use crate::graphics::Session;

/// Foveation needs every one of these.
pub(crate) const EXTENSIONS: [fn(&mut xr::ExtensionSet) -> &mut bool; 4] = [
    |set| &mut set.fb_foveation,
    |set| &mut set.fb_foveation_configuration,
    |set| &mut set.fb_foveation_vulkan,
    |set| &mut set.fb_swapchain_update_state,
];

/// The mildest level thins only the rim of the picture, so that panels stay legible.
const MILD: xr::FoveationLevelProfile = xr::FoveationLevelProfile {
    level: xr::FoveationLevelFB::LOW,
    vertical_offset: 0.0,
    dynamic: xr::FoveationDynamicFB::DISABLED,
};

/// Makes a swapchain, and gives the density map of each of its images.
pub(crate) fn swapchain(
    session: &Session,
    info: &xr::SwapchainCreateInfo<xr::Vulkan>,
) -> xr::Result<(xr::Swapchain<xr::Vulkan>, Vec<vk::Image>)> {
    let instance = session.instance();
    let api = instance.exts().fb_swapchain_update_state;
    let api = api.ok_or(sys::Result::ERROR_EXTENSION_NOT_PRESENT)?;
    let with_maps = sys::SwapchainCreateInfoFoveationFB {
        ty: sys::SwapchainCreateInfoFoveationFB::TYPE,
        next: null_mut(),
        flags: xr::SwapchainCreateFoveationFlagsFB::FRAGMENT_DENSITY_MAP,
    };
    let info = sys::SwapchainCreateInfo {
        ty: sys::SwapchainCreateInfo::TYPE,
        next: from_ref(&with_maps).cast(),
        create_flags: info.create_flags,
        usage_flags: info.usage_flags,
        format: info.format.into(),
        sample_count: info.sample_count,
        width: info.width,
        height: info.height,
        face_count: info.face_count,
        array_size: info.array_size,
        mip_count: info.mip_count,
    };
    let mut handle = sys::Swapchain::NULL;
    // SAFETY: both structures outlive the call, and the new handle gets one owner.
    let swapchain = unsafe {
        checked((instance.fp().create_swapchain)(session.as_raw(), &info, &mut handle))?;
        xr::Swapchain::from_raw(session.clone(), handle)
    };

    // A swapchain keeps a profile's settings, so the profile needn't be kept.
    let profile = session.create_foveation_profile(Some(MILD))?;
    let state = sys::SwapchainStateFoveationFB {
        ty: sys::SwapchainStateFoveationFB::TYPE,
        next: null_mut(),
        flags: xr::SwapchainStateFoveationFlagsFB::EMPTY,
        profile: profile.as_raw(),
    };
    // SAFETY: the state begins with the header that the call expects.
    checked(unsafe { (api.update_swapchain)(handle, from_ref(&state).cast()) })?;
    let maps = density_maps(&swapchain)?;
    Ok((swapchain, maps))
}

fn density_maps(swapchain: &xr::Swapchain<xr::Vulkan>) -> xr::Result<Vec<vk::Image>> {
    let empty = sys::SwapchainImageFoveationVulkanFB {
        ty: sys::SwapchainImageFoveationVulkanFB::TYPE,
        next: null_mut(),
        image: 0,
        width: 0,
        height: 0,
    };
    let mut maps = vec![empty; swapchain.enumerate_images()?.len()];
    let asking_for = |map| sys::SwapchainImageVulkanKHR {
        ty: sys::SwapchainImageVulkanKHR::TYPE,
        next: from_mut::<sys::SwapchainImageFoveationVulkanFB>(map).cast(),
        image: 0,
    };
    let mut images: Vec<_> = maps.iter_mut().map(asking_for).collect();
    let enumerate = swapchain.instance().fp().enumerate_swapchain_images;
    // SAFETY: there is room for as many images as are asked for, and each points at its own map.
    checked(unsafe {
        enumerate(swapchain.as_raw(), images.len() as u32, &mut 0, images.as_mut_ptr().cast())
    })?;
    if maps.iter().any(|map| map.image == 0 || map.width == 0 || map.height == 0) {
        return Err(sys::Result::ERROR_FEATURE_UNSUPPORTED);
    }
    Ok(maps.iter().map(|map| vk::Image::from_raw(map.image)).collect())
}
