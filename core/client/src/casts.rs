//! Live data from one sender to whoever watches it, sealed, and never journalled or stored.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::{mpsc, watch};
use tokio::task::AbortHandle;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{Role, SendError, Sender};

use crate::side::{Backoff, Side, Stream};
use crate::{Error, lock};

/// Parts and replies that have arrived and not been taken. Beyond it, the reflector waits.
const ARRIVED: usize = 256;
const MAX_WAITING_REPLIES: usize = 4096;
const MAX_REPLY_BYTES: usize = 1024;
/// A reply that could not leave within this time would only surprise whoever gets it.
const REPLY_LASTS: Duration = Duration::from_secs(5);
/// A newcomer's reply may overtake the news of its role.
const ROLE_WITHIN: Duration = Duration::from_secs(2);

/// An island's casts. A cast is a set of numbered slots that one sender keeps replacing, like the
/// tiles of a screen. Every watcher comes to have the latest part in each, however late it came
/// or slow it is, and skips what was replaced meanwhile. Watchers can reply to the caster.
///
/// Casts ride out disconnections, and only the methods that are `async` ever wait. Those need no
/// particular runtime.
#[derive(Clone)]
pub struct Casts {
    side: Arc<Side>,
    /// One for all that this sender seals, as it makes the nonce.
    counter: Arc<AtomicU64>,
}

/// How a cast, or the watching of one, stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CastState {
    /// The reflector is out of reach, or nobody is casting on that channel.
    Waiting,
    /// Parts and replies flow.
    Live,
    /// It is over for good.
    Ended(Error),
}

/// Dropping it stops the task.
struct Task {
    state: Arc<Mutex<CastState>>,
    abort: Option<AbortHandle>,
}

impl Drop for Task {
    fn drop(&mut self) {
        self.abort.iter().for_each(AbortHandle::abort);
    }
}

/// A cast that this client gives. Dropping it ends the cast.
pub struct Cast {
    parts: watch::Sender<Parts<Bytes>>,
    replies: tokio::sync::Mutex<mpsc::Receiver<(Sender, Vec<u8>)>>,
    task: Task,
}

/// The watching of one sender's cast.
pub struct Reception {
    parts: tokio::sync::Mutex<mpsc::Receiver<(u32, Vec<u8>)>>,
    replies: mpsc::Sender<(Instant, Vec<u8>)>,
    side: Arc<Side>,
    task: Task,
}

impl Casts {
    pub(crate) fn new(side: Arc<Side>) -> Self {
        Self { side, counter: Arc::default() }
    }

    /// Begins a cast on a channel of this sender's. The reflector sees the channel's number.
    pub fn cast(&self, channel: u64) -> Cast {
        let id = CastId { caster: self.side.caller.sender, channel };
        let (parts, latest) = watch::channel(Parts::default());
        let (replied, replies) = mpsc::channel(ARRIVED);
        let task = self.spawn(id, |line| line.cast(latest, replied));
        Cast { parts, replies: replies.into(), task }
    }

    /// Watches what `caster`, and nobody else, casts on `channel`, now or later.
    pub fn watch(&self, caster: Sender, channel: u64) -> Reception {
        let (arrived, parts) = mpsc::channel(ARRIVED);
        let (replies, waiting) = mpsc::channel(MAX_WAITING_REPLIES);
        let task = self.spawn(CastId { caster, channel }, |line| line.watch(arrived, waiting));
        Reception { parts: parts.into(), replies, side: self.side.clone(), task }
    }

    fn spawn<F>(&self, id: CastId, work: impl FnOnce(Line) -> F) -> Task
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let state = Arc::new(Mutex::new(CastState::Waiting));
        let line = Line { casts: self.clone(), id, state: state.clone() };
        let (side, ending, work) = (self.side.clone(), state.clone(), work(line));
        let run = async move {
            let error = side.until_ended(work).await.and_then(Result::err);
            *lock(&ending) = CastState::Ended(error.unwrap_or(Error::Stopped));
        };
        let abort = self.side.runtime().map(|runtime| runtime.spawn(run).abort_handle());
        let abort = abort.map_err(|error| *lock(&state) = CastState::Ended(error)).ok();
        Task { state, abort }
    }
}

impl Cast {
    /// Replaces the part in a slot. A cast has up to 16,384 slots of up to 64 KiB, and 64 MiB in all.
    pub fn set(&self, slot: u32, part: Bytes) -> Result<(), Error> {
        let length = part.len();
        let fits = self.parts.send_if_modified(|parts| parts.set(slot, part, length));
        if fits { Ok(()) } else { Err(Error::CastTooLarge) }
    }

    /// The next reply and who sent it, who is never a viewer. Nothing, once the cast has ended.
    pub async fn reply(&self) -> Option<(Sender, Vec<u8>)> {
        self.replies.lock().await.recv().await
    }

    /// How the cast stands.
    pub fn state(&self) -> CastState {
        lock(&self.task.state).clone()
    }
}

impl Reception {
    /// The next slot that has changed, and its part. Slots come in no particular order.
    /// Nothing, once the watching has ended.
    pub async fn part(&self) -> Option<(u32, Vec<u8>)> {
        self.parts.lock().await.recv().await
    }

    /// Sends up to 1 KiB to the caster alone. Replies arrive in order and never twice. They are
    /// lost only when a link breaks under them, or when they can't leave within 5 s.
    pub fn reply(&self, bytes: Vec<u8>) -> Result<(), SendError> {
        if self.side.access().is_watching {
            return Err(SendError::Watching);
        } else if bytes.len() > MAX_REPLY_BYTES {
            return Err(SendError::TooLarge);
        }
        self.replies.try_send((Instant::now(), bytes)).map_err(|error| match error {
            mpsc::error::TrySendError::Full(_) => SendError::Backlog,
            mpsc::error::TrySendError::Closed(_) => SendError::Stopped,
        })
    }

    /// How the watching stands.
    pub fn state(&self) -> CastState {
        lock(&self.task.state).clone()
    }
}

/// One end of a cast, through any number of streams.
struct Line {
    casts: Casts,
    id: CastId,
    state: Arc<Mutex<CastState>>,
}

impl Line {
    async fn open(&self, errand: &SideUp) -> Result<Stream, Error> {
        let mut backoff = Backoff::default();
        if std::mem::replace(&mut *lock(&self.state), CastState::Waiting) == CastState::Live {
            backoff.pause().await;
        }
        loop {
            let mut stream = self.casts.side.open(errand).await?;
            match stream.down.hear().await {
                Some(SideDown::Ready) => {
                    *lock(&self.state) = CastState::Live;
                    stream.up.hurry();
                    return Ok(stream);
                }
                Some(SideDown::Forbidden) => return Err(Error::Send(SendError::Watching)),
                Some(SideDown::Full) => return Err(Error::TooManyCasts),
                _ => backoff.pause().await,
            }
        }
    }

    fn seal(&self, slot: Option<u32>, text: &[u8]) -> Sealed {
        let Casts { side, counter } = &self.casts;
        let counter = Counter(counter.fetch_add(1, Ordering::Relaxed) + 1);
        let place = CastPlace { cast: self.id, slot };
        side.access().keys.seal_cast(place, side.caller.sender, counter, text)
    }

    /// Nothing, if the seal is broken or `by` sealed it no later than the `last`.
    fn unseal(
        &self,
        slot: Option<u32>,
        by: Sender,
        it: &Sealed,
        last: &mut Counter,
    ) -> Option<Vec<u8>> {
        let text =
            self.casts.side.access().keys.open_cast(CastPlace { cast: self.id, slot }, by, it);
        text.filter(|_| it.counter > *last).inspect(|_| *last = it.counter)
    }

    /// By this replica's own roster, so that the reflector's word isn't needed.
    async fn may_reply(&self, from: Sender) -> bool {
        let mut access = self.casts.side.access.subscribe();
        let role = || self.casts.side.access().roster.role_of_device(&from.device());
        let known = async { while role().is_none() && access.changed().await.is_ok() {} };
        _ = tokio::time::timeout(ROLE_WITHIN, known).await;
        role() > Some(Role::Viewer)
    }

    async fn cast(
        self,
        mut parts: watch::Receiver<Parts<Bytes>>,
        replied: mpsc::Sender<(Sender, Vec<u8>)>,
    ) -> Result<(), Error> {
        if self.casts.side.access().is_watching {
            return Err(Error::Send(SendError::Watching));
        }
        let (errand, mut counters) = (SideUp::Cast { channel: self.id.channel }, HashMap::new());
        loop {
            let Stream { mut up, mut down, .. } = self.open(&errand).await?;
            let give = async {
                let mut read = Bookmark::default();
                loop {
                    let next = parts.borrow_and_update().next(&mut read);
                    match next {
                        Some((slot, part)) => {
                            let sealed = self.seal(Some(slot), &part);
                            up.say(&SideUp::Part { slot, sealed }).await?;
                        }
                        None => parts.changed().await.ok()?,
                    }
                }
            };
            let take = async {
                while let Some(SideDown::Reply { from, sealed }) = down.hear().await {
                    let mut last = counters.get(&from).copied().unwrap_or_default();
                    // Someone who has been removed has the older keys, and could sign as anyone.
                    if let Some(reply) = self.unseal(None, from, &sealed, &mut last)
                        && self.may_reply(from).await
                        && sealed.key == self.casts.side.access().roster.newest_key()
                    {
                        counters.insert(from, last);
                        replied.send((from, reply)).await.ok()?;
                    }
                }
                None
            };
            let _: Option<()> = tokio::select! { end = give => end, end = take => end };
        }
    }

    async fn watch(
        self,
        arrived: mpsc::Sender<(u32, Vec<u8>)>,
        mut waiting: mpsc::Receiver<(Instant, Vec<u8>)>,
    ) -> Result<(), Error> {
        let mut counters = vec![Counter::default(); MAX_PARTS as usize];
        loop {
            let Stream { mut up, mut down, .. } = self.open(&SideUp::Watch(self.id)).await?;
            let take = async {
                loop {
                    // Room comes first, so that no part is counted and then dropped.
                    let room = arrived.reserve().await.ok()?;
                    let SideDown::Part { slot, sealed } = down.hear().await? else { return None };
                    let last = counters.get_mut(slot as usize)?;
                    if let Some(part) = self.unseal(Some(slot), self.id.caster, &sealed, last) {
                        room.send((slot, part));
                    }
                }
            };
            let give = async {
                loop {
                    let (given, reply) = waiting.recv().await?;
                    if given.elapsed() < REPLY_LASTS {
                        up.say(&SideUp::Reply(self.seal(None, &reply))).await?;
                    }
                }
            };
            let _: Option<()> = tokio::select! { end = give => end, end = take => end };
        }
    }
}
