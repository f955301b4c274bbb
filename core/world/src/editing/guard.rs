//! What stands in the way of an edit: a lock, someone's hold, or someone's later work.

use serde::Serialize;

use super::{Binned, Blueprint, Edit};
use crate::ids::fingerprint;
use crate::record::{Aspect, Stamp};
use crate::{Kind, Object, ObjectId, PersonId, Property, SpaceId, World};

/// All that edits change in an object. Physics and turning pages leave it as it is.
fn work_in(id: ObjectId, object: &Object) -> impl Serialize {
    let record = object.record();
    let text = if is_typed(object) { object.content().text.as_str() } else { "" };
    (id, record.made, &record.changed, text, &object.traits().outline)
}

/// Whether a change to its text that has left no stamp is a person's, and not a script's.
fn is_typed(object: &Object) -> bool {
    match object.kind {
        Kind::Label => false,
        kind if kind == Kind::Script || object.source().is_some() => {
            object.record().letters.is_some()
        }
        _ => true,
    }
}

impl World {
    /// A fingerprint of what an edit would overwrite. An inverse may be applied while this is as it
    /// was when the inverse was made.
    pub(super) fn guard(&self, edit: &Edit) -> u64 {
        match edit {
            Edit::Set { id, stamps, .. } => self.tree.get(*id).map_or(0, |object| {
                let now = stamps.iter().map(|(aspect, _)| {
                    // Typing and reshaping leave no stamp.
                    let value = (*aspect == Aspect::Outline
                        || *aspect == Aspect::Text && is_typed(object))
                    .then(|| object.get(*aspect));
                    (object.record().stamp(*aspect), value)
                });
                fingerprint(&now.collect::<Vec<_>>())
            }),
            Edit::Relive { id, .. } => {
                let made = self.tree.made_by(*id).flat_map(|it| self.at_stake(it));
                fingerprint(&made.map(|(id, object)| work_in(id, object)).collect::<Vec<_>>())
            }
            Edit::Remove(id) | Edit::Discard { id, .. } => {
                let all = self.at_stake(*id).into_iter().map(|(id, object)| work_in(id, object));
                fingerprint(&all.collect::<Vec<_>>())
            }
            Edit::Reshape { id, how } => self.tree.get(*id).map_or(0, |object| {
                let corners = object.traits().outline.as_ref().map(|it| it.overwritten(how));
                fingerprint(&(object.record().stamp(Aspect::Outline), corners))
            }),
            Edit::Gravity { space, .. } => {
                fingerprint(&self.spaces.get(space).map(|it| it.gravity))
            }
            Edit::Plan { space, .. } => fingerprint(&self.plan(*space)),
            Edit::Become(_) => {
                let all = self.tree.iter().filter(|(_, object)| !object.is_only_made());
                let all: Vec<_> = all.map(|(id, object)| work_in(id, object)).collect();
                fingerprint(&(all, self.spaces.values().map(|it| it.gravity).collect::<Vec<_>>()))
            }
            Edit::Insert(_) | Edit::Recover(_) | Edit::Type { .. } | Edit::Veil { .. } => 0,
        }
    }

    /// An object, its parts and marks, the joints that hang from them, and what stands inside them.
    pub(super) fn at_stake(&self, top: ObjectId) -> Vec<(ObjectId, &Object)> {
        let is_in = |id| self.tree.ancestry(id).any(|above| above == top);
        let hanging = self.tree.joints().filter(|(.., joint)| joint.other.is_some_and(is_in));
        let tops = self.tree.with_families(vec![top]).into_iter();
        let mut all: Vec<_> =
            tops.flat_map(|it| self.tree.branch(it)).map(|(id, it, _)| (id, it)).collect();
        let insides =
            all.iter().filter(|(_, it)| it.kind == Kind::Model).map(|(id, _)| SpaceId(id.0));
        let insides: Vec<_> = insides.filter(|it| self.spaces.contains_key(it)).collect();
        all.extend(hanging.map(|(id, object, ..)| (id, object)));
        if !insides.is_empty() {
            all.extend(self.tree.iter().filter(|(_, it)| insides.contains(&it.space)));
        }
        // What scripts make comes and goes, and is nobody's work.
        all.retain(|(_, it)| !it.is_only_made());
        all
    }

    /// The last step that changed what an edit would overwrite.
    pub(super) fn latest_work(&self, edit: &Edit) -> Option<Stamp> {
        match edit {
            Edit::Set { id, stamps, .. } => {
                let record = self.tree.get(*id)?.record();
                stamps.iter().map(|(aspect, _)| record.stamp(*aspect)).max()
            }
            Edit::Remove(id) | Edit::Discard { id, .. } => {
                self.at_stake(*id).into_iter().flat_map(|(_, it)| it.record().stamps()).max()
            }
            Edit::Reshape { id, .. } => Some(self.tree.get(*id)?.record().stamp(Aspect::Outline)),
            Edit::Become(_) => self.tree.iter().flat_map(|(_, it)| it.record().stamps()).max(),
            _ => None,
        }
    }

    /// The objects that are there, and that an edit would change or add parts to. Marks are free of
    /// their hosts' locks and holders, so that people can write on a board that is locked or carried.
    fn subjects(&self, edit: &Edit) -> Vec<ObjectId> {
        let joined = |top: Option<&Blueprint>| top.filter(|it| !it.kind.is_mark())?.parent();
        let all = match edit {
            Edit::Insert(blueprints) => joined(blueprints.first()).into_iter().collect(),
            Edit::Recover(tag) => {
                joined(self.bin().get(tag).and_then(Binned::top)).into_iter().collect()
            }
            Edit::Set { id, properties, .. } => {
                properties.iter().filter_map(Property::parent).chain([*id]).collect()
            }
            _ => edit.subject().into_iter().collect::<Vec<_>>(),
        };
        all.into_iter().filter(|id| self.tree.get(*id).is_some()).collect()
    }

    pub(super) fn require_unheld(&self, edit: &Edit, me: PersonId) -> Result<(), String> {
        let is_shared = match edit {
            Edit::Type { .. } | Edit::Veil { .. } | Edit::Reshape { .. } | Edit::Relive { .. } => {
                true
            }
            // One person can try a tool while another mends its script.
            Edit::Set { stamps, .. } => {
                !stamps.is_empty()
                    && stamps
                        .iter()
                        .all(|(it, _)| matches!(it, Aspect::Script | Aspect::Parameters))
            }
            _ => false,
        };
        let is_mark = |id: &ObjectId| self.tree.get(*id).is_some_and(|it| it.kind.is_mark());
        let mut held = self.subjects(edit).into_iter().filter(|id| !is_shared && !is_mark(id));
        held.try_for_each(|id| self.require_free(id, me))
    }

    /// Only locks that were put on in the step `since` or later count.
    pub(super) fn require_unlocked(&self, edit: &Edit, since: u64) -> Result<(), String> {
        let mut guards: Vec<_> = (self.subjects(edit).into_iter())
            .flat_map(|id| {
                let is_mark = self.tree.get(id).is_some_and(|it| it.kind.is_mark());
                self.tree.ancestry(id).take(if is_mark { 1 } else { usize::MAX })
            })
            .collect();
        match edit {
            Edit::Remove(id) | Edit::Discard { id, .. } => {
                guards.extend(self.tree.branch(*id).into_iter().map(|(id, ..)| id));
            }
            Edit::Set { id, properties, .. }
                if properties.contains(&Property::Locked(false))
                    || *properties == [Property::Locked(true)] =>
            {
                guards.retain(|guard| guard != id);
            }
            _ => {}
        }
        let is_locked =
            |it: &&Object| it.traits().is_locked && it.record().stamp(Aspect::Lock).0 >= since;
        guards
            .into_iter()
            .filter_map(|id| self.tree.get(id))
            .find(is_locked)
            .map_or(Ok(()), |it| Err(it.locked()))
    }
}

impl Edit {
    /// The object that must be there for it to be made.
    pub(super) fn subject(&self) -> Option<ObjectId> {
        match *self {
            Self::Remove(id)
            | Self::Set { id, .. }
            | Self::Discard { id, .. }
            | Self::Reshape { id, .. }
            | Self::Relive { id, .. }
            | Self::Type { id, .. }
            | Self::Veil { id, .. } => Some(id),
            Self::Insert(_)
            | Self::Recover(_)
            | Self::Gravity { .. }
            | Self::Become(_)
            | Self::Plan { .. } => None,
        }
    }
}

impl Object {
    /// Why it can't be changed.
    pub(crate) fn locked(&self) -> String {
        match self.name.as_str() {
            "" => format!("That {} is locked.", self.kind.word()),
            name => format!("“{name}” is locked."),
        }
    }
}
