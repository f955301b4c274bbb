//! The fake clock, and connections that behave as QUIC's do on a bad network.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use tulgey_reflector::parts::ConnectionId;
use tulgey_teatime::protocol::{Binding, Farewell, IDLE_TIMEOUT, Lane};

use crate::model::Author;
use crate::random::Random;
use crate::tally::{Seen, Tally};

#[derive(Clone, Copy)]
pub(crate) enum Way {
    Up,
    Down,
}

pub(crate) enum Packet {
    Stream(Bytes),
    Bulk(Bytes),
    Datagram(Bytes),
    Close(Farewell),
}

impl Packet {
    pub(crate) fn on(lane: Lane, bytes: Bytes) -> Self {
        match lane {
            Lane::Ordered => Self::Stream(bytes),
            Lane::Bulk => Self::Bulk(bytes),
            Lane::Datagram => Self::Datagram(bytes),
        }
    }
}

pub(crate) enum Due {
    Packet(ConnectionId, Way, Packet),
    PartyTick(Author),
}

/// The way between one party and the reflector.
#[derive(Clone, Default)]
pub(crate) struct Path {
    pub(crate) latency: Duration,
    pub(crate) jitter: Duration,
    pub(crate) loss_percent: usize,
    /// Until then datagrams are lost, and streams wait.
    pub(crate) blocked_until: Duration,
    /// Stands in for a faulty peer, since QUIC would let no damage through.
    pub(crate) mutated_percent: usize,
}

/// Which reflector: 0 has the island at first, and 1 is the one that it can be moved to.
pub(crate) type Site = usize;

struct Wire {
    party: Author,
    site: Site,
    cut: bool,
    /// When the last stream bytes and the last datagram arrive, for each way.
    stream_due: [Duration; 2],
    datagram_due: [Duration; 2],
    /// How often the stream has been written to, for each way.
    writes: [u32; 2],
}

pub(crate) struct Network {
    pub(crate) now: Duration,
    pub(crate) random: Random,
    pub(crate) tally: Tally,
    pub(crate) paths: Vec<Path>,
    /// Whether each reflector is there to be dialled.
    pub(crate) answering: [bool; 2],
    /// Whether the disk has ever been full or failing, which lets island time go back.
    pub(crate) disk_has_failed: bool,
    wires: Vec<Wire>,
    agenda: BTreeMap<(Duration, u64), Due>,
    scheduled: u64,
}

pub(crate) fn binding(id: ConnectionId) -> Binding {
    std::array::from_fn(|index| id.0.to_le_bytes()[index % 8])
}

impl Network {
    pub(crate) fn new(random: Random) -> Self {
        Self {
            now: Duration::ZERO,
            random,
            tally: Tally::default(),
            paths: Vec::new(),
            answering: [true; 2],
            disk_has_failed: false,
            wires: Vec::new(),
            agenda: BTreeMap::new(),
            scheduled: 0,
        }
    }

    pub(crate) fn schedule(&mut self, at: Duration, due: Due) {
        self.scheduled += 1;
        self.agenda.insert((at, self.scheduled), due);
    }

    /// Moves the clock to the next thing that is due, or else to `limit`.
    pub(crate) fn advance(&mut self, limit: Duration) -> Option<Due> {
        while let Some(first) = self.agenda.first_entry().filter(|first| first.key().0 <= limit) {
            let ((at, _), due) = first.remove_entry();
            self.now = at;
            match due {
                Due::Packet(_, _, Packet::Close(_)) | Due::PartyTick(_) => return Some(due),
                Due::Packet(id, ..) if !self.wires[id.0 as usize].cut => return Some(due),
                Due::Packet(..) => {}
            }
        }
        self.now = self.now.max(limit);
        None
    }

    pub(crate) fn party(&self, id: ConnectionId) -> Author {
        self.wires[id.0 as usize].party
    }

    pub(crate) fn site(&self, id: ConnectionId) -> Site {
        self.wires[id.0 as usize].site
    }

    pub(crate) fn dial(&mut self, party: Author, site: Site) -> Option<ConnectionId> {
        (self.answering[site] && self.now >= self.paths[party].blocked_until).then(|| {
            let (stream_due, datagram_due, writes) = Default::default();
            self.wires.push(Wire { party, site, cut: false, stream_due, datagram_due, writes });
            ConnectionId(self.wires.len() as u64 - 1)
        })
    }

    pub(crate) fn send(&mut self, id: ConnectionId, way: Way, packet: Packet) {
        let wire = &mut self.wires[id.0 as usize];
        let path = self.paths[wire.party].clone();
        if wire.cut {
            return;
        }
        let (lost, blocked) =
            (self.random.percent(path.loss_percent), self.now < path.blocked_until);
        let mut at =
            self.now.max(path.blocked_until) + path.latency + self.random.up_to(path.jitter);
        match packet {
            Packet::Datagram(_) if lost || blocked => return self.tally.note(Seen::DatagramLost),
            Packet::Datagram(_) => {
                if at < std::mem::replace(&mut wire.datagram_due[way as usize], at) {
                    self.tally.note(Seen::DatagramReordered);
                }
            }
            // A closing frame overtakes what the streams still hold, and is sent only once.
            Packet::Close(_) if lost || blocked => return self.cut(id, &[]),
            Packet::Close(_) => {}
            Packet::Stream(_) | Packet::Bulk(_) if lost => {
                at += 3 * path.latency + self.random.millis(10..200);
                self.tally.note(Seen::StreamDelayed);
            }
            Packet::Stream(_) | Packet::Bulk(_) => {}
        }
        let packet = if self.random.percent(path.mutated_percent) {
            mutate(packet, &mut self.random)
        } else {
            packet
        };
        let Packet::Stream(mut bytes) = packet else {
            return self.schedule(at, Due::Packet(id, way, packet));
        };
        wire.writes[way as usize] += 1;
        at = at.max(wire.stream_due[way as usize]);
        let rest = self.random.percent(20).then(|| bytes.split_off(self.random.below(bytes.len())));
        let rest_at = if rest.is_some() { at + self.random.up_to(path.jitter) } else { at };
        wire.stream_due[way as usize] = rest_at;
        self.schedule(at, Due::Packet(id, way, Packet::Stream(bytes)));
        if let Some(rest) = rest {
            self.schedule(rest_at, Due::Packet(id, way, Packet::Stream(rest)));
        }
    }

    #[cfg(test)]
    pub(crate) fn writes(&self, id: ConnectionId, way: Way) -> u32 {
        self.wires[id.0 as usize].writes[way as usize]
    }

    /// Loses all that is on its way. Only the ends that are `told` learn of it before a timeout.
    pub(crate) fn cut(&mut self, id: ConnectionId, told: &[Way]) {
        self.wires[id.0 as usize].cut = true;
        let ending = |way| Due::Packet(id, way, Packet::Close(Farewell::Retry));
        for way in told {
            let at = self.now + self.random.millis(1..100);
            self.schedule(at, ending(*way));
        }
        self.schedule(self.now + IDLE_TIMEOUT, ending(Way::Up));
    }

    /// The reflector has died. Some of its clients are reset, and the others hear only silence.
    pub(crate) fn cut_all(&mut self, site: Site) {
        for id in 0..self.wires.len() {
            if !self.wires[id].cut && self.wires[id].site == site {
                let told: &[Way] = if self.random.percent(50) { &[Way::Down] } else { &[] };
                self.cut(ConnectionId(id as u64), told);
            }
        }
    }
}

/// A frame keeps a true length, or most mutations would only make its reader wait.
fn mutate(packet: Packet, random: &mut Random) -> Packet {
    let mut mutated = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        random.mutate(&mut bytes);
        bytes
    };
    let framed = |body: Vec<u8>| [&(body.len() as u32).to_le_bytes()[..], &body].concat().into();
    match packet {
        Packet::Stream(bytes) => Packet::Stream(framed(mutated(&bytes[4..]))),
        Packet::Bulk(bytes) => Packet::Bulk(framed(mutated(&bytes[4..]))),
        Packet::Datagram(bytes) => Packet::Datagram(mutated(&bytes).into()),
        Packet::Close(_) => packet,
    }
}
