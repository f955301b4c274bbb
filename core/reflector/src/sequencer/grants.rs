//! Takes changes to who may do what, and acts on them.

use std::time::Duration;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{PublicKey, Role};

use super::{ConnectionId, Output, Sequencer, Stage};

/// For the grants that need no editor, so that nobody uses up the island's in a hurry.
const UNATTENDED: Allowance = Allowance::new(4096, Duration::from_secs(5));
/// Other grants wait this long after one has overtaken a removal, so that the next try holds.
const MAKE_WAY: Duration = Duration::from_secs(2);

pub(super) struct Grants {
    unattended: Allowance,
    making_way_until: Duration,
    /// Nobody hears of this entry until it is saved, so that what an editor is told holds.
    embargo: Seq,
    /// The same even with a failing disk: a replica never forgets a key, so a power cut must not.
    last_removal: Seq,
    /// Devices whose assets and casts have to be stopped.
    lowered: Vec<PublicKey>,
}

impl Default for Grants {
    fn default() -> Self {
        let (making_way_until, embargo, last_removal, lowered) = Default::default();
        Self { unattended: UNATTENDED, making_way_until, embargo, last_removal, lowered }
    }
}

impl Sequencer {
    /// A device that has just been removed, or made a viewer.
    pub fn poll_lowered(&mut self) -> Option<PublicKey> {
        self.grants.lowered.pop()
    }

    fn is_unsaved(&self, seq: Seq) -> bool {
        seq > Seq(0) && !self.saving.has_saved(seq)
    }

    /// With a failing disk people still work, and someone can still be made a viewer.
    pub(super) fn is_under_embargo(&self) -> bool {
        self.is_unsaved(self.grants.embargo) && self.saving.trouble().is_none()
    }

    /// The disk has failed just as a removal was being saved. Nobody is inside until it has been.
    pub(super) fn is_shut(&self) -> bool {
        self.is_unsaved(self.grants.last_removal) && self.saving.trouble().is_some()
    }

    pub(super) fn shut(&mut self) {
        self.close_all();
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
        } else if self.now < self.grants.making_way_until || !self.allows_unattended() {
            return if is_member { Ok(()) } else { Err(Farewell::Retry) };
        }
        match self.grant(grant) {
            // Another run on the same device was quicker, or the key has just changed.
            Ok(()) | Err(GrantError::Stale) => Ok(()),
            Err(GrantError::Full) if is_member => Ok(()),
            Err(GrantError::Full) => Err(Farewell::Full),
            Err(GrantError::Forged | GrantError::Forbidden) => Err(Farewell::NotInvited),
        }
    }

    /// What a guest's own device has signed. One that can't be taken is dropped, and its signer sees
    /// that it hasn't come: an honest client may have lost its role meanwhile.
    pub(super) fn take_grant(&mut self, id: ConnectionId, grant: Box<Grant>, after: Option<u32>) {
        let (guest, role) = (&self.guests[&id], self.role(id));
        let needs_more = matches!(grant.terms, Terms::Admit { .. } | Terms::Use { .. });
        if grant.signer != guest.sender.device() || needs_more {
            return self.close(id, Farewell::Malformed);
        }
        // An upgrade's marker stays the last entry, and gathered messages are under today's key.
        if guest.stage != Stage::Following || self.checkpoints.is_upgrading() {
            return;
        }
        let is_removal = matches!(grant.terms, Terms::Remove { .. });
        if is_removal && role == Role::Owner && after != Some(self.ledger.grants) {
            let is_repeat = self.roster.grants().last().is_some_and(|it| it.signer == grant.signer);
            self.grants.making_way_until = if is_repeat { self.now } else { self.now + MAKE_WAY };
        } else if is_removal && (self.gathering.is_some() || self.saving.trouble().is_some()) {
            // It is asked for again.
        } else if role == Role::Owner || self.now >= self.grants.making_way_until {
            let is_taken =
                (role >= Role::Editor || self.allows_unattended()) && self.grant(grant).is_ok();
            if is_taken && role >= Role::Editor {
                self.grants.embargo = self.ledger.seq;
            }
        }
    }

    fn allows_unattended(&mut self) -> bool {
        let left = self.grants.unattended.spent(self.now);
        left.map(|left| self.grants.unattended = left).is_some()
    }

    /// Those whom it removes are sent away before it, and are sent nothing of it.
    pub(super) fn grant(&mut self, grant: Box<Grant>) -> Result<(), GrantError> {
        self.roster.apply(&grant)?;
        let changed = match &grant.terms {
            Terms::Remove { gone, .. } => {
                self.grants.making_way_until = self.now;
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
            self.grants.last_removal = self.ledger.seq.next();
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
