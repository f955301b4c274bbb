//! Replicated deterministic islands, sealed end to end, with no I/O and no clock.
//!
//! Implement [`Model`] for the state that people share. Every participant runs its own [`Island`]
//! of that model and executes the same messages at the same island times, so all of them hold the
//! same bytes. The `tulgey-client` crate connects an island to a reflector.

#![forbid(unsafe_code)]

mod asset;
mod checkpoint;
mod document;
mod founding;
mod ids;
mod island;
mod journal;
mod knock;
mod layout;
mod link;
mod model;
mod moving;
mod replica;
mod side;
mod trust;
mod wire;

pub use asset::{AssetHash, AssetHashError};
pub use document::DocumentError;
pub use ids::{IslandId, Sender, Ticket, Time};
pub use island::Island;
pub use knock::{KnockEnd, KnockId, Knocker};
pub use link::{Invite, LinkError, ReflectorLink};
pub use model::{Context, Model, Origin};
pub use moving::IfThere;
pub use replica::{Event, Failure, Objection, SendError, Standing};
pub use trust::{Guests, Invitation, Member, PublicKey, Role, Validity};

/// What the reflector, the client and the simulator share. It changes with the protocol version
/// and is not part of the stable API.
#[doc(hidden)]
pub mod protocol {
    pub use crate::founding::{found, standing_invite};
    pub use crate::ids::{Counter, EpochId, Seat, SenderId, Seq};
    pub use crate::journal::{Entry, Happening, Ledger};
    pub use crate::knock::*;
    pub use crate::link::{Fingerprint, Reach};
    pub use crate::moving::{Hindrance, MoveId, Order, Salvage};
    pub use crate::replica::{Attitude, Lane, Replica, Wish};
    pub use crate::side::*;
    pub use crate::trust::{Blob, Entropy, Grant, GrantError, KeyNumber, KeyPair, Keyring, Lapse};
    pub use crate::trust::{CastPlace, ChunkPlace, Roster, Sealed, Secret, Terms};
    pub use crate::wire::*;
}
