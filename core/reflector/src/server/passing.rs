//! Passes a client's connection on to the reflector that is in charge of its island.

use std::time::Duration;

use quinn::{Connection, RecvStream, SendStream};
use tokio::task::JoinSet;
use tulgey_teatime::protocol::*;

use super::Server;
use super::endpoint::{MEMBER_WINDOW_BYTES, SIDE_STREAMS};
use crate::line::{Line, Traffic, dial_only};

const DIAL_FOR: Duration = Duration::from_secs(1);
/// Heartbeats come at least this often. After so many without a packet, the other is taken to be gone.
const CHECK_EVERY: Duration = SLOWEST_BEAT;
const SILENT_CHECKS: u32 = 4;

pub(super) async fn dial_kin(
    server: &Server,
    addresses: &[String],
    traffic: Traffic,
) -> Result<Line, Farewell> {
    let line = dial_only(addresses, (Some(server.fingerprint), traffic), DIAL_FOR).await;
    line.inspect_err(|why| log::warn!("The reflector in charge is out of reach: {why}."))
        .map_err(|_| Farewell::Retry)
}

/// Counting checks and not time means that a stall of this process is not blamed on the other.
pub(super) async fn until_silent(connection: &Connection) {
    let (mut packets, mut silent) = (0, 0);
    while silent < SILENT_CHECKS {
        tokio::time::sleep(CHECK_EVERY).await;
        let now = connection.stats().udp_rx.datagrams;
        silent = if std::mem::replace(&mut packets, now) == now { silent + 1 } else { 0 };
    }
}

async fn copy(mut from: RecvStream, mut to: SendStream) -> Option<()> {
    loop {
        // An errand that its client has given up must end at the other reflector too.
        let chunk = tokio::select! {
            chunk = from.read_chunk(usize::MAX, true) => chunk.ok()??,
            _ = to.stopped() => return None,
        };
        to.write_chunk(chunk.bytes).await.ok()?;
    }
}

async fn copy_datagrams(from: &Connection, to: &Connection) {
    while let Ok(bytes) = from.read_datagram().await {
        _ = to.send_datagram(bytes);
    }
}

/// Gives the other's last word, once either end has gone.
pub(super) async fn pass(
    server: &Server,
    to: &[String],
    (client, send, receive): (&Connection, SendStream, RecvStream),
    (request, binding): (&Request, Binding),
) -> Result<Farewell, Farewell> {
    let is_side = matches!(request, Request::Side(_));
    let mut line =
        dial_kin(server, to, if is_side { Traffic::Side } else { Traffic::Prompt }).await?;
    let (kin, from) = (Proof::new(&server.kin, &line.binding), client.remote_address().ip());
    let is_inside = matches!(request, Request::Knock { island, ring, .. } if server.meters.is_connected(*island, ring.device));
    line.say(&Request::Pass { kin, binding, from, is_inside }).await;
    line.say(request).await;
    client.set_receive_window(MEMBER_WINDOW_BYTES.into());
    if is_side {
        client.set_max_concurrent_bi_streams(SIDE_STREAMS.into());
    }
    let (other, mut streams) = (&line.socket.connection, JoinSet::new());
    streams.spawn(copy(receive, line.send));
    streams.spawn(copy(line.receive, send));
    let more = async {
        loop {
            while streams.try_join_next().is_some() {}
            tokio::select! {
                upload = client.accept_uni() => {
                    streams.spawn(copy(upload.ok()?, other.open_uni().await.ok()?));
                }
                errand = client.accept_bi() => {
                    let ((down, from), (up, to)) = (errand.ok()?, other.open_bi().await.ok()?);
                    streams.spawn(copy(from, up));
                    streams.spawn(copy(to, down));
                }
            }
        }
    };
    tokio::select! {
        None::<()> = more => {}
        () = copy_datagrams(client, other), if !is_side => {}
        () = copy_datagrams(other, client), if !is_side => {}
        _ = other.closed() => {}
        // Only a replica's connection has heartbeats.
        () = until_silent(other), if matches!(request, Request::Join(_)) => {}
    }
    let farewell = line.socket.farewell();
    line.socket.hang_up().await;
    Ok(farewell.unwrap_or(Farewell::Retry))
}
