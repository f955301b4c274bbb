//! The reflector's numbered record of an island, and what anyone can tell from it without a key.
//! These types are stored: they only ever gain variants.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ids::{Counter, EpochId, Seat, SenderId, Seq};
use crate::trust::{Grant, Sealed};
use crate::{Sender, Time};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub seq: Seq,
    pub time: Time,
    pub what: Happening,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Happening {
    /// Everyone departs. The entry before this one is the parent's last.
    Epoch {
        id: EpochId,
        parent: EpochId,
        simulation: u32,
    },
    Grant(Box<Grant>),
    Arrive {
        seat: Seat,
        sender: Sender,
    },
    Depart {
        seat: Seat,
    },
    Message {
        seat: Seat,
        sealed: Sealed,
    },
    /// The instant of a checkpoint.
    Marker,
}

/// The sum of a journal up to one entry. The reflector and every replica each keep their own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    pub seq: Seq,
    pub time: Time,
    pub epoch: EpochId,
    /// How many grants there have been.
    pub grants: u32,
    pub seats: BTreeMap<Seat, Sender>,
    /// Each sender's last message. Kept for good, or an old message could be replayed.
    pub counters: BTreeMap<SenderId, Counter>,
}

impl Ledger {
    pub fn counter(&self, sender: SenderId) -> Counter {
        self.counters.get(&sender).copied().unwrap_or_default()
    }

    /// Whether `entry` can come next.
    pub fn is_followed_by(&self, entry: &Entry) -> bool {
        let joined = match entry.what {
            Happening::Epoch { parent, .. } => parent == self.epoch,
            _ => true,
        };
        joined && entry.seq == self.seq.next() && entry.time >= self.time
    }

    pub fn apply(&mut self, entry: &Entry) {
        (self.seq, self.time) = (entry.seq, entry.time);
        match &entry.what {
            Happening::Epoch { id, .. } => {
                self.epoch = *id;
                self.seats.clear();
            }
            Happening::Grant(_) => self.grants = self.grants.wrapping_add(1),
            Happening::Arrive { seat, sender } => _ = self.seats.insert(*seat, *sender),
            Happening::Depart { seat } => _ = self.seats.remove(seat),
            Happening::Message { seat, sealed } => {
                if let Some(sender) = self.seats.get(seat) {
                    let last = self.counters.entry(sender.id()).or_default();
                    *last = sealed.counter.max(*last);
                }
            }
            Happening::Marker => {}
        }
    }
}
