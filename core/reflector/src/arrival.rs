//! An island on its way in from another reflector. It is written apart, and counts for nothing until
//! it is whole and has been put in its place.

use std::io;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{IfThere, Role};

use crate::feed::{Copy, Feed};
use crate::history::{Charge, Fate, History};
use crate::store::{Disk, Keeper, Listing, Store, Write};

/// So many moves of one island are remembered.
const MOVES_KEPT: usize = 64;
/// Beyond this many, entries are written as they come and not all at the end.
const ENTRIES_A_WRITE: usize = 1024;

/// What a reflector has of an island that is offered to it.
#[derive(Clone)]
pub struct Resident {
    pub(crate) fate: Fate,
    pub(crate) roster: Roster,
}

impl Resident {
    pub fn has_come_by(&self, order: &Order) -> bool {
        self.fate.came_by.contains(&order.id)
    }

    pub(crate) fn is_in_charge(&self) -> bool {
        self.fate.charge == Charge::Here
    }
}

pub struct Arrival<D> {
    order: Order,
    store: Store<D>,
    history: History,
    unwritten: Vec<Entry>,
}

fn failed(error: io::Error) -> Farewell {
    Farewell::Storage(error.to_string())
}

impl<D: Disk> Arrival<D> {
    /// `disk` is an empty folder.
    pub fn begin(
        disk: D,
        order: Order,
        copy: Copy,
        there: Option<&Resident>,
    ) -> Result<Self, Farewell> {
        let history = copy.into_history().ok_or(Farewell::Malformed)?;
        let mut arrival = Self { order, store: Store::empty(disk), history, unwritten: Vec::new() };
        arrival.judge(there)?;
        arrival.store.fill(&arrival.history).map_err(failed)?;
        Ok(arrival)
    }

    /// A link lets anyone create islands, so it can't be enough for replacing one.
    fn judge(&self, there: Option<&Resident>) -> Result<(), Farewell> {
        let Order { island, by, if_there, .. } = &self.order;
        let roster =
            Roster::new(*island, &self.history.grants()).map_err(|_| Farewell::Malformed)?;
        let Some(there) = there else { return Ok(()) };
        let is_editor = |roster: &Roster| roster.role_of_device(by) >= Some(Role::Editor);
        let goes_on = roster.grants().starts_with(there.roster.grants());
        match (there.is_in_charge(), if_there) {
            (true, IfThere::Stop) => Err(Farewell::Occupied),
            (true, IfThere::SetAside) if is_editor(&there.roster) => Ok(()),
            (false, _) if is_editor(&there.roster) || (goes_on && is_editor(&roster)) => Ok(()),
            _ => Err(Farewell::NotInvited),
        }
    }

    /// Whether taking it would wait for the disk.
    pub(crate) fn would_write(&self, feed: &Feed) -> bool {
        !matches!(feed, Feed::Entry(_) | Feed::Verdict { .. })
            || self.unwritten.len() + 1 >= ENTRIES_A_WRITE
    }

    /// Says whether the other reflector has let go.
    pub fn take(&mut self, feed: Feed) -> Result<bool, Farewell> {
        let is_last = matches!(feed, Feed::Yours(_));
        let write = match feed {
            Feed::Entry(entry) if entry.seq == self.history.last().next() => {
                self.history.reserved = self.history.reserved.max(entry.time);
                self.history.entries.push_back(entry.clone());
                self.unwritten.push(entry);
                None
            }
            Feed::Checkpoint(new, keep) if self.history.adopt(new.clone(), &keep) => {
                Some(Write::Checkpoint { keep: self.history.checkpoints.clone(), upgrade: false })
            }
            Feed::Listing(name) => {
                self.history.listing = name.as_deref().map(tidy_name);
                Some(Write::Listing(
                    self.history.listing.clone().map_or(Listing::Unlisted, Listing::Named),
                ))
            }
            Feed::Verdict { .. } => None,
            Feed::Yours(time) => {
                self.history.reserved = self.history.reserved.max(time);
                None
            }
            Feed::Copy(_) | Feed::Entry(_) | Feed::Checkpoint(..) => {
                return Err(Farewell::Malformed);
            }
        };
        if is_last || write.is_some() || self.unwritten.len() >= ENTRIES_A_WRITE {
            self.store
                .add(std::mem::take(&mut self.unwritten), self.history.reserved)
                .map_err(failed)?;
        }
        write.map_or(Ok(()), |write| self.store.write(&write)).map_err(failed)?;
        Ok(is_last)
    }

    /// After this, the folder may take the place of what is `there`.
    pub fn finish(mut self, there: Option<&Resident>) -> Result<History, Farewell> {
        if there.is_some() {
            self.judge(there)?;
        }
        let mut came_by = there.map(|it| it.fate.came_by.clone()).unwrap_or_default();
        came_by.push(self.order.id);
        came_by.drain(..came_by.len().saturating_sub(MOVES_KEPT));
        self.history.fate = Fate { charge: Charge::Here, came_by };
        self.store.write(&Write::Fate(self.history.fate.clone())).map_err(failed)?;
        Ok(self.history)
    }
}
