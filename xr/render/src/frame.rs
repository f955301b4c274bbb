//! What one frame in flight owns until the GPU has finished with it.

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

use ash::vk;
use gpu_allocator::MemoryLocation;

use crate::device::Device;
use crate::error::Result;
use crate::layouts::{Layouts, Set};
use crate::memory::Buffer;
use crate::owned::Owned;
use crate::plan::Plan;
use crate::stopwatch::Stopwatch;

/// Enough for a couple of thousand instances. It doubles when that is too few.
const FIRST_BUFFER_BYTES: usize = 256 << 10;

pub(crate) struct Frame {
    pub commands: vk::CommandBuffer,
    /// Signalled when a window's image is ready to be drawn in.
    pub acquired: Owned<vk::Semaphore>,
    /// The plan's views, followed by its instances.
    pub buffer: Buffer,
    joints: Buffer,
    pub view_set: Set,
    /// Things to drop once this frame, and so every earlier one, is finished.
    retired: Vec<Box<dyn Any>>,
    pool: Owned<vk::CommandPool>,
    fence: Owned<vk::Fence>,
    stopwatch: Option<Stopwatch>,
    /// What the GPU has spent on it since this was last taken.
    pub gpu_time: Option<Duration>,
    in_flight: bool,
    device: Rc<Device>,
}

impl Frame {
    pub(crate) fn new(device: &Rc<Device>, layouts: &Layouts) -> Result<Self> {
        let buffer = frame_buffer(device, FIRST_BUFFER_BYTES)?;
        let joints = frame_buffer(device, FIRST_BUFFER_BYTES)?;
        let pool = vk::CommandPoolCreateInfo::default()
            .queue_family_index(device.abilities.queue_family)
            .flags(vk::CommandPoolCreateFlags::TRANSIENT);
        // SAFETY: the family is the device's own, and the rest are defaults.
        unsafe {
            let pool = Owned::new(device, &pool)?;
            let request = vk::CommandBufferAllocateInfo::default()
                .command_pool(*pool)
                .command_buffer_count(1);
            Ok(Self {
                commands: device.raw.allocate_command_buffers(&request)?[0],
                acquired: Owned::new(device, &vk::SemaphoreCreateInfo::default())?,
                view_set: layouts.view_set(*buffer.raw, *joints.raw)?,
                buffer,
                joints,
                retired: Vec::new(),
                pool,
                fence: Owned::new(device, &vk::FenceCreateInfo::default())?,
                stopwatch: Stopwatch::new(device)?,
                gpu_time: None,
                in_flight: false,
                device: Rc::clone(device),
            })
        }
    }

    /// Waits until the GPU has finished this frame's last submission.
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.in_flight {
            // SAFETY: the fence was submitted, and is reset only once it has been signalled.
            unsafe {
                self.device.raw.wait_for_fences(&[*self.fence], true, u64::MAX)?;
                self.device.raw.reset_fences(&[*self.fence])?;
                let spent = self.stopwatch.as_ref().and_then(|it| it.read(&self.device));
                self.gpu_time = spent.map(|it| it + self.gpu_time.unwrap_or_default());
            }
            self.in_flight = false;
            self.retired.clear();
        }
        Ok(())
    }

    pub(crate) fn begin(&mut self) -> Result<()> {
        self.finish()?;
        let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        let info = vk::CommandBufferBeginInfo::default().flags(once);
        // SAFETY: the GPU has finished with the pool's only buffer.
        unsafe {
            self.device.raw.reset_command_pool(*self.pool, vk::CommandPoolResetFlags::empty())?;
            self.device.raw.begin_command_buffer(self.commands, &info)?;
            self.stopwatch.iter().for_each(|it| it.start(&self.device, self.commands));
        }
        Ok(())
    }

    pub(crate) fn retire(&mut self, resource: impl Any) {
        self.retired.push(Box::new(resource));
    }

    /// Copies the plan's data to where the GPU reads it. Call it after `begin`.
    pub(crate) fn load(&mut self, plan: &Plan, layouts: &Layouts) -> Result<()> {
        let views: &[u8] = bytemuck::cast_slice(&plan.views);
        let instances: &[u8] = bytemuck::cast_slice(&plan.instances);
        let len = views.len() + instances.len();
        let joints: &[u8] = bytemuck::cast_slice(&plan.joints);
        // The instances' offset has to lie inside the buffer even when there are none.
        if len >= self.buffer.len || joints.len() > self.joints.len {
            let grown = |old: &Buffer, len: usize| {
                frame_buffer(&self.device, old.len.max((len + 1).next_power_of_two()))
            };
            let new = (grown(&self.buffer, len)?, grown(&self.joints, joints.len())?);
            self.view_set = layouts.view_set(*new.0.raw, *new.1.raw)?;
            (self.buffer, self.joints) = new;
        }
        self.joints.bytes()[..joints.len()].copy_from_slice(joints);
        let bytes = self.buffer.bytes();
        bytes[..views.len()].copy_from_slice(views);
        bytes[views.len()..len].copy_from_slice(instances);
        Ok(())
    }

    /// With `present`, the frame waits for `acquired` and then signals that semaphore.
    ///
    /// # Safety
    /// The frame must have been begun, and all that its commands use must outlive their execution.
    pub(crate) unsafe fn submit(&mut self, present: Option<vk::Semaphore>) -> Result<()> {
        let (commands, acquired) = ([self.commands], [*self.acquired]);
        let mut info = vk::SubmitInfo::default().command_buffers(&commands);
        if present.is_some() {
            info = info
                .wait_semaphores(&acquired)
                .wait_dst_stage_mask(&[vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT])
                .signal_semaphores(present.as_slice());
        }
        // SAFETY: the caller's promise, and `begin` left the fence unsignalled.
        unsafe {
            self.stopwatch.iter().for_each(|it| it.stop(&self.device, self.commands));
            self.device.raw.end_command_buffer(self.commands)?;
            self.device.raw.queue_submit(self.device.queue, &[info], *self.fence)?;
        }
        self.in_flight = true;
        Ok(())
    }
}

fn frame_buffer(device: &Rc<Device>, len: usize) -> Result<Buffer> {
    let usage = vk::BufferUsageFlags::UNIFORM_BUFFER
        | vk::BufferUsageFlags::STORAGE_BUFFER
        | vk::BufferUsageFlags::VERTEX_BUFFER;
    Buffer::new(device, len, usage, MemoryLocation::CpuToGpu)
}
