//! Removes the assets that nothing can name any more.

use std::collections::BTreeSet;
use std::io;

use tulgey_teatime::protocol::AssetName;

use super::{Stage, Vault, lock};
use crate::history::Needed;
use crate::store::format::{self, Ending};
use crate::store::{Disk, Folder, write_whole};

/// With a simulation version, the file that lists the assets of the copies from before it.
const KEPT_BEFORE: &str = "kept-before-";

impl Vault {
    /// Keeps every asset that is here now for as long as the list stays, as the files that are
    /// copied before the upgrade to `version` may name any of them.
    pub(crate) fn keep_before(&self, version: u32) -> io::Result<()> {
        let names: BTreeSet<_> = lock(&self.items).keys().copied().collect();
        if names.is_empty() || !self.folder.is_dir() || self.backing.is_some() {
            return Ok(());
        }
        let bytes = [format::heading(), format::record(&names)].concat();
        write_whole(&mut Folder(self.folder.clone()), &format!("{KEPT_BEFORE}{version}"), &bytes)
    }

    /// Nothing, if a list can't be read.
    fn kept(&self) -> Option<BTreeSet<AssetName>> {
        let (disk, mut kept) = (Folder(self.folder.clone()), BTreeSet::new());
        if self.backing.is_some() {
            return Some(kept);
        }
        for file in disk.list().ok()?.iter().filter(|file| file.starts_with(KEPT_BEFORE)) {
            let (mut lists, ending) =
                format::read::<Vec<AssetName>>(&disk.read(file).ok()?).ok()?;
            kept.extend(lists.pop().filter(|_| ending == Ending::Whole)?);
        }
        Some(kept)
    }

    pub(crate) fn clear(&self, needed: &Needed) {
        let Some(kept) = self.kept() else { return };
        let mut unused = Vec::new();
        for (name, item) in lock(&self.items).iter_mut() {
            let is_in_use = item.holds > 0 || item.is_claimed || item.age >= needed.since;
            if !is_in_use && !needed.lists(name) && !kept.contains(name) {
                (item.stage, item.is_claimed) = (Stage::Partial, true);
                unused.push(*name);
            }
        }
        for name in unused {
            // A file that won't go is found again when the island is next opened.
            _ = std::fs::remove_file(self.whole(name));
            _ = std::fs::remove_file(self.part(name));
            self.backing.as_ref().map(|backing| backing.remove(name));
            lock(&self.items).remove(&name);
        }
    }
}
