//! How things look: functions that add to a scene, and know nothing of islands or input.
//!
//! Make one [`Look`], and one [`Scenery`] for each space. In every frame, draw the scenery, then
//! take a [`Painter`] for the space and an [`Overlay`] for the window.

mod avatar;
mod bakery;
mod buildings;
mod code;
mod drawn;
mod exhibits;
mod ground;
mod hands;
mod horizon;
mod interiors;
mod marks;
mod objects;
mod page;
pub(crate) mod palette;
mod panels;
mod plants;
mod pointer;
mod scenery;

mod sculpt;
mod sea;
mod speech;
#[cfg(test)]
mod tests;
mod text;
mod vignette;
mod windows;

use glam::{Affine3A, Vec2, Vec3};
use tulgey_scene::{Batches, Model, Space};

use crate::lettering::Lettering;

pub(crate) use avatar::Avatar;
pub(crate) use bakery::Bakery;
pub(crate) use code::{CODE_COLUMNS, CODE_ROWS, CodeLook, FOOT_ROWS, Hue};
pub use drawn::likeness;
pub(crate) use drawn::{Backing, stuff_of};
pub(crate) use hands::{HandLook, Side};
pub(crate) use marks::{Guide, Tone};
pub(crate) use objects::{Highlight, Object, Shape};
pub(crate) use palette::person_color;
pub(crate) use scenery::Scenery;
pub(crate) use speech::Lamp;
pub(crate) use windows::FrameLook;

/// The models and the font that every space shares.
pub(crate) struct Look {
    objects: objects::Models,
    exhibits: exhibits::Models,
    avatar: avatar::Models,
    hands: hands::Models,
    pointer: pointer::Models,
    font: text::Font,
    vignette: Model,
}

impl Look {
    pub(crate) fn new(lettering: Lettering) -> Self {
        Self {
            objects: objects::Models::new(),
            exhibits: exhibits::Models::new(),
            avatar: avatar::Models::new(),
            hands: hands::Models::new(),
            pointer: pointer::Models::new(),
            font: text::Font::new(lettering),
            vignette: vignette::model(),
        }
    }

    /// Takes in new typefaces, and forgets text that is no longer drawn.
    pub(crate) fn begin_frame(&mut self) {
        self.font.begin_frame();
    }

    /// `viewer` is where the viewer's head is in the space.
    pub(crate) fn painter<'a>(&'a self, space: &'a mut Space, viewer: Vec3) -> Painter<'a> {
        self.painter_on(&mut space.batches, &mut space.joints, viewer)
    }

    /// For what is in a space and not among its batches.
    pub(crate) fn painter_on<'a>(
        &'a self,
        batches: &'a mut Batches,
        joints: &'a mut Vec<Affine3A>,
        viewer: Vec3,
    ) -> Painter<'a> {
        Painter { look: self, batches, joints, viewer }
    }

    /// `size` is the window's in pixels, and `scale` is its pixels to a point.
    pub(crate) fn overlay<'a>(
        &'a self,
        overlay: &'a mut Batches,
        size: [u32; 2],
        scale: f32,
    ) -> Overlay<'a> {
        let size = Vec2::new(size[0] as f32, size[1] as f32);
        Overlay { font: &self.font, batches: overlay, size, scale }
    }
}

/// Adds things to one space. All its positions and poses are in that space.
pub(crate) struct Painter<'a> {
    look: &'a Look,
    batches: &'a mut Batches,
    joints: &'a mut Vec<Affine3A>,
    /// Labels turn to face it, and thin things thicken with their distance from it.
    viewer: Vec3,
}

impl<'a> Painter<'a> {
    pub(crate) fn parts(&mut self) -> (&'a Look, &mut Batches) {
        (self.look, self.batches)
    }
}

/// Adds flat things over a desktop window.
pub(crate) struct Overlay<'a> {
    font: &'a text::Font,
    batches: &'a mut Batches,
    size: Vec2,
    scale: f32,
}
