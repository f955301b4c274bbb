//! Makes a new island's keys, first grants and first checkpoint.

use crate::journal::Ledger;
use crate::trust::{Entropy, Grant, KeyPair, Keyring, Role, Roster, Secret, Terms, WorldKey};
use crate::wire::{Genesis, Simulation, encode};
use crate::{DocumentError, Island, IslandId, Model, checkpoint};

const OWN_KEY: &str = "a key made here is valid";

/// The secret of the invite for `role` that an island has from its founding. The founder can work
/// it out again at any time, so no file needs to hold it.
pub fn standing_invite(founder: &KeyPair, island: IslandId, role: Role) -> Secret {
    founder.derive_secret("tulgey 1 standing invite", &encode(&(island, role)))
}

/// The one that takes its place when so many have been revoked.
pub(crate) fn standing_invite_after(
    maker: &KeyPair,
    island: IslandId,
    role: Role,
    ended: u32,
) -> Secret {
    match ended {
        0 => standing_invite(maker, island, role),
        _ => maker.derive_secret("tulgey 1 later invite", &encode(&(island, role, ended))),
    }
}

pub(crate) fn charter(founder: &KeyPair, entropy: &mut Entropy) -> Roster {
    let (salt, key) = (entropy.bytes(), WorldKey::new(entropy.bytes()));
    let wrapped = key.wrap(&founder.public(), entropy).expect(OWN_KEY);
    let island = IslandId::of(&founder.public(), &salt);
    let terms = Terms::Found { salt, commitment: key.commitment(), wrapped };
    Roster::new(island, &[Grant::sign(island, terms, founder)]).expect(OWN_KEY)
}

/// A new island that starts as `island` is now, with a standing invite for each role.
pub fn found<M: Model>(
    mut island: Island<M>,
    founder: &KeyPair,
    entropy: &mut Entropy,
) -> Result<Genesis, DocumentError> {
    // A model that can't read what it writes must fail now, before it holds anyone's work.
    Island::<M>::import(&island.export()?)?;
    let roster = charter(founder, entropy);
    let keys = Keyring::unlock(&roster, founder).expect(OWN_KEY);
    let mut grants = roster.grants().to_vec();
    for role in Role::ALL {
        let invite = standing_invite(founder, roster.island(), role).key_pair().public();
        let (key, wrapped) = keys.wrap_for(&invite, entropy).expect(OWN_KEY);
        let terms = Terms::Invite { invite, role, key, wrapped };
        grants.push(Grant::sign(roster.island(), terms, founder));
    }
    for sender in std::mem::take(&mut island.ledger.seats).values() {
        island.depart(sender);
    }
    let time = island.now();
    island.advance(time);
    island.ledger = Ledger { time, grants: grants.len() as u32, ..Ledger::default() };
    let checkpoint = checkpoint::pack(&island, &keys, entropy)?;
    Ok(Genesis {
        simulation: Simulation::of::<M>(),
        island: roster.island(),
        time,
        grants,
        checkpoint,
    })
}
