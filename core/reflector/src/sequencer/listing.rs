//! The name under which strangers see an island, if they do.

use std::collections::VecDeque;
use std::time::Duration;

use tulgey_teatime::protocol::{DoorDown, Down, tidy_name};

use super::saving::RETRY;
use super::{ConnectionId, Sequencer};
use crate::feed::Feed;
use crate::store::{Listing, Write};

/// Changes beyond this many that wait for the disk replace the last of them.
const MAX_WISHES: usize = 16;

#[derive(Default)]
pub(super) struct Wishes {
    /// Each is written and announced in turn, so that everyone who asked is answered.
    waiting: VecDeque<Option<String>>,
    /// When to try again, after the disk has refused.
    retry_at: Option<Duration>,
}

impl Wishes {
    /// Whether there is nothing to write that the disk would take.
    pub(super) fn is_settled(&self) -> bool {
        self.waiting.is_empty() || self.retry_at.is_some()
    }
}

impl Sequencer {
    /// The name that is on the disk.
    pub fn listing(&self) -> Option<&str> {
        self.history.listing.as_deref().filter(|_| !self.has_let_go())
    }

    pub(super) fn ask_listing(&mut self, from: ConnectionId, name: Option<&str>) {
        let name = name.map(tidy_name).filter(|name| !name.is_empty());
        if self.wishes.waiting.is_empty() && name == self.history.listing {
            return self.send(from, &Down::Door(DoorDown::Listing(name)));
        }
        self.wishes.waiting.truncate(MAX_WISHES - 1);
        self.wishes.waiting.push_back(name);
    }

    pub(super) fn listing_to_write(&self) -> Option<Write> {
        let due = self.wishes.retry_at.is_none_or(|at| self.now >= at);
        let name = self.wishes.waiting.front().filter(|_| due)?;
        Some(Write::Listing(name.clone().map_or(Listing::Unlisted, Listing::Named)))
    }

    pub(super) fn listing_written(&mut self, result: Result<(), String>) {
        if let Err(why) = result {
            if self.wishes.retry_at.replace(self.now + RETRY).is_none() {
                log::error!("A world's listing can't be saved: {why}. Trying again.");
            }
        } else if let Some(name) = self.wishes.waiting.pop_front() {
            self.wishes.retry_at = None;
            self.history.listing.clone_from(&name);
            self.feed_all(|| Feed::Listing(name.clone()));
            self.broadcast(&Down::Door(DoorDown::Listing(name)));
        }
    }
}
