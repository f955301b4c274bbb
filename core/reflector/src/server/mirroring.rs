//! Follows an island on the reflector that is in charge of it, to serve its viewers here.

use std::sync::Arc;
use std::time::Duration;

use quinn::{Connection, SendStream};
use tokio::sync::mpsc;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::*;

use super::island::{Input, Open};
use super::passing::{dial_kin, until_silent};
use super::peer::Peer;
use super::{Server, opening};
use crate::feed::{Feed, MAX_FEED_BYTES};
use crate::line::{Line, Traffic};
use crate::random;
use crate::sequencer::{ConnectionId, Sequencer};

pub(super) async fn open(
    server: &Arc<Server>,
    id: IslandId,
    of: Vec<String>,
) -> Result<Open, Farewell> {
    let mut line = dial_kin(server, &of, Traffic::Prompt).await?;
    line.say(&Request::Follow { island: id, kin: Proof::new(&server.kin, &line.binding) }).await;
    let connection = line.socket.connection.clone();
    let first = tokio::select! {
        first = line.hear(MAX_FEED_BYTES) => first,
        () = until_silent(&connection) => None,
    };
    let Some(Feed::Copy(copy)) = first else {
        return Err(line.socket.farewell().unwrap_or(Farewell::Retry));
    };
    let mirror = Sequencer::mirror(id, copy, Entropy::new(random()), Duration::ZERO);
    let mut open = Open::mirror(server, id, mirror.ok_or(Farewell::Retry)?, of);
    open.tasks.spawn(follow(line, opening::inputs_if_open(server, id).ok_or(Farewell::Retry)?));
    Ok(open)
}

async fn follow(mut line: Line, island: mpsc::Sender<Input>) {
    let connection = line.socket.connection.clone();
    let frames = async {
        while let Some(feed) = line.hear(MAX_FEED_BYTES).await {
            _ = island.send(Input::Fed(Some(Box::new(feed)))).await;
        }
    };
    let datagrams = async {
        while let Ok(bytes) = connection.read_datagram().await {
            _ = island.try_send(Input::FedDatagram(bytes));
        }
    };
    tokio::select! {
        // Entries first, so that a heartbeat finds the one that it follows.
        biased;
        () = frames => {}
        () = datagrams => {}
        () = until_silent(&connection) => {}
    }
    _ = island.send(Input::Fed(None)).await;
}

/// The other end: sends the island to a reflector that follows it, for as long as that takes it.
pub(super) async fn feed(
    island: &mpsc::Sender<Input>,
    (id, is_heir): (ConnectionId, bool),
    connection: &Connection,
    send: SendStream,
) -> Farewell {
    let peer = Peer::new(connection, send);
    if island.send(Input::Follow { id, is_heir, peer: peer.clone() }).await.is_ok() {
        tokio::select! {
            _ = peer.keep_writing() => {}
            _ = connection.closed() => {}
        }
        _ = island.send(Input::Gone(id)).await;
    }
    Farewell::Retry
}
