//! Relays casts. Each is held in memory, as its latest parts, for as long as its stream lasts.

use std::collections::HashMap;
use std::sync::Mutex;

use quinn::SendStream;
use tokio::sync::{mpsc, watch};
use tulgey_teatime::protocol::*;

use super::{Caller, Frames, lock, say};

const MAX_CASTS: usize = 16;
/// Beyond this many waiting replies, those who reply are held back.
const REPLIES: usize = 64;
const TAG_BYTES: usize = 16;

#[derive(Clone)]
struct Cast {
    parts: watch::Receiver<Parts<Sealed>>,
    replies: mpsc::Sender<SideDown>,
}

#[derive(Default)]
pub(super) struct Casts(Mutex<HashMap<CastId, Cast>>);

/// Takes a cast off the list however its stream ends.
struct Listed<'a> {
    casts: &'a Casts,
    id: CastId,
}

impl Drop for Listed<'_> {
    fn drop(&mut self) {
        lock(&self.casts.0).remove(&self.id);
    }
}

pub(super) async fn cast(
    caller: &Caller,
    channel: u64,
    send: &mut SendStream,
    frames: &mut Frames,
) -> Option<SideDown> {
    let (casts, id) = (&caller.annex.casts, CastId { caster: caller.sender, channel });
    let (latest, parts) = watch::channel(Parts::default());
    let (replies, mut replied) = mpsc::channel(REPLIES);
    let _listed = {
        let mut all = lock(&casts.0);
        if all.contains_key(&id) {
            return Some(SideDown::Busy);
        } else if all.len() >= MAX_CASTS {
            return Some(SideDown::Full);
        }
        all.insert(id, Cast { parts, replies });
        Listed { casts, id }
    };
    say(send, &SideDown::Ready).await?;
    let take = async {
        while let Ok(SideUp::Part { slot, sealed }) = frames.next(MAX_SIDE_FRAME_BYTES).await {
            let length = sealed.bytes.len().saturating_sub(TAG_BYTES);
            if !latest.send_if_modified(|parts| parts.set(slot, sealed, length)) {
                break;
            }
        }
        None
    };
    let pass_replies = async {
        loop {
            say(send, &replied.recv().await?).await?;
        }
    };
    tokio::select! {
        none = take => none,
        none = pass_replies => none,
    }
}

pub(super) async fn watch(
    caller: &Caller,
    id: CastId,
    may_reply: bool,
    send: &mut SendStream,
    frames: &mut Frames,
) -> Option<SideDown> {
    let Some(Cast { mut parts, replies }) = lock(&caller.annex.casts.0).get(&id).cloned() else {
        return Some(SideDown::Absent);
    };
    _ = send.set_priority(1);
    say(send, &SideDown::Ready).await?;
    let give = async {
        let mut read = Bookmark::default();
        loop {
            let next = parts.borrow_and_update().next(&mut read);
            match next {
                Some((slot, sealed)) => say(send, &SideDown::Part { slot, sealed }).await?,
                None => parts.changed().await.ok()?,
            }
        }
    };
    let take_replies = async {
        while let Ok(SideUp::Reply(sealed)) = frames.next(MAX_SIDE_FRAME_BYTES).await
            && may_reply
        {
            replies.send(SideDown::Reply { from: caller.sender, sealed }).await.ok()?;
        }
        None
    };
    tokio::select! {
        none = give => none,
        none = take_replies => none,
        // A watcher that reads nothing must not keep an ended cast in memory.
        () = replies.closed() => None,
    }
}
