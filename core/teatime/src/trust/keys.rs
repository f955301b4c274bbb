//! The key pairs of devices and invites.

use std::fmt;

use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use data_encoding::{HEXLOWER, HEXLOWER_PERMISSIVE};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use x25519_dalek::{X25519_BASEPOINT_BYTES, x25519};

/// A stream of unpredictable bytes from one seed, so that this crate needs no system call.
pub struct Entropy(blake3::OutputReader);

impl Entropy {
    pub fn new(seed: [u8; 32]) -> Self {
        Self(blake3::Hasher::new_keyed(&seed).finalize_xof())
    }

    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.fill(&mut bytes);
        bytes
    }
}

/// The secret in a link.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secret(pub [u8; 16]);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(..)")
    }
}

impl Secret {
    pub fn key_pair(&self) -> KeyPair {
        KeyPair::from_seed(blake3::derive_key("tulgey 1 link key", &self.0))
    }
}

/// The public half of a device's or an invite's Ed25519 key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey(pub(crate) [u8; 32]);

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        HEXLOWER.encode_write(&self.0, f)
    }
}

impl std::str::FromStr for PublicKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let bytes = HEXLOWER_PERMISSIVE.decode(text.trim().as_bytes()).ok();
        bytes.and_then(|it| it.try_into().ok()).map(Self).ok_or("a key is 64 hexadecimal digits")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature([u8; 32], [u8; 32]);

/// 32 bytes sealed to one public key, with an ephemeral X25519 key as in libsodium's sealed box.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Wrapped {
    ephemeral: [u8; 32],
    sealed: Vec<u8>,
}

impl Wrapped {
    /// Whether it has the length of a key and its tag.
    pub(super) fn is_whole(&self) -> bool {
        self.sealed.len() == 32 + 16
    }
}

impl PublicKey {
    /// The key's bytes.
    pub fn to_bytes(self) -> [u8; 32] {
        self.0
    }

    pub(crate) fn verifies(&self, purpose: &str, content: &[u8], by: &Signature) -> bool {
        let signature = ed25519_dalek::Signature::from_components(by.0, by.1);
        let digest = blake3::derive_key(purpose, content);
        self.curve_point().is_some_and(|key| key.verify_strict(&digest, &signature).is_ok())
    }

    /// Nothing, for bytes that are no key or one whose secret anybody knows.
    pub(super) fn curve_point(&self) -> Option<VerifyingKey> {
        VerifyingKey::from_bytes(&self.0).ok().filter(|key| !key.is_weak())
    }

    pub(super) fn wrap(&self, secret: &[u8; 32], entropy: &mut Entropy) -> Option<Wrapped> {
        let scalar = entropy.bytes();
        let ephemeral = x25519(scalar, X25519_BASEPOINT_BYTES);
        let shared = x25519(scalar, self.curve_point()?.to_montgomery().to_bytes());
        let cipher = self.wrapping_cipher(&shared, &ephemeral);
        Some(Wrapped { ephemeral, sealed: cipher.encrypt(&XNonce::default(), &secret[..]).ok()? })
    }

    /// Each wrapping has a key of its own, so its nonce can be zero.
    fn wrapping_cipher(&self, shared: &[u8; 32], ephemeral: &[u8; 32]) -> XChaCha20Poly1305 {
        let material = [*shared, *ephemeral, self.0];
        let key = blake3::derive_key("tulgey 1 key wrap", material.as_flattened());
        XChaCha20Poly1305::new(&key.into())
    }
}

#[derive(Clone)]
pub struct KeyPair(SigningKey);

impl KeyPair {
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub(crate) fn sign(&self, purpose: &str, content: &[u8]) -> Signature {
        let signature = self.0.sign(&blake3::derive_key(purpose, content));
        Signature(*signature.r_bytes(), *signature.s_bytes())
    }

    /// A secret that only this key's holder can work out, the same every time.
    pub(crate) fn derive_secret(&self, purpose: &str, content: &[u8]) -> Secret {
        Secret(crate::ids::short_hash(purpose, &[self.0.as_bytes(), content]))
    }

    pub(super) fn unwrap(&self, wrapped: &Wrapped) -> Option<[u8; 32]> {
        let shared = x25519(self.0.to_scalar_bytes(), wrapped.ephemeral);
        let cipher = self.public().wrapping_cipher(&shared, &wrapped.ephemeral);
        cipher.decrypt(&XNonce::default(), &wrapped.sealed[..]).ok()?.try_into().ok()
    }
}
