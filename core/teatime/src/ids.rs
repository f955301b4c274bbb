//! Times, numbers and names.

use std::fmt;
use std::ops::Add;
use std::time::Duration;

use data_encoding::HEXLOWER;
use serde::{Deserialize, Serialize};

use crate::PublicKey;

macro_rules! plain {
    ($($(#[$doc:meta])* $name:ident($inner:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name(#[doc(hidden)] pub $inner);
    )*};
}

plain! {
    /// An instant on an island's own clock, which stands still while nobody is there.
    Time(u64);
    /// An entry's number in an island's journal.
    Seq(u64);
    /// A message's number among its sender's messages, from 1.
    Counter(u64);
    /// The short name of a sender from its arrival to its departure.
    Seat(u32);
    /// One reflector's unbroken run of an island.
    EpochId([u8; 16]);
    /// An island's name on any reflector: a hash of its founder's key and a salt.
    IslandId([u8; 16]);
    /// A hash of a [`Sender`].
    SenderId([u8; 16]);
}

impl Time {
    /// The time `micros` microseconds after the island began.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    /// Microseconds since the island began.
    pub const fn as_micros(self) -> u64 {
        self.0
    }

    /// How long after `earlier` this is, or zero.
    pub const fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(self.0.saturating_sub(earlier.0))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0.saturating_add(u64::try_from(span.as_micros()).unwrap_or(u64::MAX)))
    }
}

impl Seq {
    #[doc(hidden)]
    pub const fn next(self) -> Self {
        Self(self.0.wrapping_add(1))
    }
}

impl IslandId {
    #[doc(hidden)]
    pub fn from_hex(text: &str) -> Option<Self> {
        from_hex(text).map(Self)
    }
}

impl fmt::Display for IslandId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        HEXLOWER.encode_write(&self.0, f)
    }
}

/// One run of a program on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "StoredSender")]
pub struct Sender {
    pub(crate) device: PublicKey,
    pub(crate) run: [u8; 16],
    /// Every message and pose needs it, so it is worked out once.
    #[serde(skip_serializing)]
    digest: [u8; 16],
}

#[derive(Deserialize)]
#[serde(rename = "Sender")]
struct StoredSender {
    device: PublicKey,
    run: [u8; 16],
}

impl From<StoredSender> for Sender {
    fn from(StoredSender { device, run }: StoredSender) -> Self {
        Self::new(device, run)
    }
}

impl Sender {
    pub(crate) fn new(device: PublicKey, run: [u8; 16]) -> Self {
        Self { device, run, digest: short_hash("tulgey 1 sender", &[&device.0, &run]) }
    }

    /// The device's key, which stays the same from run to run.
    pub fn device(&self) -> PublicKey {
        self.device
    }

    /// Sixteen bytes that no other sender has or can choose.
    pub fn digest(&self) -> [u8; 16] {
        self.digest
    }

    #[doc(hidden)]
    pub fn id(&self) -> SenderId {
        SenderId(self.digest())
    }
}

/// Names one message among those of its sender. Later messages have greater tickets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(#[doc(hidden)] pub Counter);

impl Ticket {
    /// 1 for a sender's first message, 2 for its second, and so on.
    pub fn number(self) -> u64 {
        self.0.0
    }
}

pub(crate) fn from_hex(text: &str) -> Option<[u8; 16]> {
    HEXLOWER.decode(text.as_bytes()).ok()?.try_into().ok()
}

/// A 128-bit hash of fixed-length `parts`, kept apart from other uses by `purpose`.
pub(crate) fn short_hash(purpose: &str, parts: &[&[u8]]) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new_derive_key(purpose);
    for part in parts {
        hasher.update(part);
    }
    let mut hash = [0; 16];
    hasher.finalize_xof().fill(&mut hash);
    hash
}
