//! What an island's grants add up to. The reflector and every replica check them with this same code.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::grant::{Grant, Lapse, Role, Terms, Validity};
use super::keys::{PublicKey, Wrapped};
use super::seal::KeyNumber;
use crate::IslandId;
use crate::ids::short_hash;

/// Every connection is sent all grants, at about 250 bytes each. Those that take something away, and
/// an owner's, have no limit, so that nobody gains by using up the rest.
const MAX_GRANTS: usize = 20_000;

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
pub(super) enum Kind {
    Invite {
        validity: Validity,
        salt: Option<[u8; 16]>,
    },
    /// `changes` counts the roles that owners have assigned. After one, no invite can raise it.
    Device {
        changes: u32,
    },
}

#[derive(Clone)]
pub(super) struct Holder {
    pub(super) kind: Kind,
    pub(super) role: Role,
    /// The device that made this invite, or by whose invite or answer this device first came in.
    pub(super) sponsor: PublicKey,
    /// The newest world key.
    wrapped: Wrapped,
}

impl Holder {
    pub(super) fn is_device(&self) -> bool {
        matches!(self.kind, Kind::Device { .. })
    }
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
    pub(super) holders: BTreeMap<PublicKey, Holder>,
    /// (device, invite that it has come by).
    pub(super) uses: BTreeSet<(PublicKey, PublicKey)>,
    ended: BTreeMap<PublicKey, Lapse>,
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
        let (holders, uses, ended, keys) = Default::default();
        let mut roster = Self { island, grants: Vec::new(), holders, uses, ended, keys };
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
        self.holders.get(device).filter(|holder| holder.is_device()).map(|it| it.role)
    }

    pub fn role_of_invite(&self, invite: &PublicKey) -> Option<Role> {
        self.holders.get(invite).filter(|holder| !holder.is_device()).map(|it| it.role)
    }

    /// Whether it is an invite for any number of viewers, who then watch by it alone.
    pub fn is_for_an_audience(&self, invite: &PublicKey) -> bool {
        self.holders.get(invite).is_some_and(|holder| {
            let is_lasting =
                matches!(holder.kind, Kind::Invite { validity, .. } if !validity.is_single_use);
            is_lasting && holder.role == Role::Viewer
        })
    }

    /// Why a key that once opened the island no longer does at this date.
    pub fn lapse_of(&self, key: &PublicKey, date_ms: u64) -> Option<Lapse> {
        match self.holders.get(key).map(|holder| holder.kind) {
            Some(Kind::Invite { validity, .. }) => {
                validity.has_expired(date_ms).then_some(Lapse::Expired)
            }
            _ => self.ended.get(key).copied(),
        }
    }

    /// Whether admitting `device` as `role` would give it anything.
    pub fn would_raise(&self, device: &PublicKey, role: Role) -> bool {
        match self.holders.get(device) {
            Some(holder) => holder.kind == NEW_DEVICE && holder.role < role,
            None => !self.ended.contains_key(device),
        }
    }

    /// Whether the journal has yet to say that this member has come by this invite.
    pub(crate) fn lacks_use(&self, device: &PublicKey, invite: &PublicKey) -> bool {
        let is_anothers = |it: &Holder| !it.is_device() && it.sponsor != *device;
        self.holders.get(invite).is_some_and(is_anothers)
            && self.role_of_device(device).is_some()
            && !self.is_founder(device)
            && !self.uses.contains(&(*device, *invite))
    }

    pub fn is_founder(&self, device: &PublicKey) -> bool {
        self.grants.first().is_some_and(|first| first.signer == *device)
    }

    /// Whether it has every world key that `earlier` has.
    pub fn has_keys_of(&self, earlier: &Self) -> bool {
        let mut own = self.keys.iter();
        earlier.keys.iter().all(|key| own.next().is_some_and(|it| it.commitment == key.commitment))
    }

    pub(super) fn wrapped_for(&self, holder: &PublicKey) -> Option<&Wrapped> {
        self.holders.get(holder).map(|holder| &holder.wrapped)
    }

    pub(super) fn key_chain(&self) -> &[KeyLink] {
        &self.keys
    }

    /// Adds a grant, or changes nothing.
    pub fn apply(&mut self, grant: &Grant) -> Result<(), GrantError> {
        require(grant.is_signed_for(self.island), GrantError::Forged)?;
        self.apply_signed(grant)
    }

    fn apply_signed(&mut self, grant: &Grant) -> Result<(), GrantError> {
        let Grant { terms, signer, .. } = grant;
        let takes_away =
            matches!(terms, Terms::Assign { .. } | Terms::Remove { .. } | Terms::Revoke { .. });
        let is_owners = self.role_of_device(signer) == Some(Role::Owner);
        require(takes_away || is_owners || self.grants.len() < MAX_GRANTS, GrantError::Full)?;
        match terms {
            Terms::Found { salt, commitment, wrapped } => {
                require(IslandId::of(signer, salt) == self.island, GrantError::Forbidden)?;
                require(self.grants.is_empty(), GrantError::Stale)?;
                self.add(*signer, (NEW_DEVICE, Role::Owner), *signer, wrapped)?;
                self.keys.push(KeyLink { commitment: *commitment, previous: None });
            }
            Terms::Invite { invite, role, key, wrapped } => {
                let kind = Kind::Invite { validity: Validity::default(), salt: None };
                self.invite(signer, invite, (kind, *role), (*key, wrapped))?;
            }
            Terms::Pass { invite, role, key, wrapped, salt, validity } => {
                let kind = Kind::Invite { validity: *validity, salt: Some(*salt) };
                self.invite(signer, invite, (kind, *role), (*key, wrapped))?;
            }
            Terms::Admit { device, role, key, wrapped } => {
                self.admit(signer, device, *role, (*key, wrapped))?;
            }
            Terms::Use { device } => {
                require(self.lacks_use(device, signer), GrantError::Stale)?;
                self.uses.insert((*device, *signer));
            }
            Terms::Revoke { invite } => {
                let holder = self.holders.get(invite).filter(|it| !it.is_device());
                let maker = holder.ok_or(GrantError::Stale)?.sponsor;
                require(maker == *signer, GrantError::Forbidden)?;
                self.end(invite, Lapse::Revoked);
            }
            Terms::Assign { device, role, change } => {
                self.require_power(signer, device)?;
                let holder = self.holders.get_mut(device).ok_or(GrantError::Stale)?;
                require(holder.kind == Kind::Device { changes: *change }, GrantError::Stale)?;
                (holder.kind, holder.role) = (Kind::Device { changes: change + 1 }, *role);
                // Or they could take their old role back with a new key.
                let is_above = |it: &Holder| it.role.max(Role::Visitor) > *role;
                for invite in self.invites_by(device, is_above) {
                    self.end(&invite, Lapse::Revoked);
                }
            }
            Terms::Remove { gone, key, commitment, previous, wrapped } => {
                require(self.role_of_device(signer) == Some(Role::Owner), GrantError::Forbidden)?;
                gone.iter().try_for_each(|gone| self.require_power(signer, gone))?;
                require(
                    wrapped.iter().all(Wrapped::is_whole) && previous.len() == 32 + 16,
                    GrantError::Forged,
                )?;
                let gone = BTreeSet::from_iter(gone);
                let remaining = self.holders.keys().filter(|it| !gone.contains(it)).count();
                let is_next = key.0 == self.newest_key().0 + 1 && remaining == wrapped.len();
                require(is_next, GrantError::Stale)?;
                for key in gone {
                    let is_device = self.role_of_device(key).is_some();
                    self.end(key, if is_device { Lapse::Removed } else { Lapse::Revoked });
                }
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

    /// So an island always has an owner, and its founder can't be shut out of it.
    fn require_power(&self, by: &PublicKey, over: &PublicKey) -> Result<(), GrantError> {
        let is_owner = self.role_of_device(by) == Some(Role::Owner);
        require(is_owner && by != over && !self.is_founder(over), GrantError::Forbidden)
    }

    fn invite(
        &mut self,
        by: &PublicKey,
        invite: &PublicKey,
        (kind, role): (Kind, Role),
        (key, wrapped): (KeyNumber, &Wrapped),
    ) -> Result<(), GrantError> {
        require(self.role_of_device(by) >= Some(role.max(Role::Visitor)), GrantError::Forbidden)?;
        let known = self.holders.contains_key(invite) || self.ended.contains_key(invite);
        require(!known && key == self.newest_key(), GrantError::Stale)?;
        self.add(*invite, (kind, role), *by, wrapped)
    }

    fn admit(
        &mut self,
        by: &PublicKey,
        device: &PublicKey,
        role: Role,
        (key, wrapped): (KeyNumber, &Wrapped),
    ) -> Result<(), GrantError> {
        require(wrapped.is_whole(), GrantError::Forged)?;
        let may = |it: &&Holder| it.role >= role && (!it.is_device() || it.role >= Role::Editor);
        let Holder { kind, sponsor, .. } =
            *self.holders.get(by).filter(may).ok_or(GrantError::Forbidden)?;
        require(self.would_raise(device, role) && key == self.newest_key(), GrantError::Stale)?;
        let sponsor = if matches!(kind, Kind::Invite { .. }) { sponsor } else { *by };
        match self.holders.get_mut(device) {
            // Its wrapped key stays: a wrong one in its place would lock the device out.
            Some(holder) => holder.role = role,
            None => self.add(*device, (NEW_DEVICE, role), sponsor, wrapped)?,
        }
        if let Kind::Invite { validity, .. } = kind {
            self.uses.insert((*device, *by));
            if validity.is_single_use {
                self.end(by, Lapse::Spent);
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        key: PublicKey,
        (kind, role): (Kind, Role),
        sponsor: PublicKey,
        wrapped: &Wrapped,
    ) -> Result<(), GrantError> {
        // A key that nothing can be wrapped to would block every later removal.
        require(key.curve_point().is_some() && wrapped.is_whole(), GrantError::Forged)?;
        self.holders.insert(key, Holder { kind, role, sponsor, wrapped: wrapped.clone() });
        Ok(())
    }

    fn end(&mut self, key: &PublicKey, how: Lapse) {
        self.holders.remove(key);
        self.ended.entry(*key).or_insert(how);
    }

    pub(super) fn invites_by(
        &self,
        device: &PublicKey,
        which: impl Fn(&Holder) -> bool,
    ) -> Vec<PublicKey> {
        let made = self.holders.iter().filter(|(_, it)| !it.is_device() && it.sponsor == *device);
        made.filter(|(_, it)| which(it)).map(|(key, _)| *key).collect()
    }
}

const NEW_DEVICE: Kind = Kind::Device { changes: 0 };

fn require(holds: bool, otherwise: GrantError) -> Result<(), GrantError> {
    if holds { Ok(()) } else { Err(otherwise) }
}
