//! Who may be on an island, and the keys that hide it from everyone else.

mod grant;
mod keys;
mod roll;
mod roster;
mod seal;
mod side;

pub use grant::{Grant, Lapse, Role, Terms, Validity};
pub(crate) use keys::Signature;
pub use keys::{Entropy, KeyPair, PublicKey, Secret};
pub use roll::{Guests, Invitation, Member};
pub use roster::{GrantError, Roster};
pub use seal::{Blob, KeyNumber, Keyring, Sealed};
pub(crate) use seal::{Purpose, WorldKey};
pub use side::{CastPlace, ChunkPlace};

#[cfg(test)]
mod tests;
