//! An asset's stream, in either direction. Each gives its last word, if it has one.

use std::sync::Arc;

use quinn::SendStream;
use tokio::task::spawn_blocking;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{PublicKey, Role};

use super::{Frames, STALL, say};
use crate::vault::{Holds, Vault};

pub(in crate::server) async fn put(
    (holds, by, role): (Arc<Holds>, PublicKey, Role),
    name: AssetName,
    size: AssetSize,
    send: &mut SendStream,
    frames: &mut Frames,
) -> Option<SideDown> {
    let begin = move || holds.put(name, size, (by, role));
    let mut step = spawn_blocking(begin).await.ok()?;
    if let Ok(upload) = &step {
        say(send, &SideDown::SendFrom(upload.next)).await?;
    }
    while let Ok(upload) = step {
        let SideUp::Chunk(chunk) = frames.next_within(MAX_SIDE_FRAME_BYTES, STALL).await? else {
            return Some(SideDown::Forbidden);
        };
        step = spawn_blocking(move || upload.add(&chunk)).await.ok()?;
    }
    step.err()
}

pub(super) async fn get(
    vault: &Arc<Vault>,
    name: AssetName,
    mut index: u32,
    send: &mut SendStream,
) -> Option<SideDown> {
    let (mut changes, mut told) = (vault.changes.subscribe(), None);
    loop {
        changes.mark_unchanged();
        let vault = vault.clone();
        let (size, chunk) = match spawn_blocking(move || vault.read(name, index)).await.ok()? {
            Ok(read) => read,
            Err(last_word) => return Some(last_word),
        };
        match told.replace(size) {
            None => say(send, &SideDown::Size(size)).await?,
            // Someone else has begun the upload anew.
            Some(told) if told != size => return Some(SideDown::Absent),
            Some(_) => {}
        }
        match chunk {
            Some(chunk) => {
                say(send, &SideDown::Chunk(chunk)).await?;
                index += 1;
            }
            None if index >= size.chunks() => return None,
            None => changes.changed().await.ok()?,
        }
    }
}
