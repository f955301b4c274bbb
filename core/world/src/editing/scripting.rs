//! Attaching, editing and restarting scripts, as steps that can be undone.

use std::sync::Arc;

use super::work::Work;
use super::{Blueprint, Edit, Signals};
use crate::script::Activity;
use crate::{ObjectId, Property, Rule, Script, Signal, World};

impl Work<'_> {
    /// Checks what has just been set. A document's scripts pass no such check, so that a world opens
    /// whatever is in it.
    pub(super) fn vet(&mut self, id: ObjectId, properties: &[Property]) -> Result<(), String> {
        for property in properties {
            let object = self.world.tree.find(id)?;
            match property {
                Property::Script(Some(script)) => {
                    script.source.require_compiles()?;
                    self.rescripted.push(id);
                }
                Property::Parameter(name, Some(value)) => object.require_parameter(name, value)?,
                Property::Parameters(all) => all
                    .iter()
                    .try_for_each(|(name, value)| object.require_parameter(name, value))?,
                Property::Subject(subject) => _ = self.world.tree.find(*subject)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Takes away its state, its futures and what it has made.
    pub(super) fn restart(&mut self, id: ObjectId) -> Result<(), String> {
        self.world.tree.find(id)?.source().ok_or("That has no script.")?;
        self.spare_work_in_family(id)?;
        self.edit(Edit::Relive { id, activity: None, made: Vec::new() })
    }

    /// What its script has made goes to the bin, as far as people have worked on it.
    pub(super) fn spare_work_in_family(&mut self, id: ObjectId) -> Result<(), String> {
        for made in self.world.tree.made_by(id).collect::<Vec<_>>() {
            let tree = &self.world.tree;
            let has_work = tree.branch(made).iter().any(|(_, it, _)| !it.is_only_made());
            if has_work && tree.ancestry(id).all(|it| it != made) {
                self.delete(made)?;
            }
        }
        Ok(())
    }

    pub(super) fn apply_draft(&mut self, window: ObjectId) -> Result<(), String> {
        let window = self.world.tree.find(window)?;
        let id = window.traits().subject.ok_or("That is not a script's window.")?;
        let (draft, subject) = (Script::written(&window.content().text), self.world.tree.find(id)?);
        // Tiles stay while their text does.
        let same = subject.traits().script.clone().filter(|it| it.source == draft.source);
        self.set(id, vec![Property::Script(Some(same.unwrap_or(draft)))])
    }

    pub(super) fn change_rule(
        &mut self,
        id: ObjectId,
        old: Option<Rule>,
        new: Option<Rule>,
    ) -> Result<(), String> {
        let script = self.world.tree.find(id)?.traits().script.as_ref();
        let mut rules = script.map(|it| it.rules.clone()).unwrap_or_default();
        if script.is_some() && rules.is_empty() {
            return Err("That has a written script. Remove it first, to use tiles.".into());
        }
        let place = old.map(|old| rules.iter().position(|it| *it == old));
        let place = place.map(|it| it.ok_or("Someone has changed that rule.")).transpose()?;
        rules.splice(place.map_or(rules.len()..rules.len(), |it| it..it + 1), new);
        self.set(id, vec![Property::Script(Script::of_rules(rules)?)])
    }
}

impl World {
    /// Exchanges all that an object's script has going.
    pub(super) fn relive(
        &mut self,
        id: ObjectId,
        activity: Option<Arc<Activity>>,
        made: Vec<Blueprint>,
        signal: Signals,
    ) -> Result<Edit, String> {
        self.tree.find(id)?;
        activity.as_deref().map_or(Ok(()), Activity::check)?;
        // Someone may have made the script's own object a part of what it has made.
        let tops =
            self.tree.made_by(id).filter(|made| self.tree.ancestry(id).all(|it| it != *made));
        let left = self.take_out(tops.collect(), signal);
        if let Err(why) = self.put_in(made, signal) {
            _ = self.put_in(left, signal);
            return Err(why);
        }
        let was = self.tree.find(id)?.activity.clone();
        self.tree
            .with_activity(id, |it| *it = activity.map(Arc::unwrap_or_clone).unwrap_or_default());
        self.touch(self.tree.root(id), signal);
        Ok(Edit::Relive { id, activity: was, made: left })
    }

    /// Removes an object for a script. If it has any of people's work in it, it goes to the bin.
    pub(crate) fn retire(&mut self, id: ObjectId, by: &str, signal: Signals) {
        if self.tree.branch(id).iter().all(|(_, it, _)| it.is_only_made()) {
            _ = self.remove(id, signal);
        } else {
            _ = self.discard(id, self.bin.label(by, self.tree.placed(id)), signal);
            self.bin.trim();
            signal(Signal::Shelves);
        }
    }
}
