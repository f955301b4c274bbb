//! Makes a component of an object.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Quat, Vec3};

use tulgey_teatime::protocol::MAX_MESSAGE_BYTES;

use super::building::MAX_PARTS;
use super::{Component, VERSION};
use crate::placement::bounds;
use crate::{Fit, Kind, Material, Object, ObjectId, World};

fn unless<T: PartialEq>(value: T, usual: T) -> Option<T> {
    (value != usual).then_some(value)
}

impl Component {
    /// Also says what is left out. Its scripts' state is, and so is what they have made.
    pub fn of(world: &World, top: ObjectId) -> Result<(Self, Vec<String>), String> {
        let object = world.tree.find(top)?;
        if object.kind.is_mark() || object.kind == Kind::Script {
            return Err(format!("That {} can't be a component.", object.kind.word()));
        }
        let mut warnings = Vec::new();
        let parts = world.tree.original_parts(top).into_iter().filter(|(_, it)| {
            let is_tied = it.traits().joint.is_some_and(|joint| joint.other.is_some());
            warnings.extend(is_tied.then(|| {
                format!("Its {} is left out, as that holds it to another thing.", it.kind.word())
            }));
            warnings.extend(it.goal().map(|_| "Where its portal leads is left out.".into()));
            !is_tied && it.kind != Kind::Script
        });
        let kept: BTreeSet<_> = parts.map(|(id, _)| id).collect();
        let bytes = |it: &Object| postcard::to_allocvec(&it.properties()).map_or(0, |it| it.len());
        if kept.iter().filter_map(|id| world.object(*id)).map(bytes).sum::<usize>()
            > MAX_MESSAGE_BYTES
            || kept.len() > MAX_PARTS
        {
            warnings.push("It is too large to be brought in again as one component.".into());
        }
        let turn = object.placement.rotation;
        let shaped = world
            .branch(top)
            .into_iter()
            .filter(|(_, it, _)| !it.kind.is_mark() && it.kind != Kind::Group);
        let corners =
            shaped.flat_map(|(_, it, inner)| it.corners().map(|at| turn * inner.point(at)));
        let lowest = bounds(corners).map_or(0.0, |[least, _]| least.y);
        let own = Self::part(world, &kept, top, object);
        Ok((
            Self { tulgey_component: Some(VERSION), at: Some(Vec3::Y * (0.0 - lowest)), ..own },
            warnings,
        ))
    }

    fn part(world: &World, kept: &BTreeSet<ObjectId>, id: ObjectId, object: &Object) -> Self {
        let (traits, content) = (object.traits(), object.content());
        let children = world.tree.children(id).filter(|id| kept.contains(id));
        let children =
            children.filter_map(|id| Some(Self::part(world, kept, id, world.object(id)?)));
        let mut children: Vec<_> = children.collect();
        children.sort_by(|a, b| a.name.cmp(&b.name));
        let mut rings = traits.outline.iter().flat_map(|it| it.rings());
        let mut ring = || rings.next().map(|ring| ring.iter().map(|corner| corner.at).collect());
        let ends = traits.joint.zip(object.parent).map(|(joint, host)| {
            let own_from_space = world.placed(host).inverse();
            let ends = [(Some(host), joint.ends[0]), (None, joint.ends[1])];
            let ends = ends.into_iter().filter_map(|(on, end)| world.tree.end(on, end));
            ends.map(|end| own_from_space.point(end.at)).collect()
        });
        let points =
            traits.line.as_ref().map(|it| &it.points).or(traits.mesh.as_ref().map(|it| &it.points));
        let set = object.parameters().filter(|(it, _)| traits.parameters.contains_key(&it.name));
        let rules = traits.script.as_ref().and_then(|it| unless(it.rules.clone(), Vec::new()));
        let is_placed = !object.kind.is_mark();
        Self {
            name: unless(object.name.clone(), String::new()),
            kind: Some(object.kind),
            at: unless(object.placement.at, Vec3::ZERO).filter(|_| is_placed),
            rotation: unless(object.placement.rotation, Quat::IDENTITY),
            size: is_placed.then_some(object.size),
            color: (object.kind != Kind::Group).then_some(object.color),
            material: unless(traits.material, Material::default()),
            physics: unless(object.physics, false),
            solid: unless(!traits.is_ghost, true),
            carries: unless(traits.carries, false),
            locked: unless(traits.is_locked, false),
            dials: unless(traits.dials.clone(), BTreeMap::new()),
            text: unless(content.text.clone(), String::new()),
            page: unless(content.page.saturating_add(1), 1),
            outline: ring(),
            holes: unless(std::iter::from_fn(ring).collect(), Vec::new()),
            points: ends.or(points.cloned()),
            width: traits.line.as_ref().map(|it| it.width),
            triangles: traits.mesh.as_ref().map(|it| it.triangles.clone()),
            axis: traits.joint.map(|joint| joint.ends[0].frame * Vec3::X),
            fit: unless(Fit { foot_on_table: None, ..content.fit }, Fit::default()),
            parameters: unless(
                set.map(|(it, value)| (it.name.clone(), value)).collect(),
                BTreeMap::new(),
            ),
            script: object.source().cloned().filter(|_| rules.is_none()),
            rules,
            children: unless(children, Vec::new()),
            shown: content.file().cloned(),
            ..Self::default()
        }
    }
}
