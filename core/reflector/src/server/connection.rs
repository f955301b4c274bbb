//! One QUIC connection, up to its first request.

use std::sync::Arc;
use std::time::Duration;

use quinn::{Connecting, Connection, RecvStream, SendStream};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tulgey_teatime::protocol::*;

use super::endpoint::MEMBER_WINDOW_BYTES;
use super::gate::Place;
use super::strangers::Stranger;
use super::{Server, lock, member, shelf, side};
use crate::history::Kept;
use crate::sequencer::ConnectionId;
use crate::store::{Folder, Store, sync_folder};

/// A connection that has not said what it wants by then is dropped.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REQUEST_BYTES: usize = 1024;

pub(super) fn close(connection: &Connection, farewell: &Farewell) {
    connection.close(0_u32.into(), &encode(farewell));
}

/// With `RUST_LOG=received=trace`, anyone can check that nothing readable reaches a reflector.
pub(super) fn audit(bytes: &[u8]) {
    log::trace!(target: "received", "Received: {}", bytes.escape_ascii());
}

pub(super) struct Frames {
    stream: RecvStream,
    deframer: Deframer,
    /// Bytes that have been read, and not yet taken by [`Frames::take_count`].
    count: usize,
}

impl Frames {
    pub(super) fn new(stream: RecvStream) -> Self {
        Self { stream, deframer: Deframer::default(), count: 0 }
    }

    fn push(&mut self, bytes: &[u8]) {
        audit(bytes);
        self.count = self.count.saturating_add(bytes.len());
        self.deframer.push(bytes);
    }

    pub(super) fn take_count(&mut self) -> usize {
        std::mem::take(&mut self.count)
    }

    pub(super) async fn next<T: DeserializeOwned>(&mut self, limit: usize) -> Result<T, Farewell> {
        loop {
            if let Some(frame) =
                self.deframer.pop(limit).map_err(|Malformed| Farewell::Malformed)?
            {
                return Ok(frame);
            }
            let chunk = self.stream.read_chunk(usize::MAX, true).await.ok().flatten();
            let bytes = chunk.ok_or(Farewell::Retry)?.bytes;
            self.push(&bytes);
        }
    }

    /// The next frame, however slowly it comes, unless nothing at all does for `patience`.
    pub(super) async fn next_within<T: DeserializeOwned>(
        &mut self,
        limit: usize,
        patience: Duration,
    ) -> Option<T> {
        loop {
            if let Some(frame) = self.deframer.pop(limit).ok()? {
                return Some(frame);
            }
            let chunk = timeout(patience, self.stream.read_chunk(usize::MAX, true)).await;
            self.push(&chunk.ok()?.ok()??.bytes);
        }
    }
}

pub(super) async fn serve(
    server: Arc<Server>,
    connecting: Connecting,
    unfinished: Place,
    id: ConnectionId,
    is_side: bool,
) {
    let greeted = server.until_stopped(timeout(GREETING_TIMEOUT, connecting)).await;
    if let Some(Ok(Ok(connection))) = greeted {
        let (Ok(farewell) | Err(farewell)) =
            converse(&server, &connection, unfinished, id, is_side).await;
        close(&connection, &farewell);
    }
}

async fn converse(
    server: &Arc<Server>,
    connection: &Connection,
    unfinished: Place,
    id: ConnectionId,
    is_side: bool,
) -> Result<Farewell, Farewell> {
    let greeting = timeout(GREETING_TIMEOUT, greet(connection)).await;
    let (send, mut frames, request) = greeting.map_err(|_| Farewell::Retry)??;
    drop(unfinished);
    let _place = server.gate.connect(connection.remote_address().ip())?;
    let mut binding = Binding::default();
    connection
        .export_keying_material(&mut binding, BINDING_LABEL, &[])
        .map_err(|_| Farewell::Retry)?;
    let hello = match request {
        // An island must not be started on the side thread.
        Request::Join(_) if is_side => return Err(Farewell::Malformed),
        Request::Join(hello) => hello,
        Request::Found(proof) if proof.proven(&binding) == Some(server.link_key) => {
            connection.set_receive_window(MEMBER_WINDOW_BYTES.into());
            return found(server, frames.next(MAX_BULK_BYTES).await?).await;
        }
        Request::Found(_) => return Err(Farewell::WrongLink),
        Request::Look => return Stranger { id, connection, send, frames }.look(server).await,
        Request::Knock { island, ring, proof } if proof.proven(&binding) == Some(ring.device) => {
            return Stranger { id, connection, send, frames }.knock(server, island, ring).await;
        }
        Request::Side(hello) if is_side => {
            return side::serve(server, connection, send, &hello, &binding).await;
        }
        Request::Knock { .. } | Request::Side(_) => return Err(Farewell::Malformed),
    };
    member::serve(server, (id, connection), (send, frames), hello, binding).await
}

async fn greet(connection: &Connection) -> Result<(SendStream, Frames, Request), Farewell> {
    let (send, mut receive) = connection.accept_bi().await.map_err(|_| Farewell::Retry)?;
    let mut header = [0; HEADER.len()];
    receive.read_exact(&mut header).await.map_err(|_| Farewell::Malformed)?;
    if header != HEADER {
        return Err(Farewell::OtherProtocol(PROTOCOL_VERSION));
    }
    let mut frames = Frames::new(receive);
    let request = frames.next(MAX_REQUEST_BYTES).await?;
    Ok((send, frames, request))
}

async fn found(server: &Server, genesis: Genesis) -> Result<Farewell, Farewell> {
    let (islands, folder) = (server.folder.clone(), server.folder.join(genesis.island.to_string()));
    if lock(&server.deleted).contains(&genesis.island) {
        return Err(Farewell::Deleted);
    }
    let Checkpoint { snapshot, document, .. } = &genesis.checkpoint;
    if snapshot.bytes.len() + document.bytes.len() > server.limits.checkpoint_bytes() {
        return Err(Farewell::Limit("max-island-mib".into()));
    }
    let first = Kept::first(genesis).ok_or(Farewell::Malformed)?;
    let (most, _alone) = (server.limits.max_islands as usize, server.founding.lock().await);
    let create = move || {
        if shelf::count(&islands)? >= most {
            return Ok(Farewell::Limit("max-islands".into()));
        }
        // Failing if it is there keeps anyone from writing over an island.
        std::fs::create_dir(&folder)?;
        Store::create(Folder(folder), &first)?;
        sync_folder(&islands).map(|()| Farewell::Founded)
    };
    let created = tokio::task::spawn_blocking(create).await.map_err(|_| Farewell::Retry)?;
    created.map_err(|error| Farewell::Storage(error.to_string()))
}
