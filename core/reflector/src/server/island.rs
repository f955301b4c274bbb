//! One open island: a task that joins its sequencer to connections, the clock and the disk.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, MutexGuard, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until};
use tulgey_teatime::IslandId;
use tulgey_teatime::protocol::{Binding, Entropy, Farewell, Hello, Up};

use super::connection::Peer;
use super::{Server, random};
use crate::sequencer::{ConnectionId, Output, Sequencer};
use crate::store::{Folder, Store, StoreError};

/// Beyond this many waiting inputs, streams are held back and datagrams are dropped.
const QUEUE: usize = 1024;
/// An island that nobody is connected to leaves memory after this long.
const KEEP_OPEN: Duration = Duration::from_secs(60);

pub(super) enum Input {
    Connect { id: ConnectionId, hello: Box<Hello>, binding: Binding, peer: Peer },
    Frame(ConnectionId, Up),
    Datagram(ConnectionId, Bytes),
    Gone(ConnectionId),
}

fn open_islands(server: &Server) -> MutexGuard<'_, HashMap<IslandId, mpsc::Sender<Input>>> {
    server.open.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The way to an island's task, which is started if need be.
pub(super) fn inputs(server: &Arc<Server>, id: IslandId) -> mpsc::Sender<Input> {
    let mut open = open_islands(server);
    if let Some(sender) = open.get(&id).filter(|sender| !sender.is_closed()) {
        return sender.clone();
    }
    let (sender, inputs) = mpsc::channel(QUEUE);
    tokio::spawn(run(server.clone(), id, inputs));
    open.insert(id, sender.clone());
    sender
}

async fn run(server: Arc<Server>, id: IslandId, mut inputs: mpsc::Receiver<Input>) {
    let folder = Folder(server.folder.join(id.to_string()));
    let Ok(opened) = spawn_blocking(move || open(id, folder)).await else { return };
    match opened {
        Ok((sequencer, store)) => {
            let (peers, writing, started) = (HashMap::new(), JoinSet::new(), Instant::now());
            let mut island = Open { sequencer, peers, store: Some(store), writing, started };
            server.until_stopped(island.serve(&server, id, &mut inputs)).await;
            island.finish().await;
        }
        Err(farewell) => {
            open_islands(&server).remove(&id);
            while let Some(input) = inputs.recv().await {
                if let Input::Connect { peer, .. } = input {
                    peer.deliver(Output::Close(farewell.clone()));
                }
            }
        }
    }
}

fn open(id: IslandId, folder: Folder) -> Result<(Sequencer, Store<Folder>), Farewell> {
    let unusable = |why: String| {
        log::error!("The world {id} can't be opened: {why}.");
        Farewell::Storage(why)
    };
    let (store, history) = Store::open(folder).map_err(|error| match error {
        StoreError::Missing => Farewell::UnknownIsland,
        StoreError::Io(error) if error.kind() == io::ErrorKind::NotFound => Farewell::UnknownIsland,
        error => unusable(error.to_string()),
    })?;
    let sequencer = Sequencer::open(id, history, Entropy::new(random()), Duration::ZERO);
    Ok((
        sequencer.map_err(|error| unusable(format!("a stored role is not valid, as {error}")))?,
        store,
    ))
}

struct Open {
    sequencer: Sequencer,
    peers: HashMap<ConnectionId, Peer>,
    /// Away while a write is in progress.
    store: Option<Store<Folder>>,
    writing: JoinSet<(Store<Folder>, io::Result<()>)>,
    started: Instant,
}

impl Open {
    async fn serve(&mut self, server: &Server, id: IslandId, inputs: &mut mpsc::Receiver<Input>) {
        let (mut batch, mut last_busy) = (Vec::new(), Instant::now());
        loop {
            self.flush();
            if !self.sequencer.is_at_rest() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > KEEP_OPEN && inputs.sender_strong_count() == 1 {
                open_islands(server).remove(&id);
                return;
            }
            tokio::select! {
                biased;
                Some(written) = self.writing.join_next() => self.written(written),
                () = sleep_until(self.started + self.sequencer.next_tick()) => {
                    self.sequencer.tick(self.started.elapsed());
                }
                _ = inputs.recv_many(&mut batch, QUEUE) => batch.drain(..).for_each(|input| self.take(input)),
            }
        }
    }

    /// Waits until all is saved, or the disk has refused.
    async fn finish(&mut self) {
        self.sequencer.dismiss(self.started.elapsed());
        while !self.sequencer.is_at_rest() {
            self.flush();
            match self.writing.join_next().await {
                Some(written) => self.written(written),
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
            if self.writing.is_empty() && self.sequencer.trouble().is_some() {
                return log::error!("The last changes to a world could not be saved.");
            }
        }
    }

    fn take(&mut self, input: Input) {
        let now = self.started.elapsed();
        match input {
            Input::Connect { id, hello, binding, peer } => {
                self.peers.insert(id, peer);
                self.sequencer.connect(id, &hello, &binding, now);
            }
            Input::Frame(id, up) => self.sequencer.receive(id, up, now),
            Input::Datagram(id, bytes) => self.sequencer.receive_datagram(id, &bytes, now),
            Input::Gone(id) => {
                self.peers.remove(&id);
                self.sequencer.disconnect(id, now);
            }
        }
    }

    fn written(
        &mut self,
        written: Result<(Store<Folder>, io::Result<()>), tokio::task::JoinError>,
    ) {
        let (store, result) = written.expect("a write doesn't panic");
        self.store = Some(store);
        self.sequencer.written(result.map_err(|error| error.to_string()), self.started.elapsed());
    }

    fn flush(&mut self) {
        while let Some((to, output)) = self.sequencer.poll_output() {
            if let Some(peer) = self.peers.get(&to) {
                peer.deliver(output);
            }
        }
        if let Some(write) = self.sequencer.poll_write(self.started.elapsed())
            && let Some(mut store) = self.store.take()
        {
            self.writing.spawn_blocking(move || {
                let result = store.write(&write);
                (store, result)
            });
        }
    }
}
