//! A client that has entered a world, joined to a view of it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tulgey_audio::{Ear, Equipment};
use tulgey_client::{Client, Device, Event, Invite, Island, Options, SendError, Ticket};
use tulgey_view::{
    Frame, Mailbox, Operation, Post, Supplied, Supply, speech_datagram, speech_in, talker_of,
};
use tulgey_world::{File, Message, ObjectId, PersonId, Share, SpaceId, World};

use crate::background;
use crate::screens::Screens;
use crate::stock::Stock;

/// How long someone who quits waits for their last changes to be saved.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Visit {
    pub(crate) client: Arc<Client<World>>,
    pub(crate) stock: Arc<Stock>,
    pub(crate) screens: Arc<Screens>,
    listener: Listener,
}

/// Where voices go, while this is the world that the person is in.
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
    /// Joins, and appears under `name`. The mailbox is for a view.
    pub(crate) fn begin(
        invite: &Invite,
        device: &Device,
        name: String,
        options: Options,
        mut also: impl FnMut(Event<World>) + Send + 'static,
    ) -> Result<(Self, Mailbox)> {
        let (mut courier, mailbox) = tulgey_view::courier();
        let listener = Listener::default();
        let its_listener = listener.clone();
        let client =
            Client::join(invite, device, options, move |island: &Island<World>, event| {
                its_listener.hear(&event);
                courier.hear(island, &event);
                also(event);
            })?;
        let client = Arc::new(client);
        let (stock, screens) = (Stock::new(client.assets()), Screens::new(&client));
        let visit = Self { client, stock, screens, listener };
        visit.appear(name)?;
        Ok((visit, mailbox))
    }

    pub(crate) fn appear(&self, name: String) -> Result<()> {
        match self.client.greet(&Message::Enter { space: SpaceId::HOME, name }) {
            Ok(_) | Err(SendError::Watching) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Voices pass straight between the network and the devices, however slow the frames are.
    pub(crate) fn talk_through(&self, equipment: &Equipment) {
        let client = self.client.clone();
        equipment.speak_into(move |packet| client.present(speech_datagram(packet)));
        self.listener.set(Some(equipment.ear()));
    }

    /// The person has gone to another world.
    pub(crate) fn turn_away(&self) {
        self.screens.stop_all();
        self.listener.set(None);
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
        if self.client.ended().is_none()
            && let Err(error) = self.client.leave(PATIENCE)
        {
            log::warn!("{error}");
        }
    }
}

impl Post for Visit {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        self.client.send(message).map_err(|error| error.to_string())
    }

    fn present(&self, bytes: Vec<u8>) {
        self.client.present(bytes);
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
