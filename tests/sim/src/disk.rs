//! A folder that keeps through a power cut only what POSIX promises, and can be full or failing.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::rc::Rc;

use tulgey_reflector::parts::Disk;

use crate::random::Random;
use crate::tally::{Seen, Tally};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Health {
    Working,
    /// A write that needs room gets part of it, and fails.
    Full,
    /// Half of the syncs fail. As on Linux, the next sync then skips what that one should have done.
    Failing,
    /// Every sync succeeds, and does nothing.
    Lying,
}

#[derive(Default)]
struct File {
    cached: Vec<u8>,
    durable: Vec<u8>,
    dirty_from: Option<usize>,
}

type Inode = usize;

/// One atomic change to the folder.
struct Naming {
    inode: Inode,
    from: Option<String>,
    to: Option<String>,
}

impl Naming {
    fn apply(&self, names: &mut BTreeMap<String, Inode>) {
        names.retain(|name, inode| Some(name) != self.from.as_ref() || *inode != self.inode);
        names.extend(self.to.clone().map(|to| (to, self.inode)));
    }
}

pub(crate) struct Drive {
    files: Vec<File>,
    names: BTreeMap<String, Inode>,
    durable_names: BTreeMap<String, Inode>,
    unsynced: Vec<Naming>,
    pub(crate) health: Health,
    /// How many more changes the process lives to make. The last of them is cut short.
    pub(crate) fuse: Option<usize>,
    random: Random,
    pub(crate) tally: Tally,
}

#[derive(Clone)]
pub(crate) struct FakeDisk(Rc<RefCell<Drive>>);

impl FakeDisk {
    pub(crate) fn new(random: Random) -> Self {
        Self(Rc::new(RefCell::new(Drive {
            files: Vec::new(),
            names: BTreeMap::new(),
            durable_names: BTreeMap::new(),
            unsynced: Vec::new(),
            health: Health::Working,
            fuse: None,
            random,
            tally: Tally::default(),
        })))
    }

    pub(crate) fn drive(&self) -> RefMut<'_, Drive> {
        self.0.borrow_mut()
    }

    /// The files of one kind that the store is using, oldest first.
    pub(crate) fn in_use(&self, kind: &str) -> Vec<String> {
        let in_use = |name: &&String| name.starts_with(kind) && !name.contains('.');
        self.drive().names.keys().filter(in_use).cloned().collect()
    }

    pub(crate) fn bytes_in_use(&self, kind: &str) -> usize {
        self.in_use(kind).iter().map(|name| self.read(name).map_or(0, |it| it.len())).sum()
    }

    /// Changes a file behind the store's back, for good.
    pub(crate) fn alter(&self, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
        let mut drive = self.drive();
        let file = drive.file(name).expect("the file is there");
        change(&mut file.cached);
        file.durable.clone_from(&file.cached);
    }
}

impl Drive {
    /// Any of the unsynced changes may survive, each without those before it.
    pub(crate) fn cut_power(&mut self) {
        for naming in std::mem::take(&mut self.unsynced) {
            if self.random.percent(50) {
                naming.apply(&mut self.durable_names);
            } else {
                self.tally.note(Seen::UnsyncedNameLost);
            }
        }
        self.names.clone_from(&self.durable_names);
        for inode in self.names.values() {
            let File { cached, durable, dirty_from } = &mut self.files[*inode];
            *dirty_from = None;
            let same = cached.iter().zip(&*durable).take_while(|(a, b)| a == b).count();
            let at = same + self.random.below(cached.len() - same);
            match self.random.below(4) {
                _ if cached == durable => {}
                0 => {
                    cached.clone_from(durable);
                    self.tally.note(Seen::UnsyncedDataLost);
                }
                1 => {
                    cached.truncate(at);
                    cached.extend(durable.get(at..).unwrap_or_default());
                    self.tally.note(Seen::TornWrite);
                }
                2 => {
                    let end = cached.len().min(at + 1 + self.random.below(64));
                    cached[at..end].fill(0);
                    self.tally.note(Seen::Hole);
                }
                _ => {}
            }
            durable.clone_from(cached);
        }
    }

    pub(crate) fn has_blown(&self) -> bool {
        self.fuse == Some(0)
    }

    fn burn(&mut self) -> io::Result<()> {
        self.fuse = self.fuse.map(|left| left.saturating_sub(1));
        if self.has_blown() { Err(io::Error::other("the process is dead")) } else { Ok(()) }
    }

    fn inode(&self, name: &str) -> io::Result<Inode> {
        self.names.get(name).copied().ok_or(ErrorKind::NotFound.into())
    }

    fn file(&mut self, name: &str) -> io::Result<&mut File> {
        self.inode(name).map(|inode| &mut self.files[inode])
    }

    fn name(&mut self, inode: Inode, from: Option<&str>, to: Option<&str>) {
        let naming = Naming { inode, from: from.map(Into::into), to: to.map(Into::into) };
        naming.apply(&mut self.names);
        self.unsynced.push(naming);
    }

    fn try_to_sync(&mut self) -> io::Result<()> {
        if self.health == Health::Failing && self.random.percent(50) {
            self.tally.note(Seen::SyncFailed);
            return Err(io::Error::other("input/output error"));
        }
        Ok(())
    }
}

impl Disk for FakeDisk {
    fn list(&self) -> io::Result<Vec<String>> {
        Ok(self.drive().names.keys().cloned().collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.drive().file(name)?.cached.clone())
    }

    fn write_at(&mut self, name: &str, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let (drive, offset) = (&mut *self.drive(), offset as usize);
        if drive.has_blown() {
            return drive.burn();
        } else if offset == 0 && drive.inode(name).is_err() {
            drive.files.push(File::default());
            drive.name(drive.files.len() - 1, None, Some(name));
        }
        let mut result = drive.burn();
        if drive.health == Health::Full {
            drive.tally.note(Seen::DiskFull);
            result = Err(ErrorKind::StorageFull.into());
        }
        let count = if result.is_ok() { bytes.len() } else { drive.random.below(bytes.len()) };
        let (file, end) = (drive.file(name)?, offset + count);
        file.cached.resize(if result.is_ok() { end } else { end.max(file.cached.len()) }, 0);
        file.cached[offset..end].copy_from_slice(&bytes[..count]);
        file.dirty_from = Some(file.dirty_from.map_or(offset, |from| from.min(offset)));
        result
    }

    fn sync(&mut self, name: &str) -> io::Result<()> {
        let drive = &mut *self.drive();
        drive.burn()?;
        let (dirty_from, lying) =
            (drive.file(name)?.dirty_from.take(), drive.health == Health::Lying);
        drive.try_to_sync()?;
        if let Some(from) = dirty_from.filter(|_| !lying) {
            let File { cached, durable, .. } = drive.file(name)?;
            durable.resize(from, 0);
            durable.extend(cached.get(from..).unwrap_or_default());
        }
        Ok(())
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        let drive = &mut *self.drive();
        drive.burn()?;
        drive.inode(from).map(|inode| drive.name(inode, Some(from), Some(to)))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        let drive = &mut *self.drive();
        drive.burn()?;
        if name.starts_with("journal") {
            drive.tally.note(Seen::Compaction);
        }
        drive.inode(name).map(|inode| drive.name(inode, Some(name), None))
    }

    fn sync_names(&mut self) -> io::Result<()> {
        let drive = &mut *self.drive();
        drive.burn()?;
        drive.try_to_sync()?;
        drive.durable_names.clone_from(&drive.names);
        drive.unsynced.clear();
        Ok(())
    }
}
