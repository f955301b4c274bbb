//! Carries knocks to the editors who are inside, and their answers back.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{KnockEnd, PublicKey, Role};

use super::{ConnectionId, Sequencer, Stage};

/// How long those who have pledged wait for the other editors. Their shares must still arrive
/// before the knocker's draw is due.
const PLEDGE_WITHIN: Duration = Duration::from_secs(1);

/// What the inside has for a knocker's connection.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Word {
    Draw(Digest),
    /// The grant is on the disk.
    Admitted {
        grants: Vec<Grant>,
        consent: Consent,
    },
    Declined,
}

enum Step {
    Pledging,
    Sharing,
    Drawn,
    Revealed,
    Saving { last: Seq, consent: Consent },
}

#[derive(Default)]
struct Part {
    pledge: Option<Digest>,
    share: Option<Digest>,
}

struct Knock {
    device: PublicKey,
    rung: Duration,
    step: Step,
    /// The editors who hear it.
    panel: BTreeMap<ConnectionId, Part>,
}

impl Knock {
    fn shares(&self) -> Option<Vec<Digest>> {
        self.panel.values().map(|part| part.share).collect()
    }
}

#[derive(Default)]
pub(super) struct Door {
    /// By their knockers' connections.
    knocks: BTreeMap<ConnectionId, Knock>,
    words: VecDeque<(ConnectionId, Word)>,
}

fn number(knocker: ConnectionId) -> KnockNumber {
    KnockNumber(knocker.0)
}

impl Sequencer {
    /// Rings for the editors and owners who have a seat.
    pub fn knock(&mut self, from: ConnectionId, ring: Ring, now: Duration) {
        self.advance(now);
        let seated = self.guests.iter().filter(|(_, guest)| guest.seat.is_some());
        let editors = seated.map(|(id, _)| *id).filter(|id| self.role(*id) >= Role::Editor);
        let panel = editors.map(|id| (id, Part::default())).collect();
        let knock = Knock { device: ring.device, rung: self.now, step: Step::Pledging, panel };
        self.tell_panel(&knock, DoorDown::Ring(number(from), ring));
        self.door.knocks.insert(from, knock);
        self.next_tick = self.next_tick.min(self.now + PLEDGE_WITHIN);
    }

    /// Passes on the nonce of a knocker that has been sent its [`Word::Draw`].
    pub fn reveal(&mut self, from: ConnectionId, nonce: Digest) {
        let Some(mut knock) = self.door.knocks.remove(&from) else { return };
        if let (Step::Drawn, Some(shares)) = (&knock.step, knock.shares()) {
            self.tell_panel(&knock, DoorDown::Reveal { knock: number(from), nonce, shares });
            knock.step = Step::Revealed;
        }
        self.door.knocks.insert(from, knock);
    }

    /// The knocker has gone.
    pub fn withdraw(&mut self, from: ConnectionId) {
        self.end_knock(from, KnockEnd::Gone);
    }

    pub fn poll_word(&mut self) -> Option<(ConnectionId, Word)> {
        self.door.words.pop_front()
    }

    /// Takes nothing from other roles, but an honest client may have lost its role meanwhile.
    pub(super) fn take_door(&mut self, from: ConnectionId, stage: Stage, up: DoorUp) {
        if stage != Stage::Following || self.role(from) < Role::Editor {
            return;
        }
        let knock = match &up {
            DoorUp::List(name) => return self.ask_listing(from, name.as_deref()),
            DoorUp::Pledge(knock, _) | DoorUp::Share(knock, _) => knock,
            DoorUp::Admit { knock, .. } | DoorUp::Decline(knock) => knock,
        };
        let knocker = ConnectionId(knock.0);
        let Some(knock) = self.door.knocks.get_mut(&knocker) else { return };
        let (device, Some(part)) = (knock.device, knock.panel.get_mut(&from)) else { return };
        match (&knock.step, up) {
            (Step::Pledging, DoorUp::Pledge(_, pledge)) => part.pledge = Some(pledge),
            (Step::Sharing, DoorUp::Share(_, share)) => part.share = Some(share),
            (Step::Revealed, DoorUp::Admit { grant, consent, .. }) => {
                self.let_in(from, knocker, device, grant, consent);
            }
            (Step::Saving { .. }, _) => {}
            (_, DoorUp::Decline(_)) => self.turn_away(knocker),
            _ => {}
        }
    }

    fn let_in(
        &mut self,
        editor: ConnectionId,
        knocker: ConnectionId,
        knocking: PublicKey,
        grant: Option<Box<Grant>>,
        consent: Consent,
    ) {
        // An upgrade's marker stays the journal's last entry until the upgrade is over.
        if self.checkpoints.is_upgrading() {
            return;
        } else if let Some(grant) = grant {
            let fits = matches!(grant.terms, Terms::Admit { device, .. } if device == knocking);
            match fits.then(|| self.grant(grant)) {
                Some(Ok(())) => {}
                // The roster has just changed. The knock stays open, to be answered again.
                Some(Err(GrantError::Stale)) => return,
                Some(Err(GrantError::Full)) => return self.turn_away(knocker),
                _ => return self.close(editor, Farewell::Malformed),
            }
        }
        if self.roster.role_of_device(&knocking).is_none() {
            self.turn_away(knocker);
        } else if let Some(knock) = self.door.knocks.get_mut(&knocker) {
            knock.step = Step::Saving { last: self.ledger.seq, consent };
        }
    }

    fn turn_away(&mut self, knocker: ConnectionId) {
        self.door.words.push_back((knocker, Word::Declined));
        self.end_knock(knocker, KnockEnd::Declined);
    }

    fn end_knock(&mut self, knocker: ConnectionId, end: KnockEnd) {
        if let Some(knock) = self.door.knocks.remove(&knocker) {
            let granted = matches!(knock.step, Step::Saving { .. });
            let end = if granted { KnockEnd::Admitted } else { end };
            self.tell_panel(&knock, DoorDown::Over(number(knocker), end));
        }
    }

    pub(super) fn move_knocks_on(&mut self) {
        for (knocker, mut knock) in std::mem::take(&mut self.door.knocks) {
            let end = self.move_knock_on(knocker, &mut knock);
            self.door.knocks.insert(knocker, knock);
            end.into_iter().for_each(|end| self.end_knock(knocker, end));
        }
    }

    fn move_knock_on(&mut self, knocker: ConnectionId, knock: &mut Knock) -> Option<KnockEnd> {
        match &knock.step {
            _ if self.now >= knock.rung + KNOCK_LASTS => return Some(KnockEnd::Gone),
            Step::Pledging => self.close_pledges_if_due(knocker, knock),
            Step::Sharing => {
                self.door.words.push_back((knocker, Word::Draw(draw_of(&knock.shares()?))));
                knock.step = Step::Drawn;
            }
            // With a failing disk people can still come in, as they can still work.
            Step::Saving { last, consent }
                if self.saving.has_saved(*last) || self.saving.trouble().is_some() =>
            {
                let (grants, consent) = (self.roster.grants().to_vec(), consent.clone());
                self.door.words.push_back((knocker, Word::Admitted { grants, consent }));
                return Some(KnockEnd::Admitted);
            }
            _ => {}
        }
        None
    }

    fn close_pledges_if_due(&mut self, knocker: ConnectionId, knock: &mut Knock) {
        knock.panel.retain(|editor, _| self.guests.contains_key(editor));
        let pledges: Vec<_> = knock.panel.values().filter_map(|part| part.pledge).collect();
        let due = pledges.len() == knock.panel.len() || self.now >= knock.rung + PLEDGE_WITHIN;
        if due && !pledges.is_empty() {
            let over = Down::Door(DoorDown::Over(number(knocker), KnockEnd::Gone));
            for (late, _) in knock.panel.extract_if(.., |_, part| part.pledge.is_none()) {
                self.send(late, &over);
            }
            self.tell_panel(knock, DoorDown::Pledges(number(knocker), pledges));
            knock.step = Step::Sharing;
        }
    }

    fn tell_panel(&mut self, knock: &Knock, down: DoorDown) {
        let down = Down::Door(down);
        for editor in knock.panel.keys() {
            if self.guests.contains_key(editor) {
                self.send(*editor, &down);
            }
        }
    }
}

#[cfg(test)]
mod tests;
