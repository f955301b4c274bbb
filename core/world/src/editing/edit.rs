//! The smallest changes. Each is made whole or not at all, and gives its inverse.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::{AssetHash, Time};

use super::bin::Label;
use super::versions::State;
use crate::letters::Span;
use crate::record::{Aspect, Record, Stamp};
use crate::script::Activity;
use crate::{
    Files, Kind, Letters, Object, ObjectId, PersonId, Plan, Playback, Property, Reshaping, Signal,
    SpaceId, Typing, World,
};

pub(crate) type Signals<'a> = &'a mut dyn FnMut(Signal);

/// Part of documents, so it only gains variants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Edit {
    /// An object, and then its parts and what their scripts have made, each after its parent.
    Insert(Vec<Blueprint>),
    Remove(ObjectId),
    Set {
        id: ObjectId,
        properties: Vec<Property>,
        /// Every aspect that it changes, with the stamp that it leaves there.
        stamps: Vec<(Aspect, Stamp)>,
        /// If it sets the text.
        letters: Option<Arc<Letters>>,
    },
    /// Into the bin.
    Discard {
        id: ObjectId,
        label: Label,
    },
    Recover(u64),
    Reshape {
        id: ObjectId,
        how: Reshaping,
    },
    Type {
        id: ObjectId,
        author: PersonId,
        typing: Typing,
    },
    Veil {
        id: ObjectId,
        hidden: Vec<Span>,
        shown: Vec<Span>,
    },
    Gravity {
        space: SpaceId,
        gravity: Vec3,
    },
    Become(Arc<State>),
    /// Gives an object this activity and this family, in place of those that it has.
    Relive {
        id: ObjectId,
        activity: Option<Arc<Activity>>,
        made: Vec<Blueprint>,
    },
    Plan {
        space: SpaceId,
        plan: Plan,
    },
}

/// All that is needed to make an object again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blueprint {
    pub(crate) id: ObjectId,
    pub(crate) space: SpaceId,
    pub(crate) kind: Kind,
    pub(crate) properties: Vec<Property>,
    #[serde(default)]
    pub(crate) record: Option<Arc<Record>>,
    #[serde(default)]
    pub(crate) activity: Option<Arc<Activity>>,
}

impl Blueprint {
    pub(crate) fn of(id: ObjectId, object: &Object) -> Self {
        let (properties, record) = (object.properties(), object.record.clone());
        let activity = object.activity.clone();
        Self { id, space: object.space, kind: object.kind, properties, record, activity }
    }

    pub(crate) fn parent(&self) -> Option<ObjectId> {
        self.properties.iter().find_map(Property::parent)
    }

    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        assets(&self.properties)
    }

    /// Has what was going on at `then` carry on at `now`.
    pub(super) fn shift(&mut self, then: Time, now: Time) {
        for property in &mut self.properties {
            if let Property::Playback(it) = property {
                *it = Playback::new(it.is_paused, it.position_us(then), now);
            }
        }
        self.activity.iter_mut().for_each(|it| Arc::make_mut(it).shift(then, now));
    }

    pub(crate) fn build(self) -> Result<Object, String> {
        let mut object = Object::new(self.space, self.kind);
        object.set_all(self.properties)?;
        object.space = self.space;
        self.activity.as_deref().map_or(Ok(()), Activity::check)?;
        (object.record, object.activity) = (self.record, self.activity);
        // Someone may have changed the text in a document.
        if object.record().letters.as_ref().is_some_and(|it| it.text() != object.content().text) {
            object.with_record(|record| record.letters = None);
        }
        Ok(object)
    }
}

fn assets(properties: &[Property]) -> impl Iterator<Item = AssetHash> {
    let files = properties.iter().filter_map(|property| match property {
        Property::Files(files) => files.as_ref(),
        _ => None,
    });
    files.flat_map(Files::hashes)
}

impl Edit {
    /// The files that it could bring back.
    pub(super) fn assets(&self) -> Vec<AssetHash> {
        match self {
            Self::Insert(blueprints) | Self::Relive { made: blueprints, .. } => {
                blueprints.iter().flat_map(Blueprint::assets).collect()
            }
            Self::Set { properties, .. } => assets(properties).collect(),
            Self::Become(state) => state.assets().collect(),
            _ => Vec::new(),
        }
    }
}

impl World {
    /// Makes an edit and gives its inverse.
    pub(crate) fn apply(&mut self, edit: Edit, now: Time, signal: Signals) -> Result<Edit, String> {
        match edit {
            Edit::Insert(blueprints) => self.insert(blueprints, signal).map(Edit::Remove),
            Edit::Remove(id) => self.remove(id, signal).map(Edit::Insert),
            Edit::Set { id, properties, stamps, letters } => {
                self.set(id, properties, stamps, letters, signal)
            }
            Edit::Discard { id, label } => self.discard(id, label, signal),
            Edit::Recover(tag) => self.recover(tag, signal),
            Edit::Reshape { id, how } => {
                let mut object = self.tree.find(id)?.clone();
                let outline = object.traits().outline.as_ref().ok_or("That is not a sketch.")?;
                let (outline, how) = outline.reshaped(how)?;
                object.set(Property::Outline(outline.into()));
                object.settle()?;
                self.tree.put(id, object)?;
                self.announce(id, true, signal);
                Ok(Edit::Reshape { id, how })
            }
            Edit::Type { id, author, typing } => {
                self.rewrite(id, signal, |it| it.take(author, typing))
            }
            Edit::Veil { id, hidden, shown } => self.rewrite(id, signal, |letters| {
                let found = [letters.veil(&shown, -1), letters.veil(&hidden, 1)];
                let is_gone = found[1].is_empty() && !hidden.is_empty();
                let is_whole = Span::total(&found[0]) == Span::total(&shown);
                if is_gone || !is_whole {
                    Err("That text has been replaced.".into())
                } else {
                    Ok(found)
                }
            }),
            Edit::Gravity { space, gravity } => {
                let gravity = self.space_mut(space)?.set_gravity(gravity)?;
                signal(Signal::Shelves);
                Ok(Edit::Gravity { space, gravity })
            }
            Edit::Become(state) => self.become_as(&state, now, signal).map(Edit::Become),
            Edit::Relive { id, activity, made } => self.relive(id, activity, made, signal),
            Edit::Plan { space, plan } => self.replan(space, plan, signal),
        }
    }

    /// Gives the first of them.
    pub(crate) fn insert(
        &mut self,
        blueprints: Vec<Blueprint>,
        signal: Signals,
    ) -> Result<ObjectId, String> {
        let top = blueprints.first().ok_or("There is nothing to add.")?;
        top.parent().map(|parent| self.tree.find(parent)).transpose()?;
        let top = top.id;
        self.put_in(blueprints, signal).map(|()| top)
    }

    /// What a script had put on something that has gone since is left out, unless people have worked
    /// on it. Then it comes back above the first.
    pub(super) fn put_in(
        &mut self,
        blueprints: Vec<Blueprint>,
        signal: Signals,
    ) -> Result<(), String> {
        let (mut added, mut tops) = (BTreeSet::new(), Vec::new());
        for mut blueprint in blueprints {
            if blueprint.parent().is_some_and(|parent| self.tree.get(parent).is_none()) {
                if blueprint.kind.is_mark()
                    || blueprint.record.as_deref().is_some_and(Record::is_only_made)
                {
                    continue;
                }
                let at = tops.first().map_or(Vec3::ZERO, |first| self.tree.placed(*first).at);
                blueprint.properties.retain(|it| it.parent().is_none());
                blueprint.properties.push(Property::At(at + Vec3::Y));
            }
            let (id, parent) = (blueprint.id, blueprint.parent());
            // Its parent may have gone through a portal since.
            blueprint.space =
                parent.and_then(|it| self.tree.get(it)).map_or(blueprint.space, |it| it.space);
            let outcome =
                self.require_space(blueprint.space).and_then(|()| match self.tree.get(id) {
                    Some(_) => Err(format!("There is already an object {id}.")),
                    None => self.tree.put(id, blueprint.build()?),
                });
            if let Err(why) = outcome {
                added.into_iter().for_each(|id| self.tree.take(id));
                return Err(why);
            }
            tops.extend(parent.is_none_or(|parent| !added.contains(&parent)).then_some(id));
            added.insert(id);
        }
        tops.into_iter().for_each(|top| self.announce_branch(top, signal));
        Ok(())
    }

    pub(super) fn remove(
        &mut self,
        id: ObjectId,
        signal: Signals,
    ) -> Result<Vec<Blueprint>, String> {
        self.tree.find(id)?;
        Ok(self.take_out(vec![id], signal))
    }

    /// With their parts, and with what their scripts have made.
    pub(super) fn take_out(&mut self, ids: Vec<ObjectId>, signal: Signals) -> Vec<Blueprint> {
        let (tops, mut blueprints) = (self.tree.with_families(ids), Vec::new());
        for top in &tops {
            self.announce_branch(*top, signal);
            let branch = self.tree.branch(*top).into_iter();
            blueprints.extend(branch.map(|(id, object, _)| Blueprint::of(id, object)));
        }
        blueprints.iter().for_each(|blueprint| self.tree.take(blueprint.id));
        tops.into_iter().for_each(|top| self.reconcile_grip(top, false, signal));
        blueprints
    }

    fn set(
        &mut self,
        id: ObjectId,
        properties: Vec<Property>,
        stamps: Vec<(Aspect, Stamp)>,
        letters: Option<Arc<Letters>>,
        signal: Signals,
    ) -> Result<Edit, String> {
        let (old, old_root) = (self.tree.find(id)?, self.tree.root(id));
        let changes = |aspect| stamps.iter().any(|(it, _)| *it == aspect);
        let mut object = old.clone();
        object.set_all(properties)?;
        let was_in = old.space;
        if object.parent.is_some() && object.parent == old.parent {
            object.space = was_in;
        } else if object.space != was_in {
            self.require_space(object.space)?;
        }
        let other = |object: &Object| object.traits().joint.map(|joint| joint.other);
        if old.kind.is_mark() && (object.parent, other(&object)) != (old.parent, other(old)) {
            return Err(format!("That {} stays on what it was put on.", old.kind.word()));
        }
        object.with_record(|record| {
            stamps.iter().for_each(|(aspect, stamp)| record.set_stamp(*aspect, *stamp));
            if changes(Aspect::Text) {
                record.letters = letters;
            }
        });
        let inverse = Edit::Set {
            id,
            properties: stamps.iter().flat_map(|(aspect, _)| old.get(*aspect)).collect(),
            stamps: stamps
                .iter()
                .map(|(aspect, _)| (*aspect, old.record().stamp(*aspect)))
                .collect(),
            letters: old.record().letters.clone().filter(|_| changes(Aspect::Text)),
        };
        let (is_moved, is_in) = (object.placement != old.placement, object.space);
        self.tree.put(id, object)?;
        if is_in != was_in {
            self.spaces.entry(was_in).and_modify(|it| _ = it.physics.stale.insert(old_root));
            self.rehouse(id, [was_in, is_in], signal);
        }
        if changes(Aspect::Parent) {
            self.touch(old_root, signal);
            self.touch(id, signal);
        }
        self.announce(id, stamps.iter().any(|(aspect, _)| aspect.is_physical()), signal);
        self.reconcile_grip(id, is_moved, signal);
        Ok(inverse)
    }

    /// `change` gives the letters that it has shown, and those that it has hidden.
    fn rewrite(
        &mut self,
        id: ObjectId,
        signal: Signals,
        change: impl FnOnce(&mut Letters) -> Result<[Vec<Span>; 2], String>,
    ) -> Result<Edit, String> {
        let mut note = self.tree.find(id)?.clone();
        if !note.kind.takes_typing() {
            return Err(format!(
                "Only a note can be typed in, and that is a {}.",
                note.kind.word()
            ));
        }
        let mut letters = Arc::unwrap_or_clone(note.letters());
        let [hidden, shown] = change(&mut letters)?;
        note.set(Property::Text(letters.text()).checked()?);
        note.with_record(|record| record.letters = Some(letters.into()));
        self.tree.put(id, note)?;
        self.announce(id, false, signal);
        Ok(Edit::Veil { id, hidden, shown })
    }

    fn announce_branch(&mut self, top: ObjectId, signal: Signals) {
        let marks =
            self.tree.branch(top).into_iter().filter(|(id, it, _)| *id == top || it.kind.is_mark());
        for id in marks.map(|(id, ..)| id).collect::<Vec<_>>() {
            self.announce(id, true, signal);
        }
    }

    /// Says that an object has changed, or is about to go.
    pub(crate) fn announce(&mut self, id: ObjectId, is_physical: bool, signal: Signals) {
        let (Some(object), root) = (self.tree.get(id), self.tree.root(id)) else { return };
        match object.traits().joint {
            _ if !object.kind.is_mark() && is_physical => self.touch(root, signal),
            _ if !object.kind.is_mark() => signal(Signal::Changed(root)),
            Some(joint) if is_physical => {
                let ends = joint.other.map(|other| self.tree.root(other)).into_iter().chain([root]);
                ends.for_each(|end| self.touch(end, &mut drop));
                signal(Signal::Marked(id));
            }
            _ => signal(Signal::Marked(id)),
        }
    }

    /// Tells the view now, and rapier just before its next step.
    pub(crate) fn touch(&mut self, id: ObjectId, signal: Signals) {
        if let Some(space) = self.tree.get(id).and_then(|object| self.spaces.get_mut(&object.space))
        {
            space.physics.stale.insert(id);
        }
        signal(Signal::Changed(id));
    }
}
