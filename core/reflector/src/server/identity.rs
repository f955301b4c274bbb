//! The reflector's certificate and link secret, and its hold on the data folder.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use tulgey_teatime::protocol::{KeyPair, Secret};

use super::StartError;
use crate::random;
use crate::store::{format, sync_folder};

pub(crate) const FILE: &str = "identity";

/// This type is stored. Links stay valid for as long as its file does.
#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    pub(crate) certificate: Vec<u8>,
    /// PKCS #8.
    pub(crate) private_key: Vec<u8>,
    pub(crate) link_secret: Secret,
}

/// Keeps other reflectors out of `folder` for as long as the file is open.
pub(crate) fn lock(folder: &Path) -> Result<File, StartError> {
    let unusable = |error| StartError::Folder(folder.to_owned(), error);
    fs::create_dir_all(folder.join(super::ISLANDS)).map_err(unusable)?;
    let path = folder.join("lock");
    // Reading is enough for a lock, and is all that a read-only folder allows.
    let open =
        File::open(&path).or_else(|_| OpenOptions::new().append(true).create(true).open(&path));
    let file = open.map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(StartError::FolderInUse(folder.to_owned())),
        // std has no file locks on Android, where only the app's one process can reach the folder.
        Err(TryLockError::Error(error))
            if cfg!(target_os = "android") && error.kind() == io::ErrorKind::Unsupported =>
        {
            Ok(file)
        }
        Err(TryLockError::Error(error)) => Err(unusable(error)),
    }
}

impl Identity {
    /// Reflectors that have the same identity know each other by it. A link doesn't give it.
    pub(crate) fn kin(&self) -> KeyPair {
        KeyPair::from_seed(blake3::derive_key("tulgey 2 kin", &self.private_key))
    }

    pub(crate) fn load_or_create(folder: &Path) -> Result<Self, StartError> {
        let path = folder.join(FILE);
        match fs::read(&path) {
            Ok(bytes) => match format::read(&bytes) {
                Ok((mut records, _)) => records.pop().ok_or(StartError::DamagedIdentity(path)),
                Err(format::Newer) => Err(StartError::Newer(folder.to_owned())),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::create(folder, &path)
                .map_err(|error| StartError::Folder(folder.to_owned(), error)),
            Err(error) => Err(StartError::Folder(folder.to_owned(), error)),
        }
    }

    fn create(folder: &Path, path: &Path) -> io::Result<Self> {
        let made =
            rcgen::generate_simple_self_signed(["tulgey".to_owned()]).map_err(io::Error::other)?;
        let identity = Self {
            certificate: made.cert.der().to_vec(),
            private_key: made.signing_key.serialize_der(),
            link_secret: Secret(random()),
        };
        // A temporary file is readable by its owner only.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[format::heading(), format::record(&identity)].concat())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        sync_folder(folder)?;
        Ok(identity)
    }
}
