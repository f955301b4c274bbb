//! A mesh as glTF's primitives and accessors.

use bytemuck::{Pod, cast_slice};
use glam::{Vec2, Vec3};
use serde_json::{Value, json};
use tulgey_scene::{Color, MeshData, Vertex};

use super::Store;
use crate::Error;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34_962;
const ELEMENT_ARRAY_BUFFER: u32 = 34_963;

fn normal(vertex: &Vertex) -> Option<Vec3> {
    Vec3::from(vertex.normal).try_normalize()
}

/// A primitive has normals for all of its vertices or for none, so flat faces get one of their own.
pub(super) fn write(
    mesh: &MeshData,
    is_mapped: bool,
    store: &mut Store,
) -> Result<Vec<Value>, Error> {
    let is_smooth = |triangle: &[u32; 3]| {
        triangle.iter().all(|it| normal(&mesh.vertices[*it as usize]).is_some())
    };
    let (smooth, flat): (Vec<_>, Vec<_>) =
        mesh.indices.as_chunks().0.iter().copied().partition(is_smooth);
    let kinds = [smooth, flat].into_iter().filter(|triangles| !triangles.is_empty());
    kinds.map(|triangles| primitive(mesh, triangles.into_flattened(), is_mapped, store)).collect()
}

fn primitive(
    mesh: &MeshData,
    mut indices: Vec<u32>,
    is_mapped: bool,
    store: &mut Store,
) -> Result<Value, Error> {
    let (mut moved, mut vertices) = (vec![None; mesh.vertices.len()], Vec::new());
    for index in &mut indices {
        *index = *moved[*index as usize].get_or_insert_with(|| {
            vertices.push(mesh.vertices[*index as usize]);
            vertices.len() as u32 - 1
        });
    }
    let positions: Vec<_> = vertices.iter().map(|it| it.position).collect();
    let [min, max] =
        [Vec3::min, Vec3::max].map(|pick| positions.iter().copied().map(Vec3::from).reduce(pick));
    let bounded = json!({ "type": "VEC3", "componentType": FLOAT, "min": min, "max": max });
    let mut attributes = json!({ "POSITION": attribute(&positions, bounded, store)? });
    if let Some(normals) =
        vertices.iter().map(|it| normal(it).map(Into::into)).collect::<Option<Vec<[f32; 3]>>>()
    {
        let form = json!({ "type": "VEC3", "componentType": FLOAT });
        attributes["NORMAL"] = attribute(&normals, form, store)?.into();
    }
    if is_mapped {
        let uv = |it: &Vertex| if Vec2::from(it.uv).is_finite() { it.uv } else { [0.0; 2] };
        let (uvs, form) =
            (vertices.iter().map(uv), json!({ "type": "VEC2", "componentType": FLOAT }));
        attributes["TEXCOORD_0"] = attribute(&uvs.collect::<Vec<_>>(), form, store)?.into();
    }
    if vertices.iter().any(|it| it.color != [255; 4]) {
        let colors: Vec<_> = vertices.iter().map(|it| linear(it.color)).collect();
        let form = json!({ "type": "VEC4", "componentType": UNSIGNED_SHORT, "normalized": true });
        attributes["COLOR_0"] = attribute(&colors, form, store)?.into();
    }

    // The greatest short is not an index, as it would end a strip.
    let (bytes, component) = match vertices.len() < usize::from(u16::MAX) {
        true => {
            (indices.iter().flat_map(|it| (*it as u16).to_le_bytes()).collect(), UNSIGNED_SHORT)
        }
        false => (cast_slice(&indices).to_vec(), UNSIGNED_INT),
    };
    let view = store.view(&bytes, json!({ "target": ELEMENT_ARRAY_BUFFER }))?;
    let accessor = json!({ "bufferView": view, "count": indices.len(), "type": "SCALAR", "componentType": component });
    Ok(json!({ "attributes": attributes, "indices": store.add("accessors", accessor) }))
}

fn linear([r, g, b, a]: [u8; 4]) -> [u16; 4] {
    let color = Color::srgb([r, g, b]).with_alpha(f32::from(a) / 255.0);
    color.to_array().map(|it| (it * f32::from(u16::MAX)).round() as u16)
}

fn attribute<T: Pod>(items: &[T], mut accessor: Value, store: &mut Store) -> Result<usize, Error> {
    let view = json!({ "target": ARRAY_BUFFER, "byteStride": size_of::<T>() });
    accessor["bufferView"] = store.view(cast_slice(items), view)?.into();
    accessor["count"] = items.len().into();
    Ok(store.add("accessors", accessor))
}
