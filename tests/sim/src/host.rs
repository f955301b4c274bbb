//! Drives the real sequencer and store as the reflector's server does.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use tulgey_reflector::parts::{ConnectionId, Keeper, Output, Sequencer, Store, Write};
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::*;

use crate::checks::{Checked, IslandClock};
use crate::disk::{FakeDisk, Health};
use crate::network::{Network, Packet, Site, Way, binding};
use crate::tally::Seen;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Kill,
    PowerCut,
}

/// A write takes time both before and after it touches the disk, and a crash may fall in either.
enum Writing {
    Queued(Write),
    Done(Result<(), String>),
}

struct Open {
    sequencer: Sequencer,
    store: Store<FakeDisk>,
    writing: Option<(Duration, Writing)>,
}

enum Connection {
    Greeting(Deframer),
    Joined(Deframer),
    Closed,
}

/// The connection on which the island is sent to another reflector.
pub(crate) const HEIR: ConnectionId = ConnectionId(u64::MAX);

pub(crate) struct Host {
    island: IslandId,
    site: Site,
    /// What has been sent on [`HEIR`].
    pub(crate) feed: Deframer,
    pub(crate) disk: FakeDisk,
    /// The longest that each half of a write takes.
    pub(crate) disk_delay: Duration,
    /// Whether the last checkpoint's write left another to fall back on, undamaged.
    pub(crate) has_spare_checkpoint: bool,
    /// The island is opened by its first connection.
    open: Option<Open>,
    connections: BTreeMap<ConnectionId, Connection>,
    pub(crate) clock: IslandClock,
}

impl Host {
    pub(crate) fn new(island: IslandId, site: Site, disk: FakeDisk) -> Self {
        Self {
            island,
            site,
            feed: Deframer::default(),
            disk,
            disk_delay: Duration::from_millis(3),
            has_spare_checkpoint: false,
            open: None,
            connections: BTreeMap::new(),
            clock: IslandClock::default(),
        }
    }

    pub(crate) fn crash(&mut self, ending: Ending, net: &mut Network) {
        log::info!("{:.3?}: the reflector ends by a {ending:?}", net.now);
        net.tally.note(if ending == Ending::Kill { Seen::Kill } else { Seen::PowerCut });
        if ending == Ending::PowerCut {
            self.disk.drive().cut_power();
        }
        self.disk.drive().fuse = None;
        self.open = None;
        self.connections.clear();
        net.answering[self.site] = false;
        net.cut_all(self.site);
    }

    /// Sends everyone away and finishes writing, as on Ctrl-C.
    pub(crate) fn stop(&mut self, net: &mut Network) -> Checked {
        net.tally.note(Seen::CleanStop);
        net.answering[self.site] = false;
        if let Some(open) = &mut self.open {
            open.sequencer.dismiss(net.now);
        }
        self.flush(net)?;
        net.cut_all(self.site);
        Ok(())
    }

    pub(crate) fn next_due(&self) -> Option<Duration> {
        let open = self.open.as_ref()?;
        let tick = open.sequencer.next_tick();
        Some(open.writing.as_ref().map_or(tick, |(at, _)| tick.min(*at)))
    }

    pub(crate) fn wake(&mut self, net: &mut Network) -> Checked {
        let Some(open) = &mut self.open else { return Ok(()) };
        match open.writing.take_if(|(at, _)| *at <= net.now) {
            Some((_, Writing::Queued(write))) => {
                let result = open.store.write(&write).map_err(|error| error.to_string());
                if let (Write::Checkpoint { upgrade, .. }, Ok(())) = (write, &result) {
                    net.tally.note(if upgrade { Seen::Upgrade } else { Seen::Checkpoint });
                    self.has_spare_checkpoint = true;
                }
                open.writing =
                    Some((net.now + net.random.up_to(self.disk_delay), Writing::Done(result)));
            }
            Some((_, Writing::Done(result))) => open.sequencer.written(result, net.now),
            None => open.sequencer.tick(net.now),
        }
        self.flush(net)
    }

    pub(crate) fn receive(
        &mut self,
        id: ConnectionId,
        packet: Packet,
        net: &mut Network,
    ) -> Checked {
        if let Err(farewell) = self.take(id, packet, net) {
            self.connections.insert(id, Connection::Closed);
            net.send(id, Way::Down, Packet::Close(farewell));
            if let Some(open) = &mut self.open {
                open.sequencer.disconnect(id, net.now);
            }
        }
        self.flush(net)
    }

    fn take(
        &mut self,
        id: ConnectionId,
        packet: Packet,
        net: &mut Network,
    ) -> Result<(), Farewell> {
        let malformed = |Malformed| Farewell::Malformed;
        let new = || Connection::Greeting(Deframer::default());
        match (self.connections.entry(id).or_insert_with(new), packet, &mut self.open) {
            (Connection::Closed, ..) => {}
            (_, Packet::Close(_), _) => return Err(Farewell::Retry),
            (Connection::Greeting(frames), Packet::Stream(bytes), _) => {
                frames.push(&bytes);
                match frames.pop(MAX_FRAME_BYTES).map_err(malformed)? {
                    Some(Request::Join(hello)) => {
                        let frames = std::mem::take(frames);
                        self.connections.insert(id, Connection::Joined(frames));
                        self.open(net)?.sequencer.connect(id, &hello, &binding(id), net.now);
                    }
                    Some(_) => return Err(Farewell::WrongLink),
                    None => {}
                }
            }
            (Connection::Joined(frames), Packet::Stream(bytes), Some(open)) => {
                frames.push(&bytes);
                while let Some(up) = frames.pop(MAX_FRAME_BYTES).map_err(malformed)? {
                    open.sequencer.receive(id, up, net.now);
                }
            }
            (Connection::Joined(_), Packet::Bulk(bytes), Some(open)) => {
                let mut frames = Deframer::default();
                frames.push(&bytes);
                let mut next = || frames.pop(MAX_BULK_BYTES).ok().flatten();
                let first = next().ok_or(Farewell::Malformed)?;
                for up in next().into_iter().chain([first]) {
                    open.sequencer.receive(id, up, net.now);
                }
            }
            (Connection::Joined(_), Packet::Datagram(bytes), Some(open)) => {
                open.sequencer.receive_datagram(id, &bytes, net.now);
            }
            _ => {}
        }
        Ok(())
    }

    /// Does something with the island, unless the reflector is down or doesn't have it.
    #[cfg(test)]
    pub(crate) fn with<T>(
        &mut self,
        net: &mut Network,
        work: impl FnOnce(&mut Sequencer) -> T,
    ) -> Option<T> {
        net.answering[self.site]
            .then(|| self.open(net).ok().map(|open| work(&mut open.sequencer)))?
    }

    /// Puts a folder that has arrived in the place of its own.
    #[cfg(test)]
    pub(crate) fn install(&mut self, disk: FakeDisk) {
        (self.disk, self.open) = (disk, None);
    }

    fn open(&mut self, net: &mut Network) -> Result<&mut Open, Farewell> {
        let open = match self.open.take() {
            Some(open) => open,
            None => {
                let (store, history) = Store::open(self.disk.clone())
                    .map_err(|error| Farewell::Storage(error.to_string()))?;
                let sequencer =
                    Sequencer::open(self.island, history, net.random.entropy(), net.now)
                        .map_err(|error| Farewell::Storage(error.to_string()))?;
                self.clock.epoch_begins();
                Open { sequencer, store, writing: None }
            }
        };
        Ok(self.open.insert(open))
    }

    pub(crate) fn flush(&mut self, net: &mut Network) -> Checked {
        if self.disk.drive().has_blown() {
            net.tally.note(Seen::CrashInStore);
            let ending = net.random.one_of([Ending::Kill, Ending::PowerCut]);
            self.crash(ending, net);
        }
        let Some(open) = &mut self.open else { return Ok(()) };
        if self.disk.drive().health != Health::Working || open.sequencer.trouble().is_some() {
            self.clock.excuse();
            net.disk_has_failed = true;
        }
        while let Some((to, output)) = open.sequencer.poll_output() {
            let mut send_datagram = |bytes: &Bytes, net: &mut Network| {
                if let Some(DatagramDown::Heartbeat(beat)) = decode(bytes) {
                    self.clock.tells(beat.time)?;
                }
                net.send(to, Way::Down, Packet::Datagram(bytes.clone()));
                Checked::Ok(())
            };
            match output {
                Output::Frame(bytes) if to == HEIR => self.feed.push(&bytes),
                _ if to == HEIR => {}
                Output::Frame(bytes) => net.send(to, Way::Down, Packet::Stream(bytes)),
                Output::Datagram(bytes) => send_datagram(&bytes, net)?,
                Output::Batch(frames, datagrams) => {
                    net.send(to, Way::Down, Packet::Stream(frames));
                    datagrams.iter().try_for_each(|bytes| send_datagram(bytes, net))?;
                }
                Output::Close(farewell) => {
                    self.connections.insert(to, Connection::Closed);
                    net.send(to, Way::Down, Packet::Close(farewell));
                }
            }
        }
        if let Some(write) = open.sequencer.poll_write(net.now) {
            open.writing =
                Some((net.now + net.random.up_to(self.disk_delay), Writing::Queued(write)));
        } else if !net.answering[self.site] && open.sequencer.is_at_rest() {
            self.open = None;
        }
        Ok(())
    }
}
