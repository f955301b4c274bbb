//! The Vulkan instance, device and queue.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::rc::Rc;

use ash::{ext, khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use crate::error::{Error, Result};

/// Each is enabled where it exists, so that any renderer can be given a window later.
const SURFACE_EXTENSIONS: [&CStr; 7] = [
    khr::surface::NAME,
    khr::xlib_surface::NAME,
    khr::xcb_surface::NAME,
    khr::wayland_surface::NAME,
    khr::win32_surface::NAME,
    khr::android_surface::NAME,
    ext::metal_surface::NAME,
];

/// Where macOS has Vulkan, if not on the library path: Homebrew's loader, the Vulkan SDK's, and
/// MoltenVK by itself.
const MACOS_LIBRARIES: [&str; 5] = [
    "/opt/homebrew/lib/libvulkan.1.dylib",
    "/usr/local/lib/libvulkan.1.dylib",
    "libMoltenVK.dylib",
    "/opt/homebrew/lib/libMoltenVK.dylib",
    "/usr/local/lib/libMoltenVK.dylib",
];

/// The smaller comes first because it costs a tile GPU less. Every device has one of them.
const DEPTH_FORMATS: [vk::Format; 2] =
    [vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT];

/// The allocator's default blocks are far larger than a whole island.
const MEMORY_BLOCK_BYTES: u64 = 16 << 20;

/// Makes the instance and the device on the renderer's behalf, as `XR_KHR_vulkan_enable2` does.
/// Report a failure as [`Error::Provider`].
///
/// # Safety
/// Each method must return a valid handle that was made from its arguments, with at least the
/// extensions and features that they ask for. The renderer destroys the instance and the device.
pub unsafe trait Provider {
    /// Whether its images can come with fragment density maps, for fixed foveation.
    fn has_density_maps(&self) -> bool {
        false
    }

    fn create_instance(
        &self,
        entry: &ash::Entry,
        info: &vk::InstanceCreateInfo<'_>,
    ) -> Result<vk::Instance>;

    fn physical_device(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice>;

    fn create_device(
        &self,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Result<vk::Device>;
}

/// What an OpenXR session is created with. They are valid while the renderer lives.
#[derive(Clone, Copy, Debug)]
pub struct Handles {
    pub instance: vk::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue_family: u32,
    pub queue_index: u32,
}

/// Plain Vulkan, on the strongest device that will do.
pub(crate) struct Direct;

// SAFETY: every handle comes straight from Vulkan, made from the arguments given.
unsafe impl Provider for Direct {
    fn create_instance(
        &self,
        entry: &ash::Entry,
        info: &vk::InstanceCreateInfo<'_>,
    ) -> Result<vk::Instance> {
        // SAFETY: the only caller is `Device::new`, whose `info` is valid.
        match unsafe { entry.create_instance(info, None) } {
            Ok(instance) => Ok(instance.handle()),
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::NoDriver),
            Err(other) => Err(other.into()),
        }
    }

    fn physical_device(&self, instance: &ash::Instance) -> Result<vk::PhysicalDevice> {
        // SAFETY: the instance is alive. The loader fails here when no driver finds hardware.
        let all = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
        let rank = |&physical: &vk::PhysicalDevice| match Abilities::of(instance, physical) {
            Ok(abilities) => match abilities.kind {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::CPU => 2,
                _ => 1,
            },
            Err(_) => 3,
        };
        all.into_iter().min_by_key(rank).ok_or(Error::NoDriver)
    }

    fn create_device(
        &self,
        _: &ash::Entry,
        instance: &ash::Instance,
        physical_device: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Result<vk::Device> {
        // SAFETY: the only caller is `Device::new`, whose `info` asks only for what is supported.
        Ok(unsafe { instance.create_device(physical_device, info, None) }?.handle())
    }
}

/// What was learnt about a physical device that has all we need.
pub(crate) struct Abilities {
    pub name: String,
    pub kind: vk::PhysicalDeviceType,
    pub queue_family: u32,
    pub depth_format: vk::Format,
    /// A bit for each memory type that need never leave a tile GPU's chip.
    pub lazy_memory_types: u32,
    /// How many bits of a timestamp count, which may be none, and the nanoseconds of each step.
    pub timestamps: (u32, f32),
    pub has_swapchain: bool,
    pub has_anisotropy: bool,
    /// Fragment density maps, over images that were made in the ordinary way.
    pub has_density_maps: bool,
    /// Software Vulkan from before 1.4, such as Mesa 22.3's, loses triangles of the second view.
    pub has_sound_multiview: bool,
    /// What there is of Vulkan, on a device that lacks some of it, as MoltenVK does.
    subset: Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>>,
}

impl Abilities {
    fn of(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: these only read the properties of a device that belongs to this instance.
        let (properties, features, families, memory, extensions, depth_formats) = unsafe {
            (
                instance.get_physical_device_properties(physical),
                instance.get_physical_device_features(physical),
                instance.get_physical_device_queue_family_properties(physical),
                instance.get_physical_device_memory_properties(physical),
                instance.enumerate_device_extension_properties(physical)?,
                DEPTH_FORMATS.map(|format| {
                    (format, instance.get_physical_device_format_properties(physical, format))
                }),
            )
        };
        let name = properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        let lacks = |needs| Error::Unsupported { device: name.to_string(), needs };
        // Multiview and 4× MSAA are part of every Vulkan 1.1.
        if properties.api_version < vk::API_VERSION_1_1 {
            return Err(lacks("Vulkan 1.1"));
        }
        if features.shader_clip_distance == vk::FALSE {
            return Err(lacks("clip distances"));
        }
        let queue_family = families
            .iter()
            .position(|family| family.queue_flags.contains(vk::QueueFlags::GRAPHICS))
            .ok_or_else(|| lacks("a graphics queue"))?;
        let attachment = vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT;
        let (depth_format, _) = depth_formats
            .into_iter()
            .find(|(_, uses)| uses.optimal_tiling_features.contains(attachment))
            .ok_or_else(|| lacks("a stencil buffer"))?;
        let lazy_memory_types = (memory.memory_types_as_slice().iter().enumerate())
            .filter(|(_, t)| t.property_flags.contains(vk::MemoryPropertyFlags::LAZILY_ALLOCATED))
            .map(|(index, _)| 1 << index)
            .sum();
        let density = offers(&extensions, ext::fragment_density_map::NAME).then(|| {
            features_of::<vk::PhysicalDeviceFragmentDensityMapFeaturesEXT>(instance, physical)
        });
        let subset = offers(&extensions, khr::portability_subset::NAME)
            .then(|| features_of(instance, physical));
        Ok(Self {
            name: name.to_string(),
            kind: properties.device_type,
            queue_family: queue_family as u32,
            depth_format,
            lazy_memory_types,
            timestamps: (
                families[queue_family].timestamp_valid_bits,
                properties.limits.timestamp_period,
            ),
            has_swapchain: offers(&extensions, khr::swapchain::NAME),
            has_anisotropy: features.sampler_anisotropy == vk::TRUE,
            has_density_maps: density.is_some_and(|has| {
                has.fragment_density_map == vk::TRUE
                    && has.fragment_density_map_non_subsampled_images == vk::TRUE
            }),
            has_sound_multiview: properties.device_type != vk::PhysicalDeviceType::CPU
                || properties.api_version >= vk::make_api_version(0, 1, 4, 0),
            subset,
        })
    }

    pub(crate) fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }
}

/// The device must have Vulkan 1.1, and the extension that `T` belongs to.
fn features_of<T>(instance: &ash::Instance, physical: vk::PhysicalDevice) -> T
where
    T: vk::ExtendsPhysicalDeviceFeatures2 + Default,
{
    let mut features = T::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
    // SAFETY: this only reads the features of a device that belongs to this instance.
    unsafe { instance.get_physical_device_features2(physical, &mut all) };
    features
}

fn load_vulkan() -> Option<ash::Entry> {
    let others = if cfg!(target_os = "macos") { &MACOS_LIBRARIES[..] } else { &[] };
    // SAFETY: a library of one of these names is trusted to be Vulkan. `Instance` keeps it loaded.
    unsafe {
        (ash::Entry::load().ok())
            .or_else(|| others.iter().find_map(|path| ash::Entry::load_from(path).ok()))
    }
}

fn offers(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(crate) struct Instance {
    pub raw: ash::Instance,
    pub entry: ash::Entry,
    pub extensions: Vec<&'static CStr>,
}

impl Instance {
    fn new(provider: &dyn Provider) -> Result<Self> {
        let entry = load_vulkan().ok_or(Error::NoLoader)?;
        // SAFETY: the call has no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let mut extensions: Vec<_> =
            SURFACE_EXTENSIONS.into_iter().filter(|name| offers(&offered, name)).collect();
        // The loader hides MoltenVK from programs that don't ask for it.
        let mut flags = vk::InstanceCreateFlags::empty();
        if offers(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME);
            flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }
        let names: Vec<*const c_char> = extensions.iter().map(|name| name.as_ptr()).collect();
        let app = vk::ApplicationInfo::default()
            .application_name(c"Tulgey")
            .api_version(vk::API_VERSION_1_1);
        let info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&app)
            .enabled_extension_names(&names);
        let handle = provider.create_instance(&entry, &info)?;
        // SAFETY: a `Provider` returns a valid instance of this loader.
        let raw = unsafe { ash::Instance::load(entry.static_fn(), handle) };
        Ok(Self { raw, entry, extensions })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: only a `Device` holds an instance, and it is destroyed first.
        unsafe { self.raw.destroy_instance(None) };
    }
}

/// Shared by `Rc` among all that was made from it. That destroys it last, and keeps every use of
/// the queue on one thread, as Vulkan and OpenXR ask.
pub(crate) struct Device {
    pub raw: ash::Device,
    pub physical: vk::PhysicalDevice,
    pub queue: vk::Queue,
    pub abilities: Abilities,
    allocator: Option<RefCell<Allocator>>,
    pub instance: Instance,
}

impl Device {
    pub(crate) fn new(provider: &dyn Provider) -> Result<Rc<Self>> {
        let instance = Instance::new(provider)?;
        let physical = provider.physical_device(&instance.raw)?;
        let mut abilities = Abilities::of(&instance.raw, physical)?;
        abilities.has_swapchain &= instance.extensions.contains(&khr::surface::NAME);
        abilities.has_density_maps &= provider.has_density_maps();

        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(abilities.queue_family)
            .queue_priorities(&[1.0])];
        let extensions: Vec<_> = [
            (abilities.has_swapchain, khr::swapchain::NAME),
            (abilities.has_density_maps, ext::fragment_density_map::NAME),
            (abilities.subset.is_some(), khr::portability_subset::NAME),
        ]
        .into_iter()
        .filter_map(|(is_wanted, name)| is_wanted.then_some(name.as_ptr()))
        .collect();
        let features = vk::PhysicalDeviceFeatures::default()
            .shader_clip_distance(true)
            .sampler_anisotropy(abilities.has_anisotropy);
        let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default().multiview(true);
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut multiview);
        let mut density = vk::PhysicalDeviceFragmentDensityMapFeaturesEXT::default()
            .fragment_density_map(true)
            .fragment_density_map_non_subsampled_images(true);
        if abilities.has_density_maps {
            info = info.push_next(&mut density);
        }
        // Swizzles and comparison samplers are among the features that have to be asked for there.
        let mut subset = abilities.subset;
        if let Some(subset) = &mut subset {
            info = info.push_next(subset);
        }
        let handle = provider.create_device(&instance.entry, &instance.raw, physical, &info)?;
        // SAFETY: a `Provider` returns a valid device of this instance.
        let raw = unsafe { ash::Device::load(instance.raw.fp_v1_0(), handle) };
        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { raw.get_device_queue(abilities.queue_family, 0) };

        let mut device = Self { raw, physical, queue, abilities, allocator: None, instance };
        device.allocator = Some(RefCell::new(Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK_BYTES, MEMORY_BLOCK_BYTES),
        })?));
        Ok(Rc::new(device))
    }

    pub(crate) fn allocator(&self) -> &RefCell<Allocator> {
        self.allocator.as_ref().expect("the allocator lives as long as the device")
    }

    pub(crate) fn handles(&self) -> Handles {
        Handles {
            instance: self.instance.raw.handle(),
            physical_device: self.physical,
            device: self.raw.handle(),
            queue_family: self.abilities.queue_family,
            queue_index: 0,
        }
    }

    /// Returns once nothing is in use, which is also so when the device has been lost.
    pub(crate) fn wait_idle(&self) {
        // SAFETY: the queue is used only on this thread.
        if let Err(error) = unsafe { self.raw.queue_wait_idle(self.queue) } {
            log::warn!("waiting for the GPU failed: {error}");
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.allocator = None;
        // SAFETY: everything made from the device held an `Rc` of it, and so has gone.
        unsafe { self.raw.destroy_device(None) };
    }
}
