//! A client that has entered a world, joined to a view of it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use tulgey_audio::{Ear, Equipment};
use tulgey_client::{Client, Device, Event, Invite, Island, IslandId, Options, SendError, Ticket};
use tulgey_view::{
    Frame, Mailbox, Operation, Post, Supplied, Supply, speech_datagram, speech_in, talker_of,
};
use tulgey_world::{File, Message, ObjectId, PersonId, Sense, Share, SpaceId, World};

use crate::background;
use crate::hosting::Tidings;
use crate::screens::Screens;
use crate::stock::Stock;

/// How long someone who quits waits for their last changes to be saved.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Visit {
    pub(crate) client: Arc<Client<World>>,
    pub(crate) stock: Arc<Stock>,
    pub(crate) screens: Arc<Screens>,
    pub(crate) is_watching: bool,
    pub(crate) tidings: Tidings,
    island: IslandId,
    listener: Listener,
    /// It is read for as long as something is being carried out of this world.
    errands: Arc<RwLock<()>>,
    /// The messages that only say where the person is and what they point at.
    passing: Arc<Mutex<Vec<Ticket>>>,
}

/// Where voices go, while the person is in this world or looks into it.
#[derive(Clone, Default)]
struct Listener(Arc<Mutex<Option<Ear>>>);

impl Listener {
    fn set(&self, ear: Option<Ear>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = ear;
    }

    fn hear(&self, event: &Event<World>) {
        if let Event::Presence { from, bytes, .. } = event
            && let Some(packet) = speech_in(bytes)
            && let Some(ear) = &*self.0.lock().unwrap_or_else(PoisonError::into_inner)
        {
            ear.hear(talker_of(PersonId::of(from)), packet);
        }
    }
}

impl Visit {
    /// Joins, and appears if there is a `name`. The mailbox is for a view.
    pub(crate) fn begin(
        invite: &Invite,
        device: &Device,
        name: Option<String>,
        options: Options,
        mut also: impl FnMut(Event<World>) + Send + 'static,
    ) -> Result<(Self, Mailbox)> {
        let (mut courier, mailbox) = tulgey_view::courier();
        let listener = Listener::default();
        let tidings = Tidings::default();
        let (its_listener, its_tidings) = (listener.clone(), tidings.clone());
        let client =
            Client::join(invite, device, options, move |island: &Island<World>, event| {
                its_listener.hear(&event);
                its_tidings.hear(island, &event);
                courier.hear(island, &event);
                also(event);
            })?;
        let client = Arc::new(client);
        let (stock, screens) = (Stock::new(client.assets()), Screens::new(&client));
        let (is_watching, island) = (options.watch, invite.island);
        let visit = Self {
            client,
            stock,
            screens,
            is_watching,
            tidings,
            island,
            listener,
            errands: Arc::default(),
            passing: Arc::default(),
        };
        name.map(|name| visit.appear(name)).transpose()?;
        Ok((visit, mailbox))
    }

    fn greet(&self, message: &Message) -> Result<(), SendError> {
        self.client.greet(message).map(|ticket| self.passing().push(ticket))
    }

    /// Those of them that are not saved yet.
    fn passing(&self) -> MutexGuard<'_, Vec<Ticket>> {
        let mut passing = self.passing.lock().unwrap_or_else(PoisonError::into_inner);
        let saved = self.client.standing().saved;
        passing.retain(|ticket| *ticket > saved);
        passing
    }

    /// How many changes and files are not on the reflector's disk.
    pub(crate) fn unsaved(&self) -> u64 {
        // In this order, one that is saved in between can only count as work.
        let all = self.client.unsaved();
        all.saturating_sub(self.passing().len() as u64)
    }

    pub(crate) fn appear(&self, name: String) -> Result<()> {
        match self.greet(&Message::Enter { space: SpaceId::HOME, name }) {
            Ok(()) | Err(SendError::Watching) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Voices pass straight between the network and the devices, however slow the frames are.
    pub(crate) fn talk_through(&self, equipment: &Equipment) {
        let client = self.client.clone();
        equipment.speak_into(move |packet| client.present(speech_datagram(packet)));
        self.listen_through(equipment);
    }

    pub(crate) fn listen_through(&self, equipment: &Equipment) {
        self.listener.set(Some(equipment.ear()));
    }

    pub(crate) fn turn_deaf(&self) {
        self.listener.set(None);
    }

    /// The person has gone to another world, and may still look back into this one.
    pub(crate) fn turn_away(&self) {
        self.screens.stop_all();
        _ = self.greet(&Message::Leave);
    }

    pub(crate) fn island(&self) -> IslandId {
        self.island
    }

    /// The visit isn't ended while this is held, unless the person quits.
    pub(crate) fn keep_open(&self) -> RwLockReadGuard<'_, ()> {
        self.errands.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for as long as it takes.
    pub(crate) fn leave_when_done(&self) {
        drop(self.errands.write());
        _ = self.client.leave(if self.unsaved() > 0 { Duration::MAX } else { Duration::ZERO });
    }

    pub(crate) fn me(&self) -> PersonId {
        PersonId::of(&self.client.sender())
    }

    /// The space that this person is in.
    pub(crate) fn space(&self) -> Result<SpaceId> {
        let me = self.me();
        let space = self.client.read(move |it| it.model().people().get(&me).map(|me| me.space))?;
        Ok(space.unwrap_or(SpaceId::HOME))
    }

    /// Fails once the reflector has ended the visit for good.
    pub(crate) fn check(&self) -> Result<()> {
        self.client.ended().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Quitting is no failure even if the reflector is away, but what that costs is said.
    pub(crate) fn end(&self) {
        let began = Instant::now();
        while self.errands.try_write().is_err() && began.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(20));
        }
        let has_work = self.unsaved() > 0;
        if self.client.ended().is_none()
            && let Err(error) = self.client.leave(if has_work { PATIENCE } else { Duration::ZERO })
            && has_work
        {
            log::warn!("{error}");
        }
    }
}

impl Post for Visit {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        let is_passing = matches!(
            message,
            Message::Hover { .. }
                | Message::Go { .. }
                | Message::Aim { .. }
                | Message::StillHolding
                | Message::Sense { sense: Sense::Hover | Sense::Near | Sense::Step, .. }
        );
        let sent = self.client.send(message);
        sent.iter().filter(|_| is_passing).for_each(|ticket| self.passing().push(*ticket));
        sent.map_err(|error| match error {
            SendError::Watching if self.is_watching => "You are still on your way in.".into(),
            error => error.to_string(),
        })
    }

    fn present(&self, bytes: &[u8]) {
        self.client.present_copy(bytes);
    }

    fn invite(&self) -> Invite {
        self.client.invite()
    }
}

impl Supply for Visit {
    fn file(&self, file: &File, looks: f32) -> Supplied {
        self.stock.ask(file, looks)
    }

    fn is_sending(&self) -> bool {
        self.client.assets().unsaved() > 0
    }

    fn later(&self, work: Box<dyn FnOnce() + Send>) {
        background::spawn(work);
    }

    fn screen(&self, window: ObjectId, share: &Share) -> Option<Frame> {
        self.screens.frame(window, share)
    }

    fn operate(&self, window: ObjectId, operation: Operation) {
        self.screens.operate(window, operation);
    }
}
