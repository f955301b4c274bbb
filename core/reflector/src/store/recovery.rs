//! Opens an island's folder as a crash or a failing disk may have left it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use tulgey_teatime::Time;
use tulgey_teatime::protocol::Seq;

use super::format::{self, Block, Ending};
use super::{CHECKPOINT, Chore, Disk, JOURNAL, Listing, Store, StoreError, file_name, numbers};
use crate::history::{Fate, History, Kept};

impl From<format::Newer> for StoreError {
    fn from(_: format::Newer) -> Self {
        Self::Newer
    }
}

impl<D: Disk> Store<D> {
    /// Reads the longest unbroken history that the folder holds, and makes it safe there.
    pub fn open(disk: D) -> Result<(Self, History), StoreError> {
        let names = disk.list()?;
        let (checkpoints, files) = (numbers(&names, CHECKPOINT), numbers(&names, JOURNAL));
        let mut store = Self {
            disk,
            journal: BTreeMap::new(),
            tail: (files.last().map_or(0, |last| last + 1), 0),
            doubtful: Vec::new(),
            chores: VecDeque::new(),
        };
        let kept = store.read_checkpoints(&checkpoints)?;
        if kept.is_empty() {
            let empty = checkpoints.is_empty() && files.is_empty();
            return Err(if empty { StoreError::Missing } else { StoreError::Damaged });
        }
        let (entries, listing) = (VecDeque::new(), Listing::read(&store.disk));
        let mut history = History {
            checkpoints: kept,
            entries,
            reserved: Time::default(),
            listing,
            fate: Fate::read(&store.disk)?,
        };
        store.read_journal(&files, &mut history)?;
        // Replicas hear the reserved time at once, so a power cut must no longer take it back.
        store.chores.push_back(Chore::SyncNames);
        _ = store.do_chores();
        Ok((store, history))
    }

    fn read_checkpoints(&mut self, numbers: &BTreeSet<u64>) -> Result<Vec<Arc<Kept>>, StoreError> {
        let mut whole = Vec::new();
        for number in numbers {
            let name = file_name(CHECKPOINT, *number);
            match format::read::<Kept>(&self.disk.read(&name)?)?.0.pop() {
                Some(kept) if kept.seq().0 == *number && kept.is_coherent() => {
                    whole.push(Arc::new(kept))
                }
                _ => {
                    log::warn!(
                        "The file {name} is damaged, and is set aside if the world opens without it."
                    );
                    self.chores.push_back(Chore::MoveAside(name));
                }
            }
        }
        Ok(whole)
    }

    fn read_journal(
        &mut self,
        files: &BTreeSet<u64>,
        history: &mut History,
    ) -> Result<(), StoreError> {
        let mut last = history.checkpoints[0].seq();
        let mut broken = false;
        for number in files {
            let name = file_name(JOURNAL, *number);
            let (blocks, ending) = format::read::<Block>(&self.disk.read(&name)?)?;
            history.reserved = blocks.last().map_or(history.reserved, |block| block.reserved);
            let last_block = blocks.last().map(|block| block.entries.clone());
            let entries: Vec<_> = blocks.into_iter().flat_map(|block| block.entries).collect();
            if let Some(first) = entries.first().filter(|first| !broken && first.seq > last.next())
            {
                // A gap does no harm where a checkpoint covers it.
                broken = !restart_from(history, Seq(first.seq.0 - 1), &mut last);
            }
            if broken {
                log::error!(
                    "The journal breaks off before {name}, which is being set aside. What it holds is missing from the world."
                );
                // The last goes first, so that a crash halfway leaves the same break.
                self.chores.push_front(Chore::MoveAside(name));
                continue;
            } else if ending == Ending::Damaged {
                log::warn!(
                    "The file {name} is damaged. What can be read is used, and a copy is set aside."
                );
                self.chores.push_back(Chore::CopyAside(name.clone()));
            }
            self.chores.push_back(Chore::Sync(name));
            if let Some(last_block) = last_block {
                self.doubtful = last_block;
            }
            self.journal.insert(*number, entries.last().map(|entry| entry.seq).unwrap_or_default());
            for entry in entries {
                if entry.seq == last.next() {
                    last = entry.seq;
                    history.entries.push_back(entry);
                }
            }
        }
        let newest = history.newest().seq();
        if newest > last {
            restart_from(history, newest, &mut last);
        }
        if self.doubtful.last().is_some_and(|entry| entry.seq != last) {
            // A gap is looked for only between files.
            self.doubtful.clear();
        }
        Ok(())
    }
}

/// Drops all that comes before the first checkpoint at or after `seq`, if there is one.
fn restart_from(history: &mut History, seq: Seq, last: &mut Seq) -> bool {
    let Some(first) = history.checkpoints.iter().position(|kept| kept.seq() >= seq) else {
        return false;
    };
    history.checkpoints.drain(..first);
    history.entries.clear();
    *last = history.checkpoints[0].seq();
    true
}
