//! One open island: a task that joins its sequencer to connections, the clock and the disk.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use bytes::Bytes;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{JoinSet, spawn_blocking, yield_now};
use tokio::time::{Instant, sleep_until};
use tulgey_teatime::protocol::*;
use tulgey_teatime::{IslandId, Role, Sender};

use super::leaving::{self, Step};
use super::outlet::Outlet;
use super::peer::Peer;
use super::side::Annex;
use super::stats::Share;
use super::{Server, opening};
use crate::arrival::Resident;
use crate::feed::Feed;
use crate::note;
use crate::sequencer::{ConnectionId, Output, Sequencer, Word};
use crate::store::{Keeper, Write};
use crate::vault::Vault;

/// Beyond this many waiting inputs, streams are held back and datagrams are dropped.
pub(super) const QUEUE: usize = 1024;
/// An island that nobody is connected to leaves memory after this long.
const KEEP_OPEN: Duration = Duration::from_secs(60);
const TEND_EVERY: Duration = Duration::from_millis(250);

type Answer<T> = oneshot::Sender<Result<T, Farewell>>;
type Store = Box<dyn Keeper + Send>;

/// Who asks for an island that may be another reflector's.
pub(super) enum Caller {
    Joining(Box<Hello>, Binding),
    Side(Option<Sender>),
    Knocking,
}

pub(super) enum Input {
    Connect {
        id: ConnectionId,
        hello: Box<Hello>,
        binding: Binding,
        is_first_protocol: bool,
        peer: Peer,
    },
    Frame(ConnectionId, Up),
    Datagram(ConnectionId, Bytes),
    /// Asks how large a frame it may send on a stream of its own.
    Bulk(ConnectionId, Answer<usize>),
    Gone(ConnectionId),
    Knock {
        id: ConnectionId,
        ring: Ring,
        say: mpsc::UnboundedSender<Word>,
    },
    Reveal(ConnectionId, Digest),
    Withdraw(ConnectionId),
    /// Answered only for a sender that has joined here, or in the audience of the mirror that has passed it on.
    Vouch {
        sender: Sender,
        is_passed: bool,
        answer: Answer<(Role, Arc<Annex>)>,
    },
    /// Asks to which addresses a connection has to be passed on, if it can't be served here.
    Route(Caller, Answer<Option<Vec<String>>>),
    /// Another reflector follows the island, or takes it over.
    Follow {
        id: ConnectionId,
        is_heir: bool,
        peer: Peer,
    },
    /// Asks what there is of an island that is being offered.
    Resident(Answer<(Resident, Arc<Vault>)>),
    Move(Step),
    /// From the reflector that it mirrors. With nothing, that one is lost.
    Fed(Option<Box<Feed>>),
    FedDatagram(Bytes),
    /// The sender is dropped once the island has let go of its folder.
    Close(Farewell, oneshot::Sender<()>),
}

impl Input {
    pub(super) fn refuse(self, why: &Farewell) {
        match self {
            Self::Connect { peer, .. } | Self::Follow { peer, .. } => {
                peer.deliver(Output::Close(why.clone()))
            }
            Self::Route(_, answer) => _ = answer.send(Err(why.clone())),
            Self::Resident(answer) => _ = answer.send(Err(why.clone())),
            _ => {}
        }
    }
}

enum Charge {
    Own {
        /// Away while a write is in progress.
        store: Option<Store>,
        annex: Arc<Annex>,
    },
    /// That of the reflector at these addresses.
    Anothers(Vec<String>),
}

pub(super) struct Open {
    server: Arc<Server>,
    id: IslandId,
    sequencer: Sequencer,
    charge: Charge,
    outlet: Outlet,
    knockers: HashMap<ConnectionId, mpsc::UnboundedSender<Word>>,
    /// Why it ends at once, and who waits for that.
    cut_off: Option<(Farewell, Option<oneshot::Sender<()>>)>,
    writing: JoinSet<(Store, io::Result<()>)>,
    /// The one that carries out a move, or that follows another reflector.
    pub(super) tasks: JoinSet<()>,
    /// The oldest checkpoint when assets were last cleared.
    cleared_since: Seq,
    share: Share,
    /// When it was last looked after, and its last entry then.
    tended: (Instant, Seq),
    started: Instant,
}

impl Open {
    pub(super) fn in_charge(
        server: &Arc<Server>,
        id: IslandId,
        sequencer: Sequencer,
        store: Store,
        vault: Vault,
    ) -> Self {
        Self::new(
            server,
            id,
            sequencer,
            Charge::Own { store: Some(store), annex: Annex::new(vault).into() },
        )
    }

    pub(super) fn mirror(
        server: &Arc<Server>,
        id: IslandId,
        sequencer: Sequencer,
        of: Vec<String>,
    ) -> Self {
        Self::new(server, id, sequencer, Charge::Anothers(of))
    }

    fn new(server: &Arc<Server>, id: IslandId, mut sequencer: Sequencer, charge: Charge) -> Self {
        sequencer.set_limits(server.limits);
        Self {
            server: server.clone(),
            id,
            charge,
            outlet: Outlet::new(),
            knockers: HashMap::new(),
            cut_off: None,
            writing: JoinSet::new(),
            tasks: JoinSet::new(),
            cleared_since: Seq::default(),
            share: Share::of(&server.stats),
            tended: (Instant::now(), sequencer.last_entry()),
            sequencer,
            started: Instant::now(),
        }
    }

    pub(super) async fn serve(&mut self, inputs: &mut mpsc::Receiver<Input>) {
        let (mut batch, mut last_busy) = (Vec::new(), Instant::now());
        let mut alarm = std::pin::pin!(sleep_until(last_busy));
        self.tend();
        while self.cut_off.is_none() {
            self.flush();
            self.outlet.serve_some_of_audience();
            let tick = self.started + self.sequencer.next_tick();
            let due = self.outlet.due().map_or(tick, |due| due.min(tick));
            if alarm.deadline() != due {
                alarm.as_mut().reset(due);
            }
            if !self.sequencer.is_idle() {
                last_busy = Instant::now();
            } else if last_busy.elapsed() > KEEP_OPEN
                && inputs.sender_strong_count() <= 1 + usize::from(self.sequencer.is_mirror())
            {
                break;
            }
            tokio::select! {
                biased;
                Some(written) = self.writing.join_next() => {
                    self.written(written);
                    self.server.directory().list(self.id, self.sequencer.listing());
                }
                () = &mut alarm => {
                    if due == tick {
                        self.sequencer.tick(self.started.elapsed());
                    }
                    if self.tended.0.elapsed() >= TEND_EVERY {
                        self.tend();
                    }
                }
                _ = inputs.recv_many(&mut batch, QUEUE) => batch.drain(..).for_each(|input| self.take(input)),
                () = yield_now(), if self.outlet.has_audience_waiting() => {}
            }
        }
    }

    /// What can wait a moment.
    fn tend(&mut self) {
        let (Server { stats, shelf, .. }, last) = (&*self.server, self.sequencer.last_entry());
        let (_, before) = std::mem::replace(&mut self.tended, (Instant::now(), last));
        stats.entries.fetch_add(last.0.saturating_sub(before.0), Relaxed);
        let ([people, viewers], is_mirror) =
            (self.sequencer.attendance(), self.sequencer.is_mirror());
        let is_ordered = !is_mirror && !self.sequencer.has_let_go();
        self.share.set([
            is_ordered.into(),
            is_mirror.into(),
            self.sequencer.trouble().is_some().into(),
            people,
            viewers,
        ]);
        self.sequencer.set_fleet(&shelf.others());
        self.server.directory().list(self.id, self.sequencer.listing());
        self.run_errand();
    }

    fn run_errand(&mut self) {
        while self.tasks.try_join_next().is_some() {}
        if let (true, Some(errand), Charge::Own { annex, .. }) =
            (self.tasks.is_empty(), self.sequencer.errand(), &self.charge)
            && let Some(island) = opening::inputs_if_open(&self.server, self.id)
        {
            self.tasks
                .spawn_on(leaving::run(island, errand, annex.vault.clone()), &self.server.side);
        }
    }

    /// Unless it has been cut off, it waits until all is saved or the disk has refused.
    pub(super) async fn end(mut self) {
        self.tasks.abort_all();
        if let Some((why, _waiting)) = self.cut_off.take() {
            self.outlet.tell_all(&Output::Close(why));
            self.writing.join_next().await;
            // The keeper goes before whoever waits is told.
            return drop(self);
        }
        self.sequencer.dismiss(self.started.elapsed());
        self.flush();
        while !self.sequencer.is_at_rest() {
            self.flush();
            match self.writing.join_next().await {
                Some(written) => self.written(written),
                None => tokio::time::sleep(Duration::from_millis(5)).await,
            }
            if self.writing.is_empty() && self.sequencer.trouble().is_some() {
                return note!(Error, self.id, "The last changes to a world could not be saved.");
            }
        }
    }

    fn take(&mut self, input: Input) {
        let now = self.started.elapsed();
        if matches!(
            input,
            Input::Connect { .. } | Input::Route(..) | Input::Frame(_, Up::Enter { .. })
        ) {
            let date = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            self.sequencer.set_date(date.as_millis() as u64);
        }
        match (input, &self.charge) {
            (Input::Connect { peer, is_first_protocol: true, .. }, _)
                if !self.sequencer.suits_first_protocol() =>
            {
                peer.deliver(Output::Close(Farewell::OtherProtocol(PROTOCOL_VERSION)));
            }
            (Input::Connect { id, hello, binding, peer, .. }, _) => {
                self.outlet.add(id, peer, false);
                self.sequencer.connect(id, &hello, &binding, now);
            }
            (Input::Frame(id, up), _) => {
                let is_order = matches!(up, Up::Move(_));
                self.sequencer.receive(id, up, now);
                if is_order {
                    self.run_errand();
                }
            }
            (Input::Datagram(id, bytes), _) => self.sequencer.receive_datagram(id, &bytes, now),
            (Input::Bulk(id, answer), _) => _ = answer.send(Ok(self.sequencer.bulk_allowed(id))),
            (Input::Gone(id), _) => {
                self.outlet.remove(id);
                self.sequencer.disconnect(id, now);
            }
            (Input::Knock { id, ring, say }, Charge::Own { .. }) => {
                self.knockers.insert(id, say);
                self.sequencer.knock(id, ring, now);
            }
            (Input::Reveal(id, nonce), _) => self.sequencer.reveal(id, nonce),
            (Input::Withdraw(id), _) => {
                self.knockers.remove(&id);
                self.sequencer.withdraw(id);
            }
            (Input::Vouch { sender, is_passed, answer }, Charge::Own { annex, .. }) => {
                let role = self.sequencer.role_of(sender).or(is_passed.then_some(Role::Viewer));
                _ = answer.send(role.map(|role| (role, annex.clone())).ok_or(Farewell::Retry));
            }
            (Input::Route(_, answer), Charge::Own { .. }) => _ = answer.send(Ok(None)),
            (Input::Route(caller, answer), Charge::Anothers(addresses)) => {
                let stays = match caller {
                    // What a mirror doesn't know yet, such as a new invite, the other may.
                    Caller::Joining(hello, binding) => {
                        self.sequencer.is_of_audience(&hello, &binding) == Ok(true)
                    }
                    // The other takes this one's word for it, so a stranger is refused here.
                    Caller::Side(sender) => !sender.is_some_and(|it| self.sequencer.knows(it)),
                    Caller::Knocking => false,
                };
                _ = answer.send(Ok((!stays).then(|| addresses.clone())));
            }
            (Input::Follow { id, is_heir, peer }, _) => {
                self.outlet.add(id, peer, !is_heir);
                self.sequencer.follow(id, is_heir);
                // It may be coming back, to another reflector of the fleet, which needs its lease.
                if self.sequencer.has_let_go() && self.sequencer.is_idle() {
                    self.flush();
                    self.cut_off = Some((Farewell::Retry, None));
                }
            }
            (Input::Resident(answer), Charge::Own { annex, .. }) => {
                _ = answer.send(Ok((self.sequencer.resident(), annex.vault.clone())));
            }
            (Input::Resident(answer), Charge::Anothers(_)) => _ = answer.send(Err(Farewell::Retry)),
            (Input::Move(step), _) => step.take(&mut self.sequencer, self.id),
            (Input::Fed(feed), _) => {
                if !feed.is_some_and(|feed| self.sequencer.take_feed(*feed, now)) {
                    self.cut_off = Some((Farewell::Retry, None));
                }
            }
            (Input::FedDatagram(bytes), _) => self.sequencer.take_fed_datagram(bytes),
            (Input::Close(why, letting_go), _) => self.cut_off = Some((why, Some(letting_go))),
            (Input::Knock { .. } | Input::Vouch { .. }, Charge::Anothers(_)) => {}
        }
    }

    fn written(&mut self, written: Result<(Store, io::Result<()>), tokio::task::JoinError>) {
        let ((kept, result), now) =
            (written.expect("a write doesn't panic"), self.started.elapsed());
        let Charge::Own { store, annex } = &mut self.charge else { return };
        if store.insert(kept).is_deposed() {
            note!(
                Warn,
                self.id,
                "Another reflector has taken over the world {}, or NATS is out of reach.",
                self.id
            );
            self.cut_off = Some((Farewell::Retry, None));
        }
        self.server.stats.failed_writes.fetch_add(result.is_err().into(), Relaxed);
        self.sequencer.written(result.map_err(|error| error.to_string()), now);
        if let Some(needed) = self.sequencer.needed().filter(|it| it.since > self.cleared_since) {
            self.cleared_since = needed.since;
            let vault = annex.vault.clone();
            // From a task, so that a new thread for it inherits the side thread's priority.
            self.server.side.spawn(async { spawn_blocking(move || vault.clear(&needed)).await });
        }
    }

    fn flush(&mut self) {
        self.outlet.send(std::iter::from_fn(|| self.sequencer.poll_output()));
        let Charge::Own { store, annex } = &mut self.charge else { return };
        annex.vault.set_head(self.sequencer.last_entry());
        while let Some(device) = self.sequencer.poll_lowered() {
            annex.cut_off(device);
        }
        while let Some((to, word)) = self.sequencer.poll_word() {
            if let Some(knocker) = self.knockers.get(&to) {
                _ = knocker.send(word);
            }
        }
        if let Some(write) = self.sequencer.poll_write(self.started.elapsed())
            && let Some(mut store) = store.take()
        {
            let vault = annex.vault.clone();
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
