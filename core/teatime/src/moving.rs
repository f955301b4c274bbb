//! What a client says to have an island moved to another reflector, or to bring one there itself.

use serde::{Deserialize, Serialize};

use crate::journal::Ledger;
use crate::link::Reach;
use crate::trust::{Entropy, Grant, KeyPair, PublicKey, Signature};
use crate::wire::{Checkpoint, Simulation, encode};
use crate::{IslandId, ReflectorLink};

const SIGNED_AS: &str = "tulgey 1 move";
/// A forwarding address has to fit the reason of a closing frame.
const MAX_ADDRESS_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveId(pub [u8; 16]);

/// What is to be done where the other reflector is in charge of that island already.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfThere {
    /// Nothing is moved.
    Stop,
    /// Its history of the island is set aside on its disk, and no longer served.
    SetAside,
}

/// An editor's word that an island is to go to a reflector, with the consent of that one's link.
/// It holds neither secret, so the old reflector can carry it. This type is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    pub id: MoveId,
    pub island: IslandId,
    pub to: Reach,
    pub if_there: IfThere,
    pub by: PublicKey,
    /// By `by`, and by the key of the link.
    signatures: [Signature; 2],
}

impl Order {
    pub fn new(
        island: IslandId,
        (link, if_there): (&ReflectorLink, IfThere),
        device: &KeyPair,
        entropy: &mut Entropy,
    ) -> Self {
        let (id, mut to, by) = (MoveId(entropy.bytes()), link.reach.clone(), device.public());
        while to.addresses.len() > 1 && encode(&to.addresses).len() > MAX_ADDRESS_BYTES {
            to.addresses.pop();
        }
        let terms = encode(&(id, island, &to, if_there, by));
        let signatures = [device, &link.secret.key_pair()].map(|key| key.sign(SIGNED_AS, &terms));
        Self { id, island, to, if_there, by, signatures }
    }

    fn verifies(&self, key: &PublicKey, signature: &Signature) -> bool {
        let Self { id, island, to, if_there, by, .. } = self;
        key.verifies(SIGNED_AS, &encode(&(id, island, to, if_there, by)), signature)
    }

    pub fn is_signed(&self) -> bool {
        encode(&self.to.addresses).len() <= MAX_ADDRESS_BYTES
            && self.verifies(&self.by, &self.signatures[0])
    }

    pub fn is_welcome(&self, link_key: &PublicKey) -> bool {
        self.is_signed() && self.verifies(link_key, &self.signatures[1])
    }
}

/// An island as one replica has it, for a reflector to carry on from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Salvage {
    pub simulation: Simulation,
    pub ledger: Ledger,
    pub now: crate::Time,
    /// Also those that the replica has heard of and not yet reached.
    pub grants: Vec<Grant>,
    pub checkpoint: Checkpoint,
    /// So that the others find it nearby.
    pub listing: Option<String>,
}

/// Why a move has not begun, or has been given up. The old reflector is still in charge.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hindrance {
    Forbidden,
    /// Another move is under way, or the disk is failing.
    Busy,
    Unreachable,
    /// The other reflector's last word.
    Refused(crate::wire::Farewell),
}
