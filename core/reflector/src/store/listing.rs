//! The file that says whether an island is listed.

use std::io;

use serde::{Deserialize, Serialize};

use super::{Disk, format, write_whole};

const FILE: &str = "listing";

/// This type is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listing {
    Unlisted,
    Named(String),
}

impl Listing {
    /// The name that `disk` is listed under. A file that can't be read leaves it unlisted.
    pub(crate) fn read(disk: &impl Disk) -> Option<String> {
        match format::read(&disk.read(FILE).ok()?).ok().and_then(|(mut all, _)| all.pop()) {
            Some(Self::Named(name)) => Some(name),
            Some(Self::Unlisted) => None,
            None => {
                log::warn!("A world's listing can't be read, so the world is unlisted.");
                None
            }
        }
    }

    pub(crate) fn write(&self, disk: &mut impl Disk) -> io::Result<()> {
        write_whole(disk, FILE, &[format::heading(), format::record(self)].concat())
    }
}
