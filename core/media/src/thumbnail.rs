//! A JPEG small enough to keep in a world, which stands in until the file arrives.

use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, RgbaImage};
use tulgey_scene::{Texels, Texture};

use crate::{Pages, raster};

pub const MAX_THUMBNAIL_BYTES: usize = 6000;
const SIDE: u32 = 128;

/// In at most [`MAX_THUMBNAIL_BYTES`]. The texture has to be RGBA.
pub fn thumbnail_of(texture: &Texture) -> Option<Vec<u8>> {
    let data = texture.data();
    let image = RgbaImage::from_raw(data.size[0], data.size[1], data.bytes.clone())?;
    let image = raster::shrunk(image, raster::fitted(data.size, SIDE, u64::MAX));
    let on_white = |&[r, g, b, a]: &[u8; 4]| {
        [r, g, b].map(|it| 255 - (u32::from(255 - it) * u32::from(a) / 255) as u8)
    };
    let rgb: Vec<u8> = image.as_chunks().0.iter().flat_map(on_white).collect();
    [80, 60, 40, 20, 5].into_iter().find_map(|quality| {
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, quality)
            .encode(&rgb, image.width(), image.height(), ExtendedColorType::Rgb8)
            .ok()?;
        (jpeg.len() <= MAX_THUMBNAIL_BYTES).then_some(jpeg)
    })
}

pub(crate) fn of_first_page(pages: &Pages) -> Option<Vec<u8>> {
    let size = pages.size(0);
    // Small print looks better drawn large and then scaled down.
    let pixels = size.map(|side| (side / size[0].max(size[1]) * 2.0 * SIDE as f32).ceil() as u32);
    thumbnail_of(&pages.render(0, [0.0, 0.0, 1.0, 1.0], pixels).ok()?)
}

/// Quick, whatever the bytes. It gives nothing for what can't be a thumbnail.
pub fn thumbnail_texture(bytes: &[u8]) -> Option<Texture> {
    let is_small = bytes.len() <= MAX_THUMBNAIL_BYTES
        && bytes.starts_with(b"\xff\xd8")
        && raster::measure(bytes).ok()?.iter().all(|&side| side <= SIDE);
    let (image, _) = is_small.then(|| raster::decode(bytes))?.ok()?;
    Some(raster::texture(image, Texels::Rgba))
}
