//! A cluster's instances, packed once.

use ash::vk::{self, BufferUsageFlags};
use gpu_allocator::MemoryLocation;
use tulgey_scene::{AssetCopy, Cluster, ClusterData, Model};

use super::Upload;
use crate::error::Result;
use crate::memory::Buffer;
use crate::uniform::PackedInstance;

pub(super) struct GpuCluster {
    pub buffer: Buffer,
    pub source: AssetCopy<ClusterData>,
}

impl GpuCluster {
    pub(super) fn new(cluster: &Cluster, model: &Model, upload: &mut Upload<'_>) -> Result<Self> {
        let pack = |instance| match model.material.finish() {
            Some(_) => PackedInstance::finished(instance, None),
            None => instance.into(),
        };
        let packed: Vec<_> = cluster.data().instances.iter().map(pack).collect();
        let bytes: &[u8] = bytemuck::cast_slice(&packed);
        let usage = BufferUsageFlags::VERTEX_BUFFER | BufferUsageFlags::TRANSFER_DST;
        let buffer = Buffer::new(upload.device, bytes.len(), usage, MemoryLocation::GpuOnly)?;
        let (staged, all) =
            (upload.stage(bytes)?, [vk::BufferCopy::default().size(bytes.len() as u64)]);
        // SAFETY: the frame is recording, and both buffers have this size and outlive it.
        unsafe {
            upload.device.raw.cmd_copy_buffer(upload.frame.commands, staged, *buffer.raw, &all)
        };
        upload.has_copied_meshes = true;
        Ok(Self { buffer, source: cluster.copy() })
    }
}
