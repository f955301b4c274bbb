//! The wire format of discovery and knocking.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Consent;
use crate::trust::Grant;
use crate::{IslandId, PublicKey};

/// The DNS-SD service that a reflector announces.
pub const MDNS_SERVICE: &str = "_tulgey._udp.local.";
/// The TXT key whose value is the reflector's fingerprint.
pub const MDNS_FINGERPRINT: &str = "fp";
/// A reflector tells of no more listed worlds than this.
pub const MAX_LISTED: usize = 256;
/// A knocker gets its draw this long after ringing, whoever is inside.
pub const DRAW_AFTER: Duration = Duration::from_secs(2);
/// A knocker gives up after this long.
pub const KNOCK_PATIENCE: Duration = Duration::from_secs(120);
/// The reflector and the editors forget a knock after this long, should its knocker stay.
pub const KNOCK_LASTS: Duration = Duration::from_secs(125);

/// A hash, or as many random bytes.
pub type Digest = [u8; 32];

/// The answer to [`Request::Look`](crate::wire::Request::Look) is a list of these.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listed {
    pub island: IslandId,
    pub name: String,
}

/// The reflector's name for a knock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KnockNumber(pub u64);

/// Who knocks, with a commitment to that, to where they knock, and to a nonce.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ring {
    pub device: PublicKey,
    pub name: String,
    pub commitment: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToKnocker {
    /// The hash of the editors' shares, or random bytes if there are none.
    Draw(Digest),
    Admitted {
        grants: Vec<Grant>,
        consent: Consent,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FromKnocker {
    /// Answers the draw with the nonce of the commitment.
    Reveal(Digest),
}

/// From an editor or owner.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorUp {
    List(Option<String>),
    /// Answers a ring with the hash of a fresh share.
    Pledge(KnockNumber, Digest),
    /// Answers the pledges.
    Share(KnockNumber, Digest),
    /// There is no grant for a device that would gain nothing by one.
    Admit {
        knock: KnockNumber,
        grant: Option<Box<Grant>>,
        consent: Consent,
    },
    Decline(KnockNumber),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DoorDown {
    /// The name that is on the disk. It goes to everyone; the rest only to editors and owners.
    Listing(Option<String>),
    Ring(KnockNumber, Ring),
    Pledges(KnockNumber, Vec<Digest>),
    /// `shares` are in the order of their pledges.
    Reveal {
        knock: KnockNumber,
        nonce: Digest,
        shares: Vec<Digest>,
    },
    Over(KnockNumber, KnockEnd),
}

/// How a knock ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum KnockEnd {
    /// An editor let the knocker in.
    Admitted,
    /// An editor turned the knocker away.
    Declined,
    /// The knocker left or gave up, or this replica lost touch with the knock.
    Gone,
    /// The knocker's commitment didn't hold, so someone may be in between.
    Mismatched,
}
