//! A window's frame, and what lies flat in it.

use glam::{Vec2, Vec3};
use tulgey_scene::{Color, Instance, Model, Pose};

use tulgey_world::Kind;

use super::palette::{AMBER, CREAM, DEEP_TEAL, INK, TEAL};
use super::panels::backing;
use super::text::{LINE_SPACING, Sheet};
use super::{Highlight, Object, Painter, Shape};
use crate::window::{Area, Button, Window};

/// Between the things that lie on a window, as a share of its border.
const LAYER: f32 = 0.012;
pub(crate) struct FrameLook<'a> {
    /// Without one, it has no words at all.
    pub(crate) title: Option<&'a str>,
    /// Each button's word, and whether it is pointed at.
    pub(crate) button: &'a dyn Fn(Button) -> (&'static str, bool),
    /// The sRGB of what lies behind its content.
    pub(crate) backing: Option<[u8; 3]>,
    pub(crate) highlight: Option<Highlight>,
    pub(crate) is_selected: bool,
}

pub(super) fn lifted(window: &Window, at: Vec2, layer: u8) -> Pose {
    window.face() * Pose::at(at.extend(window.border() * LAYER * f32::from(layer + 1)))
}

impl Painter<'_> {
    /// Its lines are as high as the window's border is wide.
    fn sheet_on(&mut self, window: &Window, at: Vec2) -> Sheet<'_> {
        self.sheet(lifted(window, at, 3), window.border())
    }

    fn backdrop(&mut self, window: &Window, color: Color) {
        let place = lifted(window, Vec2::ZERO, 0).scaled(window.size.with_z(1.0));
        self.batches.add(&self.look.exhibits.card, Instance::new(place, color));
    }

    /// The frame round an opening.
    fn jambs(&mut self, window: &Window, color: [u8; 3], highlight: Option<Highlight>) {
        let (whole, half) = (window.whole(), window.size.truncate() / 2.0);
        let [least, most] = [-0.5, 0.5].map(|side| whole.centre + whole.size * side);
        // The sill stays under a floor that the opening stands on.
        let sill = -half.y - 0.004;
        let pieces = [
            [least, Vec2::new(-half.x, half.y)],
            [least.with_x(half.x), most.with_y(half.y)],
            [least.with_y(half.y), most],
            [least.with_x(-half.x), Vec2::new(half.x, sill)],
        ];
        for [from, to] in pieces {
            let (pose, size) = (
                window.pose * Pose::at(from.midpoint(to).extend(0.0)),
                (to - from).extend(window.size.z),
            );
            self.object(&Object { shape: Shape::Box, pose, size, color, highlight });
        }
    }

    /// What closes an opening from behind, and shows in it while it can't be seen through.
    pub(crate) fn veil(&mut self, veil: &Window, color: [u8; 3]) {
        let [_, back @ ..] = INK.to_be_bytes();
        let (pose, size) = (veil.pose * Pose::at(Vec3::NEG_Z * 0.004), veil.size.with_z(0.006));
        self.object(&Object { shape: Shape::Box, pose, size, color: back, highlight: None });
        self.backdrop(veil, Color::srgb(color));
    }

    pub(crate) fn frame(&mut self, window: &Window, look: &FrameLook<'_>) {
        let (whole, border) = (window.whole(), window.border());
        let [_, color @ ..] = if look.is_selected { DEEP_TEAL } else { INK }.to_be_bytes();
        let (pose, size) = (window.pose * Pose::at(whole.centre.extend(0.0)), whole.size);
        let (shape, highlight) = (Shape::Box, look.highlight);
        if window.kind.is_opening() {
            self.jambs(window, color, highlight);
        } else {
            self.object(&Object {
                shape,
                pose,
                size: size.extend(window.size.z),
                color,
                highlight,
            });
            self.backdrop(window, look.backing.map_or(Color::hex(0x8d_909c), Color::srgb));
        }
        let Some(title) = look.title else { return };

        let (font, mut sheet) = (&self.look.font, self.sheet_on(window, Vec2::ZERO));
        let room = window.title();
        let title = font.set(title, room.size.x / border - 0.4, 1);
        let left = (room.centre - Vec2::X * room.size.x / 2.0) / border;
        sheet.text(&title, left + Vec2::X * title.width() / 2.0, Color::hex(CREAM));
        for (button, area) in window.buttons() {
            let ((word, is_pointed), centre) = ((look.button)(button), area.centre / border);
            let color = Color::hex(if is_pointed { 0x7a_83ab } else { 0x4a_506b });
            sheet.panel(0, centre, area.size / border - Vec2::new(0.3, 0.7), 0.4, color);
            sheet.text(&font.line(word), centre, Color::hex(CREAM));
        }
        // The grips that turn and resize it show while it is in hand or pointed at.
        for side in [-1.0, 1.0].into_iter().filter(|_| look.highlight.is_some()) {
            let edge = (window.size.truncate() / border + 1.0) / 2.0 * Vec2::new(side, -1.0);
            let grip = Vec2::new(0.35, edge.y.abs().min(5.0));
            sheet.panel(0, edge.with_y(0.0), grip, 0.17, Color::hex(AMBER));
            // A portal's lower corners are in the floor.
            let corner = if window.kind == Kind::Portal { edge.with_y(-edge.y) } else { edge };
            sheet.panel(0, corner, Vec2::splat(0.7), 0.35, Color::hex(AMBER));
        }
    }

    /// A picture in layer 1 or 2. Its model is a [`square`](Self::square).
    pub(crate) fn pane(&mut self, window: &Window, area: Area, picture: &Model, layer: u8) {
        let place = lifted(window, area.centre, layer).scaled(area.size.extend(1.0));
        self.batches.add(picture, Instance::new(place, Color::WHITE));
    }

    /// Words in the middle, over a bar that is `share` full.
    pub(crate) fn excuse(&mut self, window: &Window, words: &str, share: f32) {
        let room = window.size.truncate() / window.border();
        let text = self.look.font.set(words, (room.x - 3.0).min(22.0), 12);
        let size = Vec2::new(text.width() + 1.8, text.lines() as f32 * LINE_SPACING + 0.7);
        let mut sheet = self.sheet_on(window, Vec2::ZERO);
        sheet.panel(0, Vec2::ZERO, size, 0.8, backing());
        sheet.text(&text, Vec2::ZERO, Color::hex(CREAM));
        if share > 0.0 {
            let bar = Vec2::new(room.x * share.min(1.0), 0.7);
            sheet.panel(0, (bar - room) / 2.0, bar, 0.0, Color::hex(TEAL));
        }
    }

    /// Somebody else's pointer.
    pub(crate) fn cursor(&mut self, window: &Window, at: Vec2, name: &str, color: Color) {
        let text = self.look.font.set(name, 8.0, 1);
        let mut sheet = self.sheet(lifted(window, at, 20), window.border() * 0.75);
        let size = Vec2::new(text.width() + 0.9, 1.45);
        let middle = (size / 2.0 + 0.35) * Vec2::new(1.0, -1.0);
        sheet.panel(0, middle, size, 0.4, color);
        sheet.text(&text, middle, Color::hex(INK));
    }
}
