//! How fast a member may send.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tulgey_teatime::protocol::Up;
use tulgey_teatime::{IslandId, PublicKey};

use super::lock;
use crate::Limits;

/// So much can be sent at once after a quiet while.
const BURST: Duration = Duration::from_secs(1);
/// These are small, and cost the reflector or every replica much.
const RELOAD: Duration = Duration::from_millis(250);
const GRANT: Duration = Duration::from_millis(10);

/// When all that a device has sent to an island will have been paid for.
#[derive(Default)]
pub(super) struct Meter(Mutex<Duration>);

impl Meter {
    /// How long to wait before taking this frame, of so many bytes.
    pub(super) fn charge(&self, up: &Up, bytes: usize, limits: &Limits, now: Duration) -> Duration {
        let least = match up {
            Up::Reload { .. } => RELOAD,
            Up::Invite(_) | Up::Grant { .. } => GRANT,
            _ => Duration::from_secs(1) / limits.max_message_rate,
        };
        let by_size = Duration::from_secs(bytes as u64) / 1024 / limits.max_kib_rate;
        let mut paid_at = lock(&self.0);
        *paid_at = now.max(*paid_at) + least.max(by_size);
        paid_at.saturating_sub(now + BURST)
    }
}

/// All of a member's connections share one meter, so that more of them or a new one gain nothing.
#[derive(Default)]
pub(super) struct Meters(Mutex<HashMap<(IslandId, PublicKey), Arc<Meter>>>);

impl Meters {
    /// It is to be held for as long as the connection lasts.
    pub(super) fn of(&self, island: IslandId, device: PublicKey, now: Duration) -> Arc<Meter> {
        let mut all = lock(&self.0);
        if all.len() == all.capacity() {
            all.retain(|_, meter| Arc::strong_count(meter) > 1 || *lock(&meter.0) > now);
        }
        all.entry((island, device)).or_default().clone()
    }

    pub(super) fn is_connected(&self, island: IslandId, device: PublicKey) -> bool {
        lock(&self.0).get(&(island, device)).is_some_and(|meter| Arc::strong_count(meter) > 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_a_seconds_worth_frames_wait_by_their_number_or_their_size() {
        let limits = Limits { max_message_rate: 100, max_kib_rate: 64, ..Limits::default() };
        let wait_ms = |count: usize, bytes| {
            let meter = Meter::default();
            let waits = (0..count).map(|_| meter.charge(&Up::Resent, bytes, &limits, BURST * 9));
            waits.max().unwrap().as_millis()
        };
        assert_eq!([wait_ms(100, 10), wait_ms(150, 10), wait_ms(3, 64 << 10)], [0, 500, 2000]);
    }
}
