//! A page of a script as it is set, with its numbers and the window's foot.

use glam::Vec2;
use tulgey_scene::Color;

use super::Painter;
use super::page::Page;
use super::text::{COLUMN, Font, LINE_SPACING};
use super::windows::lifted;
use crate::window::{Area, Window};

pub(crate) const CODE_COLUMNS: usize = 72;
pub(crate) const CODE_ROWS: usize = 26;
pub(crate) const FOOT_ROWS: usize = 7;
/// In lines.
const GUTTER: f32 = 5.0 * COLUMN;
const WHOLE: Vec2 = Vec2::new(
    GUTTER + (CODE_COLUMNS + 1) as f32 * COLUMN,
    (CODE_ROWS + FOOT_ROWS + 1) as f32 * LINE_SPACING,
);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hue {
    Plain,
    Keyword,
    Function,
    /// `me` and `this`.
    Own,
    Number,
    Text,
    Comment,
    Wrong,
}

impl Hue {
    fn color(self) -> Color {
        let all = [
            0xf0_ece0, 0xff_9ecb, 0x8f_d0ff, 0x5c_f2e0, 0xff_cf70, 0xa8_e890, 0xa0_a6bc, 0xff_9080,
        ];
        Color::hex(all[self as usize])
    }
}

pub(crate) struct CodeLook<'a> {
    pub(crate) text: &'a str,
    /// For each of its code points.
    pub(crate) hues: &'a [Hue],
    pub(crate) first_line: usize,
    /// A line and a column, from 1. A column of 0 is not marked.
    pub(crate) mistake: Option<[usize; 2]>,
    pub(crate) foot: &'a [(String, Hue)],
}

impl Page {
    pub(super) fn of_code(font: &Font, window: &Window, text: &str) -> Self {
        let line_m = (window.size.truncate() / WHOLE).min_element();
        let top_left = window.size.truncate() * Vec2::new(-0.5, 0.5);
        let corner = top_left + Vec2::new(GUTTER, -0.3) * line_m;
        let width = CODE_COLUMNS as f32 * COLUMN;
        Self {
            text: font.code(text, CODE_COLUMNS, usize::MAX),
            corner,
            width_m: width * line_m,
            line_m,
        }
    }
}

impl Painter<'_> {
    pub(crate) fn code(&mut self, window: &Window, look: &CodeLook<'_>) -> Page {
        let (font, page) = (&self.look.font, self.look.page(window, look.text));
        let across = |y: f32, height: f32| Area {
            centre: Vec2::Y * y,
            size: Vec2::new(window.size.x, height),
        };
        let foot_top = page.corner.y - (CODE_ROWS as f32 + 0.2) * page.row_m();
        let bottom = -window.size.y / 2.0;
        self.card(
            window,
            across(foot_top.midpoint(bottom), foot_top - bottom),
            1,
            Color::hex(0x10_1219),
        );
        let (mut index, mut numbers) = (0, Vec::new());
        for (number, line) in (look.first_line..).zip(look.text.split_inclusive('\n')) {
            let (at, letters) = (page.point(index), line.chars().count());
            let column = look.mistake.filter(|[line, _]| *line == number).map(|[_, column]| column);
            if let Some(column) = column {
                self.card(window, across(at.y, page.row_m()), 1, Color::hex(0x5a_1e24));
                let under = page.point(index + column.clamp(1, letters) - 1)
                    + Vec2::new(COLUMN / 2.0, -0.55) * page.line_m;
                let size = Vec2::new(COLUMN * f32::from(column > 0), 0.14) * page.line_m;
                self.card(window, Area { centre: under, size }, 2, Hue::Wrong.color());
            }
            numbers.push((
                number,
                (at.y - page.corner.y) / page.line_m,
                column.map_or(Hue::Comment, |_| Hue::Wrong),
            ));
            index += letters;
        }
        let mut sheet = self.sheet(lifted(window, page.corner, 2), page.line_m);
        let middle = Vec2::NEG_Y * page.text.lines() as f32 * LINE_SPACING / 2.0;
        sheet.text_in(&page.text, middle, |index| {
            look.hues.get(index).unwrap_or(&Hue::Plain).color()
        });
        for (number, y, hue) in numbers {
            sheet.text(
                &font.code(&format!("{number:4}"), 5, 1),
                Vec2::new(-GUTTER, y),
                hue.color().times(0.6),
            );
        }
        for (row, (words, hue)) in (CODE_ROWS..).zip(look.foot) {
            let at = Vec2::new(COLUMN - GUTTER, -(row as f32 + 0.95) * LINE_SPACING);
            sheet.text(&font.code(words, CODE_COLUMNS + 4, 1), at, hue.color());
        }
        page
    }
}
