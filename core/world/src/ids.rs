//! The names of things. Each is 64 bits, written as 16 hexadecimal digits.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tulgey_teatime::{PublicKey, Sender, Ticket};

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(pub(crate) u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let id = u64::from_str_radix(text.trim(), 16);
                id.map(Self).map_err(|_| format!("{text:.40?} is not an id, which is 16 hexadecimal digits"))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                if to.is_human_readable() { to.collect_str(self) } else { self.0.to_le_bytes().serialize(to) }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                if from.is_human_readable() {
                    String::deserialize(from)?.parse().map_err(de::Error::custom)
                } else {
                    Deserialize::deserialize(from).map(u64::from_le_bytes).map(Self)
                }
            }
        }
    )*};
}

ids! {
    pub ObjectId;
    pub SpaceId;
    /// One visit: the same device has another in each run of the program.
    pub PersonId;
    /// What a person's undo history is kept under.
    pub(crate) DeviceId;
}

/// A number that differs when the value does.
pub(crate) fn fingerprint(value: &impl Serialize) -> u64 {
    let bytes = postcard::to_stdvec(value).unwrap_or_default();
    first_word(blake3::hash(&bytes).as_bytes())
}

/// How many bytes a value adds to a snapshot.
pub(crate) fn weight(value: &impl Serialize) -> u64 {
    let size = postcard::ser_flavors::Size::default();
    postcard::serialize_with_flavor(value, size).map_or(0, |bytes: usize| bytes as u64)
}

fn first_word(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|index| bytes[index]))
}

impl ObjectId {
    /// The id of the object that this message creates. Its sender knows it before the echo, and a
    /// replay under newer code gives the same.
    pub fn made_by(sender: &Sender, ticket: Ticket) -> Self {
        Self::derived(&sender.digest(), ticket.number())
    }

    /// The id of what a person makes with an [`Action`](crate::Action) that has this number.
    pub fn numbered(maker: PersonId, number: u64) -> Self {
        Self::derived(&maker.0.to_le_bytes(), number)
    }

    /// The id of this object's copy, in the duplication that [`ObjectId::numbered`] names.
    pub fn copied(self, duplication: Self) -> Self {
        Self::derived(&duplication.0.to_le_bytes(), self.0)
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }

    pub(crate) fn derived(maker: &[u8], number: u64) -> Self {
        let hash = blake3::Hasher::new().update(maker).update(&number.to_le_bytes()).finalize();
        Self(first_word(hash.as_bytes()))
    }
}

impl SpaceId {
    /// The space that every world has, and that people arrive in.
    pub const HOME: Self = Self(0);

    /// The id of the space that a person makes with an [`Action`](crate::Action) that has this number.
    pub fn numbered(maker: PersonId, number: u64) -> Self {
        Self(ObjectId::numbered(maker, number).0)
    }
}

impl PersonId {
    pub fn of(sender: &Sender) -> Self {
        Self(first_word(&sender.digest()))
    }

    pub fn to_bits(self) -> u64 {
        self.0
    }
}

impl DeviceId {
    pub(crate) fn of(sender: &Sender) -> Self {
        Self::of_key(&sender.device())
    }

    pub(crate) fn of_key(device: &PublicKey) -> Self {
        Self(first_word(&device.to_bytes()))
    }
}
