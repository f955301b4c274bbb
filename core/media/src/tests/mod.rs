//! Tests through the public interface, on files that they make themselves.

#[path = "../../examples/building.rs"]
mod building;
mod detail;
mod documents;
mod files;
mod gltf;
mod maker;
mod meshes;
mod motion;
mod pictures;
mod samples;
mod sounds;
mod writing;

use std::io::{Cursor, Write};

use glam::Vec3;
use image::{DynamicImage, ImageFormat, RgbaImage};
use tulgey_scene::{Texture, Vertex};

use crate::*;

const PLENTY: Allowance = Allowance { memory_bytes: 1 << 30 };

fn try_file(name: &str, bytes: impl AsRef<[u8]>, allowance: Allowance) -> Result<Decoded, Error> {
    decode(&Parcel { name: name.into(), bytes: bytes.as_ref().to_vec().into() }, allowance)
}

#[track_caller]
fn file(name: &str, bytes: impl AsRef<[u8]>) -> Decoded {
    try_file(name, bytes, PLENTY).unwrap()
}

#[track_caller]
fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> Error {
    try_file(name, bytes, PLENTY).map(|it| it.warnings).unwrap_err()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn encode(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(side: u32, color: [u8; 4]) -> Vec<u8> {
    encode(RgbaImage::from_pixel(side, side, color.into()), ImageFormat::Png)
}

fn texel(texture: &Texture, [x, y]: [u32; 2]) -> [u8; 4] {
    texture.data().bytes.as_chunks().0[(y * texture.data().size[0] + x) as usize]
}

impl Decoded {
    fn model(self) -> Model {
        let Content::Model(model) = self.content else { panic!("{self:?} is no model") };
        model
    }

    fn picture(self) -> Picture {
        let Content::Picture(picture) = self.content else { panic!("{self:?} is no picture") };
        picture
    }

    fn warns_of(&self, words: &str) -> bool {
        self.warnings.iter().any(|warning| warning.contains(words))
    }
}

/// The parts that hold the finest triangles.
fn finest(model: &Model) -> Vec<&Part> {
    model.finest().into_iter().flat_map(Chunk::parts).collect()
}

fn triangles(part: &Part) -> impl Iterator<Item = [Vertex; 3]> {
    let mesh = part.mesh.data();
    mesh.indices.as_chunks::<3>().0.iter().map(|it| it.map(|index| mesh.vertices[index as usize]))
}

/// Towards the side from which it winds anticlockwise, and as long as its area.
fn facing(triangle: [Vertex; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(vertex.position));
    (b - a).cross(c - a) / 2.0
}

fn extent(model: &Model) -> Vec3 {
    model.bounds()[1] - model.bounds()[0]
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3], tolerance: f32) {
    assert!(actual.abs_diff_eq(expected.into(), tolerance), "{actual} isn't {expected:?}");
}
