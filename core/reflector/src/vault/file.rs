//! One asset's file: a heading, a record that says what follows, and a record for each chunk.
//! All chunks but the last are equally long, so any of them can be found without reading the rest.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tulgey_teatime::PublicKey;
use tulgey_teatime::protocol::{AssetSize, CHUNK_BYTES, CHUNK_SEAL_BYTES, decode};

use crate::store::format::{self, PREFIX_BYTES};

/// A heading is 7 bytes, and a label 41.
const CHUNKS_START: usize = PREFIX_BYTES + 7 + PREFIX_BYTES + 41;

/// This type is stored.
#[derive(Serialize, Deserialize)]
enum Label {
    First { size: [u8; 8], uploader: PublicKey },
}

pub(super) struct AssetFile {
    file: File,
    pub(super) size: AssetSize,
    pub(super) uploader: PublicKey,
}

/// Where a chunk's record starts, and so how long a file with that many whole chunks is at most.
pub(super) fn offset(index: u32) -> u64 {
    let record = PREFIX_BYTES + CHUNK_BYTES + CHUNK_SEAL_BYTES;
    CHUNKS_START as u64 + u64::from(index) * record as u64
}

pub(super) fn length(size: AssetSize) -> u64 {
    let last = size.chunks() - 1;
    offset(last) + (PREFIX_BYTES + size.sealed_length(last)) as u64
}

/// Whether the file is there and right is one question, and whether the disk works is another.
pub(super) fn is_damage(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidData, NotFound, UnexpectedEof};
    matches!(error.kind(), InvalidData | NotFound | UnexpectedEof)
}

impl AssetFile {
    pub(super) fn create(path: &Path, size: AssetSize, uploader: PublicKey) -> io::Result<Self> {
        let mut file = File::create(path)?;
        let label = Label::First { size: u64::from(size).to_le_bytes(), uploader };
        file.write_all(&[format::heading(), format::record(&label)].concat())?;
        Ok(Self { file, size, uploader })
    }

    pub(super) fn open(path: &Path, write: bool) -> io::Result<Self> {
        let mut file = OpenOptions::new().read(true).write(write).open(path)?;
        let mut start = [0; CHUNKS_START];
        file.read_exact(&mut start)?;
        let (heading, mut label) = start.split_at(format::heading().len());
        if heading != format::heading() && format::take(&mut &*heading).is_ok() {
            return Err(io::Error::other("an asset was written by a newer version of Tulgey"));
        }
        let label = format::take(&mut label).ok().and_then(decode);
        let Label::First { size, uploader } = label.ok_or(io::ErrorKind::InvalidData)?;
        let size = u64::from_le_bytes(size).try_into().map_err(|_| io::ErrorKind::InvalidData)?;
        Ok(Self { file, size, uploader })
    }

    pub(super) fn read(&mut self, index: u32) -> io::Result<Bytes> {
        let mut record = vec![0; PREFIX_BYTES + self.size.sealed_length(index)];
        self.file.seek(SeekFrom::Start(offset(index)))?;
        self.file.read_exact(&mut record)?;
        match format::take(&mut &record[..]) {
            Ok(body) if PREFIX_BYTES + body.len() == record.len() => {
                Ok(Bytes::from(record).slice(PREFIX_BYTES..))
            }
            _ => Err(io::ErrorKind::InvalidData.into()),
        }
    }

    /// How many chunks are right, before the first that isn't.
    pub(super) fn count_sound(&mut self) -> io::Result<u32> {
        for index in 0..self.size.chunks() {
            match self.read(index) {
                Ok(_) => {}
                Err(error) if is_damage(&error) => return Ok(index),
                Err(error) => return Err(error),
            }
        }
        Ok(self.size.chunks())
    }

    pub(super) fn write(&mut self, index: u32, chunk: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset(index)))?;
        self.file.write_all(&format::raw_record(chunk))
    }

    pub(super) fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RELEASED: &str = "\
        07000000f8ffffff62b71831346bb7a774756c6765790129000000d6ffffffc8b55e127aa1dcf60002000000\
        0000000003030303030303030303030303030303030303030303030303030303030303032e000000d1ffffff\
        76fb27fe3fd7896b070707070707070707070707070707070707070707070707070707070707070707070707\
        07070707070707070707";

    #[test]
    fn a_file_has_the_bytes_that_were_released() {
        let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        let (size, chunk) = (AssetSize::try_from(2).unwrap(), [7; 2 + CHUNK_SEAL_BYTES]);
        AssetFile::create(&path, size, decode(&[3; 32]).unwrap())
            .unwrap()
            .write(0, &chunk)
            .unwrap();
        let bytes = std::fs::read(&path).unwrap();
        assert_eq!(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), RELEASED);
        assert_eq!(bytes.len() as u64, length(size));
        assert_eq!(AssetFile::open(&path, false).unwrap().read(0).unwrap(), chunk[..]);
    }
}
