//! A finish as a glTF material, with its textures as PNG images.

use glam::Affine2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use serde_json::{Value, json};
use tulgey_scene::{FinishData, Map, Opacity, Texels, TextureData, Wrap};

use super::Glb;
use crate::Error;
use crate::gltf::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};

const LINEAR: u32 = 9729;
const REPEAT: u32 = 10_497;

fn share(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

impl Glb {
    pub(super) fn material(&mut self, finish: &FinishData) -> Result<usize, Error> {
        let mut material = json!({
            "pbrMetallicRoughness": {
                "baseColorFactor": finish.color.to_array().map(share),
                "metallicFactor": share(finish.metal),
                "roughnessFactor": share(finish.roughness),
            },
            "doubleSided": finish.is_two_sided,
        });
        for (map, name) in [
            (&finish.color_map, "baseColorTexture"),
            (&finish.metal_roughness_map, "metallicRoughnessTexture"),
        ] {
            if let Some(map) = map {
                material["pbrMetallicRoughness"][name] = self.texture(map)?;
            }
        }
        if let Some(map) = &finish.normal_map {
            material["normalTexture"] = self.texture(map)?;
            material["normalTexture"]["scale"] = finish.normal_scale.into();
        }
        if let Some(map) = &finish.occlusion_map {
            material["occlusionTexture"] = self.texture(map)?;
            material["occlusionTexture"]["strength"] = share(finish.occlusion_strength).into();
        }
        if let Some(map) = &finish.emission_map {
            material["emissiveTexture"] = self.texture(map)?;
        }
        let [r, g, b, _] = finish.emission.to_array();
        let strength = r.max(g).max(b).max(1.0);
        material["emissiveFactor"] = json!([r, g, b].map(|it| share(it / strength)));
        if finish.is_unlit {
            self.extend(&mut material, "KHR_materials_unlit", json!({}));
        } else if strength > 1.0 {
            self.extend(
                &mut material,
                "KHR_materials_emissive_strength",
                json!({ "emissiveStrength": strength }),
            );
        }
        match finish.opacity {
            Opacity::Ignored => {}
            Opacity::Blended => material["alphaMode"] = "BLEND".into(),
            Opacity::Cutoff(cutoff) => {
                (material["alphaMode"], material["alphaCutoff"]) = ("MASK".into(), cutoff.into())
            }
        }
        Ok(self.store.add("materials", material))
    }

    fn extend(&mut self, what: &mut Value, extension: &'static str, with: Value) {
        self.extensions.insert(extension);
        what["extensions"][extension] = with;
    }

    fn texture(&mut self, map: &Map) -> Result<Value, Error> {
        let id = map.texture.id();
        if !self.images.contains_key(&id) {
            let view = self.store.view(&png(map.texture.data())?, json!({}))?;
            let image = json!({ "bufferView": view, "mimeType": "image/png" });
            self.images.insert(id, self.store.add("images", image));
        }
        let [across, down] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let filter = if map.is_blocky { NEAREST } else { LINEAR };
        let sampler = json!({ "wrapS": across, "wrapT": down, "magFilter": filter });
        let texture =
            json!({ "source": self.images[&id], "sampler": self.store.add("samplers", sampler) });
        let mut used = json!({ "index": self.store.add("textures", texture) });
        if map.texture_from_uv != Affine2::IDENTITY {
            let (scale, angle, offset) = map.texture_from_uv.to_scale_angle_translation();
            let transform = json!({ "scale": scale, "rotation": -angle, "offset": offset });
            self.extend(&mut used, "KHR_texture_transform", transform);
        }
        Ok(used)
    }
}

fn png(
    TextureData { size: [width, height], texels, bytes }: &TextureData,
) -> Result<Vec<u8>, Error> {
    let fours = || bytes.as_chunks::<4>().0.iter();
    let (pixels, layout): (Vec<u8>, _) = match texels {
        Texels::Alpha => (bytes.iter().flat_map(|it| [255, *it]).collect(), ExtendedColorType::La8),
        _ if fours().all(|it| it[3] == 255) => {
            (fours().flat_map(|&[r, g, b, _]| [r, g, b]).collect(), ExtendedColorType::Rgb8)
        }
        _ => (bytes.clone(), ExtendedColorType::Rgba8),
    };
    let mut file = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive);
    encoder.write_image(&pixels, *width, *height, layout).map_err(Error::damaged)?;
    Ok(file)
}
