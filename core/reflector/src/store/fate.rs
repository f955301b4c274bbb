//! The file that says where an island has gone, or how it has come. Most have none.

use std::io;

use super::{Disk, StoreError, format, write_whole};
use crate::history::Fate;

const FILE: &str = "fate";

impl Fate {
    /// A damaged one keeps the island shut, as another reflector may be in charge.
    pub(crate) fn read(disk: &impl Disk) -> Result<Self, StoreError> {
        match disk.read(FILE) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            bytes => format::read(&bytes?)?.0.pop().ok_or(StoreError::DamagedFate),
        }
    }

    pub(crate) fn write(&self, disk: &mut impl Disk) -> io::Result<()> {
        write_whole(disk, FILE, &[format::heading(), format::record(self)].concat())
    }
}
