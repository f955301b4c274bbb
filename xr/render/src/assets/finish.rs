//! A finish's numbers and maps, as one descriptor set.

use ash::vk;
use gpu_allocator::MemoryLocation;
use tulgey_scene::{AssetCopy, Finish, FinishData};

use super::Upload;
use crate::error::Result;
use crate::layouts::Set;
use crate::memory::Buffer;
use crate::uniform::PackedFinish;

pub(super) struct GpuFinish {
    pub set: Set,
    _numbers: Buffer,
    pub source: AssetCopy<FinishData>,
}

impl GpuFinish {
    /// A finish holds its textures, so their `views` last as long as it does.
    pub(super) fn new(
        finish: &Finish,
        views: [vk::ImageView; FinishData::MAPS],
        upload: &Upload<'_>,
    ) -> Result<Self> {
        let (len, usage) = (size_of::<PackedFinish>(), vk::BufferUsageFlags::UNIFORM_BUFFER);
        let mut numbers = Buffer::new(upload.device, len, usage, MemoryLocation::CpuToGpu)?;
        numbers.bytes().copy_from_slice(bytemuck::bytes_of(&PackedFinish::from(finish.data())));
        let set = upload.layouts.finish_set(*numbers.raw, views, finish.data().maps())?;
        let mut source = finish.copy();
        source.complete();
        Ok(Self { set, _numbers: numbers, source })
    }
}
