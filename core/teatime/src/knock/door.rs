//! An editor's side of every knock at its island. It trusts the reflector with nothing.

use std::collections::BTreeMap;
use std::time::Duration;

use super::code::{Place, Transcript, pledge_of};
use super::*;
use crate::trust::{Entropy, KeyPair};
use crate::{Invite, PublicKey};

/// Each knock is a guess at a code, so a reflector that ignores its own limit meets this one.
const GUESSES: Allowance = Allowance::new(60, Duration::from_secs(2));

/// Names a knock to one replica. It is never used again, so an answer can't reach another knocker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KnockId(#[doc(hidden)] pub u64);

/// Someone who asks to be let in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knocker {
    /// What to answer with.
    pub id: KnockId,
    /// What they call themselves: one line, possibly empty, which nothing proves.
    pub name: String,
    /// The six digits that the knocker sees too. They follow about two seconds after the name, and
    /// nobody can be admitted before.
    pub code: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Notice {
    Knock(Knocker),
    Over(KnockId, KnockEnd),
}

enum Stage {
    Pledged {
        share: Digest,
    },
    /// Whoever is in between may know the code from here on, so the knock is shown from here on.
    Shared {
        pledges: Vec<Digest>,
    },
    Coded(Transcript),
}

struct Heard {
    id: KnockId,
    ring: Ring,
    until: Duration,
    stage: Stage,
}

impl Heard {
    fn notice(&self, code: Option<String>) -> Notice {
        Notice::Knock(Knocker { id: self.id, name: tidy_name(&self.ring.name), code })
    }
}

pub(crate) struct Door {
    place: Place,
    now: Duration,
    guesses: Allowance,
    last_id: KnockId,
    knocks: BTreeMap<KnockNumber, Heard>,
    notices: Vec<Notice>,
}

impl Door {
    pub(crate) fn new(invite: &Invite) -> Self {
        Self {
            place: Place { island: invite.island, reflector: invite.reach.fingerprint },
            now: Duration::ZERO,
            guesses: GUESSES,
            last_id: KnockId(0),
            knocks: BTreeMap::new(),
            notices: Vec::new(),
        }
    }

    pub(crate) fn ring(
        &mut self,
        knock: KnockNumber,
        ring: Ring,
        entropy: &mut Entropy,
    ) -> Option<DoorUp> {
        self.end(knock, KnockEnd::Gone);
        self.guesses = self.guesses.spent(self.now)?;
        self.last_id.0 += 1;
        let (id, until, share) = (self.last_id, self.now + KNOCK_LASTS, entropy.bytes());
        self.knocks.insert(knock, Heard { id, ring, until, stage: Stage::Pledged { share } });
        Some(DoorUp::Pledge(knock, pledge_of(&share)))
    }

    /// Gives this editor's share, once all that goes into the code has been fixed.
    pub(crate) fn pledges(&mut self, knock: KnockNumber, pledges: Vec<Digest>) -> Option<DoorUp> {
        let heard = self.knocks.get_mut(&knock)?;
        let Stage::Pledged { share } = heard.stage else { return None };
        pledges.contains(&pledge_of(&share)).then(|| {
            heard.stage = Stage::Shared { pledges };
            self.notices.push(heard.notice(None));
            DoorUp::Share(knock, share)
        })
    }

    pub(crate) fn reveal(&mut self, knock: KnockNumber, nonce: Digest, shares: &[Digest]) {
        let Some(heard) = self.knocks.get_mut(&knock) else { return };
        let (Stage::Shared { pledges }, ring) = (&heard.stage, &heard.ring) else { return };
        if self.place.commitment(&ring.device, &ring.name, &nonce) != ring.commitment
            || !shares.iter().map(pledge_of).eq(pledges.iter().copied())
        {
            return self.end(knock, KnockEnd::Mismatched);
        }
        let transcript = Transcript::new(ring.commitment, nonce, draw_of(shares));
        heard.stage = Stage::Coded(transcript);
        self.notices.push(heard.notice(Some(transcript.code())));
    }

    pub(crate) fn end(&mut self, knock: KnockNumber, end: KnockEnd) {
        if let Some(Heard { id, stage, .. }) = self.knocks.remove(&knock)
            && !matches!(stage, Stage::Pledged { .. })
        {
            self.notices.push(Notice::Over(id, end));
        }
    }

    pub(crate) fn end_all(&mut self) {
        while let Some(knock) = self.knocks.keys().next().copied() {
            self.end(knock, KnockEnd::Gone);
        }
    }

    pub(crate) fn tick(&mut self, now: Duration) {
        self.now = now;
        while let Some((knock, _)) = self.knocks.iter().find(|(_, heard)| now >= heard.until) {
            self.end(*knock, KnockEnd::Gone);
        }
    }

    pub(crate) fn number_of(&self, id: KnockId) -> Option<KnockNumber> {
        self.knocks.iter().find(|(_, heard)| heard.id == id).map(|(knock, _)| *knock)
    }

    /// The knocker's key and this editor's consent, for a knock whose code has been shown.
    pub(crate) fn consent(&self, knock: KnockNumber, by: &KeyPair) -> Option<(PublicKey, Consent)> {
        let heard = self.knocks.get(&knock)?;
        let Stage::Coded(transcript) = &heard.stage else { return None };
        Some((heard.ring.device, Consent::new(by, transcript)))
    }

    pub(crate) fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }
}
