//! World keys, and what they seal.

use bytes::Bytes;
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use serde::{Deserialize, Serialize};

use super::grant::Terms;
use super::keys::{Entropy, KeyPair, PublicKey, Wrapped};
use super::roster::Roster;
use crate::IslandId;
use crate::ids::{Counter, SenderId, Seq};

/// World keys count up from 0. Removing someone adds one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct KeyNumber(pub u32);

/// A message or presence, whose nonce is its sender and counter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sealed {
    pub counter: Counter,
    pub key: KeyNumber,
    pub bytes: Bytes,
}

/// Something large, sealed with a random nonce.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub key: KeyNumber,
    pub nonce: [u8; 24],
    pub bytes: Bytes,
}

/// Each use has a key of its own, derived from the world key, so that nothing sealed for one can
/// pass for another and counters never collide. What is stored depends on these numbers.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Message = 0,
    Presence = 1,
    Snapshot = 2,
    Document = 3,
    PreviousKey = 4,
    Comparison = 5,
    Commitment = 6,
    AssetName = 7,
    Chunk = 8,
    Cast = 9,
}

#[derive(Clone)]
pub(crate) struct WorldKey {
    secret: [u8; 32],
    /// The subkeys of the first purposes, which are needed many times a second.
    ready: [[u8; 32]; 2],
}

fn derive(secret: &[u8; 32], purpose: Purpose) -> [u8; 32] {
    blake3::keyed_hash(secret, &[purpose as u8]).into()
}

impl WorldKey {
    pub(crate) fn new(secret: [u8; 32]) -> Self {
        Self { secret, ready: [Purpose::Message, Purpose::Presence].map(|it| derive(&secret, it)) }
    }

    pub(super) fn subkey(&self, purpose: Purpose) -> [u8; 32] {
        self.ready.get(purpose as usize).copied().unwrap_or_else(|| derive(&self.secret, purpose))
    }

    /// Published with the key, so that nobody can be handed a different one.
    pub(crate) fn commitment(&self) -> [u8; 32] {
        self.subkey(Purpose::Commitment)
    }

    pub(crate) fn wrap(&self, to: &PublicKey, entropy: &mut Entropy) -> Option<Wrapped> {
        to.wrap(&self.secret, entropy)
    }

    pub(super) fn seal(&self, purpose: Purpose, nonce: [u8; 24], aad: &[u8], msg: &[u8]) -> Bytes {
        let cipher = XChaCha20Poly1305::new(&self.subkey(purpose).into());
        cipher.encrypt(&nonce.into(), Payload { msg, aad }).expect("under 256 GiB").into()
    }

    pub(super) fn open(
        &self,
        purpose: Purpose,
        nonce: [u8; 24],
        aad: &[u8],
        msg: &[u8],
    ) -> Option<Vec<u8>> {
        let cipher = XChaCha20Poly1305::new(&self.subkey(purpose).into());
        cipher.decrypt(&nonce.into(), Payload { msg, aad }).ok()
    }
}

/// All of an island's world keys.
#[derive(Clone)]
pub struct Keyring {
    pub(super) island: IslandId,
    pub(super) keys: Vec<WorldKey>,
}

impl Keyring {
    /// Unwraps the newest key for `holder`, and through it each one before.
    pub fn unlock(roster: &Roster, holder: &KeyPair) -> Option<Self> {
        let mut key = WorldKey::new(holder.unwrap(roster.wrapped_for(&holder.public())?)?);
        let mut keys = Vec::new();
        for link in roster.key_chain().iter().rev() {
            if key.commitment() != link.commitment {
                return None;
            }
            keys.push(key.clone());
            if let Some(sealed) = &link.previous {
                let previous = key.open(Purpose::PreviousKey, [0; 24], &[], sealed)?;
                key = WorldKey::new(previous.try_into().ok()?);
            }
        }
        keys.reverse();
        Some(Self { island: roster.island(), keys })
    }

    pub(super) fn newest(&self) -> (KeyNumber, &WorldKey) {
        let last = self.keys.len() - 1;
        (KeyNumber(last as u32), &self.keys[last])
    }

    /// The newest key wrapped for someone who is being let in.
    pub fn wrap_for(&self, to: &PublicKey, entropy: &mut Entropy) -> Option<(KeyNumber, Wrapped)> {
        let (number, key) = self.newest();
        Some((number, key.wrap(to, entropy)?))
    }

    /// Terms that remove `gone` and hand a new key to every other device and invite.
    pub fn removal(&self, roster: &Roster, gone: &[PublicKey], entropy: &mut Entropy) -> Terms {
        let (number, old) = self.newest();
        let new = WorldKey::new(entropy.bytes());
        let going = std::collections::BTreeSet::from_iter(gone);
        let remaining = roster.holders.keys().filter(|holder| !going.contains(holder));
        Terms::Remove {
            gone: gone.to_vec(),
            key: KeyNumber(number.0 + 1),
            commitment: new.commitment(),
            previous: new.seal(Purpose::PreviousKey, [0; 24], &[], &old.secret),
            wrapped: remaining.filter_map(|holder| new.wrap(holder, entropy)).collect(),
        }
    }

    pub(crate) fn seal(&self, to: Purpose, by: SenderId, counter: Counter, text: &[u8]) -> Sealed {
        let (number, key) = self.newest();
        let bytes = key.seal(to, nonce(by, counter), &self.island.0, text);
        Sealed { counter, key: number, bytes }
    }

    pub(crate) fn open(&self, purpose: Purpose, by: SenderId, sealed: &Sealed) -> Option<Vec<u8>> {
        let key = self.keys.get(sealed.key.0 as usize)?;
        key.open(purpose, nonce(by, sealed.counter), &self.island.0, &sealed.bytes)
    }

    pub fn seal_message(&self, by: SenderId, counter: Counter, text: &[u8]) -> Sealed {
        self.seal(Purpose::Message, by, counter, text)
    }

    pub fn open_message(&self, by: SenderId, sealed: &Sealed) -> Option<Vec<u8>> {
        self.open(Purpose::Message, by, sealed)
    }

    /// Puts a message under the newest key, so that nobody who has since been removed can read it.
    pub(crate) fn renew(&self, by: SenderId, sealed: &mut Sealed) {
        if sealed.key != self.newest().0
            && let Some(text) = self.open_message(by, sealed)
        {
            *sealed = self.seal_message(by, sealed.counter, &text);
        }
    }

    /// Seals part of the checkpoint that is taken `at` a marker.
    pub(crate) fn seal_blob(&self, to: Purpose, at: Seq, nonce: [u8; 24], text: &[u8]) -> Blob {
        let (number, key) = self.newest();
        Blob { key: number, nonce, bytes: key.seal(to, nonce, &self.place(at), text) }
    }

    pub(crate) fn open_blob(&self, purpose: Purpose, at: Seq, blob: &Blob) -> Option<Vec<u8>> {
        let key = self.keys.get(blob.key.0 as usize)?;
        key.open(purpose, blob.nonce, &self.place(at), &blob.bytes)
    }

    fn place(&self, at: Seq) -> Vec<u8> {
        [&self.island.0[..], &at.0.to_le_bytes()].concat()
    }

    /// A hash that the reflector can compare but can't test guesses against. It uses the first key,
    /// so that replicas on either side of a removal agree.
    pub(crate) fn comparable(&self, bytes: &[u8]) -> [u8; 16] {
        let hash = blake3::keyed_hash(&self.keys[0].subkey(Purpose::Comparison), bytes);
        std::array::from_fn(|index| hash.as_bytes()[index])
    }
}

pub(super) fn nonce(sender: SenderId, counter: Counter) -> [u8; 24] {
    let mut nonce = [0; 24];
    nonce[..16].copy_from_slice(&sender.0);
    nonce[16..].copy_from_slice(&counter.0.to_le_bytes());
    nonce
}
