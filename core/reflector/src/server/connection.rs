//! One QUIC connection, up to its first request.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use quinn::{Connecting, Connection, RecvStream, SendStream};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use tulgey_teatime::protocol::*;

use super::endpoint::MEMBER_WINDOW_BYTES;
use super::gate::Place;
use super::island::{Caller, Input};
use super::strangers::Stranger;
use super::{Server, Upstream, arriving, lock, member, mirroring, opening, passing, side};
use crate::history::Kept;
use crate::note;
use crate::sequencer::ConnectionId;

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
    let greeting = timeout(GREETING_TIMEOUT, greet(server, connection)).await;
    let Greeting { send, mut frames, request, binding, from, is_first_protocol, passed } =
        greeting.map_err(|_| Farewell::Retry)??;
    drop(unfinished);
    let is_passed = passed.is_some();
    let _place = server.gate.connect(from)?;
    if let Some(addresses) = route(server, &request, binding).await? {
        // Two that each think the other is in charge would pass it round for ever.
        return match (is_passed, is_first_protocol) {
            (true, _) => Err(Farewell::Retry),
            (_, true) => Err(Farewell::OtherProtocol(PROTOCOL_VERSION)),
            _ => {
                passing::pass(
                    server,
                    &addresses,
                    (connection, send, frames.stream),
                    (&request, binding),
                )
                .await
            }
        };
    }
    let is_by = |proof: &Proof, key| proof.proven(&binding) == Some(key);
    match request {
        Request::Join(hello) if !is_side => {
            member::serve(
                server,
                (id, connection),
                (send, frames),
                (hello, binding, is_first_protocol),
            )
            .await
        }
        Request::Found(proof)
            if is_by(&proof, server.link_key) && !matches!(server.upstream, Upstream::Relay(_)) =>
        {
            connection.set_receive_window(MEMBER_WINDOW_BYTES.into());
            found(server, frames.next(MAX_BULK_BYTES).await?).await
        }
        Request::Found(_) => Err(Farewell::WrongLink),
        Request::Look => Stranger { id, connection, send, frames }.look(server).await,
        Request::Knock { island, ring, proof } if is_by(&proof, ring.device) => {
            Stranger { id, connection, send, frames }
                .knock(server, island, ring, (from, passed == Some(true)))
                .await
        }
        Request::Side(hello) if is_side => {
            side::serve(server, connection, send, &hello, &binding, is_passed).await
        }
        Request::Offer { order, is_final } if is_side => {
            arriving::take_offer(server, (connection, send, frames), (&order, is_final)).await
        }
        Request::Adopt(order) => arriving::adopt(server, (connection, frames), &order).await,
        Request::Follow { island, kin } if is_by(&kin, server.kin.public()) => {
            Ok(mirroring::feed(&opening::inputs(server, island)?, (id, false), connection, send)
                .await)
        }
        _ => Err(Farewell::Malformed),
    }
}

/// Where the reflector is that has to answer this, if that is another.
async fn route(
    server: &Arc<Server>,
    request: &Request,
    binding: Binding,
) -> Result<Option<Vec<String>>, Farewell> {
    let if_open = |island: &_| opening::inputs_if_open(server, *island);
    match (request, &server.upstream) {
        (_, Upstream::None) => return Ok(None),
        (Request::Look | Request::Knock { .. }, Upstream::Relay(address)) => {
            return Ok(Some(vec![address.clone()]));
        }
        _ => {}
    }
    let (island, caller) = match request {
        Request::Join(hello) => {
            (Some(opening::inputs(server, hello.island)?), Caller::Joining(hello.clone(), binding))
        }
        Request::Side(hello) => (if_open(&hello.island), Caller::Side(hello.sender(&binding))),
        Request::Knock { island, .. } => (if_open(island), Caller::Knocking),
        _ => return Ok(None),
    };
    let Some(island) = island else { return Ok(None) };
    opening::ask(&island, |answer| Input::Route(caller, answer)).await
}

/// `binding` and `from` are the client's own, also where another reflector has passed it on.
struct Greeting {
    send: SendStream,
    frames: Frames,
    request: Request,
    binding: Binding,
    from: IpAddr,
    is_first_protocol: bool,
    /// Where it has been passed on, whether that is from inside.
    passed: Option<bool>,
}

async fn greet(server: &Server, connection: &Connection) -> Result<Greeting, Farewell> {
    let (send, mut receive) = connection.accept_bi().await.map_err(|_| Farewell::Retry)?;
    let (mut header, mut own) = ([0; HEADER.len()], Binding::default());
    receive.read_exact(&mut header).await.map_err(|_| Farewell::Malformed)?;
    if header != HEADER && header != FIRST_HEADER {
        return Err(Farewell::OtherProtocol(PROTOCOL_VERSION));
    }
    connection.export_keying_material(&mut own, BINDING_LABEL, &[]).map_err(|_| Farewell::Retry)?;
    let mut frames = Frames::new(receive);
    let (request, binding, from, passed) = match frames.next(MAX_REQUEST_BYTES).await? {
        Request::Pass { kin, binding, from, is_inside }
            if kin.proven(&own) == Some(server.kin.public()) =>
        {
            (frames.next(MAX_REQUEST_BYTES).await?, binding, from, Some(is_inside))
        }
        request => (request, own, connection.remote_address().ip(), None),
    };
    Ok(Greeting {
        send,
        frames,
        request,
        binding,
        from,
        is_first_protocol: header == FIRST_HEADER,
        passed,
    })
}

async fn found(server: &Server, genesis: Genesis) -> Result<Farewell, Farewell> {
    let (shelf, island) = (server.shelf.clone(), genesis.island);
    let Checkpoint { snapshot, document, .. } = &genesis.checkpoint;
    if let Some(why) = lock(&server.barred).get(&island) {
        return Err(why.clone());
    } else if snapshot.bytes.len() + document.bytes.len() > server.limits.checkpoint_bytes() {
        return Err(Farewell::Limit("max-island-mib".into()));
    }
    let first = Kept::first(genesis).ok_or(Farewell::Malformed)?;
    let (most, _alone) = (server.limits.max_islands as usize, server.founding.lock().await);
    let create = move || {
        if shelf.count()? >= most {
            return Ok(Farewell::Limit("max-islands".into()));
        }
        shelf
            .create(island, first)
            .inspect(|()| note!(Info, island, "The world {island} is new."))
            .map(|()| Farewell::Founded)
    };
    let created = tokio::task::spawn_blocking(create).await.map_err(|_| Farewell::Retry)?;
    created.map_err(|error: std::io::Error| Farewell::Storage(error.to_string()))
}
