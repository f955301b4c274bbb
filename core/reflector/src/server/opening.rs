//! Starts an island's task when it is first wanted, and closes it for what has to be done to its files.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::task::spawn_blocking;
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::{Entropy, Farewell};

use super::island::{Input, Open, QUEUE};
use super::{Server, Upstream, mirroring};
use crate::sequencer::Sequencer;
use crate::shelf::Found;
use crate::store::StoreError;
use crate::vault::Vault;
use crate::{lock, note, random};

pub(super) fn inputs_if_open(server: &Server, id: IslandId) -> Option<mpsc::Sender<Input>> {
    lock(&server.open).get(&id).filter(|sender| !sender.is_closed()).cloned()
}

/// The way to an island's task, which is started if need be.
pub(super) fn inputs(server: &Arc<Server>, id: IslandId) -> Result<mpsc::Sender<Input>, Farewell> {
    let mut open = lock(&server.open);
    if let Some(why) = lock(&server.barred).get(&id) {
        return Err(why.clone());
    } else if let Some(sender) = open.get(&id).filter(|sender| !sender.is_closed()) {
        return Ok(sender.clone());
    }
    let (sender, inputs) = mpsc::channel(QUEUE);
    server.main.spawn(run(server.clone(), id, inputs));
    open.insert(id, sender.clone());
    Ok(sender)
}

/// Puts a question to an island's task.
pub(super) async fn ask<T>(
    island: &mpsc::Sender<Input>,
    question: impl FnOnce(oneshot::Sender<Result<T, Farewell>>) -> Input,
) -> Result<T, Farewell> {
    let (answer, answered) = oneshot::channel();
    island.send(question(answer)).await.map_err(|_| Farewell::Retry)?;
    answered.await.map_err(|_| Farewell::Retry)?
}

/// Sends everyone away, telling them `why`, and does `work`. Only a deleted island stays closed.
pub(super) async fn while_closed(
    server: &Server,
    id: IslandId,
    why: Farewell,
    work: impl FnOnce() -> io::Result<()> + Send + 'static,
) -> io::Result<()> {
    lock(&server.barred).insert(id, why.clone());
    if let Some(island) = inputs_if_open(server, id) {
        let (letting_go, let_go) = oneshot::channel();
        _ = island.send(Input::Close(why.clone(), letting_go)).await;
        drop(island);
        _ = let_go.await;
    }
    let done = spawn_blocking(work).await?;
    if why == Farewell::Deleted && !server.folders.of(id).exists() {
        server.directory().list(id, None);
    } else {
        lock(&server.barred).remove(&id);
    }
    done
}

async fn run(server: Arc<Server>, id: IslandId, mut inputs: mpsc::Receiver<Input>) {
    let opened = server.until_stopped(open(&server, id)).await.unwrap_or(Err(Farewell::Retry));
    match opened {
        Ok(mut island) => {
            server.until_stopped(island.serve(&mut inputs)).await;
            island.end().await;
            drop(inputs);
            lock(&server.open).retain(|_, sender| !sender.is_closed());
        }
        Err(farewell) => {
            lock(&server.open).remove(&id);
            while let Some(input) = inputs.recv().await {
                input.refuse(&farewell);
            }
        }
    }
}

async fn open(server: &Arc<Server>, id: IslandId) -> Result<Open, Farewell> {
    let its_server = server.clone();
    let found = spawn_blocking(move || find(&its_server, id)).await.map_err(|_| Farewell::Retry)?;
    match found? {
        Ok(open) => Ok(open),
        Err(addresses) => mirroring::open(server, id, addresses).await,
    }
}

/// The island, or the addresses of the reflector that is in charge of it.
fn find(server: &Arc<Server>, id: IslandId) -> Result<Result<Open, Vec<String>>, Farewell> {
    let unusable = |why: String| {
        note!(Error, id, "The world {id} can't be opened: {why}.");
        Farewell::Storage(why)
    };
    let failed = |error| match error {
        StoreError::Missing => Farewell::UnknownIsland,
        // A fleet's cluster may be choosing a leader.
        StoreError::Io(error) if error.kind() == io::ErrorKind::TimedOut => Farewell::Retry,
        error => unusable(error.to_string()),
    };
    let (keeper, history) = match &server.upstream {
        Upstream::Relay(address) => return Ok(Err(vec![address.clone()])),
        _ => match server.shelf.open(id).map_err(failed)? {
            Found::Here(keeper, history) => (keeper, history),
            Found::Elsewhere(addresses) => return Ok(Err(addresses)),
        },
    };
    let sequencer = Sequencer::open(id, history, Entropy::new(random()), Duration::ZERO);
    let sequencer =
        sequencer.map_err(|error| unusable(format!("a stored role is not valid, as {error}")))?;
    let vault = server
        .shelf
        .assets(id)
        .and_then(|it| Vault::open(it, sequencer.last_entry(), server.limits.asset_bytes()));
    let vault = vault.map_err(|error| failed(error.into()))?;
    note!(Debug, id, "The world {id} is open.");
    Ok(Ok(Open::in_charge(server, id, sequencer, keeper, vault)))
}
