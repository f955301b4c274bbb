//! The seals on assets and casts.

use bytes::Bytes;

use super::seal::{KeyNumber, Keyring, Purpose, Sealed, nonce};
use crate::ids::Counter;
use crate::side::{AssetName, AssetSize, CastId};
use crate::wire::encode;
use crate::{AssetHash, Sender};

/// Where a chunk belongs. Its seal opens nowhere else.
#[derive(Clone, Copy)]
pub struct ChunkPlace {
    pub name: AssetName,
    pub size: AssetSize,
    pub index: u32,
}

/// Where something belongs in a cast: in a slot, or with none among the replies.
#[derive(Clone, Copy)]
pub struct CastPlace {
    pub cast: CastId,
    pub slot: Option<u32>,
}

impl Keyring {
    /// It uses the first key, so that a removal renames nothing.
    pub fn asset_name(&self, hash: AssetHash) -> AssetName {
        AssetName(blake3::keyed_hash(&self.keys[0].subkey(Purpose::AssetName), &hash.0).into())
    }

    /// The key's number, the nonce, then the sealed text. These bytes are stored.
    pub fn seal_chunk(&self, place: ChunkPlace, nonce: [u8; 24], text: &[u8]) -> Bytes {
        let (number, key) = self.newest();
        let sealed = key.seal(Purpose::Chunk, nonce, &self.chunk_binding(place), text);
        [&number.0.to_le_bytes()[..], &nonce, &sealed].concat().into()
    }

    pub fn open_chunk(&self, place: ChunkPlace, chunk: &[u8]) -> Option<Vec<u8>> {
        let (nonce, sealed) = chunk.get(4..)?.split_first_chunk()?;
        let key = self.keys.get(KeyNumber::of_chunk(chunk)?.0 as usize)?;
        let text = key.open(Purpose::Chunk, *nonce, &self.chunk_binding(place), sealed)?;
        (text.len() == place.size.span(place.index).len()).then_some(text)
    }

    fn chunk_binding(&self, place: ChunkPlace) -> Vec<u8> {
        encode(&(self.island, place.name, place.size, place.index))
    }

    /// A sender has one `counter` for all of its parts and replies.
    pub fn seal_cast(&self, place: CastPlace, by: Sender, counter: Counter, text: &[u8]) -> Sealed {
        let (number, key) = self.newest();
        let binding = encode(&(self.island, place.cast, place.slot));
        let bytes = key.seal(Purpose::Cast, nonce(by.id(), counter), &binding, text);
        Sealed { counter, key: number, bytes }
    }

    pub fn open_cast(&self, place: CastPlace, by: Sender, sealed: &Sealed) -> Option<Vec<u8>> {
        let key = self.keys.get(sealed.key.0 as usize)?;
        let binding = encode(&(self.island, place.cast, place.slot));
        key.open(Purpose::Cast, nonce(by.id(), sealed.counter), &binding, &sealed.bytes)
    }
}

impl KeyNumber {
    fn of_chunk(chunk: &[u8]) -> Option<Self> {
        Some(Self(u32::from_le_bytes(*chunk.first_chunk()?)))
    }
}
