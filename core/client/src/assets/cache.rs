//! A device's assets, sealed as they travel, in a folder that any number of programs may share.
//! Nothing here is trusted or needed: every read is checked, and every failure only costs time.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use tempfile::{NamedTempFile, TempDir};
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::{AssetName, AssetSize, CHUNK_BYTES, CHUNK_SEAL_BYTES};

const DEFAULT_LIMIT_BYTES: u64 = 4 << 30;
/// A file is this, the asset's size in 8 little-endian bytes, and its sealed chunks.
const MAGIC: &[u8; 8] = b"tulgeyA1";
/// The extensions of an asset that the reflector may lack, and of a download under way.
const UNSENT: &str = "unsent";
const PART: &str = "part";
/// An unsent asset that its island doesn't name may be another program's import, until this age.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);

type Made = OnceLock<Option<TempDir>>;

#[derive(Clone)]
enum Place {
    Folder(PathBuf),
    /// Made when it is first needed, and removed with the last [`Cache`] that owns it.
    Temporary(Weak<Made>),
}

#[derive(Clone)]
pub(crate) struct Cache {
    place: Place,
    _owned: Option<Arc<Made>>,
    pub(crate) limit_bytes: u64,
}

/// One island's part of the cache.
pub(super) struct Shelf {
    pub(super) cache: Cache,
    pub(super) island: IslandId,
}

impl Cache {
    pub(crate) fn in_folder(folder: PathBuf) -> Self {
        Self { place: Place::Folder(folder), _owned: None, limit_bytes: DEFAULT_LIMIT_BYTES }
    }

    pub(crate) fn temporary() -> Self {
        let made = Arc::default();
        let place = Place::Temporary(Arc::downgrade(&made));
        Self { place, _owned: Some(made), limit_bytes: DEFAULT_LIMIT_BYTES }
    }

    /// For other threads, which the program may not wait for as it exits.
    pub(crate) fn unowned(&self) -> Self {
        Self { _owned: None, ..self.clone() }
    }

    /// The folder, which may not exist yet.
    fn folder(&self) -> Option<PathBuf> {
        match &self.place {
            Place::Folder(folder) => Some(folder.clone()),
            Place::Temporary(made) => Some(made.upgrade()?.get()?.as_ref()?.path().to_owned()),
        }
    }

    fn make_folder(&self) -> Option<PathBuf> {
        match &self.place {
            Place::Folder(folder) => fs::create_dir_all(folder).ok()?,
            Place::Temporary(made) => _ = made.upgrade()?.get_or_init(|| tempfile::tempdir().ok()),
        }
        self.folder()
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let entries = self.folder().and_then(|folder| fs::read_dir(folder).ok());
        entries.into_iter().flatten().flatten().map(|entry| entry.path())
    }

    /// Removes the least recently used files until the rest are within the limit.
    pub(super) fn trim(&self) {
        let described = self.files().filter_map(|path| {
            let about = path.metadata().ok()?;
            Some((about.modified().ok()?, about.len(), path))
        });
        let mut files: Vec<_> = described.collect();
        files.sort();
        let mut total: u64 = files.iter().map(|(_, length, _)| length).sum();
        for (_, length, path) in files {
            if total > self.limit_bytes && !is_unsent(&path) && fs::remove_file(path).is_ok() {
                total -= length;
            }
        }
    }
}

fn is_unsent(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == UNSENT)
}

impl Shelf {
    fn path(&self, name: AssetName, extension: &str) -> Option<PathBuf> {
        let path = self.cache.folder()?.join(format!("{}-{name}", self.island));
        Some(path.with_extension(extension))
    }

    /// In this order, as the one may be renamed to the other meanwhile.
    fn whole(&self, name: AssetName) -> impl Iterator<Item = PathBuf> {
        [UNSENT, ""].map(|extension| self.path(name, extension)).into_iter().flatten()
    }

    pub(super) fn open(&self, name: AssetName) -> Option<(Chunks, AssetSize)> {
        let mut chunks = Chunks(self.whole(name).find_map(|path| File::open(path).ok())?);
        let size = chunks.size()?;
        Some((chunks, size))
    }

    pub(super) fn mark_used(&self, name: AssetName) {
        for file in self.whole(name).flat_map(|path| OpenOptions::new().write(true).open(path)) {
            _ = file.set_modified(SystemTime::now());
        }
    }

    /// Keeps an asset that nothing may evict until it is [`Self::mark_sent`].
    pub(super) fn keep_unsent(
        &self,
        name: AssetName,
        size: AssetSize,
        mut sealed: impl Iterator<Item = Bytes>,
    ) -> Option<()> {
        let (file, path) = NamedTempFile::new_in(self.cache.make_folder()?).ok()?.into_parts();
        let mut chunks = Chunks(file);
        chunks.begin(size).and_then(|()| sealed.try_for_each(|it| chunks.append(&it))).ok()?;
        path.persist(self.path(name, UNSENT)?).ok()?;
        self.cache.trim();
        Some(())
    }

    pub(super) fn mark_sent(&self, name: AssetName) {
        if let Some((from, to)) = self.path(name, UNSENT).zip(self.path(name, ""))
            && fs::rename(from, to).is_ok()
        {
            self.cache.trim();
        }
    }

    pub(super) fn unsent(&self) -> Vec<AssetName> {
        let prefix = format!("{}-", self.island);
        let name =
            |path: PathBuf| AssetName::from_hex(path.file_stem()?.to_str()?.strip_prefix(&prefix)?);
        self.cache.files().filter(|path| is_unsent(path)).filter_map(name).collect()
    }

    /// Lets an unsent asset be evicted, if nobody can still be importing it.
    pub(super) fn release_if_abandoned(&self, name: AssetName) {
        let age = || self.path(name, UNSENT)?.metadata().ok()?.modified().ok()?.elapsed().ok();
        if age().is_some_and(|age| age > ABANDONED_AFTER) {
            self.mark_sent(name);
        }
    }

    /// The file of a download, with what an earlier one left. Nothing, if another program has it.
    pub(super) fn open_part(&self, name: AssetName) -> Option<Chunks> {
        self.cache.make_folder()?;
        let mut options = OpenOptions::new();
        let options = options.read(true).write(true).create(true).truncate(false);
        let file = options.open(self.path(name, PART)?).ok()?;
        // Some systems have no locks, and the seals would show what two writers did.
        (!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(Chunks(file))
    }

    pub(super) fn keep_part(&self, name: AssetName) {
        if let Some((from, to)) = self.path(name, PART).zip(self.path(name, "")) {
            _ = fs::rename(from, to);
        }
        self.cache.trim();
    }

    pub(super) fn remove_part(&self, name: AssetName) {
        self.path(name, PART).map(fs::remove_file);
    }
}

/// An asset's file.
pub(super) struct Chunks(File);

impl Chunks {
    pub(super) fn size(&mut self) -> Option<AssetSize> {
        let mut start = [[0; 8]; 2];
        self.0.rewind().and_then(|()| self.0.read_exact(start.as_flattened_mut())).ok()?;
        u64::from_le_bytes(start[1]).try_into().ok().filter(|_| start[0] == *MAGIC)
    }

    pub(super) fn read(&mut self, size: AssetSize, index: u32) -> Option<Bytes> {
        let mut chunk = vec![0; size.sealed_length(index)];
        self.seek(index).and_then(|()| self.0.read_exact(&mut chunk)).ok()?;
        Some(chunk.into())
    }

    pub(super) fn begin(&mut self, size: AssetSize) -> io::Result<()> {
        self.0.set_len(0)?;
        self.0.rewind()?;
        self.0.write_all([*MAGIC, u64::from(size).to_le_bytes()].as_flattened())
    }

    pub(super) fn seek(&mut self, index: u32) -> io::Result<()> {
        let offset = 16 + u64::from(index) * (CHUNK_BYTES + CHUNK_SEAL_BYTES) as u64;
        self.0.seek(SeekFrom::Start(offset)).map(drop)
    }

    pub(super) fn append(&mut self, chunk: &[u8]) -> io::Result<()> {
        self.0.write_all(chunk)
    }
}
