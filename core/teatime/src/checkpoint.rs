//! Packs an island into a checkpoint, and unpacks either half.

use serde::{Deserialize, Serialize};

use crate::ids::Seq;
use crate::journal::Ledger;
use crate::trust::{Blob, Entropy, Keyring, Purpose};
use crate::wire::{Checkpoint, MAX_BULK_BYTES, decode, encode};
use crate::{DocumentError, Island, Model};

/// A blob that claims to unpack to more is refused before any room is made for it.
const MAX_UNPACKED_BYTES: usize = 512 << 20;

/// What a checkpoint's document half holds. Every later version reads it, so it only gains variants.
#[derive(Serialize, Deserialize)]
enum Lasting {
    First { ledger: Ledger, text: String },
}

pub(crate) fn pack<M: Model>(
    island: &Island<M>,
    keys: &Keyring,
    entropy: &mut Entropy,
) -> Result<Checkpoint, DocumentError> {
    let at = island.ledger.seq;
    let mut seal = |purpose, bytes: Vec<u8>| {
        keys.seal_blob(purpose, at, entropy.bytes(), &lz4_flex::compress_prepend_size(&bytes))
    };
    let lasting = Lasting::First { ledger: island.ledger.clone(), text: island.document()? };
    let (document, snapshot) = (encode(&lasting), island.snapshot());
    let unpacks = document.len().max(snapshot.len()) <= MAX_UNPACKED_BYTES;
    let (document, snapshot) =
        (seal(Purpose::Document, document), seal(Purpose::Snapshot, snapshot));
    let checkpoint = Checkpoint { at, snapshot, document };
    // One that could not be sent or read again would take the place of the journal that can.
    let fits = unpacks && encode(&checkpoint).len() < MAX_BULK_BYTES;
    fits.then_some(checkpoint).ok_or(DocumentError::TooLarge)
}

pub(crate) fn from_snapshot<M: Model>(at: Seq, blob: &Blob, keys: &Keyring) -> Option<Island<M>> {
    Island::restore(&unpack(Purpose::Snapshot, at, blob, keys)?)
}

pub(crate) fn from_document<M: Model>(at: Seq, blob: &Blob, keys: &Keyring) -> Option<Island<M>> {
    let Lasting::First { ledger, text } = decode(&unpack(Purpose::Document, at, blob, keys)?)?;
    let island = Island::import(&text)
        .inspect_err(|error| log::warn!("The checkpoint's document can't be opened: {error}."));
    Some(Island { ledger, ..island.ok()? })
}

fn unpack(purpose: Purpose, at: Seq, blob: &Blob, keys: &Keyring) -> Option<Vec<u8>> {
    let packed = keys.open_blob(purpose, at, blob)?;
    let (size, rest) = lz4_flex::block::uncompressed_size(&packed).ok()?;
    if size > MAX_UNPACKED_BYTES {
        return None;
    }
    lz4_flex::decompress(rest, size).ok()
}
