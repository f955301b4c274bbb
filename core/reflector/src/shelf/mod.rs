//! Where a reflector keeps all of its islands: in its own folder, or with a fleet. Every call may
//! wait for a disk or a network.

pub mod admin;
mod folders;
#[cfg(all(test, feature = "standalone"))]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tulgey_teatime::IslandId;

use crate::history::{History, Kept};
use crate::store::{Keeper, StoreError};
use crate::vault::Backing;
pub(crate) use folders::Folders;

pub(crate) enum Found {
    /// This reflector is in charge of it, for as long as the keeper lasts.
    Here(Box<dyn Keeper + Send>, History),
    /// The reflector at these addresses is.
    #[cfg_attr(not(feature = "standalone"), expect(dead_code, reason = "only a fleet says so"))]
    Elsewhere(Vec<String>),
}

pub(crate) trait Shelf: Send + Sync {
    fn open(&self, island: IslandId) -> Result<Found, StoreError>;

    /// It fails if the island is there already.
    fn create(&self, island: IslandId, first: Kept) -> io::Result<()>;

    /// Puts an island that has arrived in `staged` in the place of any that is here, which has been
    /// closed. That one is kept, if it has to be `set_aside`.
    fn install(
        &self,
        island: IslandId,
        staged: (&Path, &History),
        set_aside: bool,
    ) -> io::Result<()>;

    fn delete(&self, island: IslandId) -> io::Result<()>;

    fn count(&self) -> io::Result<usize>;

    /// The folder under which it has its assets, and where they are kept if that is only a cache.
    fn assets(&self, island: IslandId) -> io::Result<(PathBuf, Option<Arc<dyn Backing>>)>;

    /// The addresses of the reflectors that share it with this one.
    fn others(&self) -> Vec<String> {
        Vec::new()
    }
}
