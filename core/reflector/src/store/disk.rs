//! The few things that the store asks of a folder, so that the simulator can stand in for one.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// One island's folder. Nothing is safe from a power cut until it has been synced.
pub trait Disk {
    fn list(&self) -> io::Result<Vec<String>>;
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;
    /// Creates the file if it is new, and leaves it ending with `bytes`.
    fn write_at(&mut self, name: &str, offset: u64, bytes: &[u8]) -> io::Result<()>;
    fn sync(&mut self, name: &str) -> io::Result<()>;
    fn rename(&mut self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&mut self, name: &str) -> io::Result<()>;
    /// Makes the folder's own changes safe: new, renamed and removed files.
    fn sync_names(&mut self) -> io::Result<()>;
}

pub(crate) struct Folder(pub(crate) PathBuf);

impl Disk for Folder {
    fn list(&self) -> io::Result<Vec<String>> {
        let names = fs::read_dir(&self.0)?;
        names.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.0.join(name))
    }

    fn write_at(&mut self, name: &str, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let path = self.0.join(name);
        // A file that has been deleted under us must fail, not come back with a hole.
        let mut file =
            OpenOptions::new().write(true).create(offset == 0).truncate(false).open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.write_all(bytes)?;
        file.set_len(offset + bytes.len() as u64)
    }

    fn sync(&mut self, name: &str) -> io::Result<()> {
        OpenOptions::new().write(true).open(self.0.join(name))?.sync_data()
    }

    fn rename(&mut self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.0.join(from), self.0.join(to))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        fs::remove_file(self.0.join(name))
    }

    fn sync_names(&mut self) -> io::Result<()> {
        sync_folder(&self.0)
    }
}

pub(crate) fn sync_folder(path: &Path) -> io::Result<()> {
    // Windows can't open a folder as a file, and NTFS journals its names anyway.
    if cfg!(windows) { Ok(()) } else { File::open(path)?.sync_all() }
}
