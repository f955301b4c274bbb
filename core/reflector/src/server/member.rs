//! The connection of someone who joins an island: its frames and datagrams in both directions.

use std::sync::Arc;
use std::time::Duration;

use quinn::{Connection, SendStream};
use tulgey_teatime::protocol::*;

use super::connection::{Frames, audit};
use super::endpoint::MEMBER_WINDOW_BYTES;
use super::island::Input;
use super::peer::{Peer, STALL};
use super::{Server, opening};
use crate::sequencer::ConnectionId;

const MAX_NEEDS_BYTES: usize = 2 * MAX_ISLAND_ASSETS * size_of::<AssetName>();

pub(super) async fn serve(
    server: &Arc<Server>,
    (id, connection): (ConnectionId, &Connection),
    (send, mut frames): (SendStream, Frames),
    (hello, binding, is_first_protocol): (Box<Hello>, Binding, bool),
) -> Result<Farewell, Farewell> {
    let (limits, now) = (&server.limits, || server.started.elapsed());
    let (name, sender) = (hello.island, hello.sender(&binding).ok_or(Farewell::NotInvited)?);
    let (island, peer) = (opening::inputs(server, name)?, Peer::new(connection, send));
    let tell = async |input| island.send(input).await.map_err(|_| Farewell::Retry);
    tell(Input::Connect { id, hello, binding, is_first_protocol, peer: peer.clone() }).await?;

    // Nothing is read from someone whom the island has not answered.
    let listen = async {
        peer.answered().await;
        connection.set_receive_window(MEMBER_WINDOW_BYTES.into());
        let meter = server.meters.of(name, sender.device(), now());
        let ordered = async {
            loop {
                let up = frames.next(MAX_FRAME_BYTES).await?;
                // Each start is a copy of the island, so one that isn't read is followed by no other.
                while matches!(up, Up::Reload { .. }) && peer.backlog() > MAX_FRAME_BYTES {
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
        _ = peer.keep_writing() => Ok(Farewell::Retry),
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
