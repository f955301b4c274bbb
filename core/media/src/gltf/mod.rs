//! glTF 2.0, as JSON or as GLB.

mod accessor;
mod animation;
mod buffers;
mod draco;
mod json;
mod material;
mod nodes;
mod primitive;

use std::io::Read;

use bytes::Bytes;

use crate::error::brief;
use crate::model::{Soup, check_triangles, check_vertices};
use crate::reference::Neighbours;
use crate::{Archive, Error, Warnings, text};
use animation::Motion;
use buffers::Buffers;
use json::Document;
use material::Materials;
pub(crate) use material::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};
use nodes::Nodes;
use primitive::Shape;

/// Three bytes of JSON can become an object of two hundred.
const MAX_JSON_OBJECTS: usize = 2_000_000;
const MAX_JSON_VALUES: usize = 16_000_000;

/// A model may require these. Those that begin `KHR_materials_` only refine a surface, and lights
/// give way to the space's own.
const EXTENSIONS: [&str; 10] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

const OLD_VERSION: Error =
    Error::Unsupported { format: "this version of glTF", cure: "Export it as glTF 2.0" };

/// Follows an index from the file.
fn at<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T, Error> {
    list.get(index).ok_or_else(|| Error::damaged(format!("there is no {kind} {index}")))
}

/// The JSON, and the binary chunk if there is one.
fn unwrap(bytes: &Bytes) -> Result<(Bytes, Option<Bytes>), Error> {
    if !bytes.starts_with(b"glTF") {
        let mut json = Vec::with_capacity(bytes.len());
        text::decoded(bytes).read_to_end(&mut json).map_err(Error::damaged)?;
        return Ok((json.into(), None));
    }
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or(Error::Truncated)?;
        Ok::<_, Error>(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| buffers::slice(bytes, at + 8, word(at)?);
    if word(4)? != 2 {
        return Err(OLD_VERSION);
    }
    let (length, json) = (word(8)?, chunk(12)?);
    if length > bytes.len() {
        return Err(Error::Truncated);
    }
    let next = 20 + json.len();
    Ok((json, (next + 8 <= length).then(|| chunk(next)).transpose()?))
}

fn parse(json: &[u8]) -> Result<Document, Error> {
    let count = |byte| memchr::memchr_iter(byte, json).count();
    if count(b'{') + count(b'[') > MAX_JSON_OBJECTS || count(b',') > MAX_JSON_VALUES {
        let cure = "Join its parts (gltfpack can), or export fewer";
        return Err(Error::too_large(MAX_JSON_OBJECTS / 1_000_000, "million JSON objects", cure));
    }
    let document: Document = serde_json::from_slice(json).map_err(|error| {
        // Version 1 has objects where version 2 has arrays.
        #[derive(serde::Deserialize)]
        struct Any {
            asset: json::Asset,
        }
        match serde_json::from_slice(json) {
            Ok(Any { asset }) if asset.version.starts_with('1') => OLD_VERSION,
            _ if error.is_eof() => Error::Truncated,
            _ => Error::damaged(error),
        }
    })?;
    if document.asset.version.starts_with(['1', '3']) { Err(OLD_VERSION) } else { Ok(document) }
}

/// Has `folder` look up every file that the model refers to.
pub(crate) fn find_neighbours(bytes: &Bytes, folder: &mut impl Neighbours) -> Result<(), Error> {
    let document = parse(&unwrap(bytes)?.0)?;
    let buffers = document.buffers.iter().map(|buffer| &buffer.uri);
    let uris = buffers.chain(document.images.iter().map(|image| &image.uri)).flatten();
    uris.filter(|uri| !buffers::is_data(uri)).try_for_each(|uri| folder.find("", uri).map(drop))
}

pub(crate) fn read(
    bytes: &Bytes,
    archive: &mut Archive,
    warnings: &mut Warnings,
) -> Result<Soup, Error> {
    let (json, binary) = unwrap(bytes)?;
    let document = parse(&json)?;
    drop(json);
    let is_known = |name: &&String| EXTENSIONS.iter().any(|known| name.starts_with(known));
    if let Some(name) = document.extensions_required.iter().find(|name| !is_known(name)) {
        return Err(Error::RequiredExtension(brief(name)));
    }
    let nodes = Nodes::new(&document)?;
    let users = nodes.by_mesh()?;
    let (triangles, vertices) = count(&document, &users)?;

    let mut buffers = Buffers::new(&document, binary, archive);
    let mut soup = Soup { metres_per_unit: 1.0, ..Soup::default() };
    soup.triangles.reserve_exact(triangles);
    soup.vertices.reserve_exact(vertices);
    let mut motion = Motion::new(&document, nodes, &mut buffers, warnings)?;
    let mut materials = Materials::new(&document);
    for (mesh, users) in document.meshes.iter().zip(&users).filter(|it| !it.1.is_empty()) {
        let mut placements = None;
        for primitive in &mesh.primitives {
            if primitive::count(&document, primitive)?.0 == 0 {
                warnings.add("Points and lines are left out.");
                continue;
            }
            if !primitive.targets.is_empty() {
                warnings.add("Morph targets are left out.");
            }
            let (material, uv_set) =
                materials.get(primitive.material, &mut soup, &mut buffers, warnings)?;
            let shape = Shape::read(&document, primitive, uv_set, &mut buffers)?;
            if placements.is_none() {
                placements = Some(motion.place(users, &mut buffers)?);
            }
            for placement in placements.iter().flatten() {
                shape.add_to(&mut soup, material, placement, motion.is_moving())?;
            }
        }
    }
    soup.rig = motion.into_rig();
    Ok(soup)
}

/// Triangles and vertices, checked against the limits before any buffer is touched.
fn count(document: &Document, users: &[Vec<usize>]) -> Result<(usize, usize), Error> {
    let (mut triangles, mut vertices) = (0_u64, 0_u64);
    for (mesh, users) in document.meshes.iter().zip(users) {
        let mut copies = 0;
        for &node in users {
            copies += u64::from(nodes::copies(document, &document.nodes[node])?);
        }
        for primitive in mesh.primitives.iter().filter(|_| copies > 0) {
            let each = primitive::count(document, primitive)?;
            triangles = triangles.saturating_add(each.0.saturating_mul(copies));
            vertices = vertices.saturating_add(each.1.saturating_mul(copies));
        }
    }
    check_triangles(triangles)?;
    check_vertices(vertices)?;
    Ok((triangles as usize, vertices as usize))
}
