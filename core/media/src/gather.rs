//! Reads a file from disk, together with those that it refers to.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::format::{Format, ModelFormat};
use crate::reference::{Neighbours, candidates, folded};
use crate::{Error, MAX_FILE_BYTES, Parcel, gltf, obj};

/// The file as it is or, if it is a model that refers to files in its folder, a zip of them all.
/// The same files always give the same bytes.
pub fn gather(path: &Path) -> Result<Parcel, Error> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned();
    let parcel = Parcel { bytes: read(path, MAX_FILE_BYTES)?, name };
    // Whatever is wrong with the content is for `decode` to say.
    let Ok(Format::Model(format)) = Format::of(&parcel) else { return Ok(parcel) };

    let parent = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut folder = Folder {
        root: parent.canonicalize().map_err(|cause| unreadable(parent, &cause))?,
        listings: HashMap::new(),
        found: BTreeMap::new(),
        bytes_left: MAX_FILE_BYTES - parcel.bytes.len() as u64,
    };
    let extension = match format {
        ModelFormat::Gltf => gltf::find_neighbours(&parcel.bytes, &mut folder).map(|()| "gltf")?,
        ModelFormat::Obj => obj::find_neighbours(&parcel.bytes, &mut folder).map(|()| "obj")?,
        ModelFormat::Stl => return Ok(parcel),
    };
    // In an archive, the model is found by its extension.
    let mut inner = parcel.name.replace('\\', "_").replace("._", "_");
    if ModelFormat::named(&inner).is_none() {
        inner = format!("{inner}.{extension}");
    }
    folder.found.remove(&inner);
    if folder.found.is_empty() {
        return Ok(parcel);
    }
    let files = [(inner, parcel.bytes)].into_iter().chain(folder.found);
    let bytes = zip(files).map_err(|cause| unreadable(path, &cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::file_too_large());
    }
    let stem = parcel.name.rsplit_once('.').map_or(&*parcel.name, |(stem, _)| stem);
    Ok(Parcel { name: format!("{stem}.zip"), bytes })
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::Unreadable { name: path.display().to_string(), cause: cause.to_string() }
}

fn read(path: &Path, limit_bytes: u64) -> Result<Bytes, Error> {
    // Before opening, which would wait for ever on a FIFO.
    let metadata = fs::metadata(path).map_err(|cause| unreadable(path, &cause))?;
    if !metadata.is_file() {
        return Err(Error::NotAFile(path.display().to_string()));
    }
    if metadata.len() > limit_bytes {
        return Err(Error::file_too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)
        .and_then(|file| file.take(limit_bytes + 1).read_to_end(&mut bytes))
        .map_err(|cause| unreadable(path, &cause))?;
    if bytes.len() as u64 > limit_bytes { Err(Error::file_too_large()) } else { Ok(bytes.into()) }
}

/// Not compressed, because a compressor's output differs between versions and processors.
fn zip(files: impl Iterator<Item = (String, Bytes)>) -> io::Result<Bytes> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Stored)
        .last_modified_time(DateTime::default())
        .system(System::Unix);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, options)?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner().into())
}

struct Folder {
    root: PathBuf,
    /// Each folder's entries by their folded names.
    listings: HashMap<PathBuf, HashMap<String, PathBuf>>,
    found: BTreeMap<String, Bytes>,
    bytes_left: u64,
}

impl Folder {
    fn locate(&mut self, relative: &str) -> Option<PathBuf> {
        let mut path = self.root.clone();
        for step in relative.split('/') {
            let mut next = path.join(step);
            if next.symlink_metadata().is_err() {
                let listing = self.listings.entry(path).or_insert_with_key(|it| list(it));
                next = listing.get(&folded(step))?.clone();
            }
            // A link may lead anywhere.
            path = next.canonicalize().ok().filter(|it| it.starts_with(&self.root))?;
        }
        path.is_file().then_some(path)
    }
}

fn list(folder: &Path) -> HashMap<String, PathBuf> {
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().map(|it| (folded(&it.file_name().to_string_lossy()), it.path())).collect()
}

impl Neighbours for Folder {
    fn find(&mut self, from: &str, reference: &str) -> Result<Option<(String, Bytes)>, Error> {
        for relative in candidates(from, reference) {
            if !self.found.contains_key(&relative) {
                let Some(path) = self.locate(&relative) else { continue };
                let bytes = read(&path, self.bytes_left)?;
                self.bytes_left -= bytes.len() as u64;
                self.found.insert(relative.clone(), bytes);
            }
            let bytes = self.found[&relative].clone();
            return Ok(Some((relative, bytes)));
        }
        Ok(None)
    }
}
