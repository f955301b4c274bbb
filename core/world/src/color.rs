//! What an object's surface looks like.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// sRGB. People write it as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

const NAMED: [(&str, u32); 11] = [
    ("red", 0xe5_3935),
    ("orange", 0xfb_8c00),
    ("yellow", 0xfd_d835),
    ("green", 0x43_a047),
    ("blue", 0x1e_63d8),
    ("purple", 0x8e_44c9),
    ("pink", 0xec_5fa5),
    ("brown", 0x8a_5c3e),
    ("white", 0xff_ffff),
    ("grey", 0x7d_8394),
    ("black", 0x22_2630),
];

impl Color {
    /// As scripts and components write it.
    pub(crate) fn by_name_or_code(word: &str) -> Result<Self, String> {
        let named = NAMED.iter().find(|(name, _)| word.trim().eq_ignore_ascii_case(name));
        let named = named.map(|(_, hex)| hex.to_be_bytes()).map(|[_, rgb @ ..]| Self(rgb));
        named.map_or_else(|| word.parse(), Ok)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [r, g, b] = self.0;
        write!(f, "#{r:02x}{g:02x}{b:02x}")
    }
}

impl FromStr for Color {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = text.trim().strip_prefix('#');
        let digits = digits.filter(|it| it.len() == 6 && it.bytes().all(|c| c.is_ascii_hexdigit()));
        let [_, r, g, b] = digits
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .ok_or_else(|| format!("{text:.40?} is not a colour like \"#ff8800\""))?
            .to_be_bytes();
        Ok(Self([r, g, b]))
    }
}

impl Serialize for Color {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { to.collect_str(self) } else { self.0.serialize(to) }
    }
}

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        if from.is_human_readable() {
            String::deserialize(from)?.parse().map_err(de::Error::custom)
        } else {
            Deserialize::deserialize(from).map(Self)
        }
    }
}

/// Part of messages and documents, so it only gains variants.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Material {
    #[default]
    Matte,
    Glossy,
    Metal,
    Glass,
    /// It gives its own light.
    Glow,
}

impl Material {
    pub const ALL: [Self; 5] = [Self::Matte, Self::Glossy, Self::Metal, Self::Glass, Self::Glow];
}
