//! Wavefront OBJ.

use foldhash::HashMap;
use glam::Vec3;
use tulgey_scene::Vertex;

use crate::error::brief;
use crate::model::{MAX_MATERIALS, Material, Soup, Triangle, WHITE};
use crate::model::{check_triangles, check_vertices};
use crate::mtl::Library;
use crate::polygon::Triangulator;
use crate::reference::Neighbours;
use crate::{Archive, Error, Warnings, text};

const KEYWORDS: [&str; 12] =
    ["v", "vt", "vn", "vp", "f", "l", "p", "g", "o", "s", "mtllib", "usemtl"];

pub(crate) fn is_obj(head: &str) -> bool {
    let lines = head.split(['\n', '\r']).map(text::first_word);
    let lines = lines.filter(|(word, _)| !word.is_empty() && !word.starts_with('#'));
    let start: Vec<_> = lines.take(20).collect();
    let is_point = |rest| matches!(text::numbers::<3>(rest, 0), Ok((_, 3)));
    start.iter().all(|(word, _)| KEYWORDS.contains(word))
        && start.iter().any(|&(word, rest)| word == "v" && is_point(rest))
}

/// Has `folder` look up every file that the model refers to.
pub(crate) fn find_neighbours(bytes: &[u8], folder: &mut impl Neighbours) -> Result<(), Error> {
    let (mut library, mut ignored) = (Library::default(), Warnings::default());
    survey(bytes)?.iter().try_for_each(|names| library.load("", names, folder, &mut ignored))
}

fn corners(rest: &str) -> impl Iterator<Item = &str> {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// Checks the limits before anything is kept, and gives what follows each `mtllib`.
fn survey(bytes: &[u8]) -> Result<Vec<String>, Error> {
    const MAX_LIBRARIES: usize = 256;
    let (mut libraries, mut triangles, mut points) = (Vec::new(), 0, [0; 3]);
    text::statements(bytes, |word, rest, _| match word {
        "f" => {
            triangles += corners(rest).count().saturating_sub(2) as u64;
            check_triangles(triangles)
        }
        "v" | "vt" | "vn" => {
            let count = &mut points[usize::from(word != "v") + usize::from(word == "vn")];
            *count += 1;
            check_vertices(*count)
        }
        "mtllib" if libraries.len() < MAX_LIBRARIES => {
            libraries.push(rest.chars().take(4096).collect());
            Ok(())
        }
        _ => Ok(()),
    })?;
    libraries.dedup();
    Ok(libraries)
}

pub(crate) fn read(
    bytes: &[u8],
    archive: &mut Archive,
    warnings: &mut Warnings,
) -> Result<Soup, Error> {
    let mut library = Library::default();
    for names in survey(bytes)? {
        library.load(&archive.model_path(), &names, archive, warnings)?;
    }
    let mut reader = Reader::default();
    reader.soup.materials.push(Material::plain());
    let mut used = HashMap::<String, u32>::default();
    text::statements(bytes, |word, rest, line| {
        match word {
            "v" => reader.point(rest, line)?,
            "vn" => reader.normals.push(text::numbers(rest, line)?.0),
            "vt" => reader.uvs.push(text::numbers(rest, line).map(|([u, v], _)| [u, 1.0 - v])?),
            "f" => reader.face(rest, line)?,
            "usemtl" if used.contains_key(rest) => reader.material = used[rest],
            "usemtl" if used.len() < MAX_MATERIALS => {
                let material = library.material(rest);
                if material.is_none() && library.is_complete() {
                    warnings.add(format!("No MTL file defines the material \"{}\".", brief(rest)));
                }
                reader.material = reader.soup.materials.len() as u32;
                reader.soup.materials.push(material.unwrap_or_else(Material::plain));
                used.insert(rest.to_owned(), reader.material);
            }
            "l" | "p" => warnings.add("Points and lines are left out."),
            "curv" | "surf" => warnings.add("Curves and free-form surfaces are left out."),
            _ => {}
        }
        Ok(())
    })?;
    let mut soup = reader.soup;
    soup.images = library.into_images();
    // The format has no unit. Things that people review are seldom 200 m long.
    soup.metres_per_unit = match soup.longest_side() {
        ..200.0 => 1.0,
        ..1000.0 => 0.01,
        _ => 0.001,
    };
    Ok(soup)
}

#[derive(Default)]
struct Reader {
    soup: Soup,
    points: Vec<([f32; 3], [u8; 4])>,
    uvs: Vec<[f32; 2]>,
    normals: Vec<[f32; 3]>,
    /// A vertex for each point, texture coordinate and normal that were used together.
    seen: HashMap<[u32; 3], u32>,
    material: u32,
    triangulator: Triangulator,
    face: Vec<u32>,
    outline: Vec<Vec3>,
}

impl Reader {
    fn point(&mut self, rest: &str, line: usize) -> Result<(), Error> {
        let ([x, y, z, r, g, b], count) = text::numbers(rest, line)?;
        if count < 3 {
            return Err(Error::damaged(format!("the point on line {line} lacks a coordinate")));
        }
        // Scanners add a colour, some from 0 to 1 and some from 0 to 255.
        let scale = if r.max(g).max(b) > 1.5 { 1.0 } else { 255.0 };
        let [r, g, b] = [r, g, b].map(|it| if count == 6 { (it * scale + 0.5) as u8 } else { 255 });
        self.points.push(([x, y, z], [r, g, b, 255]));
        Ok(())
    }

    fn face(&mut self, rest: &str, line: usize) -> Result<(), Error> {
        self.face.clear();
        self.outline.clear();
        for corner in corners(rest) {
            let vertex = self.vertex(corner).ok_or_else(|| {
                Error::damaged(format!("line {line} uses {corner:.20}, which is no vertex"))
            })?;
            self.face.push(vertex);
            self.outline.push(self.soup.vertices[vertex as usize].position.into());
        }
        if self.face.len() < 3 {
            return Err(Error::damaged(format!("the face on line {line} lacks a corner")));
        }
        self.triangulator.cut(&self.outline, |places| {
            let corners = places.map(|place| self.face[place]);
            self.soup.triangles.push(Triangle { corners, material: self.material });
        });
        check_vertices(self.soup.vertices.len() as u64)
    }

    fn vertex(&mut self, corner: &str) -> Option<u32> {
        const NONE: u32 = u32::MAX;
        let counts = [self.points.len(), self.uvs.len(), self.normals.len()];
        let mut key = [NONE; 3];
        for ((slot, word), count) in key.iter_mut().zip(corner.split('/')).zip(counts) {
            if !word.is_empty() {
                let number = i64::from(word.parse::<i32>().ok()?);
                let index = if number < 0 { count as i64 + number } else { number - 1 };
                *slot = u32::try_from(index).unwrap_or(NONE);
            }
        }
        let &(position, color) = self.points.get(key[0] as usize)?;
        Some(*self.seen.entry(key).or_insert_with(|| {
            // Some exporters refer to normals and coordinates that they never wrote.
            let uv = self.uvs.get(key[1] as usize).copied().unwrap_or_default();
            let normal = self.normals.get(key[2] as usize).copied().unwrap_or_default();
            self.soup.vertices.push(Vertex { position, normal, uv, color, ..WHITE });
            self.soup.vertices.len() as u32 - 1
        }))
    }
}
