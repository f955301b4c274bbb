//! Takes changes to who may do what, and acts on them.

use std::collections::VecDeque;
use std::time::Duration;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{PublicKey, Role};

use super::{ConnectionId, Output, Sequencer, Stage};

/// For the grants that need no editor, so that nobody uses up the island's in a hurry.
const UNATTENDED: Allowance = Allowance::new(4096, Duration::from_secs(5));
/// Other grants wait this long after one has overtaken a removal, so that the next try holds.
const MAKE_WAY: Duration = Duration::from_secs(2);

/// For each device other than an owner's.
const MAX_INVITES_EACH: usize = 256;

pub(super) struct Grants {
    unattended: Allowance,
    /// Until when, and for whose device.
    making_way: Option<(Duration, PublicKey)>,
    /// Nobody hears of an editor's grant until it is saved, so that what they are told holds. Each is
    /// here with how many outputs there had been before it.
    embargoes: VecDeque<(Seq, usize)>,
    outputs_taken: usize,
    /// The same even with a failing disk: a replica never forgets a key, so a power cut must not.
    last_removal: Option<Seq>,
    /// Devices whose assets and casts have to be stopped.
    lowered: Vec<PublicKey>,
}

impl Default for Grants {
    fn default() -> Self {
        let (making_way, embargoes, outputs_taken, last_removal, lowered) = Default::default();
        Self { unattended: UNATTENDED, making_way, embargoes, outputs_taken, last_removal, lowered }
    }
}

impl Sequencer {
    /// A device that has just been removed, or made a viewer.
    pub fn poll_lowered(&mut self) -> Option<PublicKey> {
        self.grants.lowered.pop()
    }

    /// With a failing disk people still work, and someone can still be made a viewer.
    pub fn poll_output(&mut self) -> Option<(ConnectionId, Output)> {
        let Grants { embargoes, outputs_taken, .. } = &mut self.grants;
        embargoes
            .retain(|(seq, _)| !self.saving.has_saved(*seq) && self.saving.trouble().is_none());
        if embargoes.front().is_some_and(|(_, before)| before <= outputs_taken) {
            return None;
        }
        self.outputs.pop_front().inspect(|_| *outputs_taken += 1)
    }

    /// The founder waits for nobody.
    fn has_to_wait(&self, device: &PublicKey) -> bool {
        let making_way = self.grants.making_way.filter(|(until, _)| self.now < *until);
        making_way.is_some_and(|(_, whose)| whose != *device) && !self.roster.is_founder(device)
    }

    /// The disk has failed just as a removal was being saved. Nobody is inside until it has been.
    pub(super) fn is_shut(&self) -> bool {
        self.grants.last_removal.is_some_and(|seq| !self.saving.has_saved(seq))
            && self.saving.trouble().is_some()
    }

    pub(super) fn shut(&mut self) {
        self.close_all(&Farewell::Retry);
        self.outputs.retain(|(_, output)| matches!(output, Output::Close(_)));
    }

    /// What a guest's invite has signed for it.
    pub(super) fn admit(&mut self, id: ConnectionId, grant: Box<Grant>) -> Result<(), Farewell> {
        let (guest, by) = (&self.guests[&id], grant.signer);
        let me = guest.sender.device();
        let is_own = matches!(grant.terms, Terms::Admit { device, .. } | Terms::Use { device } if device == me);
        if !is_own || Some(by) != guest.invite {
            return Err(Farewell::Malformed);
        }
        let is_member = self.roster.role_of_device(&me).is_some();
        if let Some(lapse) = self.roster.lapse_of(&by, self.date_ms) {
            return if is_member { Ok(()) } else { Err(Farewell::Ended(lapse)) };
        }
        let Some(outcome) =
            (!self.has_to_wait(&me)).then(|| self.grant_unattended(grant)).flatten()
        else {
            return if is_member { Ok(()) } else { Err(Farewell::Retry) };
        };
        match outcome {
            // Another run on the same device was quicker, or the key has just changed.
            Ok(()) | Err(GrantError::Stale) => Ok(()),
            Err(GrantError::Full) if is_member => Ok(()),
            Err(GrantError::Full) => Err(Farewell::Full),
            Err(GrantError::Forged | GrantError::Forbidden) => Err(Farewell::NotInvited),
        }
    }

    /// What a guest's own device has signed. One that can't be taken is dropped, and its signer sees
    /// that it hasn't come: an honest client may have lost its role meanwhile.
    pub(super) fn take_grant(&mut self, id: ConnectionId, up: Up) {
        let (guest, role, island) = (&self.guests[&id], self.role(id), self.roster.island());
        let (me, is_following) = (guest.sender.device(), guest.stage == Stage::Following);
        let (grant, after, consent) = match up {
            Up::Grant { grant, after, consent } => {
                (grant, after, consent.and_then(|it| it.proven(&Proof::of_invite(island))))
            }
            Up::Invite(grant) => match grant.terms {
                Terms::Invite { invite, .. } => {
                    (grant, 0, (role >= Role::Editor).then_some(invite))
                }
                _ => return self.close(id, Farewell::Malformed),
            },
            _ => return,
        };
        let made = || self.roster.grants().iter().filter(|it| it.signer == me).count();
        let may = match &grant.terms {
            // An upgrade's marker stays the last entry.
            _ if !is_following || self.checkpoints.is_upgrading() => false,
            Terms::Use { .. } => {
                return self.admit(id, grant).unwrap_or_else(|it| self.close(id, it));
            }
            Terms::Admit { .. } => return self.close(id, Farewell::Malformed),
            _ if grant.signer != me => return self.close(id, Farewell::Malformed),
            _ if self.has_to_wait(&me) => false,
            Terms::Invite { invite, .. } | Terms::Pass { invite, .. } => {
                consent == Some(*invite) && (role == Role::Owner || made() < MAX_INVITES_EACH)
            }
            Terms::Remove { .. } if role == Role::Owner && after != self.ledger.grants => {
                let is_repeat = self.roster.grants().last().is_some_and(|it| it.signer == me);
                self.grants.making_way = (!is_repeat).then_some((self.now + MAKE_WAY, me));
                false
            }
            // Gathered messages are under today's key.
            Terms::Remove { .. } => self.gathering.is_none() && self.saving.trouble().is_none(),
            _ => true,
        };
        let before = self.grants.outputs_taken + self.outputs.len();
        if may && role < Role::Editor {
            _ = self.grant_unattended(grant);
        } else if may && self.grant(grant).is_ok() {
            self.grants.embargoes.push_back((self.ledger.seq, before));
        }
    }

    /// Nothing, if it has to wait. Only one that is taken counts.
    fn grant_unattended(&mut self, grant: Box<Grant>) -> Option<Result<(), GrantError>> {
        let left = self.grants.unattended.spent(self.now)?;
        Some(self.grant(grant).inspect(|()| self.grants.unattended = left))
    }

    /// Those whom it removes are sent away before it, and are sent nothing of it.
    pub(super) fn grant(&mut self, grant: Box<Grant>) -> Result<(), GrantError> {
        self.roster.apply(&grant)?;
        self.end_audience_of_ended_invites();
        let changed = match &grant.terms {
            Terms::Remove { gone, .. } => {
                self.grants.making_way = None;
                gone.clone()
            }
            Terms::Assign { device, .. } | Terms::Admit { device, .. } => vec![*device],
            _ => Vec::new(),
        };
        let theirs = self.guests.iter().map(|(id, guest)| (*id, guest.sender.device()));
        let theirs: Vec<_> = theirs.filter(|(_, device)| changed.contains(device)).collect();
        for (id, device) in &theirs {
            match self.roster.role_of_device(device) {
                None => self.close(*id, Farewell::Ended(Lapse::Removed)),
                Some(Role::Viewer) => self.unseat(*id),
                Some(_) => {}
            }
        }
        if !matches!(grant.terms, Terms::Admit { .. }) {
            let may_send = |it: &PublicKey| self.roster.role_of_device(it) > Some(Role::Viewer);
            self.grants.lowered.extend(changed.into_iter().filter(|it| !may_send(it)));
        }
        if matches!(grant.terms, Terms::Remove { .. }) {
            self.grants.last_removal = Some(self.ledger.seq.next());
        }
        self.append(Happening::Grant(grant));
        for (id, _) in theirs {
            if self.guests.get(&id).is_some_and(|guest| guest.stage == Stage::Following) {
                self.seat(id);
            }
        }
        Ok(())
    }
}
