//! Times one frame on the GPU, by a timestamp at each end of its commands.

use std::rc::Rc;
use std::time::Duration;

use ash::vk::{self, PipelineStageFlags as Stage};

use crate::device::Device;
use crate::error::Result;
use crate::owned::Owned;

/// One is spare. After a pass with two views, lavapipe crashes unless there is room for a timestamp of each.
const QUERIES: u32 = 3;

pub(crate) struct Stopwatch(Owned<vk::QueryPool>);

impl Stopwatch {
    /// Nothing, where the queue has no timestamps.
    pub(crate) fn new(device: &Rc<Device>) -> Result<Option<Self>> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::TIMESTAMP)
            .query_count(QUERIES);
        // SAFETY: the queue has timestamps.
        let make = || unsafe { Owned::new(device, &info) }.map(Self);
        (device.abilities.timestamps.0 > 0).then(make).transpose()
    }

    /// # Safety
    /// The commands must be recording outside a pass, and the last run must be over.
    pub(crate) unsafe fn start(&self, device: &Device, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe {
            device.raw.cmd_reset_query_pool(commands, *self.0, 0, QUERIES);
            device.raw.cmd_write_timestamp(commands, Stage::TOP_OF_PIPE, *self.0, 0);
        }
    }

    /// # Safety
    /// The commands must be recording outside a pass, and have started it.
    pub(crate) unsafe fn stop(&self, device: &Device, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { device.raw.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, *self.0, 1) };
    }

    /// # Safety
    /// The commands that started and stopped it must have been executed.
    pub(crate) unsafe fn read(&self, device: &Device) -> Option<Duration> {
        let (mut stamps, (bits, step_ns)) = ([0_u64; 2], device.abilities.timestamps);
        // SAFETY: the caller's promise, and there is room for both.
        unsafe {
            device.raw.get_query_pool_results(
                *self.0,
                0,
                &mut stamps,
                vk::QueryResultFlags::TYPE_64,
            )
        }
        .ok()?;
        let steps = stamps[1].wrapping_sub(stamps[0]) & (u64::MAX >> (64 - bits));
        Some(Duration::from_nanos((steps as f64 * f64::from(step_ns)) as u64))
    }
}
