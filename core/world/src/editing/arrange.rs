//! Placing, scaling, duplicating and grouping.

use std::collections::BTreeSet;

use glam::{Quat, Vec3};

use super::Edit;
use super::work::Work;
use crate::placement::{SIZES_M, bounds, size};
use crate::{Kind, Object, ObjectId, Placement, Property};

pub(super) fn placing(placement: Placement) -> Vec<Property> {
    vec![Property::At(placement.at), Property::Rotation(placement.rotation)]
}

fn limited(size: Vec3) -> Vec3 {
    size.map(|side| side.clamp(SIZES_M[0], SIZES_M[1]))
}

impl Work<'_> {
    /// Its children, other than marks.
    fn parts(&self, id: ObjectId) -> Vec<(ObjectId, Object)> {
        let tree = &self.world.tree;
        let children = tree.children(id).filter_map(|id| Some((id, tree.get(id)?)));
        children.filter(|(_, it)| !it.kind.is_mark()).map(|(id, it)| (id, it.clone())).collect()
    }

    pub(super) fn place(
        &mut self,
        id: ObjectId,
        to: Option<Placement>,
        sides: Option<Vec3>,
    ) -> Result<(), String> {
        let was = self.world.tree.find(id)?.size;
        let sides = sides.map(size).transpose()?.filter(|sides| *sides != was);
        self.set(id, to.into_iter().flat_map(placing).chain(sides.map(Property::Size)).collect())?;
        let Some(factor) = sides.map(|sides| sides / was) else { return Ok(()) };
        for (id, part) in self.parts(id) {
            let Placement { at, rotation } = part.placement;
            // A part that is askew can't be sheared, so each of its sides takes its own stretch.
            let stretch = Vec3::AXES.map(|axis| (rotation * axis * factor).length());
            self.place(
                id,
                Some(Placement { at: at * factor, rotation }),
                Some(limited(part.size * Vec3::from(stretch))),
            )?;
        }
        Ok(())
    }

    pub(super) fn duplicate(
        &mut self,
        batch: ObjectId,
        ids: &[ObjectId],
        offset: Vec3,
    ) -> Result<(), String> {
        let (chosen, mut branches) = (BTreeSet::from_iter(ids), Vec::new());
        for id in chosen.iter().copied() {
            if self.world.tree.ancestry(*id).skip(1).any(|above| chosen.contains(&above)) {
                continue;
            }
            let top = self.world.tree.find(*id)?;
            if top.kind.is_mark() {
                return Err(format!(
                    "That {} can only be duplicated with what it is on.",
                    top.kind.word()
                ));
            }
            let parts = self.world.tree.original_parts(*id).into_iter();
            let branch: Vec<_> = parts.map(|(id, it)| (id, it.clone())).collect();
            self.spend(branch.len())?;
            branches.push(branch);
        }
        let copied: BTreeSet<_> = branches.iter().flatten().map(|(id, _)| *id).collect();
        let renamed = |id: ObjectId| if copied.contains(&id) { id.copied(batch) } else { id };
        for mut branch in branches {
            let (top, original) = &mut branch[0];
            let (top, was) = (renamed(*top), original.placement);
            original.set(Property::At(was.at + offset));
            let blueprints = branch.into_iter().map(|(id, mut object)| {
                object.parent = object.parent.map(renamed);
                object.with_traits(|traits| {
                    traits.is_locked = false;
                    if let Some(joint) = &mut traits.joint {
                        joint.other = joint.other.map(renamed);
                        joint.ends[1].at += if joint.other.is_none() { offset } else { Vec3::ZERO };
                    }
                });
                self.blueprint(renamed(id), object.space, object.kind, object.properties())
            });
            let blueprints = blueprints.collect();
            self.edit(Edit::Insert(blueprints))?;
            self.placed.insert(top, was);
        }
        Ok(())
    }

    pub(super) fn group(&mut self, group: ObjectId, ids: &[ObjectId]) -> Result<(), String> {
        let tree = &self.world.tree;
        let ids: BTreeSet<_> = ids.iter().copied().collect();
        let members = ids
            .iter()
            .map(|id| Ok((*id, tree.find(*id)?.clone())))
            .collect::<Result<Vec<_>, String>>()?;
        if members.iter().any(|(_, it)| it.parent.is_some() || it.kind.is_mark()) {
            return Err("Only whole things can be grouped, and not their parts or marks.".into());
        }
        let corners = members.iter().flat_map(|(id, member)| {
            let parts = tree.branch(*id).into_iter().filter(|(_, it, _)| !it.kind.is_mark());
            // An empty group is all that it has.
            let is_bare = tree.children(*id).next().is_none();
            let shaped = parts.filter(move |(_, it, _)| it.kind != Kind::Group || is_bare);
            shaped.flat_map(|(_, part, inner)| {
                part.corners().map(|it| (member.placement * inner).point(it))
            })
        });
        let extent = bounds(corners);
        let (Some([least, most]), [(_, first), _, ..]) = (extent, &members[..]) else {
            return Err("A group needs at least two things.".into());
        };
        let middle = Placement { at: (least + most) / 2.0, rotation: Quat::IDENTITY };
        let properties = vec![Property::At(middle.at), Property::Size(limited(most - least))];
        self.make(group, first.space, Kind::Group, properties)?;
        for (id, member) in &members {
            self.adopt(*id, Some(group), middle.inverse() * member.placement, false)?;
        }
        // Not before, when there might be one loose thing too many.
        self.set(group, vec![Property::Physics(members.iter().any(|(_, it)| it.physics))])
    }

    pub(super) fn ungroup(&mut self, id: ObjectId) -> Result<(), String> {
        let group = self.world.tree.find(id)?.clone();
        if group.kind != Kind::Group {
            return Err(format!(
                "Only a group can be ungrouped, and that is a {}.",
                group.kind.word()
            ));
        }
        if let Some((_, joint, ..)) = self.world.tree.joints().find(|(.., it)| it.other == Some(id))
        {
            return Err(format!(
                "A {} hangs from that group as a whole, so remove it first.",
                joint.kind.word()
            ));
        }
        for (part, object) in self.parts(id) {
            self.adopt(part, group.parent, group.placement * object.placement, group.physics)?;
        }
        // A script, and marks that were on the group itself, have nowhere to go but the bin.
        let has_more = self.world.tree.children(id).next().is_some() || group.source().is_some();
        if has_more { self.delete(id) } else { self.edit(Edit::Remove(id)) }
    }

    /// Gives it another parent, and leaves it where it is in its space.
    fn adopt(
        &mut self,
        id: ObjectId,
        parent: Option<ObjectId>,
        to: Placement,
        physics: bool,
    ) -> Result<(), String> {
        let was_placed = self.placed.contains_key(&id);
        self.set(
            id,
            [placing(to), vec![Property::Parent(parent), Property::Physics(physics)]].concat(),
        )?;
        if !was_placed {
            self.placed.remove(&id);
        }
        Ok(())
    }
}
