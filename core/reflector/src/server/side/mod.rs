//! Side connections: assets and casts, a stream each, on a thread that gives way to messages.

mod assets;
mod casts;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use quinn::{Connection, SendStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{PublicKey, Role, Sender};

use super::connection::{Frames, close};
use super::island::Input;
use super::{Server, lock, opening};
use crate::vault::{Holds, Vault};
pub(super) use assets::put;

/// A stream that owes something and says nothing for this long is dropped.
const STALL: Duration = Duration::from_secs(10);

/// What the side connections of one island share.
pub(super) struct Annex {
    pub(super) vault: Arc<Vault>,
    casts: casts::Casts,
    connections: Mutex<HashMap<Sender, Connection>>,
}

impl Annex {
    pub(super) fn new(vault: Vault) -> Self {
        Self { vault: vault.into(), casts: Default::default(), connections: Mutex::default() }
    }

    /// Ends all that a device has under way. What it begins anew is checked anew.
    pub(super) fn cut_off(&self, device: PublicKey) {
        let connections = lock(&self.connections);
        let theirs = connections.iter().filter(|(sender, _)| sender.device() == device);
        theirs.for_each(|(_, connection)| close(connection, &Farewell::Retry));
    }
}

/// One side connection's sender.
struct Caller {
    sender: Sender,
    is_passed: bool,
    annex: Arc<Annex>,
    holds: Arc<Holds>,
}

/// The role of a sender that has joined. The island is asked anew for each stream.
async fn vouch(
    island: &mpsc::Sender<Input>,
    (sender, is_passed): (Sender, bool),
) -> Option<(Role, Arc<Annex>)> {
    opening::ask(island, |answer| Input::Vouch { sender, is_passed, answer }).await.ok()
}

pub(super) async fn serve(
    server: &Server,
    connection: &Connection,
    mut first: SendStream,
    hello: &SideHello,
    binding: &Binding,
    is_passed: bool,
) -> Result<Farewell, Farewell> {
    let sender = hello.sender(binding).ok_or(Farewell::Malformed)?;
    // A stranger gets the same answer whether or not anyone is inside.
    let island = opening::inputs_if_open(server, hello.island).ok_or(Farewell::Retry)?;
    let (_, annex) = vouch(&island, (sender, is_passed)).await.ok_or(Farewell::Retry)?;
    // A client gives up on a dead connection long before its timeout does.
    if let Some(earlier) = lock(&annex.connections).insert(sender, connection.clone()) {
        close(&earlier, &Farewell::Retry);
    }
    connection.set_max_concurrent_bi_streams(super::endpoint::SIDE_STREAMS.into());
    connection.set_receive_window(super::endpoint::SIDE_BUFFER_BYTES.into());
    say(&mut first, &SideDown::Ready).await;

    let caller = Arc::new(Caller {
        sender,
        is_passed,
        holds: Holds::new(annex.vault.clone()).into(),
        annex,
    });
    let mut errands = JoinSet::new();
    let accept = async {
        while let Ok((send, receive)) = connection.accept_bi().await {
            while errands.try_join_next().is_some() {}
            errands.spawn(errand(caller.clone(), island.clone(), send, Frames::new(receive)));
        }
    };
    tokio::select! {
        () = accept => {}
        () = island.closed() => {}
    }
    let mut connections = lock(&caller.annex.connections);
    if connections.get(&sender).is_some_and(|it| it.stable_id() == connection.stable_id()) {
        connections.remove(&sender);
    }
    Ok(Farewell::Retry)
}

async fn errand(
    caller: Arc<Caller>,
    island: mpsc::Sender<Input>,
    mut send: SendStream,
    mut frames: Frames,
) -> Option<()> {
    let first = frames.next_within(MAX_SIDE_FRAME_BYTES, STALL).await?;
    let (role, _) = vouch(&island, (caller.sender, caller.is_passed)).await?;
    let may_send = role > Role::Viewer;
    let (send, frames) = (&mut send, &mut frames);
    let last_word = match first {
        SideUp::Put { name, size } if may_send => {
            put((caller.holds.clone(), caller.sender.device(), role), name, size, send, frames)
                .await
        }
        SideUp::Get { name, from } => assets::get(&caller.annex.vault, name, from, send).await,
        SideUp::Cast { channel } if may_send => casts::cast(&caller, channel, send, frames).await,
        SideUp::Watch(id) => casts::watch(&caller, id, may_send, send, frames).await,
        _ => Some(SideDown::Forbidden),
    };
    say(send, &last_word?).await
}

async fn say(stream: &mut SendStream, down: &SideDown) -> Option<()> {
    stream.write_chunk(frame(down)).await.ok()
}
