//! Takes an asset in, a chunk at a time.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use tulgey_teatime::protocol::*;
use tulgey_teatime::{PublicKey, Role};

use super::file::{self, AssetFile, is_damage};
use super::{Holds, Item, Stage, Vault, lock, trouble};
use crate::store::sync_folder;

/// A sync of the journal may have to wait for one of these, so they are kept small.
const CHUNKS_BETWEEN_SYNCS: u32 = 16;

/// The sole right to change an asset's files.
pub(crate) struct Upload {
    vault: Arc<Vault>,
    name: AssetName,
    size: AssetSize,
    pub(crate) next: u32,
}

impl Holds {
    /// Begins or resumes an upload, or gives the answer that ends it at once.
    pub(crate) fn put(
        &self,
        name: AssetName,
        size: AssetSize,
        (by, role): (PublicKey, Role),
    ) -> Result<Upload, SideDown> {
        // Visitors can't leave editors without room.
        let room_bytes = self.vault.limit_bytes / if role < Role::Editor { 2 } else { 1 };
        let stage = self.claim(name, size, room_bytes)?;
        let mut upload = Upload { vault: self.vault.clone(), name, size, next: 0 };
        if stage == Stage::Found && upload.is_stored().map_err(trouble)? {
            self.vault.change(name, |item| item.stage = Stage::Stored);
            return Err(SideDown::Stored);
        }
        upload.begin(by).map_err(trouble)?;
        Ok(upload)
    }

    fn claim(&self, name: AssetName, size: AssetSize, room_bytes: u64) -> Result<Stage, SideDown> {
        let mut items = lock(&self.vault.items);
        let is_partial = items.get(&name).is_none_or(|item| item.stage == Stage::Partial);
        if is_partial {
            let others = items.iter().filter(|(other, _)| **other != name);
            let (count, bytes) = others.fold((1, file::length(size)), |(count, bytes), (_, it)| {
                (count + 1, it.bytes.saturating_add(bytes))
            });
            if count > MAX_ISLAND_ASSETS || bytes > room_bytes {
                return Err(SideDown::Full);
            }
        }
        let age = self.vault.head();
        let new = Item { stage: Stage::Partial, bytes: 0, age, holds: 0, is_claimed: false };
        let item = items.entry(name).or_insert(new);
        if item.is_claimed {
            return Err(SideDown::Busy);
        }
        item.holds += u32::from(lock(&self.names).insert(name));
        if matches!(item.stage, Stage::Stored | Stage::Remote) {
            return Err(SideDown::Stored);
        } else if is_partial {
            item.bytes = file::length(size);
        }
        item.is_claimed = true;
        Ok(item.stage)
    }
}

impl Upload {
    /// Reads a file from an earlier run through, before anyone is told to rely on it.
    fn is_stored(&self) -> io::Result<bool> {
        let file = AssetFile::open(&self.vault.whole(self.name), false);
        match file.and_then(|mut file| Ok(file.count_sound()? == file.size.chunks())) {
            // The run that renamed it may have been killed before the name was safe.
            Ok(true) => self.sync_names().map(|()| true),
            Err(error) if !is_damage(&error) => Err(error),
            _ => Ok(false),
        }
    }

    fn begin(&mut self, by: PublicKey) -> io::Result<()> {
        let (vault, size, part) = (&self.vault, self.size, self.vault.part(self.name));
        // The island's own folder must not come back if it has just been deleted.
        if let Err(error) = fs::create_dir(&vault.folder)
            && !vault.folder.is_dir()
        {
            return Err(error);
        }
        // Nobody builds on another's chunks, which may be false.
        let own =
            AssetFile::open(&part, true).ok().filter(|it| (it.size, it.uploader) == (size, by));
        // The last chunk is always sent, as storing it is what finishes the file.
        let sound = own.map(|mut file| file.count_sound()).transpose()?;
        self.next = sound.unwrap_or(0).min(size.chunks() - 1);
        check_room(&vault.folder, file::length(size) - file::offset(self.next))?;
        if sound.is_none() {
            AssetFile::create(&part, size, by)?;
        }
        // If there is one, it is damaged.
        _ = fs::remove_file(vault.whole(self.name));
        let stage = Stage::Arriving { size, chunks: self.next };
        vault.change(self.name, |item| (item.stage, item.bytes) = (stage, file::length(size)));
        Ok(())
    }

    /// Adds the next chunk. After the last, or a failure, it gives the answer that ends the upload.
    pub(crate) fn add(mut self, chunk: &[u8]) -> Result<Self, SideDown> {
        if chunk.len() != self.size.sealed_length(self.next) {
            return Err(SideDown::Forbidden);
        }
        let stage = self.write(chunk).map_err(|error| {
            // It would take the journal's room, and after a failed sync it can't be trusted.
            _ = fs::remove_file(self.vault.part(self.name));
            _ = fs::remove_file(self.vault.whole(self.name));
            trouble(error)
        })?;
        self.vault.change(self.name, |item| item.stage = stage);
        if stage == Stage::Stored { Err(SideDown::Stored) } else { Ok(self) }
    }

    fn write(&mut self, chunk: &[u8]) -> io::Result<Stage> {
        // Windows can't rename or delete the folder of a file that is kept open.
        let part = self.vault.part(self.name);
        let mut file = AssetFile::open(&part, true)?;
        file.write(self.next, chunk)?;
        self.next += 1;
        let is_last = self.next == self.size.chunks();
        if is_last || self.next.is_multiple_of(CHUNKS_BETWEEN_SYNCS) {
            file.sync()?;
        }
        if !is_last {
            return Ok(Stage::Arriving { size: self.size, chunks: self.next });
        }
        drop(file);
        self.vault.backing.as_ref().map_or(Ok(()), |backing| backing.put(self.name, &part))?;
        fs::rename(part, self.vault.whole(self.name))?;
        self.sync_names().map(|()| Stage::Stored)
    }

    fn sync_names(&self) -> io::Result<()> {
        self.vault.folder.ancestors().take(2).try_for_each(sync_folder)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.vault.change(self.name, |item| {
            item.is_claimed = false;
            if matches!(item.stage, Stage::Arriving { .. } | Stage::Partial) {
                (item.stage, item.bytes) = (Stage::Partial, file::offset(self.next));
            }
        });
    }
}

/// An upload that can't fit would fill the disk at each try, and keep the journal from it too.
#[cfg(unix)]
fn check_room(folder: &Path, bytes: u64) -> io::Result<()> {
    const JOURNAL_ROOM_BYTES: u64 = 1 << 20;
    match rustix::fs::statvfs(folder) {
        // Some file systems give no figures.
        Ok(disk)
            if disk.f_blocks > 0
                && disk.f_bavail.saturating_mul(disk.f_frsize) < bytes + JOURNAL_ROOM_BYTES =>
        {
            Err(rustix::io::Errno::NOSPC.into())
        }
        _ => Ok(()),
    }
}

#[cfg(not(unix))]
fn check_room(_: &Path, _: u64) -> io::Result<()> {
    Ok(())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn what_would_not_fit_is_refused_as_a_full_disk_would() {
        let room = |bytes| check_room(&std::env::temp_dir(), bytes).map_err(|error| error.kind());
        assert_eq!([room(1), room(1 << 60)], [Ok(()), Err(io::ErrorKind::StorageFull)]);
    }
}
