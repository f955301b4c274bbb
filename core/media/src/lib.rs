//! Files in; plain meshes, images, pages and sounds out. Meshes can become a GLB again.
//!
//! Every participant decodes bytes that someone else chose, so nothing here trusts a count, an
//! index or a reference. `docs/formats.md` lists the formats and the limits.

#![forbid(unsafe_code)]

mod archive;
mod error;
mod format;
mod gather;
mod glb;
mod gltf;
mod model;
mod mtl;
mod obj;
mod pdf;
mod picture;
mod polygon;
mod raster;
mod reference;
mod sound;
mod stl;
#[cfg(test)]
mod tests;
mod text;
mod thumbnail;

use bytes::Bytes;

use archive::Archive;
pub use error::Error;
use error::{Warnings, guarded};
use format::Format;
pub use gather::gather;
pub use glb::{Glb, MeshIndex, Node, NodeIndex};
pub use model::{Budget, Chunk, Hit, MAX_JOINTS, MAX_TRIANGLES, Model, Part, Sighting, choose};
pub use pdf::Pages;
pub use picture::Picture;
pub use sound::Sound;
pub use text::MAX_TEXT_BYTES;
pub use thumbnail::{MAX_THUMBNAIL_BYTES, thumbnail_of, thumbnail_texture};

pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file that needs no other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parcel {
    pub name: String,
    pub bytes: Bytes,
}

/// What the result of decoding may keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    pub memory_bytes: usize,
}

#[derive(Debug)]
pub struct Decoded {
    pub content: Content,
    /// A sentence for each thing that was left out or changed.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub enum Content {
    Model(Model),
    Picture(Picture),
    Pages(Pages),
    Sound(Sound),
    Text(String),
}

// Files are decoded on one thread and used on others.
const _: fn(&Decoded) -> &(dyn Send + Sync) = |decoded| decoded;

impl Content {
    /// What it keeps in main memory. A GPU's copies come on top.
    pub fn memory_bytes(&self) -> usize {
        match self {
            Self::Model(model) => model.memory_bytes(),
            Self::Picture(picture) => picture.memory_bytes(),
            Self::Pages(pages) => pages.memory_bytes(),
            Self::Sound(sound) => sound.memory_bytes(),
            Self::Text(text) => text.len(),
        }
    }

    /// A picture or a first page, in at most [`MAX_THUMBNAIL_BYTES`], for [`thumbnail_texture`].
    pub fn thumbnail(&self) -> Option<Vec<u8>> {
        match self {
            Self::Picture(picture) => thumbnail_of(picture.frame_at(0.0)),
            Self::Pages(pages) => thumbnail::of_first_page(pages),
            Self::Model(_) | Self::Sound(_) | Self::Text(_) => None,
        }
    }
}

/// Takes seconds for a large file. It never panics, whatever the bytes.
pub fn decode(parcel: &Parcel, allowance: Allowance) -> Result<Decoded, Error> {
    if parcel.bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::file_too_large());
    }
    let mut warnings = Warnings::default();
    let content = guarded(|| read(parcel, allowance, &mut warnings))?;
    if content.memory_bytes() > allowance.memory_bytes {
        return Err(Error::NoRoom);
    }
    Ok(Decoded { content, warnings: warnings.into_sentences() })
}

fn read(parcel: &Parcel, allowance: Allowance, warnings: &mut Warnings) -> Result<Content, Error> {
    let bytes = &parcel.bytes;
    Ok(match Format::of(parcel)? {
        Format::Model(format) => {
            let soup = format.read(bytes, &mut Archive::empty(), warnings)?;
            Content::Model(Model::new(soup, allowance, warnings)?)
        }
        Format::Zip => {
            let (mut archive, inner) = Archive::open(bytes, warnings)?;
            let Format::Model(format) = Format::of(&inner)? else {
                return Err(Error::NoModelInArchive);
            };
            let soup = format.read(&inner.bytes, &mut archive, warnings)?;
            drop((archive, inner));
            Content::Model(Model::new(soup, allowance, warnings)?)
        }
        Format::Picture => Content::Picture(Picture::read(bytes, allowance, warnings)?),
        Format::Pdf => Content::Pages(Pages::read(bytes)?),
        Format::Sound => Content::Sound(Sound::read(bytes)?),
        Format::Text => Content::Text(text::note(bytes)?),
    })
}
