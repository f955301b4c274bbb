//! Decodes a model's images, at the largest size that lets them all fit.

use std::collections::BTreeMap;

use image::RgbaImage;
use tulgey_scene::{Color, Opacity, Texels, Texture};

use super::{Image, Material, Slot};
use crate::error::brief;
use crate::{Error, Warnings, raster};

const MAX_SIDE: u32 = 2048;
/// All images together, before scaling: 64 of 4096 a side. It bounds the time that decoding takes.
const MAX_SOURCE_PIXELS: u64 = 1 << 30;

pub(super) struct Loaded {
    pub(super) texture: Texture,
    pub(super) average: Color,
    pub(super) has_alpha: bool,
}

/// By image, and by whether it is used as a colour.
pub(super) type Textures = BTreeMap<(usize, bool), Loaded>;

pub(super) fn is_color(slot: usize) -> bool {
    slot == Slot::Color as usize || slot == Slot::Emission as usize
}

pub(super) fn load<'a>(
    images: &[Image],
    materials: impl Iterator<Item = &'a Material>,
    max_bytes: usize,
    warnings: &mut Warnings,
) -> Textures {
    // With whether its opacity matters. If not, the colour under clear texels shows and must stay.
    let mut uses = BTreeMap::<(usize, bool), bool>::new();
    for material in materials {
        for (slot, swatch) in material.swatches.iter().enumerate() {
            let Some(swatch) = swatch else { continue };
            let is_cut =
                slot == Slot::Color as usize && material.finish.opacity != Opacity::Ignored;
            *uses.entry((swatch.image, is_color(slot))).or_insert(true) &= is_cut;
        }
    }
    let mut leave_out = |image: usize, error: Error| {
        let name = brief(&images[image].name);
        warnings.add(format!("The texture \"{name}\" is left out. {error}"));
    };

    let (mut sizes, mut work) = (BTreeMap::new(), 0);
    for &key in uses.keys() {
        let bytes = &images[key.0].bytes;
        // Many images can name the same bytes, so reading those counts as work too.
        work += bytes.len() as u64;
        let within_limit = |work: u64| {
            let (limit, unit) = (MAX_SOURCE_PIXELS / 1_000_000, "million pixels of textures");
            let cure = "Scale them down";
            if work > MAX_SOURCE_PIXELS { Err(Error::too_large(limit, unit, cure)) } else { Ok(()) }
        };
        let size = within_limit(work).and_then(|()| raster::measure(bytes));
        work += size.as_ref().map_or(0, |&size| raster::area(size));
        match within_limit(work).and(size) {
            Ok(size) => drop(sizes.insert(key, size)),
            Err(error) => leave_out(key.0, error),
        }
    }
    let fitted = |size, side| raster::fitted(size, side, u64::MAX);
    let bytes_at = |side| sizes.values().map(|&it| 4 * raster::area(fitted(it, side))).sum::<u64>();
    let mut side = MAX_SIDE;
    while side > 1 && bytes_at(side) > max_bytes as u64 {
        side /= 2;
    }

    let mut textures = Textures::new();
    for (&key, &size) in &sizes {
        match raster::decode(&images[key.0].bytes) {
            Ok((mut image, _)) => {
                let has_alpha = raster::has_alpha(&image);
                if has_alpha && uses[&key] {
                    raster::bleed(&mut image);
                }
                let image = raster::shrunk(image, fitted(size, side));
                let average = average(&image, key.1);
                let texels = if key.1 { Texels::Rgba } else { Texels::Linear };
                let texture = raster::texture(image, texels);
                textures.insert(key, Loaded { texture, average, has_alpha });
            }
            Err(error) => leave_out(key.0, error),
        }
    }
    if side < MAX_SIDE {
        warnings.add("Textures are scaled down, to fit this device's memory.");
    }
    textures
}

fn average(image: &RgbaImage, is_color: bool) -> Color {
    let texels = image.as_chunks::<4>().0;
    // An odd step doesn't keep to a few columns.
    let samples = texels.iter().step_by((texels.len() / 1024) | 1);
    let count = samples.len() as f32;
    let mut sum = glam::Vec4::ZERO;
    for &[r, g, b, a] in samples {
        let raw = [r, g, b, a].map(|it| f32::from(it) / 255.0);
        let decoded = Color::srgb([r, g, b]).with_alpha(raw[3]).to_array();
        sum += glam::Vec4::from(if is_color { decoded } else { raw });
    }
    let [r, g, b, a] = (sum / count).into();
    Color { r, g, b, a }
}
