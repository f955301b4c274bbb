//! Times the stages of a frame on its own thread.

use std::fmt;
use std::time::Duration;

#[derive(Clone, Copy)]
pub(crate) enum Stage {
    Input,
    Lobby,
    View,
    Sound,
    Draw,
}

const NAMES: [&str; 5] = ["input", "lobby", "view", "sound", "draw"];

#[cfg(any(target_os = "linux", target_os = "android"))]
fn clock() -> Duration {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// Here it includes any wait for the display.
#[cfg(not(any(target_os = "linux", target_os = "android")))]
fn clock() -> Duration {
    static START: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed()
}

#[derive(Default)]
pub(crate) struct Stopwatch {
    last: Duration,
    stages: [Duration; NAMES.len()],
    /// The thread's count at the start, and at the last lap.
    allocations: [u64; 2],
}

impl Stopwatch {
    pub(crate) fn start(&mut self) {
        *self = Self {
            last: clock(),
            allocations: [tulgey_fence::allocations(); 2],
            ..Self::default()
        };
    }

    /// That stage has just ended.
    pub(crate) fn lap(&mut self, stage: Stage) {
        let now = clock();
        self.stages[stage as usize] += now.saturating_sub(std::mem::replace(&mut self.last, now));
        self.allocations[1] = tulgey_fence::allocations();
    }

    pub(crate) fn total(&self) -> Duration {
        self.stages.iter().sum()
    }
}

impl fmt::Display for Stopwatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} us", self.total().as_micros())?;
        NAMES
            .iter()
            .zip(self.stages)
            .try_for_each(|(name, spent)| write!(f, ", {name} {}", spent.as_micros()))?;
        write!(f, ", allocations {}", self.allocations[1] - self.allocations[0])
    }
}
