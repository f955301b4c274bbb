//! The table of programs, and the pipelines made from it.

use std::ffi::CStr;
use std::io::Cursor;
use std::rc::Rc;

use ash::vk::{self, CompareOp, CullModeFlags, StencilOp};
use tulgey_scene::{Binding, Vertex};

use crate::canvas::SAMPLES;
use crate::device::Device;
use crate::error::Result;
use crate::layouts::Layouts;
use crate::owned::Owned;
use crate::uniform::{ATTRIBUTES, PackedInstance};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Program {
    Lit {
        textured: bool,
        mirrored: bool,
    },
    /// An opaque finish, without the faces on this side.
    Finish(CullModeFlags),
    Holed,
    Blended,
    Grid,
    Sea,
    Sky,
    Panel,
    Unlit,
    /// Raises the stencil where an opening can be seen.
    Open {
        is_at_hand: bool,
    },
    /// Pushes the depth inside an opening back to infinity.
    Deepen,
    /// Lowers the stencil again, and leaves the opening's own depth.
    Close {
        is_at_hand: bool,
    },
    Shadow,
    Silhouette,
}

struct Shader {
    entry: &'static CStr,
    spirv: &'static [u8],
}

macro_rules! shader {
    ($name:literal) => {
        Shader {
            entry: CStr::from_bytes_with_nul(concat!($name, "\0").as_bytes()).expect("one NUL"),
            spirv: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")),
        }
    };
}

struct Spec {
    vertex: Shader,
    fragment: Option<Shader>,
    has_mesh: bool,
    cull: CullModeFlags,
    blend: bool,
    depth_test: CompareOp,
    depth_write: bool,
    stencil: StencilOp,
}

impl Spec {
    /// Opaque and two-sided.
    fn new(vertex: Shader, fragment: Option<Shader>) -> Self {
        Self {
            vertex,
            fragment,
            has_mesh: true,
            cull: CullModeFlags::NONE,
            blend: false,
            depth_test: CompareOp::GREATER_OR_EQUAL,
            depth_write: true,
            stencil: StencilOp::KEEP,
        }
    }
}

impl Program {
    /// Those that draw in the main pass.
    pub(crate) const MAIN: [Self; 19] = [
        Self::Lit { textured: false, mirrored: false },
        Self::Lit { textured: false, mirrored: true },
        Self::Lit { textured: true, mirrored: false },
        Self::Lit { textured: true, mirrored: true },
        Self::Finish(CullModeFlags::NONE),
        Self::Finish(CullModeFlags::BACK),
        Self::Finish(CullModeFlags::FRONT),
        Self::Holed,
        Self::Blended,
        Self::Grid,
        Self::Sea,
        Self::Sky,
        Self::Panel,
        Self::Unlit,
        Self::Open { is_at_hand: false },
        Self::Open { is_at_hand: true },
        Self::Deepen,
        Self::Close { is_at_hand: false },
        Self::Close { is_at_hand: true },
    ];

    /// Whether its meshes may be jointed, and its instances are packed for a finish.
    pub(crate) fn has_joints(self) -> bool {
        matches!(self, Self::Finish(_) | Self::Holed | Self::Blended | Self::Silhouette)
    }

    fn spec(self) -> Spec {
        let opening = |is_at_hand| {
            if is_at_hand { shader!("threshold_vertex") } else { shader!("opening_vertex") }
        };
        match self {
            Self::Lit { textured, mirrored } => Spec {
                cull: if mirrored { CullModeFlags::FRONT } else { CullModeFlags::BACK },
                ..if textured {
                    Spec::new(shader!("textured_vertex"), Some(shader!("textured_fragment")))
                } else {
                    Spec::new(shader!("lit_vertex"), Some(shader!("lit_fragment")))
                }
            },
            Self::Finish(cull) => Spec {
                cull,
                ..Spec::new(shader!("finish_vertex"), Some(shader!("finish_fragment")))
            },
            Self::Holed => Spec::new(shader!("finish_vertex"), Some(shader!("holed_fragment"))),
            Self::Blended => Spec {
                blend: true,
                depth_write: false,
                ..Spec::new(shader!("finish_vertex"), Some(shader!("blended_fragment")))
            },
            Self::Silhouette => {
                Spec { vertex: shader!("silhouette_vertex"), ..Self::Shadow.spec() }
            }
            Self::Grid => Spec::new(shader!("grid_vertex"), Some(shader!("grid_fragment"))),
            Self::Sea => Spec {
                blend: true,
                ..Spec::new(shader!("sea_vertex"), Some(shader!("sea_fragment")))
            },
            Self::Sky => Spec {
                has_mesh: false,
                depth_write: false,
                ..Spec::new(shader!("sky_vertex"), Some(shader!("sky_fragment")))
            },
            Self::Panel => Spec {
                blend: true,
                ..Spec::new(shader!("panel_vertex"), Some(shader!("panel_fragment")))
            },
            Self::Unlit => Spec {
                blend: true,
                depth_write: false,
                ..Spec::new(shader!("unlit_vertex"), Some(shader!("unlit_fragment")))
            },
            Self::Open { is_at_hand } => Spec {
                stencil: StencilOp::INCREMENT_AND_CLAMP,
                ..Spec::new(opening(is_at_hand), None)
            },
            Self::Deepen => Spec {
                has_mesh: false,
                depth_test: CompareOp::ALWAYS,
                ..Spec::new(shader!("far_vertex"), None)
            },
            Self::Close { is_at_hand } => Spec {
                depth_test: CompareOp::ALWAYS,
                stencil: StencilOp::DECREMENT_AND_CLAMP,
                ..Spec::new(opening(is_at_hand), None)
            },
            Self::Shadow => {
                Spec { depth_test: CompareOp::LESS, ..Spec::new(shader!("shadow_vertex"), None) }
            }
        }
    }
}

fn module(device: &Rc<Device>, shader: &Shader) -> Result<Owned<vk::ShaderModule>> {
    let words = ash::util::read_spv(&mut Cursor::new(shader.spirv)).expect("naga wrote SPIR-V");
    // SAFETY: naga validated the module when the crate was built.
    unsafe { Owned::new(device, &vk::ShaderModuleCreateInfo::default().code(&words)) }
}

/// `pass` is the shadow pass for shadows and silhouettes, and a main pass for the others.
pub(crate) fn create(
    device: &Rc<Device>,
    layouts: &Layouts,
    pass: vk::RenderPass,
    program: Program,
) -> Result<Owned<vk::Pipeline>> {
    let spec = program.spec();
    let is_shadow = matches!(program, Program::Shadow | Program::Silhouette);

    let (mut modules, mut stages) = (Vec::new(), Vec::new());
    for (stage, shader) in [
        (vk::ShaderStageFlags::VERTEX, Some(&spec.vertex)),
        (vk::ShaderStageFlags::FRAGMENT, spec.fragment.as_ref()),
    ] {
        let Some(shader) = shader else { continue };
        let module = module(device, shader)?;
        let info = vk::PipelineShaderStageCreateInfo::default();
        stages.push(info.stage(stage).module(*module).name(shader.entry));
        modules.push(module);
    }

    let binding = |binding, stride: usize, input_rate| vk::VertexInputBindingDescription {
        binding,
        stride: stride as u32,
        input_rate,
    };
    let bindings = [
        binding(0, size_of::<Vertex>(), vk::VertexInputRate::VERTEX),
        binding(1, size_of::<PackedInstance>(), vk::VertexInputRate::INSTANCE),
        binding(2, size_of::<Binding>(), vk::VertexInputRate::VERTEX),
    ];
    let bindings = &bindings[..if program.has_joints() { 3 } else { 2 }];
    let attributes: Vec<_> = (0..)
        .zip(ATTRIBUTES)
        .filter(|(_, (binding, ..))| (*binding as usize) < bindings.len())
        .map(|(location, (binding, format, offset))| vk::VertexInputAttributeDescription {
            location,
            binding,
            format,
            offset: offset as u32,
        })
        .collect();
    let mut input = vk::PipelineVertexInputStateCreateInfo::default();
    if spec.has_mesh {
        input =
            input.vertex_binding_descriptions(bindings).vertex_attribute_descriptions(&attributes);
    }

    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default()
        .cull_mode(spec.cull)
        .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
        .depth_bias_enable(is_shadow)
        .depth_bias_constant_factor(2.0)
        .depth_bias_slope_factor(1.0)
        .line_width(1.0);
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(if is_shadow { vk::SampleCountFlags::TYPE_1 } else { SAMPLES });

    let stencil = vk::StencilOpState::default()
        .compare_op(CompareOp::EQUAL)
        .pass_op(spec.stencil)
        .compare_mask(0xff)
        .write_mask(if spec.stencil == StencilOp::KEEP { 0 } else { 0xff });
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_compare_op(spec.depth_test)
        .depth_write_enable(spec.depth_write)
        .stencil_test_enable(!is_shadow)
        .front(stencil)
        .back(stencil);

    let written = spec.fragment.as_ref().map(|_| vk::ColorComponentFlags::RGBA);
    let attachments = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(written.unwrap_or_default())
        .blend_enable(spec.blend)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(if is_shadow {
        &[]
    } else {
        &attachments
    });
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
        vk::DynamicState::VIEWPORT,
        vk::DynamicState::SCISSOR,
        vk::DynamicState::STENCIL_REFERENCE,
    ]);

    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(*layouts.pipeline)
        .render_pass(pass);
    // SAFETY: the modules are alive, and the state matches the pass and the shaders' interface.
    unsafe { Owned::new(device, &info) }
}
