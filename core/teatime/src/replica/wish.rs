//! A replica's part in making invites and managing people.

use super::{Lane, Link, Replica};
use crate::trust::{Grant, Guests, Roster, Secret, Terms, Validity};
use crate::wire::{Proof, Up, frame};
use crate::{Model, PublicKey, Role};

/// A change to who may do what. Wishing it twice changes nothing more.
#[derive(Clone, Copy, Debug)]
pub enum Wish {
    /// The invite that this device always gives out for a role.
    Standing(Role),
    Pass {
        role: Role,
        validity: Validity,
        salt: [u8; 16],
    },
    Revoke(PublicKey),
    Assign(PublicKey, Role),
    Remove(PublicKey, Guests),
}

/// Why an invite, a role or a removal was not asked of the reflector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Objection {
    /// A viewer makes no invite, and nobody makes one above their own role.
    #[error("Your role is too low to make that invite, so ask someone with a higher one.")]
    AboveOwnRole,
    /// This device's role is too low.
    #[error("Only an owner can change roles or remove people, so ask one.")]
    NotAnOwner,
    /// The invite is someone else's.
    #[error("Only its maker or an owner can revoke that invite, so ask one of them.")]
    NotItsMaker,
    /// Nobody changes their own role.
    #[error("You can't remove yourself or change your own role, so ask another owner.")]
    Oneself,
    /// The device that made the island stays its owner.
    #[error("That person made this world, so they stay its owner.")]
    Founder,
    /// No grant has ever named that key.
    #[error("That person or invite is not of this world, so check which one you mean.")]
    Unknown,
}

impl<M: Model> Replica<M> {
    /// Whether the journal has it. Until then, each call asks the reflector for it.
    pub fn pursue(&mut self, wish: Wish, date_ms: u64) -> Result<bool, Objection> {
        let Some(access) = &self.access else { return Ok(false) };
        let (roster, me) = (&access.roster, self.device.public());
        if self.is_granted(roster, wish)? {
            return Ok(true);
        } else if self.link != Link::Following {
            return Ok(false);
        }
        let key = self.secret_for(wish).map(|secret| secret.key_pair());
        let consent = key.as_ref().map(|key| Proof::new(key, &Proof::of_invite(self.id)));
        let invite = key.map(|key| key.public());
        let wrapping =
            invite.and_then(|it| Some((it, access.keys.wrap_for(&it, &mut self.entropy)?)));
        let mut removal = |key, guests| {
            let gone = roster.going_with(key, guests, &me, date_ms);
            access.keys.removal(roster, &gone, &mut self.entropy)
        };
        let terms = match (wish, wrapping) {
            (Wish::Standing(role), Some((invite, (key, wrapped)))) => {
                Terms::Invite { invite, role, key, wrapped }
            }
            (Wish::Pass { role, validity, salt }, Some((invite, (key, wrapped)))) => {
                Terms::Pass { invite, role, key, wrapped, salt, validity }
            }
            (Wish::Standing(_) | Wish::Pass { .. }, None) => return Ok(false),
            // Its holder could unwrap the world key, so whoever may change that key does.
            (Wish::Revoke(invite), _) if self.standing.role == Some(Role::Owner) => {
                removal(invite, Guests::Stay)
            }
            (Wish::Revoke(invite), _) => Terms::Revoke { invite },
            (Wish::Assign(device, role), _) => {
                Terms::Assign { device, role, change: roster.changes_of(&device).unwrap_or(0) }
            }
            (Wish::Remove(device, guests), _) => removal(device, guests),
        };
        let grant = Box::new(Grant::sign(self.id, terms, &self.device));
        let lane =
            if matches!(grant.terms, Terms::Remove { .. }) { Lane::Bulk } else { Lane::Ordered };
        let after = roster.grants().len() as u32;
        self.transmits.push_back((lane, frame(&Up::Grant { grant, after, consent })));
        Ok(false)
    }

    /// That of the invite which is wished for.
    pub fn secret_for(&self, wish: Wish) -> Option<Secret> {
        let roster = &self.access.as_ref()?.roster;
        match wish {
            Wish::Standing(role) => Some(roster.standing_secret(&self.device, role)),
            Wish::Pass { salt, .. } => Some(roster.pass_secret(&self.device, salt)),
            _ => None,
        }
    }

    fn is_granted(&self, roster: &Roster, wish: Wish) -> Result<bool, Objection> {
        let (me, own) = (self.device.public(), self.standing.role);
        let has_ended = |key| roster.lapse_of(&key, 0).is_some();
        match wish {
            Wish::Standing(role) | Wish::Pass { role, .. } => {
                if own < Some(role.max(Role::Visitor)) {
                    return Err(Objection::AboveOwnRole);
                }
                let invite = self.secret_for(wish).map(|secret| secret.key_pair().public());
                Ok(invite.is_some_and(|it| roster.role_of_invite(&it).is_some()))
            }
            Wish::Revoke(invite) if has_ended(invite) => Ok(true),
            Wish::Revoke(invite) => match roster.invitations().iter().find(|it| it.id == invite) {
                Some(it) if it.maker == me || own == Some(Role::Owner) => Ok(false),
                Some(_) => Err(Objection::NotItsMaker),
                None => Err(Objection::Unknown),
            },
            _ if own != Some(Role::Owner) => Err(Objection::NotAnOwner),
            Wish::Assign(device, _) | Wish::Remove(device, _) if device == me => {
                Err(Objection::Oneself)
            }
            Wish::Assign(device, _) | Wish::Remove(device, _) if roster.is_founder(&device) => {
                Err(Objection::Founder)
            }
            Wish::Remove(device, _) if has_ended(device) => Ok(true),
            Wish::Remove(device, _) => {
                roster.role_of_device(&device).map(|_| false).ok_or(Objection::Unknown)
            }
            Wish::Assign(device, role) => {
                roster.role_of_device(&device).map(|it| it == role).ok_or(Objection::Unknown)
            }
        }
    }
}
