//! Files that an island's state names by their hashes.

mod cache;
mod download;
mod upload;

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{Semaphore, oneshot};
use tulgey_teatime::protocol::{AssetSize, ChunkPlace};
use tulgey_teatime::{AssetHash, SendError};

use crate::side::{Route, Side};
use crate::{Error, background, lock, random};
pub(crate) use cache::Cache;
use cache::Shelf;
use upload::{Stage, Upload};

/// The most that one asset may hold.
pub const MAX_ASSET_BYTES: u64 = tulgey_teatime::protocol::MAX_ASSET_BYTES;
/// How long [`Assets::add`] waits to hear whether the reflector has room.
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
/// How often [`Assets::get`] asks whether to keep going.
const ASK_EVERY: Duration = Duration::from_millis(25);
/// Together they leave a connection's other streams to casts.
const UPLOADS_AT_ONCE: usize = 32;
const DOWNLOADS_AT_ONCE: usize = 64;

/// How far an asset has come, as far as this client knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// Nobody here is getting it, or the reflector has yet to answer.
    #[default]
    Unknown,
    /// It isn't on the reflector, and nobody is sending it now.
    Absent,
    /// It is here, and not yet on the reflector's disk.
    Sending {
        /// In bytes.
        done: u64,
        /// In bytes.
        total: u64,
    },
    /// It is on its way here.
    Fetching {
        /// In bytes.
        done: u64,
        /// In bytes.
        total: u64,
    },
    /// It has been added and saved, or got.
    Here,
}

/// What the client is told of uploads.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Uploads {
    pub(crate) unsaved: u64,
    /// How many of those waiting won't mend, and why one of them won't.
    pub(crate) refused: Option<(u64, Error)>,
    pub(crate) trouble: Option<String>,
}

impl Uploads {
    pub(crate) fn under_way(&self) -> u64 {
        self.unsaved - self.refused.as_ref().map_or(0, |(count, _)| *count)
    }

    pub(crate) fn outcome(&self) -> Result<(), Error> {
        self.refused.clone().map_or(Ok(()), |(_, error)| Err(error))
    }
}

#[derive(Default)]
struct State {
    uploads: HashMap<AssetHash, Upload>,
    reported: Uploads,
    has_ended: bool,
}

struct Inner {
    side: Arc<Side>,
    shelf: Shelf,
    state: Mutex<State>,
    changed: Condvar,
    /// Apart from `state`, whose lock is held for longer, as a frame's thread reads it.
    progress: Mutex<HashMap<AssetHash, Progress>>,
    /// A lock for each asset that is being got, so that it is fetched once.
    getting: Mutex<HashMap<AssetHash, std::sync::Weak<tokio::sync::Mutex<()>>>>,
    uploading: Semaphore,
    downloading: Semaphore,
    report: Box<dyn Fn(Uploads) + Send + Sync>,
}

/// An island's assets. They are sealed, kept by the reflector, cached in the [`Device`]'s folder,
/// and move on a connection of their own. A model keeps those that it lists in [`Model::assets`].
///
/// [`Device`]: crate::Device
/// [`Model::assets`]: crate::Model::assets
#[derive(Clone)]
pub struct Assets(Arc<Inner>);

impl Assets {
    pub(crate) fn new(
        side: Arc<Side>,
        cache: Cache,
        report: impl Fn(Uploads) + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Inner {
            shelf: Shelf { cache, island: side.caller.island },
            side,
            state: Mutex::default(),
            changed: Condvar::new(),
            progress: Mutex::default(),
            getting: Mutex::default(),
            uploading: Semaphore::new(UPLOADS_AT_ONCE),
            downloading: Semaphore::new(DOWNLOADS_AT_ONCE),
            report: Box::new(report),
        }))
    }

    /// Keeps `bytes`, and uploads them in the background unless the reflector has them. Send the
    /// message that names them next. It waits for the disk here, and up to 3 s for the reflector to
    /// say that it has room.
    pub fn add(&self, bytes: Bytes) -> Result<AssetHash, Error> {
        let (inner, access) = (&self.0, self.0.side.access());
        let size = AssetSize::try_from(bytes.len() as u64).map_err(|_| Error::AssetTooLarge)?;
        if access.is_watching {
            return Err(Error::Send(SendError::Watching));
        }
        let keep = || {
            let hash = AssetHash::of(&bytes);
            let name = access.keys.asset_name(hash);
            let sealed = (0..size.chunks()).map(|index| {
                let text = &bytes[size.span(index)];
                access.keys.seal_chunk(ChunkPlace { name, size, index }, random(), text)
            });
            (hash, inner.shelf.keep_unsent(name, size, sealed).is_some())
        };
        let (hash, is_cached) = giving_way(keep, || {})?;
        let was_unsaved = upload::start(inner, hash, size, (!is_cached).then_some(bytes))?;

        let stage = |state: &State| state.uploads.get(&hash).map(|it| it.stage.clone());
        let is_up = || matches!(*inner.side.route.borrow(), Route::Up(..));
        let waiting = |state: &mut State| stage(state) == Some(Stage::Asking) && is_up();
        let waited = inner.changed.wait_timeout_while(inner.state(), ANSWER_WITHIN, waiting);
        let stage = stage(&waited.unwrap_or_else(PoisonError::into_inner).0);
        match stage {
            Some(Stage::Refused(error)) => {
                if !was_unsaved {
                    inner.update(|state| state.uploads.remove(&hash));
                    inner.set_progress(hash, Progress::Unknown);
                    inner.shelf.mark_sent(access.keys.asset_name(hash));
                }
                Err(error)
            }
            _ => Ok(hash),
        }
    }

    /// An asset's content, checked against its hash: from the cache, or else from the reflector.
    /// It waits through disconnections, and for an upload that is under way or still to begin,
    /// until `keep_going` says no. Then it gives [`Error::Cancelled`], and the next call resumes.
    pub fn get(&self, hash: AssetHash, keep_going: impl Fn() -> bool) -> Result<Bytes, Error> {
        let (cancel, cancelled) = oneshot::channel::<()>();
        let mut cancel = Some(cancel);
        let get = || download::get(&self.0, hash, cancelled);
        giving_way(get, move || _ = cancel.take_if(|_| !keep_going()))?
    }

    /// It waits for neither disk nor network.
    pub fn progress(&self, hash: AssetHash) -> Progress {
        lock(&self.0.progress).get(&hash).copied().unwrap_or_default()
    }

    /// How many that were added are not yet on the reflector's disk.
    pub fn unsaved(&self) -> u64 {
        self.0.state().reported.unsaved
    }

    /// Waits until every asset that was added is on the reflector's disk.
    pub fn saved(&self) -> Result<(), Error> {
        let waiting = |state: &mut State| state.reported.under_way() > 0 && !state.has_ended;
        let state = self.0.changed.wait_while(self.0.state(), waiting);
        let uploads = &state.unwrap_or_else(PoisonError::into_inner).reported;
        if uploads.under_way() > 0 { Err(Error::Stopped) } else { uploads.outcome() }
    }

    /// Takes up the uploads that an earlier run left, of the assets that the island has `named`.
    pub(crate) fn resume(
        &self,
        named: impl FnOnce() -> Result<Vec<AssetHash>, Error>,
    ) -> Result<(), Error> {
        let (shelf, access) = (&self.0.shelf, self.0.side.access());
        let unsent = shelf.unsent();
        if unsent.is_empty() || access.is_watching {
            return Ok(());
        }
        let named: HashMap<_, _> =
            named()?.into_iter().map(|hash| (access.keys.asset_name(hash), hash)).collect();
        for name in unsent {
            match named.get(&name).zip(shelf.open(name)) {
                Some((hash, (_, size))) => _ = upload::start(&self.0, *hash, size, None)?,
                None => shelf.release_if_abandoned(name),
            }
        }
        Ok(())
    }

    pub(crate) fn end(&self) {
        self.0.update(|state| state.has_ended = true);
    }
}

impl Inner {
    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let result = change(&mut state);
        let uploads = upload::sum_up(state.uploads.values());
        if state.reported != uploads {
            state.reported = uploads.clone();
            (self.report)(uploads);
        }
        self.changed.notify_all();
        result
    }

    fn set_progress(&self, hash: AssetHash, progress: Progress) {
        lock(&self.progress).insert(hash, progress);
    }
}

/// Does `work` on a thread that gives way to messages and frames, and `meanwhile` now and then.
fn giving_way<T: Send>(
    work: impl FnOnce() -> T + Send,
    mut meanwhile: impl FnMut(),
) -> Result<T, Error> {
    use std::sync::mpsc::{RecvTimeoutError, channel};
    std::thread::scope(move |scope| {
        let (done, result) = channel();
        std::thread::Builder::new().name("asset".into()).spawn_scoped(scope, move || {
            background::give_way();
            _ = done.send(work());
        })?;
        loop {
            match result.recv_timeout(ASK_EVERY) {
                Err(RecvTimeoutError::Timeout) => meanwhile(),
                result => return result.map_err(|_| Error::Stopped),
            }
        }
    })
}
