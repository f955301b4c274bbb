//! Shows this person's edits in the frame in which they are made.
//!
//! They are played on a copy of the objects that they touch, by the island's own code, and what
//! comes of that is shown in place of the world's. When news touches those objects, the world's are
//! put back, the news is taken in, and the edits that are still on their way are played again.

use std::collections::{HashMap, HashSet, VecDeque};
use std::mem::{discriminant, take};
use std::time::Duration;

use tulgey_teatime::{Ticket, Time};
use tulgey_world::{Action, Message, Object, ObjectId, Rehearsal, Reshaping, Signal};

use super::Visit;
use crate::thing::{Thing, placement};

/// An edit that goes on from frame to frame is sent this often.
const SEND_EVERY: Duration = Duration::from_millis(45);
const ONLY_EDITORS: &str = "Only an editor can change how this world is built.";

/// Edits that have the same one are undone as one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Gesture(u64);

#[derive(Default)]
pub(super) struct Foresight {
    on_their_way: VecDeque<(Ticket, Vec<Action>)>,
    unsent: (Gesture, Vec<Action>),
    last_sent: Duration,
    rehearsal: Option<Rehearsal>,
    /// The roots and marks that have been copied into it.
    cast: HashSet<ObjectId>,
    /// What the world has where something else is shown.
    things: HashMap<ObjectId, Option<Thing>>,
    marks: HashMap<ObjectId, Option<Object>>,
    numbers_used: u64,
    letters_typed: u32,
}

/// Makes one action of two that follow each other, if that comes to the same.
fn merge(earlier: &mut Action, later: &Action) -> bool {
    use Action::{Draw, Place, Reshape, Set};
    let kinds = |all: &[_]| all.iter().map(discriminant).collect::<Vec<_>>();
    let is_outdated = match (&mut *earlier, later) {
        (Draw { id, points }, Draw { id: same, points: more }) if id == same => {
            points.extend(more);
            return true;
        }
        (Place { id, size, .. }, Place { id: same, size: next, .. }) => {
            id == same && (size.is_none() || next.is_some())
        }
        (Set { id, properties }, Set { id: same, properties: next }) => {
            id == same && kinds(properties) == kinds(next)
        }
        (
            Reshape { id, how: Reshaping::Move(corner) },
            Reshape { id: same, how: Reshaping::Move(next) },
        ) => id == same && corner.id == next.id,
        _ => false,
    };
    if is_outdated {
        *earlier = later.clone();
    }
    is_outdated
}

impl Visit {
    /// A number for an action that makes something, and the id that it will have.
    pub(crate) fn fresh_id(&mut self) -> (u64, ObjectId) {
        self.foresight.numbers_used += 1;
        (self.foresight.numbers_used, ObjectId::numbered(self.me, self.foresight.numbers_used))
    }

    pub(crate) fn fresh_gesture(&mut self) -> Gesture {
        Gesture(self.fresh_id().0)
    }

    /// The number of the first letter of a text that is about to be typed.
    pub(crate) fn number_letters(&mut self, text: &str) -> u32 {
        let first = self.foresight.letters_typed;
        self.foresight.letters_typed = first.wrapping_add(text.chars().count() as u32);
        first
    }

    /// Shows these now and sends them soon, or else says why not. Gives whether it has.
    pub(crate) fn build(&mut self, gesture: Gesture, actions: Vec<Action>) -> bool {
        let may = self.can_edit() || matches!(actions[..], [Action::Comment { .. }]);
        let played = if may { self.play(&actions) } else { Err(ONLY_EDITORS.into()) };
        if let Err(why) = played {
            self.refuse(why);
            return false;
        }
        if self.foresight.unsent.0 != gesture {
            self.flush();
        }
        let (unsent_gesture, unsent) = &mut self.foresight.unsent;
        *unsent_gesture = gesture;
        // A drag of several things gives the same row of actions in each frame.
        let row = unsent.len().saturating_sub(actions.len())..unsent.len();
        let mut merged = unsent[row.clone()].to_vec();
        if merged.len() == actions.len()
            && merged.iter_mut().zip(&actions).all(|(a, b)| merge(a, b))
        {
            unsent.splice(row, merged);
        } else {
            unsent.extend(actions);
        }
        true
    }

    /// For edits that can't be foreseen, as they reach into another space.
    pub(crate) fn build_unseen(&mut self, Gesture(gesture): Gesture, actions: Vec<Action>) {
        self.send(&Message::Build { gesture, actions });
    }

    /// As a step of its own.
    pub(crate) fn build_once(&mut self, actions: Vec<Action>) -> bool {
        let gesture = self.fresh_gesture();
        !actions.is_empty() && self.build(gesture, actions)
    }

    /// Call it at the end of each frame. Without a link, a gesture's edits go on merging.
    pub(crate) fn send_edits(&mut self, now: Duration) {
        let every = if self.standing.connected { SEND_EVERY } else { SEND_EVERY * 10 };
        if now >= self.foresight.last_sent + every && !self.foresight.unsent.1.is_empty() {
            self.foresight.last_sent = now;
            self.flush();
        }
    }

    pub(crate) fn flush(&mut self) {
        let (Gesture(gesture), actions) = take(&mut self.foresight.unsent);
        if actions.is_empty() {
            return;
        }
        match self.post(&Message::Build { gesture, actions: actions.clone() }) {
            Some(ticket) => self.foresight.on_their_way.push_back((ticket, actions)),
            None => {
                self.put_back();
                self.look_ahead();
            }
        }
    }

    /// Shows only the world's own again, if the waiting news bears on what is foreseen.
    pub(super) fn look_back(&mut self) -> bool {
        let (news, ahead) = (&self.news, &self.foresight);
        let is_touched = |id| {
            news.things.contains_key(id)
                || news.marks.contains_key(id)
                || news.moves.contains_key(id)
        };
        let has_echo =
            ahead.on_their_way.front().is_some_and(|(ticket, _)| *ticket <= news.executed);
        let is_due = ahead.rehearsal.is_some()
            && (news.is_afresh || has_echo || ahead.cast.iter().any(is_touched));
        if is_due {
            self.put_back();
        }
        is_due
    }

    fn put_back(&mut self) {
        self.foresight.rehearsal = None;
        self.foresight.cast.clear();
        take(&mut self.foresight.things)
            .into_iter()
            .for_each(|(id, it)| _ = self.put_thing(id, it));
        take(&mut self.foresight.marks).into_iter().for_each(|(id, it)| _ = self.put_mark(id, it));
    }

    pub(super) fn look_ahead(&mut self) {
        let (mut on_their_way, unsent) =
            (take(&mut self.foresight.on_their_way), take(&mut self.foresight.unsent));
        on_their_way.retain(|(ticket, _)| *ticket > self.executed);
        for actions in
            on_their_way.iter().map(|it| &it.1).chain([&unsent.1]).filter(|it| !it.is_empty())
        {
            // What no longer applies will be refused by the world too, which says why.
            let _ = self.play(actions);
        }
        (self.foresight.on_their_way, self.foresight.unsent) = (on_their_way, unsent);
    }

    /// Why an action would be refused, as far as can be told from here. It changes nothing.
    pub(crate) fn check(&self, action: &Action) -> Result<(), String> {
        let (mut rehearsal, actions) = (self.rehearsal(), std::slice::from_ref(action));
        self.cast_for(actions, &mut HashSet::new(), &mut rehearsal);
        rehearsal.play(actions).map(drop)
    }

    fn now(&self) -> Time {
        Time::from_micros((self.clock.shown_s() * 1e6) as u64)
    }

    fn rehearsal(&self) -> Rehearsal {
        let name = self.person().map_or("", |person| &person.name);
        Rehearsal::new(self.space(), self.laws().1, self.me, name, self.now())
    }

    fn cast_for(
        &self,
        actions: &[Action],
        cast: &mut HashSet<ObjectId>,
        rehearsal: &mut Rehearsal,
    ) {
        for action in actions {
            let with_joints = matches!(action, Action::Place { .. } | Action::Set { .. });
            action
                .subjects()
                .into_iter()
                .for_each(|id| self.cast_in(id, with_joints, cast, rehearsal));
        }
    }

    fn play(&mut self, actions: &[Action]) -> Result<(), String> {
        let (now, mut cast) = (self.now(), take(&mut self.foresight.cast));
        let mut rehearsal = self.foresight.rehearsal.take().unwrap_or_else(|| self.rehearsal());
        self.cast_for(actions, &mut cast, &mut rehearsal);
        self.foresight.cast = cast;
        let played = rehearsal.play(actions);
        let mut seen = HashSet::new();
        for signal in played.iter().flatten() {
            match *signal {
                Signal::Changed(id) if seen.insert(id) => {
                    let mut thing = Thing::of(rehearsal.world(), id, now);
                    // What an edit has not moved goes on with the world's motion.
                    if let (Some(thing), Some(shown)) = (&mut thing, self.things.get(&id))
                        && thing.track.newest() == shown.thing.track.newest()
                    {
                        thing.track = shown.thing.track;
                    }
                    let real = self.put_thing(id, thing);
                    self.foresight.things.entry(id).or_insert(real);
                }
                Signal::Marked(id) if seen.insert(id) => {
                    let real = self.put_mark(id, rehearsal.world().object(id).cloned());
                    self.foresight.marks.entry(id).or_insert(real);
                }
                _ => {}
            }
        }
        self.foresight.cast.extend(seen);
        self.foresight.rehearsal = Some(rehearsal);
        played.map(drop)
    }

    /// Copies in the mark or the whole thing that has this id, and what that can't do without.
    fn cast_in(
        &self,
        id: ObjectId,
        with_joints: bool,
        cast: &mut HashSet<ObjectId>,
        rehearsal: &mut Rehearsal,
    ) {
        let id = self.root_of(id);
        if !cast.insert(id) {
            return;
        }
        if let Some(mark) = self.marks.get(&id) {
            let other = mark.traits().joint.and_then(|joint| joint.other);
            mark.parent
                .into_iter()
                .chain(other)
                .for_each(|it| self.cast_in(it, with_joints, cast, rehearsal));
            return rehearsal.cast(id, mark);
        }
        let Some(thing) = self.things.get(&id).map(|shown| &shown.thing) else { return };
        let mut root = thing.root().clone();
        root.placement = placement(thing.track.newest());
        rehearsal.cast(id, &root);
        thing.parts[1..].iter().for_each(|part| rehearsal.cast(part.id, &part.object));
        if with_joints {
            self.joints_of(id).for_each(|(joint, _)| self.cast_in(joint, true, cast, rehearsal));
        }
    }
}
