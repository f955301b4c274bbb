//! All of a world's objects, as trees.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::portal::MAX_PORTALS;
use crate::script::{Activity, Concern, Entry, Index};
use crate::table::Table;
use crate::{Joint, Kind, Object, ObjectId, Placement};

const MAX_OBJECTS: usize = 100_000;
/// Beyond this, a pile takes longer to simulate than it does to fall.
const MAX_LOOSE: u32 = 5000;
const MAX_DEPTH: usize = 16;
/// The most that all objects together may have of what [`bulk`] counts, and what that is.
const MAX_BULK: [(u64, &str); 3] =
    [(2_000_000, "points of ink"), (250_000, "corners of sketches"), (16 << 20, "bytes of text")];
/// So many objects go in a turn, but all do in so many turns.
const TURNS: (usize, usize) = (2000, 8);
const MAX_JOINTS: usize = 1000;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tree {
    objects: Table,
    /// (parent, child).
    links: BTreeSet<(ObjectId, ObjectId)>,
    /// How many have physics.
    loose: u32,
    bulk: [u64; 3],
    joints: BTreeSet<ObjectId>,
    pub(crate) index: Index,
}

fn bulk(object: &Object) -> [u64; 3] {
    let corners = object.traits().outline.as_ref().map_or(0, |it| it.corners().count());
    let text = object.content().text.len() + object.source().map_or(0, |it| it.text().len());
    [object.traits().points(), corners, text].map(|it| it as u64)
}

impl Tree {
    pub(crate) fn get(&self, id: ObjectId) -> Option<&Object> {
        self.objects.get(id)
    }

    pub(crate) fn find(&self, id: ObjectId) -> Result<&Object, String> {
        self.get(id).ok_or_else(|| format!("There is no object {id}. It may have been deleted."))
    }

    /// For changing how an object moves. Its parent and `physics` change through [`Tree::put`].
    pub(crate) fn moving(&mut self, id: ObjectId) -> Option<&mut Object> {
        self.objects.get_mut(id)
    }

    pub(crate) fn with_activity(&mut self, id: ObjectId, how: impl FnOnce(&mut Activity)) {
        if let Some(object) = self.objects.get_mut(id) {
            let was = Entry::of(object);
            object.with_activity(how);
            self.index.update(id, was, Entry::of(object));
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.objects.len()
    }

    /// Whether things can hit it or a part of it.
    pub(crate) fn is_solid(&self, top: ObjectId) -> bool {
        self.get(top).is_some_and(Object::is_solid)
            || self.children(top).any(|it| self.is_solid(it))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ObjectId, &Object)> {
        self.objects.iter()
    }

    /// All of them, or of very many those whose turn it is.
    pub(crate) fn in_turn(&self, turn: Option<u64>) -> impl Iterator<Item = (ObjectId, &Object)> {
        let parts = turn.map_or(1, |_| self.count().div_ceil(TURNS.0).clamp(1, TURNS.1)) as u64;
        self.objects.part(turn.unwrap_or(0) % parts, parts)
    }

    /// `id`, then its parent, and so on up.
    pub(crate) fn ancestry(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(id), |id| self.get(*id)?.parent).take(MAX_DEPTH + 1)
    }

    pub(crate) fn root(&self, id: ObjectId) -> ObjectId {
        self.ancestry(id).last().unwrap_or(id)
    }

    /// Where an object is in its space.
    pub(crate) fn placed(&self, id: ObjectId) -> Placement {
        let placements = self.ancestry(id).filter_map(|id| Some(self.get(id)?.placement));
        placements.reduce(|inner, outer| outer * inner).unwrap_or_default()
    }

    /// Every hinge, spring and motor, with its host.
    pub(crate) fn joints(&self) -> impl Iterator<Item = (ObjectId, &Object, ObjectId, Joint)> {
        self.joints.iter().filter_map(|id| {
            let object = self.get(*id)?;
            Some((*id, object, object.parent?, object.traits().joint?))
        })
    }

    pub(crate) fn children(&self, parent: ObjectId) -> impl Iterator<Item = ObjectId> {
        let all = (parent, ObjectId(0))..=(parent, ObjectId(u64::MAX));
        self.links.range(all).map(|(_, child)| *child)
    }

    /// `top` and all below it, parents first, each with its placement in `top`.
    pub(crate) fn branch(&self, top: ObjectId) -> Vec<(ObjectId, &Object, Placement)> {
        let mut found: Vec<_> =
            self.get(top).map(|it| (top, it, Placement::default())).into_iter().collect();
        let mut next = 0;
        while let Some(&(parent, _, top_from_parent)) = found.get(next) {
            let children = self.children(parent).filter_map(|id| Some((id, self.get(id)?)));
            found
                .extend(children.map(|(id, child)| (id, child, top_from_parent * child.placement)));
            next += 1;
        }
        found
    }

    fn height(&self, top: ObjectId) -> usize {
        let parts =
            self.children(top).filter(|id| self.get(*id).is_some_and(|it| !it.kind.is_mark()));
        1 + parts.map(|part| self.height(part)).max().unwrap_or(0)
    }

    /// Adds or replaces an object, or says why the trees can't take it.
    pub(crate) fn put(&mut self, id: ObjectId, object: Object) -> Result<(), String> {
        let old = self.get(id);
        if old.is_none() && self.objects.len() >= MAX_OBJECTS {
            return Err(format!("The world is full: it holds at most {MAX_OBJECTS} objects."));
        } else if object.physics && !old.is_some_and(|old| old.physics) && self.loose >= MAX_LOOSE {
            return Err(format!("At most {MAX_LOOSE} objects in a world may have physics."));
        }
        let (was, is) = (old.map(bulk).unwrap_or_default(), bulk(&object));
        let total = [0, 1, 2].map(|index| self.bulk[index] - was[index] + is[index]);
        if let Some(((most, what), _)) =
            MAX_BULK.into_iter().zip(total).find(|((most, _), it)| it > most)
        {
            return Err(format!("The world is full: it holds at most {most} {what}."));
        } else if old.is_none() && object.kind.is_joint() && self.joints.len() >= MAX_JOINTS {
            return Err(format!("A world has at most {MAX_JOINTS} hinges, springs and motors."));
        } else if old.is_none()
            && object.kind == Kind::Portal
            && self.index.concerned(Concern::Portal).count() >= MAX_PORTALS
        {
            return Err(format!("A world has at most {MAX_PORTALS} portals."));
        }
        if let Some(parent) =
            object.parent.filter(|it| old.is_none_or(|old| old.parent != Some(*it)))
        {
            let above = self.find(parent)?;
            if above.space != object.space {
                return Err("A part must be in the same space as its group.".into());
            } else if self.ancestry(parent).any(|above| above == id) {
                return Err("An object can't be part of itself.".into());
            } else if above.kind.is_mark() {
                return Err(format!("Nothing can be part of that {}.", above.kind.word()));
            } else if !object.kind.is_mark()
                && self.ancestry(parent).count() + self.height(id) > MAX_DEPTH
            {
                return Err(format!("Groups may be at most {MAX_DEPTH} deep."));
            }
        }
        self.restore(id, Some(object));
        Ok(())
    }

    /// Puts back what has been there, or nothing, without any check.
    pub(crate) fn restore(&mut self, id: ObjectId, object: Option<Object>) {
        self.take(id);
        let Some(object) = object else { return };
        self.links.extend(object.parent.map(|parent| (parent, id)));
        self.loose += u32::from(object.physics);
        self.bulk.iter_mut().zip(bulk(&object)).for_each(|(sum, it)| *sum += it);
        self.joints.extend(object.kind.is_joint().then_some(id));
        self.index.update(id, Entry::default(), Entry::of(&object));
        self.objects.insert(id, object);
    }

    /// Takes out one object, and leaves its children to the caller.
    pub(crate) fn take(&mut self, id: ObjectId) {
        if let Some(object) = self.objects.remove(id) {
            object.parent.map(|parent| self.links.remove(&(parent, id)));
            self.loose = self.loose.saturating_sub(u32::from(object.physics));
            self.bulk
                .iter_mut()
                .zip(bulk(&object))
                .for_each(|(sum, it)| *sum = sum.saturating_sub(it));
            self.joints.remove(&id);
            self.index.update(id, Entry::of(&object), Entry::default());
        }
    }
}
