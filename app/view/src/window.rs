//! The frame round a window's flat content, and what each part of it does.
//!
//! Points are in the window's own plane, in metres from the middle of its content, with +y up.

use glam::{Vec2, Vec3};
use tulgey_scene::Pose;
use tulgey_world::Kind;

/// The title bar's height, in widths of the border.
const BAR: f32 = 2.4;
/// How far behind an opening lies what shows while that can't be seen through. Words stand off from
/// it by a share of the border, which is kept narrow enough for them to stay behind.
const VEIL_M: f32 = 0.022;
const WIDEST_JAMB_M: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    Close,
    GoTo,
    Next,
    Previous,
    Play,
    /// Opens or closes a portal.
    Shut,
}

impl Button {
    /// In widths of the border.
    fn width(self) -> f32 {
        match self {
            Self::Close | Self::GoTo | Self::Play | Self::Shut => 4.2,
            Self::Next | Self::Previous => 2.4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    Surface,
    /// The top and the bottom carry it, the sides turn it, and the corners resize it.
    Bar,
    Side,
    Corner,
    Button(Button),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub(crate) centre: Vec2,
    pub(crate) size: Vec2,
}

impl Area {
    fn holds(&self, point: Vec2) -> bool {
        (point - self.centre).abs().cmple(self.size / 2.0).all()
    }

    /// The largest part of it, round its middle, that has this shape.
    pub(crate) fn fitted(&self, shape: Vec2) -> Self {
        Self { size: shape * (self.size / shape).min_element(), ..*self }
    }

    /// Left, top, width and height run from 0 to 1.
    pub(crate) fn part(&self, [left, top, width, height]: [f32; 4]) -> Self {
        let middle = Vec2::new(left + width / 2.0 - 0.5, 0.5 - top - height / 2.0);
        Self {
            centre: self.centre + middle * self.size,
            size: Vec2::new(width, height) * self.size,
        }
    }

    /// From 0 to 1 from its top left.
    pub(crate) fn share(&self, point: Vec2) -> Vec2 {
        ((point - self.centre) / self.size * Vec2::new(1.0, -1.0) + 0.5)
            .clamp(Vec2::ZERO, Vec2::ONE)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    pub(crate) pose: Pose,
    /// Of its content, and its thickness.
    pub(crate) size: Vec3,
    pub(crate) kind: Kind,
    /// From the right.
    buttons: &'static [Button],
}

impl Window {
    pub(crate) fn new(pose: Pose, size: Vec3, kind: Kind, has_pages: bool) -> Self {
        use Button::*;
        let buttons: &[_] = match kind {
            _ if has_pages => &[Close, GoTo, Next, Previous],
            Kind::Sound => &[Close, GoTo, Play],
            Kind::Portal => &[Close, Shut],
            _ => &[Close, GoTo],
        };
        Self { pose, size, kind, buttons }
    }

    pub(crate) fn without_buttons(self) -> Self {
        Self { buttons: &[], ..self }
    }

    /// It grows with the window, and leaves room for the buttons and a name.
    pub(crate) fn border(&self) -> f32 {
        let widths: f32 = self.buttons.iter().map(|button| button.width()).sum();
        let widest = if self.kind.is_opening() { WIDEST_JAMB_M } else { f32::MAX };
        (self.size.truncate().max_element() * 0.03)
            .clamp(0.022, widest)
            .min(self.size.x / (widths + 7.0))
    }

    /// The flat window just behind an opening.
    pub(crate) fn veil(&self) -> Self {
        Self {
            pose: self.pose * Pose::at(Vec3::NEG_Z * VEIL_M),
            size: self.size.with_z(0.0),
            ..*self
        }
    }

    pub(crate) fn content(&self) -> Area {
        Area { centre: Vec2::ZERO, size: self.size.truncate() }
    }

    /// With its frame.
    pub(crate) fn whole(&self) -> Area {
        let centre = Vec2::Y * self.border() * (BAR - 1.0) / 2.0;
        Area { centre, size: self.size.truncate() + Vec2::new(2.0, BAR + 1.0) * self.border() }
    }

    fn in_bar(&self, left: f32, right: f32) -> Area {
        let height = self.border() * BAR;
        let centre = Vec2::new(left.midpoint(right), (self.size.y + height) / 2.0);
        Area { centre, size: Vec2::new(right - left, height) }
    }

    pub(crate) fn buttons(&self) -> impl Iterator<Item = (Button, Area)> {
        self.buttons.iter().scan(self.size.x / 2.0, |right, button| {
            let left = *right - button.width() * self.border();
            Some((*button, self.in_bar(left, std::mem::replace(right, left))))
        })
    }

    pub(crate) fn title(&self) -> Area {
        let taken: f32 = self.buttons().map(|(_, area)| area.size.x).sum();
        self.in_bar(-self.size.x / 2.0, self.size.x / 2.0 - taken)
    }

    /// The plane of its front.
    pub(crate) fn face(&self) -> Pose {
        self.pose * Pose::at(Vec3::Z * self.size.z / 2.0)
    }

    /// The point of its plane that is nearest to one of the space.
    pub(crate) fn under(&self, point: Vec3) -> Vec2 {
        (self.pose.inverse() * point).truncate()
    }

    /// Where a ray meets its plane from the front, which may be beyond its edge.
    pub(crate) fn meets(&self, aim: Pose) -> Option<Vec2> {
        let aim = self.face().inverse() * aim;
        let (from, along) = (aim.position, aim.forward());
        (from.z > 0.0 && along.z < -1e-3).then(|| (from - along * from.z / along.z).truncate())
    }

    pub(crate) fn zone(&self, point: Vec2) -> Zone {
        let (beyond, border) = (point.abs() - self.size.truncate() / 2.0, self.border());
        if let Some((button, _)) = self.buttons().find(|(_, area)| area.holds(point)) {
            Zone::Button(button)
        } else if beyond.max_element() <= 0.0 {
            Zone::Surface
        } else if beyond.min_element() > -border && (point.y < 0.0 || beyond.x > 0.0) {
            Zone::Corner
        } else if beyond.x > 0.0 {
            Zone::Side
        } else {
            Zone::Bar
        }
    }
}
