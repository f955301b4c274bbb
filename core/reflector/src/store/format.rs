//! The files' bytes. A file is a row of checksummed records, of which the first is its heading.
//! `docs/storage.md` describes them.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tulgey_teatime::Time;
use tulgey_teatime::protocol::{Entry, decode, encode};

const MAGIC: [u8; 6] = *b"tulgey";
const VERSION: u16 = 1;
/// A length, its complement, and the start of a BLAKE3 hash.
pub(crate) const PREFIX_BYTES: usize = 4 + 4 + 8;

/// One group of a journal's entries, written and synced together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Island time will not pass this before another block says so.
    pub(crate) reserved: Time,
    pub(crate) entries: Vec<Entry>,
}

/// The file is whole, but from a later version.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Newer;

/// How a file ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    /// In the middle of a record, as a crash during a write leaves it.
    Torn,
    Damaged,
}

pub(crate) fn heading() -> Vec<u8> {
    record(&(MAGIC, VERSION))
}

pub(crate) fn record<T: Serialize>(value: &T) -> Vec<u8> {
    raw_record(&encode(value))
}

pub(crate) fn raw_record(body: &[u8]) -> Vec<u8> {
    let length = u32::try_from(body.len()).expect("frames and blocks are limited");
    let hash = blake3::hash(body);
    [&length.to_le_bytes()[..], &(!length).to_le_bytes(), &hash.as_bytes()[..8], body].concat()
}

/// The records before the first that is not whole.
pub(crate) fn read<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<(Vec<T>, Ending), Newer> {
    let mut records = Vec::new();
    match take(&mut bytes).map(decode) {
        Ok(Some((MAGIC, VERSION))) => {}
        Ok(_) => return Err(Newer),
        Err(ending) => return Ok((records, ending)),
    }
    while !bytes.is_empty() {
        match take(&mut bytes) {
            // A right checksum rules out damage: this is a variant that was added later.
            Ok(body) => records.push(decode(body).ok_or(Newer)?),
            Err(ending) => return Ok((records, ending)),
        }
    }
    Ok((records, Ending::Whole))
}

pub(crate) fn take<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Ending> {
    let (prefix, rest) = bytes.split_first_chunk::<PREFIX_BYTES>().ok_or(Ending::Torn)?;
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| prefix[at + index]));
    if word(0) != !word(4) {
        return Err(Ending::Damaged);
    }
    let (body, rest) = rest.split_at_checked(word(0) as usize).ok_or(Ending::Torn)?;
    if blake3::hash(body).as_bytes()[..8] != prefix[8..] {
        return Err(Ending::Damaged);
    }
    *bytes = rest;
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file() -> Vec<u8> {
        [heading(), record(&"first"), record(&"second")].concat()
    }

    #[test]
    fn a_cut_is_torn_and_keeps_the_records_before_it() {
        let file = file();
        for end in file.len() - record(&"second").len() + 1..file.len() {
            assert_eq!(read(&file[..end]), Ok((vec!["first".to_owned()], Ending::Torn)));
        }
    }

    #[test]
    fn any_flipped_bit_is_damage_and_not_a_tear_or_a_newer_version() {
        for bit in 0..file().len() * 8 {
            let mut file = file();
            file[bit / 8] ^= 1 << (bit % 8);
            assert_eq!(read::<String>(&file).unwrap().1, Ending::Damaged, "bit {bit}");
        }
    }

    #[test]
    fn a_later_version_is_refused() {
        assert_eq!(read::<String>(&record(&(MAGIC, VERSION + 1))), Err(Newer));
        assert_eq!(read::<Option<u8>>(&[heading(), record(&2_u8)].concat()), Err(Newer));
    }
}
