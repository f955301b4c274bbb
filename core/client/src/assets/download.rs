//! Gets an asset from the cache or the reflector, on the thread that asked for it.

use std::sync::{Arc, Weak};

use bytes::Bytes;
use tokio::sync::oneshot;
use tulgey_teatime::AssetHash;
use tulgey_teatime::protocol::{AssetName, AssetSize, ChunkPlace, SideDown, SideUp};

use super::cache::Chunks;
use super::{Inner, Progress};
use crate::side::Backoff;
use crate::{Error, lock};

pub(super) fn get(
    inner: &Inner,
    hash: AssetHash,
    cancelled: oneshot::Receiver<()>,
) -> Result<Bytes, Error> {
    let download = Download { inner, hash, name: inner.side.access().keys.asset_name(hash) };
    if let Some(content) = download.find_here() {
        return Ok(content);
    }
    let fetch = async {
        let turn = download.turn();
        let _turn = turn.lock().await;
        // Whoever had the turn before may have fetched it.
        match download.find_here() {
            Some(content) => Ok(content),
            None => download.fetch().await,
        }
    };
    let result = inner.side.runtime()?.block_on(async {
        tokio::select! {
            result = inner.side.until_ended(fetch) => result.unwrap_or(Err(Error::Stopped)),
            _ = cancelled => Err(Error::Cancelled),
        }
    });
    if result.is_err() {
        download.show(Progress::Unknown);
    }
    result
}

struct Download<'a> {
    inner: &'a Inner,
    hash: AssetHash,
    name: AssetName,
}

/// The start of an asset, opened.
struct Opened {
    size: AssetSize,
    chunks: u32,
    content: Vec<u8>,
}

impl Opened {
    fn new(size: AssetSize) -> Self {
        Self { size, chunks: 0, content: Vec::new() }
    }

    fn is_whole(&self) -> bool {
        self.chunks == self.size.chunks()
    }
}

/// The file that a download is kept in, while that works. One that holds nothing isn't left behind.
struct Part<'a> {
    of: &'a Download<'a>,
    file: Option<Chunks>,
}

impl Part<'_> {
    fn write(&mut self, opened: &Opened, chunk: &[u8]) {
        let (Some(file), index) = (&mut self.file, opened.chunks - 1) else { return };
        let placed = if index == 0 { file.begin(opened.size) } else { file.seek(index) };
        if placed.and_then(|()| file.append(chunk)).is_err() {
            self.remove();
        }
    }

    fn remove(&mut self) {
        if self.file.take().is_some() {
            self.of.inner.shelf.remove_part(self.of.name);
        }
    }
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        if self.file.as_mut().is_some_and(|file| file.size().is_none()) {
            self.remove();
        }
    }
}

impl Download<'_> {
    fn turn(&self) -> Arc<tokio::sync::Mutex<()>> {
        let mut getting = lock(&self.inner.getting);
        getting.retain(|_, turn| turn.strong_count() > 0);
        let turn = getting.get(&self.hash).and_then(Weak::upgrade).unwrap_or_default();
        getting.insert(self.hash, Arc::downgrade(&turn));
        turn
    }

    /// An upload has more to tell.
    fn show(&self, progress: Progress) {
        let mut all = lock(&self.inner.progress);
        let shown = all.entry(self.hash).or_default();
        if !matches!(shown, Progress::Sending { .. }) {
            *shown = progress;
        }
    }

    fn find_here(&self) -> Option<Bytes> {
        let held = self.inner.state().uploads.get(&self.hash).and_then(|it| it.content.clone());
        let content = held.or_else(|| {
            let (mut file, size) = self.inner.shelf.open(self.name)?;
            let content = self.verify(self.read(&mut file, size))?;
            self.inner.shelf.mark_used(self.name);
            Some(content)
        })?;
        self.show(Progress::Here);
        Some(content)
    }

    /// As much of a file as is right.
    fn read(&self, file: &mut Chunks, size: AssetSize) -> Opened {
        let mut opened = Opened::new(size);
        while !opened.is_whole()
            && let Some(chunk) = file.read(size, opened.chunks)
            && self.take(&mut opened, &chunk).is_ok()
        {}
        opened
    }

    fn take(&self, opened: &mut Opened, chunk: &[u8]) -> Result<(), Error> {
        let place = ChunkPlace { name: self.name, size: opened.size, index: opened.chunks };
        let text = self.inner.side.access().keys.open_chunk(place, chunk);
        let text = text.ok_or(Error::AssetDamaged)?;
        // The seal has vouched for the size.
        let rest = u64::from(opened.size) as usize - opened.content.len();
        opened.content.try_reserve_exact(rest).map_err(|_| Error::NoMemory)?;
        opened.content.extend_from_slice(&text);
        opened.chunks += 1;
        Ok(())
    }

    fn verify(&self, opened: Opened) -> Option<Bytes> {
        let is_right = opened.is_whole() && AssetHash::of(&opened.content) == self.hash;
        is_right.then(|| opened.content.into())
    }

    async fn fetch(&self) -> Result<Bytes, Error> {
        let mut part = Part { of: self, file: self.inner.shelf.open_part(self.name) };
        let earlier = |file: &mut Chunks| file.size().map(|size| self.read(file, size));
        let mut opened = part.file.as_mut().and_then(earlier);
        // What came before a break may be from a false upload that a true one has since replaced.
        let (mut backoff, mut is_pieced) = (Backoff::default(), false);
        loop {
            let had = opened.as_ref().map_or(0, |it| it.chunks);
            is_pieced |= had > 0;
            let result = self.attempt(&mut opened, &mut part).await;
            if let Err(Error::AssetDamaged) = result {
                part.remove();
            }
            result?;
            let Some(whole) = opened.take_if(|it| it.is_whole()) else {
                if opened.as_ref().is_some_and(|it| it.chunks > had) {
                    backoff = Backoff::default();
                }
                backoff.pause().await;
                // Another program on this device may have added or fetched it.
                match self.find_here() {
                    Some(content) => return Ok(content),
                    None => continue,
                }
            };
            if let Some(content) = self.verify(whole) {
                if part.file.take().is_some() {
                    self.inner.shelf.keep_part(self.name);
                }
                self.show(Progress::Here);
                return Ok(content);
            } else if !std::mem::take(&mut is_pieced) {
                part.remove();
                return Err(Error::AssetDamaged);
            }
        }
    }

    /// Takes what the reflector has for now.
    async fn attempt(&self, opened: &mut Option<Opened>, part: &mut Part<'_>) -> Result<(), Error> {
        if opened.as_ref().is_some_and(Opened::is_whole) {
            return Ok(());
        }
        let _turn = self.inner.downloading.acquire().await;
        let from = opened.as_ref().map_or(0, |it| it.chunks);
        let mut stream = self.inner.side.open(&SideUp::Get { name: self.name, from }).await?;
        while let Some(down) = stream.down.hear().await {
            match (down, &mut *opened) {
                (SideDown::Size(size), Some(so_far)) if so_far.size == size => {}
                (SideDown::Size(size), _) if from == 0 => *opened = Some(Opened::new(size)),
                (SideDown::Size(_), _) => {
                    *opened = None;
                    break;
                }
                (SideDown::Chunk(chunk), Some(so_far)) => {
                    self.take(so_far, &chunk)?;
                    part.write(so_far, &chunk);
                }
                (SideDown::Absent, _) => {
                    self.show(Progress::Absent);
                    break;
                }
                (SideDown::Trouble(why), _) => return Err(Error::AssetUnreadable(why)),
                _ => return Err(Error::AssetDamaged),
            }
            let Some(so_far) = opened.as_ref().filter(|it| !it.is_whole()) else { break };
            let (done, total) = (so_far.content.len() as u64, so_far.size.into());
            self.show(Progress::Fetching { done, total });
        }
        Ok(())
    }
}
