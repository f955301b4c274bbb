//! What a client's handle and its thread both see. No lock here is held while either does work.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc;
use tulgey_teatime::protocol::{
    Counter, Hindrance, MAX_DATAGRAM_BYTES, MAX_MESSAGE_BYTES, Order, Reach, Salvage, Wish,
};
use tulgey_teatime::{
    DocumentError, Island, KnockId, Knocker, Model, Role, SendError, Standing, Ticket, Time,
};

use crate::assets::Uploads;
use crate::people::Answer;
use crate::{Error, LinkFigures, lock};

/// Messages wait in memory until they are saved, up to these limits.
const MAX_UNSAVED: usize = 200_000;
const MAX_UNSAVED_BYTES: usize = 64 << 20;
/// So many buffers of this size are used again.
const SPARE: (usize, usize) = (16, MAX_DATAGRAM_BYTES);

pub(crate) type Reader<M> = Box<dyn FnOnce(Option<&Island<M>>) + Send>;

pub(crate) enum Command<M: Model> {
    Send(Vec<u8>),
    Present(Vec<u8>),
    Read(Reader<M>),
    /// The reader is given nothing if the time has passed.
    ReadAt(Time, Reader<M>),
    List(Option<String>),
    Admit(KnockId, Role),
    Decline(KnockId),
    Wish(Wish, std::sync::mpsc::Sender<Answer>),
    Move(Option<Order>),
    Salvage(std::sync::mpsc::Sender<Option<Result<Salvage, DocumentError>>>),
    /// Connects there from now on.
    Redirect(Reach),
    /// The state's uploads have changed.
    Uploads,
    Leave(Duration),
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) standing: Standing,
    pub(crate) watching: bool,
    /// How many the journal is known to have.
    pub(crate) grants: usize,
    /// Whether the island has been live.
    pub(crate) joined: bool,
    pub(crate) ended: Option<Error>,
    pub(crate) greeting: Option<Vec<u8>>,
    /// Where the reflector last answered, if that is none of the invite's addresses.
    pub(crate) moved_to: Option<String>,
    /// The reflector that the island has moved to.
    pub(crate) reach: Option<Reach>,
    /// Why the move that this client has asked for has failed.
    pub(crate) hindrance: Option<Hindrance>,
    pub(crate) knockers: BTreeMap<KnockId, Knocker>,
    pub(crate) sent: Ticket,
    /// The last message that this replica has executed.
    pub(crate) executed: Ticket,
    pub(crate) uploads: Uploads,
    pub(crate) link: LinkFigures,
    spare: Vec<Vec<u8>>,
    unsaved_sizes: VecDeque<usize>,
    unsaved_bytes: usize,
}

impl State {
    pub(crate) fn unsaved(&self) -> u64 {
        self.sent.number().saturating_sub(self.standing.saved.number())
    }
}

pub(crate) struct Shared<M: Model> {
    state: Mutex<State>,
    changed: Condvar,
    pub(crate) commands: mpsc::UnboundedSender<Command<M>>,
}

impl<M: Model> Shared<M> {
    pub(crate) fn new(commands: mpsc::UnboundedSender<Command<M>>) -> Self {
        Self { state: Mutex::default(), changed: Condvar::new(), commands }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        while state.unsaved_sizes.len() as u64 > state.unsaved() {
            state.unsaved_bytes -= state.unsaved_sizes.pop_front().unwrap_or_default();
        }
        self.changed.notify_all();
    }

    pub(crate) fn wait_for(&self, done: impl Fn(&State) -> bool) -> Result<(), Error> {
        let waiting = |state: &mut State| !done(state) && state.ended.is_none();
        let state =
            self.changed.wait_while(self.state(), waiting).unwrap_or_else(PoisonError::into_inner);
        state.ended.clone().filter(|_| !done(&state)).map_or(Ok(()), Err)
    }

    pub(crate) fn wait_at_most(&self, patience: Duration, done: impl Fn(&State) -> bool) {
        drop(self.changed.wait_timeout_while(self.state(), patience, |state| !done(state)));
    }

    /// An empty one, for a message or for presence.
    pub(crate) fn buffer(&self) -> Vec<u8> {
        self.state().spare.pop().unwrap_or_else(|| Vec::with_capacity(SPARE.1))
    }

    pub(crate) fn give_back(&self, mut buffer: Vec<u8>) {
        let spare = &mut self.state().spare;
        buffer.clear();
        spare.extend((spare.len() < SPARE.0 && buffer.capacity() == SPARE.1).then_some(buffer));
    }

    /// Numbers a message and queues it under one lock, so that the replica gives it that number.
    pub(crate) fn send(&self, message: Vec<u8>) -> Result<Ticket, SendError> {
        let (mut state, size) = (self.state(), message.len());
        if state.watching {
            return Err(SendError::Watching);
        } else if size > MAX_MESSAGE_BYTES {
            return Err(SendError::TooLarge);
        } else if state.unsaved_sizes.len() >= MAX_UNSAVED
            || state.unsaved_bytes + size > MAX_UNSAVED_BYTES
        {
            return Err(SendError::Backlog);
        }
        self.commands.send(Command::Send(message)).map_err(|_| SendError::Stopped)?;
        state.unsaved_sizes.push_back(size);
        state.unsaved_bytes += size;
        state.sent = Ticket(Counter(state.sent.number() + 1));
        Ok(state.sent)
    }
}
