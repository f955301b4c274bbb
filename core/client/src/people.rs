//! Who may enter an island: invites, roles and removal.

use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use tulgey_teatime::protocol::{Secret, Wish};
use tulgey_teatime::{
    Guests, Invitation, Invite, Member, Model, Objection, PublicKey, Role, Validity,
};

use crate::shared::Command;
use crate::{Client, Error, Knock, NearbyWorld, random};

const GRANTED_WITHIN: Duration = Duration::from_secs(5);
const NEWS_WITHIN: Duration = Duration::from_secs(2);
const ASK_EVERY: Duration = Duration::from_millis(250);

/// Whether the journal has what was wished for, and the secret if that is an invite.
pub(crate) type Answer = Result<(bool, Option<Secret>), Objection>;

pub(crate) fn date_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// Those that change something wait up to five seconds for the reflector to take it, so they must
/// not be called from the event callback.
impl<M: Model> Client<M> {
    /// Every device that may enter, whether or not it is here.
    pub fn members(&self) -> Vec<Member> {
        self.side.access().roster.members()
    }

    /// The invites that still work, the newest first.
    pub fn invitations(&self) -> Vec<Invitation> {
        let (mut all, now) = (self.side.access().roster.invitations(), date_ms());
        all.retain(|it| !it.validity.has_expired(now));
        all
    }

    /// The link of an invitation that this device has made.
    pub fn link_of(&self, invitation: PublicKey) -> Option<Invite> {
        let secret = self.side.access().roster.secret_of(&invitation, &self.device.key)?;
        Some(Invite { secret, ..self.invite() })
    }

    /// An invite that grants `role`, for passing on. It is the same each time that this device asks,
    /// until it is revoked.
    pub fn invite_for(&self, role: Role) -> Result<Invite, Error> {
        self.wish_for_invite(Wish::Standing(role))
    }

    /// A new invite that grants `role`, and that can be revoked by itself.
    pub fn make_invite(&self, role: Role, validity: Validity) -> Result<Invite, Error> {
        self.wish_for_invite(Wish::Pass { role, validity, salt: random() })
    }

    /// Ends an invite, by its [id](Invite::id). Those who have come by it stay. Its maker may do
    /// this, and so may an owner, who also changes the world's key by it.
    pub fn revoke(&self, invitation: PublicKey) -> Result<(), Error> {
        self.wish(Wish::Revoke(invitation)).map(drop)
    }

    /// An owner gives a device another role. That ends the invites which it has made above that.
    pub fn set_role(&self, device: PublicKey, role: Role) -> Result<(), Error> {
        self.wish(Wish::Assign(device, role)).map(drop)
    }

    /// An owner shuts a device out for good. That ends its connections and every invite which it
    /// has made or come by, and changes the world's key.
    pub fn remove(&self, device: PublicKey, guests: Guests) -> Result<(), Error> {
        self.wish(Wish::Remove(device, guests)).map(drop)
    }

    /// Knocks from inside, as a viewer does to take part. The island needn't be listed. Once an
    /// editor has admitted it, this client has its new role.
    pub fn knock(&self, name: &str) -> Knock {
        let Invite { reach, island, .. } = self.invite();
        Knock::start(&NearbyWorld { name: String::new(), island, reach }, &self.device, name)
    }

    fn wish_for_invite(&self, wish: Wish) -> Result<Invite, Error> {
        match self.wish(wish) {
            Ok(Some(secret)) => Ok(Invite { secret, ..self.invite() }),
            Ok(None) | Err(Error::NotGranted) => Err(Error::NoInvite),
            Err(Error::Objection(Objection::AboveOwnRole)) => Err(Error::AboveOwnRole),
            Err(error) => Err(error),
        }
    }

    fn wish(&self, wish: Wish) -> Result<Option<Secret>, Error> {
        let began = Instant::now();
        while began.elapsed() < GRANTED_WITHIN {
            let ((answer, answered), grants) = (mpsc::channel(), self.shared.state().grants);
            _ = self.shared.commands.send(Command::Wish(wish, answer));
            match answered.recv() {
                Ok(Ok((true, secret))) => return Ok(secret),
                Ok(Ok((false, _))) => self.shared.wait_at_most(ASK_EVERY, |it| it.grants != grants),
                // Someone who has only just come in may be known elsewhere first.
                Ok(Err(Objection::Unknown)) if began.elapsed() < NEWS_WITHIN => {
                    self.shared.wait_at_most(ASK_EVERY, |it| it.grants != grants);
                }
                Ok(Err(objection)) => return Err(objection.into()),
                Err(_) => break,
            }
        }
        Err(self.ended().unwrap_or(Error::NotGranted))
    }
}
