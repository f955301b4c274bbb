//! How much each kind of connection may have in flight. The reflector compiles this file too.

use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory, CubicConfig};
use quinn_proto::RttEstimator;

/// What bulk traffic may have in flight on the shortest path. It fits a socket's usual buffer
/// several times over, so that a burst doesn't push out a message's packet.
const BULK_WINDOW_BYTES: u64 = 48 << 10;
/// A longer path is given room for this rate.
const BYTES_PER_MICROSECOND: u64 = 60;
/// A queue longer than this, anywhere on the path, counts as congestion.
const TOLERATED_DELAY: Duration = Duration::from_millis(25);
/// About QUIC's first window. Cubic never grows while an application sends little, so a Wi-Fi's
/// stray losses would shrink it to two packets, and messages would wait for acknowledgements.
const PROMPT_WINDOW_BYTES: u64 = 16 << 10;

/// What a connection is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Traffic {
    Prompt,
    /// Assets and casts. They go in small bursts, and back off as soon as a queue builds up.
    Side,
}

impl ControllerFactory for Traffic {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        let cubic = Arc::new(CubicConfig::default()).build(now, mtu);
        Box::new(Bounded { cubic, cap: (*self == Self::Side).then_some(BULK_WINDOW_BYTES) })
    }
}

/// Cubic, with a cap for bulk traffic and otherwise a floor.
struct Bounded {
    cubic: Box<dyn Controller>,
    cap: Option<u64>,
}

impl Controller for Bounded {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, idle: bool, rtt: &RttEstimator) {
        let Some(cap) = &mut self.cap else {
            return self.cubic.on_ack(now, sent, bytes, idle, rtt);
        };
        *cap = BULK_WINDOW_BYTES.max(rtt.min().as_micros() as u64 * BYTES_PER_MICROSECOND);
        // A path that is merely uneven, as Wi-Fi is, must still be left the least window.
        if rtt.get() > rtt.min() + TOLERATED_DELAY && self.cubic.window() > BULK_WINDOW_BYTES {
            self.cubic.on_congestion_event(now, sent, false, 0);
        } else {
            self.cubic.on_ack(now, sent, bytes, idle || self.cubic.window() > *cap, rtt);
        }
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, lasting: bool, lost: u64) {
        self.cubic.on_congestion_event(now, sent, lasting, lost);
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.cubic.on_mtu_update(mtu);
    }

    fn window(&self) -> u64 {
        let window = self.cubic.window();
        self.cap.map_or(window.max(PROMPT_WINDOW_BYTES), |cap| window.min(cap))
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(Self { cubic: self.cubic.clone_box(), cap: self.cap })
    }

    fn initial_window(&self) -> u64 {
        self.cubic.initial_window()
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
