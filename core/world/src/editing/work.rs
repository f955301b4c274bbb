//! One message's edits, made whole or not at all.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use tulgey_teatime::{Context, Origin, Role, Time};

use super::history::Change;
use super::{Blueprint, Edit, Signals};
use crate::ids::DeviceId;
use crate::record::{Aspect, Record, Stamp};
use crate::{Kind, ObjectId, PersonId, Placement, Playback, Property, SpaceId, World};

/// The most that one message may cost, in microseconds of a slow machine.
pub(super) const MAX_EFFORT: u64 = 5_000_000;

/// Who is editing, and when.
pub(crate) struct Actor {
    pub(crate) person: PersonId,
    pub(crate) device: DeviceId,
    pub(crate) name: String,
    pub(crate) now: Time,
}

pub(crate) fn require_editor(from: &Origin) -> Result<(), String> {
    if from.role < Role::Editor {
        return Err(format!("A {} can't change how the world is built. An editor can.", from.role));
    }
    Ok(())
}

impl World {
    pub(crate) fn editor(&self, from: &Origin, now: Time) -> Result<Actor, String> {
        require_editor(from).map(|()| self.actor(from, now))
    }

    pub(super) fn actor(&self, from: &Origin, now: Time) -> Actor {
        let person = PersonId::of(&from.sender);
        let name = self.people.get(&person).map_or("Someone", |it| &it.name).to_owned();
        Actor { person, device: DeviceId::of(&from.sender), name, now }
    }

    /// Checks the sender's role, does the job, and adds it to the sender's history: to the step of
    /// the same gesture, or for gesture 0 as a step of its own.
    pub(crate) fn work(
        &mut self,
        from: &Origin,
        gesture: u64,
        cx: &mut Context<Self>,
        job: impl FnOnce(&mut Work) -> Result<(), String>,
    ) -> Result<(), String> {
        let actor = self.editor(from, cx.now())?;
        let (stamp, binned) = (self.history.stamp(&actor, gesture), self.bin().len());
        let mut signal = |signal| cx.signal(signal);
        let mut work = Work::new(self, &actor, stamp, &mut signal);
        let outcome = job(&mut work).and_then(|()| work.keep_joints());
        let (effort, rescripted) = (work.effort, std::mem::take(&mut work.rescripted));
        let changes = work.finish(outcome);
        cx.spend(Duration::from_micros(effort));
        self.history.record(&actor, gesture, stamp, changes?, effort);
        for id in rescripted {
            self.note_author(id, actor.device);
            self.count_as_edited(id);
        }
        if self.bin().len() > binned {
            self.bin.trim();
        }
        cx.signal(crate::Signal::Shelves);
        Ok(())
    }
}

pub(crate) struct Work<'a> {
    pub(super) world: &'a mut World,
    pub(super) actor: &'a Actor,
    pub(super) stamp: Stamp,
    signal: Signals<'a>,
    /// The inverses of its edits, in the order of those.
    pub(super) done: Vec<Change>,
    /// The roots that it has moved or resized, and where each was before.
    pub(super) placed: BTreeMap<ObjectId, Placement>,
    /// The objects that it has given scripts.
    pub(super) rescripted: Vec<ObjectId>,
    effort: u64,
    pub(super) allowance: u64,
}

impl<'a> Work<'a> {
    pub(super) fn new(
        world: &'a mut World,
        actor: &'a Actor,
        stamp: Stamp,
        signal: Signals<'a>,
    ) -> Self {
        Self {
            world,
            actor,
            stamp,
            signal,
            done: Vec::new(),
            placed: BTreeMap::new(),
            rescripted: Vec::new(),
            effort: 0,
            allowance: MAX_EFFORT,
        }
    }

    /// Gives the inverses, or takes it all back.
    pub(super) fn finish(self, outcome: Result<(), String>) -> Result<Vec<Change>, String> {
        let Err(why) = outcome else { return Ok(self.done) };
        for change in self.done.into_iter().rev() {
            let undone = self.world.apply(change.edit, self.actor.now, self.signal);
            debug_assert!(undone.is_ok(), "{undone:?}");
        }
        Err(why)
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<(), String> {
        self.world.require_unheld(&edit, self.actor.person)?;
        self.world.require_unlocked(&edit, 0)?;
        self.force(edit)
    }

    /// Whatever is locked or held.
    pub(super) fn force(&mut self, edit: Edit) -> Result<(), String> {
        self.spend(self.cost(&edit))?;
        let edit = self.world.apply(edit, self.actor.now, self.signal)?;
        if matches!(edit, Edit::Become(_)) {
            self.world.history.close_gestures(self.actor.device);
        }
        self.done.push(Change::new(edit, self.world));
        Ok(())
    }

    pub(super) fn spend(&mut self, effort: usize) -> Result<(), String> {
        self.effort += effort as u64;
        if self.effort > self.allowance {
            return Err("That is too much to change at once. Do it in parts.".into());
        }
        Ok(())
    }

    fn cost(&self, edit: &Edit) -> usize {
        let tree = &self.world.tree;
        let Some(object) = edit.subject().and_then(|id| tree.get(id)) else {
            return match edit {
                Edit::Insert(blueprints) => 10 * blueprints.len() + tree.joints().count() / 4,
                Edit::Plan { .. } => 100 + tree.count() / 10,
                Edit::Become(state) => 10 * (state.count() + tree.count()),
                _ => 100,
            };
        };
        let corners = object.traits().outline.as_ref().map_or(0, |it| it.corners().count());
        let usual = 10
            + corners * corners / 50
            + (object.traits().points() + object.content().text.len()) / 50;
        match edit {
            Edit::Remove(id) | Edit::Discard { id, .. } => usual + 10 * tree.branch(*id).len(),
            Edit::Type { typing, .. } => {
                usual + (1 + typing.spans()) * object.letters().runs() / 50
            }
            _ => usual,
        }
    }

    pub(super) fn blueprint(
        &self,
        id: ObjectId,
        space: SpaceId,
        kind: Kind,
        properties: Vec<Property>,
    ) -> Blueprint {
        let record = Some(Arc::new(Record { made: self.stamp, ..Record::default() }));
        Blueprint { id, space, kind, properties, record, activity: None }
    }

    pub(crate) fn make(
        &mut self,
        id: ObjectId,
        space: SpaceId,
        kind: Kind,
        mut properties: Vec<Property>,
    ) -> Result<(), String> {
        if kind == Kind::Sound {
            properties.insert(0, Property::Playback(Playback::new(false, 0, self.actor.now)));
        }
        let blueprint = self.blueprint(id, space, kind, points_first(properties.clone()));
        self.edit(Edit::Insert(vec![blueprint]))?;
        self.vet(id, &properties)
    }

    pub(crate) fn set(&mut self, id: ObjectId, properties: Vec<Property>) -> Result<(), String> {
        let space = self.world.tree.find(id)?.space;
        if properties.iter().any(|it| matches!(it, Property::Space(to) if *to != space))
            && self.world.is_jointed(id)
        {
            return Err(crate::portal::JOINTED.into());
        }
        // So that undo and redo bring back its state with it.
        let had_script = self.world.tree.find(id)?.source().is_some();
        if had_script && properties.contains(&Property::Script(None)) {
            self.restart(id)?;
        }
        let edit = self.setting(id, properties.clone())?;
        self.edit(edit)?;
        if !had_script && self.world.tree.find(id)?.source().is_some() {
            self.restart(id)?;
        }
        self.vet(id, &properties)
    }

    /// The edit that sets these and stamps them as this step's.
    pub(super) fn setting(
        &mut self,
        id: ObjectId,
        mut properties: Vec<Property>,
    ) -> Result<Edit, String> {
        let object = self.world.tree.find(id)?;
        if object.kind == Kind::Comment && properties.iter().any(|it| it.aspect() == Aspect::Text) {
            return Err(
                "A comment stays as its author wrote it. Resolve it, or add another.".into()
            );
        }
        // What is put somewhere stays there, unless it is given a velocity too.
        if properties.iter().any(|it| matches!(it, Property::At(_) | Property::Rotation(_)))
            && self.world.is_free_to_fall(object)
        {
            properties.splice(..0, [Property::Velocity(Vec3::ZERO), Property::Spin(Vec3::ZERO)]);
        }
        let mut aspects: Vec<_> = properties.iter().map(Property::aspect).collect();
        if object.parent.is_none()
            && aspects.iter().any(|it| matches!(it, Aspect::Place | Aspect::Size))
        {
            self.placed.entry(id).or_insert(object.placement);
        }
        // Undoing either of these puts it back where it was.
        if aspects.iter().any(|it| matches!(it, Aspect::Physics | Aspect::Parent))
            && !object.kind.is_mark()
        {
            aspects.push(Aspect::Place);
        }
        aspects.sort();
        aspects.dedup();
        let stamps = aspects.into_iter().map(|aspect| (aspect, self.stamp)).collect();
        Ok(Edit::Set { id, properties: points_first(properties), stamps, letters: None })
    }

    /// Makes a step of a move that physics has already made, from `from` to where the thing is.
    pub(crate) fn own_up_to_move(
        &mut self,
        id: ObjectId,
        space: SpaceId,
        from: Placement,
    ) -> Result<(), String> {
        let object = self.world.tree.moving(id).ok_or("That is gone.")?;
        let now = object.get(Aspect::Place);
        (object.space, object.placement) = (space, from);
        (object.velocity, object.spin) = Default::default();
        self.force(Edit::Set {
            id,
            properties: now,
            stamps: vec![(Aspect::Place, self.stamp)],
            letters: None,
        })
    }
}

/// The size of what is drawn is worked out from its points, so those are set before it.
pub(crate) fn points_first(mut properties: Vec<Property>) -> Vec<Property> {
    properties.sort_by_key(|it| {
        !matches!(it, Property::Line(_) | Property::Outline(_) | Property::Mesh(_))
    });
    properties
}
