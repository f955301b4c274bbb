//! The commitments of a knock, and the code that comes of them.

use serde::{Deserialize, Serialize};

use super::Digest;
use crate::link::Fingerprint;
use crate::trust::{KeyPair, Signature};
use crate::wire::encode;
use crate::{IslandId, PublicKey};

/// Where a side believes that the knock is. The island's id is a hash of its founder's key, and so
/// stands for the key of the world.
#[derive(Clone, Copy, Serialize)]
pub(super) struct Place {
    pub(super) island: IslandId,
    pub(super) reflector: Fingerprint,
}

impl Place {
    pub(super) fn commitment(&self, device: &PublicKey, name: &str, nonce: &Digest) -> Digest {
        blake3::derive_key("tulgey 1 knock commitment", &encode(&(self, device, name, nonce)))
    }
}

pub(super) fn pledge_of(share: &Digest) -> Digest {
    blake3::derive_key("tulgey 1 knock pledge", share)
}

/// The editors' half of a code. It doesn't tell how many they are.
pub fn draw_of(shares: &[Digest]) -> Digest {
    blake3::derive_key("tulgey 1 knock draw", shares.as_flattened())
}

/// A hash of all that both sides have said.
#[derive(Clone, Copy)]
pub(super) struct Transcript(Digest);

impl Transcript {
    pub(super) fn new(commitment: Digest, nonce: Digest, draw: Digest) -> Self {
        let said = [commitment, nonce, draw];
        Self(blake3::derive_key("tulgey 1 knock transcript", said.as_flattened()))
    }

    pub(super) fn code(&self) -> String {
        let number = u64::from_le_bytes(std::array::from_fn(|index| self.0[index]));
        format!("{:06}", number % 1_000_000)
    }
}

/// An editor's word that it admits the knocker of one transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consent {
    by: PublicKey,
    signature: Signature,
}

impl Consent {
    const SIGNED_AS: &str = "tulgey 1 knock consent";

    pub(super) fn new(by: &KeyPair, to: &Transcript) -> Self {
        Self { by: by.public(), signature: by.sign(Self::SIGNED_AS, &to.0) }
    }

    pub(super) fn giver(&self, to: &Transcript) -> Option<PublicKey> {
        self.by.verifies(Self::SIGNED_AS, &to.0, &self.signature).then_some(self.by)
    }
}
