//! What an object's surface looks like.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// sRGB. People write it as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(pub [u8; 3]);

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
