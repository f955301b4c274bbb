//! An owner for each plain Vulkan handle.

use std::ops::Deref;
use std::rc::Rc;

use ash::vk;

use crate::device::Device;
use crate::error::Result;

pub(crate) trait Handle: Copy {
    /// # Safety
    /// The handle must belong to `device`, and never be used again.
    unsafe fn destroy(self, device: &ash::Device);
}

/// What a handle is made from.
pub(crate) trait Recipe {
    type Handle: Handle;

    /// # Safety
    /// The recipe must be valid for `device`.
    unsafe fn create(&self, device: &ash::Device) -> ash::prelude::VkResult<Self::Handle>;
}

macro_rules! handles {
    ($($handle:ident: $destroy:ident $(, $info:ident: $create:ident)?;)*) => {$(
        impl Handle for vk::$handle {
            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: the caller's promise.
                unsafe { device.$destroy(self, None) }
            }
        }
        $(impl Recipe for vk::$info<'_> {
            type Handle = vk::$handle;

            unsafe fn create(&self, device: &ash::Device) -> ash::prelude::VkResult<vk::$handle> {
                // SAFETY: the caller's promise.
                unsafe { device.$create(self, None) }
            }
        })?
    )*};
}

handles! {
    Buffer: destroy_buffer, BufferCreateInfo: create_buffer;
    CommandPool: destroy_command_pool, CommandPoolCreateInfo: create_command_pool;
    DescriptorPool: destroy_descriptor_pool, DescriptorPoolCreateInfo: create_descriptor_pool;
    DescriptorSetLayout: destroy_descriptor_set_layout,
        DescriptorSetLayoutCreateInfo: create_descriptor_set_layout;
    Fence: destroy_fence, FenceCreateInfo: create_fence;
    Framebuffer: destroy_framebuffer, FramebufferCreateInfo: create_framebuffer;
    Image: destroy_image, ImageCreateInfo: create_image;
    ImageView: destroy_image_view, ImageViewCreateInfo: create_image_view;
    Pipeline: destroy_pipeline;
    PipelineLayout: destroy_pipeline_layout, PipelineLayoutCreateInfo: create_pipeline_layout;
    QueryPool: destroy_query_pool, QueryPoolCreateInfo: create_query_pool;
    RenderPass: destroy_render_pass, RenderPassCreateInfo: create_render_pass;
    Sampler: destroy_sampler, SamplerCreateInfo: create_sampler;
    Semaphore: destroy_semaphore, SemaphoreCreateInfo: create_semaphore;
    ShaderModule: destroy_shader_module, ShaderModuleCreateInfo: create_shader_module;
}

impl Recipe for vk::GraphicsPipelineCreateInfo<'_> {
    type Handle = vk::Pipeline;

    unsafe fn create(&self, device: &ash::Device) -> ash::prelude::VkResult<vk::Pipeline> {
        // SAFETY: the caller's promise.
        unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[*self], None) }
            .map(|pipelines| pipelines[0])
            .map_err(|(_, error)| error)
    }
}

/// Destroys its handle when dropped. Whoever holds one waits for the GPU before dropping it.
pub(crate) struct Owned<H: Handle> {
    handle: H,
    device: Rc<Device>,
}

impl<H: Handle> Owned<H> {
    /// # Safety
    /// The recipe must be valid for `device`.
    pub(crate) unsafe fn new(
        device: &Rc<Device>,
        recipe: &impl Recipe<Handle = H>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let handle = unsafe { recipe.create(&device.raw) }?;
        Ok(Self { handle, device: Rc::clone(device) })
    }
}

impl<H: Handle> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        // SAFETY: the handle was made from this device and has no other owner.
        unsafe { self.handle.destroy(&self.device.raw) };
    }
}
