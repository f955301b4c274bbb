//! Takes each sender's messages once and in order.

use std::collections::BTreeSet;
use std::time::Duration;

use tulgey_teatime::Sender;
use tulgey_teatime::protocol::*;

use super::{ConnectionId, Sequencer};

/// How long an epoch that follows a crash waits for the people who were there.
const GATHER_FOR: Duration = Duration::from_millis(1500);
/// It stops waiting early rather than hold more than this many messages.
const MAX_GATHERED: usize = 10_000;

const TAG_BYTES: usize = 16;

/// A power cut may have taken the journal's tail. Resent messages wait here, to be put back in the
/// order that people saw.
pub(super) struct Gathering {
    until: Duration,
    awaited: BTreeSet<Sender>,
    held: Vec<(Seq, ConnectionId, Sealed)>,
    held_bytes: usize,
}

impl Gathering {
    pub(super) fn of<'a>(seated: impl Iterator<Item = &'a Sender>, now: Duration) -> Option<Self> {
        let awaited: BTreeSet<_> = seated.copied().collect();
        (!awaited.is_empty()).then(|| Self {
            until: now + GATHER_FOR,
            awaited,
            held: Vec::new(),
            held_bytes: 0,
        })
    }
}

impl Sequencer {
    pub(super) fn take_message(
        &mut self,
        from: ConnectionId,
        mut sealed: Sealed,
        was: Option<Seq>,
    ) {
        let has_room = self.has_room() || self.has_room_for_message(self.role(from));
        let Some(guest) = self.guests.get_mut(&from) else { return };
        if guest.seat.is_none() {
            // An honest client may have been made a viewer while this was on its way.
            return self.close(from, Farewell::Retry);
        } else if guest.is_held_back || !has_room {
            return self.hold_back(from);
        } else if sealed.key < self.roster.newest_key() || sealed.counter <= guest.counter {
            // On hearing of a new key, a sender sends again all that it has not seen come back.
            return;
        } else if guest.counter.0 + 1 != sealed.counter.0 {
            return self.close(from, Farewell::Malformed);
        } else if sealed.bytes.len() > (self.limits.max_message_kib as usize) * 1024 + TAG_BYTES {
            // Every replica refuses what is left, and so its sender is told.
            sealed.bytes = Default::default();
        }
        guest.counter = sealed.counter;
        match &mut self.gathering {
            Some(Gathering { held, held_bytes, .. }) => {
                *held_bytes += sealed.bytes.len();
                // Numbers from different lost tails must not reorder one sender's own messages.
                let earlier = held.iter().rev().find(|(_, by, _)| *by == from).map(|it| it.0);
                let place = was.unwrap_or(Seq(u64::MAX)).max(earlier.unwrap_or_default());
                held.push((place, from, sealed));
            }
            None => self.order(from, sealed),
        }
    }

    fn order(&mut self, from: ConnectionId, sealed: Sealed) {
        self.seat(from);
        if let Some(guest) = self.guests.get_mut(&from)
            && let Some(seat) = guest.seat
        {
            guest.unsaved.push_back((self.ledger.seq.next(), sealed.counter));
            self.append(Happening::Message { seat, sealed });
        }
    }

    /// A sender's arrival may have been in the lost tail too.
    pub(super) fn await_resends(&mut self, sender: Sender) {
        if let Some(gathering) = &mut self.gathering {
            gathering.awaited.insert(sender);
        }
    }

    pub(super) fn resent(&mut self, from: ConnectionId) {
        if let (Some(gathering), Some(guest)) = (&mut self.gathering, self.guests.get(&from)) {
            gathering.awaited.remove(&guest.sender);
        }
    }

    pub(super) fn end_gathering_if_due(&mut self) {
        let due = |it: &mut Gathering| {
            let is_full =
                it.held.len() >= MAX_GATHERED || it.held_bytes >= self.limits.journal_bytes();
            it.awaited.is_empty() || self.now >= it.until || is_full
        };
        if let Some(Gathering { mut held, .. }) = self.gathering.take_if(due) {
            held.sort_by_key(|(place, ..)| *place);
            held.into_iter().for_each(|(_, from, sealed)| self.order(from, sealed));
        }
    }
}
