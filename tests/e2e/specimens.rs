//! Small files to import, made on the spot.

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) fn put(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

pub(crate) fn png([width, height]: [u32; 2], color: [u8; 3]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let pixels = color.repeat((width * height) as usize);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

/// A square that faces +z, as Windows would save it, with its texture in a folder beside it.
pub(crate) fn textured_obj(folder: &Path, width: u32, color: [u8; 3]) -> PathBuf {
    put(folder, "Maps/café noir.PNG", png([4, 4], color));
    put(folder, "My Wall.mtl", "newmtl paint\r\nKd 1 1 1\r\nmap_Kd Maps\\café noir.PNG\r\n");
    let corners = format!("v 0 0 0\r\nv {width} 0 0\r\nv {width} 2 0\r\nv 0 2 0\r\n");
    let rest = "vt 0 0\r\nusemtl paint\r\nf 1/1 2/1 3/1 4/1\r\n";
    put(folder, "My Wall.OBJ", format!("mtllib My Wall.mtl\r\n{corners}{rest}"))
}

/// Square pages of 600 points, each drawn by its operators.
pub(crate) fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|n| format!("{} 0 R ", 3 + 2 * n)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
    ];
    for drawing in pages {
        let contents = objects.len() + 2;
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 600] /Contents {contents} 0 R >>"
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let (mut text, mut table) = (String::from("%PDF-1.4\n"), String::new());
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", text.len());
        text += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (count, start) = (objects.len() + 1, text.len());
    let trailer = format!("trailer\n<< /Size {count} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n");
    format!("{text}xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}").into_bytes()
}

/// Noise, in 8-bit mono.
pub(crate) fn wav(seconds: u32) -> Vec<u8> {
    let length = 16_000 * seconds;
    let numbers = |all: &[u32]| all.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>();
    let format = numbers(&[16, 1 | 1 << 16, 16_000, 16_000, 1 | 8 << 16]);
    let noise =
        (0..length).map(|n| (n.wrapping_mul(n).wrapping_mul(2_654_435_761) >> 26) as u8 + 96);
    let parts: [&[u8]; 6] =
        [b"RIFF", &numbers(&[36 + length]), b"WAVEfmt ", &format, b"data", &numbers(&[length])];
    parts.concat().into_iter().chain(noise).collect()
}
