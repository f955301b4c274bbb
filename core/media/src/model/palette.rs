//! Merges a model's materials into as few finishes as will show them.
//!
//! Colour goes into the vertices. Where there is no texture, metal and roughness go into the
//! texture coordinates too, and one small map turns them back.

use std::collections::HashMap;
use std::mem;

use glam::Affine2;
use tulgey_scene::{Color, Finish, FinishData, Map, Opacity, Texels, Texture, Vertex, Wrap};

use super::textures::{self, Textures};
use super::{Material, Slot, Soup};
use crate::Warnings;

const LOOKUP_SIDE: u8 = 16;
const MAX_EMISSION: f32 = 16.0;

/// How to change a vertex so that it looks right with a group's finish.
#[derive(Clone, Copy)]
pub(super) struct Coat {
    pub(super) group: u32,
    tint: Color,
    /// What the tint makes of white, which nearly all vertices are.
    on_white: [u8; 4],
    uv: Option<[f32; 2]>,
}

impl Coat {
    fn new(group: u32, tint: Color, uv: Option<[f32; 2]>) -> Self {
        Self { group, tint, on_white: encoded(tint), uv }
    }

    pub(super) fn on(&self, mut vertex: Vertex) -> Vertex {
        vertex.uv = self.uv.unwrap_or(vertex.uv);
        let [r, g, b, a] = vertex.color;
        if vertex.color == [255; 4] {
            vertex.color = self.on_white;
        } else if self.on_white != [255; 4] {
            let color = Color::srgb([r, g, b]).with_alpha(f32::from(a) / 255.0);
            vertex.color = encoded(product(color, self.tint));
        }
        vertex
    }
}

/// Triangles that can be drawn together.
pub(super) struct Group {
    pub(super) finish: Finish,
    /// Moves them into one of a few plain groups, unless this is one.
    pub(super) flattened: Option<Coat>,
}

pub(super) struct Palette {
    /// One for each material that a triangle uses.
    coats: Vec<Option<Coat>>,
    groups: Vec<Group>,
    /// By all that tells one finish from another.
    known: HashMap<String, u32>,
    lookup: Map,
    texture_bytes: usize,
}

pub(crate) fn encoded(color: Color) -> [u8; 4] {
    let curve =
        |it: f32| if it <= 0.003_130_8 { it * 12.92 } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
    [curve(color.r), curve(color.g), curve(color.b), color.a].map(|it| (it * 255.0 + 0.5) as u8)
}

fn product(one: Color, other: Color) -> Color {
    Color { r: one.r * other.r, g: one.g * other.g, b: one.b * other.b, a: one.a * other.a }
}

/// Unlike `clamp`, this gets rid of NaN.
fn within(value: f32, max: f32) -> f32 {
    if value > 0.0 { value.min(max) } else { 0.0 }
}

fn lookup_uv(metal: f32, roughness: f32) -> Option<[f32; 2]> {
    let side = f32::from(LOOKUP_SIDE);
    Some([roughness, metal].map(|it| (0.5 + it * (side - 1.0)) / side))
}

impl Palette {
    /// Takes the soup's materials and images.
    pub(super) fn new(soup: &mut Soup, max_bytes: usize, warnings: &mut Warnings) -> Self {
        let (materials, images) = (mem::take(&mut soup.materials), mem::take(&mut soup.images));
        let mut used = vec![None; materials.len()];
        for triangle in &soup.triangles {
            used[triangle.material as usize] = Some(&materials[triangle.material as usize]);
        }
        let textures = textures::load(&images, used.iter().flatten().copied(), max_bytes, warnings);

        let levels = || (0..LOOKUP_SIDE).map(|level| level * (255 / (LOOKUP_SIDE - 1)));
        let texels = levels().flat_map(|metal| levels().flat_map(move |it| [255, it, metal, 255]));
        let lookup = Texture::new([LOOKUP_SIDE.into(); 2], Texels::Linear, texels.collect());
        let all = textures.values().map(|loaded| &loaded.texture).chain([&lookup]);
        let texture_bytes = all.map(|texture| texture.data().bytes.len()).sum();
        let mut palette = Self {
            coats: Vec::new(),
            groups: Vec::new(),
            known: HashMap::new(),
            lookup: Map::new(lookup, Wrap::Clamp),
            texture_bytes,
        };
        palette.coats = used.iter().map(|it| it.map(|it| palette.add(it, &textures))).collect();
        palette
    }

    fn add(&mut self, material: &Material, textures: &Textures) -> Coat {
        let loaded: [_; FinishData::MAPS] = std::array::from_fn(|slot| {
            let swatch = material.swatches[slot]?;
            Some((swatch, textures.get(&(swatch.image, textures::is_color(slot)))?))
        });
        let average = |slot: Slot| loaded[slot as usize].map_or(Color::WHITE, |it| it.1.average);
        let [color_map, metal_roughness_map, normal_map, occlusion_map, emission_map] =
            loaded.map(|loaded| {
                loaded.map(|(swatch, loaded)| Map {
                    texture: loaded.texture.clone(),
                    wrap: swatch.wrap,
                    is_blocky: swatch.is_blocky,
                    texture_from_uv: Some(swatch.texture_from_uv)
                        .filter(Affine2::is_finite)
                        .unwrap_or_default(),
                })
            });
        let mut material = material.clone();
        for slot in [Slot::MetalRoughness, Slot::Emission] {
            if material.swatches[slot as usize].is_some() && loaded[slot as usize].is_none() {
                material.do_without(slot);
            }
        }
        let given = &material.finish;
        let [r, g, b, a] = given.color.to_array().map(|it| within(it, 1.0));
        let [red, green, blue, _] = given.emission.to_array().map(|it| within(it, MAX_EMISSION));
        let is_solid = a == 1.0 && loaded[0].is_some_and(|(_, loaded)| !loaded.has_alpha);
        let opacity = match given.opacity {
            // Holes cost a tile GPU its early depth test.
            Opacity::Cutoff(_) if is_solid => Opacity::Ignored,
            Opacity::Cutoff(cutoff) => Opacity::Cutoff(within(cutoff, 2.0)),
            other => other,
        };
        let tint = Color { r, g, b, a: if opacity == Opacity::Ignored { 1.0 } else { a } };
        let finish = FinishData {
            color: Color::WHITE,
            metal: within(given.metal, 1.0),
            roughness: within(given.roughness, 1.0),
            normal_scale: within(given.normal_scale.abs(), 16.0).copysign(given.normal_scale),
            occlusion_strength: within(given.occlusion_strength, 1.0),
            emission: Color::linear(red, green, blue),
            color_map,
            metal_roughness_map,
            normal_map,
            occlusion_map,
            emission_map,
            opacity,
            ..*given
        };

        let is_blended = opacity == Opacity::Blended;
        let plain = FinishData {
            metal: 1.0,
            metal_roughness_map: Some(self.lookup.clone()),
            opacity: if is_blended { Opacity::Blended } else { Opacity::Ignored },
            is_unlit: finish.is_unlit,
            is_two_sided: finish.is_two_sided,
            ..FinishData::default()
        };
        let plain_group = self.intern(plain.clone(), None);
        let mixed = average(Slot::MetalRoughness);
        let uv = lookup_uv(finish.metal * mixed.b, finish.roughness * mixed.g);
        if loaded.iter().all(Option::is_none) {
            let finish = FinishData { emission: finish.emission, opacity, ..plain };
            let flattened = Coat::new(plain_group, Color::WHITE, None);
            return Coat::new(self.intern(finish, Some(flattened)), tint, uv);
        }
        let flattened = Coat::new(plain_group, average(Slot::Color), uv);
        Coat::new(self.intern(finish, Some(flattened)), tint, None)
    }

    fn intern(&mut self, finish: FinishData, flattened: Option<Coat>) -> u32 {
        let maps = finish.maps().map(|map| {
            map.map(|map| (map.texture.id(), map.wrap, map.is_blocky, map.texture_from_uv))
        });
        let FinishData { metal, roughness, normal_scale, occlusion_strength, .. } = finish;
        let FinishData { emission, opacity, is_unlit, is_two_sided, .. } = finish;
        let factors = [metal, roughness, normal_scale, occlusion_strength];
        let key = format!("{:?}", (maps, factors, emission, opacity, is_unlit, is_two_sided));
        *self.known.entry(key).or_insert_with(|| {
            self.groups.push(Group { finish: Finish::new(finish), flattened });
            self.groups.len() as u32 - 1
        })
    }

    pub(super) fn coat(&self, material: u32) -> &Coat {
        self.coats[material as usize].as_ref().expect("every triangle's material has a coat")
    }

    pub(super) fn group(&self, group: u32) -> &Group {
        &self.groups[group as usize]
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.texture_bytes + self.groups.len() * size_of::<FinishData>()
    }
}
