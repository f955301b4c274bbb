//! Gets an asset onto the reflector's disk, and keeps it from being cleared while this client runs.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use quinn::Connection;
use tokio::task::AbortHandle;
use tulgey_teatime::protocol::{AssetName, AssetSize, ChunkPlace, SideDown, SideUp};
use tulgey_teatime::{AssetHash, SendError};

use super::cache::Chunks;
use super::{Inner, Progress, Uploads};
use crate::side::{Backoff, Mouth, Stream};
use crate::{Error, random};

/// Room may be made, or the reflector updated, so even a refusal is tried again.
const RETRY_REFUSED: Duration = Duration::from_secs(5);

#[derive(Clone, PartialEq)]
pub(super) enum Stage {
    Asking,
    Sending,
    Troubled(String),
    Refused(Error),
    Stored,
}

pub(super) struct Upload {
    pub(super) stage: Stage,
    /// Until it is stored, the content of an asset that the cache couldn't take.
    pub(super) content: Option<Bytes>,
    task: AbortHandle,
}

impl Drop for Upload {
    fn drop(&mut self) {
        self.task.abort();
    }
}

pub(super) fn sum_up<'a>(uploads: impl Iterator<Item = &'a Upload>) -> Uploads {
    let mut sum = Uploads::default();
    for upload in uploads.filter(|upload| upload.stage != Stage::Stored) {
        sum.unsaved += 1;
        let why = match &upload.stage {
            Stage::Troubled(why) => why.clone(),
            Stage::Refused(error) => {
                sum.refused.get_or_insert((0, error.clone())).0 += 1;
                error.to_string().trim_end_matches('.').to_owned()
            }
            _ => continue,
        };
        sum.trouble.get_or_insert(why);
    }
    sum
}

/// Begins an upload, in place of any earlier one of that asset. True if that was unfinished.
pub(super) fn start(
    inner: &Arc<Inner>,
    hash: AssetHash,
    size: AssetSize,
    content: Option<Bytes>,
) -> Result<bool, Error> {
    let (runtime, name) = (inner.side.runtime()?, inner.side.access().keys.asset_name(hash));
    let job = Job { inner: inner.clone(), hash, name, size };
    inner.update(|state| {
        if state.has_ended {
            return Err(Error::Stopped);
        }
        job.show(0);
        let task = runtime.spawn(async move { job.inner.side.until_ended(job.run()).await });
        let upload = Upload { stage: Stage::Asking, content, task: task.abort_handle() };
        Ok(state.uploads.insert(hash, upload).is_some_and(|old| old.stage != Stage::Stored))
    })
}

struct Job {
    inner: Arc<Inner>,
    hash: AssetHash,
    name: AssetName,
    size: AssetSize,
}

enum Source {
    Memory(Bytes),
    Cache(Chunks),
}

impl Job {
    async fn run(&self) {
        let (mut backoff, mut was_stored) = (Backoff::default(), false);
        loop {
            match self.attempt().await {
                Ok(Some(connection)) => {
                    self.inner.shelf.mark_sent(self.name);
                    self.inner.set_progress(self.hash, Progress::Here);
                    self.set(Stage::Stored);
                    (backoff, was_stored) = (Backoff::default(), true);
                    // The reflector holds it for this connection, so the next must ask again.
                    connection.closed().await;
                }
                Ok(None) => backoff.pause().await,
                Err(Error::Stopped) => return,
                // It was cleared while this client was away, and has left the cache too.
                Err(Error::AssetLost) if was_stored => return self.set(Stage::Stored),
                Err(error) => {
                    self.set(Stage::Refused(error));
                    tokio::time::sleep(RETRY_REFUSED).await;
                }
            }
        }
    }

    /// Gives the connection on which the asset was stored, or nothing if it is worth trying again.
    async fn attempt(&self) -> Result<Option<Connection>, Error> {
        let _turn = self.inner.uploading.acquire().await;
        let put = SideUp::Put { name: self.name, size: self.size };
        let Stream { connection, mut up, mut down } = self.inner.side.open(&put).await?;
        let mut answer = down.hear().await;
        if let Some(SideDown::SendFrom(from)) = answer {
            self.set(Stage::Sending);
            self.send(from, &mut up).await?;
            answer = down.hear().await;
        }
        match answer {
            Some(SideDown::Stored) => return Ok(Some(connection)),
            Some(SideDown::Full) => return Err(Error::AssetsFull),
            Some(SideDown::Forbidden) => return Err(Error::Send(SendError::Watching)),
            Some(SideDown::Trouble(why)) => self.set(Stage::Troubled(why)),
            Some(SideDown::Busy) => self.set(Stage::Sending),
            _ => {}
        }
        Ok(None)
    }

    /// It stops early if the reflector does, whose answer then says why.
    async fn send(&self, from: u32, up: &mut Mouth) -> Result<(), Error> {
        let Self { inner, name, size, .. } = self;
        let content = inner.state().uploads.get(&self.hash).and_then(|it| it.content.clone());
        let cached = || inner.shelf.open(*name).map(|(chunks, _)| Source::Cache(chunks));
        let mut source = content.map(Source::Memory).or_else(cached).ok_or(Error::AssetLost)?;
        for index in from..size.chunks() {
            self.show(index);
            // Always the newest, as someone may have been removed since the asset was added.
            let keys = &inner.side.access().keys;
            let place = ChunkPlace { name: *name, size: *size, index };
            let chunk = match &mut source {
                Source::Memory(bytes) => keys.seal_chunk(place, random(), &bytes[size.span(index)]),
                // A damaged chunk must not be sent, as nothing could replace it.
                Source::Cache(chunks) => chunks
                    .read(*size, index)
                    .and_then(|chunk| keys.open_chunk(place, &chunk))
                    .map(|text| keys.seal_chunk(place, random(), &text))
                    .ok_or(Error::AssetLost)?,
            };
            if up.say(&SideUp::Chunk(chunk)).await.is_none() {
                break;
            }
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    fn show(&self, chunks: u32) {
        let (done, total) = (self.size.span(chunks).start as u64, self.size.into());
        self.inner.set_progress(self.hash, Progress::Sending { done, total });
    }

    fn set(&self, stage: Stage) {
        self.inner.update(|state| {
            let upload = state.uploads.get_mut(&self.hash);
            // A task that has been replaced runs on until it next waits.
            if let Some(upload) = upload.filter(|it| it.task.id() == tokio::task::id()) {
                upload.content.take_if(|_| stage == Stage::Stored);
                upload.stage = stage;
            }
        });
    }
}
