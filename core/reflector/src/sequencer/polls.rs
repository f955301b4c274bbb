//! Compares the hashes that replicas report every second, and tells those who differ.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tulgey_teatime::Time;
use tulgey_teatime::protocol::*;

use super::{ConnectionId, Guest, Output, Sequencer, Stage};
use crate::feed::Feed;

/// How long after the first vote a poll waits for the slow.
const PATIENCE: Duration = Duration::from_secs(2);
/// A report of a second longer ago than this opens no poll.
const OLDEST: Duration = Duration::from_secs(4);
/// Replicas that still differ after this many replays in a row never will agree by replaying.
pub(super) const REPLAYS: u8 = 2;

pub(super) struct Poll {
    awaited: BTreeSet<ConnectionId>,
    pub(super) votes: BTreeMap<ConnectionId, Comparable>,
    deadline: Option<Duration>,
}

impl Poll {
    pub(super) fn new(awaited: BTreeSet<ConnectionId>) -> Self {
        Self { awaited, votes: BTreeMap::new(), deadline: None }
    }

    pub(super) fn vote(&mut self, from: ConnectionId, hash: Comparable, now: Duration) {
        if self.awaited.remove(&from) {
            self.votes.insert(from, hash);
            self.deadline.get_or_insert(now + PATIENCE);
        }
    }

    pub(super) fn withdraw(&mut self, voter: ConnectionId) {
        self.awaited.remove(&voter);
        self.votes.remove(&voter);
    }

    pub(super) fn is_over(&self, now: Duration) -> bool {
        self.awaited.is_empty() || self.deadline.is_some_and(|deadline| now >= deadline)
    }

    /// The hash with more votes than any other.
    pub(super) fn leader(&self) -> Option<Comparable> {
        let mut counts = BTreeMap::<Comparable, usize>::new();
        self.votes.values().for_each(|hash| *counts.entry(*hash).or_default() += 1);
        let most = counts.values().copied().max()?;
        let mut leaders = counts.into_iter().filter(|(_, count)| *count == most);
        leaders.next().filter(|_| leaders.next().is_none()).map(|(hash, _)| hash)
    }

    pub(super) fn against(&self, hash: Option<Comparable>) -> Vec<ConnectionId> {
        self.votes.iter().filter(|(_, vote)| Some(**vote) != hash).map(|(by, _)| *by).collect()
    }
}

#[derive(Default)]
pub(super) struct Polls {
    open: BTreeMap<Time, Poll>,
    closed: Time,
    /// Those who were told that they differ, and whose reports mean nothing until they reload.
    told: BTreeSet<ConnectionId>,
    /// How often each has been told since it last agreed with someone.
    replays: BTreeMap<ConnectionId, u8>,
}

impl Polls {
    pub(super) fn reloaded(&mut self, connection: ConnectionId) {
        self.told.remove(&connection);
    }

    pub(super) fn forget(&mut self, connection: ConnectionId) {
        self.told.remove(&connection);
        self.replays.remove(&connection);
    }
}

impl Sequencer {
    pub(super) fn voters(&self) -> BTreeSet<ConnectionId> {
        let able = |id, guest: &Guest| {
            guest.seat.is_some() && guest.stage == Stage::Following && !self.polls.told.contains(id)
        };
        self.guests.iter().filter(|(id, guest)| able(*id, guest)).map(|(id, _)| *id).collect()
    }

    pub(super) fn take_report(&mut self, from: ConnectionId, at: Point, hash: Comparable) {
        let second = match at {
            Point::Marker(seq) => return self.checkpoints.vote(seq, from, hash, self.now),
            Point::Second(second) => second,
        };
        let time = self.clock.time();
        let recent = self.polls.closed < second && second <= time && time.since(second) <= OLDEST;
        let whole = second.as_micros().is_multiple_of(1_000_000);
        if recent && whole && !self.polls.open.contains_key(&second) {
            // Only a vote sets a poll's deadline, and one without would hold up all later polls.
            let voters = self.voters();
            if voters.contains(&from) {
                self.polls.open.insert(second, Poll::new(voters));
            }
        }
        if let Some(poll) = self.polls.open.get_mut(&second) {
            poll.vote(from, hash, self.now);
        }
    }

    pub(super) fn withdraw_votes(&mut self, voter: ConnectionId) {
        self.polls.open.values_mut().for_each(|poll| poll.withdraw(voter));
        self.checkpoints.withdraw(voter);
    }

    pub(super) fn close_polls(&mut self) {
        while let Some(first) =
            self.polls.open.first_entry().filter(|it| it.get().is_over(self.now))
        {
            let (second, poll) = first.remove_entry();
            self.polls.closed = second;
            if !self.checkpoints.is_deciding() {
                self.judge(Point::Second(second), &poll);
            }
        }
    }

    fn judge(&mut self, at: Point, poll: &Poll) {
        let agreed = poll.leader();
        let dissenters = poll.against(agreed);
        if poll.votes.len() > 1 {
            self.polls
                .replays
                .retain(|by, _| !poll.votes.contains_key(by) || dissenters.contains(by));
        }
        let hopeless = |by| self.polls.replays.get(by).is_some_and(|count| *count >= REPLAYS);
        if !dissenters.is_empty() && dissenters.iter().all(hopeless) {
            self.polls.replays.clear();
            return self.checkpoints.call_decision();
        }
        for dissenter in dissenters {
            let replays = self.polls.replays.entry(dissenter).or_default();
            *replays = replays.saturating_add(1);
            self.tell_to_replay(dissenter, agreed.is_some());
        }
        if let Some(agreed) = agreed {
            self.publish_verdict(at, agreed, |_, guest| guest.seat.is_none());
        }
    }

    /// An audience never votes, so `to` has to choose all of it.
    pub(super) fn publish_verdict(
        &mut self,
        at: Point,
        agreed: Comparable,
        to: impl Fn(ConnectionId, &Guest) -> bool,
    ) {
        self.feed_all(|| Feed::Verdict { at, agreed });

        let verdict = frame(&Down::Verdict { at, agreed });
        self.batch.add(&verdict);
        for (id, guest) in &self.guests {
            if guest.stage == Stage::Following && !self.batch.serves(guest) && to(*id, guest) {
                self.outputs.push_back((*id, Output::Frame(verdict.clone())));
            }
        }
    }

    pub(super) fn tell_to_replay(&mut self, id: ConnectionId, outvoted: bool) {
        if self.guests.contains_key(&id) {
            self.withdraw_votes(id);
            self.polls.told.insert(id);
            self.send(id, &Down::Replay { outvoted });
        }
    }
}
