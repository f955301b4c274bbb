//! The stand-alone reflectors whose links this person has: one small file for each.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use tulgey_client::ReflectorLink;
use tulgey_teatime::protocol::Fingerprint;

use crate::files;

pub(crate) struct Reflectors(pub(crate) PathBuf);

impl Reflectors {
    fn path(&self, id: Fingerprint) -> PathBuf {
        self.0.join(format!("{id}.txt"))
    }

    fn unusable(&self, error: std::io::Error) -> anyhow::Error {
        anyhow!("The folder {:?} can't be used ({error}), so mend it.", self.0)
    }

    pub(crate) fn put(&self, link: &ReflectorLink) -> Result<()> {
        std::fs::create_dir_all(&self.0).map_err(|error| self.unusable(error))?;
        files::write(&self.path(link.reach.fingerprint), format!("{link}\n").as_bytes())
    }

    pub(crate) fn remove(&self, id: Fingerprint) -> Result<()> {
        std::fs::remove_file(self.path(id)).map_err(|error| self.unusable(error))
    }

    pub(crate) fn get(&self, id: Fingerprint) -> Result<ReflectorLink> {
        let found = self.all().into_iter().find(|it| it.reach.fingerprint == id);
        found.context("That reflector has been forgotten, so add its link again.")
    }

    /// Those that can be read, the newest first.
    pub(crate) fn all(&self) -> Vec<ReflectorLink> {
        let paths = files::found_in(&self.0, &["txt"]).unwrap_or_default();
        paths.iter().filter_map(|path| files::read_text(path, 1).ok()?.parse().ok()).collect()
    }
}
