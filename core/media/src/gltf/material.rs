//! glTF's materials, read as primitives ask for them.

use foldhash::HashMap;
use glam::{Affine2, Vec2};
use tulgey_scene::{Color, FinishData, Opacity, Wrap};

use super::at;
use super::buffers::{Buffers, is_data};
use super::json::{self, Document, TextureUse};
use crate::model::{Image, MAX_MATERIALS, Material, Slot, Soup, Swatch};
use crate::{Error, Warnings};

pub(crate) const NEAREST: u32 = 9728;
pub(crate) const CLAMP_TO_EDGE: u32 = 33_071;
pub(crate) const MIRRORED_REPEAT: u32 = 33_648;

pub(super) struct Materials<'a> {
    document: &'a Document,
    materials: HashMap<Option<usize>, (u32, u32)>,
    /// Where each is in the soup, unless it is missing.
    images: HashMap<usize, Option<usize>>,
}

fn uv_set(texture: &TextureUse) -> u32 {
    texture.extensions.transform.tex_coord.unwrap_or(texture.tex_coord)
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, materials: HashMap::default(), images: HashMap::default() }
    }

    /// The material's place in the soup, and the set of texture coordinates that it uses.
    pub(super) fn get(
        &mut self,
        index: Option<usize>,
        soup: &mut Soup,
        buffers: &mut Buffers,
        warnings: &mut Warnings,
    ) -> Result<(u32, u32), Error> {
        if let Some(&known) = self.materials.get(&index) {
            return Ok(known);
        }
        if soup.materials.len() == MAX_MATERIALS {
            return Err(Error::too_large(MAX_MATERIALS, "materials", "Merge those that are alike"));
        }
        // glTF's own default is rough metal, which is nearly black without reflections.
        let (mut material, mut set) = (Material::plain(), None);
        material.finish.is_two_sided = false;
        if let Some(index) = index {
            let json = at(&self.document.materials, index, "material")?;
            material.finish = finish(json);
            let pbr = &json.pbr_metallic_roughness;
            let glossy = json.extensions.glossy.as_ref();
            let textures = [
                (Slot::Color, glossy.map_or(&pbr.base_color_texture, |it| &it.diffuse_texture)),
                (Slot::MetalRoughness, glossy.map_or(&pbr.metallic_roughness_texture, |_| &None)),
                (Slot::Normal, &json.normal_texture),
                (Slot::Occlusion, &json.occlusion_texture),
                (Slot::Emission, &json.emissive_texture),
            ];
            for (slot, texture) in textures {
                let Some(texture) = texture else { continue };
                let swatch = &mut material.swatches[slot as usize];
                if uv_set(texture) == *set.get_or_insert(uv_set(texture)) {
                    *swatch = self.swatch(texture, soup, buffers, warnings)?;
                } else {
                    warnings.add("Textures that use a second set of coordinates are left out.");
                }
                if swatch.is_none() {
                    material.do_without(slot);
                }
            }
        }
        let known = (soup.materials.len() as u32, set.unwrap_or(0));
        soup.materials.push(material);
        self.materials.insert(index, known);
        Ok(known)
    }

    fn swatch(
        &mut self,
        used: &TextureUse,
        soup: &mut Soup,
        buffers: &mut Buffers,
        warnings: &mut Warnings,
    ) -> Result<Option<Swatch>, Error> {
        let texture = at(&self.document.textures, used.index, "texture")?;
        let json::TextureExtensions { basis, webp } = &texture.extensions;
        let Some(source) = webp.source.or(basis.source).or(texture.source) else {
            warnings.add("A texture in an unknown format is left out. Export it as PNG or JPEG.");
            return Ok(None);
        };
        if !self.images.contains_key(&source) {
            let image =
                image(at(&self.document.images, source, "image")?, source, buffers, warnings)?;
            self.images.insert(source, image.is_some().then_some(soup.images.len()));
            soup.images.extend(image);
        }
        let default = json::Sampler::default();
        let sampler =
            texture.sampler.and_then(|it| self.document.samplers.get(it)).unwrap_or(&default);
        let wrap = [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let json::Transform { offset, rotation, scale, .. } = used.extensions.transform;
        // The angle is anticlockwise in a picture whose v runs down.
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        let texture_from_uv =
            Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
        let is_blocky = sampler.mag_filter == NEAREST;
        Ok(self.images[&source].map(|image| Swatch { image, wrap, is_blocky, texture_from_uv }))
    }
}

fn image(
    json: &json::Image,
    index: usize,
    buffers: &mut Buffers,
    warnings: &mut Warnings,
) -> Result<Option<Image>, Error> {
    let file = json.uri.as_ref().filter(|uri| !is_data(uri));
    let name = file.or(json.name.as_ref()).cloned().unwrap_or_else(|| format!("image {index}"));
    let bytes = match (json.buffer_view, &json.uri) {
        (Some(view), _) => Some(buffers.view(view)?),
        (None, Some(uri)) => buffers.fetch(uri)?,
        (None, None) => None,
    };
    if bytes.is_none() {
        warnings.missing("texture", &name);
    }
    Ok(bytes.map(|bytes| Image { name, bytes }))
}

fn finish(json: &json::Material) -> FinishData {
    let (pbr, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let (color, metal, roughness) = match &extensions.glossy {
        Some(it) => {
            (it.diffuse_factor, Some(0.0), Some(1.0 - 0.7 * it.glossiness_factor.unwrap_or(1.0)))
        }
        None => (pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor),
    };
    let [r, g, b, mut a] = color.unwrap_or([1.0; 4]);
    let mut opacity = match &*json.alpha_mode {
        "MASK" => Opacity::Cutoff(json.alpha_cutoff.unwrap_or(0.5)),
        "BLEND" => Opacity::Blended,
        _ => Opacity::Ignored,
    };
    // Glass that can't be seen through would hide more than glass without refraction.
    if extensions.transmission.transmission_factor > 0.0 {
        a *= 1.0 - 0.75 * extensions.transmission.transmission_factor;
        opacity = Opacity::Blended;
    }
    let [red, green, blue] = json.emissive_factor;
    let strength = extensions.emission.emissive_strength.unwrap_or(1.0);
    let scale = |it: &Option<Box<TextureUse>>| it.as_ref().and_then(|it| it.scale).unwrap_or(1.0);
    FinishData {
        color: Color { r, g, b, a },
        metal: metal.unwrap_or(1.0),
        roughness: roughness.unwrap_or(1.0),
        normal_scale: scale(&json.normal_texture),
        occlusion_strength: scale(&json.occlusion_texture),
        emission: Color::linear(red, green, blue).times(strength),
        opacity,
        is_unlit: extensions.unlit.is_some(),
        is_two_sided: json.double_sided,
        ..FinishData::default()
    }
}
