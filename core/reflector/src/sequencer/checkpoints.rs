//! Takes a checkpoint from marker to disk: replicas agree on its hash, and one of them uploads it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tulgey_teatime::Role;
use tulgey_teatime::protocol::*;

use super::polls::{Poll, REPLAYS};
use super::{ConnectionId, Sequencer};
use crate::feed::Feed;
use crate::history::Kept;
use crate::store::Write;

/// The journal is cut once it is as large as the last checkpoint, or this if that is smaller. So
/// neither joining nor the store grows with an island's age.
const JOURNAL_BYTES: usize = 64 << 10;
/// A marker costs every replica a snapshot, so with more people they come further apart.
const SPACING_FOR_EACH_OTHER: Duration = Duration::from_millis(100);
/// The pause after a marker that came to nothing.
const SPACING_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// A marker is given up when it has taken this long. It covers an upload on a slow link.
const GIVE_UP: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Stored only if all who vote agree.
    Plain,
    /// Replays have not brought agreement: owners and editors choose whose snapshot everyone takes.
    Deciding,
    /// The first of a newer simulation version, made by this connection.
    Upgrade(ConnectionId),
}

enum Step {
    Voting,
    /// Waiting for the marker to be saved.
    Agreed {
        uploader: ConnectionId,
    },
    Uploading {
        uploader: ConnectionId,
    },
    Uploaded(Arc<Kept>),
    Storing(Vec<Arc<Kept>>),
}

struct Marker {
    kind: Kind,
    ledger: Ledger,
    poll: Poll,
    /// The hash that was chosen, once one has been.
    chosen: Option<Comparable>,
    step: Step,
    assets: Option<Arc<BTreeSet<AssetName>>>,
    give_up_at: Duration,
}

#[derive(Default)]
pub(super) struct Checkpoints {
    marker: Option<Marker>,
    wanted: Option<Kind>,
    not_before: Duration,
    /// The size of the journal since the last marker.
    journal_bytes: usize,
    /// How many markers in a row were not agreed.
    disputes: u8,
}

impl Checkpoints {
    pub(super) fn new<'a>(journal: impl Iterator<Item = &'a Entry>) -> Self {
        let mut checkpoints = Self::default();
        journal.for_each(|entry| checkpoints.count(entry));
        checkpoints
    }

    pub(super) fn count(&mut self, entry: &Entry) {
        self.journal_bytes += match &entry.what {
            Happening::Message { sealed, .. } => 12 + sealed.bytes.len(),
            _ => 64,
        };
    }

    /// Even an island where nothing happens writes blocks, to reserve time.
    pub(super) fn count_block(&mut self) {
        self.journal_bytes += 24;
    }

    pub(super) fn want(&mut self) {
        self.wanted.get_or_insert(Kind::Plain);
    }

    pub(super) fn call_decision(&mut self) {
        self.wanted = Some(Kind::Deciding);
    }

    pub(super) fn is_deciding(&self) -> bool {
        [self.wanted, self.marker.as_ref().map(|marker| marker.kind)]
            .contains(&Some(Kind::Deciding))
    }

    pub(super) fn is_busy(&self) -> bool {
        self.marker.is_some()
    }

    pub(super) fn is_upgrading(&self) -> bool {
        self.marker.as_ref().is_some_and(|marker| matches!(marker.kind, Kind::Upgrade(_)))
    }

    pub(super) fn is_upgrade_by(&self, id: ConnectionId) -> bool {
        self.marker.as_ref().is_some_and(|marker| marker.kind == Kind::Upgrade(id))
    }

    pub(super) fn awaits(&self, id: ConnectionId) -> bool {
        let step = self.marker.as_ref().map(|marker| &marker.step);
        matches!(step, Some(Step::Uploading { uploader }) if *uploader == id)
    }

    pub(super) fn vote(&mut self, at: Seq, from: ConnectionId, hash: Comparable, now: Duration) {
        if let Some(marker) = self.marker.as_mut().filter(|marker| marker.ledger.seq == at) {
            marker.poll.vote(from, hash, now);
        }
    }

    pub(super) fn withdraw(&mut self, voter: ConnectionId) {
        let Some(marker) = &mut self.marker else { return };
        marker.poll.withdraw(voter);
        if let Step::Agreed { uploader } | Step::Uploading { uploader } = marker.step
            && uploader == voter
        {
            marker.give_up_at = Duration::ZERO;
        }
    }
}

impl Sequencer {
    /// Replicas all come to ask at the same island time, and one checkpoint answers them all.
    pub(super) fn ask_checkpoint(&mut self, from: ConnectionId, after: Seq) {
        let under_way = self.checkpoints.marker.as_ref().map(|marker| marker.ledger.seq);
        let newest = under_way.unwrap_or(self.history.newest().seq());
        if self.guests[&from].seat.is_some() && newest <= after {
            self.checkpoints.want();
        }
    }

    pub(super) fn place_upgrade_marker(&mut self, by: ConnectionId) {
        self.place_marker(Kind::Upgrade(by), Poll::new([by].into()));
    }

    fn place_marker(&mut self, kind: Kind, poll: Poll) {
        self.append(Happening::Marker);
        let others = self.ledger.seats.len().saturating_sub(1) as u32;
        let (ledger, give_up_at) = (self.ledger.clone(), self.now + GIVE_UP);
        let (chosen, step, assets) = (None, Step::Voting, None);
        let marker = Marker { kind, ledger, poll, chosen, step, assets, give_up_at };
        self.checkpoints.marker = Some(marker);
        self.checkpoints.wanted = None;
        self.checkpoints.not_before = self.now + SPACING_FOR_EACH_OTHER * others;
        self.checkpoints.journal_bytes = 0;
    }

    pub(super) fn move_checkpoint_on(&mut self) {
        let Some(mut marker) = self.checkpoints.marker.take() else {
            return self.place_marker_if_due();
        };
        let arrived = matches!(marker.step, Step::Uploaded(_) | Step::Storing(_));
        if !arrived && self.now >= marker.give_up_at {
            return self.give_up(&marker);
        }
        if let (Kind::Upgrade(by), Some(why)) = (marker.kind, self.saving.trouble())
            && !arrived
        {
            // Its maker has nothing to show meanwhile, and would wait without a word.
            return self.close(by, Farewell::Storage(why.clone()));
        }
        if matches!(marker.step, Step::Voting) && marker.poll.is_over(self.now) {
            let Some(uploader) = self.choose(&marker) else { return self.give_up(&marker) };
            marker.chosen = marker.poll.votes.get(&uploader).copied();
            marker.step = Step::Agreed { uploader };
        }
        if let Step::Agreed { uploader } = marker.step
            && self.saving.has_saved(marker.ledger.seq)
        {
            self.send(uploader, &Down::Upload(marker.ledger.seq));
            marker.step = Step::Uploading { uploader };
        }
        self.checkpoints.marker = Some(marker);
    }

    fn place_marker_if_due(&mut self) {
        let Checkpoint { snapshot, document, .. } = &self.history.newest().checkpoint;
        let large = JOURNAL_BYTES.max(snapshot.bytes.len() + document.bytes.len());
        let grown = (self.checkpoints.journal_bytes >= large).then_some(Kind::Plain);
        if let Some(kind) = self.checkpoints.wanted.or(grown)
            && self.now >= self.checkpoints.not_before
            && self.saving.trouble().is_none()
            && let Some(voters) = Some(self.voters()).filter(|voters| !voters.is_empty())
        {
            self.place_marker(kind, Poll::new(voters));
        }
    }

    /// Whose snapshot is to be stored. If there is none, those who differ are told to replay.
    fn choose(&mut self, marker: &Marker) -> Option<ConnectionId> {
        let (votes, agreed) = (&marker.poll.votes, marker.poll.leader());
        let dissenters = marker.poll.against(agreed);
        if marker.kind == Kind::Plain && !dissenters.is_empty() {
            self.checkpoints.disputes = self.checkpoints.disputes.saturating_add(1);
            if self.checkpoints.disputes > REPLAYS {
                self.checkpoints.call_decision();
            } else {
                dissenters.into_iter().for_each(|id| self.tell_to_replay(id, agreed.is_some()));
            }
            return None;
        }
        let backers = |hash: &Comparable, least: Role| {
            votes.iter().filter(|(by, vote)| *vote == hash && self.role(**by) >= least).count()
        };
        let best = votes.iter().max_by_key(|(by, hash)| {
            (
                backers(hash, Role::Editor),
                self.role(**by),
                backers(hash, Role::Visitor),
                Reverse(**by),
            )
        });
        best.map(|(by, _)| *by)
    }

    fn give_up(&mut self, marker: &Marker) {
        self.checkpoints.not_before = self.now + SPACING_AFTER_FAILURE;
        match marker.kind {
            Kind::Upgrade(by) => self.close(by, Farewell::Retry),
            kind => _ = self.checkpoints.wanted.get_or_insert(kind),
        }
    }

    /// It is given this before the checkpoint that it belongs to.
    pub(super) fn take_needs(&mut self, from: ConnectionId, at: Seq, assets: Vec<AssetName>) {
        if let Some(marker) = &mut self.checkpoints.marker
            && matches!(marker.step, Step::Uploading { uploader } if uploader == from)
            && marker.ledger.seq == at
        {
            marker.assets = Some(Arc::new(assets.into_iter().collect()));
        }
    }

    pub(super) fn take_checkpoint(&mut self, from: ConnectionId, checkpoint: Checkpoint) {
        let provisional = self.role(from) < Role::Editor;
        if let Some(marker) = &mut self.checkpoints.marker
            && matches!(marker.step, Step::Uploading { uploader } if uploader == from)
            && marker.ledger.seq == checkpoint.at
        {
            let simulation =
                Simulation { version: self.guests[&from].version, ..self.simulation.clone() };
            let ledger = marker.ledger.clone();
            let grants = self.roster.grants()[..ledger.grants as usize].to_vec();
            let assets = marker.assets.take();
            let kept = Kept { simulation, ledger, grants, provisional, checkpoint, assets };
            marker.step = Step::Uploaded(Arc::new(kept));
        }
    }

    pub(super) fn checkpoint_to_write(&mut self) -> Option<Write> {
        let marker = self.checkpoints.marker.as_mut()?;
        let Step::Uploaded(new) = &marker.step else { return None };
        let keep = self.history.kept_with(new);
        marker.step = Step::Storing(keep.clone());
        Some(Write::Checkpoint { keep, upgrade: matches!(marker.kind, Kind::Upgrade(_)) })
    }

    pub(super) fn checkpoint_written(&mut self, result: Result<(), String>) {
        let Some(marker) = self.checkpoints.marker.take() else { return };
        let keep = match (result, &marker.step, marker.kind) {
            (Ok(()), Step::Storing(keep), _) => keep.clone(),
            (Err(why), _, Kind::Upgrade(by)) => return self.close(by, Farewell::Storage(why)),
            (result, ..) => {
                log::warn!("A checkpoint was not stored: {}.", result.err().unwrap_or_default());
                return self.give_up(&marker);
            }
        };
        let (stay, new) =
            (keep.iter().map(|kept| kept.seq()).collect(), keep[keep.len() - 1].clone());
        self.feed_all(|| Feed::Checkpoint(new, stay));
        self.history.compact(keep);
        self.checkpoints.disputes = 0;
        let Ledger { seq, time, .. } = marker.ledger;
        let provisional = self.history.newest().provisional;
        self.broadcast(&Down::Checkpointed { at: Heartbeat { seq, time }, provisional });
        if let Some(agreed) = marker.chosen {
            let votes = &marker.poll.votes;
            self.publish_verdict(Point::Marker(seq), agreed, |id, _| !votes.contains_key(&id));
        }
        match marker.kind {
            Kind::Plain => {}
            Kind::Deciding => {
                for (voter, hash) in marker.poll.votes {
                    // The chosen reload too, in case their state doesn't survive a restore.
                    self.tell_to_replay(voter, marker.chosen != Some(hash));
                }
            }
            Kind::Upgrade(_) => {
                self.simulation = self.history.newest().simulation.clone();
                self.close_all(&Farewell::Retry);
                self.begin_epoch();
            }
        }
        self.measure_journal();
    }
}
