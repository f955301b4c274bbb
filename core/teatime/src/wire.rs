//! The wire format. `docs/protocol.md` tells how these are used.

use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ids::{Counter, EpochId, Seat, Seq};
use crate::journal::Entry;
use crate::knock::{DoorDown, DoorUp, Ring};
use crate::link::Reach;
use crate::moving::{Hindrance, MoveId, Order};
use crate::side::{AssetName, SideHello};
use crate::trust::{Blob, Grant, KeyPair, Lapse, Sealed, Signature};
use crate::{IslandId, Model, PublicKey, Sender, Time};

pub const ALPN: &[u8] = b"tulgey";
pub const DEFAULT_PORT: u16 = 4747;
pub const PROTOCOL_VERSION: u16 = 2;
/// A client's first bytes, in every version: the magic, then the protocol version.
pub const HEADER: [u8; 8] = {
    let [low, high] = PROTOCOL_VERSION.to_le_bytes();
    [b't', b'u', b'l', b'g', b'e', b'y', low, high]
};
/// A client of this version is still served, where there is nothing that it can't read.
pub const FIRST_HEADER: [u8; 8] = *b"tulgey\x01\0";
/// The label under which both ends export a secret from their TLS session. Proofs sign it.
pub const BINDING_LABEL: &[u8] = b"EXPORTER-tulgey-binding";
pub type Binding = [u8; 32];

/// A quiet connection is kept this long, so that taking the headset off doesn't end a visit.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(90);
pub const MAX_MESSAGE_BYTES: usize = 256 << 10;
/// With its framing and seal this stays under 1,100 bytes, and so fits any path's first packets.
pub const MAX_PRESENCE_BYTES: usize = 1050;
pub const MAX_DATAGRAM_BYTES: usize = 1100;
/// The largest frame that a client may send, other than a checkpoint.
pub const MAX_FRAME_BYTES: usize = MAX_MESSAGE_BYTES + 1024;
/// The largest frame that holds a checkpoint, compressed and sealed.
pub const MAX_BULK_BYTES: usize = 128 << 20;
/// The largest frame that holds a removal: a key for each of 20,000 devices and invites.
pub const MAX_REMOVAL_BYTES: usize = 2 << 20;
pub const FASTEST_BEAT: Duration = Duration::from_micros(16_667);
pub const SLOWEST_BEAT: Duration = Duration::from_millis(250);

/// The rules that an island runs by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Simulation {
    pub model: String,
    pub version: u32,
}

impl Simulation {
    pub fn of<M: Model>() -> Self {
        Self { model: M::NAME.to_owned(), version: M::VERSION }
    }
}

/// Shows that this connection's client holds a key, and is worthless on any other connection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Proof {
    key: PublicKey,
    signature: Signature,
}

impl Proof {
    const SIGNED_AS: &str = "tulgey 1 connection";

    pub fn new(key: &KeyPair, binding: &Binding) -> Self {
        Self { key: key.public(), signature: key.sign(Self::SIGNED_AS, binding) }
    }

    /// What an invite's key signs in place of a connection's secret, to show that its maker has it.
    pub fn of_invite(island: IslandId) -> Binding {
        blake3::derive_key("tulgey 2 invite", &island.0)
    }

    pub fn proven(&self, binding: &Binding) -> Option<PublicKey> {
        self.key.verifies(Self::SIGNED_AS, binding, &self.signature).then_some(self.key)
    }
}

/// A client's first frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    Join(Box<Hello>),
    /// Proves the secret of the reflector's link. The next frame is a [`Genesis`].
    Found(Proof),
    /// Asks which islands are listed.
    Look,
    /// `proof` is of the ring's device.
    Knock {
        island: IslandId,
        ring: Ring,
        proof: Proof,
    },
    Side(SideHello),
    /// From a reflector, which then sends the island. Once it `is_final`, that one has let go.
    Offer {
        order: Box<Order>,
        is_final: bool,
    },
    /// From an editor. The next frame is a [`Salvage`](crate::moving::Salvage).
    Adopt(Box<Order>),
    /// From a reflector that has the same identity, to be sent an island and all that follows.
    Follow {
        island: IslandId,
        kin: Proof,
    },
    /// From such a reflector, for a client whose connection it passes on. That one's request is next.
    Pass {
        kin: Proof,
        binding: Binding,
        from: std::net::IpAddr,
        /// It is a knock, by a device that watches the island there.
        is_inside: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hello {
    pub simulation: Simulation,
    pub island: IslandId,
    pub device: Proof,
    pub run: [u8; 16],
    pub invite: Proof,
    pub watching: bool,
}

impl Hello {
    pub fn sender(&self, binding: &Binding) -> Option<Sender> {
        Some(Sender::new(self.device.proven(binding)?, self.run))
    }
}

/// A new island.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genesis {
    pub simulation: Simulation,
    pub island: IslandId,
    pub time: Time,
    pub grants: Vec<Grant>,
    pub checkpoint: Checkpoint,
}

/// A snapshot and a document of the same instant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub at: Seq,
    pub snapshot: Blob,
    pub document: Blob,
}

/// How far a replica has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub epoch: EpochId,
    pub seq: Seq,
    pub time: Time,
}

/// An instant at which replicas compare themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Point {
    /// The digest, at a whole second.
    Second(Time),
    /// The whole snapshot.
    Marker(Seq),
}

pub type Comparable = [u8; 16];

/// From a client, on its stream.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    /// Answers [`Down::Roster`]. The client no longer holds any message up to `saved`.
    Enter {
        admit: Option<Box<Grant>>,
        resume: Option<Position>,
        saved: Counter,
    },
    /// `was` is the number that a resent message had in a journal that has lost it.
    Message {
        sealed: Sealed,
        was: Option<Seq>,
    },
    /// Everything that was sent on earlier connections has been sent again.
    Resent,
    Report {
        at: Point,
        hash: Comparable,
    },
    /// Asks for a [`Down::Start`] from a checkpoint, other than one that proved `unreadable`.
    Reload {
        unreadable: Option<Seq>,
    },
    /// Asks for a checkpoint whose marker comes `after` an entry. One under way will do.
    AskCheckpoint {
        after: Seq,
    },
    /// Travels on a stream of its own, so that it holds up no message.
    Checkpoint(Box<Checkpoint>),
    Door(DoorUp),
    /// The assets that a checkpoint names. It follows that on its stream, where a reflector that
    /// knows nothing of assets doesn't look.
    Needs {
        at: Seq,
        assets: Vec<AssetName>,
    },
    /// From a client of version 1, which has to be an editor: an invite that it has signed.
    Invite(Box<Grant>),
    /// A grant that this device has signed. A removal hands out a key, so it holds only if the journal still
    /// has as many grants as it was made `after`. It may be large, and travels on a stream of its own.
    Grant {
        grant: Box<Grant>,
        after: u32,
        /// For an invite, by its own key. Otherwise someone's device could be named as one, and barred.
        consent: Option<Proof>,
    },
    Move(Box<Order>),
}

/// From the reflector, on the client's stream.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Down {
    Entry(Entry),
    Roster(Vec<Grant>),
    /// The entries after `from` follow. `accepted` is this sender's last message in the journal,
    /// and `grants` are those given since the roster was sent.
    Start {
        from: Source,
        head: Heartbeat,
        accepted: Counter,
        grants: Vec<Grant>,
    },
    /// This sender's messages up to here are on the disk.
    Saved(Counter),
    /// Why the disk takes no writes, or that it does again.
    Trouble(Option<String>),
    /// This replica's hash was not everyone's, so it must reload. Unless it was `outvoted`, nobody
    /// knows yet who is wrong.
    Replay {
        outvoted: bool,
    },
    /// The hash that the others agreed on, for a replica that didn't vote to check itself against.
    Verdict {
        at: Point,
        agreed: Comparable,
    },
    Upload(Seq),
    /// A checkpoint is on the disk. Editors are never started from a `provisional` one.
    Checkpointed {
        at: Heartbeat,
        provisional: bool,
    },
    Door(DoorDown),
    NotMoved(MoveId, Hindrance),
    /// The addresses of other reflectors that have this one's identity, and would carry on for it.
    Fleet(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    Resume,
    Snapshot(Seq, Blob),
    /// The island ran by older rules, and this client is to upgrade it.
    Document(Seq, Blob),
}

/// Time has reached `time`, and the last entry was `seq`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Heartbeat {
    pub seq: Seq,
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DatagramUp {
    /// Asks for heartbeats at this interval, and shows that the client is alive.
    Pace {
        interval_us: u32,
    },
    Presence(Sealed),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DatagramDown {
    Heartbeat(Heartbeat),
    Presence(Seat, Sealed),
}

/// Why the reflector closed a connection: the reason in QUIC's closing frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Farewell {
    /// The reflector's protocol version. This variant stays first in every version.
    OtherProtocol(u16),
    /// Connect again: the reflector is stopping, or has dropped or upgraded something.
    Retry,
    /// The new island is on the disk.
    Founded,
    Malformed,
    UnknownIsland,
    NotInvited,
    WrongLink,
    /// The island runs by other rules, and this client may not upgrade it now.
    OtherSimulation(Simulation),
    Full,
    Storage(String),
    /// The client could read none of the checkpoints.
    Unreadable,
    Deleted,
    /// No island of that id is listed, whether or not there is one.
    Unlisted,
    TooManyKnocks,
    /// The knock was declined, or has lasted as long as it may.
    NotAdmitted,
    /// The device has been removed, or it is new and its invite no longer works.
    Ended(Lapse),
    /// One of the reflector's limits, by the name of its flag.
    Limit(String),
    /// The island is there now.
    Moved(Reach),
    /// This reflector is in charge of another history of the island that is offered.
    Occupied,
}

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a type that postcard can write")
}

/// Adds it to `buffer`.
pub fn encode_into<T: Serialize>(value: &T, buffer: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, buffer).expect("a type that postcard can write")
}

/// Nothing, unless `bytes` are exactly one `T`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::take_from_bytes(bytes)
        .ok()
        .filter(|(_, rest)| rest.is_empty())
        .map(|(value, _)| value)
}

/// `value` with its length before it, as four little-endian bytes.
pub fn frame<T: Serialize>(value: &T) -> Bytes {
    let mut bytes = encode_into(value, vec![0; 4]);
    let length = u32::try_from(bytes.len() - 4).unwrap_or(u32::MAX);
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes.into()
}

/// Cuts a stream into frames. It holds only what has arrived, whatever length a frame claims.
#[derive(Default)]
pub struct Deframer(BytesMut);

/// A frame is over its limit or not of its type.
#[derive(Debug, PartialEq, Eq)]
pub struct Malformed;

impl Deframer {
    pub fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn pop<T: DeserializeOwned>(&mut self, limit: usize) -> Result<Option<T>, Malformed> {
        let Some(length) = self.0.first_chunk() else { return Ok(None) };
        let length = u32::from_le_bytes(*length) as usize;
        if length > limit {
            return Err(Malformed);
        }
        let Some(body) = self.0.get(4..4 + length) else { return Ok(None) };
        let value = decode(body).ok_or(Malformed)?;
        self.0.advance(4 + length);
        if length > MAX_FRAME_BYTES {
            // Don't keep a checkpoint's room for the rest of the connection.
            self.0 = BytesMut::from(&self.0[..]);
        }
        Ok(Some(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_survive_being_cut_anywhere() {
        let sent = [Up::Resent, Up::Report { at: Point::Marker(Seq(300)), hash: [7; 16] }];
        let (mut deframer, mut received) = (Deframer::default(), Vec::<Up>::new());
        for byte in sent.iter().flat_map(frame) {
            deframer.push(&[byte]);
            received.extend(deframer.pop::<Up>(100).unwrap());
        }
        assert_eq!(received, sent);
    }

    #[test]
    fn a_frame_over_the_limit_is_refused_by_its_length_alone() {
        let mut deframer = Deframer::default();
        deframer.push(&101_u32.to_le_bytes());
        assert_eq!(deframer.pop::<Up>(100), Err(Malformed));
    }
}
