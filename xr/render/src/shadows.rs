//! Each space's two shadow maps.
//!
//! The *fixed* map covers all the scenery and is drawn only when that changes. The *moving* map
//! covers the ground ahead of the viewer and is drawn in every frame, without the scenery.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use ash::vk;
use glam::{Mat3, Mat4, Vec3};
use tulgey_scene::{Shadow, Space};

use crate::camera::{Bounds, EyeView};
use crate::device::Device;
use crate::error::Result;
use crate::layouts::{Layouts, Set};
use crate::memory::{Image, ImageSpec};
use crate::owned::Owned;
use crate::pipelines::{self, Program};

const FORMAT: vk::Format = vk::Format::D16_UNORM;
const FIXED_SIDE: u32 = 3072;
const MOVING_SIDE: u32 = 2048;
/// Half the moving map's width, which makes a texel about a centimetre.
const MOVING_REACH_M: f32 = 12.0;
/// Half its depth along the sunlight.
const MOVING_DEPTH_M: f32 = 50.0;

/// A box of space as the sun sees it.
#[derive(Clone, Copy)]
pub(crate) struct SunView {
    pub clip_from_space: Mat4,
    pub texel_m: f32,
}

impl SunView {
    /// Fits all of the space's fixed casters.
    pub(crate) fn fixed(space: &Space) -> Self {
        let sun_from_space = sun_from_space(space);
        let (mut least, mut greatest) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        for batch in space.batches.iter().filter(|batch| batch.model.shadow == Shadow::Fixed) {
            for instance in &batch.instances {
                let bounds = Bounds::of(&batch.model.mesh, &instance.space_from_model);
                let centre = sun_from_space * bounds.centre;
                let reach = Vec3::from([0, 1, 2].map(|i| bounds.reach(sun_from_space.row(i))));
                least = least.min(centre - reach);
                greatest = greatest.max(centre + reach);
            }
        }
        if !(greatest - least).is_finite() {
            (least, greatest) = (Vec3::ZERO, Vec3::ZERO);
        }
        let half = (greatest - least) / 2.0 + 0.5;
        Self::new(sun_from_space, least.midpoint(greatest), half, FIXED_SIDE)
    }

    pub(crate) fn moving(space: &Space, eye: &EyeView) -> Self {
        let sun_from_space = sun_from_space(space);
        let centre = sun_from_space * (eye.position + eye.forward * MOVING_REACH_M * 0.65);
        // Moving by whole texels keeps the shadows' edges from crawling as the head turns.
        let texel_m = 2.0 * MOVING_REACH_M / MOVING_SIDE as f32;
        let half = Vec3::new(MOVING_REACH_M, MOVING_REACH_M, MOVING_DEPTH_M);
        Self::new(sun_from_space, (centre / texel_m).round() * texel_m, half, MOVING_SIDE)
    }

    fn new(sun_from_space: Mat3, centre: Vec3, half: Vec3, side: u32) -> Self {
        let clip_from_space = Mat4::from_translation(Vec3::Z * 0.5)
            * Mat4::from_scale(Vec3::new(1.0, 1.0, 0.5) / half)
            * Mat4::from_translation(-centre)
            * Mat4::from_mat3(sun_from_space);
        Self { clip_from_space, texel_m: 2.0 * half.x.max(half.y) / side as f32 }
    }

    /// To texture coordinates and depth.
    pub(crate) fn map_from_space(&self) -> Mat4 {
        Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0))
            * Mat4::from_scale(Vec3::new(0.5, 0.5, 1.0))
            * self.clip_from_space
    }
}

/// Turns the space so that sunlight travels along +z.
fn sun_from_space(space: &Space) -> Mat3 {
    let along = -space.light.toward_sun.normalize_or(Vec3::Y);
    let across = Vec3::Y.cross(along).normalize_or(Vec3::X);
    Mat3::from_cols(across, along.cross(across), along).transpose()
}

/// Changes whenever the fixed map would.
pub(crate) fn fixed_fingerprint(space: &Space) -> u64 {
    let mut hasher = DefaultHasher::new();
    space.light.toward_sun.to_array().map(f32::to_bits).hash(&mut hasher);
    for batch in space.batches.iter().filter(|batch| batch.model.shadow == Shadow::Fixed) {
        batch.model.mesh.id().hash(&mut hasher);
        for instance in &batch.instances {
            instance.space_from_model.to_cols_array().map(f32::to_bits).hash(&mut hasher);
        }
    }
    hasher.finish()
}

pub(crate) struct ShadowMap {
    pub framebuffer: Owned<vk::Framebuffer>,
    pub side: u32,
    image: Image,
}

pub(crate) struct SpaceShadows {
    pub set: Set,
    pub fixed: ShadowMap,
    pub moving: ShadowMap,
    /// The fingerprint of what the fixed map holds.
    pub drawn: Option<u64>,
}

pub(crate) struct Shadows {
    pub pass: Owned<vk::RenderPass>,
    /// For a plain mesh, and for a silhouette.
    pipelines: [Owned<vk::Pipeline>; 2],
    /// By the space's index in the scene.
    pub spaces: Vec<Option<SpaceShadows>>,
    device: Rc<Device>,
}

impl Shadows {
    pub(crate) fn new(device: &Rc<Device>, layouts: &Layouts) -> Result<Self> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let attachments = [vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .stencil_load_op(vk::AttachmentLoadOp::DONT_CARE)
            .stencil_store_op(vk::AttachmentStoreOp::DONT_CARE)
            .final_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)];
        let depth = vk::AttachmentReference::default()
            .layout(vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let subpasses = [vk::SubpassDescription::default().depth_stencil_attachment(&depth)];
        let tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
        let write = Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
        let dependencies = [
            vk::SubpassDependency::default()
                .src_subpass(vk::SUBPASS_EXTERNAL)
                .src_stage_mask(Stage::FRAGMENT_SHADER)
                .dst_stage_mask(tests)
                .dst_access_mask(write | Access::DEPTH_STENCIL_ATTACHMENT_READ),
            vk::SubpassDependency::default()
                .dst_subpass(vk::SUBPASS_EXTERNAL)
                .src_stage_mask(tests)
                .src_access_mask(write)
                .dst_stage_mask(Stage::FRAGMENT_SHADER)
                .dst_access_mask(Access::SHADER_READ),
        ];
        let info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&dependencies);
        // SAFETY: the one subpass refers to the one attachment.
        let pass = unsafe { Owned::new(device, &info) }?;
        let pipeline = |program| pipelines::create(device, layouts, *pass, program);
        let pipelines = [pipeline(Program::Shadow)?, pipeline(Program::Silhouette)?];
        Ok(Self { pass, pipelines, spaces: Vec::new(), device: Rc::clone(device) })
    }

    pub(crate) fn pipeline(&self, program: Program) -> vk::Pipeline {
        *self.pipelines[usize::from(program == Program::Silhouette)]
    }

    /// The maps of the space at `index`, which are made when it is first shown.
    pub(crate) fn of(&mut self, index: usize, layouts: &Layouts) -> Result<&mut SpaceShadows> {
        if self.spaces.len() <= index {
            self.spaces.resize_with(index + 1, || None);
        }
        let maps = match self.spaces[index].take() {
            Some(maps) => maps,
            None => {
                let (fixed, moving) = (self.map(FIXED_SIDE)?, self.map(MOVING_SIDE)?);
                let set = layouts.shadow_set(*fixed.image.view, *moving.image.view)?;
                SpaceShadows { set, fixed, moving, drawn: None }
            }
        };
        Ok(self.spaces[index].insert(maps))
    }

    fn map(&self, side: u32) -> Result<ShadowMap> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let aspect = vk::ImageAspectFlags::DEPTH;
        let spec = ImageSpec { aspect, ..ImageSpec::new(FORMAT, [side; 2], usage) };
        let image = Image::new(&self.device, &spec)?;
        let attachments = [*image.view];
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(*self.pass)
            .attachments(&attachments)
            .width(side)
            .height(side)
            .layers(1);
        // SAFETY: the image has the pass's format and this size, and is kept with the framebuffer.
        let framebuffer = unsafe { Owned::new(&self.device, &info) }?;
        Ok(ShadowMap { framebuffer, side, image })
    }
}
