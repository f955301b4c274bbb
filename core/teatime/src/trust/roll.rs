//! A roster as people read it, and what has to go when someone is removed.

use std::collections::{BTreeMap, BTreeSet};

use super::grant::{Role, Terms, Validity};
use super::keys::{KeyPair, PublicKey, Secret};
use super::roster::{Kind, Roster};
use crate::founding::standing_invite_after;
use crate::wire::encode;

/// A device that may enter an island.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Its key.
    pub device: PublicKey,
    /// What it may do.
    pub role: Role,
    /// The device by whose invite or answer it first came in. The founder has none.
    pub sponsor: Option<PublicKey>,
}

/// An invite that has been neither revoked nor spent. It may have expired.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invitation {
    /// Its public key, which names it and lets nobody in.
    pub id: PublicKey,
    /// What it grants.
    pub role: Role,
    /// The device that made it.
    pub maker: PublicKey,
    /// For how long it works.
    pub validity: Validity,
    /// How many devices have come by it.
    pub uses: usize,
}

/// What becomes of those whom a removed person has let in, and whom they have let in in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guests {
    /// They keep their roles.
    Stay,
    /// They are removed too, as any of them may be the same person with another key.
    Go,
}

impl Roster {
    pub fn members(&self) -> Vec<Member> {
        let devices = self.holders.iter().filter(|(_, it)| it.is_device());
        let sponsor = |key, sponsor| (key != sponsor).then_some(sponsor);
        let members = devices.map(|(key, it)| Member {
            device: *key,
            role: it.role,
            sponsor: sponsor(*key, it.sponsor),
        });
        members.collect()
    }

    /// The newest first.
    pub fn invitations(&self) -> Vec<Invitation> {
        let mut uses = BTreeMap::<_, usize>::new();
        self.uses.iter().for_each(|(_, invite)| *uses.entry(*invite).or_default() += 1);
        let made = self.grants().iter().rev().filter_map(|grant| {
            let (Terms::Invite { invite: id, .. } | Terms::Pass { invite: id, .. }) = grant.terms
            else {
                return None;
            };
            let holder = self.holders.get(&id)?;
            let Kind::Invite { validity, .. } = holder.kind else { return None };
            let uses = uses.get(&id).copied().unwrap_or(0);
            Some(Invitation { id, role: holder.role, maker: holder.sponsor, validity, uses })
        });
        made.collect()
    }

    /// The secret of the invite for `role` that `maker` always gives out. Each that ends is followed
    /// by another, which the journal may not have yet.
    pub fn standing_secret(&self, maker: &KeyPair, role: Role) -> Secret {
        let mut all = (0..).map(|ended| standing_invite_after(maker, self.island(), role, ended));
        let is_live = |it: &Secret| self.lapse_of(&it.key_pair().public(), 0).is_none();
        all.find(is_live).expect("only so many invites have ended")
    }

    pub fn pass_secret(&self, maker: &KeyPair, salt: [u8; 16]) -> Secret {
        maker.derive_secret("tulgey 1 pass", &encode(&(self.island(), salt)))
    }

    /// Nothing, unless `maker` has made it.
    pub fn secret_of(&self, invite: &PublicKey, maker: &KeyPair) -> Option<Secret> {
        let holder = self.holders.get(invite)?;
        let secret = match holder.kind {
            Kind::Invite { salt: Some(salt), .. } => self.pass_secret(maker, salt),
            _ => self.standing_secret(maker, holder.role),
        };
        (secret.key_pair().public() == *invite).then_some(secret)
    }

    /// How often an owner has set this device's role.
    pub(crate) fn changes_of(&self, device: &PublicKey) -> Option<u32> {
        match self.holders.get(device)?.kind {
            Kind::Device { changes } => Some(changes),
            Kind::Invite { .. } => None,
        }
    }

    /// `key`, and for a device every invite that it has made or come by. `by` is never among them.
    /// Invites that have expired go too, so that they are not given the new world key.
    pub(crate) fn going_with(
        &self,
        key: PublicKey,
        guests: Guests,
        by: &PublicKey,
        date_ms: u64,
    ) -> Vec<PublicKey> {
        let mut sponsored = BTreeMap::<_, Vec<_>>::new();
        for (key, holder) in &self.holders {
            if !holder.is_device() || (guests == Guests::Go && key != by) {
                sponsored.entry(holder.sponsor).or_default().push(*key);
            }
        }
        let (mut gone, mut waiting) = (BTreeSet::new(), vec![key]);
        while let Some(key) = waiting.pop() {
            gone.insert(key);
            waiting.extend(sponsored.remove(&key).into_iter().flatten());
        }
        let used = self.uses.iter().filter(|(device, _)| gone.contains(device)).map(|it| it.1);
        let expired = self.holders.keys().filter(|it| self.lapse_of(it, date_ms).is_some());
        gone.extend(Vec::from_iter(used.chain(expired.copied())));
        gone.into_iter().filter(|key| self.holders.contains_key(key)).collect()
    }
}
