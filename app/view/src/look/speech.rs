//! What shows that someone speaks or has written, and the state of one's own microphone.

use glam::{FloatExt, Vec2, Vec3};
use tulgey_scene::{Color, Pose};

use super::palette::{CORAL, CREAM, DEEP_TEAL, INK, TEAL};
use super::panels::{BADGE_LINE_M, TAG_HEIGHT, backing};
use super::text::{LINE_SPACING, Sheet};
use super::{Overlay, Painter};
use crate::brief::Words;

/// Lengths are in lines.
const SIGN: Vec2 = Vec2::new(3.2, 1.9);
const GAP: f32 = 0.25;
const WIDEST_BUBBLE: f32 = 16.0;
const MOST_BUBBLE_LINES: usize = 6;
const LAMP_HEIGHT: f32 = 2.2;

/// The microphone's state.
pub(crate) struct Lamp {
    pub(crate) words: Words,
    /// From 0 to 1, while the person can be heard.
    pub(crate) level: Option<f32>,
}

impl Sheet<'_> {
    /// `anchor` says which point of it lies at the sheet's origin, from −0.5 to 0.5 along each side.
    fn lamp(&mut self, lamp: &Lamp, anchor: Vec2) {
        let text = self.font.line(&lamp.words);
        let size = Vec2::new(text.width() + 2.9, LAMP_HEIGHT);
        let (middle, left) = (-anchor * size, -anchor * size - Vec2::X * size.x / 2.0);
        self.panel(0, middle, size, size.y / 2.0, backing());
        if let Some(level) = lamp.level {
            let filled = size.with_x(size.y.lerp(size.x, level)) - 0.3;
            let centre = left + Vec2::X * (filled.x / 2.0 + 0.15);
            self.panel(1, centre, filled, filled.y / 2.0, Color::hex(DEEP_TEAL));
        }
        // A microphone on its stand.
        let color = Color::hex(if lamp.level.is_some() { CREAM } else { CORAL });
        for (y, size) in [(0.22, [0.55, 0.95]), (-0.42, [0.14, 0.4]), (-0.62, [0.7, 0.14])] {
            let size = Vec2::from(size);
            self.panel(2, left + Vec2::new(1.15, y), size, size.min_element() / 2.0, color);
        }
        self.text(&text, middle + Vec2::X * 0.55, Color::hex(CREAM));
    }
}

impl Painter<'_> {
    /// Moving bars, above the name tag at `at`.
    pub(crate) fn speaking_sign(&mut self, at: Vec3, time_s: f64) {
        let (mut sheet, middle) = (self.tag_sheet(at), Vec2::Y * (TAG_HEIGHT + GAP + SIGN.y / 2.0));
        sheet.panel(0, middle, SIGN, SIGN.y / 2.0, Color::hex(TEAL));
        for bar in -1..=1 {
            let swing = (time_s * 9.0 + f64::from(bar) * 2.1).sin() as f32;
            let size = Vec2::new(0.36, 0.9 + 0.4 * swing);
            sheet.panel(1, middle + Vec2::X * 0.65 * bar as f32, size, 0.18, Color::hex(INK));
        }
    }

    /// What has been written, above the name tag at `at` and any sign.
    pub(crate) fn bubble(&mut self, at: Vec3, text: &str, is_over_sign: bool) {
        let mut sheet = self.tag_sheet(at);
        let text = sheet.font.set(text, WIDEST_BUBBLE, MOST_BUBBLE_LINES);
        let size = Vec2::new(text.width() + 1.8, text.lines() as f32 * LINE_SPACING + 0.9);
        let foot = TAG_HEIGHT + GAP + if is_over_sign { SIGN.y + GAP } else { 0.0 };
        let middle = Vec2::Y * (foot + 0.7 + size.y / 2.0);
        sheet.panel(0, Vec2::Y * (foot + 0.25), Vec2::splat(0.5), 0.25, backing());
        sheet.panel(0, middle, size, 0.9, backing());
        sheet.text(&text, middle, Color::hex(CREAM));
    }

    pub(crate) fn lamp(&mut self, lamp: &Lamp, pose: Pose) {
        self.sheet(pose, BADGE_LINE_M).lamp(lamp, Vec2::ZERO);
    }
}

impl Overlay<'_> {
    /// The height at the bottom of a window that panels leave free for the lamp, in points.
    pub(crate) const LAMP_POINTS: f32 = 36.0;

    /// In the bottom right corner.
    pub(crate) fn lamp(&mut self, lamp: &Lamp) {
        let line_px = (Self::LAMP_POINTS - 7.0) * self.scale / LAMP_HEIGHT;
        let corner = Vec2::new(self.size.x - line_px, 7.0 * self.scale);
        self.sheet(corner, line_px).lamp(lamp, Vec2::new(0.5, -0.5));
    }
}
