//! The forest of nodes, checked, and in an order that needs no recursion.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::accessor::Accessor;
use super::at;
use super::buffers::Buffers;
use super::json::{Document, Node};
use crate::Error;
use crate::model::Local;

/// Each takes a hundred bytes while its mesh is read.
const MAX_COPIES: u64 = 1_000_000;

pub(super) struct Nodes<'a> {
    document: &'a Document,
    /// Parents before their children.
    pub(super) order: Vec<usize>,
    pub(super) parents: Vec<Option<usize>>,
}

impl<'a> Nodes<'a> {
    pub(super) fn new(document: &'a Document) -> Result<Self, Error> {
        let nodes = &document.nodes;
        let mut parents = vec![None; nodes.len()];
        for (parent, node) in nodes.iter().enumerate() {
            for &child in &node.children {
                at(nodes, child, "node")?;
                if parents[child].replace(parent).is_some() {
                    return Err(Error::damaged(format!("node {child} has two parents")));
                }
            }
        }
        let mut order: Vec<_> = (0..nodes.len()).filter(|&it| parents[it].is_none()).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            order.extend(&nodes[node].children);
            next += 1;
        }
        if order.len() < nodes.len() {
            return Err(Error::damaged("a node is its own ancestor"));
        }
        Ok(Self { document, order, parents })
    }

    /// For each mesh, the nodes of the chosen scene that show it.
    pub(super) fn by_mesh(&self) -> Result<Vec<Vec<usize>>, Error> {
        let Document { scene, scenes, nodes, meshes, .. } = self.document;
        let mut is_shown = vec![scenes.is_empty(); nodes.len()];
        if !scenes.is_empty() {
            for &root in &at(scenes, *scene, "scene")?.nodes {
                at(nodes, root, "node")?;
                is_shown[root] = true;
            }
        }
        let (mut users, mut all) = (vec![Vec::new(); meshes.len()], 0);
        for &node in &self.order {
            is_shown[node] |= self.parents[node].is_some_and(|parent| is_shown[parent]);
            let count = copies(self.document, &nodes[node])?;
            if let Some(mesh) = nodes[node].mesh.filter(|_| is_shown[node] && count > 0) {
                at(meshes, mesh, "mesh")?;
                users[mesh].push(node);
                all += u64::from(count);
            }
        }
        if all > MAX_COPIES {
            return Err(Error::too_large(MAX_COPIES, "placed meshes", "Export fewer"));
        }
        Ok(users)
    }
}

pub(super) fn local(node: &Node) -> Local {
    match node.matrix.map(|it| Mat4::from_cols_array(&it)).filter(|it| *it != Mat4::IDENTITY) {
        Some(matrix) => Local::Matrix(Affine3A::from_mat4(matrix)),
        None => Local::Parts([
            Vec3::from(node.translation).extend(0.0),
            node.rotation.map_or(Vec4::W, Vec4::from),
            node.scale.map_or(Vec3::ONE, Vec3::from).extend(0.0),
        ]),
    }
}

/// How many times a node shows its mesh.
pub(super) fn copies(document: &Document, node: &Node) -> Result<u32, Error> {
    let accessors = node.extensions.copies.iter().flat_map(|it| it.attributes.values());
    accessors.min().map_or(Ok(1), |&it| Ok(at(&document.accessors, it, "accessor")?.count))
}

/// Where in a node each copy of its mesh is.
pub(super) fn node_from_copies(node: &Node, buffers: &mut Buffers) -> Result<Vec<Affine3A>, Error> {
    let Some(json) = &node.extensions.copies else { return Ok(vec![Affine3A::IDENTITY]) };
    let mut read =
        |name| json.attributes.get(name).map(|&it| Accessor::new(it, buffers)).transpose();
    let (shifts, turns, scales) = (read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?);
    let copy = |index| {
        let part = |accessor: &Option<Accessor>, default: Vec4| {
            accessor.as_ref().map_or(default, |it| it.get(index, default.into()).into())
        };
        let parts = [part(&shifts, Vec4::ZERO), part(&turns, Vec4::W), part(&scales, Vec4::ONE)];
        Local::Parts(parts).parent_from_bone()
    };
    Ok((0..copies(buffers.document, node)? as usize).map(copy).collect())
}
