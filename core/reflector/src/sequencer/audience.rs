//! Those who watch by an invite alone. They can be served by a *mirror*: a sequencer that orders
//! nothing, and passes on what the one in charge sends it.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::*;

use super::{ConnectionId, Guest, Output, Sequencer};
use crate::feed::{Copy, Feed};

/// An audience of more than this is sent everything in batches, so far apart. A packet then holds
/// many messages and poses, and costs about the same.
const LARGE: usize = 32;
const BATCH: Duration = Duration::from_millis(50);

#[derive(Default)]
pub(super) struct Batch {
    is_on: bool,
    frames: Vec<u8>,
    datagrams: Vec<Bytes>,
    due: Duration,
}

impl Batch {
    pub(super) fn serves(&self, guest: &Guest) -> bool {
        self.is_on && guest.is_audience
    }

    pub(super) fn add(&mut self, frame: &[u8]) {
        if self.is_on {
            self.frames.extend_from_slice(frame);
        }
    }

    /// The frames so far that one guest has yet to be sent. The next batch leaves them out for it.
    fn take_share(&self, guest: &mut Guest) -> Option<Output> {
        let share = &self.frames[std::mem::replace(&mut guest.batched, self.frames.len())..];
        let is_owed = guest.is_audience && guest.has_entered() && !share.is_empty();
        is_owed.then(|| Output::Frame(Bytes::copy_from_slice(share)))
    }
}

impl Sequencer {
    pub fn mirror(island: IslandId, copy: Copy, entropy: Entropy, now: Duration) -> Option<Self> {
        let mut mirror = Self::new(island, copy.into_history()?, entropy, now).ok()?;
        mirror.is_mirror = true;
        Some(mirror)
    }

    pub fn is_mirror(&self) -> bool {
        self.is_mirror
    }

    /// Whether a mirror can serve this connection itself.
    pub fn is_of_audience(&self, hello: &Hello, binding: &Binding) -> Result<bool, Farewell> {
        self.greet(hello, binding).map(|guest| guest.is_audience)
    }

    /// Whether it is a member's, or in the audience here.
    pub fn knows(&self, sender: tulgey_teatime::Sender) -> bool {
        self.role_of(sender).or(self.roster.role_of_device(&sender.device())).is_some()
    }

    /// How many take part, and how many only watch.
    pub fn attendance(&self) -> [usize; 2] {
        let seated = self.guests.values().filter(|guest| guest.seat.is_some()).count();
        [seated, self.guests.len() - seated]
    }

    /// False if it doesn't follow from what has come before.
    pub fn take_feed(&mut self, feed: Feed, now: Duration) -> bool {
        self.advance(now);
        match feed {
            Feed::Entry(entry) if self.ledger.is_followed_by(&entry) => {
                match &entry.what {
                    Happening::Grant(grant) if self.roster.apply(grant).is_err() => return false,
                    Happening::Grant(_) => self.end_audience_of_ended_invites(),
                    // It begins again with a copy, as the simulation version may be another.
                    Happening::Epoch { .. } => return false,
                    _ => {}
                }
                self.clock.follow(entry.time);
                self.record(entry);
            }
            Feed::Checkpoint(new, keep) if self.history.adopt(new.clone(), &keep) => {
                let at = Heartbeat { seq: new.seq(), time: new.ledger.time };
                self.broadcast(&Down::Checkpointed { at, provisional: new.provisional });
            }
            Feed::Listing(name) => {
                self.history.listing.clone_from(&name);
                self.broadcast(&Down::Door(DoorDown::Listing(name)));
            }
            Feed::Verdict { at, agreed } => self.broadcast(&Down::Verdict { at, agreed }),
            _ => return false,
        }
        true
    }

    pub fn take_fed_datagram(&mut self, bytes: Bytes) {
        match decode(&bytes) {
            Some(DatagramDown::Heartbeat(beat)) if beat.seq == self.ledger.seq => {
                self.clock.follow(beat.time)
            }
            Some(DatagramDown::Presence(..)) => self.relay(bytes, None),
            _ => {}
        }
    }

    fn spread(&mut self, output: &Output, except: Option<ConnectionId>) {
        let at_once = self.guests.iter().filter(|(id, guest)| {
            guest.has_entered() && Some(**id) != except && !self.batch.serves(guest)
        });
        self.outputs.extend(at_once.map(|(to, _)| (*to, output.clone())));
    }

    pub(super) fn broadcast(&mut self, down: &Down) {
        let bytes = frame(down);
        self.batch.add(&bytes);
        self.spread(&Output::Frame(bytes), None);
    }

    pub(super) fn relay(&mut self, presence: Bytes, from: Option<ConnectionId>) {
        self.batch.datagrams.extend(self.batch.is_on.then(|| presence.clone()));
        let output = Output::Datagram(presence);
        self.outputs.extend(self.followers.iter().map(|to| (*to, output.clone())));
        self.spread(&output, from);
    }

    /// Call it before a guest's place in the journal is set.
    pub(super) fn send_ahead_of_batch(&mut self, id: ConnectionId) {
        let share = self.guests.get_mut(&id).and_then(|guest| self.batch.take_share(guest));
        self.outputs.extend(share.map(|share| (id, share)));
    }

    /// Says when the next is due, if there is to be one.
    pub(super) fn send_batch_if_due(&mut self, beat: &Bytes) -> Option<Duration> {
        if self.now >= self.batch.due {
            let is_on = self.guests.values().filter(|guest| guest.is_audience).count() > LARGE;
            let next = Batch { is_on, due: self.now + BATCH, ..Batch::default() };
            let ended = std::mem::replace(&mut self.batch, next);
            if ended.is_on {
                self.send_batch(ended, beat);
            }
        }
        self.batch.is_on.then_some(self.batch.due)
    }

    fn send_batch(&mut self, Batch { frames, datagrams, .. }: Batch, beat: &Bytes) {
        let has_news = !frames.is_empty() || !datagrams.is_empty();
        let datagrams: Arc<[_]> = datagrams.into_iter().chain([beat.clone()]).collect();
        let frames = Bytes::from(frames);
        for (to, guest) in &mut self.guests {
            let frames = frames.slice(std::mem::take(&mut guest.batched)..);
            let is_due = has_news || guest.last_beat + guest.pace <= self.now + FASTEST_BEAT;
            if guest.is_audience && guest.has_entered() && is_due {
                guest.last_beat = self.now;
                self.outputs.push_back((*to, Output::Batch(frames, datagrams.clone())));
            }
        }
    }

    /// They have no key of their own, so they go with their invite. One who has been let in stays.
    pub(super) fn end_audience_of_ended_invites(&mut self) {
        let mut ended = Vec::new();
        for (id, guest) in self.guests.iter_mut().filter(|(_, guest)| guest.is_audience) {
            let role = self.roster.role_of_device(&guest.sender.device());
            let lapse = guest.invite.and_then(|invite| self.roster.lapse_of(&invite, 0));
            match (role, lapse) {
                (Some(_), _) if self.is_mirror => ended.push((*id, Farewell::Retry)),
                (Some(_), _) => {
                    self.outputs.extend(self.batch.take_share(guest).map(|share| (*id, share)));
                    guest.is_audience = false;
                }
                (None, Some(lapse)) => ended.push((*id, Farewell::Ended(lapse))),
                (None, None) => {}
            }
        }
        ended.into_iter().for_each(|(id, farewell)| self.close(id, farewell));
    }
}
