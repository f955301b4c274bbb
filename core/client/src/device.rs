//! A device's key: who a person is, on every island.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use data_encoding::HEXLOWER;
use tulgey_teatime::protocol::{KeyPair, standing_invite};
use tulgey_teatime::{Invite, PublicKey, Role};

use crate::assets::Cache;
use crate::{Error, random};

const FILE: &str = "device.key";
const CACHE: &str = "cache";
/// The file is this, then the key's seed in hexadecimal.
const PREFIX: &str = "tulgey-device-key-1 ";

/// The key pair that islands know a person by, and the cache of their assets.
#[derive(Clone)]
pub struct Device {
    pub(crate) key: KeyPair,
    pub(crate) cache: Cache,
}

impl Device {
    /// The key that is kept in `folder`. It is made on first use, readable by its owner only.
    /// Any number of programs may do this at once.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let path = folder.as_ref().join(FILE);
        let unusable = |why: &dyn std::fmt::Display| Error::KeyFile(path.clone(), why.to_string());
        if !path.exists() {
            create(folder.as_ref(), &path).map_err(|error| unusable(&error))?;
        }
        let text = fs::read_to_string(&path).map_err(|error| unusable(&error))?;
        let seed =
            text.trim().strip_prefix(PREFIX).and_then(|hex| HEXLOWER.decode(hex.as_bytes()).ok());
        let seed = seed.and_then(|seed| seed.try_into().ok());
        let seed = seed.ok_or_else(|| unusable(&"it is damaged, or from a newer version"))?;
        let cache = Cache::in_folder(folder.as_ref().join(CACHE));
        Ok(Self { key: KeyPair::from_seed(seed), cache })
    }

    /// A new key that is kept nowhere. Its assets are cached in a temporary folder.
    pub fn ephemeral() -> Self {
        Self { key: KeyPair::from_seed(random()), cache: Cache::temporary() }
    }

    /// The same device, whose cache keeps this much in place of 4 GiB. Assets that are not yet
    /// uploaded stay, whatever the limit.
    pub fn with_cache_limit(mut self, bytes: u64) -> Self {
        self.cache.limit_bytes = bytes;
        self
    }

    /// The key's public half.
    pub fn public_key(&self) -> PublicKey {
        self.key.public()
    }

    /// The invite for `role` to the island that `any` leads to, which this device must have
    /// founded. It is the same every time, even once it has been revoked: see
    /// [`Client::invite_for`](crate::Client::invite_for).
    pub fn invite(&self, any: &Invite, role: Role) -> Invite {
        Invite { secret: standing_invite(&self.key, any.island, role), ..any.clone() }
    }
}

fn create(folder: &Path, path: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(file, "{PREFIX}{}", HEXLOWER.encode(&random::<32>()))?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Err(lost) if lost.error.kind() != io::ErrorKind::AlreadyExists => Err(lost.error),
        // Windows can't open a folder as a file.
        _ if cfg!(windows) => Ok(()),
        _ => fs::File::open(folder)?.sync_all(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_that_start_together_get_one_key() {
        let folder = tempfile::tempdir().unwrap();
        let open = || Device::open(folder.path().join("new")).unwrap().public_key();
        let keys = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(open)).map(|it| it.join().unwrap())
        });
        assert_eq!(keys, [open(); 8]);
    }

    #[test]
    fn a_damaged_key_is_refused_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(FILE), "half a ke").unwrap();
        assert!(Device::open(folder.path()).err().unwrap().to_string().contains("damaged"));
        assert_eq!(fs::read_to_string(folder.path().join(FILE)).unwrap(), "half a ke");
    }
}
