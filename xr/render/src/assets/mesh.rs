//! A mesh in one buffer: its vertices, their bindings, and its indices.

use std::rc::Rc;

use ash::vk::{self, BufferUsageFlags};
use bytemuck::cast_slice;
use gpu_allocator::MemoryLocation;
use tulgey_scene::{AssetCopy, Mesh, MeshData};

use super::Upload;
use crate::device::Device;
use crate::error::Result;
use crate::memory::Buffer;

pub(crate) struct GpuMesh {
    pub buffer: Buffer,
    /// For a rigid mesh this points at its vertices, which the shader fetches and doesn't use.
    pub bindings_at: u64,
    pub indices_at: u64,
    pub index_count: u32,
    filled: usize,
    pub(super) source: AssetCopy<MeshData>,
}

fn parts(data: &MeshData) -> [&[u8]; 3] {
    [cast_slice(&data.vertices), cast_slice(&data.bindings), cast_slice(&data.indices)]
}

impl GpuMesh {
    pub(super) fn new(mesh: &Mesh, device: &Rc<Device>) -> Result<Self> {
        let [vertices, bindings, indices] = parts(mesh.data()).map(<[u8]>::len);
        let usage = BufferUsageFlags::VERTEX_BUFFER
            | BufferUsageFlags::INDEX_BUFFER
            | BufferUsageFlags::TRANSFER_DST;
        let len = vertices + bindings + indices;
        Ok(Self {
            buffer: Buffer::new(device, len, usage, MemoryLocation::GpuOnly)?,
            bindings_at: if bindings > 0 { vertices as u64 } else { 0 },
            indices_at: (vertices + bindings) as u64,
            index_count: mesh.data().indices.len() as u32,
            filled: 0,
            source: mesh.copy(),
        })
    }

    /// Copies as much of the rest as the ration allows.
    pub(super) fn fill(&mut self, mesh: &Mesh, upload: &mut Upload<'_>) -> Result<()> {
        let mut start = 0;
        for part in parts(mesh.data()) {
            let rest = self.filled.checked_sub(start).and_then(|done| part.get(done..));
            let rest = rest.unwrap_or_default();
            let piece = &rest[..rest.len().min(upload.ration)];
            start += part.len();
            if piece.is_empty() {
                continue;
            }
            let (staged, commands) = (upload.stage(piece)?, upload.frame.commands);
            let region = vk::BufferCopy::default().dst_offset(self.filled as u64);
            let region = [region.size(piece.len() as u64)];
            // SAFETY: the frame is recording, and the piece fits both buffers, which outlive it.
            unsafe {
                upload.device.raw.cmd_copy_buffer(commands, staged, *self.buffer.raw, &region)
            };
            (self.filled, upload.has_copied_meshes) = (self.filled + piece.len(), true);
            if self.filled == self.buffer.len {
                self.source.complete();
            }
        }
        Ok(())
    }
}
