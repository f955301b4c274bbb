//! Decides when an island's output goes out. A packet costs about the same however full it is, so
//! under load it pays to wait a moment, and otherwise it doesn't. A large audience is served a few
//! at a time, so that those who take part never wait for all of it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::Instant;

use super::peer::Peer;
use crate::sequencer::{ConnectionId, Output};

const LONGEST_WAIT: Duration = Duration::from_millis(4);
/// From the first of these frames a second, a desktop's core is nearly full and they begin to wait.
/// At the second they wait the longest.
const OVERLOADED: [f32; 2] = [100e3, 200e3];
/// The same for poses and voice, which crowd a Wi-Fi long before they do a processor.
const CROWDED: [f32; 2] = [2e3, 8e3];
/// A mirror's viewers are batched anyway, and its cost here should not show.
const MIRRORS_WAIT: Duration = Duration::from_millis(50);
/// A larger frame is not copied, but shared by all whom it goes to.
const JOINED_BYTES: usize = 2048;
/// So many frames fill a packet, and a receiver keeps room for no more.
const KEPT_ROOM: usize = 16;
/// So many of an audience are sent their batch before anything else gets a turn.
const VIEWERS_AT_ONCE: usize = 16;
const MEASURED_OVER: Duration = Duration::from_millis(250);

/// Frames or datagrams: how many there have been lately, and how long that makes each wait.
#[derive(Default)]
struct Load {
    count: u32,
    wait: Duration,
}

impl Load {
    fn measure(&mut self, over: Duration, [least, most]: [f32; 2]) {
        let rate = std::mem::take(&mut self.count) as f32 / over.as_secs_f32();
        self.wait = LONGEST_WAIT.mul_f32(((rate - least) / (most - least)).clamp(0.0, 1.0));
    }
}

struct Receiver {
    peer: Peer,
    is_mirror: bool,
    /// Small frames are joined, as quinn goes through all of a stream's pieces for each packet.
    frames: Vec<Bytes>,
    datagrams: Vec<Bytes>,
    /// Those of the latest batch. The poses of one that has been overtaken are stale.
    batch: Option<Arc<[Bytes]>>,
    is_queued: bool,
}

impl Receiver {
    fn flush(&mut self) {
        self.is_queued = false;
        if self.frames.len() > 1 && self.batch.is_none() {
            self.peer.deliver(Output::Frame(self.frames.concat().into()));
            self.frames.clear();
        }
        self.frames.drain(..).for_each(|bytes| self.peer.deliver(Output::Frame(bytes)));
        self.frames.shrink_to(KEPT_ROOM);
        if let Some(datagrams) = self.batch.take() {
            self.peer.offer(&datagrams);
        }
        self.datagrams.drain(..).for_each(|bytes| self.peer.deliver(Output::Datagram(bytes)));
    }
}

/// All who have something waiting are sent it when the most urgent of that is due.
#[derive(Default)]
struct Queue {
    receivers: Vec<ConnectionId>,
    due: Option<Instant>,
}

pub(super) struct Outlet {
    peers: HashMap<ConnectionId, Receiver, foldhash::fast::RandomState>,
    /// For people, and for mirrors.
    queues: [Queue; 2],
    /// Those who have a batch waiting.
    audience: VecDeque<ConnectionId>,
    frames: Load,
    datagrams: Load,
    measured: Instant,
}

impl Outlet {
    pub(super) fn new() -> Self {
        let (peers, queues, audience, frames, datagrams) = Default::default();
        Self { peers, queues, audience, frames, datagrams, measured: Instant::now() }
    }

    pub(super) fn add(&mut self, id: ConnectionId, peer: Peer, is_mirror: bool) {
        let (frames, datagrams, batch, is_queued) = Default::default();
        self.peers.insert(id, Receiver { peer, is_mirror, frames, datagrams, batch, is_queued });
    }

    pub(super) fn remove(&mut self, id: ConnectionId) {
        self.peers.remove(&id);
    }

    /// When [`Outlet::send`] has to be called again, even with nothing new.
    pub(super) fn due(&self) -> Option<Instant> {
        self.queues.iter().filter_map(|queue| queue.due).min()
    }

    pub(super) fn send(&mut self, outputs: impl Iterator<Item = (ConnectionId, Output)>) {
        let now = Instant::now();
        if now >= self.measured + MEASURED_OVER {
            let over = now - std::mem::replace(&mut self.measured, now);
            self.frames.measure(over, OVERLOADED);
            self.datagrams.measure(over, CROWDED);
        }
        let mut waits = [Duration::MAX; 2];
        for (to, output) in outputs {
            let Some(receiver) = self.peers.get_mut(&to) else { continue };
            let load = match output {
                Output::Datagram(bytes) => {
                    receiver.datagrams.push(bytes);
                    &mut self.datagrams
                }
                Output::Frame(bytes) if bytes.len() <= JOINED_BYTES => {
                    receiver.frames.push(bytes);
                    &mut self.frames
                }
                Output::Batch(frames, datagrams) => {
                    receiver.frames.extend((!frames.is_empty()).then_some(frames));
                    if receiver.batch.replace(datagrams).is_none() {
                        self.audience.push_back(to);
                    }
                    continue;
                }
                other => {
                    receiver.flush();
                    receiver.peer.deliver(other);
                    continue;
                }
            };
            load.count += 1;
            let index = usize::from(receiver.is_mirror);
            waits[index] =
                waits[index].min(if receiver.is_mirror { MIRRORS_WAIT } else { load.wait });
            if !std::mem::replace(&mut receiver.is_queued, true) {
                self.queues[index].receivers.push(to);
            }
        }
        for (queue, wait) in self.queues.iter_mut().zip(waits) {
            queue.due = queue.due.into_iter().chain(now.checked_add(wait)).min();
            if queue.due.take_if(|due| *due <= now).is_some() {
                for to in queue.receivers.drain(..) {
                    self.peers.get_mut(&to).map(Receiver::flush);
                }
            }
        }
    }

    pub(super) fn has_audience_waiting(&self) -> bool {
        !self.audience.is_empty()
    }

    pub(super) fn serve_some_of_audience(&mut self) {
        for to in self.audience.drain(..self.audience.len().min(VIEWERS_AT_ONCE)) {
            self.peers.get_mut(&to).map(Receiver::flush);
        }
    }

    pub(super) fn tell_all(&self, output: &Output) {
        self.peers.values().for_each(|it| it.peer.deliver(output.clone()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_wait_only_under_load_and_never_over_four_milliseconds() {
        let wait_ms = |people: u32| {
            let mut load = Load { count: people * people * 20, ..Load::default() };
            load.measure(Duration::from_secs(1), OVERLOADED);
            (load.wait.as_secs_f32() * 1000.0).round()
        };
        assert_eq!([2, 64, 87, 128, 256].map(wait_ms), [0.0, 0.0, 2.0, 4.0, 4.0]);
    }
}
