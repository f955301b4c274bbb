//! One open island: a task that joins its sequencer to connections, the clock and the disk.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, MutexGuard};
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::{Instant, sleep_until};
use tulgey_teatime::protocol::{Binding, Digest, Entropy, Farewell, Hello, Ring, Seq, Up};
use tulgey_teatime::{IslandId, Role, Sender};

use super::member::Peer;
use super::side::Annex;
use super::{Server, lock, random};
use crate::Limits;
use crate::sequencer::{ConnectionId, Output, Sequencer, Word};
use crate::store::{Folder, Store, StoreError, Write};
use crate::vault::Vault;

/// Beyond this many waiting inputs, streams are held back and datagrams are dropped.
const QUEUE: usize = 1024;
/// An island that nobody is connected to leaves memory after this long.
const KEEP_OPEN: Duration = Duration::from_secs(60);

pub(super) enum Input {
    Connect {
        id: ConnectionId,
        hello: Box<Hello>,
        binding: Binding,
        peer: Peer,
    },
    Frame(ConnectionId, Up),
    Datagram(ConnectionId, Bytes),
    /// Asks how large a frame it may send on a stream of its own.
    Bulk(ConnectionId, oneshot::Sender<usize>),
    Gone(ConnectionId),
    Knock {
        id: ConnectionId,
        ring: Ring,
        say: mpsc::UnboundedSender<Word>,
    },
    Reveal(ConnectionId, Digest),
    Withdraw(ConnectionId),
    /// Answered only for a sender that has joined.
    Vouch(Sender, oneshot::Sender<(Role, Arc<Annex>)>),
    /// The sender is dropped once the island has let go of its folder.
    Delete(oneshot::Sender<()>),
}

fn open_islands(server: &Server) -> MutexGuard<'_, HashMap<IslandId, mpsc::Sender<Input>>> {
    lock(&server.open)
}

pub(super) fn inputs_if_open(server: &Server, id: IslandId) -> Option<mpsc::Sender<Input>> {
    open_islands(server).get(&id).filter(|sender| !sender.is_closed()).cloned()
}

/// The way to an island's task, which is started if need be.
pub(super) fn inputs(server: &Arc<Server>, id: IslandId) -> mpsc::Sender<Input> {
    if let Some(sender) = inputs_if_open(server, id) {
        return sender;
    }
    let (sender, inputs) = mpsc::channel(QUEUE);
    tokio::spawn(run(server.clone(), id, inputs));
    open_islands(server).insert(id, sender.clone());
    sender
}

async fn run(server: Arc<Server>, id: IslandId, mut inputs: mpsc::Receiver<Input>) {
    let folder = Folder(server.folder.join(id.to_string()));
    let limits = server.limits;
    let Ok(opened) = spawn_blocking(move || open(id, folder, limits)).await else { return };
    match opened {
        Ok((sequencer, store, vault)) => {
            let mut island = Open::new(sequencer, store, vault, server.side.clone());
            server.until_stopped(island.serve(&server, id, &mut inputs)).await;
            if island.deletion.is_some() { island.abandon().await } else { island.finish().await }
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

fn open(
    id: IslandId,
    folder: Folder,
    limits: Limits,
) -> Result<(Sequencer, Store<Folder>, Vault), Farewell> {
    let unusable = |why: String| {
        log::error!("The world {id} can't be opened: {why}.");
        Farewell::Storage(why)
    };
    let path = folder.0.clone();
    let (store, history) = Store::open(folder).map_err(|error| match error {
        StoreError::Missing => Farewell::UnknownIsland,
        StoreError::Io(error) if error.kind() == io::ErrorKind::NotFound => Farewell::UnknownIsland,
        error => unusable(error.to_string()),
    })?;
    let sequencer = Sequencer::open(id, history, Entropy::new(random()), Duration::ZERO);
    let mut sequencer =
        sequencer.map_err(|error| unusable(format!("a stored role is not valid, as {error}")))?;
    sequencer.set_limits(limits);
    let vault = Vault::open(path, sequencer.last_entry(), limits.asset_bytes());
    Ok((sequencer, store, vault.map_err(|error| unusable(error.to_string()))?))
}

struct Open {
    sequencer: Sequencer,
    peers: HashMap<ConnectionId, Peer>,
    knockers: HashMap<ConnectionId, mpsc::UnboundedSender<Word>>,
    deletion: Option<oneshot::Sender<()>>,
    /// Away while a write is in progress.
    store: Option<Store<Folder>>,
    writing: JoinSet<(Store<Folder>, io::Result<()>)>,
    annex: Arc<Annex>,
    side: Handle,
    /// The oldest checkpoint when assets were last cleared.
    cleared_since: Seq,
    started: Instant,
}

impl Open {
    fn new(sequencer: Sequencer, store: Store<Folder>, vault: Vault, side: Handle) -> Self {
        Self {
            sequencer,
            peers: HashMap::new(),
            knockers: HashMap::new(),
            deletion: None,
            store: Some(store),
            writing: JoinSet::new(),
            annex: Arc::new(Annex::new(vault)),
            side,
            cleared_since: Seq::default(),
            started: Instant::now(),
        }
    }

    async fn serve(&mut self, server: &Server, id: IslandId, inputs: &mut mpsc::Receiver<Input>) {
        let (mut batch, mut last_busy) = (Vec::new(), Instant::now());
        server.directory().list(id, self.sequencer.listing());
        while self.deletion.is_none() {
            self.flush();
            if !self.sequencer.is_at_rest() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > KEEP_OPEN && inputs.sender_strong_count() == 1 {
                break;
            }
            tokio::select! {
                biased;
                Some(written) = self.writing.join_next() => {
                    self.written(written);
                    server.directory().list(id, self.sequencer.listing());
                }
                () = sleep_until(self.started + self.sequencer.next_tick()) => {
                    self.sequencer.tick(self.started.elapsed());
                }
                _ = inputs.recv_many(&mut batch, QUEUE) => batch.drain(..).for_each(|input| self.take(input)),
            }
        }
        open_islands(server).remove(&id);
    }

    /// Sends everyone away for good, and waits only for the write that is in progress.
    async fn abandon(&mut self) {
        self.peers.values().for_each(|peer| peer.deliver(Output::Close(Farewell::Deleted)));
        self.writing.join_next().await;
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
        if matches!(input, Input::Connect { .. } | Input::Frame(_, Up::Enter { .. })) {
            let date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            self.sequencer.set_date(date.as_millis() as u64);
        }
        match input {
            Input::Connect { id, hello, binding, peer } => {
                self.peers.insert(id, peer);
                self.sequencer.connect(id, &hello, &binding, now);
            }
            Input::Frame(id, up) => self.sequencer.receive(id, up, now),
            Input::Datagram(id, bytes) => self.sequencer.receive_datagram(id, &bytes, now),
            Input::Bulk(id, answer) => _ = answer.send(self.sequencer.bulk_allowed(id)),
            Input::Gone(id) => {
                self.peers.remove(&id);
                self.sequencer.disconnect(id, now);
            }
            Input::Knock { id, ring, say } => {
                self.knockers.insert(id, say);
                self.sequencer.knock(id, ring, now);
            }
            Input::Reveal(id, nonce) => self.sequencer.reveal(id, nonce),
            Input::Withdraw(id) => {
                self.knockers.remove(&id);
                self.sequencer.withdraw(id);
            }
            Input::Vouch(sender, answer) => {
                if let Some(role) = self.sequencer.role_of(sender) {
                    _ = answer.send((role, self.annex.clone()));
                }
            }
            Input::Delete(letting_go) => self.deletion = Some(letting_go),
        }
    }

    fn written(
        &mut self,
        written: Result<(Store<Folder>, io::Result<()>), tokio::task::JoinError>,
    ) {
        let (store, result) = written.expect("a write doesn't panic");
        self.store = Some(store);
        self.sequencer.written(result.map_err(|error| error.to_string()), self.started.elapsed());
        if let Some(needed) = self.sequencer.needed().filter(|it| it.since > self.cleared_since) {
            self.cleared_since = needed.since;
            let vault = self.annex.vault.clone();
            // From a task, so that a new thread for it inherits the side thread's priority.
            self.side.spawn(async { spawn_blocking(move || vault.clear(&needed)).await });
        }
    }

    fn flush(&mut self) {
        self.annex.vault.set_head(self.sequencer.last_entry());
        while let Some((to, output)) = self.sequencer.poll_output() {
            if let Some(peer) = self.peers.get(&to) {
                peer.deliver(output);
            }
        }
        while let Some(device) = self.sequencer.poll_lowered() {
            self.annex.cut_off(device);
        }
        while let Some((to, word)) = self.sequencer.poll_word() {
            if let Some(knocker) = self.knockers.get(&to) {
                _ = knocker.send(word);
            }
        }
        if let Some(write) = self.sequencer.poll_write(self.started.elapsed())
            && let Some(mut store) = self.store.take()
        {
            let vault = self.annex.vault.clone();
            self.writing.spawn_blocking(move || {
                let kept = match &write {
                    Write::Checkpoint { keep, upgrade: true } => {
                        keep.last().map_or(Ok(()), |new| vault.keep_before(new.simulation.version))
                    }
                    _ => Ok(()),
                };
                let result = kept.and_then(|()| store.write(&write));
                (store, result)
            });
        }
    }
}
