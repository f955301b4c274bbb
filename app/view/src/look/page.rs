//! A page of a note as it is set: its letters, and where carets and selections go among them.

use std::ops::Range;

use glam::{Vec2, Vec3};
use tulgey_scene::{Color, Instance};
use tulgey_world::Kind;

use super::palette::{CREAM, INK};
use super::text::{Font, LINE_SPACING, Setting};
use super::windows::lifted;
use super::{Look, Painter};
use crate::window::{Area, Window};

/// A page is set at the first of these widths, in lines, at which it fits.
const WIDTHS: [f32; 8] = [8.0, 12.0, 17.0, 23.0, 28.0, 33.0, 38.0, 46.0];
/// In lines.
const CARET: Vec2 = Vec2::new(0.08, 1.2);

/// Its points are in the window's plane, and its indices count code points.
pub(crate) struct Page {
    pub(super) text: Setting,
    /// Its top left.
    pub(super) corner: Vec2,
    pub(super) width_m: f32,
    pub(super) line_m: f32,
}

impl Page {
    /// From the top left, as large as will fit.
    fn new(font: &Font, window: &Window, text: &str) -> Self {
        let room = window.size.truncate() - window.size.truncate().min_element() * 0.1;
        let set = |width: f32| {
            let text = font.set_from_left(text, width);
            let height = (text.lines() as f32 * LINE_SPACING).max(1.0);
            (text, room.x / width, room.y / height)
        };
        // No text is narrower than this guess, and setting it is what takes time.
        let could_fit = |width: &f32| text.len() as f32 * 0.2 < width * width * room.y / room.x;
        let mut tried = WIDTHS.into_iter().filter(could_fit).map(set);
        let fitting = tried.find(|(_, by_width, by_height)| by_width <= by_height);
        let (text, by_width, by_height) = fitting.unwrap_or_else(|| set(WIDTHS[7]));
        Self {
            text,
            corner: room * Vec2::new(-0.5, 0.5),
            width_m: room.x,
            line_m: by_width.min(by_height),
        }
    }

    pub(crate) fn row_m(&self) -> f32 {
        self.line_m * LINE_SPACING
    }

    /// The middle of a caret.
    pub(crate) fn point(&self, index: usize) -> Vec2 {
        self.corner + self.text.point(index) * self.line_m
    }

    pub(crate) fn index(&self, point: Vec2) -> usize {
        self.text.index((point - self.corner) / self.line_m)
    }

    fn areas(&self, letters: Range<usize>) -> impl Iterator<Item = Area> {
        let [from, to] = [letters.start, letters.end].map(|index| self.point(index));
        let rows = ((from.y - to.y) / self.row_m()).round() as usize;
        (0..=rows).map(move |row| {
            let left = if row == 0 { from.x } else { self.corner.x };
            let right = if row == rows { to.x } else { self.corner.x + self.width_m };
            let centre = Vec2::new(left.midpoint(right), from.y - row as f32 * self.row_m());
            Area { centre, size: Vec2::new((right - left).max(0.0), CARET.y * self.line_m) }
        })
    }
}

impl Look {
    pub(crate) fn page(&self, window: &Window, text: &str) -> Page {
        let set = if window.kind == Kind::Script { Page::of_code } else { Page::new };
        set(&self.font, window, text)
    }
}

impl Painter<'_> {
    /// In an ink that shows on `paper`.
    pub(crate) fn writing(&mut self, window: &Window, text: &str, paper: [u8; 3]) -> Page {
        let page = self.look.page(window, text);
        let Color { r, g, b, .. } = Color::srgb(paper);
        let is_light = Vec3::new(r, g, b).dot(Vec3::new(0.21, 0.72, 0.07)) > 0.2;
        let middle = Vec2::NEG_Y * page.text.lines() as f32 * LINE_SPACING / 2.0;
        let ink = Color::hex(if is_light { INK } else { CREAM });
        self.sheet(lifted(window, page.corner, 2), page.line_m).text(&page.text, middle, ink);
        page
    }

    pub(crate) fn selection(
        &mut self,
        window: &Window,
        page: &Page,
        letters: Range<usize>,
        color: Color,
    ) {
        page.areas(letters).for_each(|area| self.card(window, area, 1, color));
    }

    /// Somebody else's has their name.
    pub(crate) fn caret(
        &mut self,
        window: &Window,
        page: &Page,
        index: usize,
        name: Option<&str>,
        color: Color,
    ) {
        let area = Area { centre: page.point(index), size: CARET * page.line_m };
        self.card(
            window,
            area,
            2,
            if name.is_some() || window.kind == Kind::Script { color } else { color.times(0.3) },
        );
        name.into_iter().for_each(|name| {
            self.cursor(window, area.centre - Vec2::Y * area.size.y * 0.4, name, color)
        });
    }

    pub(super) fn card(&mut self, window: &Window, area: Area, layer: u8, color: Color) {
        let place =
            lifted(window, area.centre, layer).scaled(area.size.max(Vec2::splat(1e-5)).extend(1.0));
        self.batches.add(&self.look.exhibits.card, Instance::new(place, color));
    }
}
