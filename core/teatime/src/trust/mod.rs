//! Who may be on an island, and the keys that hide it from everyone else.

mod keys;
mod roster;
mod seal;
mod side;

pub(crate) use keys::Signature;
pub use keys::{Entropy, KeyPair, PublicKey, Secret};
pub use roster::{Grant, GrantError, Role, Roster, Terms};
pub use seal::{Blob, KeyNumber, Keyring, Sealed};
pub(crate) use seal::{Purpose, WorldKey};
pub use side::{CastPlace, ChunkPlace};

#[cfg(test)]
mod tests;
