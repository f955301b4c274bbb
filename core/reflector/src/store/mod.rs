//! One island on a disk: checkpoint files, and a journal in numbered files. No saved byte is ever
//! written over; files are only added to, and removed whole.

mod disk;
mod fate;
pub(crate) mod format;
mod listing;
mod recovery;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::sync::Arc;

use tulgey_teatime::Time;
use tulgey_teatime::protocol::{Entry, Happening, Seq};

pub use disk::Disk;
pub(crate) use disk::{Folder, sync_folder};
pub(crate) use format::Block;
pub use listing::Listing;

use crate::history::{Fate, History, Kept};

const CHECKPOINT: &str = "checkpoint-";
const JOURNAL: &str = "journal-";
const UNFINISHED: &str = "unfinished";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it holds no such world")]
    Missing,
    #[error("it was written by a newer version of Tulgey, so update this one")]
    Newer,
    #[error("every checkpoint of this world is damaged, so put back a backup")]
    Damaged,
    #[error(
        "the file that says whether it has moved is damaged, so remove `fate` from its folder if it hasn't"
    )]
    DamagedFate,
    #[error("{0}")]
    Io(#[from] io::Error),
}

#[derive(Debug)]
pub enum Write {
    Journal(Block),
    /// Stores the last of `keep`, and removes what none of them needs. Before an `upgrade`, every
    /// file is copied and kept for good.
    Checkpoint {
        keep: Vec<Arc<Kept>>,
        upgrade: bool,
    },
    Listing(Listing),
    Fate(Fate),
}

/// Where an island is kept: in a folder, or in a fleet's stream.
pub trait Keeper {
    /// Once this has succeeded, the write survives a power cut. One that failed may be tried again.
    fn write(&mut self, write: &Write) -> io::Result<()>;

    /// Whether another reflector has taken the island, so that no write will succeed again.
    fn is_deposed(&self) -> bool {
        false
    }

    /// Writes all of an island, in place of nothing.
    fn fill(&mut self, history: &History) -> io::Result<()> {
        for count in 1..=history.checkpoints.len() {
            self.write(&Write::Checkpoint {
                keep: history.checkpoints[..count].to_vec(),
                upgrade: false,
            })?;
        }
        self.add(history.entries.iter().cloned().collect(), history.reserved)?;
        history
            .listing
            .clone()
            .map_or(Ok(()), |name| self.write(&Write::Listing(Listing::Named(name))))
    }

    /// A block ends at a marker, so that compaction can drop whole ones.
    fn add(&mut self, entries: Vec<Entry>, reserved: Time) -> io::Result<()> {
        let blocks = entries.split_inclusive(|entry| entry.what == Happening::Marker);
        let mut blocks = blocks.chain(entries.is_empty().then_some(&[][..]));
        blocks.try_for_each(|it| {
            self.write(&Write::Journal(Block { reserved, entries: it.to_vec() }))
        })
    }
}

/// What opening found to do. It may fail until the first write, so that a read-only folder opens.
enum Chore {
    /// What a killed reflector wrote last may not have reached the disk.
    Sync(String),
    SyncNames,
    CopyAside(String),
    MoveAside(String),
}

pub struct Store<D> {
    disk: D,
    /// The journal's files by number, each with its last entry.
    journal: BTreeMap<u64, Seq>,
    /// The number and length of the file that is being added to.
    tail: (u64, u64),
    /// The last block that opening found, which is written again with the next. After a failed
    /// sync the system may go on showing bytes that it will never put on the disk.
    doubtful: Vec<Entry>,
    chores: VecDeque<Chore>,
}

fn file_name(kind: &str, number: u64) -> String {
    format!("{kind}{number:012}")
}

/// The numbers of the files of one `kind`. Any other name is not the store's to touch.
fn numbers(names: &[String], kind: &str) -> BTreeSet<u64> {
    let number = |name: &String| {
        let number = name.strip_prefix(kind)?.parse().ok()?;
        (file_name(kind, number) == *name && number < u64::MAX).then_some(number)
    };
    names.iter().filter_map(number).collect()
}

impl<D: Disk> Store<D> {
    /// Writes a new island into an empty folder.
    pub fn create(mut disk: D, first: &Kept) -> io::Result<()> {
        write_checkpoint(&mut disk, first)
    }

    /// For an empty folder, which is then [filled](Keeper::fill).
    pub(crate) fn empty(disk: D) -> Self {
        let (journal, tail, doubtful, chores) = Default::default();
        Self { disk, journal, tail, doubtful, chores }
    }

    fn append(&mut self, block: &Block) -> io::Result<()> {
        let (number, length) = self.tail;
        let name = file_name(JOURNAL, number);
        let mut bytes = if length == 0 { format::heading() } else { Vec::new() };
        let entries = [&self.doubtful[..], &block.entries].concat();
        let block = Block { entries, ..*block };
        bytes.extend(format::record(&block));
        self.disk.write_at(&name, length, &bytes)?;
        self.disk.sync(&name)?;
        if length == 0 {
            self.disk.sync_names()?;
        }
        self.doubtful = Vec::new();
        self.tail.1 += bytes.len() as u64;
        let last = self.journal.entry(number).or_default();
        if let Some(entry) = block.entries.last() {
            *last = entry.seq;
            if entry.what == Happening::Marker {
                self.tail = (number + 1, 0);
            }
        }
        Ok(())
    }

    /// A file that won't go is tried again next time, and does no harm meanwhile.
    fn compact(&mut self, keep: &[Arc<Kept>]) {
        let disk = &mut self.disk;
        for seq in numbers(&disk.list().unwrap_or_default(), CHECKPOINT) {
            if keep.iter().all(|kept| kept.seq() != Seq(seq)) {
                _ = disk.remove(&file_name(CHECKPOINT, seq));
            }
        }
        let (oldest, newest_file) = (keep[0].seq(), self.journal.keys().next_back().copied());
        self.journal.retain(|number, last| {
            // The newest file holds the reserved time.
            *last > oldest
                || Some(*number) == newest_file
                || disk.remove(&file_name(JOURNAL, *number)).is_err()
        });
    }

    fn copy_all(&mut self, suffix: &str) -> io::Result<()> {
        let names = self.disk.list()?;
        let files = |kind| numbers(&names, kind).into_iter().map(move |it| file_name(kind, it));
        for name in files(CHECKPOINT).chain(files(JOURNAL)) {
            let bytes = self.disk.read(&name)?;
            write_whole(&mut self.disk, &format!("{name}.{suffix}"), &bytes)?;
        }
        Ok(())
    }

    fn do_chores(&mut self) -> io::Result<()> {
        while let Some(chore) = self.chores.front() {
            match chore {
                Chore::Sync(name) => self.disk.sync(name)?,
                Chore::SyncNames => self.disk.sync_names()?,
                Chore::CopyAside(name) => {
                    let bytes = self.disk.read(name)?;
                    write_whole(&mut self.disk, &aside(name, &bytes), &bytes)?;
                }
                Chore::MoveAside(name) => {
                    let bytes = self.disk.read(name)?;
                    self.disk.rename(name, &aside(name, &bytes))?;
                }
            }
            self.chores.pop_front();
        }
        Ok(())
    }
}

impl<D: Disk> Keeper for Store<D> {
    fn write(&mut self, write: &Write) -> io::Result<()> {
        self.do_chores()?;
        match write {
            Write::Journal(block) => self.append(block),
            Write::Fate(fate) => fate.write(&mut self.disk),
            Write::Listing(listing) => listing.write(&mut self.disk),
            Write::Checkpoint { keep, upgrade } => {
                let Some(new) = keep.last() else { return Ok(()) };
                if *upgrade {
                    self.copy_all(&format!("before-{}", new.simulation.version))?;
                }
                write_checkpoint(&mut self.disk, new)?;
                self.compact(keep);
                Ok(())
            }
        }
    }
}

/// Named after its content, so that one damaged file never takes the place of another.
fn aside(name: &str, bytes: &[u8]) -> String {
    format!("{name}.damaged-{:.8}", blake3::hash(bytes).to_hex())
}

fn write_checkpoint(disk: &mut impl Disk, kept: &Kept) -> io::Result<()> {
    let bytes = [format::heading(), format::record(kept)].concat();
    write_whole(disk, &file_name(CHECKPOINT, kept.seq().0), &bytes)
}

/// The file appears whole or not at all.
pub(crate) fn write_whole(disk: &mut impl Disk, name: &str, bytes: &[u8]) -> io::Result<()> {
    let written = disk.write_at(UNFINISHED, 0, bytes).and_then(|()| disk.sync(UNFINISHED));
    if written.is_err() {
        // On a full disk, half a checkpoint would take the room that the journal needs.
        _ = disk.remove(UNFINISHED);
    }
    written?;
    disk.rename(UNFINISHED, name)?;
    disk.sync_names()
}
