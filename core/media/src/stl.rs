//! STL, binary and ASCII. Its normals are often wrong, so faces are shaded by their corners.

use foldhash::HashMap;
use tulgey_scene::Vertex;

use crate::model::{Material, Soup, Triangle, WHITE, check_triangles};
use crate::{Error, text};

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

fn stated_count(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(80..)?.first_chunk()?).into())
}

/// A binary file has no signature, and may even begin with "solid".
pub(crate) fn is_whole_binary(bytes: &[u8]) -> bool {
    stated_count(bytes).is_some_and(|count| {
        count > 0 && count * FACET_BYTES as u64 == (bytes.len() - HEADER_BYTES) as u64
    })
}

pub(crate) fn is_ascii(head: &str) -> bool {
    let head = head.trim_start().to_ascii_lowercase();
    let mut words = head.split_ascii_whitespace();
    head.starts_with("solid") && words.any(|it| it == "facet") && words.next() == Some("normal")
}

pub(crate) fn read(bytes: &[u8]) -> Result<Soup, Error> {
    let mut welder = Welder::default();
    if !is_whole_binary(bytes) && text::is_text(&text::head(bytes)) {
        read_ascii(bytes, &mut welder)?;
    } else {
        let count = stated_count(bytes).ok_or(Error::Truncated)?;
        let facets = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>().0;
        check_triangles(count)?;
        for facet in facets.get(..count as usize).ok_or(Error::Truncated)? {
            welder.add(bytemuck::pod_read_unaligned(&facet[12..48]));
        }
    }
    let mut soup = welder.soup;
    soup.materials.push(Material::plain());
    // The habits of 3D printing, which is what most STL is for.
    soup.is_z_up = true;
    soup.metres_per_unit = if soup.longest_side() < 1.0 { 1.0 } else { 0.001 };
    Ok(soup)
}

fn read_ascii(bytes: &[u8], welder: &mut Welder) -> Result<(), Error> {
    let (mut corners, mut is_ended) = (Vec::new(), false);
    text::statements(bytes, |word, rest, line| {
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword);
        if is("vertex") {
            let (corner, count) = text::numbers::<3>(rest, line)?;
            if count < 3 || corners.len() == 3 {
                return Err(Error::damaged(format!("line {line} isn't a triangle's corner")));
            }
            corners.push(corner);
            is_ended = false;
        } else if is("endloop") {
            let facet = corners[..].try_into();
            welder.add(facet.map_err(|_| Error::damaged(format!("line {line} lacks a corner")))?);
            corners.clear();
        } else if is("endsolid") || is("end") {
            is_ended = true;
        }
        Ok(())
    })?;
    if is_ended { Ok(()) } else { Err(Error::Truncated) }
}

#[derive(Default)]
struct Welder {
    soup: Soup,
    seen: HashMap<[u32; 3], u32>,
}

impl Welder {
    fn add(&mut self, corners: [[f32; 3]; 3]) {
        let vertices = &mut self.soup.vertices;
        let corners = corners.map(|position| {
            *self.seen.entry(position.map(|it| (it + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(Vertex { position, ..WHITE });
                vertices.len() as u32 - 1
            })
        });
        self.soup.triangles.push(Triangle { corners, material: 0 });
    }
}
