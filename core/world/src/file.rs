//! What the island knows of an imported file. The bytes themselves are an asset, and no replica's
//! result depends on decoding them.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use tulgey_teatime::AssetHash;

use crate::Kind;
use crate::placement::within;
use crate::property::MAX_NAME_CHARS;

pub(crate) const MAX_THUMBNAIL_BYTES: usize = 8 << 10;
/// In a file's own units. It leaves room to multiply by any scale without overflow.
const FARTHEST: f32 = 1e12;
/// From a nanometre to a thousand kilometres.
const METRES_A_UNIT: [f32; 2] = [1e-9, 1e6];

/// Part of messages and documents, so its fields never change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub name: String,
    pub hash: AssetHash,
    pub bytes: u64,
    pub facts: Facts,
    /// A small picture to stand in for it, or nothing.
    #[serde(with = "as_text")]
    pub thumbnail: Vec<u8>,
}

/// What its importer worked out. Part of messages and documents, so it only gains variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Facts {
    Model { bounds: [Vec3; 2], triangles: u64, metres_a_unit: f32, is_z_up: bool },
    Picture { pixels: [u32; 2] },
    Pdf { pages: u32, points: [u32; 2] },
    Sound { ms: u32 },
}

impl Facts {
    /// The kind of object that shows such a file.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Model { .. } => Kind::Model,
            Self::Picture { .. } => Kind::Picture,
            Self::Pdf { .. } => Kind::Pdf,
            Self::Sound { .. } => Kind::Sound,
        }
    }

    /// A flat thing's width over its height.
    pub fn aspect(&self) -> Option<f32> {
        match *self {
            Self::Picture { pixels: [width, height] }
            | Self::Pdf { points: [width, height], .. } => Some(width as f32 / height as f32),
            Self::Model { .. } | Self::Sound { .. } => None,
        }
    }

    fn checked(self) -> Result<Self, String> {
        match self {
            Self::Model { bounds: [least, most], triangles, metres_a_unit, is_z_up } => {
                let corners = within(least, FARTHEST).zip(within(most, FARTHEST));
                let (least, most) = corners
                    .filter(|(least, most)| least.cmple(*most).all())
                    .filter(|(least, most)| (*most - *least).length() > 1e-12)
                    .ok_or("The model has no size, or lies too far from its origin.")?;
                let metres_a_unit = checked_unit(metres_a_unit)?;
                Ok(Self::Model { bounds: [least, most], triangles, metres_a_unit, is_z_up })
            }
            Self::Picture { pixels: sides } | Self::Pdf { points: sides, .. }
                if sides.contains(&0) =>
            {
                Err("A picture or a page must have a width and a height.".into())
            }
            Self::Pdf { pages: 0, .. } => Err("A PDF must have a page.".into()),
            _ => Ok(self),
        }
    }
}

pub(crate) fn checked_unit(metres: f32) -> Result<f32, String> {
    let [least, most] = METRES_A_UNIT;
    let is_sane = (least..=most).contains(&metres);
    is_sane.then_some(metres).ok_or_else(|| format!("A unit must be from {least:e} to {most:e} m."))
}

impl File {
    /// What its object is called. A model that came as several files is kept as a zip of them.
    pub fn title(&self) -> &str {
        self.name.strip_suffix(".zip").filter(|stem| !stem.is_empty()).unwrap_or(&self.name)
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        if !(1..=MAX_NAME_CHARS).contains(&self.name.chars().count()) {
            return Err(format!("A file's name has 1 to {MAX_NAME_CHARS} characters."));
        } else if self.thumbnail.len() > MAX_THUMBNAIL_BYTES {
            return Err(format!("A thumbnail has at most {MAX_THUMBNAIL_BYTES} bytes."));
        }
        Ok(Self { facts: self.facts.checked()?, ..self })
    }
}

/// Base 64 in a document.
pub(crate) mod as_text {
    use data_encoding::BASE64;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    pub(crate) fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable() {
            true => BASE64.encode(bytes).serialize(to),
            false => to.serialize_bytes(bytes),
        }
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        match from.is_human_readable() {
            true => BASE64.decode(String::deserialize(from)?.as_bytes()).map_err(de::Error::custom),
            false => Vec::deserialize(from),
        }
    }
}
