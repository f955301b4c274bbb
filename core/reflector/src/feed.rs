//! What one reflector sends another that follows an island: to take it over, or to serve its viewers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;
use tulgey_teatime::protocol::*;

use crate::history::{Fate, History, Kept};

/// Three checkpoints and the journal, at their limits.
pub(crate) const MAX_FEED_BYTES: usize = 1 << 30;

/// All that is kept of an island, apart from its assets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Copy {
    checkpoints: Vec<Arc<Kept>>,
    entries: Vec<Entry>,
    listing: Option<String>,
    time: Time,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Feed {
    /// It comes first.
    Copy(Copy),
    Entry(Entry),
    /// A new checkpoint, and the older ones that stay.
    Checkpoint(Arc<Kept>, Vec<Seq>),
    Listing(Option<String>),
    Verdict {
        at: Point,
        agreed: Comparable,
    },
    /// The sender has let go for good, at this island time.
    Yours(Time),
}

/// From the reflector that an island is offered to.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Receipt {
    /// The copy is on its disk. Assets may follow, each on a stream as a client would put it.
    Copied,
    /// It is in charge, or has been.
    Arrived,
}

impl Copy {
    pub(crate) fn of(history: &History, time: Time) -> Self {
        let (checkpoints, listing) = (history.checkpoints.clone(), history.listing.clone());
        Self { checkpoints, entries: history.entries.iter().cloned().collect(), listing, time }
    }

    /// The grants that its replica has yet to reach become the journal.
    pub(crate) fn salvaged(salvage: Salvage) -> Option<Self> {
        let Salvage { simulation, ledger, now: time, mut grants, checkpoint, listing } = salvage;
        let later =
            grants.split_off(Some(ledger.grants as usize).filter(|it| *it <= grants.len())?);
        let entry =
            |(seq, grant)| Entry { seq: Seq(seq), time, what: Happening::Grant(Box::new(grant)) };
        let entries = (ledger.seq.0.checked_add(1).filter(|it| *it < 1 << 62)?..)
            .zip(later)
            .map(entry)
            .collect();
        let kept =
            Kept { simulation, ledger, grants, provisional: false, checkpoint, assets: None };
        Some(Self { checkpoints: vec![kept.into()], entries, listing, time })
    }

    /// Nothing, unless its parts fit together.
    pub(crate) fn into_history(self) -> Option<History> {
        let Self { checkpoints, entries, listing, time: reserved } = self;
        let (oldest, newest) = (checkpoints.first()?.seq().0, checkpoints.last()?.seq().0);
        let is_whole = checkpoints.iter().all(|kept| kept.is_coherent())
            && checkpoints.is_sorted_by_key(|kept| kept.seq())
            && newest < 1 << 62
            && (oldest + 1..).zip(&entries).all(|(seq, entry)| entry.seq.0 == seq)
            && newest <= oldest + entries.len() as u64;
        let (entries, listing) = (entries.into(), listing.map(|name| tidy_name(&name)));
        is_whole.then_some(History {
            checkpoints,
            entries,
            reserved,
            listing,
            fate: Fate::default(),
        })
    }
}
