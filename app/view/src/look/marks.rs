//! Pins, tapes and joints, and the guides that only a tool's user sees.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Quat, Vec3};
use tulgey_scene::{Color, Pose};

use super::palette::{AMBER, CORAL, CREAM, HELD};
use super::{Highlight, Object, Painter, Shape};

const THREAD_RADIANS: f32 = 0.0014;
const PIN_RADIANS: f32 = 0.035;
const COIL: (u32, f32) = (60, 0.025);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tone {
    Plain,
    /// It can be taken hold of.
    Handle,
    Pointed,
    Wrong,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Guide {
    Line([Vec3; 2], Tone),
    Dot(Vec3, Tone),
    Label(String, Vec3),
    /// The corners of a box.
    Box(Pose, Vec3),
}

impl Painter<'_> {
    pub(crate) fn guide(&mut self, guide: &Guide) {
        let color = |tone: &Tone| Color::hex([CREAM, AMBER, HELD, CORAL][*tone as usize]);
        match guide {
            Guide::Line(ends, tone) => self.line(*ends, 1.5 * THREAD_RADIANS, color(tone)),
            Guide::Dot(at, tone) => {
                self.bead(*at, if *tone == Tone::Plain { 1.0 } else { 2.0 }, color(tone))
            }
            Guide::Label(words, at) => self.label(words, self.before(*at)),
            Guide::Box(pose, size) => self.corners(*pose, *size, Highlight::Hovered),
        }
    }

    /// Where words about a point of a surface stand, so as not to be lost in that.
    fn before(&self, at: Vec3) -> Vec3 {
        at.lerp(self.viewer, 0.15) + Vec3::Y * self.viewer.distance(at) * 0.015
    }

    /// Gives where its head is.
    pub(crate) fn pin(&mut self, at: Vec3, seen_from: Vec3) -> Vec3 {
        let way = ((seen_from - at).normalize_or_zero() + Vec3::Y * 0.6).normalize_or(Vec3::Y);
        let head = at + way * (self.viewer.distance(at) * PIN_RADIANS).clamp(0.03, 0.4);
        self.line([at, head], THREAD_RADIANS, Color::hex(CREAM));
        self.bead(head, 2.0, Color::hex(CORAL));
        head
    }

    pub(crate) fn pinned_words(&mut self, words: &str, head: Vec3, is_whole: bool) {
        let at = self.before(head);
        if is_whole { self.caption(words, at) } else { self.label(words, at) }
    }

    pub(crate) fn tape(&mut self, [from, to]: [Vec3; 2], length: Option<&str>) {
        self.line([from, to], 1.5 * THREAD_RADIANS, Color::hex(AMBER));
        [from, to].into_iter().for_each(|end| self.dot(end, Color::hex(AMBER)));
        length.into_iter().for_each(|words| self.label(words, self.before(from.midpoint(to))));
    }

    /// Its axis is x.
    pub(crate) fn hinge(&mut self, pose: Pose, is_motor: bool) {
        let (size, hex) = if is_motor {
            (Vec3::new(0.09, 0.1, 0.09), CORAL)
        } else {
            (Vec3::new(0.04, 0.16, 0.04), AMBER)
        };
        let (pose, [_, color @ ..]) =
            (pose * Pose::new(Vec3::ZERO, Quat::from_rotation_z(FRAC_PI_2)), hex.to_be_bytes());
        self.object(&Object { shape: Shape::Cylinder, pose, size, color, highlight: None });
    }

    pub(crate) fn spring(&mut self, [from, to]: [Vec3; 2], is_near: bool) {
        let (along, pieces) = ((to - from).normalize_or(Vec3::Y), if is_near { COIL.0 } else { 1 });
        let point = |piece: u32| {
            let turned = Quat::from_axis_angle(along, piece as f32 * TAU / 5.0)
                * along.any_orthonormal_vector();
            let radius = if piece.is_multiple_of(pieces) { 0.0 } else { COIL.1 };
            from.lerp(to, piece as f32 / pieces as f32) + turned * radius
        };
        (0..pieces).for_each(|it| {
            self.line([point(it), point(it + 1)], THREAD_RADIANS, Color::hex(0x5f_6789))
        });
    }
}
