//! Decodes and scales images, for pictures and for models' textures alike.

use std::io::Cursor;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, Limits, RgbaImage};
use tulgey_scene::{Texels, Texture};

use crate::{Error, guarded};

pub(crate) const KTX2_MAGIC: &[u8] = b"\xabKTX 20\xbb";
/// 8192 a side, or a 64-megapixel photograph.
const MAX_PIXELS: u64 = 1 << 26;
const MAX_SIDE: u32 = 1 << 16;

pub(crate) fn area([width, height]: [u32; 2]) -> u64 {
    u64::from(width) * u64::from(height)
}

fn checked(size: [u32; 2]) -> Result<[u32; 2], Error> {
    if size.contains(&0) {
        Err(Error::damaged("it has no pixels"))
    } else if area(size) > MAX_PIXELS {
        Err(Error::too_large(MAX_PIXELS / 1_000_000, "million pixels", "Scale it down"))
    } else if size[0].max(size[1]) > MAX_SIDE {
        Err(Error::too_large(MAX_SIDE, "pixels a side", "Scale it down"))
    } else {
        Ok(size)
    }
}

pub(crate) fn refusal(error: ImageError) -> Error {
    match error {
        ImageError::Limits(_) => Error::Bomb,
        ImageError::IoError(_) => Error::Truncated,
        ImageError::Unsupported(_) => {
            Error::Unsupported { format: "this kind of picture", cure: "Save it as PNG or JPEG" }
        }
        other => Error::damaged(other),
    }
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, Error> {
    let mut reader =
        ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(Error::damaged)?;
    // This covers a decoder's own buffers, such as an inflated colour profile.
    let mut limits = Limits::default();
    limits.max_alloc = Some(4 * MAX_PIXELS);
    reader.limits(limits);
    reader.into_decoder().map_err(refusal)
}

/// The size as stored, from the header alone.
pub(crate) fn measure(bytes: &[u8]) -> Result<[u32; 2], Error> {
    if bytes.starts_with(KTX2_MAGIC) {
        let size = bytes.get(20..28).ok_or(Error::Truncated)?;
        return checked(bytemuck::pod_read_unaligned(size));
    }
    guarded(|| checked(decoder(bytes)?.dimensions().into()))
}

/// The pixels as stored, and the turn that would make them upright.
pub(crate) fn decode(bytes: &[u8]) -> Result<(RgbaImage, Orientation), Error> {
    let size = measure(bytes)?;
    guarded(|| {
        if bytes.starts_with(KTX2_MAGIC) {
            return Ok((transcode(bytes, size)?, Orientation::NoTransforms));
        }
        if is_truncated_jpeg(bytes) {
            return Err(Error::Truncated);
        }
        let mut decoder = decoder(bytes)?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        Ok((DynamicImage::from_decoder(decoder).map_err(refusal)?.into_rgba8(), orientation))
    })
}

/// The decoder would fill what is missing with grey, and say nothing.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    let Some(mut rest) = bytes.strip_prefix(b"\xff\xd8") else { return false };
    // The segments before the first scan may hold a thumbnail, with an end marker of its own.
    while let [0xff, 0xc0..=0xcf | 0xdb..=0xfe, high, low, ..] = *rest {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, b"\xff\xd9").is_none()
}

fn transcode(bytes: &[u8], size: [u32; 2]) -> Result<RgbaImage, Error> {
    // The first level's stated size, which is set aside before unpacking it.
    let unpacked: u64 = bytemuck::pod_read_unaligned(bytes.get(96..104).ok_or(Error::Truncated)?);
    if unpacked > 8 * area(size.map(|side| side + 3)) {
        return Err(Error::Bomb);
    }
    let damaged = |error| Error::damaged(format!("not a Basis Universal texture: {error:?}"));
    let texture = Transcoder::new(bytes).map_err(damaged)?;
    let texels = texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(damaged)?;
    RgbaImage::from_raw(size[0], size[1], texels).ok_or(Error::Truncated)
}

/// The largest size of the same shape that is within both limits. It never enlarges.
pub(crate) fn fitted(size: [u32; 2], max_side: u32, max_pixels: u64) -> [u32; 2] {
    let by_side = f64::from(max_side) / f64::from(size[0].max(size[1]));
    let scale = by_side.min((max_pixels as f64 / area(size) as f64).sqrt()).min(1.0);
    size.map(|side| ((f64::from(side) * scale + 1e-6) as u32).max(1))
}

pub(crate) fn shrunk(image: RgbaImage, [width, height]: [u32; 2]) -> RgbaImage {
    if image.dimensions() == (width, height) {
        return image;
    }
    DynamicImage::from(image).thumbnail_exact(width, height).into_rgba8()
}

pub(crate) fn has_alpha(image: &RgbaImage) -> bool {
    image.as_chunks::<4>().0.iter().any(|texel| texel[3] < 255)
}

/// Gives each clear texel the colour of the nearest that shows, or filtering would make a fringe.
pub(crate) fn bleed(image: &mut RgbaImage) {
    let width = image.width() as usize;
    let texels = image.as_chunks_mut::<4>().0;
    let mut distances: Vec<u8> = texels.iter().map(|it| if it[3] == 0 { 255 } else { 0 }).collect();
    let count = texels.len();
    let mut offer = |to: usize, from: usize| {
        if distances[from].saturating_add(1) < distances[to] {
            distances[to] = distances[from] + 1;
            let [r, g, b, _] = texels[from];
            texels[to] = [r, g, b, 0];
        }
    };
    for row in (0..count).step_by(width) {
        (width.max(row)..row + width).for_each(|at| offer(at, at - width));
        (row + 1..row + width).for_each(|at| offer(at, at - 1));
    }
    for row in (0..count).step_by(width).rev() {
        (row..(row + width).min(count - width)).for_each(|at| offer(at, at + width));
        (row..row + width - 1).rev().for_each(|at| offer(at, at + 1));
    }
}

pub(crate) fn texture(image: RgbaImage, texels: Texels) -> Texture {
    Texture::new(image.dimensions().into(), texels, image.into_raw())
}
