//! A rate limit.

use std::time::Duration;

/// Allows a burst, and then one more for each interval that passes.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    burst: u32,
    interval: Duration,
    /// When all that has been spent will have come back.
    whole_at: Duration,
}

impl Allowance {
    pub const fn new(burst: u32, interval: Duration) -> Self {
        Self { burst, interval, whole_at: Duration::ZERO }
    }

    /// What is left after one more, if one more is allowed.
    pub fn spent(self, now: Duration) -> Option<Self> {
        let whole_at = self.whole_at.max(now) + self.interval;
        (whole_at <= now + self.interval * self.burst).then_some(Self { whole_at, ..self })
    }

    /// Whether it is as good as new.
    pub fn is_whole(&self, now: Duration) -> bool {
        self.whole_at <= now
    }
}
