//! Comparing with other replicas, repair, and a replica's part in checkpoints.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use super::{Failure, Lane, Replica, Stage};
use crate::ids::Seq;
use crate::wire::{Comparable, Heartbeat, Point, Up, frame};
use crate::{Island, Model, Role, Time, checkpoint};

/// Seconds further behind than this go unreported: the others have stopped waiting.
const REPORT_WITHIN: Duration = Duration::from_secs(2);
/// A replica further behind a checkpoint than this jumps to it.
const JUMP_BEHIND: Duration = Duration::from_secs(5);
/// An island that has changed is checkpointed at least this often,
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(60);
/// and sooner when a newcomer's replay would cost this much.
const CHECKPOINT_EFFORT: Duration = Duration::from_secs(1);
/// Enough seconds for a checkpoint's verdict to find its hash after the slowest upload.
const KEPT_HASHES: usize = 128;

/// The first whole second after `settled` that is worth reporting when the others are at `head`.
pub(super) fn second_to_report(settled: Time, head: Time) -> Time {
    const SECOND_US: u64 = 1_000_000;
    let after = settled.0.max(head.0.saturating_sub(REPORT_WITHIN.as_micros() as u64));
    Time((after / SECOND_US + 1).saturating_mul(SECOND_US))
}

#[derive(Default)]
pub(super) struct Verifier {
    /// Recent hashes, this replica's and those of verdicts. Either may come first.
    own: Hashes,
    agreed: Hashes,
    /// The snapshot at the last marker, until it is known who uploads it.
    candidate: Option<(Seq, Vec<u8>)>,
    /// The newest checkpoint that is known to be stored.
    checkpoint: Seq,
    /// The island's time and effort at the last checkpoint, marker or request for one.
    basis: (Time, Duration),
    changed: bool,
    reloading: bool,
    repair: Option<Repair>,
}

#[derive(Default)]
struct Hashes(VecDeque<(Point, Comparable)>);

impl Hashes {
    fn push(&mut self, at: Point, hash: Comparable) {
        if self.0.len() == KEPT_HASHES {
            self.0.pop_front();
        }
        self.0.push_back((at, hash));
    }

    fn contradict(&self, at: Point, hash: Comparable) -> bool {
        self.0.iter().any(|(point, other)| *point == at && *other != hash)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Repair {
    /// Nobody had a majority, so only a replay can tell whether this replica was the wrong one.
    Tied,
    Outvoted,
}

impl Verifier {
    pub(super) fn disconnected(&mut self) {
        self.candidate = None;
        // The journal that they were about may lose its tail.
        self.agreed.0.clear();
    }

    pub(super) fn is_reloading(&self) -> bool {
        self.reloading
    }

    pub(super) fn loaded(&mut self, checkpoint: Seq, time: Time) {
        let (basis, repair) = ((time, Duration::ZERO), self.repair);
        *self = Self { checkpoint, basis, repair, ..Self::default() };
    }

    pub(super) fn changed(&mut self) {
        self.changed = true;
    }
}

impl<M: Model> Replica<M> {
    pub(super) fn report_second(&mut self, second: Time) {
        if let Some(run) = self.live() {
            self.report(Point::Second(second), &run.island.digest());
        }
    }

    pub(super) fn report_marker(&mut self, at: Seq) {
        let Some(run) = &self.run else { return };
        let awaited = match run.stage {
            Stage::Live => true,
            Stage::Replaying { to } => at > to.seq,
            Stage::Upgrading { to } => at == to.seq,
        };
        if awaited && at >= self.verifier.checkpoint {
            let snapshot = run.island.snapshot();
            self.verifier.basis = (run.settled, run.island.context.effort);
            self.report(Point::Marker(at), &snapshot);
            if at > self.verifier.checkpoint {
                self.verifier.candidate = Some((at, snapshot));
            }
        }
    }

    fn report(&mut self, at: Point, bytes: &[u8]) {
        let (Some(access), false) = (&self.access, self.verifier.reloading) else { return };
        let hash = access.keys.comparable(bytes);
        self.verifier.own.push(at, hash);
        if !self.is_watching() {
            self.post(&Up::Report { at, hash });
        }
        if self.verifier.agreed.contradict(at, hash) {
            self.repair(true);
        }
    }

    pub(super) fn take_verdict(&mut self, at: Point, agreed: Comparable) {
        self.verifier.agreed.push(at, agreed);
        if self.verifier.own.contradict(at, agreed) {
            self.repair(true);
        }
    }

    pub(super) fn repair(&mut self, outvoted: bool) {
        if !self.verifier.reloading {
            log::warn!("This replica differs from another, so it is replaying to check itself.");
            self.verifier.repair = Some(if outvoted { Repair::Outvoted } else { Repair::Tied });
            self.reload(None);
        }
    }

    pub(super) fn reload(&mut self, unreadable: Option<Seq>) {
        self.verifier.reloading = true;
        self.post(&Up::Reload { unreadable });
    }

    /// The journal doesn't go on from where the island is.
    pub(super) fn lose_place(&mut self) -> Result<(), Failure> {
        let Some(run) = self.run.take().filter(|run| run.stage == Stage::Live) else {
            return Err(Failure::dishonest("sent a journal with a gap in it"));
        };
        self.shown = Some(run.island);
        self.verifier.repair = Some(Repair::Outvoted);
        self.inbox.clear();
        if !self.verifier.reloading {
            self.reload(None);
        }
        Ok(())
    }

    /// When a replay passes the place where the suspect island stopped, finds what was wrong.
    pub(super) fn compare_with_shown(&mut self) {
        let (Some(run), Some(shown)) = (&self.run, &self.shown) else { return };
        let place = |island: &Island<M>| (island.ledger.epoch, island.ledger.seq, island.now());
        if self.verifier.repair.is_some()
            && place(&run.island) == place(shown)
            && run.settled == shown.now()
        {
            self.verifier.repair = None;
            if let Some(difference) = shown.difference(&run.island) {
                self.repaired(&difference);
            }
        }
    }

    pub(super) fn end_repair(&mut self) {
        if self.verifier.repair.take() == Some(Repair::Outvoted) {
            self.repaired("it has taken the others' checkpoint");
        }
    }

    fn repaired(&mut self, how: &str) {
        log::warn!("This replica was wrong and is repaired: {how}.");
        self.standing.repairs += 1;
    }

    pub(super) fn ask_for_checkpoint_if_due(&mut self) {
        let Some(run) = self.live().filter(|_| !self.is_watching()) else { return };
        let (time, effort) = self.verifier.basis;
        let spent = run.island.context.effort.saturating_sub(effort);
        let old = run.settled.since(time) >= CHECKPOINT_INTERVAL && !spent.is_zero();
        if old || spent >= CHECKPOINT_EFFORT {
            let after = run.island.ledger.seq;
            self.verifier.basis = (run.settled, run.island.context.effort);
            self.post(&Up::AskCheckpoint { after });
        }
    }

    /// The last one out leaves a checkpoint, so that the island next opens with no replay.
    /// Gives the place that [`Replica::checkpoint`] will pass when it is stored.
    pub fn ask_for_last_checkpoint(&mut self) -> Option<Seq> {
        let alone = self.seats.values().eq([&self.sender]);
        let wanted = alone && self.verifier.changed && self.troubles.journal.is_none();
        (wanted && self.standing.connected).then(|| {
            self.post(&Up::AskCheckpoint { after: self.received });
            self.received
        })
    }

    /// The newest checkpoint that is known to be stored.
    pub fn checkpoint(&self) -> Seq {
        self.verifier.checkpoint
    }

    pub(super) fn upload(&mut self, at: Seq) {
        if let Some((_, snapshot)) = self.verifier.candidate.take_if(|(marker, _)| *marker == at)
            && let Some(access) = &self.access
        {
            let island = Island::<M>::restore_own(&snapshot);
            let packed = island.and_then(|island| {
                let checkpoint = checkpoint::pack(&island, &access.keys, &mut self.entropy)?;
                Ok((checkpoint, island.model().assets()))
            });
            match packed {
                Ok((checkpoint, hashes)) => {
                    // In the order of their names, which tells nothing of the model's own.
                    let names = hashes.into_iter().map(|hash| access.keys.asset_name(hash));
                    let assets = Vec::from_iter(names.collect::<BTreeSet<_>>());
                    let mut frames = Vec::from(frame(&Up::Checkpoint(Box::new(checkpoint))));
                    frames.extend_from_slice(&frame(&Up::Needs { at, assets }));
                    self.transmits.push_back((Lane::Bulk, frames.into()));
                }
                Err(error) => log::error!("No checkpoint can be made, as {error}."),
            }
        }
    }

    pub(super) fn checkpointed(&mut self, at: Heartbeat, provisional: bool) {
        self.verifier.checkpoint = at.seq;
        self.verifier.candidate.take_if(|(marker, _)| *marker <= at.seq);
        let behind = self.run.as_ref().is_some_and(|run| at.time.since(run.settled) > JUMP_BEHIND);
        let usable = !provisional || self.standing.role < Some(Role::Editor);
        if behind && usable && self.live().is_some() && !self.verifier.reloading {
            log::info!("This replica has fallen behind, so it is jumping to a checkpoint.");
            self.reload(None);
        }
    }
}
