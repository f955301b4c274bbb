//! Hands the journal to the disk in groups, and tells senders what is safe there.

use std::time::Duration;

use tulgey_teatime::Time;
use tulgey_teatime::protocol::*;

use super::{Output, Sequencer};
use crate::history::Fate;
use crate::store::{Block, Write};

/// How soon a disk that failed is tried again.
pub(super) const RETRY: Duration = Duration::from_millis(500);
/// A busy island syncs no more often than this. Nothing but the word "saved" waits for it.
const GROUP: Duration = Duration::from_millis(10);
/// Keeps a block's length within its 32 bits, whatever has piled up behind a full disk.
const MAX_BLOCK_ENTRIES: usize = 4096;

enum Writing {
    Journal { last: Seq, reserved: Time },
    Checkpoint,
    Listing,
    Fate(Fate),
}

pub(super) struct Saving {
    /// The last entry that the store has.
    stored: Seq,
    /// What was found on the disk at the start may not have been synced before the crash.
    confirmed: bool,
    writing: Option<Writing>,
    /// Whether the listing has been written since the journal was.
    listed_last: bool,
    not_before: Duration,
    trouble: Option<String>,
}

impl Saving {
    pub(super) fn new(stored: Seq) -> Self {
        Self {
            stored,
            confirmed: false,
            writing: None,
            listed_last: false,
            not_before: Duration::ZERO,
            trouble: None,
        }
    }

    pub(super) fn trouble(&self) -> Option<&String> {
        self.trouble.as_ref()
    }

    /// The next write doesn't wait for its group.
    pub(super) fn hurry(&mut self) {
        self.not_before = Duration::ZERO;
    }

    pub(super) fn has_saved(&self, seq: Seq) -> bool {
        self.confirmed && seq <= self.stored
    }
}

impl Sequencer {
    /// The next thing for the store to do. Its result goes to [`Sequencer::written`].
    pub fn poll_write(&mut self, now: Duration) -> Option<Write> {
        self.advance(now);
        // The two take turns, so that neither can keep the other from the disk.
        let journal_is_due = self.saving.listed_last && !self.is_saved();
        if self.saving.writing.is_some() || self.is_mirror {
            return None;
        } else if let Some(write) = self.checkpoint_to_write() {
            self.saving.writing = Some(Writing::Checkpoint);
            return Some(write);
        } else if let Some(write) = self.listing_to_write().filter(|_| !journal_is_due) {
            self.saving.writing = Some(Writing::Listing);
            self.saving.listed_last = true;
            return Some(write);
        } else if let Some(Write::Fate(fate)) = self.fate_to_write() {
            if self.saving.trouble.is_some() && now < self.saving.not_before {
                return None;
            }
            self.saving.writing = Some(Writing::Fate(fate.clone()));
            return Some(Write::Fate(fate));
        } else if self.is_saved() {
            return None;
        } else if now < self.saving.not_before {
            self.next_tick = self.next_tick.min(self.saving.not_before);
            return None;
        }
        let mut entries = Vec::new();
        for entry in self.history.after(self.saving.stored).take(MAX_BLOCK_ENTRIES) {
            entries.push(entry.clone());
            // The store ends a file here, so that compaction can drop whole files.
            if entry.what == Happening::Marker {
                break;
            }
        }
        let last = entries.last().map_or(self.saving.stored, |entry| entry.seq);
        let reserved = self.clock.reserve(!self.ledger.seats.is_empty());
        self.saving.writing = Some(Writing::Journal { last, reserved });
        self.saving.listed_last = false;
        self.saving.not_before = now + GROUP;
        Some(Write::Journal(Block { reserved, entries }))
    }

    pub fn written(&mut self, result: Result<(), String>, now: Duration) {
        self.advance(now);
        match self.saving.writing.take() {
            Some(Writing::Journal { last, reserved }) => {
                if result.is_ok() {
                    (self.saving.stored, self.saving.confirmed) = (last, true);
                    self.clock.written(reserved);
                    self.checkpoints.count_block();
                } else {
                    self.saving.not_before = now + RETRY;
                }
                self.set_trouble(result.err());
                self.report_saved();
                if self.is_shut() {
                    self.shut();
                }
            }
            Some(Writing::Checkpoint) => self.checkpoint_written(result),
            Some(Writing::Listing) => self.listing_written(result),
            Some(Writing::Fate(fate)) => {
                if result.is_ok() {
                    self.fate_written(fate);
                }
                self.saving.not_before = now + if result.is_ok() { Duration::ZERO } else { RETRY };
                self.set_trouble(result.err());
            }
            None => {}
        }
        self.settle();
    }

    /// Why the last write failed.
    pub fn trouble(&self) -> Option<&String> {
        self.saving.trouble()
    }

    pub(super) fn is_saved(&self) -> bool {
        self.saving.writing.is_none()
            && self.saving.has_saved(self.ledger.seq)
            && !self.clock.needs_writing(!self.ledger.seats.is_empty())
    }

    fn set_trouble(&mut self, trouble: Option<String>) {
        if self.saving.trouble != trouble {
            match &trouble {
                Some(why) => log::error!("A world is not being saved: {why}. Trying again."),
                None => log::info!("Saving works again."),
            }
            self.saving.trouble.clone_from(&trouble);
            self.broadcast(&Down::Trouble(trouble));
        }
    }

    pub(super) fn report_saved(&mut self) {
        for (to, guest) in &mut self.guests {
            let count = guest.unsaved.partition_point(|(seq, _)| self.saving.has_saved(*seq));
            if let Some((_, counter)) = guest.unsaved.drain(..count).next_back() {
                self.outputs.push_back((*to, Output::Frame(frame(&Down::Saved(counter)))));
            }
        }
    }
}
