//! What a reflector keeps of an island: checkpoints, and the journal since the oldest of them.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Role, Time};

/// A replica that stopped at most this long before the newest checkpoint carries on from where it
/// is. One further back is quicker served by the checkpoint.
const RESUME_WITHIN: Duration = Duration::from_secs(5);

/// A checkpoint, with what the reflector itself needs to start from there. This type is stored.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    pub(crate) simulation: Simulation,
    pub(crate) ledger: Ledger,
    pub(crate) grants: Vec<Grant>,
    /// No editor vouched for it, so editors replay past it.
    pub(crate) provisional: bool,
    pub(crate) checkpoint: Checkpoint,
    /// The assets that it names, if its uploader said. They needn't be stored: no asset is older
    /// than a checkpoint from before the island was opened.
    #[serde(skip)]
    pub(crate) assets: Option<Arc<BTreeSet<AssetName>>>,
}

/// Which assets the kept checkpoints and journal can name: those listed, and any newer than `since`.
pub struct Needed {
    pub(crate) since: Seq,
    lists: Vec<Arc<BTreeSet<AssetName>>>,
}

impl Needed {
    pub(crate) fn lists(&self, name: &AssetName) -> bool {
        self.lists.iter().any(|list| list.contains(name))
    }
}

impl Kept {
    /// Nothing, if the grants are not those of the island that `genesis` names.
    pub fn first(genesis: Genesis) -> Option<Self> {
        let Genesis { simulation, island, time, grants, checkpoint } = genesis;
        Roster::new(island, &grants).ok().filter(|_| checkpoint.at == Seq(0))?;
        let ledger = Ledger { time, grants: grants.len() as u32, ..Ledger::default() };
        Some(Self { simulation, ledger, grants, provisional: false, checkpoint, assets: None })
    }

    pub(crate) fn is_coherent(&self) -> bool {
        self.checkpoint.at == self.seq() && self.grants.len() == self.ledger.grants as usize
    }

    pub(crate) fn seq(&self) -> Seq {
        self.ledger.seq
    }
}

/// Which reflector is in charge of an island. These types are stored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fate {
    pub(crate) charge: Charge,
    /// The last moves that have brought it here, so that none is carried out twice.
    pub(crate) came_by: Vec<MoveId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Charge {
    #[default]
    Here,
    /// This reflector has let go, and the other may not know that yet.
    Leaving(Arc<Order>),
    /// The other is in charge, and may still lack some assets.
    Sending(Arc<Order>),
    /// What is kept here is only a copy.
    Left(Arc<Order>),
}

#[derive(Debug)]
pub struct History {
    /// Oldest first, and never empty.
    pub(crate) checkpoints: Vec<Arc<Kept>>,
    /// Every entry after the oldest checkpoint.
    pub(crate) entries: VecDeque<Entry>,
    /// No heartbeat has ever told of a later time.
    pub(crate) reserved: Time,
    /// The name that the island is listed under.
    pub(crate) listing: Option<String>,
    pub(crate) fate: Fate,
}

impl History {
    pub(crate) fn newest(&self) -> &Arc<Kept> {
        self.checkpoints.last().expect("an island always has a checkpoint")
    }

    pub(crate) fn last(&self) -> Seq {
        self.entries.back().map_or(self.newest().seq(), |entry| entry.seq)
    }

    pub(crate) fn grants(&self) -> Vec<Grant> {
        let later = self.after(self.newest().seq()).filter_map(|entry| match &entry.what {
            Happening::Grant(grant) => Some(Grant::clone(grant)),
            _ => None,
        });
        self.newest().grants.iter().cloned().chain(later).collect()
    }

    /// Takes in what the reflector that it follows has stored. False if that doesn't fit.
    pub(crate) fn adopt(&mut self, new: Arc<Kept>, keep: &[Seq]) -> bool {
        let fits = new.is_coherent() && (self.newest().seq()..=self.last()).contains(&new.seq());
        if fits {
            let kept = self
                .checkpoints
                .iter()
                .filter(|it| keep.contains(&it.seq()) && it.seq() < new.seq());
            self.compact(kept.cloned().chain([new.clone()]).collect());
        }
        fits
    }

    /// Nothing, if a checkpoint has no list, or if no editor vouches for the oldest.
    pub(crate) fn needed(&self) -> Option<Needed> {
        let oldest = self.checkpoints.first().filter(|oldest| !oldest.provisional)?;
        let lists = self.checkpoints.iter().map(|kept| kept.assets.clone());
        Some(Needed { since: oldest.seq(), lists: lists.collect::<Option<_>>()? })
    }

    /// The entries that follow `seq`.
    pub(crate) fn after(&self, seq: Seq) -> impl Iterator<Item = &Entry> {
        let skipped = seq.0.saturating_sub(self.checkpoints[0].seq().0) as usize;
        self.entries.range(skipped.min(self.entries.len())..)
    }

    /// The newest checkpoint that `role` can trust, from before one that was `unreadable`. When
    /// damage has left no other of its version, a provisional one is better than none.
    pub(crate) fn checkpoint_for(&self, role: Role, unreadable: Option<Seq>) -> Option<&Arc<Kept>> {
        let readable = |kept: &&Arc<Kept>| unreadable.is_none_or(|bad| kept.seq() < bad);
        let trusted = |kept: &Kept| role < Role::Editor || !kept.provisional;
        self.checkpoints
            .iter()
            .filter(readable)
            .max_by_key(|it| (it.simulation.version, trusted(it)))
    }

    /// Whether the journal goes on from `position` for someone of `role`. The island's time is `now`.
    pub(crate) fn continues(&self, position: &Position, role: Role, now: Time) -> bool {
        let oldest = &self.checkpoints[0].ledger;
        let Some(count) = position.seq.0.checked_sub(oldest.seq.0) else { return false };
        let Some(count) = usize::try_from(count).ok().filter(|count| *count <= self.entries.len())
        else {
            return false;
        };
        let begun = self.entries.range(..count).rev().find_map(|entry| match entry.what {
            Happening::Epoch { id, .. } => Some(id),
            _ => None,
        });
        let near = |kept: &Arc<Kept>| kept.ledger.time.since(position.time) <= RESUME_WITHIN;
        begun.unwrap_or(oldest.epoch) == position.epoch
            && position.time <= self.entries.get(count).map_or(now, |next| next.time)
            && self.checkpoint_for(role, None).is_some_and(near)
    }

    /// The checkpoints to keep once `new` is stored: the last two that editors vouched for, and a
    /// provisional one only while it is the newest.
    pub(crate) fn kept_with(&self, new: &Arc<Kept>) -> Vec<Arc<Kept>> {
        let mut keep: Vec<_> =
            self.checkpoints.iter().filter(|kept| !kept.provisional).cloned().collect();
        keep.drain(..keep.len().saturating_sub(if new.provisional { 2 } else { 1 }));
        if keep.is_empty() {
            // Damage took those, and the new one needs something to fall back on.
            keep.push(self.newest().clone());
        }
        keep.push(new.clone());
        keep
    }

    pub(crate) fn compact(&mut self, checkpoints: Vec<Arc<Kept>>) {
        self.checkpoints = checkpoints;
        let oldest = self.checkpoints[0].seq();
        self.entries.drain(..self.entries.partition_point(|entry| entry.seq <= oldest));
    }
}
