//! Still and animated pictures.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, RgbaImage};
use tulgey_scene::{Texels, Texture};

use crate::{Allowance, Error, Warnings, raster};

const MAX_FRAMES: u64 = 2000;
/// All frames together, before scaling. It bounds the time that decoding takes.
const MAX_ANIMATION_PIXELS: u64 = 1 << 29;
/// Frames are scaled down to fit this.
const MAX_ANIMATION_BYTES: usize = 128 << 20;
/// Browsers show a frame this long if it asks for 10 ms or less, and GIFs rely on that.
const DEFAULT_DELAY_S: f64 = 0.1;

#[derive(Debug)]
pub struct Picture {
    pixels: [u32; 2],
    /// Never empty.
    frames: Vec<Frame>,
    has_alpha: bool,
}

#[derive(Debug)]
struct Frame {
    texture: Texture,
    end_s: f64,
}

impl Picture {
    pub(crate) fn read(
        bytes: &[u8],
        allowance: Allowance,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let stored = raster::measure(bytes)?;
        let mut picture = Self { pixels: stored, frames: Vec::new(), has_alpha: false };
        let count = if bytes.starts_with(b"GIF") { count_frames(bytes)? } else { 1 };
        if count > MAX_FRAMES || count * raster::area(stored) > MAX_ANIMATION_PIXELS {
            return Err(Error::TooLarge {
                limit: format!(
                    "{MAX_FRAMES} frames or {} million pixels in all its frames",
                    MAX_ANIMATION_PIXELS / 1_000_000
                ),
                cure: "Shorten it, or scale it down",
            });
        }
        if count > 1 {
            let frame_bytes = allowance.memory_bytes.min(MAX_ANIMATION_BYTES) / count as usize;
            let decoder = GifDecoder::new(Cursor::new(bytes)).map_err(raster::refusal)?;
            for frame in decoder.into_frames().take(count as usize) {
                let frame = frame.map_err(raster::refusal)?;
                let delay_s = std::time::Duration::from(frame.delay()).as_secs_f64();
                let delay_s = if delay_s < 0.015 { DEFAULT_DELAY_S } else { delay_s };
                picture.add(frame.into_buffer(), Orientation::NoTransforms, frame_bytes, delay_s);
            }
        } else {
            let (image, orientation) = raster::decode(bytes)?;
            use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
            if matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) {
                picture.pixels.reverse();
            }
            picture.add(image, orientation, allowance.memory_bytes, DEFAULT_DELAY_S);
            if is_animated_webp_or_png(bytes) {
                warnings.add("Only the first frame is shown. Save it as GIF to see it move.");
            }
        }
        if picture.frames.is_empty() { Err(Error::Truncated) } else { Ok(picture) }
    }

    fn add(&mut self, mut image: RgbaImage, turn: Orientation, max_bytes: usize, delay_s: f64) {
        if raster::has_alpha(&image) {
            self.has_alpha = true;
            raster::bleed(&mut image);
        }
        let size = image.dimensions().into();
        let size = raster::fitted(size, Texture::MAX_SIDE, max_bytes as u64 / 4);
        let mut image = DynamicImage::from(raster::shrunk(image, size));
        image.apply_orientation(turn);
        let texture = raster::texture(image.into_rgba8(), Texels::Rgba);
        let end_s = self.frames.last().map_or(0.0, |frame| frame.end_s) + delay_s;
        self.frames.push(Frame { texture, end_s });
    }

    /// Width and height when upright, before any scaling down.
    pub fn pixels(&self) -> [u32; 2] {
        self.pixels
    }

    /// An animation loops.
    pub fn frame_at(&self, time_s: f64) -> &Texture {
        let last = self.frames.len() - 1;
        let time_s = time_s.rem_euclid(self.frames[last].end_s);
        &self.frames[self.frames.partition_point(|frame| frame.end_s <= time_s).min(last)].texture
    }

    pub fn has_alpha(&self) -> bool {
        self.has_alpha
    }

    pub(crate) fn memory_bytes(&self) -> usize {
        self.frames.iter().map(|frame| frame.texture.data().bytes.len()).sum()
    }
}

/// Without unpacking any, and no further than one past the limit.
fn count_frames(bytes: &[u8]) -> Result<u64, Error> {
    let mut options = gif::DecodeOptions::new();
    options.skip_frame_decoding(true);
    let mut decoder = options.read_info(bytes).map_err(Error::damaged)?;
    let canvas = raster::area([decoder.width(), decoder.height()].map(u32::from));
    let mut count = 0;
    while count <= MAX_FRAMES
        && let Some(frame) = decoder.next_frame_info().map_err(Error::damaged)?
    {
        // A frame may overhang the canvas, and is unpacked whole.
        if raster::area([frame.width, frame.height].map(u32::from)) > 2 * canvas + 4096 {
            return Err(Error::Bomb);
        }
        count += 1;
    }
    Ok(count)
}

fn is_animated_webp_or_png(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(256)];
    match head {
        [b'R', ..] => {
            head.get(12..16) == Some(b"VP8X") && head.get(20).is_some_and(|it| it & 2 > 0)
        }
        [0x89, ..] => memchr::memmem::find(head, b"\0\0\0\x08acTL").is_some(),
        _ => false,
    }
}
