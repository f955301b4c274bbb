//! Trying actions on a copy of a few objects, so that a view can show them before their echo.

use tulgey_teatime::Time;

use super::work::Work;
use super::{Action, Actor};
use crate::ids::DeviceId;
use crate::record::Stamp;
use crate::space::{EARTH, Space};
use crate::{Object, ObjectId, Pace, PersonId, Setting, Signal, SpaceId, World};

/// The same code runs here as in the island, so what is shown early is what will come.
pub struct Rehearsal {
    world: World,
    actor: Actor,
}

impl Rehearsal {
    pub fn new(space: SpaceId, pace: Pace, person: PersonId, name: &str, now: Time) -> Self {
        let mut world = World::default();
        world.spaces.insert(space, Space { pace, ..Space::new(Setting::Empty, EARTH) });
        Self { world, actor: Actor { person, device: DeviceId(0), name: name.into(), now } }
    }

    /// Copies an object in, after its parent.
    pub fn cast(&mut self, id: ObjectId, object: &Object) {
        // If its parent is missing, actions on it are refused as they would be in the island.
        let _ = self.world.tree.put(id, object.clone());
    }

    /// Does one message's actions, whole or not at all, and gives what has changed.
    pub fn play(&mut self, actions: &[Action]) -> Result<Vec<Signal>, String> {
        let mut signals = Vec::new();
        let mut signal = |signal| signals.push(signal);
        let mut work = Work::new(&mut self.world, &self.actor, Stamp::default(), &mut signal);
        let outcome = actions.iter().try_for_each(|action| work.perform(action.clone()));
        let outcome = outcome.and_then(|()| work.keep_joints());
        work.finish(outcome)?;
        Ok(signals)
    }

    pub fn world(&self) -> &World {
        &self.world
    }
}
