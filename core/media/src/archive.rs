//! A zip that holds a model and the files that it refers to.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use bytes::Bytes;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::brief;
use crate::format::ModelFormat;
use crate::reference::{Neighbours, candidates, folded};
use crate::{Error, MAX_FILE_BYTES, Parcel, Warnings};

const MAX_ENTRIES: usize = 65_535;
const MAX_UNPACKED_BYTES: u64 = 2 * MAX_FILE_BYTES;
/// Deflate reaches 1,000 on a run of one byte. Meshes and text stay below 50.
const MAX_RATIO: u64 = 200;
/// An entry this small may have any ratio.
const HARMLESS_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(crate) struct Archive {
    zip: Option<ZipArchive<Cursor<Bytes>>>,
    /// The model's own path.
    model: String,
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    unpacked: HashMap<usize, Bytes>,
    unpacked_bytes: u64,
}

impl Archive {
    /// For a model that came alone.
    pub(crate) fn empty() -> Self {
        Self::default()
    }

    /// Also gives the model: the first of those in the fewest folders.
    pub(crate) fn open(bytes: &Bytes, warnings: &mut Warnings) -> Result<(Self, Parcel), Error> {
        let mut zip = ZipArchive::new(Cursor::new(bytes.clone())).map_err(refusal)?;
        if zip.len() > MAX_ENTRIES {
            return Err(Error::too_large(MAX_ENTRIES, "entries", "Zip only what the model needs"));
        }
        let mut archive = Self::default();
        let mut models = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(refusal)?;
            // macOS writes UTF-8 without saying so.
            let path = match str::from_utf8(entry.name_raw()) {
                Ok(path) => path.replace('\\', "/"),
                Err(_) => entry.name().map_err(refusal)?.replace('\\', "/"),
            };
            let path = path.trim_start_matches("./").to_owned();
            let is_litter = path.split('/').any(|it| it == "__MACOSX" || it.starts_with("._"));
            if !entry.is_file() || is_litter {
                continue;
            }
            if ModelFormat::named(&path).is_some() {
                models.push((path.matches('/').count(), index, path.clone()));
            }
            archive.folded.entry(folded(&path)).or_insert(index);
            archive.exact.insert(path, index);
        }
        let (_, index, name) = models.iter().min().cloned().ok_or(Error::NoModelInArchive)?;
        if models.len() > 1 {
            let (count, name) = (models.len(), brief(&name));
            warnings.add(format!("This zip holds {count} models, and only \"{name}\" is shown."));
        }
        archive.zip = Some(zip);
        archive.model.clone_from(&name);
        let bytes = archive.unpack(index)?;
        Ok((archive, Parcel { name, bytes }))
    }

    pub(crate) fn model_path(&self) -> String {
        self.model.clone()
    }

    fn unpack(&mut self, index: usize) -> Result<Bytes, Error> {
        if let Some(bytes) = self.unpacked.get(&index) {
            return Ok(bytes.clone());
        }
        let zip = self.zip.as_mut().ok_or(Error::NoModelInArchive)?;
        let entry = zip.by_index(index).map_err(refusal)?;
        let size = entry.size();
        self.unpacked_bytes = self.unpacked_bytes.saturating_add(size);
        if size > HARMLESS_BYTES && size / MAX_RATIO > entry.compressed_size() {
            return Err(Error::Bomb);
        }
        if size > MAX_FILE_BYTES || self.unpacked_bytes > MAX_UNPACKED_BYTES {
            return Err(Error::file_too_large());
        }
        // The stated size may be a lie.
        let mut bytes = Vec::with_capacity(size as usize);
        entry.take(size + 1).read_to_end(&mut bytes).map_err(Error::damaged)?;
        if bytes.len() as u64 != size {
            return Err(Error::damaged("an entry isn't the size that the zip states"));
        }
        Ok(self.unpacked.entry(index).or_insert(bytes.into()).clone())
    }
}

impl Neighbours for Archive {
    fn find(&mut self, from: &str, reference: &str) -> Result<Option<(String, Bytes)>, Error> {
        let found = candidates(from, reference).into_iter().find_map(|path| {
            let index = self.exact.get(&path).or_else(|| self.folded.get(&folded(&path)))?;
            Some((path, *index))
        });
        found.map(|(path, index)| Ok((path, self.unpack(index)?))).transpose()
    }
}

fn refusal(error: ZipError) -> Error {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Error::Locked("zip"),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            Error::Unsupported {
                format: "this kind of zip",
                cure: "Make it again with ordinary (Deflate) compression and no password",
            }
        }
        other => Error::damaged(other),
    }
}
