//! Text in the world and over a window, drawn as one square for each letter from a mipmapped atlas.
//!
//! Lengths here are in *lines*: one is the height of a line of text.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use egui::epaint::text::{Fonts, LayoutJob};
use egui::epaint::{FontColorTransferFunction, TextOptions};
use egui::text::CCursor;
use egui::{Align, Color32, FontDefinitions, FontId, Galley};
use foldhash::HashMap;
use glam::{Affine3A, Vec2};
use tulgey_scene::{Batches, Color, Instance, Material, Mesh, Model, Shadow};

use super::sculpt::sized;
use crate::lettering::{Atlas, Lettering, as_seen};

const EM_PX: f32 = 44.0;
const LINE_PX: f32 = 49.0;
pub(super) const LINE_SPACING: f32 = 1.35;
/// The width of each letter of code.
pub(super) const COLUMN: f32 = 0.602 * EM_PX / LINE_PX;
/// From the middle of a line up to the top of its row.
const ROW_TOP: f32 = 0.46;

/// Text that has gone out of sight is kept for so long, unless there is more than so much.
const KEPT_FRAMES: u64 = 600;
const MOST_KEPT: usize = 512;

const OPTIONS: TextOptions = TextOptions {
    max_texture_side: Atlas::WIDTH,
    color_transfer_function: FontColorTransferFunction::Off,
    font_hinting: false,
    subpixel_binning: false,
};

/// Text that has been shaped and broken into lines.
#[derive(Clone)]
pub(super) struct Setting(Arc<Galley>);

impl Setting {
    pub(super) fn width(&self) -> f32 {
        self.0.rect.width() / LINE_PX
    }

    pub(super) fn lines(&self) -> usize {
        self.0.rows.len()
    }

    /// The middle of the caret after so many code points, from the top left of lines that are set from the left.
    pub(super) fn point(&self, index: usize) -> Vec2 {
        let top =
            self.0.pos_from_cursor(CCursor { index: index.into(), prefer_next_row: true }).min;
        Vec2::new(top.x, -top.y) / LINE_PX - Vec2::Y * LINE_SPACING / 2.0
    }

    pub(super) fn index(&self, point: Vec2) -> usize {
        self.0.cursor_from_pos(egui::vec2(point.x, -point.y) * LINE_PX).index.0
    }
}

pub(super) struct Font {
    lettering: Lettering,
    typefaces_known: usize,
    fonts: RefCell<(Fonts, Atlas)>,
    /// By a hash of its text and manner, each with that text and the frame that last used it.
    settings: RefCell<HashMap<u64, (String, Setting, u64)>>,
    frame: u64,
    panel: Model,
}

impl Font {
    pub(super) fn new(lettering: Lettering) -> Self {
        let fonts = RefCell::new((Fonts::new(OPTIONS, FontDefinitions::empty()), Atlas::default()));
        let panel = Model::new(Mesh::square(), Material::Panel, Shadow::None);
        let mut font = Self {
            lettering,
            typefaces_known: 0,
            fonts,
            settings: RefCell::default(),
            frame: 0,
            panel,
        };
        font.begin_frame();
        font
    }

    pub(super) fn begin_frame(&mut self) {
        let ((fonts, _), settings) = (self.fonts.get_mut(), self.settings.get_mut());
        if let Some(typefaces) = self.lettering.news(&mut self.typefaces_known) {
            *fonts = Fonts::new(OPTIONS, typefaces);
            settings.clear();
        }
        // egui begins its atlas again when that is nearly full.
        let filled = fonts.font_atlas_fill_ratio();
        fonts.begin_pass(OPTIONS);
        let is_afresh = fonts.font_atlas_fill_ratio() < filled;
        self.frame += 1;
        let kept_for = if settings.len() > MOST_KEPT { 1 } else { KEPT_FRAMES };
        settings.retain(|_, (.., used)| !is_afresh && *used + kept_for >= self.frame);
    }

    /// What `set` gave for this text and `manner` before, as setting it allocates.
    fn kept(&self, text: &str, manner: (u8, f32, usize), set: impl FnOnce() -> Setting) -> Setting {
        let mut settings = self.settings.borrow_mut();
        let key = settings.hasher().hash_one((text, manner.0, manner.1.to_bits(), manner.2));
        if let Some((_, setting, used)) = settings.get_mut(&key).filter(|(known, ..)| known == text)
        {
            *used = self.frame;
            return setting.clone();
        }
        let setting = set();
        settings.insert(key, (text.into(), setting.clone(), self.frame));
        setting
    }

    pub(super) fn line(&self, text: &str) -> Setting {
        self.set(text, f32::INFINITY, 1)
    }

    /// Centred lines no wider than `width`. What doesn't fit gives way to an ellipsis.
    pub(super) fn set(&self, text: &str, width: f32, most_lines: usize) -> Setting {
        self.kept(text, (0, width, most_lines), || {
            self.lay_out(as_seen(text.trim()).into_owned(), width, most_lines, Align::Center)
        })
    }

    /// Lines that begin at the origin.
    pub(super) fn set_from_left(&self, text: &str, width: f32) -> Setting {
        self.kept(text, (1, width, 0), || {
            let lines: Vec<_> = text.split('\n').map(as_seen).collect();
            self.lay_out(lines.join("\n"), width, usize::MAX, Align::LEFT)
        })
    }

    /// From the origin, in letters of one width, with rows broken wherever they are full.
    pub(super) fn code(&self, text: &str, columns: usize, most_lines: usize) -> Setting {
        let width = (columns as f32 + 0.5) * COLUMN * LINE_PX;
        self.kept(text, (2, width, most_lines), || {
            let mut job =
                LayoutJob::simple(text.into(), FontId::monospace(EM_PX), Color32::WHITE, width);
            (job.wrap.max_rows, job.wrap.break_anywhere) = (most_lines, true);
            self.finish(job)
        })
    }

    fn lay_out(&self, text: String, width: f32, most_lines: usize, align: Align) -> Setting {
        let size = FontId::proportional(EM_PX);
        let mut job = LayoutJob::simple(text, size, Color32::WHITE, width * LINE_PX);
        (job.halign, job.wrap.max_rows) = (align, most_lines);
        job.wrap.break_anywhere = most_lines == 1;
        self.finish(job)
    }

    fn finish(&self, mut job: LayoutJob) -> Setting {
        self.lettering.notice(&job.text);
        job.sections.iter_mut().for_each(|it| it.format.line_height = Some(LINE_SPACING * LINE_PX));
        let (fonts, atlas) = &mut *self.fonts.borrow_mut();
        let galley = fonts.with_pixels_per_point(1.0).layout_job(job);
        fonts.font_image_delta().iter().for_each(|delta| atlas.update(delta));
        Setting(galley)
    }
}

/// A flat surface to write on, with +x to the right, +y up and +z towards the reader.
pub(super) struct Sheet<'a> {
    pub(super) font: &'a Font,
    pub(super) batches: &'a mut Batches,
    /// It scales all axes alike, from lines to metres or pixels.
    pub(super) space_from_sheet: Affine3A,
}

impl Sheet<'_> {
    /// How far each layer lies in front of the one before, so that depth tells them apart.
    const LAYER: f32 = 0.06;

    /// A rounded rectangle in layer 0, 1 or 2. Text lies in the last.
    pub(super) fn panel(&mut self, layer: u8, centre: Vec2, size: Vec2, radius: f32, color: Color) {
        let at = centre.extend(f32::from(layer) * Self::LAYER);
        let place = self.space_from_sheet * sized(at, size.extend(1.0));
        let rounding = radius * self.space_from_sheet.matrix3.x_axis.length();
        self.batches.add(&self.font.panel, Instance { rounding, ..Instance::new(place, color) });
    }

    pub(super) fn text(&mut self, text: &Setting, centre: Vec2, color: Color) {
        self.text_in(text, centre, |_| color);
    }

    /// With a colour for each code point.
    pub(super) fn text_in(&mut self, text: &Setting, centre: Vec2, color: impl Fn(usize) -> Color) {
        let (_, atlas) = &*self.font.fonts.borrow();
        let texture = Some(atlas.texture().clone());
        let letters = Model { material: Material::Unlit, texture, ..self.font.panel.clone() };
        let instances = self.batches.instances_mut(&letters);
        let top = centre + Vec2::Y * ((text.lines() as f32 - 1.0) / 2.0 * LINE_SPACING + ROW_TOP);
        let mut before = 0;
        for row in &text.0.rows {
            let glyphs = (before..).zip(&row.glyphs);
            before += row.glyphs.len() + usize::from(row.ends_with_newline);
            for (index, glyph) in glyphs.filter(|(_, glyph)| !glyph.uv_rect.is_nothing()) {
                let ink = glyph.uv_rect;
                let middle = row.pos + glyph.pos.to_vec2() + ink.offset + ink.size / 2.0;
                let at = top + Vec2::new(middle.x, -middle.y) / LINE_PX;
                let size = Vec2::new(ink.size.x, ink.size.y) / LINE_PX;
                let place = sized(at.extend(2.0 * Self::LAYER), size.extend(1.0));
                let [min, max] =
                    [ink.min, ink.max].map(|it| Vec2::from(it.map(f32::from)) / atlas.size());
                let region = [min.x, min.y, max.x - min.x, max.y - min.y];
                instances.push(Instance {
                    region,
                    ..Instance::new(self.space_from_sheet * place, color(index))
                });
            }
        }
    }
}
