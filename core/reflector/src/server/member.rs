//! The connection of someone who joins an island: its frames and datagrams in both directions.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bytes::Bytes;
use quinn::{Connection, SendStream};
use tokio::sync::{mpsc, watch};
use tokio::time::timeout;
use tulgey_teatime::protocol::*;

use super::connection::{Frames, audit, close};
use super::endpoint::MEMBER_WINDOW_BYTES;
use super::island::Input;
use super::{Server, opening};
use crate::sequencer::{ConnectionId, Output};

const MAX_NEEDS_BYTES: usize = 2 * MAX_ISLAND_ASSETS * size_of::<AssetName>();
/// A reader this far behind is dropped, to come back through a checkpoint. What it is sent on
/// starting doesn't count in full, as that may be larger.
const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// So is one that has taken nothing for this long, and an upload that has stopped.
const STALL: Duration = Duration::from_secs(20);

/// The way back to a client. It never waits, so a slow reader delays nobody.
pub(super) struct Peer {
    connection: Connection,
    frames: mpsc::UnboundedSender<Bytes>,
    backlog: Arc<AtomicUsize>,
}

/// The other end of a [`Peer`].
pub(super) struct Writer {
    queued: mpsc::UnboundedReceiver<Bytes>,
    backlog: Arc<AtomicUsize>,
    answered: watch::Sender<bool>,
}

impl Peer {
    pub(super) fn new(connection: &Connection) -> (Self, Writer) {
        let ((frames, queued), backlog) =
            (mpsc::unbounded_channel(), Arc::<AtomicUsize>::default());
        let peer = Self { connection: connection.clone(), frames, backlog: backlog.clone() };
        (peer, Writer { queued, backlog, answered: watch::Sender::new(false) })
    }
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

pub(super) async fn serve(
    server: &Arc<Server>,
    (id, connection): (ConnectionId, &Connection),
    (send, mut frames): (SendStream, Frames),
    (hello, binding, is_first_protocol): (Box<Hello>, Binding, bool),
) -> Result<Farewell, Farewell> {
    let (limits, now) = (&server.limits, || server.started.elapsed());
    let (name, sender) = (hello.island, hello.sender(&binding).ok_or(Farewell::NotInvited)?);
    let (island, (peer, writer)) = (opening::inputs(server, name)?, Peer::new(connection));
    let tell = async |input| island.send(input).await.map_err(|_| Farewell::Retry);
    tell(Input::Connect { id, hello, binding, is_first_protocol, peer }).await?;

    // Nothing is read from someone whom the island has not answered.
    let (mut is_answered, backlog) = (writer.answered.subscribe(), writer.backlog.clone());
    let listen = async {
        is_answered.wait_for(|it| *it).await.map_err(|_| Farewell::Retry)?;
        connection.set_receive_window(MEMBER_WINDOW_BYTES.into());
        let meter = server.meters.of(name, sender.device(), now());
        let ordered = async {
            loop {
                let up = frames.next(MAX_FRAME_BYTES).await?;
                // Each start is a copy of the island, so one that isn't read is followed by no other.
                while matches!(up, Up::Reload { .. })
                    && backlog.load(Ordering::Relaxed) > MAX_FRAME_BYTES
                {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
                let wait = meter.charge(&up, frames.take_count(), limits, now());
                if !wait.is_zero() {
                    tokio::time::sleep(wait).await;
                }
                tell(Input::Frame(id, up)).await?;
            }
        };
        let bulk = async {
            while let Ok(stream) = connection.accept_uni().await {
                let allowed = opening::ask(&island, |answer| Input::Bulk(id, answer)).await?;
                for up in read_bulk(Frames::new(stream), allowed).await? {
                    tell(Input::Frame(id, up)).await?;
                }
            }
            Ok(Farewell::Retry)
        };
        let datagrams = async {
            let rate = limits.max_presence_rate;
            let mut allowance = Allowance::new(rate, Duration::from_secs(1) / rate);
            while let Ok(bytes) = connection.read_datagram().await {
                audit(&bytes);
                if let Some(left) = allowance.spent(now()) {
                    allowance = left;
                    _ = island.try_send(Input::Datagram(id, bytes));
                }
            }
        };
        tokio::select! {
            farewell = ordered => farewell,
            farewell = bulk => farewell,
            () = datagrams => Ok(Farewell::Retry),
        }
    };
    let farewell = tokio::select! {
        farewell = listen => farewell,
        _ = writer.write(send) => Ok(Farewell::Retry),
        _ = connection.closed() => Ok(Farewell::Retry),
    };
    tell(Input::Gone(id)).await?;
    farewell
}

/// One that is not `allowed` is passed over, as an honest upload may come late.
async fn read_bulk(mut frames: Frames, allowed: usize) -> Result<Vec<Up>, Farewell> {
    match frames.next_within(allowed, STALL).await {
        // A client that knows nothing of assets sends no list.
        Some(checkpoint @ Up::Checkpoint(_)) => {
            let needs = frames.next_within(MAX_NEEDS_BYTES, STALL).await;
            let needs = needs.filter(|up| matches!(up, Up::Needs { .. }));
            Ok(needs.into_iter().chain([checkpoint]).collect())
        }
        Some(grant @ Up::Grant { .. }) => Ok(vec![grant]),
        Some(_) => Err(Farewell::Malformed),
        None => Ok(Vec::new()),
    }
}

impl Writer {
    pub(super) async fn write(self, mut stream: SendStream) -> Option<()> {
        let (Self { mut queued, backlog, answered }, mut batch) = (self, Vec::new());
        while queued.recv_many(&mut batch, 64).await > 0 {
            answered.send_if_modified(|it| !std::mem::replace(it, true));
            let (weight, mut written) = (batch.iter().map(weight).sum(), 0);
            while written < batch.len() {
                written += timeout(STALL, stream.write_chunks(&mut batch[written..]))
                    .await
                    .ok()?
                    .ok()?
                    .chunks;
            }
            backlog.fetch_sub(weight, Ordering::Relaxed);
            batch.clear();
        }
        None
    }
}
