//! Writes a plan into a command buffer.

use ash::vk;
use glam::{UVec2, Vec2};
use tulgey_scene::Shadow;

use crate::assets::Assets;
use crate::camera::Area;
use crate::canvas::Canvas;
use crate::frame::Frame;
use crate::layouts::{FINISH_SET, Layouts, SHADOW_SET, TEXTURE_SET, VIEW_SET};
use crate::memory::extent;
use crate::pipelines::Program;
use crate::plan::{Draw, Plan, State};
use crate::shadows::{Shadows, SpaceShadows};
use crate::uniform::View;

pub(crate) struct Recorder<'a> {
    pub device: &'a ash::Device,
    pub layouts: &'a Layouts,
    pub assets: &'a Assets,
    pub shadows: &'a Shadows,
    pub frame: &'a Frame,
    pub plan: &'a Plan,
}

impl Recorder<'_> {
    /// Leaves the canvas's image in `COLOR_ATTACHMENT_OPTIMAL`.
    ///
    /// # Safety
    /// The frame must be recording and loaded with the plan, whose assets must be uploaded.
    pub(crate) unsafe fn record(&self, canvas: &Canvas, image: usize) {
        let commands = self.frame.commands;
        let depth = |depth| vk::ClearValue {
            depth_stencil: vk::ClearDepthStencilValue { depth, stencil: 0 },
        };
        let color = vk::ClearValue { color: vk::ClearColorValue { float32: self.plan.background } };
        // SAFETY: the caller's promise. Each pass is given its own framebuffer and pipelines.
        unsafe {
            for pass in &self.plan.shadow_passes {
                let maps = self.maps(pass.space);
                let map = if pass.map == Shadow::Fixed { &maps.fixed } else { &maps.moving };
                let whole = extent([map.side; 2]).into();
                self.begin(*self.shadows.pass, *map.framebuffer, whole, &[depth(1.0)]);
                self.draw_all(&self.plan.draws[pass.draws.clone()], whole, |p| {
                    self.shadows.pipeline(p)
                });
                self.device.cmd_end_render_pass(commands);
            }
            let framebuffer = *canvas.framebuffers[image];
            self.begin(*canvas.pass.raw, framebuffer, canvas.used, &[color, depth(0.0)]);
            self.draw_all(&self.plan.draws[self.plan.main.clone()], canvas.used, |p| {
                canvas.pass.pipeline(p)
            });
            self.device.cmd_end_render_pass(commands);
        }
    }

    fn maps(&self, space: usize) -> &SpaceShadows {
        self.shadows.spaces[space].as_ref().expect("a planned space has shadow maps")
    }

    unsafe fn begin(
        &self,
        pass: vk::RenderPass,
        framebuffer: vk::Framebuffer,
        area: vk::Rect2D,
        clear: &[vk::ClearValue],
    ) {
        let commands = self.frame.commands;
        let viewport = vk::Viewport::default().x(area.offset.x as f32).y(area.offset.y as f32);
        let viewport = viewport
            .width(area.extent.width as f32)
            .height(area.extent.height as f32)
            .max_depth(1.0);
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(framebuffer)
            .render_area(area)
            .clear_values(clear);
        // SAFETY: as for `record`.
        unsafe {
            self.device.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE);
            self.device.cmd_set_viewport(commands, 0, &[viewport]);
        }
    }

    unsafe fn draw_all(
        &self,
        draws: &[Draw],
        used: vk::Rect2D,
        pipeline: impl Fn(Program) -> vk::Pipeline,
    ) {
        let (device, commands) = (self.device, self.frame.commands);
        let mut last: Option<&Draw> = None;
        for draw in draws {
            // SAFETY: as for `record`. The plan's ranges lie within what the frame was loaded with.
            unsafe {
                if last.is_none_or(|last| last.program != draw.program) {
                    let point = vk::PipelineBindPoint::GRAPHICS;
                    device.cmd_bind_pipeline(commands, point, pipeline(draw.program));
                }
                if last.is_none_or(|last| last.state != draw.state) {
                    self.enter(draw.state, used);
                }
                if last.is_none_or(|last| last.cluster != draw.cluster) {
                    let own =
                        (*self.frame.buffer.raw, size_of_val(self.plan.views.as_slice()) as u64);
                    let (buffer, at) = draw.cluster.map_or(own, |id| (self.assets.cluster(id), 0));
                    device.cmd_bind_vertex_buffers(commands, 1, &[buffer], &[at]);
                }
                if last.is_none_or(|last| last.texture != draw.texture) {
                    self.bind(TEXTURE_SET, self.assets.texture_set(draw.texture), &[]);
                }
                if let Some(id) = draw.finish {
                    self.bind(FINISH_SET, self.assets.finish_set(id), &[]);
                }
                if let Some(id) = draw.mesh {
                    let mesh = self.assets.mesh(id);
                    let (buffer, kind) = (*mesh.buffer.raw, vk::IndexType::UINT32);
                    let (first, count) = (draw.instances.start, draw.instances.len() as u32);
                    device.cmd_bind_vertex_buffers(commands, 0, &[buffer], &[0]);
                    if draw.program.has_joints() {
                        device.cmd_bind_vertex_buffers(commands, 2, &[buffer], &[mesh.bindings_at]);
                    }
                    device.cmd_bind_index_buffer(commands, buffer, mesh.indices_at, kind);
                    device.cmd_draw_indexed(commands, mesh.index_count, count, 0, 0, first);
                } else {
                    device.cmd_draw(commands, 3, 1, 0, 0);
                }
            }
            last = Some(draw);
        }
    }

    unsafe fn enter(&self, state: State, used: vk::Rect2D) {
        // With a pixel to spare, so that rounding cuts no sample of an opening.
        let (pixels, Area { least, most }) =
            (UVec2::new(used.extent.width, used.extent.height).as_vec2(), state.area);
        let [least, most] = [(least, -1.0), (most, 2.0)].map(|(corner, spare)| {
            ((corner + 1.0) / 2.0 * pixels + spare).clamp(Vec2::ZERO, pixels).as_uvec2()
        });
        let scissor = vk::Rect2D {
            offset: vk::Offset2D {
                x: used.offset.x + least.x as i32,
                y: used.offset.y + least.y as i32,
            },
            extent: extent((most - least).into()),
        };
        let offset = (state.view * size_of::<View>()) as u32;
        let faces = vk::StencilFaceFlags::FRONT_AND_BACK;
        // SAFETY: as for `record`.
        unsafe {
            self.bind(VIEW_SET, self.frame.view_set.raw, &[offset]);
            if let Some(space) = state.space {
                self.bind(SHADOW_SET, self.maps(space).set.raw, &[]);
            }
            self.device.cmd_set_scissor(self.frame.commands, 0, &[scissor]);
            self.device.cmd_set_stencil_reference(self.frame.commands, faces, state.stencil);
        }
    }

    unsafe fn bind(&self, index: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        let (commands, layout) = (self.frame.commands, *self.layouts.pipeline);
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: as for `record`. All pipelines share this layout.
        unsafe {
            self.device.cmd_bind_descriptor_sets(commands, point, layout, index, &[set], offsets);
        }
    }
}
