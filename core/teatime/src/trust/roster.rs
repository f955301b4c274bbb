//! Signed grants, and the roster that they add up to. The reflector and every replica check them
//! with this same code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::keys::{KeyPair, PublicKey, Signature, Wrapped};
use super::seal::KeyNumber;
use crate::IslandId;
use crate::ids::short_hash;
use crate::wire::encode;

/// Every connection is sent all grants, at about 250 bytes each.
const MAX_GRANTS: usize = 20_000;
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Terms {
    /// The first grant. Its signer is the founder and an owner.
    Found { salt: [u8; 16], commitment: [u8; 32], wrapped: Wrapped },
    /// Whoever holds the secret of `invite` may admit devices as `role`.
    Invite { invite: PublicKey, role: Role, key: KeyNumber, wrapped: Wrapped },
    /// Lets a device in, or raises its role. Signed by an invite or an editor.
    Admit { device: PublicKey, role: Role, key: KeyNumber, wrapped: Wrapped },
    /// `change` counts the changes to this device's role, so that an old one can't be replayed.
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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GrantError {
    #[error("its signature is wrong")]
    Forged,
    #[error("its signer has no right to give it")]
    Forbidden,
    #[error("it has been overtaken by another")]
    Stale,
    #[error("the island has had {MAX_GRANTS} grants, which is the limit")]
    Full,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Invite,
    /// `changes` counts the roles that owners have assigned. After one, no invite can raise it.
    Device {
        changes: u32,
    },
}

#[derive(Clone)]
struct Holder {
    kind: Kind,
    role: Role,
    /// The newest world key.
    wrapped: Wrapped,
}

#[derive(Clone)]
pub(super) struct KeyLink {
    pub(super) commitment: [u8; 32],
    pub(super) previous: Option<Bytes>,
}

#[derive(Clone)]
pub struct Roster {
    island: IslandId,
    grants: Vec<Grant>,
    holders: BTreeMap<PublicKey, Holder>,
    removed: BTreeSet<PublicKey>,
    keys: Vec<KeyLink>,
}

impl IslandId {
    pub(crate) fn of(founder: &PublicKey, salt: &[u8; 16]) -> Self {
        Self(short_hash("tulgey 1 island", &[&founder.0, salt]))
    }
}

impl Roster {
    pub fn new(island: IslandId, grants: &[Grant]) -> Result<Self, GrantError> {
        Self::trusting(island, grants, &[])
    }

    /// Spares the signatures of the grants that are in their places in `checked`, which must be of
    /// the same island. Checking them all again at each reconnection could take a second.
    pub(crate) fn trusting(
        island: IslandId,
        grants: &[Grant],
        checked: &[Grant],
    ) -> Result<Self, GrantError> {
        let (holders, removed) = (BTreeMap::new(), BTreeSet::new());
        let mut roster = Self { island, grants: Vec::new(), holders, removed, keys: Vec::new() };
        for (place, grant) in grants.iter().enumerate() {
            let known = checked.get(place) == Some(grant);
            if known { roster.apply_signed(grant) } else { roster.apply(grant) }?;
        }
        if roster.keys.is_empty() { Err(GrantError::Forbidden) } else { Ok(roster) }
    }

    pub fn island(&self) -> IslandId {
        self.island
    }

    pub fn grants(&self) -> &[Grant] {
        &self.grants
    }

    pub fn newest_key(&self) -> KeyNumber {
        KeyNumber(self.keys.len().saturating_sub(1) as u32)
    }

    pub fn role_of_device(&self, device: &PublicKey) -> Option<Role> {
        self.holders.get(device).filter(|holder| holder.kind != Kind::Invite).map(|it| it.role)
    }

    pub fn role_of_invite(&self, invite: &PublicKey) -> Option<Role> {
        self.holders.get(invite).filter(|holder| holder.kind == Kind::Invite).map(|it| it.role)
    }

    /// Whether admitting `device` as `role` would give it anything.
    pub fn would_raise(&self, device: &PublicKey, role: Role) -> bool {
        match self.holders.get(device) {
            Some(holder) => holder.kind == NEW_DEVICE && holder.role < role,
            None => !self.removed.contains(device),
        }
    }

    pub(super) fn holders(&self) -> impl Iterator<Item = PublicKey> {
        self.holders.keys().copied()
    }

    pub(super) fn wrapped_for(&self, holder: &PublicKey) -> Option<&Wrapped> {
        self.holders.get(holder).map(|holder| &holder.wrapped)
    }

    pub(super) fn key_chain(&self) -> &[KeyLink] {
        &self.keys
    }

    /// Adds a grant, or changes nothing.
    pub fn apply(&mut self, grant: &Grant) -> Result<(), GrantError> {
        let signed = encode(&(self.island, &grant.terms));
        require(grant.signer.verifies(SIGNED_AS, &signed, &grant.signature), GrantError::Forged)?;
        self.apply_signed(grant)
    }

    fn apply_signed(&mut self, grant: &Grant) -> Result<(), GrantError> {
        let Grant { terms, signer, .. } = grant;
        require(self.grants.len() < MAX_GRANTS, GrantError::Full)?;
        let (by, newest) = (self.role_of_device(signer), self.newest_key());
        match terms {
            Terms::Found { salt, commitment, wrapped } => {
                require(IslandId::of(signer, salt) == self.island, GrantError::Forbidden)?;
                require(self.grants.is_empty(), GrantError::Stale)?;
                self.add(*signer, NEW_DEVICE, Role::Owner, wrapped)?;
                self.keys.push(KeyLink { commitment: *commitment, previous: None });
            }
            Terms::Invite { invite, role, key, wrapped } => {
                require(by >= Some(*role).max(Some(Role::Visitor)), GrantError::Forbidden)?;
                let known = self.holders.contains_key(invite) || self.removed.contains(invite);
                require(!known && *key == newest, GrantError::Stale)?;
                self.add(*invite, Kind::Invite, *role, wrapped)?;
            }
            Terms::Admit { device, role, key, wrapped } => {
                let right = self.role_of_invite(signer).or(by.filter(|by| *by >= Role::Editor));
                require(right >= Some(*role), GrantError::Forbidden)?;
                require(self.would_raise(device, *role) && *key == newest, GrantError::Stale)?;
                match self.holders.get_mut(device) {
                    // Its wrapped key stays: a wrong one in its place would lock the device out.
                    Some(holder) => holder.role = *role,
                    None => self.add(*device, NEW_DEVICE, *role, wrapped)?,
                }
            }
            Terms::Assign { device, role, change } => {
                require(by == Some(Role::Owner), GrantError::Forbidden)?;
                let holder = self.holders.get_mut(device).ok_or(GrantError::Stale)?;
                require(holder.kind == Kind::Device { changes: *change }, GrantError::Stale)?;
                holder.kind = Kind::Device { changes: change + 1 };
                holder.role = *role;
            }
            Terms::Remove { gone, key, commitment, previous, wrapped } => {
                require(by == Some(Role::Owner), GrantError::Forbidden)?;
                let remaining = self.holders().filter(|holder| !gone.contains(holder)).count();
                require(key.0 == newest.0 + 1 && remaining == wrapped.len(), GrantError::Stale)?;
                self.holders.retain(|holder, _| !gone.contains(holder));
                self.removed.extend(gone);
                for (holder, wrapped) in self.holders.values_mut().zip(wrapped) {
                    holder.wrapped = wrapped.clone();
                }
                self.keys
                    .push(KeyLink { commitment: *commitment, previous: Some(previous.clone()) });
            }
        }
        self.grants.push(grant.clone());
        Ok(())
    }

    fn add(
        &mut self,
        key: PublicKey,
        kind: Kind,
        role: Role,
        wrapped: &Wrapped,
    ) -> Result<(), GrantError> {
        // A key that nothing can be wrapped to would block every later removal.
        require(key.curve_point().is_some() && wrapped.is_whole(), GrantError::Forged)?;
        self.holders.insert(key, Holder { kind, role, wrapped: wrapped.clone() });
        Ok(())
    }
}

const NEW_DEVICE: Kind = Kind::Device { changes: 0 };

fn require(holds: bool, otherwise: GrantError) -> Result<(), GrantError> {
    if holds { Ok(()) } else { Err(otherwise) }
}
