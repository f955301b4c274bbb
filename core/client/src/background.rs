//! Keeps bulk traffic out of the way of messages, on the processor and on the network. The
//! reflector compiles this file too.

use std::any::Any;
use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use quinn::congestion::{Controller, ControllerFactory, CubicConfig};
use quinn_proto::RttEstimator;
use tokio::runtime::Handle;

/// What may be in flight on the shortest path. It fits a socket's usual buffer several times
/// over, so that a burst doesn't push out a message's packet.
const LEAST_WINDOW_BYTES: u64 = 48 << 10;
/// A longer path is given room for this rate.
const BYTES_PER_MICROSECOND: u64 = 60;
/// A queue longer than this, anywhere on the path, counts as congestion.
const TOLERATED_DELAY: Duration = Duration::from_millis(25);

/// Lowers this thread's priority, and that of the threads that it starts. The lowest priorities
/// would starve it beside a busy renderer.
pub(crate) fn give_way() {
    // Only here is it the thread's priority, and not the whole process's.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    {
        _ = rustix::process::setpriority_process(Some(rustix::thread::gettid()), 10);
    }
}

/// A runtime on a thread that gives way, which lasts until `until` is done.
pub(crate) fn start(
    name: &str,
    until: impl Future<Output = ()> + Send + 'static,
) -> io::Result<(Handle, JoinHandle<()>)> {
    let (give, given) = std::sync::mpsc::channel();
    // It is built over there because a runtime can't be dropped inside another.
    let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
        give_way();
        match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                _ = give.send(Ok(runtime.handle().clone()));
                runtime.block_on(until);
            }
            Err(error) => _ = give.send(Err(error)),
        }
    })?;
    Ok((given.recv().map_err(io::Error::other)??, thread))
}

/// Cubic, but in small bursts, and backing off as soon as a queue builds up.
pub(crate) struct Yielding;

impl ControllerFactory for Yielding {
    fn build(self: Arc<Self>, now: Instant, mtu: u16) -> Box<dyn Controller> {
        let cubic = Arc::new(CubicConfig::default()).build(now, mtu);
        Box::new(Capped { cubic, cap: LEAST_WINDOW_BYTES })
    }
}

struct Capped {
    cubic: Box<dyn Controller>,
    cap: u64,
}

impl Controller for Capped {
    fn on_ack(&mut self, now: Instant, sent: Instant, bytes: u64, idle: bool, rtt: &RttEstimator) {
        self.cap = LEAST_WINDOW_BYTES.max(rtt.min().as_micros() as u64 * BYTES_PER_MICROSECOND);
        // A path that is merely uneven, as Wi-Fi is, must still be left the least window.
        if rtt.get() > rtt.min() + TOLERATED_DELAY && self.cubic.window() > LEAST_WINDOW_BYTES {
            self.cubic.on_congestion_event(now, sent, false, 0);
        } else {
            self.cubic.on_ack(now, sent, bytes, idle || self.cubic.window() > self.cap, rtt);
        }
    }

    fn on_congestion_event(&mut self, now: Instant, sent: Instant, lasting: bool, lost: u64) {
        self.cubic.on_congestion_event(now, sent, lasting, lost);
    }

    fn on_mtu_update(&mut self, mtu: u16) {
        self.cubic.on_mtu_update(mtu);
    }

    fn window(&self) -> u64 {
        self.cubic.window().min(self.cap)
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
