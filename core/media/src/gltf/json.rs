//! The parts of glTF's JSON that Tulgey uses. Indices are checked where they are followed.

use std::collections::HashMap;

use serde::Deserialize;

/// Every field may be left out. What is really required is missed when it is needed.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$attribute])* pub(super) $field: $type),* }
    )*};
}

pub(super) type Attributes = HashMap<String, usize>;

objects! {
    Document {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
    }
    Asset { version: String }
    Scene { nodes: Vec<usize> }
    Node {
        children: Vec<usize>,
        mesh: Option<usize>,
        skin: Option<usize>,
        matrix: Option<[f32; 16]>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        extensions: NodeExtensions,
    }
    NodeExtensions { #[serde(rename = "EXT_mesh_gpu_instancing")] copies: Option<Box<Copies>> }
    Copies { attributes: Attributes }
    Mesh { primitives: Vec<Primitive> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<serde::de::IgnoredAny>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>> }
    Draco { buffer_view: usize, attributes: Attributes }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Animation { channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: String }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: u32,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: u32, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: u8,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: u16,
        count: u32,
        mode: String,
        filter: String,
    }
    Buffer { uri: Option<String> }

    Material {
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<Box<TextureUse>>,
        occlusion_texture: Option<Box<TextureUse>>,
        emissive_texture: Option<Box<TextureUse>>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<Box<TextureUse>>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<Box<TextureUse>>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Box<Glossy>>,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32 }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<Box<TextureUse>>,
        glossiness_factor: Option<f32>,
    }
    TextureUse {
        index: usize,
        tex_coord: u32,
        #[serde(alias = "strength")] scale: Option<f32>,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: Transform }
    Transform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32> }
    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")] basis: Source,
        #[serde(rename = "EXT_texture_webp")] webp: Source,
    }
    Source { source: Option<usize> }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize>, name: Option<String> }
}
