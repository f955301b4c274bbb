//! A folder with one folder for each island.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tulgey_teatime::IslandId;

use super::{Found, Shelf};
use crate::directory::Directory;
use crate::history::{Charge, Fate, History, Kept};
use crate::store::{Folder, Listing, Store, StoreError, sync_folder};
use crate::vault::Backing;

/// The extensions of an island's folder while its files are being removed, and while it arrives.
const DELETED: &str = "deleted";
const ARRIVING: &str = "arriving";

pub(crate) struct Folders(pub(crate) PathBuf);

impl Folders {
    pub(crate) fn of(&self, island: IslandId) -> PathBuf {
        self.0.join(island.to_string())
    }

    pub(crate) fn islands(&self) -> io::Result<Vec<IslandId>> {
        let names = fs::read_dir(&self.0)?.flatten().map(|entry| entry.file_name());
        Ok(names.filter_map(|name| IslandId::from_hex(name.to_str()?)).collect())
    }

    /// It is removed when it is dropped, or else when the reflector next starts.
    pub(crate) fn stage(&self) -> io::Result<tempfile::TempDir> {
        tempfile::Builder::new()
            .prefix("island-")
            .suffix(&format!(".{ARRIVING}"))
            .tempdir_in(&self.0)
    }

    /// Reads every island's listing, clears what a crash has left, and gives those with a move to finish.
    pub(crate) fn survey(&self, unlisted: &[IslandId]) -> io::Result<(Directory, Vec<IslandId>)> {
        for entry in fs::read_dir(&self.0)? {
            let path = entry?.path();
            if path.extension().is_some_and(|it| it == DELETED || it == ARRIVING) {
                _ = fs::remove_dir_all(&path);
            }
        }
        let (mut directory, mut moving) = (Directory::default(), Vec::new());
        for id in self.islands()? {
            let mut folder = Folder(self.of(id));
            match (Fate::read(&folder).unwrap_or_default().charge, Listing::read(&folder)) {
                (Charge::Leaving(_) | Charge::Sending(_), _) => moving.push(id),
                (Charge::Left(_), _) => {}
                // A disk that takes no writes is reported when the island is opened.
                (_, Some(_)) if unlisted.contains(&id) => _ = Listing::Unlisted.write(&mut folder),
                (_, name) => directory.list(id, name.as_deref()),
            }
        }
        Ok((directory, moving))
    }

    /// Gives the folder another extension in one step, so a crash never leaves a part of it to be opened.
    fn put_away(&self, island: IslandId, extension: &str) -> io::Result<Option<PathBuf>> {
        let aside = self.of(island).with_extension(extension);
        match fs::rename(self.of(island), &aside) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            renamed => renamed.map(|()| Some(aside)),
        }
    }
}

impl Shelf for Folders {
    fn open(&self, island: IslandId) -> Result<Found, StoreError> {
        match Store::open(Folder(self.of(island))) {
            Err(StoreError::Io(error)) if error.kind() == io::ErrorKind::NotFound => {
                Err(StoreError::Missing)
            }
            opened => opened.map(|(store, history)| Found::Here(Box::new(store), history)),
        }
    }

    fn create(&self, island: IslandId, first: Kept) -> io::Result<()> {
        fs::create_dir(self.of(island))?;
        Store::create(Folder(self.of(island)), &first)?;
        sync_folder(&self.0)
    }

    fn install(
        &self,
        island: IslandId,
        (staged, _): (&Path, &History),
        set_aside: bool,
    ) -> io::Result<()> {
        let tag = u32::from_le_bytes(crate::random());
        let extension =
            if set_aside { format!("aside-{tag:08x}") } else { format!("{tag:08x}.{DELETED}") };
        let old = self.put_away(island, &extension)?;
        if let Err(error) = fs::rename(staged, self.of(island)) {
            old.map(|old| fs::rename(old, self.of(island)));
            return Err(error);
        }
        sync_folder(&self.0)?;
        // People are waiting, and this may take seconds.
        old.filter(|_| !set_aside).map(|old| std::thread::spawn(|| fs::remove_dir_all(old)));
        Ok(())
    }

    fn delete(&self, island: IslandId) -> io::Result<()> {
        let Some(aside) = self.put_away(island, DELETED)? else { return Ok(()) };
        sync_folder(&self.0)?;
        fs::remove_dir_all(aside)
    }

    fn count(&self) -> io::Result<usize> {
        self.islands().map(|all| all.len())
    }

    fn assets(&self, island: IslandId) -> io::Result<(PathBuf, Option<Arc<dyn Backing>>)> {
        Ok((self.of(island), None))
    }
}
