//! The handle to a running replica.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use tulgey_teatime::protocol::{Attitude, Entropy, Replica, encode, encode_into};
use tulgey_teatime::{Event, Invite, Island, Model, SendError, Sender, Standing, Ticket, Time};

use crate::driver::{self, Driver};
use crate::shared::{Command, Reader, Shared, State};
use crate::side::{Caller, Side};
use crate::{Assets, Casts, Device, Error, random};

/// How long a client that is dropped waits for its last messages to be saved.
const PATIENCE_ON_DROP: Duration = Duration::from_secs(3);
/// An invite that is kept again after every move grows no longer than this.
const MAX_KEPT_ADDRESSES: usize = 4;

/// How to join. The default takes part.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Only watches: sends nothing, and doesn't keep island time running.
    pub watch: bool,
    /// Also runs every message and future on a copy that is restored from a snapshot, and stops
    /// with an error if the two differ. It is slow, and meant for testing a model.
    pub self_check: bool,
}

impl Options {
    /// The options for only watching.
    pub fn watching() -> Self {
        Self { watch: true, ..Self::default() }
    }
}

/// How the connection that carries messages and presence is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkFigures {
    /// To the reflector and back, smoothed.
    pub round_trip: Duration,
    /// In UDP payloads, since it was last connected.
    pub bytes_sent: u64,
    /// The same.
    pub bytes_received: u64,
}

/// A replica of one island, running on its own thread. Dropping it leaves the island.
///
/// [`send`](Self::send), [`present`](Self::present) and [`standing`](Self::standing) never wait for
/// the network or the simulation. The methods that do wait must not be called from the event
/// callback, which runs on the thread that they wait for.
pub struct Client<M: Model> {
    pub(crate) shared: Arc<Shared<M>>,
    invite: Invite,
    sender: Sender,
    assets: Assets,
    casts: Casts,
    pub(crate) side: Arc<Side>,
    /// It also keeps an ephemeral device's cache.
    pub(crate) device: Device,
}

impl<M: Model> Client<M> {
    /// Connects, and returns once the island is live. It gives up within ten seconds if it can't
    /// reach the reflector, but rides out all later disconnections.
    pub fn join(
        invite: &Invite,
        device: &Device,
        options: Options,
        on_event: impl FnMut(&Island<M>, Event<M>) + Send + 'static,
    ) -> Result<Self, Error> {
        let attitude = if options.watch { Attitude::Watch } else { Attitude::TakePart };
        let mut replica =
            Replica::new(invite, device.key.clone(), attitude, Entropy::new(random()));
        if options.self_check {
            replica.check_self();
        }
        let (commands, queued) = tokio::sync::mpsc::unbounded_channel();
        let (shared, sender) = (Arc::new(Shared::new(commands)), replica.sender());
        let island = invite.island;
        let side = Arc::new(Side::new(Caller { island, device: device.key.clone(), sender }));
        let told = shared.clone();
        let assets = Assets::new(side.clone(), device.cache.unowned(), move |uploads| {
            told.update(|state| state.uploads = uploads);
            _ = told.commands.send(Command::Uploads);
        });
        let reach = invite.reach.clone();
        let driver = Driver::new(replica, reach, shared.clone(), side.clone(), Box::new(on_event));
        driver::spawn(driver, queued, assets.clone())?;
        shared.wait_for(|state| state.joined)?;
        let (invite, casts) = (invite.clone(), Casts::new(side.clone()));
        let client = Self { shared, invite, sender, assets, casts, side, device: device.clone() };
        client.assets.resume(|| client.read(|island| island.model().assets()))?;
        Ok(client)
    }

    /// The island's assets.
    pub fn assets(&self) -> Assets {
        self.assets.clone()
    }

    /// The island's casts.
    pub fn casts(&self) -> Casts {
        self.casts.clone()
    }

    /// Who this client is to the model.
    pub fn sender(&self) -> Sender {
        self.sender
    }

    /// The invite that this client joined by. If its reflector has been found at another address,
    /// that address comes first, and if the island has moved it leads there. So this is the one to keep.
    pub fn invite(&self) -> Invite {
        let mut invite = self.invite.clone();
        let state = self.shared.state();
        invite.reach = state.reach.clone().unwrap_or(invite.reach);
        if let Some(address) = state.moved_to.clone() {
            let most = MAX_KEPT_ADDRESSES.max(invite.reach.addresses.len());
            invite.reach.addresses.insert(0, address);
            invite.reach.addresses.truncate(most);
        }
        invite
    }

    /// Queues a message, to be executed exactly once by every replica. Its [`Event::Outcome`]
    /// follows when this one has done so.
    pub fn send(&self, message: &M::Message) -> Result<Ticket, SendError> {
        self.shared.send(encode_into(message, self.shared.buffer()))
    }

    /// Sends a message now, and again whenever this client comes back after it has departed.
    pub fn greet(&self, message: &M::Message) -> Result<Ticket, SendError> {
        self.shared.state().greeting = Some(encode(message));
        self.send(message)
    }

    /// Sends up to 1,050 bytes to everyone else as [`Event::Presence`], quickly and with no promise
    /// that they arrive. Anything longer is dropped.
    pub fn present(&self, bytes: Vec<u8>) {
        _ = self.shared.commands.send(Command::Present(bytes));
    }

    /// The same from a slice. Like [`send`](Self::send), it allocates nothing once it is under way.
    pub fn present_copy(&self, bytes: &[u8]) {
        let mut buffer = self.shared.buffer();
        buffer.extend_from_slice(bytes);
        self.present(buffer);
    }

    /// As of at most a quarter of a second ago.
    pub fn link_figures(&self) -> LinkFigures {
        self.shared.state().link
    }

    /// How this client stands with the reflector.
    pub fn standing(&self) -> Standing {
        self.shared.state().standing.clone()
    }

    /// How many of this client's messages and assets are not yet on the reflector's disk.
    pub fn unsaved(&self) -> u64 {
        let state = self.shared.state();
        state.unsaved() + state.uploads.unsaved
    }

    /// Why the client has stopped, if it has.
    pub fn ended(&self) -> Option<Error> {
        self.shared.state().ended.clone()
    }

    /// Looks at the island as it is now.
    pub fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Island<M>) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(Command::Read, look)
    }

    /// Waits for an island time that is still to come, and looks at the island exactly then: after
    /// all futures due by that time, and before any message stamped with it.
    pub fn read_at<T: Send + 'static>(
        &self,
        time: Time,
        look: impl FnOnce(&Island<M>) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.ask(|reader| Command::ReadAt(time, reader), look)
    }

    fn ask<T: Send + 'static>(
        &self,
        command: impl FnOnce(Reader<M>) -> Command<M>,
        look: impl FnOnce(&Island<M>) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (answer, answered) = mpsc::channel();
        let reader: Reader<M> = Box::new(move |island| _ = answer.send(island.map(look)));
        _ = self.shared.commands.send(command(reader));
        match answered.recv() {
            Ok(answer) => answer.ok_or(Error::TimePassed),
            Err(_) => self.shared.wait_for(|_| false).and(Err(Error::Stopped)),
        }
    }

    /// Waits until all that was sent has been executed here. What this device had on its way as it
    /// was made a viewer is not waited for: that stays queued until it may send again.
    pub fn settle(&self) -> Result<(), Error> {
        let sent = self.shared.state().sent;
        self.shared.wait_for(|state| state.executed >= sent || state.watching)
    }

    /// Waits until all that was sent has been executed here and is on the reflector's disk, as
    /// are the assets that were added.
    pub fn sync(&self) -> Result<(), Error> {
        let sent = self.shared.state().sent;
        let is_done = |state: &State| state.executed >= sent && state.standing.saved >= sent;
        self.shared.wait_for(|state| is_done(state) || state.watching)?;
        if !is_done(&self.shared.state()) {
            return Err(Error::Send(SendError::Watching));
        }
        self.assets.saved().map_err(|error| self.ended().unwrap_or(error))
    }

    /// Leaves the island, having waited up to `patience` for the last messages and assets to be
    /// saved.
    pub fn leave(&self, patience: Duration) -> Result<(), Error> {
        _ = self.shared.commands.send(Command::Leave(patience));
        self.shared.wait_for(|state| state.ended.is_some())?;
        Some(self.unsaved())
            .filter(|count| *count > 0)
            .map_or(Ok(()), |count| Err(Error::Unsaved(count)))
    }
}

impl<M: Model> Drop for Client<M> {
    fn drop(&mut self) {
        if self.ended().is_none()
            && let Err(error) = self.leave(PATIENCE_ON_DROP)
        {
            log::warn!("{error}");
        }
    }
}
