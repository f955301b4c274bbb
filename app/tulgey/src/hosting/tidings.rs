//! What a replica's events say about its hosting, kept until somebody acts on it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tulgey_client::{Event, Island};
use tulgey_world::{Entrusting, PersonId, Signal, World};

use crate::export::Contents;

/// More, with nobody listening, would only fill the memory.
const MOST_WORDS: usize = 64;

#[derive(Default)]
struct Heard {
    /// By whom, and to whom.
    words: Vec<([PersonId; 2], Entrusting)>,
    forks: Vec<Contents>,
}

#[derive(Clone, Default)]
pub(crate) struct Tidings(Arc<Mutex<Heard>>);

impl Tidings {
    fn heard(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn hear(&self, island: &Island<World>, event: &Event<World>) {
        match event {
            Event::Signal(Signal::Entrusted { by, to, word })
                if self.heard().words.len() < MOST_WORDS =>
            {
                self.heard().words.push(([*by, *to], *word));
            }
            Event::Forked => {
                let contents = Contents::of(island).inspect_err(|why| log::error!("{why}"));
                self.heard().forks.extend(contents);
            }
            _ => {}
        }
    }

    /// What has been said to `me`, and by whom.
    pub(crate) fn take_words(&self, me: PersonId) -> Vec<(PersonId, Entrusting)> {
        let all = std::mem::take(&mut self.heard().words).into_iter();
        all.filter_map(|([by, to], word)| (to == me).then_some((by, word))).collect()
    }

    /// The world as it was, before a history that lacked some of this person's work replaced it.
    pub(crate) fn take_fork(&self) -> Option<Contents> {
        self.heard().forks.pop()
    }
}
