//! What is said on a side connection. `docs/protocol.md` tells how these are used.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use crate::trust::{KeyPair, Sealed};
use crate::wire::{Binding, Proof};
use crate::{IslandId, Sender};

/// A side connection's first connection id starts with this, so that the reflector can give it to
/// another thread before the handshake.
pub const SIDE_MARK: &[u8] = b"tgy-side";
/// A side connection costs nothing to make again, and a dead one keeps its assets and casts.
pub const SIDE_IDLE_TIMEOUT: Duration = Duration::from_secs(20);
pub const MAX_SIDE_FRAME_BYTES: usize = CHUNK_BYTES + 1024;

pub const MAX_ASSET_BYTES: u64 = 512 << 20;
pub const MAX_ISLAND_ASSET_BYTES: u64 = 16 << 30;
pub const MAX_ISLAND_ASSETS: usize = 100_000;
/// What is stored depends on this.
pub const CHUNK_BYTES: usize = 64 << 10;
/// A sealed chunk is longer by its key's number, its nonce and its tag.
pub const CHUNK_SEAL_BYTES: usize = 4 + 24 + 16;

/// What a reflector knows an asset by: a keyed hash of its [`crate::AssetHash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AssetName(pub [u8; 32]);

impl AssetName {
    pub fn from_hex(text: &str) -> Option<Self> {
        HEXLOWER.decode(text.as_bytes()).ok()?.try_into().ok().map(Self)
    }
}

impl fmt::Display for AssetName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        HEXLOWER.encode_write(&self.0, f)
    }
}

/// An asset's length before sealing, which is within the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct AssetSize(u64);

impl TryFrom<u64> for AssetSize {
    type Error = &'static str;

    fn try_from(bytes: u64) -> Result<Self, Self::Error> {
        if bytes <= MAX_ASSET_BYTES { Ok(Self(bytes)) } else { Err("over the limit") }
    }
}

impl From<AssetSize> for u64 {
    fn from(size: AssetSize) -> Self {
        size.0
    }
}

impl AssetSize {
    /// Even an empty asset has one, whose seal vouches for the size.
    pub fn chunks(self) -> u32 {
        self.0.div_ceil(CHUNK_BYTES as u64).max(1) as u32
    }

    /// The bytes that a chunk holds.
    pub fn span(self, index: u32) -> Range<usize> {
        let edge = |index: u64| (index * CHUNK_BYTES as u64).min(self.0) as usize;
        edge(index.into())..edge(u64::from(index) + 1)
    }

    pub fn sealed_length(self, index: u32) -> usize {
        self.span(index).len() + CHUNK_SEAL_BYTES
    }
}

/// Opens a side connection for a sender that has joined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SideHello {
    pub island: IslandId,
    device: Proof,
    run: [u8; 16],
}

impl SideHello {
    pub fn new(island: IslandId, device: &KeyPair, sender: Sender, binding: &Binding) -> Self {
        Self { island, device: Proof::new(device, binding), run: sender.run }
    }

    pub fn sender(&self, binding: &Binding) -> Option<Sender> {
        Some(Sender::new(self.device.proven(binding)?, self.run))
    }
}

/// Names a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CastId {
    pub caster: Sender,
    pub channel: u64,
}

/// From a client. Each stream begins with one of the first four.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SideUp {
    Put { name: AssetName, size: AssetSize },
    Get { name: AssetName, from: u32 },
    Cast { channel: u64 },
    Watch(CastId),
    Chunk(Bytes),
    Part { slot: u32, sealed: Sealed },
    Reply(Sealed),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SideDown {
    /// The connection, the cast or the watching has begun.
    Ready,
    /// Send the chunks from this one on.
    SendFrom(u32),
    /// The whole asset is on the disk.
    Stored,
    /// The chunks that were asked for follow.
    Size(AssetSize),
    Chunk(Bytes),
    Part {
        slot: u32,
        sealed: Sealed,
    },
    Reply {
        from: Sender,
        sealed: Sealed,
    },
    /// There is no such asset or cast now, or no more of it. Ask again.
    Absent,
    /// Someone else is sending this asset. Ask again.
    Busy,
    /// The stored asset fails its checksums. It may be put again.
    Damaged,
    /// Why the disk doesn't work.
    Trouble(String),
    Forbidden,
    /// The island has as many assets or casts as it may.
    Full,
}
