//! Buffers and images, with their memory.

use std::rc::Rc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use crate::device::Device;
use crate::error::Result;
use crate::owned::Owned;

struct Memory {
    allocation: Allocation,
    device: Rc<Device>,
}

impl Memory {
    fn new(device: &Rc<Device>, request: &AllocationCreateDesc<'_>) -> Result<Self> {
        let allocation = device.allocator().borrow_mut().allocate(request)?;
        Ok(Self { allocation, device: Rc::clone(device) })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let allocation = std::mem::take(&mut self.allocation);
        if let Err(error) = self.device.allocator().borrow_mut().free(allocation) {
            log::warn!("freeing graphics memory failed: {error}");
        }
    }
}

pub(crate) struct Buffer {
    pub raw: Owned<vk::Buffer>,
    pub len: usize,
    memory: Memory,
}

impl Buffer {
    pub(crate) fn new(
        device: &Rc<Device>,
        len: usize,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let info = vk::BufferCreateInfo::default().size(len.max(1) as u64).usage(usage);
        // SAFETY: the size isn't zero, and the memory is allocated to the buffer's requirements.
        unsafe {
            let raw = Owned::new(device, &info)?;
            let request = AllocationCreateDesc {
                name: "buffer",
                requirements: device.raw.get_buffer_memory_requirements(*raw),
                location,
                linear: true,
                allocation_scheme: AllocationScheme::GpuAllocatorManaged,
            };
            let memory = Memory::new(device, &request)?;
            let allocation = &memory.allocation;
            device.raw.bind_buffer_memory(*raw, allocation.memory(), allocation.offset())?;
            Ok(Self { raw, len, memory })
        }
    }

    /// # Panics
    /// If the buffer's location is `GpuOnly`.
    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory.allocation.mapped_slice_mut().expect("a mapped buffer")[..self.len]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct ImageSpec {
    pub format: vk::Format,
    pub size: [u32; 2],
    pub usage: vk::ImageUsageFlags,
    pub aspect: vk::ImageAspectFlags,
    pub layers: u32,
    pub levels: u32,
    pub samples: vk::SampleCountFlags,
    pub swizzle: vk::ComponentMapping,
}

impl ImageSpec {
    /// Colour, with one layer, one level and one sample.
    pub(crate) fn new(format: vk::Format, size: [u32; 2], usage: vk::ImageUsageFlags) -> Self {
        Self {
            format,
            size,
            usage,
            aspect: vk::ImageAspectFlags::COLOR,
            layers: 1,
            levels: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            swizzle: vk::ComponentMapping::default(),
        }
    }

    /// # Safety
    /// `image` must be as described, and outlive every use of the view.
    pub(crate) unsafe fn view(
        &self,
        device: &Rc<Device>,
        image: vk::Image,
    ) -> Result<Owned<vk::ImageView>> {
        let kind = match self.layers {
            1 => vk::ImageViewType::TYPE_2D,
            _ => vk::ImageViewType::TYPE_2D_ARRAY,
        };
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect)
            .level_count(self.levels)
            .layer_count(self.layers);
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(kind)
            .format(self.format)
            .components(self.swizzle)
            .subresource_range(range);
        // SAFETY: the caller's promise.
        unsafe { Owned::new(device, &info) }
    }
}

pub(crate) struct Image {
    pub view: Owned<vk::ImageView>,
    pub raw: Owned<vk::Image>,
    _memory: Memory,
}

impl Image {
    pub(crate) fn new(device: &Rc<Device>, spec: &ImageSpec) -> Result<Self> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(extent(spec.size).into())
            .mip_levels(spec.levels)
            .array_layers(spec.layers)
            .samples(spec.samples)
            .usage(spec.usage);
        // SAFETY: callers ask for formats and sizes that every device supports, and the memory is
        // allocated to the image's requirements.
        unsafe {
            let raw = Owned::new(device, &info)?;
            let mut request = AllocationCreateDesc {
                name: "image",
                requirements: device.raw.get_image_memory_requirements(*raw),
                location: MemoryLocation::GpuOnly,
                linear: false,
                allocation_scheme: AllocationScheme::GpuAllocatorManaged,
            };
            // The allocator can't be asked for lazy memory, but it can be offered nothing else.
            let lazy = request.requirements.memory_type_bits & device.abilities.lazy_memory_types;
            if lazy != 0 && spec.usage.contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT) {
                request.requirements.memory_type_bits = lazy;
                request.allocation_scheme = AllocationScheme::DedicatedImage(*raw);
            }
            let memory = Memory::new(device, &request)?;
            let allocation = &memory.allocation;
            device.raw.bind_image_memory(*raw, allocation.memory(), allocation.offset())?;
            Ok(Self { view: spec.view(device, *raw)?, raw, _memory: memory })
        }
    }
}

pub(crate) fn extent([width, height]: [u32; 2]) -> vk::Extent2D {
    vk::Extent2D { width, height }
}

/// What an image is being used for.
#[derive(Clone, Copy)]
pub(crate) enum Use {
    Nothing,
    CopyTo,
    CopyFrom,
    Sample,
    Draw,
    Present,
}

impl Use {
    fn state(self) -> (vk::ImageLayout, vk::PipelineStageFlags, vk::AccessFlags) {
        use vk::{AccessFlags as A, ImageLayout as L, PipelineStageFlags as S};
        match self {
            Self::Nothing => (L::UNDEFINED, S::TOP_OF_PIPE, A::empty()),
            Self::CopyTo => (L::TRANSFER_DST_OPTIMAL, S::TRANSFER, A::TRANSFER_WRITE),
            Self::CopyFrom => (L::TRANSFER_SRC_OPTIMAL, S::TRANSFER, A::TRANSFER_READ),
            Self::Sample => (L::SHADER_READ_ONLY_OPTIMAL, S::FRAGMENT_SHADER, A::SHADER_READ),
            Self::Draw => {
                (L::COLOR_ATTACHMENT_OPTIMAL, S::COLOR_ATTACHMENT_OUTPUT, A::COLOR_ATTACHMENT_WRITE)
            }
            Self::Present => (L::PRESENT_SRC_KHR, S::BOTTOM_OF_PIPE, A::empty()),
        }
    }
}

/// Moves some levels of a colour image from one use to the next.
///
/// # Safety
/// `commands` must be recording outside a render pass, and the levels must be in the first use.
pub(crate) unsafe fn transition(
    device: &Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    levels: std::ops::Range<u32>,
    uses: [Use; 2],
) {
    let [(old, after, written), (new, before, accessed)] = uses.map(Use::state);
    let range = vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .base_mip_level(levels.start)
        .level_count(levels.end - levels.start)
        .layer_count(vk::REMAINING_ARRAY_LAYERS);
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(range)
        .old_layout(old)
        .new_layout(new)
        .src_access_mask(written)
        .dst_access_mask(accessed)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED);
    let flags = vk::DependencyFlags::empty();
    // SAFETY: the caller's promise.
    unsafe {
        device.raw.cmd_pipeline_barrier(commands, after, before, flags, &[], &[], &[barrier])
    };
}

/// Makes what has been copied so far visible to a later stage.
///
/// # Safety
/// `commands` must be recording outside a render pass.
pub(crate) unsafe fn finish_copies(
    device: &Device,
    commands: vk::CommandBuffer,
    stage: vk::PipelineStageFlags,
    access: vk::AccessFlags,
) {
    let barrier = vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::TRANSFER_WRITE)
        .dst_access_mask(access);
    let (after, flags) = (vk::PipelineStageFlags::TRANSFER, vk::DependencyFlags::empty());
    // SAFETY: the caller's promise.
    unsafe { device.raw.cmd_pipeline_barrier(commands, after, stage, flags, &[barrier], &[], &[]) };
}

pub(crate) fn color_layers(level: u32, layers: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .mip_level(level)
        .layer_count(layers)
}
