//! The surface of an imported thing: glTF's metallic-roughness material.

use glam::Affine2;

use crate::{Asset, Color, Texture};

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Mirror,
    Clamp,
}

/// A texture, as it is laid on a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub texture: Texture,
    /// Across and down.
    pub wrap: [Wrap; 2],
    /// Magnified, it shows square texels.
    pub is_blocky: bool,
    pub texture_from_uv: Affine2,
}

impl Map {
    pub fn new(texture: Texture, wrap: Wrap) -> Self {
        Self { texture, wrap: [wrap; 2], is_blocky: false, texture_from_uv: Affine2::IDENTITY }
    }
}

/// What a surface's opacity does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Opacity {
    Ignored,
    /// There is a hole wherever it is less than this.
    Cutoff(f32),
    Blended,
}

/// Each map multiplies the factor of the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct FinishData {
    /// The vertices' and the instance's colours multiply it too.
    pub color: Color,
    pub color_map: Option<Map>,
    pub metal: f32,
    pub roughness: f32,
    /// [`Texels::Linear`](crate::Texels::Linear): roughness in green and metal in blue.
    pub metal_roughness_map: Option<Map>,
    /// Linear, with +y up the texture. Tangents are worked out from the texture's coordinates.
    pub normal_map: Option<Map>,
    pub normal_scale: f32,
    /// Linear: red is the share of the sky's light that arrives.
    pub occlusion_map: Option<Map>,
    pub occlusion_strength: f32,
    pub emission: Color,
    pub emission_map: Option<Map>,
    pub opacity: Opacity,
    /// It shows its colour, whatever the light.
    pub is_unlit: bool,
    pub is_two_sided: bool,
}

impl Default for FinishData {
    /// White, matt, opaque and one-sided.
    fn default() -> Self {
        Self {
            color: Color::WHITE,
            color_map: None,
            metal: 0.0,
            roughness: 1.0,
            metal_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emission: Color::BLACK,
            emission_map: None,
            opacity: Opacity::Ignored,
            is_unlit: false,
            is_two_sided: false,
        }
    }
}

impl FinishData {
    pub const MAPS: usize = 5;

    /// Colour, metal and roughness, normal, occlusion, and emission.
    pub fn maps(&self) -> [Option<&Map>; Self::MAPS] {
        [
            &self.color_map,
            &self.metal_roughness_map,
            &self.normal_map,
            &self.occlusion_map,
            &self.emission_map,
        ]
        .map(Option::as_ref)
    }
}

/// A vertex whose normal is zero takes that of its triangle, so flat faces can share vertices.
pub type Finish = Asset<FinishData>;

impl Finish {
    pub fn new(data: FinishData) -> Self {
        Self::share(data)
    }

    /// A picture as it is, which doesn't repeat.
    pub fn picture(texture: Texture, opacity: Opacity) -> Self {
        let color_map = Some(Map::new(texture, Wrap::Clamp));
        Self::new(FinishData { color_map, opacity, is_unlit: true, ..FinishData::default() })
    }
}
