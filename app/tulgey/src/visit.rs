//! A client that has entered a world, joined to a view of it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use tulgey_audio::{Ear, Equipment};
use tulgey_client::{Client, Device, Event, Invite, Island, Options, SendError, Ticket};
use tulgey_view::{Mailbox, Post, speech_datagram, speech_in, talker_of};
use tulgey_world::{Message, PersonId, SpaceId, World};

/// How long someone who quits waits for their last changes to be saved.
const PATIENCE: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub(crate) struct Visit(pub(crate) Arc<Client<World>>, Listener);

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
        let visit = Self(Arc::new(client), listener);
        visit.appear(name)?;
        Ok((visit, mailbox))
    }

    pub(crate) fn appear(&self, name: String) -> Result<()> {
        match self.0.greet(&Message::Enter { space: SpaceId::HOME, name }) {
            Ok(_) | Err(SendError::Watching) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Voices pass straight between the network and the devices, however slow the frames are.
    pub(crate) fn talk_through(&self, equipment: &Equipment) {
        let client = self.0.clone();
        equipment.speak_into(move |packet| client.present(speech_datagram(packet)));
        self.1.set(Some(equipment.ear()));
    }

    pub(crate) fn stop_listening(&self) {
        self.1.set(None);
    }

    pub(crate) fn me(&self) -> PersonId {
        PersonId::of(&self.0.sender())
    }

    /// Fails once the reflector has ended the visit for good.
    pub(crate) fn check(&self) -> Result<()> {
        self.0.ended().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Quitting is no failure even if the reflector is away, but what that costs is said.
    pub(crate) fn end(&self) {
        if self.0.ended().is_none()
            && let Err(error) = self.0.leave(PATIENCE)
        {
            log::warn!("{error}");
        }
    }
}

impl Post for Visit {
    fn send(&self, message: &Message) -> Result<Ticket, String> {
        self.0.send(message).map_err(|error| error.to_string())
    }

    fn present(&self, bytes: Vec<u8>) {
        self.0.present(bytes);
    }
}
