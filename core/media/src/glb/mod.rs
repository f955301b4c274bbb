//! Writes a GLB file: a tree of named nodes, with meshes, materials and textures.

mod material;
mod primitive;
mod store;

use std::collections::BTreeSet;

use foldhash::HashMap;
use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};
use tulgey_scene::AssetId;

use crate::{Error, Part};
use store::Store;

#[derive(Clone, Copy, Debug)]
pub struct MeshIndex(usize);

#[derive(Clone, Copy, Debug)]
pub struct NodeIndex(usize);

pub struct Node<'a> {
    pub name: &'a str,
    pub parent: Option<NodeIndex>,
    /// It may not shear.
    pub parent_from_node: Affine3A,
    pub mesh: Option<MeshIndex>,
    /// A JSON object.
    pub extras: Value,
}

#[derive(Default)]
pub struct Glb {
    store: Store,
    images: HashMap<AssetId, usize>,
    extensions: BTreeSet<&'static str>,
    nodes: Vec<Value>,
    roots: Vec<usize>,
    has_mesh: bool,
}

impl Glb {
    /// Gives nothing if the parts have no triangles. What is there already is not written again.
    pub fn mesh(
        &mut self,
        parts: impl IntoIterator<Item = Part>,
    ) -> Result<Option<MeshIndex>, Error> {
        let mut primitives = Vec::new();
        for Part { mesh, finish } in
            parts.into_iter().filter(|it| !it.mesh.data().indices.is_empty())
        {
            let material = self.material(finish.data())?;
            let is_mapped = finish.data().maps().iter().any(Option::is_some);
            for mut primitive in primitive::write(mesh.data(), is_mapped, &mut self.store)? {
                primitive["material"] = material.into();
                primitives.push(primitive);
            }
        }
        let mesh = (!primitives.is_empty()).then(|| json!({ "primitives": primitives }));
        Ok(mesh.map(|mesh| MeshIndex(self.store.add("meshes", mesh))))
    }

    pub fn node(
        &mut self,
        Node { name, parent, parent_from_node, mesh, extras }: Node,
    ) -> NodeIndex {
        let (scale, rotation, translation) = parent_from_node.to_scale_rotation_translation();
        let rotation = Some(rotation.normalize()).filter(|it| it.is_finite()).unwrap_or_default();
        let mut node = json!({ "name": name });
        let fields = [
            ("translation", (translation != Vec3::ZERO).then(|| json!(translation))),
            ("rotation", (rotation != Quat::IDENTITY).then(|| json!(rotation))),
            ("scale", (!scale.abs_diff_eq(Vec3::ONE, 1e-5)).then(|| json!(scale))),
            ("mesh", mesh.map(|mesh| mesh.0.into())),
            ("extras", (extras != json!({})).then_some(extras)),
        ];
        for (name, value) in fields {
            value.into_iter().for_each(|value| node[name] = value);
        }
        let index = self.nodes.len();
        match parent.map(|parent| &mut self.nodes[parent.0]["children"]) {
            Some(Value::Array(children)) => children.push(index.into()),
            Some(absent) => *absent = json!([index]),
            None => self.roots.push(index),
        }
        self.nodes.push(node);
        self.has_mesh |= mesh.is_some();
        NodeIndex(index)
    }

    /// Whether no node has a mesh. Such a file would not be valid.
    pub fn is_empty(&self) -> bool {
        !self.has_mesh
    }

    pub fn finish(self) -> Vec<u8> {
        let (mut document, mut bytes) = self.store.finish();
        document["asset"] = json!({ "version": "2.0", "generator": "Tulgey" });
        (document["scene"], document["scenes"]) = (0.into(), json!([{ "nodes": self.roots }]));
        document["nodes"] = self.nodes.into();
        if !self.extensions.is_empty() {
            document["extensionsUsed"] = json!(self.extensions);
        }
        let mut text = document.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let whole = 12 + 8 + text.len() + 8 + bytes.len();
        let head: [&[u8]; 8] = [
            b"glTF",
            &word(2),
            &word(whole),
            &word(text.len()),
            b"JSON",
            &text,
            &word(bytes.len()),
            b"BIN\0",
        ];
        bytes.splice(..0, head.concat());
        bytes
    }
}
