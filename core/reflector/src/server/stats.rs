//! What a reflector counts, for whoever runs it. None of it names an island or a person.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::lock;

const COUNT_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub struct Stats {
    pub connections: AtomicU64,
    pub entries: AtomicU64,
    pub failed_writes: AtomicU64,
    /// Islands that it orders, those that it mirrors, those that it can't save, people and viewers.
    gauges: [AtomicI64; 5],
    counted: Mutex<Option<Instant>>,
}

/// One open island's share of the gauges, until it is dropped.
pub(super) struct Share(Arc<Stats>, [i64; 5]);

impl Share {
    pub(super) fn of(stats: &Arc<Stats>) -> Self {
        Self(stats.clone(), [0; 5])
    }

    pub(super) fn set(&mut self, now: [usize; 5]) {
        for ((gauge, was), now) in self.0.gauges.iter().zip(&mut self.1).zip(now) {
            gauge.fetch_add(now as i64 - std::mem::replace(was, now as i64), Relaxed);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set([0; 5]);
    }
}

impl Stats {
    /// Each with its name and meaning.
    pub fn gauges(&self) -> [(&'static str, &'static str, i64); 6] {
        let [ordered, mirrored, unsaved, people, viewers] =
            self.gauges.each_ref().map(|it| it.load(Relaxed));
        [
            ("worlds_ordered", "Open worlds that this reflector is in charge of", ordered),
            ("worlds_mirrored", "Open worlds that it follows on another", mirrored),
            ("worlds_not_saved", "Open worlds whose last write has failed", unsaved),
            ("people", "Those who take part", people),
            ("viewers", "Those who only watch", viewers),
            ("connections", "QUIC connections", self.connections.load(Relaxed) as i64),
        ]
    }

    /// What is wrong, if anything.
    pub fn ailment(&self) -> Option<&'static str> {
        if lock(&self.counted).is_some_and(|at| at.elapsed() > 5 * COUNT_EVERY) {
            return Some("The reflector's thread has stalled.");
        }
        (self.gauges[2].load(Relaxed) > 0).then_some("A world is not being saved.")
    }

    /// It runs on the reflector's own thread, so that a stall of that shows.
    pub(super) async fn keep(&self, connections: impl Fn() -> usize) {
        loop {
            self.connections.store(connections() as u64, Relaxed);
            *lock(&self.counted) = Some(Instant::now());
            tokio::time::sleep(COUNT_EVERY).await;
        }
    }
}
