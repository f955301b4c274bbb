//! One QUIC connection: its first request, then its frames and datagrams in both directions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use quinn::{Connecting, Connection, RecvStream, SendStream};
use serde::de::DeserializeOwned;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tulgey_teatime::protocol::*;

use super::island::{self, Input};
use super::strangers::Stranger;
use super::{Server, lock, side};
use crate::history::Kept;
use crate::sequencer::{ConnectionId, Output};
use crate::store::{Folder, Store, sync_folder};

/// A connection that has not said what it wants by then is dropped.
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REQUEST_BYTES: usize = 1024;
const MAX_NEEDS_BYTES: usize = 2 * MAX_ISLAND_ASSETS * size_of::<AssetName>();
/// A reader this far behind is dropped, to come back through a checkpoint. What it is sent on
/// starting doesn't count, as that may be larger.
const MAX_BACKLOG_BYTES: usize = 8 << 20;

/// The way back to a client. It never waits, so a slow reader delays nobody.
pub(super) struct Peer {
    connection: Connection,
    frames: mpsc::UnboundedSender<Bytes>,
    backlog: Arc<AtomicUsize>,
}

impl Peer {
    pub(super) fn deliver(&self, output: Output) {
        match output {
            Output::Frame(bytes) => {
                let before = self.backlog.fetch_add(weight(&bytes), Ordering::Relaxed);
                if before > MAX_BACKLOG_BYTES || self.frames.send(bytes).is_err() {
                    close(&self.connection, &Farewell::Retry);
                }
            }
            // A datagram that can't go is as good as lost on the way.
            Output::Datagram(bytes) => _ = self.connection.send_datagram(bytes),
            Output::Close(farewell) => close(&self.connection, &farewell),
        }
    }
}

fn weight(bytes: &Bytes) -> usize {
    bytes.len().min(MAX_BACKLOG_BYTES / 4) + size_of::<Bytes>()
}

pub(super) fn close(connection: &Connection, farewell: &Farewell) {
    connection.close(0_u32.into(), &encode(farewell));
}

pub(super) struct Frames {
    stream: RecvStream,
    deframer: Deframer,
}

impl Frames {
    pub(super) fn new(stream: RecvStream) -> Self {
        Self { stream, deframer: Deframer::default() }
    }

    pub(super) async fn next<T: DeserializeOwned>(&mut self, limit: usize) -> Result<T, Farewell> {
        loop {
            if let Some(frame) =
                self.deframer.pop(limit).map_err(|Malformed| Farewell::Malformed)?
            {
                return Ok(frame);
            }
            let chunk = self.stream.read_chunk(usize::MAX, true).await.ok().flatten();
            self.deframer.push(&chunk.ok_or(Farewell::Retry)?.bytes);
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
            self.deframer.push(&chunk.ok()?.ok()??.bytes);
        }
    }
}

pub(super) async fn serve(
    server: Arc<Server>,
    connecting: Connecting,
    id: ConnectionId,
    is_side: bool,
) {
    let greeted = server.until_stopped(timeout(GREETING_TIMEOUT, connecting)).await;
    if let Some(Ok(Ok(connection))) = greeted {
        let (Ok(farewell) | Err(farewell)) = converse(&server, &connection, id, is_side).await;
        close(&connection, &farewell);
    }
}

async fn converse(
    server: &Arc<Server>,
    connection: &Connection,
    id: ConnectionId,
    is_side: bool,
) -> Result<Farewell, Farewell> {
    let greeting = timeout(GREETING_TIMEOUT, greet(connection)).await;
    let (send, mut frames, request) = greeting.map_err(|_| Farewell::Retry)??;
    let mut binding = Binding::default();
    connection
        .export_keying_material(&mut binding, BINDING_LABEL, &[])
        .map_err(|_| Farewell::Retry)?;
    let hello = match request {
        // An island must not be started on the side thread.
        Request::Join(_) if is_side => return Err(Farewell::Malformed),
        Request::Join(hello) => hello,
        Request::Found(proof) if proof.proven(&binding) == Some(server.link_key) => {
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
    if lock(&server.deleted).contains(&hello.island) {
        return Err(Farewell::Deleted);
    }

    let island = island::inputs(server, hello.island);
    let (queue, queued) = mpsc::unbounded_channel();
    let backlog = Arc::<AtomicUsize>::default();
    let peer = Peer { connection: connection.clone(), frames: queue, backlog: backlog.clone() };
    let tell = async |input| island.send(input).await.map_err(|_| Farewell::Retry);
    tell(Input::Connect { id, hello, binding, peer }).await?;

    // Nothing large is read from someone whom the island has not answered.
    let (answered, is_answered) = tokio::sync::oneshot::channel();
    let ordered = async {
        loop {
            tell(Input::Frame(id, frames.next(MAX_FRAME_BYTES).await?)).await?;
        }
    };
    let bulk = async {
        is_answered.await.map_err(|_| Farewell::Retry)?;
        while let Ok(stream) = connection.accept_uni().await {
            let mut frames = Frames::new(stream);
            let checkpoint @ Up::Checkpoint(_) = frames.next(MAX_BULK_BYTES).await? else {
                return Err(Farewell::Malformed);
            };
            // A client that knows nothing of assets sends no list.
            if let Ok(needs @ Up::Needs { .. }) = frames.next(MAX_NEEDS_BYTES).await {
                tell(Input::Frame(id, needs)).await?;
            }
            tell(Input::Frame(id, checkpoint)).await?;
        }
        Ok(Farewell::Retry)
    };
    let datagrams = async {
        while let Ok(bytes) = connection.read_datagram().await {
            _ = island.try_send(Input::Datagram(id, bytes));
        }
    };
    let farewell = tokio::select! {
        farewell = ordered => farewell,
        farewell = bulk => farewell,
        () = datagrams => Ok(Farewell::Retry),
        _ = write(send, queued, &backlog, answered) => Ok(Farewell::Retry),
    };
    tell(Input::Gone(id)).await?;
    farewell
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

async fn write(
    mut stream: SendStream,
    mut queued: mpsc::UnboundedReceiver<Bytes>,
    backlog: &AtomicUsize,
    answered: tokio::sync::oneshot::Sender<()>,
) -> Result<(), quinn::WriteError> {
    let (mut batch, mut answered) = (Vec::new(), Some(answered));
    while queued.recv_many(&mut batch, 64).await > 0 {
        answered.take().map(|answered| answered.send(()));
        let weight = batch.iter().map(weight).sum();
        stream.write_all_chunks(&mut batch).await?;
        backlog.fetch_sub(weight, Ordering::Relaxed);
        batch.clear();
    }
    Ok(())
}

async fn found(server: &Server, genesis: Genesis) -> Result<Farewell, Farewell> {
    let (islands, folder) = (server.folder.clone(), server.folder.join(genesis.island.to_string()));
    if lock(&server.deleted).contains(&genesis.island) {
        return Err(Farewell::Deleted);
    }
    let first = Kept::first(genesis).ok_or(Farewell::Malformed)?;
    let create = move || {
        // Failing if it is there keeps anyone from writing over an island.
        std::fs::create_dir(&folder)?;
        Store::create(Folder(folder), &first)?;
        sync_folder(&islands)
    };
    let created = tokio::task::spawn_blocking(create).await.map_err(|_| Farewell::Retry)?;
    created.map(|()| Farewell::Founded).map_err(|error| Farewell::Storage(error.to_string()))
}
