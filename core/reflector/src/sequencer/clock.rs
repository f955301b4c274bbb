//! Island time. It is reserved ahead on the disk, so that it never goes back after a crash.

use std::time::Duration;

use tulgey_teatime::Time;

/// After a crash, island time jumps ahead by at most this. It is renewed when half is used.
const RESERVE: Duration = Duration::from_secs(10);

pub(super) struct Clock {
    time: Time,
    /// What the disk is known to say, whatever becomes of the write in progress.
    reserved: Time,
}

impl Clock {
    pub(super) fn new(time: Time) -> Self {
        Self { time, reserved: time }
    }

    pub(super) fn time(&self) -> Time {
        self.time
    }

    /// With a `failing` disk time runs on unreserved, so that people can still work. A replica
    /// that has seen a time which a crash then takes back has to reload.
    pub(super) fn run(&mut self, elapsed: Duration, failing: bool) {
        let limit = if failing { Time::from_micros(u64::MAX) } else { self.reserved };
        self.time = (self.time + elapsed).min(limit).max(self.time);
    }

    /// For a mirror, whose time is what it is told.
    pub(super) fn follow(&mut self, time: Time) {
        self.time = self.time.max(time);
    }

    /// Whether the disk must be told, even if there is no entry to write.
    pub(super) fn needs_writing(&self, running: bool) -> bool {
        if running { self.time + RESERVE / 2 > self.reserved } else { self.time != self.reserved }
    }

    /// The reservation for a write that is about to start. A clock that stands gives its own back.
    pub(super) fn reserve(&mut self, running: bool) -> Time {
        let wanted = if running { self.time + RESERVE } else { self.time };
        self.reserved = self.reserved.min(wanted);
        wanted
    }

    pub(super) fn written(&mut self, reserved: Time) {
        self.reserved = reserved;
    }
}
