//! Each device's undo and redo. All of these types are part of documents.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use tulgey_teatime::{AssetHash, Context, Origin, Sender};

use super::work::{MAX_EFFORT, Work};
use super::{Actor, Edit};
use crate::ids::{DeviceId, fingerprint, weight};
use crate::record::{Aspect, Stamp};
use crate::{PersonId, Reshaping, Signal, World};

const STEPS_KEPT: usize = 500;
const DEVICES_KEPT: usize = 64;
/// Of everyone's steps together.
const BYTES_KEPT: u64 = 16 << 20;
/// A gesture can go on while the other hand makes this many.
const OPEN_STEPS: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Change {
    pub(super) edit: Edit,
    /// What [`World::guard`] gave when it was made, in as few bits as JSON readers keep.
    guard: u64,
}

impl Change {
    pub(super) fn new(edit: Edit, world: &World) -> Self {
        Self { guard: world.guard(&edit) >> 11, edit }
    }

    fn still_applies(&self, world: &World) -> bool {
        world.guard(&self.edit) >> 11 == self.guard
    }

    /// Whether an earlier change of this step already leads back past it.
    fn is_covered(&self, step: Stamp) -> bool {
        let Edit::Set { stamps, .. } = &self.edit else { return false };
        // Guards look at more than the stamps of these.
        let is_plain = |aspect| !matches!(aspect, Aspect::Parent | Aspect::Text | Aspect::Outline);
        stamps.iter().all(|(aspect, stamp)| *stamp == step && is_plain(*aspect))
    }

    fn moved_corner(&self) -> Option<impl PartialEq + use<>> {
        match self.edit {
            Edit::Reshape { id, how: Reshaping::Move(corner) } => Some((id, corner.id)),
            _ => None,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Step {
    number: u64,
    /// While more may be added to it.
    gesture: Option<(PersonId, u64)>,
    /// The last is applied first.
    changes: Vec<Change>,
    bytes: u64,
    /// What making its changes has cost, while more may be added.
    effort: u64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Steps {
    /// Its person's, at their last step.
    name: String,
    latest: u64,
    /// Each has its next step at the back.
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

impl Steps {
    fn stack(&mut self, direction: Direction) -> &mut VecDeque<Step> {
        if direction == Direction::Undo { &mut self.undo } else { &mut self.redo }
    }

    fn all(&self) -> impl Iterator<Item = &Step> {
        self.undo.iter().chain(&self.redo)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct History {
    /// The number of the last step that anyone has begun.
    count: u64,
    devices: BTreeMap<DeviceId, Steps>,
}

impl History {
    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The files that undoing and redoing could bring back.
    pub(crate) fn assets(&self) -> impl Iterator<Item = AssetHash> {
        let steps = self.devices.values().flat_map(Steps::all);
        steps.flat_map(|step| &step.changes).flat_map(|change| change.edit.assets())
    }

    pub(crate) fn digest(&self) -> u64 {
        let depths = self.devices.values().map(|it| (it.undo.len(), it.redo.len()));
        fingerprint(&(self.count, depths.collect::<Vec<_>>()))
    }

    /// What anyone else does next is a new step, and so counts as later work.
    pub(super) fn close_gestures(&mut self, except: DeviceId) {
        let others = self.devices.iter_mut().filter(|(id, _)| **id != except);
        let steps = others.flat_map(|(_, it)| it.undo.iter_mut().rev().take(OPEN_STEPS));
        steps.for_each(|step| step.gesture = None);
    }

    /// That of the gesture's step, or of a new one.
    pub(super) fn stamp(&self, actor: &Actor, gesture: u64) -> Stamp {
        let steps = self.devices.get(&actor.device).into_iter().flat_map(|it| it.undo.iter().rev());
        let open =
            steps.take(OPEN_STEPS).find(|step| step.gesture == Some((actor.person, gesture)));
        Stamp(open.map_or(self.count.saturating_add(1), |step| step.number), actor.device)
    }

    /// For an edit that can't be undone, but that others' undo must take as later work.
    pub(super) fn stamp_no_step(&mut self, actor: &Actor) -> Stamp {
        self.count = self.count.saturating_add(1);
        Stamp(self.count, actor.device)
    }

    pub(super) fn record(
        &mut self,
        actor: &Actor,
        gesture: u64,
        stamp: Stamp,
        mut changes: Vec<Change>,
        effort: u64,
    ) {
        changes.retain(|change| !change.is_covered(stamp));
        if changes.is_empty() {
            return;
        }
        if !self.devices.contains_key(&actor.device) && self.devices.len() >= DEVICES_KEPT {
            let idlest =
                self.devices.iter().min_by_key(|(_, steps)| steps.latest).map(|(id, _)| *id);
            idlest.map(|idlest| self.devices.remove(&idlest));
        }
        let steps = self.devices.entry(actor.device).or_default();
        if stamp.0 > self.count {
            self.count = stamp.0;
            let gesture = (gesture != 0).then_some((actor.person, gesture));
            steps.undo.push_back(Step {
                number: stamp.0,
                gesture,
                changes: Vec::new(),
                bytes: 0,
                effort: 0,
            });
            steps.undo.drain(..steps.undo.len().saturating_sub(STEPS_KEPT));
        }
        (steps.name, steps.latest) = (actor.name.clone(), self.count);
        steps.redo.clear();
        let Some(step) = steps.undo.iter_mut().rfind(|step| step.number == stamp.0) else { return };
        let before = step.changes.len();
        for change in changes {
            // A corner that was dragged goes straight back, as the way between may be shut by now.
            let same = |last: &&mut Change| {
                last.moved_corner().is_some() && last.moved_corner() == change.moved_corner()
            };
            match step.changes.last_mut().filter(same) {
                Some(last) => last.guard = change.guard,
                None => {
                    step.bytes = step.bytes.saturating_add(weight(&change));
                    step.changes.push(change);
                }
            }
        }
        // A gesture that would be too much to undo at once goes on as another step.
        step.effort =
            step.effort.saturating_add(if step.changes.len() > before { effort } else { 0 });
        step.gesture.take_if(|_| step.effort > MAX_EFFORT / 4);
        self.trim(stamp.0);
    }

    /// Forgets the oldest steps, other than the one that is spared.
    fn trim(&mut self, spared: u64) {
        let mut bytes = self
            .devices
            .values()
            .flat_map(Steps::all)
            .fold(0, |sum, it| it.bytes.saturating_add(sum));
        while bytes > BYTES_KEPT {
            let stacks = self.devices.values_mut().flat_map(|it| [&mut it.undo, &mut it.redo]);
            let oldest = stacks
                .filter_map(|it| Some((it.front()?.number, it)))
                .filter(|it| it.0 != spared)
                .min_by_key(|it| it.0);
            let Some(step) = oldest.and_then(|(_, stack)| stack.pop_front()) else { break };
            bytes = bytes.saturating_sub(step.bytes);
        }
    }
}

impl World {
    /// How many steps a device can undo, and redo.
    pub fn steps_of(&self, sender: &Sender) -> [usize; 2] {
        let steps = self.history.devices.get(&DeviceId::of(sender));
        steps.map_or([0; 2], |it| [it.undo.len(), it.redo.len()])
    }

    /// The name of someone else who has changed what an edit would overwrite, after a step.
    fn who_has_changed(&self, edit: &Edit, Stamp(since, me): Stamp) -> Option<&str> {
        let devices = &self.history.devices;
        let stamp = self.latest_work(edit).filter(|it| it.1 != me && it.0 > since);
        // Typing, reshaping and gravity leave no stamp, so their steps are looked for.
        let at_stake = edit.subject().map(|id| self.at_stake(id)).unwrap_or_default();
        let at_stake: BTreeSet<_> = at_stake.into_iter().map(|(id, _)| id).collect();
        let is_in_the_way = |change: &Change| match (&change.edit, edit) {
            (Edit::Gravity { space, .. }, Edit::Gravity { space: ours, .. })
            | (Edit::Plan { space, .. }, Edit::Plan { space: ours, .. }) => space == ours,
            (Edit::Veil { id, .. } | Edit::Reshape { id, .. }, _) if at_stake.contains(id) => true,
            (_, ours) => matches!(ours, Edit::Become(_)),
        };
        let steps = stamp.and_then(|stamp| devices.get(&stamp.1)).or_else(|| {
            let others = devices.iter().filter(|(id, _)| **id != me).map(|(_, steps)| steps);
            let steps = others.flat_map(|steps| steps.undo.iter().map(move |it| (steps, it)));
            let later =
                steps.filter(|(_, it)| it.number > since && it.changes.iter().any(is_in_the_way));
            later.max_by_key(|(_, it)| it.number).map(|(steps, _)| steps)
        });
        steps.map(|it| it.name.as_str())
    }

    /// Takes the sender's next step, whole or not at all. One that can never apply is passed over,
    /// so that the steps before it can still be reached.
    pub(crate) fn retrace(
        &mut self,
        from: &Origin,
        direction: Direction,
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        let actor = self.editor(from, cx.now())?;
        let (verb, back) = match direction {
            Direction::Undo => ("undo", Direction::Redo),
            Direction::Redo => ("redo", Direction::Undo),
        };
        let steps = self.history.devices.get_mut(&actor.device);
        let step = steps.and_then(|it| it.stack(direction).pop_back());
        let step = step.ok_or_else(|| format!("You have nothing to {verb}."))?;
        let unheld =
            step.changes.iter().try_for_each(|it| self.require_unheld(&it.edit, actor.person));
        cx.signal(Signal::Shelves);
        let (stack, step, outcome) = match unheld {
            Err(why) => (direction, step, Err(format!("{why} You can {verb} when they let go."))),
            Ok(()) => {
                let mut signal = |signal| cx.signal(signal);
                let mut work =
                    Work::new(self, &actor, Stamp(step.number, actor.device), &mut signal);
                work.allowance *= 2;
                let outcome =
                    step.changes.into_iter().rev().try_for_each(|change| work.retrace(change));
                let changes = work.finish(outcome).map_err(|why| {
                    format!("You can't {verb} that step. {why} It is passed over, and the next is still there.")
                })?;
                (
                    back,
                    Step {
                        number: step.number,
                        gesture: None,
                        bytes: weight(&changes),
                        changes,
                        effort: 0,
                    },
                    Ok(()),
                )
            }
        };
        let number = step.number;
        self.history.devices.entry(actor.device).or_default().stack(stack).push_back(step);
        self.history.trim(number);
        self.bin.trim();
        outcome
    }
}

impl Work<'_> {
    fn retrace(&mut self, change: Change) -> Result<(), String> {
        let world = &*self.world;
        if change.edit.subject().is_some_and(|id| world.tree.get(id).is_none()) {
            return Err("What it changed has been deleted.".into());
        } else if !change.still_applies(world) {
            let name = world.who_has_changed(&change.edit, self.stamp).unwrap_or("Someone");
            return Err(format!("{name} has worked on that since."));
        }
        world.require_unlocked(&change.edit, self.stamp.0.saturating_add(1))?;
        self.force(change.edit)
    }
}
