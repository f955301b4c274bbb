//! Where each mesh goes, and what carries it. Skins and animated nodes both become joints.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::{Affine3A, Mat4, Vec4};

use super::accessor::Accessor;
use super::at;
use super::buffers::Buffers;
use super::json::Document;
use super::nodes::{self, Nodes};
use crate::model::{Bone, Easing, Joint, Local, MAX_JOINTS, Rig, Track};
use crate::{Error, Warnings};

/// Joints and their ancestors, which are all worked out in every frame.
const MAX_BONES: usize = 2 * MAX_JOINTS;
const MAX_KEYS: usize = 2_000_000;
/// In all skins together, moving or not.
const MAX_SKIN_JOINTS: usize = 65_536;

type Tracks = BTreeMap<usize, [Option<Track>; 3]>;

#[derive(Clone)]
pub(super) enum Carrier {
    Joint(u16),
    /// The mesh's own bindings count from `first`.
    Skin {
        first: u16,
        count: usize,
    },
    /// A skin that never moves, so its pose goes into the vertices.
    Posed(Rc<[Affine3A]>),
}

#[derive(Clone)]
pub(super) struct Placement {
    pub(super) model_from_mesh: Affine3A,
    pub(super) carrier: Carrier,
}

pub(super) struct Motion<'a> {
    document: &'a Document,
    /// For each node, at rest.
    model_from_node: Vec<Affine3A>,
    /// For each node, the joint that moves it.
    carriers: Vec<u16>,
    /// None for a skin that nothing uses.
    skins: Vec<Option<Placement>>,
    rig: Option<Rig>,
}

impl<'a> Motion<'a> {
    pub(super) fn new(
        document: &'a Document,
        nodes: Nodes,
        buffers: &mut Buffers,
        warnings: &mut Warnings,
    ) -> Result<Self, Error> {
        let tracks = tracks(document, buffers, warnings)?;
        let mut rests: Vec<_> = document.nodes.iter().map(nodes::local).collect();
        for (&node, [_, _, scaling]) in &tracks {
            // Something that grows from nothing must keep its shape until then.
            if let (Local::Parts([_, _, scale]), Some(_)) = (&mut rests[node], scaling) {
                *scale = Vec4::select(scale.abs().cmplt(Vec4::splat(1e-6)), Vec4::ONE, *scale);
            }
        }
        let mut model_from_node = vec![Affine3A::IDENTITY; rests.len()];
        // For each node, the nearest that is animated among it and its ancestors.
        let mut movers = vec![None; rests.len()];
        for &node in &nodes.order {
            let (parent, local) = (nodes.parents[node], rests[node].parent_from_bone());
            model_from_node[node] = parent.map_or(local, |parent| model_from_node[parent] * local);
            let inherited = parent.and_then(|parent| movers[parent]);
            movers[node] = tracks.contains_key(&node).then_some(node).or(inherited);
        }

        // Until the rig is made, a joint's bone is a node.
        let mut joints = vec![Joint { bone: None, bone_from_vertex: Affine3A::IDENTITY }];
        let mut carriers = vec![0; rests.len()];
        let (mut skins, mut poses) = (vec![None; document.skins.len()], Vec::new());
        let mut joint_of = BTreeMap::new();
        for (index, node) in document.nodes.iter().enumerate().filter(|it| it.1.mesh.is_some()) {
            if let Some(skin) = node.skin {
                if at(&skins, skin, "skin")?.is_none() {
                    let (moving, still) = add_skin(skin, &model_from_node, &mut joints, buffers)?;
                    skins[skin] = Some(moving);
                    poses.push((skin, still));
                }
            } else if let Some(mover) = movers[index]
                && let Some(bone_from_vertex) = inverse(model_from_node[mover])
            {
                carriers[index] = *joint_of.entry(mover).or_insert_with(|| {
                    joints.push(Joint { bone: Some(mover), bone_from_vertex });
                    (joints.len() - 1) as u16
                });
            }
        }
        let rig = rig(joints, tracks, &nodes, &rests, warnings);
        for (skin, still) in poses.into_iter().filter(|_| rig.is_none()) {
            skins[skin] = Some(still);
        }
        Ok(Self { document, model_from_node, carriers, skins, rig })
    }

    pub(super) fn is_moving(&self) -> bool {
        self.rig.is_some()
    }

    pub(super) fn place(
        &mut self,
        users: &[usize],
        buffers: &mut Buffers,
    ) -> Result<Vec<Placement>, Error> {
        let mut placements = Vec::new();
        for &index in users {
            let node = &self.document.nodes[index];
            // A skinned mesh follows its joints, and not its own node.
            let whole = node.skin.and_then(|skin| self.skins[skin].clone()).unwrap_or(Placement {
                model_from_mesh: self.model_from_node[index],
                carrier: Carrier::Joint(self.carriers[index]),
            });
            placements.extend(nodes::node_from_copies(node, buffers)?.iter().map(|&copy| {
                Placement { model_from_mesh: whole.model_from_mesh * copy, ..whole.clone() }
            }));
        }
        Ok(placements)
    }

    pub(super) fn into_rig(self) -> Option<Rig> {
        self.rig
    }
}

fn inverse(matrix: Affine3A) -> Option<Affine3A> {
    Some(matrix.inverse()).filter(Affine3A::is_finite)
}

/// Gives the skin's placement if the model turns out to move, and if it doesn't.
fn add_skin(
    index: usize,
    model_from_node: &[Affine3A],
    joints: &mut Vec<Joint>,
    buffers: &mut Buffers,
) -> Result<(Placement, Placement), Error> {
    let (skin, first) = (&buffers.document.skins[index], joints.len());
    if first + skin.joints.len() > MAX_SKIN_JOINTS {
        return Err(Error::too_large(MAX_SKIN_JOINTS, "joints", "Export it without its skins"));
    }
    let binds = skin.inverse_bind_matrices.map(|it| Accessor::new(it, buffers)).transpose()?;
    let mut posed = Vec::new();
    for (joint, &node) in skin.joints.iter().enumerate() {
        let identity = Mat4::IDENTITY.to_cols_array();
        let bind = binds.as_ref().map_or(identity, |binds| binds.get(joint, identity));
        let bone_from_vertex = Affine3A::from_mat4(Mat4::from_cols_array(&bind));
        posed.push(*at(model_from_node, node, "node")? * bone_from_vertex);
        joints.push(Joint { bone: Some(node), bone_from_vertex });
    }
    // A skin's own coordinates may have any scale, while chunks and rays need the model's.
    let root = *at(&posed, 0, "joint")?;
    let (model_from_mesh, mesh_from_model) = inverse(root).map(|it| (root, it)).unwrap_or_default();
    joints[first..].iter_mut().for_each(|joint| joint.bone_from_vertex *= mesh_from_model);
    let moving = Carrier::Skin { first: first as u16, count: posed.len() };
    Ok((
        Placement { model_from_mesh, carrier: moving },
        Placement { model_from_mesh, carrier: Carrier::Posed(posed.into()) },
    ))
}

/// The first animation's, by node.
fn tracks(
    document: &Document,
    buffers: &mut Buffers,
    warnings: &mut Warnings,
) -> Result<Tracks, Error> {
    let (mut tracks, mut keys) = (Tracks::new(), 0);
    let Some(animation) = document.animations.first() else { return Ok(tracks) };
    for channel in &animation.channels {
        let part =
            ["translation", "rotation", "scale"].iter().position(|it| *it == channel.target.path);
        let (Some(node), Some(part)) = (channel.target.node, part) else {
            warnings.add("Animation of anything but position, rotation and scale is left out.");
            continue;
        };
        at(&document.nodes, node, "node")?;
        let sampler = at(&animation.samplers, channel.sampler, "sampler")?;
        let times = Accessor::new(sampler.input, buffers)?;
        let values = Accessor::new(sampler.output, buffers)?;
        let (easing, per_key) = match &*sampler.interpolation {
            "STEP" => (Easing::Step, 1),
            "CUBICSPLINE" => (Easing::Cubic, 3),
            _ => (Easing::Linear, 1),
        };
        keys += times.count();
        if keys > MAX_KEYS {
            warnings.add(format!("The animation is left out: it has over {MAX_KEYS} keys."));
            return Ok(Tracks::new());
        }
        let times_s: Vec<_> = (0..times.count()).map(|key| times.get(key, [0.0])[0]).collect();
        let is_in_order = times_s.is_sorted() && times_s.iter().all(|it| it.is_finite());
        if times_s.is_empty() || !is_in_order || values.count() < per_key * times_s.len() {
            warnings.add("Damaged parts of the animation are left out.");
            continue;
        }
        let values = (0..per_key * times_s.len()).map(|at| values.get(at, [0.0; 4]).into());
        let track = Track { values: values.collect(), times_s, easing };
        tracks.entry(node).or_default()[part] = Some(track);
    }
    Ok(tracks)
}

/// Nothing, if no joint would ever move.
fn rig(
    mut joints: Vec<Joint>,
    mut tracks: Tracks,
    nodes: &Nodes,
    rests: &[Local],
    warnings: &mut Warnings,
) -> Option<Rig> {
    let mut needed = BTreeSet::new();
    for joint in &joints {
        let mut next = joint.bone;
        while let Some(node) = next.filter(|&node| needed.insert(node)) {
            next = nodes.parents[node];
        }
    }
    let ends = tracks.values().flatten().flatten().filter_map(|track| track.times_s.last());
    let duration_s = ends.copied().fold(0.0, f32::max);
    if duration_s <= 0.0 || !tracks.keys().any(|node| needed.contains(node)) {
        return None;
    }
    if joints.len() > MAX_JOINTS || needed.len() > MAX_BONES {
        warnings.add(format!("The animation is left out: it has over {MAX_JOINTS} moving parts."));
        return None;
    }
    let (mut bones, mut bone_of) = (Vec::new(), BTreeMap::new());
    for &node in nodes.order.iter().filter(|node| needed.contains(node)) {
        bone_of.insert(node, bones.len());
        let parent = nodes.parents[node].map(|parent| bone_of[&parent]);
        let tracks = tracks.remove(&node).unwrap_or_default();
        bones.push(Bone { parent, rest: rests[node], tracks });
    }
    joints.iter_mut().for_each(|joint| joint.bone = joint.bone.map(|node| bone_of[&node]));
    Some(Rig { bones, joints, duration_s })
}
