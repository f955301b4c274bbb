//! The new reflector's side of a move, and of an editor's taking over.

use std::sync::Arc;
use std::time::Duration;

use quinn::{Connection, SendStream};
use tempfile::TempDir;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{IslandId, Role};

use super::connection::Frames;
use super::endpoint::{SIDE_BUFFER_BYTES, SIDE_STREAMS};
use super::island::Input;
use super::{Server, Upstream, opening, side};
use crate::arrival::{Arrival, Resident};
use crate::feed::{Copy, Feed, MAX_FEED_BYTES, Receipt};
use crate::note;
use crate::store::Folder;
use crate::vault::{Holds, Vault};

/// How long another reflector of the fleet is given to let go of the copy that an island has left.
const LEASE_WITHIN: Duration = Duration::from_secs(3);
const ASK_EVERY: Duration = Duration::from_millis(100);

type There = Option<(Resident, Arc<Vault>)>;

/// Work on the disk. From the main thread, as people may be waiting and the side thread gives way.
async fn blocking<T: Send + 'static>(
    server: &Server,
    work: impl FnOnce() -> Result<T, Farewell> + Send + 'static,
) -> Result<T, Farewell> {
    let task = server.main.spawn(async { spawn_blocking(work).await });
    task.await.ok().and_then(Result::ok).ok_or(Farewell::Retry)?
}

fn failed(error: std::io::Error) -> Farewell {
    Farewell::Storage(error.to_string())
}

async fn resident(server: &Arc<Server>, id: IslandId) -> Result<There, Farewell> {
    let until = Instant::now() + LEASE_WITHIN;
    loop {
        match opening::ask(&opening::inputs(server, id)?, Input::Resident).await {
            Err(Farewell::UnknownIsland) => return Ok(None),
            Err(Farewell::Moved(_) | Farewell::Retry) if Instant::now() < until => {
                sleep(ASK_EVERY).await
            }
            found => return found.map(Some),
        }
    }
}

async fn consider(
    server: &Arc<Server>,
    order: &Order,
    connection: &Connection,
) -> Result<There, Farewell> {
    let is_relay = matches!(server.upstream, Upstream::Relay(_));
    if !order.is_welcome(&server.link_key) || order.to.fingerprint != server.fingerprint || is_relay
    {
        return Err(Farewell::WrongLink);
    }
    connection.set_receive_window(SIDE_BUFFER_BYTES.into());
    // A deleted island may come back by a move.
    crate::lock(&server.barred).retain(|id, why| *id != order.island || *why != Farewell::Deleted);
    resident(server, order.island).await
}

/// An arrival, in a folder that goes unless it is put in its place.
struct Staged {
    arrival: Arrival<Folder>,
    folder: TempDir,
    vault: Arc<Vault>,
}

async fn stage(
    server: &Arc<Server>,
    (order, is_final): (&Order, bool),
    copy: Copy,
    there: There,
) -> Result<Staged, Farewell> {
    let (its_server, order) = (server.clone(), order.clone());
    blocking(server, move || {
        let Server { shelf, folders, limits, .. } = &*its_server;
        // Once the other has let go, a refusal would leave nobody in charge.
        if there.is_none()
            && !is_final
            && shelf.count().map_err(failed)? >= limits.max_islands as usize
        {
            return Err(Farewell::Limit("max-islands".into()));
        }
        let (folder, id) = (folders.stage().map_err(failed)?, order.island);
        let arrival = Arrival::begin(
            Folder(folder.path().into()),
            order,
            copy,
            there.as_ref().map(|it| &it.0),
        )?;
        there.into_iter().for_each(|(_, vault)| vault.lend(folder.path()));
        let (_, backing) = shelf.assets(id).map_err(failed)?;
        let vault =
            Vault::open((folder.path().into(), backing), Seq::default(), limits.asset_bytes());
        Ok(Staged { arrival, folder, vault: vault.map_err(failed)?.into() })
    })
    .await
}

async fn install(
    server: &Arc<Server>,
    order: &Order,
    Staged { arrival, folder, .. }: Staged,
) -> Result<(), Farewell> {
    let (_alone, id) = (server.founding.lock().await, order.island);
    let there = resident(server, id).await?.map(|(there, _)| there);
    if there.as_ref().is_some_and(|it| it.has_come_by(order)) {
        return Ok(());
    }
    let (shelf, set_aside) =
        (server.shelf.clone(), there.as_ref().is_some_and(Resident::is_in_charge));
    let history = blocking(server, move || arrival.finish(there.as_ref())).await?;
    let put_in_place = move || shelf.install(id, (folder.path(), &history), set_aside);
    let its_server = server.clone();
    // As a task, since it must not stop halfway if the connection does.
    let installing =
        async move { opening::while_closed(&its_server, id, Farewell::Retry, put_in_place).await };
    server.main.spawn(installing).await.map_err(|_| Farewell::Retry)?.map_err(failed)?;
    let aside = if set_aside { " Another history of it has been set aside." } else { "" };
    note!(Info, id, "The world {id} has arrived.{aside}");
    opening::inputs(server, id).map(drop)
}

/// Takes assets for as long as the connection lasts.
async fn take_assets(connection: &Connection, vault: Arc<Vault>, order: &Order) {
    connection.set_max_concurrent_bi_streams(SIDE_STREAMS.into());
    let (holds, by, mut puts) = (Arc::new(Holds::new(vault)), order.by, JoinSet::new());
    while let Ok((mut send, receive)) = connection.accept_bi().await {
        while puts.try_join_next().is_some() {}
        let (holds, mut frames) = (holds.clone(), Frames::new(receive));
        puts.spawn(async move {
            let SideUp::Put { name, size } = frames.next(MAX_SIDE_FRAME_BYTES).await.ok()? else {
                return None;
            };
            let last_word =
                side::put((holds, by, Role::Editor), name, size, &mut send, &mut frames).await?;
            send.write_chunk(frame(&last_word)).await.ok()
        });
    }
}

pub(super) async fn take_offer(
    server: &Arc<Server>,
    (connection, mut send, mut frames): (&Connection, SendStream, Frames),
    (order, is_final): (&Order, bool),
) -> Result<Farewell, Farewell> {
    let mut say =
        async |receipt| send.write_chunk(frame(&receipt)).await.map_err(|_| Farewell::Retry);
    let there = consider(server, order, connection).await?;
    if let Some((_, vault)) = there.as_ref().filter(|(it, _)| it.has_come_by(order)) {
        say(Receipt::Arrived).await?;
        take_assets(connection, vault.clone(), order).await;
        return Ok(Farewell::Retry);
    }
    let Feed::Copy(copy) = frames.next(MAX_FEED_BYTES).await? else {
        return Err(Farewell::Malformed);
    };
    let Staged { mut arrival, folder, vault } =
        stage(server, (order, is_final), copy, there).await?;
    say(Receipt::Copied).await?;
    let follow = async {
        loop {
            let feed = frames.next(MAX_FEED_BYTES).await?;
            let is_last;
            (is_last, arrival) = match arrival.would_write(&feed) {
                true => {
                    blocking(server, move || arrival.take(feed).map(|is_last| (is_last, arrival)))
                        .await?
                }
                false => (arrival.take(feed)?, arrival),
            };
            if is_last {
                return Ok::<_, Farewell>(arrival);
            }
        }
    };
    let arrival = tokio::select! {
        arrival = follow => arrival?,
        () = take_assets(connection, vault.clone(), order) => return Err(Farewell::Retry),
    };
    install(server, order, Staged { arrival, folder, vault }).await?;
    say(Receipt::Arrived).await?;
    connection.closed().await;
    Ok(Farewell::Retry)
}

pub(super) async fn adopt(
    server: &Arc<Server>,
    (connection, mut frames): (&Connection, Frames),
    order: &Order,
) -> Result<Farewell, Farewell> {
    let there = consider(server, order, connection).await?;
    let copy = Copy::salvaged(frames.next(2 * MAX_BULK_BYTES).await?).ok_or(Farewell::Malformed)?;
    let staged = stage(server, (order, false), copy, there).await?;
    install(server, order, staged).await.map(|()| Farewell::Founded)
}
