//! Text on panels: tags and notices in a space, and the cards over a window.

use glam::{FloatExt, Vec2, Vec3};
use tulgey_scene::{Color, Pose};

use super::palette::{CREAM, DEEP_TEAL, INK};
use super::sculpt::sized;
use super::text::{LINE_SPACING, Sheet};
use super::{Object, Overlay, Painter, Shape};
use crate::brief::Words;

/// A tag's letters keep this angle to the eye between these distances.
const TAG_RADIANS: f32 = 0.024;
const TAG_DISTANCES_M: [f32; 2] = [1.0, 12.0];
/// Widths are in lines. A tag that is wider is cut short.
const WIDEST_TAG: f32 = 16.0;
pub(super) const TAG_HEIGHT: f32 = 1.6;
const WIDEST_NOTICE: f32 = 22.0;
const WIDEST_SIGN: f32 = 26.0;
const MOST_NOTICE_LINES: usize = 8;
const NOTICE_LINE_M: f32 = 0.036;
const SIGNPOST_M: f32 = 0.45;
const SIGNPOST_LINE_M: f32 = 0.085;
const OVERLAY_LINE_POINTS: f32 = 16.0;
pub(super) const BADGE_LINE_M: f32 = 0.014;

pub(super) fn backing() -> Color {
    Color::hex(INK).with_alpha(0.93)
}

impl Sheet<'_> {
    /// Centred lines on a panel. `anchor` says which point of the panel lies at the sheet's origin,
    /// from −0.5 to 0.5 along each side. Gives the panel's size.
    pub(super) fn paragraph(&mut self, text: &str, width: f32, anchor: Vec2) -> Vec2 {
        let text = self.font.set(text, width, MOST_NOTICE_LINES);
        let size = Vec2::new(text.width() + 1.8, text.lines() as f32 * LINE_SPACING + 0.7);
        self.panel(0, -anchor * size, size, 0.8, backing());
        self.text(&text, -anchor * size, Color::hex(CREAM));
        size
    }
}

impl Painter<'_> {
    /// A few words that face the viewer, with their lower edge at `at`.
    pub(crate) fn label(&mut self, text: &str, at: Vec3) {
        self.tag(text, at, None);
    }

    /// A sentence or two, centred on `pose` and read from its +z side. It suits a distance of
    /// about 1.3 m.
    pub(crate) fn notice(&mut self, text: &str, pose: Pose) {
        self.sheet(pose, NOTICE_LINE_M).paragraph(text, WIDEST_NOTICE, Vec2::ZERO);
    }

    /// A board on a post, which is read from the +z side of its `foot`.
    pub(crate) fn signpost(&mut self, text: &str, foot: Pose) {
        let size = Vec3::new(0.07, SIGNPOST_M + 0.1, 0.07);
        let pose = foot * Pose::at(Vec3::new(0.0, size.y / 2.0, -0.05));
        self.object(&Object {
            shape: Shape::Box,
            pose,
            size,
            color: [206, 154, 96],
            highlight: None,
        });
        let mut sheet = self.sheet(foot * Pose::at(Vec3::Y * SIGNPOST_M), SIGNPOST_LINE_M);
        sheet.paragraph(text, WIDEST_TAG, Vec2::new(0.0, -0.5));
    }

    /// A few lines that are read from close by.
    pub(crate) fn figures(&mut self, text: &str, pose: Pose) {
        self.sheet(pose, BADGE_LINE_M).paragraph(text, f32::INFINITY, Vec2::ZERO);
    }

    /// Bare text, as large as will fit a box that is read from its +z side.
    pub(crate) fn sign(&mut self, text: &str, pose: Pose, size: Vec3, color: Color) {
        let text = self.look.font.set(text, WIDEST_SIGN, usize::MAX);
        let needed = Vec2::new(text.width(), (text.lines() as f32 - 1.0) * LINE_SPACING + 1.0);
        let line_m = (size.truncate() / needed.max(Vec2::ONE * 0.5)).min_element();
        // A sheet's text stands off from it.
        let front = Pose::at(Vec3::Z * (size.z / 2.0 - 0.1 * line_m));
        self.sheet(pose * front, line_m).text(&text, Vec2::ZERO, color);
    }

    /// A label that may start with a dot of someone's colour.
    pub(super) fn tag(&mut self, text: &str, at: Vec3, dot: Option<Color>) {
        if text.trim().is_empty() {
            return;
        }
        let text = self.look.font.set(text, WIDEST_TAG, 1);
        let indent = if dot.is_some() { 0.95 } else { 0.0 };
        let size = Vec2::new(indent + text.width() + 1.3, TAG_HEIGHT);

        let mut sheet = self.tag_sheet(at);
        let middle = Vec2::Y * size.y / 2.0;
        let left = middle + Vec2::X * (0.65 - size.x / 2.0);
        sheet.panel(0, middle, size, size.y / 2.0, backing());
        if let Some(color) = dot {
            sheet.panel(1, left + Vec2::X * 0.2, Vec2::splat(0.8), 0.4, color);
        }
        sheet.text(&text, middle + Vec2::X * indent / 2.0, Color::hex(CREAM));
    }

    /// A button that faces the viewer, and fills from its middle as `progress` goes from 0 to 1.
    pub(crate) fn badge(&mut self, text: &str, at: Vec3, progress: f32) {
        let text = self.look.font.line(text);
        let size = Vec2::new(text.width() + 1.6, 2.2);
        let mut sheet = self.sheet(Pose::looking(at, at - self.viewer), BADGE_LINE_M);
        sheet.panel(0, Vec2::ZERO, size, size.y / 2.0, backing());
        if progress > 0.0 {
            let filled = size.with_x(size.y.lerp(size.x, progress)) - 0.3;
            sheet.panel(1, Vec2::ZERO, filled, filled.y / 2.0, Color::hex(DEEP_TEAL));
        }
        sheet.text(&text, Vec2::ZERO, Color::hex(CREAM));
    }

    /// It faces the viewer, with letters that keep their size to the eye.
    pub(super) fn tag_sheet(&mut self, at: Vec3) -> Sheet<'_> {
        let distance = self.viewer.distance(at).clamp(TAG_DISTANCES_M[0], TAG_DISTANCES_M[1]);
        self.sheet(Pose::looking(at, at - self.viewer), distance * TAG_RADIANS)
    }

    pub(super) fn sheet(&mut self, pose: Pose, line_m: f32) -> Sheet<'_> {
        let space_from_sheet = pose.scaled(Vec3::splat(line_m));
        Sheet { font: &self.look.font, batches: self.batches, space_from_sheet }
    }
}

impl Overlay<'_> {
    /// A card of (key, meaning) rows in the bottom left corner. It shrinks to suit a small window.
    pub(crate) fn key_help(&mut self, rows: &[(&str, &str)]) {
        const ROW: f32 = 1.8;
        const PADDING: f32 = 0.8;
        let font = self.font;
        let Some(keys) = rows.iter().map(|row| font.line(row.0).width() + 0.9).reduce(f32::max)
        else {
            return;
        };
        let meanings = rows.iter().map(|row| font.line(row.1).width()).fold(0.0, f32::max);
        let size = Vec2::new(keys + 0.7 + meanings, rows.len() as f32 * ROW - 0.35) + 2.0 * PADDING;
        let line_px = self.line_px().min((self.size * Vec2::new(0.45, 0.55) / size).min_element());

        let mut sheet = self.sheet(Vec2::splat(line_px), line_px);
        sheet.panel(0, size / 2.0, size, 0.9, backing());
        for (index, (key, meaning)) in rows.iter().rev().enumerate() {
            let y = PADDING + 0.725 + index as f32 * ROW;
            let cap = Vec2::new(PADDING + keys / 2.0, y);
            sheet.panel(1, cap, Vec2::new(keys, 1.45), 0.4, Color::hex(0x4a_506b));
            sheet.text(&font.line(key), cap, Color::hex(0xff_d98a));
            let meaning = font.line(meaning);
            let centre = Vec2::new(PADDING + keys + 0.7 + meaning.width() / 2.0, y);
            sheet.text(&meaning, centre, Color::hex(CREAM));
        }
    }

    /// A notice at the top of the window, clear of this share of it at the right. It wraps if it has to.
    pub(crate) fn notice(&mut self, text: &str, covered_share: f32) {
        let (line_px, room) = (self.line_px(), self.size.x * (1.0 - covered_share));
        let width = room / line_px - 4.0;
        let top = Vec2::new(room / 2.0, self.size.y - line_px);
        self.sheet(top, line_px).paragraph(text, width, Vec2::new(0.0, 0.5));
    }

    /// In the top left corner.
    pub(crate) fn figures(&mut self, text: &str) {
        let line_px = self.line_px() * 0.8;
        let corner = Vec2::new(line_px, self.size.y - line_px);
        self.sheet(corner, line_px).paragraph(text, f32::INFINITY, Vec2::new(-0.5, 0.5));
    }

    /// A card for each text, from above the lamp upwards, as far as the window's middle.
    pub(crate) fn corner(&mut self, texts: impl Iterator<Item = Words>) {
        let line_px = self.line_px() * 0.8;
        let width = WIDEST_NOTICE.min(self.size.x / line_px * 0.45);
        let mut corner = Vec2::new(self.size.x - line_px, Self::LAMP_POINTS * self.scale);
        for text in texts {
            corner.y += 0.3 * line_px;
            let size = self.sheet(corner, line_px).paragraph(&text, width, Vec2::new(0.5, -0.5));
            corner.y += size.y * line_px;
            if corner.y > self.size.y / 2.0 {
                break;
            }
        }
    }

    fn line_px(&self) -> f32 {
        OVERLAY_LINE_POINTS * self.scale
    }

    pub(super) fn sheet(&mut self, origin: Vec2, line_px: f32) -> Sheet<'_> {
        let space_from_sheet = sized(origin.extend(0.0), Vec3::splat(line_px));
        Sheet { font: self.font, batches: self.batches, space_from_sheet }
    }
}
