//! Counts what happened, so that a run which tested nothing can't pass for one that did.

use std::collections::BTreeMap;
use std::fmt;

macro_rules! seen {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Seen { $($name),* }

        const ALL: &[Seen] = &[$(Seen::$name),*];
    };
}

seen! {
    // Faults of the network,
    DatagramLost DatagramReordered StreamDelayed StreamCut HalfOpen Partition
    // of replicas,
    Sleep Slowness ReplicaCrash DigestFlip HiddenFlip
    // of the reflector,
    CleanStop Kill PowerCut CrashInStore
    // and of its disk.
    TornWrite Hole UnsyncedDataLost UnsyncedNameLost DiskFull SyncFailed CheckpointDamaged
    // Who came,
    Owner Editor Visitor Viewer Watcher Departure
    // and what the system did.
    Message Refusal OutcomeChanged Resume Checkpoint Compaction Jump Repair SetAside Upgrade NewKey
}

/// How often each kind of fault, and of answer to one, has happened.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(BTreeMap<Seen, u64>);

impl Tally {
    pub(crate) fn note(&mut self, seen: Seen) {
        *self.0.entry(seen).or_default() += 1;
    }

    pub(crate) fn of(&self, seen: Seen) -> u64 {
        self.0.get(&seen).copied().unwrap_or_default()
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(seen, count)| *self.0.entry(*seen).or_default() += count);
    }

    pub fn never_seen(&self) -> Vec<String> {
        ALL.iter().filter(|seen| self.of(**seen) == 0).map(|seen| format!("{seen:?}")).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ALL.iter().try_for_each(|seen| writeln!(f, "{:>10}  {seen:?}", self.of(*seen)))
    }
}
