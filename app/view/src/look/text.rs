//! Text, drawn as one square for each letter from a mipmapped atlas.
//!
//! The font is Comfortaa Bold, by Johan Aakerlund, under the SIL Open Font License. It covers
//! Latin, Greek and Cyrillic. Lengths here are in *lines*: one is the height of a line of text.

use std::collections::HashMap;

use ab_glyph::{Font as _, FontRef, ScaleFont as _};
use glam::{Affine3A, UVec2, Vec2};
use tulgey_scene::{Batches, Color, Instance, Material, Mesh, Model, Shadow, Texels, Texture};

use super::sculpt::sized;

const FONT: &[u8] = include_bytes!("../../../../assets/fonts/Comfortaa-Bold.ttf");
const LINE_PX: f32 = 64.0;
const ATLAS_WIDTH: u32 = 2048;
/// The margin round a letter, which keeps its neighbours out of its smaller mipmaps.
const MARGIN_PX: u32 = 4;
/// From the middle of a line down to its baseline.
const BASELINE: f32 = 0.33;

#[derive(Clone, Copy, Default)]
struct Glyph {
    advance: f32,
    /// From the pen, with +y up.
    centre: Vec2,
    /// The top left and size of its cell in the atlas, margin included. A space has no size.
    cell: [UVec2; 2],
}

/// Packs cells in rows, and grows downwards.
#[derive(Default)]
struct Atlas {
    bytes: Vec<u8>,
    pen: UVec2,
}

impl Atlas {
    fn height(&self) -> u32 {
        self.bytes.len() as u32 / ATLAS_WIDTH
    }

    fn reserve(&mut self, ink: UVec2) -> [UVec2; 2] {
        let size = ink + 2 * MARGIN_PX;
        if self.pen.x + size.x > ATLAS_WIDTH {
            self.pen = UVec2::new(0, self.height());
        }
        let corner = self.pen;
        self.pen.x += size.x;
        self.bytes.resize((self.height().max(corner.y + size.y) * ATLAS_WIDTH) as usize, 0);
        [corner, size]
    }

    fn ink(&mut self, [corner, _]: [UVec2; 2], x: u32, y: u32, cover: f32) {
        let at = corner + MARGIN_PX + UVec2::new(x, y);
        self.bytes[(at.y * ATLAS_WIDTH + at.x) as usize] = (cover * 255.0) as u8;
    }

    /// The hollow box that stands for a letter that the font lacks.
    fn missing_glyph(&mut self) -> Glyph {
        let (size, stroke) = (UVec2::new(28, 44), 4);
        let cell = self.reserve(size);
        for (x, y) in (0..size.x).flat_map(|x| (0..size.y).map(move |y| (x, y))) {
            if x.min(y).min(size.x - 1 - x).min(size.y - 1 - y) < stroke {
                self.ink(cell, x, y, 1.0);
            }
        }
        Glyph { advance: 0.6, centre: Vec2::new(0.3, size.y as f32 / LINE_PX / 2.0), cell }
    }
}

pub(super) struct Font {
    glyphs: HashMap<char, Glyph>,
    missing: Glyph,
    atlas_size: Vec2,
    letters: Model,
    panel: Model,
}

impl Font {
    pub(super) fn new() -> Self {
        let font = FontRef::try_from_slice(FONT).expect("the bundled font is valid");
        let mut atlas = Atlas::default();
        let missing = atlas.missing_glyph();
        let mut glyphs = HashMap::new();
        for (id, letter) in font.codepoint_ids() {
            let advance = font.as_scaled(1.0).h_advance(id);
            let mut glyph = Glyph { advance, ..Glyph::default() };
            if let Some(outline) = font.outline_glyph(id.with_scale(LINE_PX)) {
                let bounds = outline.px_bounds();
                let middle = Vec2::new(bounds.min.x + bounds.max.x, -bounds.min.y - bounds.max.y);
                glyph.centre = middle / 2.0 / LINE_PX;
                glyph.cell = atlas.reserve(Vec2::new(bounds.width(), bounds.height()).as_uvec2());
                outline.draw(|x, y, cover| atlas.ink(glyph.cell, x, y, cover));
            }
            glyphs.insert(letter, glyph);
        }
        // Halving a power of two keeps every mipmap in line with the first.
        let size = UVec2::new(ATLAS_WIDTH, atlas.height().next_power_of_two());
        atlas.bytes.resize(size.element_product() as usize, 0);
        let texture = Some(Texture::new(size.into(), Texels::Alpha, atlas.bytes));
        let panel = Model::new(Mesh::square(), Material::Panel, Shadow::None);
        let letters = Model { material: Material::Unlit, texture, ..panel.clone() };
        Self { glyphs, missing, atlas_size: size.as_vec2(), letters, panel }
    }

    fn glyph(&self, letter: char) -> &Glyph {
        let letter = if letter.is_whitespace() { ' ' } else { letter };
        self.glyphs.get(&letter).unwrap_or(&self.missing)
    }

    pub(super) fn width(&self, text: &str) -> f32 {
        text.chars().map(|letter| self.glyph(letter).advance).sum()
    }

    /// Breaks text into lines no wider than `width`: at spaces, or anywhere in too long a word.
    pub(super) fn wrap<'a>(
        &'a self,
        text: &'a str,
        width: f32,
    ) -> impl Iterator<Item = &'a str> + Clone {
        let mut rest = text.trim();
        std::iter::from_fn(move || {
            let (mut pen, mut last_space, mut end) = (0.0, None, rest.len());
            for (index, letter) in rest.char_indices() {
                pen += self.glyph(letter).advance;
                if letter.is_whitespace() {
                    last_space = Some(index);
                }
                if letter == '\n' || (pen > width && index > 0) {
                    end = last_space.unwrap_or(index);
                    break;
                }
            }
            let line = &rest[..end];
            rest = rest[end..].trim_start();
            (!line.is_empty()).then(|| line.trim_end())
        })
    }
}

/// A flat surface to write on, with +x to the right, +y up and +z towards the reader.
pub(super) struct Sheet<'a> {
    pub(crate) font: &'a Font,
    pub(crate) batches: &'a mut Batches,
    /// It scales all axes alike, from lines to metres or pixels.
    pub(crate) space_from_sheet: Affine3A,
}

impl Sheet<'_> {
    /// How far each layer lies in front of the one before, so that depth tells them apart.
    const LAYER: f32 = 0.06;

    /// A rounded rectangle in layer 0 or 1. Text lies in front of both.
    pub(super) fn panel(&mut self, layer: u8, centre: Vec2, size: Vec2, radius: f32, color: Color) {
        let at = centre.extend(f32::from(layer) * Self::LAYER);
        let place = self.space_from_sheet * sized(at, size.extend(1.0));
        let rounding = radius * self.space_from_sheet.matrix3.x_axis.length();
        self.batches.add(&self.font.panel, Instance { rounding, ..Instance::new(place, color) });
    }

    /// One line, starting at the middle of its left edge.
    pub(super) fn text(&mut self, text: &str, start: Vec2, color: Color) {
        let mut pen = start - Vec2::Y * BASELINE;
        let instances = self.batches.instances_mut(&self.font.letters);
        for glyph in text.chars().map(|letter| self.font.glyph(letter)) {
            if glyph.cell[1] != UVec2::ZERO {
                let [corner, size] =
                    glyph.cell.map(|pixels| pixels.as_vec2() / self.font.atlas_size);
                let at = (pen + glyph.centre).extend(2.0 * Self::LAYER);
                let place = sized(at, (glyph.cell[1].as_vec2() / LINE_PX).extend(1.0));
                let letter = Instance::new(self.space_from_sheet * place, color);
                instances.push(Instance { region: [corner.x, corner.y, size.x, size.y], ..letter });
            }
            pen.x += glyph.advance;
        }
    }

    pub(super) fn centred_text(&mut self, text: &str, centre: Vec2, color: Color) {
        self.text(text, centre - Vec2::X * self.font.width(text) / 2.0, color);
    }
}
