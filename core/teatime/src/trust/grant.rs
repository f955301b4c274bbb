//! Signed changes to who may do what. These types are stored, so they only ever gain variants.

use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::keys::{KeyPair, PublicKey, Signature, Wrapped};
use super::seal::KeyNumber;
use crate::IslandId;
use crate::wire::encode;

const SIGNED_AS: &str = "tulgey 1 grant";

/// What a person may do on an island. Each role includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Role {
    /// Watches, and sends nothing.
    Viewer,
    /// Takes part.
    Visitor,
    /// Builds, and vouches for checkpoints.
    Editor,
    /// Manages people.
    Owner,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["viewer", "visitor", "editor", "owner"][*self as usize])
    }
}

impl Role {
    /// From the lowest up.
    pub const ALL: [Self; 4] = [Self::Viewer, Self::Visitor, Self::Editor, Self::Owner];
}

/// For how long an invite works. The default is for good, and for any number of devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validity {
    /// In milliseconds since 1970, by the reflector's clock.
    pub until_ms: Option<u64>,
    /// Whether it ends with the first device that it lets in, or gives a higher role.
    pub is_single_use: bool,
}

impl Validity {
    /// Whether it has run out by this date, in milliseconds since 1970.
    pub fn has_expired(self, date_ms: u64) -> bool {
        self.until_ms.is_some_and(|until| date_ms >= until)
    }
}

/// Why a device's or an invite's key no longer opens an island.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lapse {
    Removed,
    Revoked,
    Spent,
    Expired,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Terms {
    /// The first grant. Its signer is the founder and an owner.
    Found { salt: [u8; 16], commitment: [u8; 32], wrapped: Wrapped },
    /// Whoever holds the secret of `invite` may admit devices as `role`.
    Invite { invite: PublicKey, role: Role, key: KeyNumber, wrapped: Wrapped },
    /// Lets a device in, or raises its role. Signed by an invite or an editor.
    Admit { device: PublicKey, role: Role, key: KeyNumber, wrapped: Wrapped },
    /// `change` counts the changes to this device's role, so that an old one can't be replayed.
    /// It ends the invites that the device has made above its new role.
    Assign { device: PublicKey, role: Role, change: u32 },
    /// Ends devices and invites, and begins a new key. It is wrapped for those that remain in the
    /// order of their public keys, and `previous` is the key before it, sealed under it.
    Remove {
        gone: Vec<PublicKey>,
        key: KeyNumber,
        commitment: [u8; 32],
        previous: Bytes,
        wrapped: Vec<Wrapped>,
    },
    /// An `Invite` that may run out. Its maker can work out its secret again from `salt`.
    Pass {
        invite: PublicKey,
        role: Role,
        key: KeyNumber,
        wrapped: Wrapped,
        salt: [u8; 16],
        validity: Validity,
    },
    /// Ends an invite, and is signed by its maker.
    Revoke { invite: PublicKey },
    /// A device has come by an invite that gave it nothing. Signed by that invite, which now ends
    /// with the device.
    Use { device: PublicKey },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub terms: Terms,
    pub signer: PublicKey,
    signature: Signature,
}

impl Grant {
    pub fn sign(island: IslandId, terms: Terms, by: &KeyPair) -> Self {
        let signature = by.sign(SIGNED_AS, &encode(&(island, &terms)));
        Self { terms, signer: by.public(), signature }
    }

    pub(super) fn is_signed_for(&self, island: IslandId) -> bool {
        self.signer.verifies(SIGNED_AS, &encode(&(island, &self.terms)), &self.signature)
    }
}
