//! How a model names a file.

use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The BLAKE3 hash of an asset's content.
///
/// It depends on no key, so it means the same in every island. It belongs only inside sealed
/// state: whoever knows it can test a guess at the content.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AssetHash(pub(crate) [u8; 32]);

/// The text isn't an [`AssetHash`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("An asset's hash is 64 hexadecimal digits.")]
#[non_exhaustive]
pub struct AssetHashError;

impl AssetHash {
    /// Hashes `content`.
    pub fn of(content: &[u8]) -> Self {
        Self(blake3::hash(content).into())
    }
}

impl fmt::Display for AssetHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for AssetHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for AssetHash {
    type Err = AssetHashError;

    fn from_str(text: &str) -> Result<Self, AssetHashError> {
        blake3::Hash::from_hex(text).map(|hash| Self(hash.into())).map_err(|_| AssetHashError)
    }
}

impl Serialize for AssetHash {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for AssetHash {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
        } else {
            Deserialize::deserialize(deserializer).map(Self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_plain_blake3_in_hexadecimal_for_people_and_raw_otherwise() {
        let (hash, hex) = (
            AssetHash::of(b""),
            "af1349b9f5f9a1a6a0404dea36dcc9499bcb25c9adc112b7cc9a93cae41f3262",
        );
        assert_eq!(serde_json::to_value(hash).unwrap(), hex);
        assert_eq!(serde_json::from_value::<AssetHash>(hex.into()).unwrap(), hash);
        assert_eq!(crate::wire::encode(&hash), hash.0);
        assert_eq!(hex[1..].parse::<AssetHash>(), Err(AssetHashError));
    }
}
