//! Pictures and thumbnails.

use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, RgbImage};

use super::*;

/// 32 by 16, white in the top left quarter and otherwise black.
fn jpeg(orientation: u8) -> Vec<u8> {
    let image = RgbImage::from_fn(32, 16, |x, y| [if x < 16 && y < 8 { 255 } else { 0 }; 3].into());
    let jpeg = encode(image, ImageFormat::Jpeg);
    let exif = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    [&jpeg[..2], exif, &[orientation], &[0; 6], &jpeg[2..]].concat()
}

#[test]
fn all_eight_orientations_come_out_upright() {
    let white_corners = [[0, 0], [1, 0], [1, 1], [0, 1], [0, 0], [1, 0], [1, 1], [0, 1]];
    for (orientation, corner) in (1..).zip(white_corners) {
        let picture = file("photo.PNG", jpeg(orientation)).picture();
        let size = if orientation < 5 { [32, 16] } else { [16, 32] };
        assert_eq!((picture.pixels(), picture.frame_at(0.0).data().size), (size, size));
        let at = [0, 1].map(|axis| corner[axis] * (size[axis] - 1));
        assert!(texel(picture.frame_at(0.0), at)[0] > 200, "{orientation}");
    }
}

fn gif(frames: &[([u8; 4], u32)]) -> Vec<u8> {
    let frame = |&(color, delay_ms): &([u8; 4], u32)| {
        let image = RgbaImage::from_pixel(8, 8, color.into());
        Frame::from_parts(image, 0, 0, Delay::from_numer_denom_ms(delay_ms, 1))
    };
    let mut bytes = Vec::new();
    GifEncoder::new(&mut bytes).encode_frames(frames.iter().map(frame)).unwrap();
    bytes
}

#[test]
fn a_gif_loops_by_its_delays_within_its_allowance() {
    let [red, blue] = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let bytes = gif(&[(red, 500), (blue, 0)]);
    let picture = try_file("a.gif", bytes, Allowance { memory_bytes: 128 }).unwrap().picture();
    let colors = [0.0, 0.49, 0.55, 0.61, -0.05].map(|it| texel(picture.frame_at(it), [0, 0]));
    assert_eq!(colors, [red, red, blue, red, blue]);
    assert_eq!((picture.pixels(), picture.frame_at(f64::NAN).data().size), ([8; 2], [4; 2]));
}

#[test]
fn clear_texels_take_the_nearest_colour() {
    let mut image = RgbaImage::new(5, 5);
    image.put_pixel(1, 1, [255, 0, 0, 255].into());
    image.put_pixel(3, 4, [0, 255, 0, 9].into());
    let picture = file("a.png", encode(image, ImageFormat::Png)).picture();
    assert!(picture.has_alpha() && !file("a.png", png(2, [255; 4])).picture().has_alpha());
    let texels = [[0, 0], [2, 1], [4, 3], [3, 4]].map(|at| texel(picture.frame_at(0.0), at));
    assert_eq!(texels, [[255, 0, 0, 0], [255, 0, 0, 0], [0, 255, 0, 0], [0, 255, 0, 9]]);
}

#[test]
fn a_wide_picture_is_scaled_down_and_keeps_its_own_size() {
    let picture = file("a.png", encode(RgbImage::new(8192, 6), ImageFormat::Png)).picture();
    assert_eq!((picture.pixels(), picture.frame_at(0.0).data().size), ([8192, 6], [4096, 3]));
}

#[test]
fn bombs_are_refused_by_their_headers() {
    let mut huge = png(1, [0; 4]);
    huge[16..24].copy_from_slice([20_000_u32.to_be_bytes(); 2].as_flattened());
    let mut check = flate2::Crc::new();
    check.update(&huge[12..29]);
    huge[29..33].copy_from_slice(&check.sum().to_be_bytes());
    assert!(refusal("a.png", huge).to_string().contains("million pixels"));

    let mut long = gif(&[([0, 0, 0, 255], 10); 40]);
    long[6..10].copy_from_slice(&[0, 16, 0, 16]);
    assert!(refusal("a.gif", long).to_string().contains("in all its frames"));

    let mut ktx2 = [raster::KTX2_MAGIC, &[0; 96]].concat();
    (ktx2[20], ktx2[24], ktx2[100]) = (4, 4, 1);
    assert_eq!(refusal("a.ktx2", ktx2), Error::Bomb);
}

fn noise() -> RgbImage {
    RgbImage::from_fn(128, 128, |x, y| {
        [3, 5, 7].map(|it| ((x * x * it + y * y * y) % 251) as u8).into()
    })
}

#[test]
fn a_truncated_picture_is_refused() {
    for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::WebP, ImageFormat::Gif] {
        let whole = encode(DynamicImage::from(noise()).grayscale().into_rgb8(), format);
        assert_eq!(file("a", &whole).picture().pixels(), [128; 2]);
        let error = refusal("a", &whole[..whole.len() / 2]).to_string();
        assert!(error.contains("truncated"), "{format:?}: {error}");
    }
}

#[test]
fn even_noise_has_a_small_thumbnail_and_nothing_else_passes_for_one() {
    let thumbnail = file("a.png", encode(noise(), ImageFormat::Png)).content.thumbnail().unwrap();
    assert!(thumbnail.len() <= MAX_THUMBNAIL_BYTES);
    assert_eq!(thumbnail_texture(&thumbnail).unwrap().data().size, [128; 2]);
    let wide = encode(RgbImage::new(400, 8), ImageFormat::Jpeg);
    for bytes in [&wide[..], &thumbnail[..300], &png(2, [0; 4]), b""] {
        assert!(thumbnail_texture(bytes).is_none());
    }
}
