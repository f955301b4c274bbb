//! The world's step. It runs by a future, and only while something is awake, held or waiting.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tulgey_teatime::Context;

use crate::script::Concern;
use crate::space::Space;
use crate::{Pace, STALL, Signal, SpaceId, World};

/// Sixty a second.
pub const STEP: Duration = Duration::from_micros(16_667);

/// In one message.
const MAX_STEPS: u32 = 60;

/// Part of documents, so it only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Future {
    Step,
    /// A script's call is due.
    Scripts,
}

impl World {
    /// Sets how fast a space runs, and runs so many steps of it at once.
    pub(crate) fn set_pace(
        &mut self,
        id: SpaceId,
        pace: Pace,
        steps: u32,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        if steps > MAX_STEPS {
            return Err(format!("Physics can be stepped at most {MAX_STEPS} steps at a time."));
        }
        self.space_mut(id)?.pace = pace.checked()?;
        (0..steps).for_each(|_| self.step_space(id, cx));
        cx.signal(Signal::Shelves);
        Ok(())
    }

    pub(crate) fn keep_stepping(&mut self, cx: &mut Context<Self>) {
        let due = self.next_step.is_some_and(|time| time > cx.now());
        let is_moving = self.tree.index.concerned(Concern::Moving).next().is_some();
        if !due && (is_moving || !self.grips.is_empty() || self.spaces.values().any(Space::is_busy))
        {
            self.next_step = Some(cx.now() + STEP);
            cx.future(STEP, Future::Step);
        }
    }

    pub(crate) fn step(&mut self, cx: &mut Context<Self>) {
        // A document that was edited by hand may have any number of these futures.
        if self.next_step.take_if(|time| *time <= cx.now()).is_none() {
            return;
        }
        let now = cx.now();
        self.drop_grips(|grip| now.since(grip.heard_us) > STALL, cx);
        self.carry_on_motions(cx);
        let busy = self.spaces.iter().filter(|(_, space)| space.is_busy()).map(|(id, _)| *id);
        busy.collect::<Vec<_>>().into_iter().for_each(|id| self.step_space(id, cx));
    }

    fn step_space(&mut self, id: SpaceId, cx: &mut Context<Self>) {
        let passages = self.passages(id);
        let Some(space) = self.spaces.get_mut(&id) else { return };
        for (thing, at, way) in space.step(id, &mut self.tree, &self.grips, &passages, cx) {
            self.pass(thing, at, &way, &mut |signal| cx.signal(signal));
        }
    }
}
