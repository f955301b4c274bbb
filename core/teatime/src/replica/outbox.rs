//! A sender's messages, from when they are given until the reflector reports them saved.

use std::collections::{BTreeMap, VecDeque};

use crate::ids::{Counter, Seq};
use crate::trust::Sealed;
use crate::wire::Up;

/// Messages that may be on their way before the first has come back. This keeps a burst from
/// crowding out other people, and checkpoints in step with the journal.
const WINDOW: u64 = 256;

struct Unsaved {
    sealed: Sealed,
    /// Where it was last seen in the journal.
    was: Option<Seq>,
    /// Whether it was last reported as executed or as refused.
    applied: Option<bool>,
}

#[derive(Default)]
pub(super) struct Outbox {
    /// Those after `saved`, in order.
    unsaved: VecDeque<Unsaved>,
    saved: u64,
    /// The last that the journal is known to have.
    accepted: u64,
    /// The last sent on this connection.
    sent: u64,
    /// The one after this is sent next. It is `sent`, unless some have been recalled.
    next: u64,
    /// The last whose outcome was reported.
    reported: u64,
    /// Those that were reported and are being ordered again, with whether they had applied.
    redone: BTreeMap<u64, bool>,
}

impl Outbox {
    pub(super) fn next_counter(&self) -> Counter {
        Counter(self.last() + 1)
    }

    fn last(&self) -> u64 {
        self.saved + self.unsaved.len() as u64
    }

    fn get_mut(&mut self, counter: u64) -> Option<&mut Unsaved> {
        self.unsaved.get_mut(usize::try_from(counter.checked_sub(self.saved + 1)?).ok()?)
    }

    pub(super) fn saved(&self) -> Counter {
        Counter(self.saved)
    }

    pub(super) fn push(&mut self, sealed: Sealed) {
        self.unsaved.push_back(Unsaved { sealed, was: None, applied: None });
    }

    /// A new connection's journal has this sender's messages up to `accepted`. Gives how many
    /// more earlier connections carried.
    pub(super) fn rewind(&mut self, accepted: Counter) -> u64 {
        let sent_before = self.sent;
        self.accepted = accepted.0.clamp(self.saved, self.last());
        (self.sent, self.next) = (self.accepted, self.accepted);
        let lost = (self.saved + 1..).zip(&self.unsaved).filter(|(at, _)| *at > self.accepted);
        self.redone.extend(lost.filter_map(|(counter, it)| Some((counter, it.applied?))));
        sent_before.saturating_sub(self.sent)
    }

    /// The reflector passes over those on their way, as they are sealed with a key that has ended.
    pub(super) fn recall(&mut self) {
        self.next = self.accepted.max(self.saved);
    }

    pub(super) fn has_room(&self) -> bool {
        self.next < self.accepted + WINDOW
    }

    pub(super) fn send_next(&mut self, renew: impl FnOnce(&mut Sealed)) -> Option<Up> {
        self.next = self.next.max(self.saved);
        let Unsaved { sealed, was, .. } = self.get_mut(self.next + 1)?;
        renew(sealed);
        let up = Up::Message { sealed: sealed.clone(), was: *was };
        self.next += 1;
        self.sent = self.sent.max(self.next);
        Some(up)
    }

    pub(super) fn echoed(&mut self, counter: Counter, seq: Seq) {
        self.accepted = self.accepted.max(counter.0.min(self.sent));
        if let Some(unsaved) = self.get_mut(counter.0) {
            unsaved.was = Some(seq);
        }
    }

    /// The window also opens here, for a replica that jumped past its own messages.
    pub(super) fn jumped(&mut self, accepted: Counter) {
        self.accepted = self.accepted.max(accepted.0.min(self.sent));
    }

    pub(super) fn mark_saved(&mut self, counter: Counter) {
        while self.saved < counter.0.min(self.sent) && self.unsaved.pop_front().is_some() {
            self.saved += 1;
        }
    }

    /// The next message up to `executed` whose outcome may be news to its sender.
    pub(super) fn next_unreported(&self, executed: Counter) -> Option<Counter> {
        let next = self.redone.keys().next().copied().unwrap_or(self.reported + 1);
        (next <= executed.0.min(self.last())).then_some(Counter(next))
    }

    /// Notes the outcome of the message that `next_unreported` gave. False if it is no news.
    pub(super) fn report(&mut self, counter: Counter, applied: bool) -> bool {
        self.reported = self.reported.max(counter.0);
        if let Some(unsaved) = self.get_mut(counter.0) {
            unsaved.applied = Some(applied);
        }
        self.redone.remove(&counter.0) != Some(applied)
    }
}
