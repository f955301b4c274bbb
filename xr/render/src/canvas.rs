//! The main render pass, and the attachments that it needs round a target's images.

use std::rc::Rc;

use ash::vk::{self, ImageLayout, ImageUsageFlags};

use crate::device::Device;
use crate::error::Result;
use crate::layouts::Layouts;
use crate::memory::{Image, ImageSpec, extent};
use crate::owned::Owned;
use crate::pipelines::{self, Program};

pub(crate) const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;

/// The colour formats that can be drawn in. Being sRGB, they do the one encoding themselves.
pub(crate) const FORMATS: [vk::Format; 2] = [vk::Format::R8G8B8A8_SRGB, vk::Format::B8G8R8A8_SRGB];

/// The one format of density map that every device with such maps has.
const DENSITY_FORMAT: vk::Format = vk::Format::R8G8_UNORM;

/// What a target's images are like.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Layout {
    pub format: vk::Format,
    pub views: u32,
    /// Each comes with a fragment density map.
    pub is_foveated: bool,
}

/// A render pass and its pipelines.
pub(crate) struct MainPass {
    pub layout: Layout,
    pub raw: Owned<vk::RenderPass>,
    pipelines: Vec<(Program, Owned<vk::Pipeline>)>,
}

impl MainPass {
    pub(crate) fn new(device: &Rc<Device>, layouts: &Layouts, layout: Layout) -> Result<Self> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let Layout { format, views, is_foveated } = layout;
        let (color, depth) =
            (ImageLayout::COLOR_ATTACHMENT_OPTIMAL, ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let transient = vk::AttachmentDescription::default()
            .samples(SAMPLES)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::DONT_CARE)
            .stencil_load_op(vk::AttachmentLoadOp::CLEAR)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE);
        let mut attachments = vec![
            transient.format(format).final_layout(color),
            transient.format(device.abilities.depth_format).final_layout(depth),
            transient
                .format(format)
                .samples(vk::SampleCountFlags::TYPE_1)
                .load_op(vk::AttachmentLoadOp::DONT_CARE)
                .store_op(vk::AttachmentStoreOp::STORE)
                .final_layout(color),
        ];
        let density = ImageLayout::FRAGMENT_DENSITY_MAP_OPTIMAL_EXT;
        let mut foveation = vk::RenderPassFragmentDensityMapCreateInfoEXT::default()
            .fragment_density_map_attachment(vk::AttachmentReference {
                attachment: attachments.len() as u32,
                layout: density,
            });
        if is_foveated {
            let map = transient
                .format(DENSITY_FORMAT)
                .samples(vk::SampleCountFlags::TYPE_1)
                .load_op(vk::AttachmentLoadOp::LOAD)
                .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE);
            attachments.push(map.initial_layout(density).final_layout(density));
        }
        let reference = |attachment, layout| [vk::AttachmentReference { attachment, layout }];
        let (drawn, tested, resolved) =
            (reference(0, color), reference(1, depth), reference(2, color));
        let subpasses = [vk::SubpassDescription::default()
            .color_attachments(&drawn)
            .depth_stencil_attachment(&tested[0])
            .resolve_attachments(&resolved)];
        // Frames in flight share the multisampled attachments.
        let stages = Stage::COLOR_ATTACHMENT_OUTPUT
            | Stage::EARLY_FRAGMENT_TESTS
            | Stage::LATE_FRAGMENT_TESTS;
        let writes = Access::COLOR_ATTACHMENT_WRITE | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let reads = Access::COLOR_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_READ;
        let dependencies = [vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(stages)
            .src_access_mask(writes)
            .dst_stage_mask(stages)
            .dst_access_mask(writes | reads)];
        let masks = [(1 << views) - 1];
        let mut multiview = vk::RenderPassMultiviewCreateInfo::default()
            .view_masks(&masks)
            .correlation_masks(&masks);
        let mut info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&dependencies)
            .push_next(&mut multiview);
        if is_foveated {
            info = info.push_next(&mut foveation);
        }
        // SAFETY: the subpass refers to these attachments, and multiview is enabled.
        let raw = unsafe { Owned::new(device, &info) }?;
        let pipeline = |program| Ok((program, pipelines::create(device, layouts, *raw, program)?));
        let pipelines = Program::MAIN.into_iter().map(pipeline).collect::<Result<_>>()?;
        Ok(Self { layout, raw, pipelines })
    }

    pub(crate) fn pipeline(&self, program: Program) -> vk::Pipeline {
        let found = self.pipelines.iter().find(|(each, _)| *each == program);
        *found.expect("every main program has a pipeline").1
    }
}

/// Somewhere to draw: a framebuffer for each of a target's images.
pub(crate) struct Canvas {
    pub pass: Rc<MainPass>,
    pub size: [u32; 2],
    /// The part of each image that is drawn in.
    pub used: vk::Rect2D,
    pub framebuffers: Vec<Owned<vk::Framebuffer>>,
    _views: Vec<Owned<vk::ImageView>>,
    _multisampled: [Image; 2],
    pub device: Rc<Device>,
}

impl Canvas {
    /// # Safety
    /// The images must be colour attachments of `device`, with this size, the pass's format and a
    /// layer for each of its views. They must outlive every draw on the canvas, and so must the
    /// density maps, of which a foveated pass needs one for each image and any other none.
    pub(crate) unsafe fn new(
        device: &Rc<Device>,
        pass: Rc<MainPass>,
        images: &[vk::Image],
        density_maps: &[vk::Image],
        size: [u32; 2],
    ) -> Result<Self> {
        let resolved = ImageSpec {
            layers: pass.layout.views,
            ..ImageSpec::new(pass.layout.format, size, ImageUsageFlags::COLOR_ATTACHMENT)
        };
        let transient = ImageUsageFlags::TRANSIENT_ATTACHMENT;
        let color = ImageSpec { samples: SAMPLES, usage: resolved.usage | transient, ..resolved };
        let depth = ImageSpec {
            format: device.abilities.depth_format,
            usage: ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | transient,
            aspect: vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
            ..color
        };
        let multisampled = [Image::new(device, &color)?, Image::new(device, &depth)?];

        let (mut framebuffers, mut views) = (Vec::new(), Vec::new());
        for (index, &image) in images.iter().enumerate() {
            // SAFETY: the caller's promise.
            let view = unsafe { resolved.view(device, image) }?;
            let mut attachments = vec![*multisampled[0].view, *multisampled[1].view, *view];
            if let Some(&map) = density_maps.get(index) {
                // SAFETY: the caller's promise. A view takes only its format and layers from this.
                let map =
                    unsafe { ImageSpec { format: DENSITY_FORMAT, ..resolved }.view(device, map) }?;
                attachments.push(*map);
                views.push(map);
            }
            let info = vk::FramebufferCreateInfo::default()
                .render_pass(*pass.raw)
                .attachments(&attachments)
                .width(size[0])
                .height(size[1])
                .layers(1);
            // SAFETY: the attachments match the pass, and are kept with the framebuffer.
            framebuffers.push(unsafe { Owned::new(device, &info) }?);
            views.push(view);
        }
        let device = Rc::clone(device);
        let used = extent(size).into();
        Ok(Self {
            pass,
            size,
            used,
            framebuffers,
            _views: views,
            _multisampled: multisampled,
            device,
        })
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.device.wait_idle();
    }
}
