//! The materials of an OBJ file.

use std::collections::{HashMap, HashSet};

use glam::{Affine2, Vec2};
use tulgey_scene::{Color, Opacity, Wrap};

use crate::model::{Image, MAX_MATERIALS, Material, Slot, Swatch};
use crate::reference::Neighbours;
use crate::{Error, Warnings, text};

/// All of a model's libraries together. The most materials, at 250 bytes each.
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct Library {
    materials: HashMap<String, Material>,
    images: Vec<Image>,
    image_at: HashMap<String, usize>,
    loaded: HashSet<String>,
    loaded_bytes: usize,
    lacks_a_file: bool,
}

impl Library {
    /// Reads what follows an `mtllib` in the file at `from`.
    pub(crate) fn load(
        &mut self,
        from: &str,
        names: &str,
        folder: &mut impl Neighbours,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        // The format says that spaces part names, but more often they are within one.
        let mut files = Vec::from_iter(folder.find(from, names)?);
        if files.is_empty() {
            for name in names.split_ascii_whitespace() {
                files.extend(folder.find(from, name)?);
            }
        }
        if files.is_empty() {
            self.lacks_a_file = true;
            warnings.missing("material file", names);
        }
        for (path, bytes) in files {
            if self.loaded.insert(path.clone()) {
                self.loaded_bytes += bytes.len();
                if self.loaded_bytes > MAX_BYTES {
                    return Err(Error::too_large(
                        MAX_BYTES >> 20,
                        "MiB of MTL",
                        "Export it as GLB",
                    ));
                }
                self.parse(&path, &bytes, folder, warnings)?;
            }
        }
        Ok(())
    }

    fn parse(
        &mut self,
        path: &str,
        bytes: &[u8],
        folder: &mut impl Neighbours,
        warnings: &mut Warnings,
    ) -> Result<(), Error> {
        let mut name = String::new();
        text::statements(bytes, |word, rest, line| {
            let word = word.to_ascii_lowercase();
            if word == "newmtl" {
                rest.clone_into(&mut name);
                if self.materials.len() < MAX_MATERIALS {
                    self.materials.entry(name.clone()).or_insert_with(Material::plain);
                }
            }
            let Some(material) = self.materials.get_mut(&name) else { return Ok(()) };
            let slot = match &*word {
                "map_kd" => Slot::Color,
                "map_ke" => Slot::Emission,
                "norm" => Slot::Normal,
                "map_bump" | "bump" | "map_d" | "map_pr" | "map_pm" | "disp" => {
                    warnings.add("Bump, opacity, roughness and metal maps in MTL are left out.");
                    return Ok(());
                }
                "kd" | "ke" | "d" | "tr" | "ns" | "pr" | "pm" => {
                    match text::numbers(rest, line) {
                        Ok((numbers, count @ 1..)) => set(material, &word, numbers, count),
                        _ => warnings.add(format!("Line {line} of the MTL file lacks a number.")),
                    }
                    return Ok(());
                }
                _ => return Ok(()),
            };
            let (mut swatch, reference) = options(rest);
            let Some((name, bytes)) = folder.find(path, reference)? else {
                warnings.missing("texture", reference);
                return Ok(());
            };
            swatch.image = *self.image_at.entry(name.clone()).or_insert_with(|| {
                self.images.push(Image { name, bytes });
                self.images.len() - 1
            });
            material.swatches[slot as usize] = Some(swatch);
            Ok(())
        })
    }

    pub(crate) fn material(&self, name: &str) -> Option<Material> {
        let mut material = self.materials.get(name)?.clone();
        let finish = &mut material.finish;
        if material.swatches[Slot::Color as usize].is_some() {
            // Exporters leave any colour here, black included, beside a texture.
            finish.color = Color::WHITE.with_alpha(finish.color.a);
            finish.opacity = Opacity::Cutoff(0.5);
        }
        if finish.color.a < 1.0 {
            finish.opacity = Opacity::Blended;
        }
        Some(material)
    }

    pub(crate) fn is_complete(&self) -> bool {
        !self.lacks_a_file && !self.loaded.is_empty()
    }

    pub(crate) fn into_images(self) -> Vec<Image> {
        self.images
    }
}

fn set(material: &mut Material, word: &str, numbers: [f32; 3], count: usize) {
    let (finish, first) = (&mut material.finish, numbers[0]);
    // Colours are those of a colour picker, and so sRGB.
    let color = if count == 3 { numbers } else { [first; 3] };
    let color = Color::srgb(color.map(|it| (it * 255.0 + 0.5) as u8));
    match word {
        "kd" => finish.color = color.with_alpha(finish.color.a),
        "ke" => finish.emission = color,
        "d" => finish.color.a = first,
        // Some exporters write 1 here for opaque, and nobody means a surface to be invisible.
        "tr" if first < 1.0 => finish.color.a = 1.0 - first,
        "ns" => finish.roughness = (2.0 / (first.max(0.0) + 2.0)).powf(0.25),
        "pr" => finish.roughness = first,
        "pm" => finish.metal = first,
        _ => {}
    }
}

/// Parts a map's options from its file's name, which may have spaces.
fn options(mut rest: &str) -> (Swatch, &str) {
    let (mut scale, mut offset, mut wrap) = (Vec2::ONE, Vec2::ZERO, Wrap::Repeat);
    loop {
        let (option, after) = text::first_word(rest);
        let (first, after) = text::first_word(after);
        if !option.starts_with('-') || after.is_empty() {
            break;
        }
        rest = after;
        let mut numbers = Vec::from_iter(first.parse::<f32>());
        while let (word, after) = text::first_word(rest)
            && let (Ok(number), false) = (word.parse(), after.is_empty() || numbers.len() == 3)
        {
            numbers.push(number);
            rest = after;
        }
        let pair = |default| [0, 1].map(|at| numbers.get(at).copied().unwrap_or(default));
        match option {
            "-s" => scale = pair(1.0).into(),
            "-o" => offset = pair(0.0).into(),
            "-clamp" if first == "on" => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    // OBJ counts up from a texture's bottom, and the vertices have been turned to count down.
    let offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
    let texture_from_uv = Affine2::from_scale_angle_translation(scale, 0.0, offset);
    (Swatch { image: 0, wrap: [wrap; 2], is_blocky: false, texture_from_uv }, rest)
}
