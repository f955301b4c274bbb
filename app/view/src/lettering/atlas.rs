//! egui's picture of the letters that it has drawn so far, as a texture.

use egui::ImageData;
use egui::epaint::ImageDelta;
use glam::Vec2;
use tulgey_scene::{Texels, Texture};

pub(crate) struct Atlas(Texture);

impl Default for Atlas {
    fn default() -> Self {
        Self(Texture::new([1, 1], Texels::Alpha, vec![255]))
    }
}

impl Atlas {
    pub(crate) const WIDTH: usize = 2048;

    pub(crate) fn texture(&self) -> &Texture {
        &self.0
    }

    pub(crate) fn size(&self) -> Vec2 {
        Vec2::from(self.0.data().size.map(|side| side as f32))
    }

    /// Textures never change, so this makes a new one. New letters are rare.
    pub(crate) fn update(&mut self, delta: &ImageDelta) {
        let ImageData::Color(image) = &delta.image;
        let opacities = image.pixels.iter().map(|pixel| pixel.a());
        let Some([left, top]) = delta.pos else {
            let size = image.size.map(|side| side as u32);
            self.0 = Texture::new(size, Texels::Alpha, opacities.collect());
            return;
        };
        let (size, mut bytes) = (self.0.data().size, self.0.data().bytes.clone());
        for (index, opacity) in opacities.enumerate() {
            let (x, y) = (left + index % image.width(), top + index / image.width());
            bytes[y * size[0] as usize + x] = opacity;
        }
        self.0 = Texture::new(size, Texels::Alpha, bytes);
    }
}
