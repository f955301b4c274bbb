//! All that scripts have going on one object. These types are part of documents, and no message can
//! set them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;

use super::motion::Motion;
use super::{Mistake, Value};
use crate::ids::fingerprint;
use crate::{Object, STEP};

/// Futures, messages and events that may wait for one script.
pub(super) const MAX_WAITING: usize = 1000;
const FEW_WAITING: usize = 100;
const LINES_KEPT: usize = 20;
const LONGEST_LINE_CHARS: usize = 400;
const USUAL_REACH_M: f32 = 2.0;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Activity {
    pub(crate) life: Option<Life>,
    pub(crate) motion: Motion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cause {
    /// The script's own, and `on_start`. One that fails is tried again after the next edit.
    Future,
    Message,
    /// Its handler may leave out the argument.
    Event,
}

/// A call that is still to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pending {
    pub(super) due_us: Time,
    pub(super) function: String,
    pub(super) args: Vec<Value>,
    pub(super) cause: Cause,
    /// A person or a thing.
    pub(super) sender: Option<Value>,
}

impl Pending {
    pub(super) fn future(due_us: Time, function: &str, args: Vec<Value>) -> Self {
        Self { due_us, function: function.into(), args, cause: Cause::Future, sender: None }
    }

    pub(super) fn items(&self) -> usize {
        4 + self.args.iter().map(Value::items).sum::<usize>()
    }
}

/// Operations that have been spent, and that time has not yet paid off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Load {
    owed: u64,
    at_us: Time,
}

impl Load {
    pub(super) fn owed(self, now: Time, a_step: u64) -> u64 {
        // A product that overflows has paid off more than can be owed.
        let earned = now.as_micros().saturating_sub(self.at_us.as_micros()).saturating_mul(a_step);
        self.owed.saturating_sub(earned / STEP.as_micros() as u64)
    }

    pub(super) fn add(&mut self, operations: u64, now: Time, a_step: u64) -> u64 {
        *self = Self { owed: self.owed(now, a_step).saturating_add(operations), at_us: now };
        self.owed
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LogLine {
    pub at_us: Time,
    pub text: String,
}

/// A script that has been started on an object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Life {
    /// Its `this`.
    pub state: Value,
    /// The latest lines, oldest first.
    pub log: Vec<LogLine>,
    /// The last failure since it was edited.
    pub fault: Option<Mistake>,
    /// Why nothing of it runs until it is edited or restarted.
    pub suspended: Option<String>,
    /// The [`Object::edition`] that it has been told of.
    pub(super) edition: u64,
    /// The fingerprint of the `on_start` that it began with.
    pub(super) start: u32,
    /// By time, and then in the order in which they were made.
    pub(super) waiting: Vec<Pending>,
    /// Futures that have failed or lost their function, and that go on after an edit.
    pub(super) parked: Vec<Pending>,
    /// With the function that hears each.
    pub(super) topics: BTreeMap<String, String>,
    pub(super) reach_m: Option<f32>,
    /// In a row.
    pub(super) overruns: u8,
    /// Its own, and that of all that it has made.
    pub(super) load: Load,
}

impl Life {
    /// Within this distance, a person is near.
    pub fn reach_m(&self) -> f32 {
        self.reach_m.unwrap_or(USUAL_REACH_M)
    }

    /// When its next call is due, and the items in its state and in all that waits for it.
    pub(super) fn agenda(&self) -> (Option<Time>, usize) {
        let calls = self.waiting.iter().chain(&self.parked);
        let items = self.state.items() + calls.map(Pending::items).sum::<usize>();
        (self.waiting.first().map(|it| it.due_us), items)
    }

    pub(super) fn write(&mut self, at_us: Time, text: &str) {
        self.log.push(LogLine { at_us, text: text.chars().take(LONGEST_LINE_CHARS).collect() });
        self.log.drain(..self.log.len().saturating_sub(LINES_KEPT));
    }

    pub(super) fn expect(&mut self, call: Pending) {
        self.waiting.insert(self.waiting.partition_point(|it| it.due_us <= call.due_us), call);
    }

    /// Events and others' messages find no room then, as half is kept for its own futures.
    pub(super) fn is_crowded(&self) -> bool {
        self.waiting.len() >= MAX_WAITING / 2
    }

    pub(super) fn park(&mut self, call: Pending) {
        if call.cause == Cause::Future && self.parked.len() < MAX_WAITING {
            self.parked.push(call);
        }
    }

    pub(super) fn suspend(&mut self, now: Time, why: String) {
        self.write(now, &format!("Suspended. {why}"));
        self.suspended = Some(why);
        // One loop is kept of those that have multiplied.
        let (mut seen, is_flooded) = (BTreeSet::new(), self.waiting.len() > FEW_WAITING);
        std::mem::take(&mut self.waiting).into_iter().for_each(|call| self.park(call));
        self.parked.retain(|it| !is_flooded || seen.insert(it.function.clone()));
    }
}

impl Activity {
    /// Carries on at `now` from where it was at `then`.
    pub(crate) fn shift(&mut self, then: Time, now: Time) {
        let shift = |time: &mut Time| *time = now + time.since(then);
        self.motion.ends().for_each(shift);
        if let Some(life) = &mut self.life {
            life.waiting
                .iter_mut()
                .chain(&mut life.parked)
                .for_each(|call| shift(&mut call.due_us));
            life.load = Load::default();
        }
    }

    /// For one that comes from a document.
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_sound = |life: &Life| {
            life.waiting.is_sorted_by_key(|call| call.due_us) && life.reach_m().is_finite()
        };
        if !self.life.as_ref().is_none_or(is_sound) {
            return Err("Its script's futures are out of order.".into());
        }
        self.motion.check()
    }
}

/// Why the world has to be able to find an object quickly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Concern {
    /// Its script has been attached, edited or removed, and that has not been acted on.
    Unsettled,
    Moving,
    Colliding,
    Subscribed,
    /// It is a script's window.
    Window,
    Portal,
    Comment,
}

impl Concern {
    pub(crate) const ALL: [Self; 7] = [
        Self::Unsettled,
        Self::Moving,
        Self::Colliding,
        Self::Subscribed,
        Self::Window,
        Self::Portal,
        Self::Comment,
    ];
}

impl Object {
    pub(crate) fn motion(&self) -> Motion {
        self.activity.as_ref().map(|it| it.motion).unwrap_or_default()
    }

    pub fn life(&self) -> Option<&Life> {
        self.activity.as_ref()?.life.as_ref()
    }

    /// Names its script and parameters, in as few bits as JSON readers keep. It is never 0.
    pub(super) fn edition(&self) -> Option<u64> {
        let (source, set) = (self.source()?.fingerprint(), &self.traits().parameters);
        Some((source ^ if set.is_empty() { 0 } else { fingerprint(set) }) >> 11 | 1)
    }

    pub(crate) fn has_concern(&self, concern: Concern) -> bool {
        match concern {
            Concern::Unsettled => self.edition() != self.life().map(|life| life.edition),
            Concern::Moving => self.activity.as_ref().is_some_and(|it| !it.motion.is_still()),
            Concern::Colliding => self.has_function("on_collide"),
            Concern::Subscribed => self.life().is_some_and(|life| !life.topics.is_empty()),
            Concern::Portal => self.kind == crate::Kind::Portal,
            Concern::Comment => self.kind == crate::Kind::Comment,
            Concern::Window => self.traits().subject.is_some(),
        }
    }

    pub(crate) fn next_due(&self) -> Option<Time> {
        Some(self.life()?.waiting.first()?.due_us)
    }

    pub(crate) fn items(&self) -> usize {
        self.life().map_or(0, |life| life.agenda().1)
    }
}
