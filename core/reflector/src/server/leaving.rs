//! The old reflector's side of a move: it calls the heir, and sends the island and its assets.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use quinn::Connection;
use tokio::sync::mpsc;
use tokio::task::spawn_blocking;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::*;

use super::connection::Frames;
use super::island::Input;
use super::mirroring;
use crate::feed::Receipt;
use crate::line::{Line, Traffic, dial_only};
use crate::sequencer::{ConnectionId, Errand, Sequencer};
use crate::vault::Vault;
use crate::{note, random};

const DIAL_FOR: Duration = Duration::from_secs(5);
const TRY_EVERY: Duration = Duration::from_secs(1);
/// People wait once this reflector has let go, so a heir that says nothing then is called again.
const ANSWER_WITHIN: Duration = Duration::from_secs(10);
/// While assets keep being added, the rest follow after the island.
const ROUNDS: usize = 3;

/// How far a move has come.
pub(super) enum Step {
    Ready,
    Failed(Hindrance),
    Arrived,
    Done,
}

impl Step {
    pub(super) fn take(self, sequencer: &mut Sequencer, id: IslandId) {
        match self {
            Self::Ready => sequencer.heir_is_ready(),
            Self::Failed(why) => sequencer.give_up_move(why),
            Self::Arrived => sequencer.heir_is_in_charge(),
            Self::Done => {
                note!(Info, id, "The world {id} has moved to another reflector.");
                sequencer.heir_has_all();
            }
        }
    }
}

/// One try. The island starts another for as long as there is an errand.
pub(super) async fn run(island: mpsc::Sender<Input>, errand: Errand, vault: Arc<Vault>) {
    let tell = async |step| _ = island.send(Input::Move(step)).await;
    let mut sent = BTreeSet::new();
    let carry_out = async {
        let order = match &errand {
            Errand::Offer { order, is_final } => {
                offer(&island, (order, *is_final), &vault, &mut sent).await?;
                tell(Step::Arrived).await;
                order
            }
            Errand::SendAssets(order) => order,
        };
        if vault.names().iter().any(|name| !sent.contains(name)) {
            let mut line = call(order, true).await?;
            let heard = line.hear(MAX_SIDE_FRAME_BYTES).await;
            (heard == Some(Receipt::Arrived))
                .then_some(())
                .ok_or_else(|| hindrance(&line.socket.connection))?;
            send_assets(&line.socket.connection, &vault, &mut sent).await?;
        }
        Ok(())
    };
    match carry_out.await {
        Ok(()) => tell(Step::Done).await,
        Err(why) => {
            log::warn!("A move has been cut off: {why:?}.");
            tell(Step::Failed(why)).await;
        }
    }
    // The island hears of it meanwhile, and so starts no errand that is over.
    tokio::time::sleep(TRY_EVERY).await;
}

fn hindrance(connection: &Connection) -> Hindrance {
    match connection.close_reason() {
        Some(quinn::ConnectionError::ApplicationClosed(close)) => {
            let farewell = decode(&close.reason).filter(|it| *it != Farewell::Retry);
            farewell.map_or(Hindrance::Unreachable, Hindrance::Refused)
        }
        _ => Hindrance::Unreachable,
    }
}

async fn call(order: &Order, is_final: bool) -> Result<Line, Hindrance> {
    let wanted = (Some(order.to.fingerprint), Traffic::Side);
    let mut line = dial_only(&order.to.addresses, wanted, DIAL_FOR)
        .await
        .map_err(|_| Hindrance::Unreachable)?;
    line.say(&Request::Offer { order: order.clone().into(), is_final }).await;
    Ok(line)
}

async fn offer(
    island: &mpsc::Sender<Input>,
    (order, is_final): (&Order, bool),
    vault: &Arc<Vault>,
    sent: &mut BTreeSet<AssetName>,
) -> Result<(), Hindrance> {
    let Line { socket, send, receive, .. } = call(order, is_final).await?;
    let (connection, mut receipts) = (&socket.connection, Frames::new(receive));
    // No client's connection has so high a number.
    let id = ConnectionId(u64::from_le_bytes(random()) | 1 << 63);
    let talk = async {
        let mut receipt = receipts.next(MAX_SIDE_FRAME_BYTES).await.ok();
        if receipt == Some(Receipt::Copied) {
            for _ in 0..if is_final { 0 } else { ROUNDS } {
                send_assets(connection, vault, sent).await?;
            }
            _ = island.send(Input::Move(Step::Ready)).await;
            receipt = receipts.next_within(MAX_SIDE_FRAME_BYTES, ANSWER_WITHIN).await;
        }
        (receipt == Some(Receipt::Arrived)).then_some(()).ok_or_else(|| hindrance(connection))
    };
    let feed = async {
        mirroring::feed(island, (id, true), connection, send).await;
        // A heir that has the island already reads none of it, and its answer may still be coming.
        tokio::time::sleep(TRY_EVERY).await;
    };
    let outcome = tokio::select! {
        outcome = talk => outcome,
        () = feed => Err(hindrance(connection)),
    };
    _ = island.send(Input::Gone(id)).await;
    connection.close(0_u32.into(), &[]);
    outcome
}

async fn send_assets(
    connection: &Connection,
    vault: &Arc<Vault>,
    sent: &mut BTreeSet<AssetName>,
) -> Result<(), Hindrance> {
    for name in vault.names() {
        if !sent.contains(&name) {
            send_asset(connection, vault, name).await.ok_or_else(|| hindrance(connection))??;
            sent.insert(name);
        }
    }
    Ok(())
}

/// As a client would. One that is damaged or cleared here is passed over.
async fn send_asset(
    connection: &Connection,
    vault: &Arc<Vault>,
    name: AssetName,
) -> Option<Result<(), Hindrance>> {
    let read = async |index| {
        let vault = vault.clone();
        spawn_blocking(move || vault.read(name, index)).await.ok()
    };
    let refused = |farewell| Some(Err(Hindrance::Refused(farewell)));
    let size = match read(0).await? {
        Ok((size, _)) => size,
        Err(SideDown::Damaged) => return Some(Ok(())),
        Err(_) => return (!vault.names().contains(&name)).then_some(Ok(())),
    };
    let (mut send, receive) = connection.open_bi().await.ok()?;
    let mut answers = Frames::new(receive);
    send.write_chunk(frame(&SideUp::Put { name, size })).await.ok()?;
    loop {
        match answers.next(MAX_SIDE_FRAME_BYTES).await.ok()? {
            SideDown::SendFrom(first) => {
                for index in first..size.chunks() {
                    let chunk = match read(index).await? {
                        Ok((_, chunk)) => chunk?,
                        Err(why) => return (why == SideDown::Damaged).then_some(Ok(())),
                    };
                    if send.write_chunk(frame(&SideUp::Chunk(chunk))).await.is_err() {
                        break;
                    }
                }
            }
            SideDown::Stored => return Some(Ok(())),
            SideDown::Full => return refused(Farewell::Limit("max-island-mib".into())),
            SideDown::Trouble(why) => return refused(Farewell::Storage(why)),
            _ => return None,
        }
    }
}
