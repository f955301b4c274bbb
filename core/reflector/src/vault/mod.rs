//! One island's sealed assets, a file each. Its calls wait for the disk.
//!
//! An asset's age is the journal's last entry when anyone last had to do with it, so no wall clock
//! is involved. All count as new when the island is opened, so no age has to be stored.

mod clearing;
mod file;
mod upload;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use bytes::Bytes;
use tokio::sync::watch;
use tulgey_teatime::protocol::{AssetName, AssetSize, Seq, SideDown};

use crate::lock;
use file::{AssetFile, is_damage};

const FOLDER: &str = "assets";
/// The extension of a file that isn't whole yet.
const PART: &str = "part";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Nobody is sending the rest.
    Partial,
    Arriving {
        size: AssetSize,
        chunks: u32,
    },
    /// It was found on the disk, and has not been read through since.
    Found,
    /// Only the backing has it.
    Remote,
    Stored,
    Damaged,
}

struct Item {
    stage: Stage,
    /// What it takes on the disk, or will once it has arrived.
    bytes: u64,
    age: Seq,
    /// How many connections have put it. Their messages that name it may be still to come.
    holds: u32,
    /// Whether someone is changing its files.
    is_claimed: bool,
}

/// Where a fleet keeps an island's assets. The vault's folder is then only a cache.
pub(crate) trait Backing: Send + Sync {
    /// With their sizes.
    fn list(&self) -> io::Result<Vec<(AssetName, u64)>>;
    fn put(&self, name: AssetName, file: &Path) -> io::Result<()>;
    fn get(&self, name: AssetName, into: &mut dyn io::Write) -> io::Result<()>;
    fn remove(&self, name: AssetName) -> io::Result<()>;
}

pub(crate) struct Vault {
    folder: PathBuf,
    backing: Option<Arc<dyn Backing>>,
    items: Mutex<HashMap<AssetName, Item>>,
    limit_bytes: u64,
    head: AtomicU64,
    /// Marked whenever there is news for those who follow an upload.
    pub(crate) changes: watch::Sender<()>,
}

/// The assets that one connection keeps from being cleared.
pub(crate) struct Holds {
    vault: Arc<Vault>,
    names: Mutex<HashSet<AssetName>>,
}

fn trouble(error: io::Error) -> SideDown {
    SideDown::Trouble(error.to_string())
}

impl Vault {
    /// The vault in an island's folder, whose journal has come to `head`.
    pub(crate) fn open(
        (island, backing): (PathBuf, Option<Arc<dyn Backing>>),
        head: Seq,
        limit_bytes: u64,
    ) -> io::Result<Self> {
        let (folder, mut items) = (island.join(FOLDER), HashMap::new());
        for entry in
            folder.is_dir().then(|| fs::read_dir(&folder)).transpose()?.into_iter().flatten()
        {
            let path = entry?.path();
            let stage = match path.extension() {
                None => Stage::Found,
                Some(extension) if extension == PART => Stage::Partial,
                Some(_) => continue,
            };
            if let Some(name) = path.file_stem().and_then(|it| AssetName::from_hex(it.to_str()?))
                && (stage == Stage::Found || !items.contains_key(&name))
            {
                let bytes = path.metadata().map_or(0, |it| it.len());
                items.insert(name, Item { stage, bytes, age: head, holds: 0, is_claimed: false });
            }
        }
        if let Some(backing) = &backing {
            let cached = std::mem::take(&mut items);
            for (name, bytes) in backing.list()? {
                let is_here = cached.get(&name).is_some_and(|it: &Item| it.stage == Stage::Found);
                let stage = if is_here { Stage::Found } else { Stage::Remote };
                items.insert(name, Item { stage, bytes, age: head, holds: 0, is_claimed: false });
            }
            for name in cached.keys().filter(|name| !items.contains_key(name)) {
                _ = fs::remove_file(folder.join(name.to_string()));
            }
        }
        let (items, changes) = (Mutex::new(items), watch::Sender::new(()));
        Ok(Self { folder, backing, items, limit_bytes, head: head.0.into(), changes })
    }

    /// The one call that waits for nothing.
    pub(crate) fn set_head(&self, head: Seq) {
        self.head.store(head.0, Ordering::SeqCst);
    }

    fn head(&self) -> Seq {
        Seq(self.head.load(Ordering::SeqCst))
    }

    fn whole(&self, name: AssetName) -> PathBuf {
        self.folder.join(name.to_string())
    }

    fn part(&self, name: AssetName) -> PathBuf {
        self.whole(name).with_extension(PART)
    }

    fn change(&self, name: AssetName, change: impl FnOnce(&mut Item)) {
        lock(&self.items).get_mut(&name).map(change);
        self.changes.send_replace(());
    }

    /// An asset's size and one of its chunks, unless that is still to come or is past the end.
    pub(crate) fn read(
        &self,
        name: AssetName,
        index: u32,
    ) -> Result<(AssetSize, Option<Bytes>), SideDown> {
        let read = |mut file: AssetFile| {
            let chunk = (index < file.size.chunks()).then(|| file.read(index)).transpose()?;
            Ok((file.size, chunk))
        };
        let stage = lock(&self.items).get(&name).map(|item| item.stage);
        match stage {
            None | Some(Stage::Partial) => Err(SideDown::Absent),
            Some(Stage::Damaged) => Err(SideDown::Damaged),
            // It is asked for again, by when the backing may be back.
            Some(Stage::Remote) => {
                self.fetch(name).map_err(|_| SideDown::Absent).and_then(|()| self.read(name, index))
            }
            Some(Stage::Arriving { size, chunks }) if index >= chunks => Ok((size, None)),
            Some(Stage::Arriving { .. }) => AssetFile::open(&self.part(name), false)
                .or_else(|_| AssetFile::open(&self.whole(name), false))
                .and_then(read)
                .map_err(|_: io::Error| SideDown::Absent),
            Some(Stage::Found | Stage::Stored) => {
                let read = AssetFile::open(&self.whole(name), false).and_then(read);
                read.map_err(|error| self.blame(name, error))
            }
        }
    }

    fn fetch(&self, name: AssetName) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(".fetching").tempfile_in(&self.folder)?;
        self.backing.as_ref().ok_or(io::ErrorKind::NotFound)?.get(name, &mut file)?;
        file.persist(self.whole(name))?;
        self.change(name, |item| {
            item.stage = if item.stage == Stage::Remote { Stage::Found } else { item.stage }
        });
        Ok(())
    }

    /// Those that are whole.
    pub(crate) fn names(&self) -> Vec<AssetName> {
        let is_whole = |it: &Item| matches!(it.stage, Stage::Found | Stage::Stored | Stage::Remote);
        lock(&self.items).iter().filter(|(_, it)| is_whole(it)).map(|(name, _)| *name).collect()
    }

    /// Gives another island's folder every asset, without a copy where the file system allows that.
    pub(crate) fn lend(&self, island: &Path) {
        _ = fs::create_dir(island.join(FOLDER));
        for name in self.names() {
            _ = fs::hard_link(self.whole(name), island.join(FOLDER).join(name.to_string()));
        }
    }

    fn blame(&self, name: AssetName, error: io::Error) -> SideDown {
        match lock(&self.items).get_mut(&name) {
            Some(_) if !is_damage(&error) => trouble(error),
            Some(item) if matches!(item.stage, Stage::Found | Stage::Stored) => {
                log::error!("The asset {name} is damaged. Importing its file again mends it.");
                item.stage = Stage::Damaged;
                SideDown::Damaged
            }
            _ => SideDown::Absent,
        }
    }
}

impl Holds {
    pub(crate) fn new(vault: Arc<Vault>) -> Self {
        Self { vault, names: Mutex::default() }
    }
}

impl Drop for Holds {
    fn drop(&mut self) {
        let mut items = lock(&self.vault.items);
        for name in lock(&self.names).iter() {
            if let Some(item) = items.get_mut(name) {
                (item.holds, item.age) = (item.holds - 1, self.vault.head());
            }
        }
    }
}
