//! The knocker's side of a knock.

use super::code::{Place, Transcript};
use super::{Digest, FromKnocker, Ring, ToKnocker, tidy_name};
use crate::link::Reach;
use crate::trust::{Entropy, KeyPair, Keyring, Roster, Secret};
use crate::wire::{Binding, Proof, Request};
use crate::{Failure, Invite, IslandId, Role};

/// One knock. It takes one draw and so gives one code: another try needs a new knock.
pub struct Knocking {
    device: KeyPair,
    ring: Ring,
    nonce: Digest,
    /// No grant names its secret, so it opens the island only to a device that has been admitted.
    invite: Invite,
    transcript: Option<Transcript>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// The code is to be shown before the reply is sent.
    Code {
        code: String,
        reply: FromKnocker,
    },
    Admitted(Invite),
}

impl Knocking {
    pub fn new(
        reach: Reach,
        island: IslandId,
        device: KeyPair,
        name: &str,
        entropy: &mut Entropy,
    ) -> Self {
        let (name, nonce) = (tidy_name(name), entropy.bytes());
        let place = Place { island, reflector: reach.fingerprint };
        let commitment = place.commitment(&device.public(), &name, &nonce);
        let ring = Ring { device: device.public(), name, commitment };
        let invite = Invite { reach, island, secret: Secret(entropy.bytes()) };
        Self { device, ring, nonce, invite, transcript: None }
    }

    pub fn request(&self, binding: &Binding) -> Request {
        let proof = Proof::new(&self.device, binding);
        Request::Knock { island: self.invite.island, ring: self.ring.clone(), proof }
    }

    pub fn receive(&mut self, frame: ToKnocker) -> Result<Progress, Failure> {
        match (self.transcript, frame) {
            (None, ToKnocker::Draw(draw)) => {
                let transcript = Transcript::new(self.ring.commitment, self.nonce, draw);
                self.transcript = Some(transcript);
                let reply = FromKnocker::Reveal(self.nonce);
                Ok(Progress::Code { code: transcript.code(), reply })
            }
            (Some(transcript), ToKnocker::Admitted { grants, consent }) => {
                let roster = Roster::new(self.invite.island, &grants)?;
                let by = consent.giver(&transcript).and_then(|by| roster.role_of_device(&by));
                if by < Some(Role::Editor) || Keyring::unlock(&roster, &self.device).is_none() {
                    return Err(Failure::dishonest("passed on an admission that no editor gave"));
                }
                Ok(Progress::Admitted(self.invite.clone()))
            }
            _ => Err(Failure::dishonest("spoke out of turn")),
        }
    }
}
