//! A replica's part in listing its island and answering knocks.

use std::time::Duration;

use super::{Event, Link, Replica, Wish};

use crate::knock::{DoorDown, DoorUp, KnockId, Notice, tidy_name};
use crate::trust::{Grant, Terms};
use crate::wire::Up;
use crate::{Model, Role};

#[derive(Default)]
pub(super) struct Listing {
    /// What the reflector has said on this connection. It says nothing of an unlisted island.
    heard: Option<String>,
    /// What has been asked for and not yet answered.
    wish: Option<DoorUp>,
}

impl<M: Model> Replica<M> {
    /// Lists the island under a name or unlists it, through any number of reconnections.
    pub fn list_as(&mut self, name: Option<String>) {
        self.listing.wish = Some(DoorUp::List(name));
        self.send_wish();
    }

    /// Whether the reflector has yet to answer [`Replica::list_as`].
    pub fn is_listing(&self) -> bool {
        self.listing.wish.is_some()
    }

    /// Lets a knocker in. Nothing happens if the knock is over or the role is above this device's.
    pub fn admit(&mut self, id: KnockId, role: Role) {
        self.admission(id, role).into_iter().for_each(|up| self.post(&Up::Door(up)));
    }

    pub fn decline(&mut self, id: KnockId) {
        if let Some(knock) = self.door.number_of(id) {
            self.post(&Up::Door(DoorUp::Decline(knock)));
        }
    }

    fn admission(&mut self, id: KnockId, role: Role) -> Option<DoorUp> {
        let access = self.access.as_ref().filter(|_| self.standing.role >= Some(role))?;
        let knock = self.door.number_of(id)?;
        let (device, consent) = self.door.consent(knock, &self.device)?;
        let grant = if access.roster.would_raise(&device, role) {
            let (key, wrapped) = access.keys.wrap_for(&device, &mut self.entropy)?;
            let terms = Terms::Admit { device, role, key, wrapped };
            Some(Box::new(Grant::sign(self.id, terms, &self.device)))
        } else {
            // An owner has set their role, so only an owner can raise it.
            if access.roster.role_of_device(&device) < Some(role) {
                _ = self.pursue(Wish::Assign(device, role), 0);
            }
            None
        };
        Some(DoorUp::Admit { knock, grant, consent })
    }

    pub(super) fn take_door(&mut self, down: DoorDown) {
        let reply = match down {
            DoorDown::Listing(name) => return self.take_listing(name),
            // With no island there are no events, and the knock would be a guess that nobody sees.
            DoorDown::Ring(..) if self.standing.role < Some(Role::Editor) => None,
            DoorDown::Ring(..) if self.island().is_none() => None,
            DoorDown::Ring(knock, ring) => self.door.ring(knock, ring, &mut self.entropy),
            DoorDown::Pledges(knock, pledges) => self.door.pledges(knock, pledges),
            DoorDown::Reveal { knock, nonce, shares } => {
                self.door.reveal(knock, nonce, &shares);
                None
            }
            DoorDown::Over(knock, end) => {
                self.door.end(knock, end);
                None
            }
        };
        self.pass_on_notices();
        if let Some(reply) = reply {
            self.post(&Up::Door(reply));
        }
    }

    fn take_listing(&mut self, name: Option<String>) {
        self.listing.heard = name.as_deref().map(tidy_name);
        if self.link == Link::Following {
            self.standing.listing.clone_from(&self.listing.heard);
            self.listing.wish.take_if(|wish| *wish == DoorUp::List(name));
        }
    }

    fn send_wish(&mut self) {
        if self.standing.role < Some(Role::Editor) {
            self.listing.wish = None;
        } else if let (Link::Following, Some(wish)) = (self.link, self.listing.wish.clone()) {
            self.post(&Up::Door(wish));
        }
    }

    pub(super) fn door_connected(&mut self) {
        self.standing.listing.clone_from(&self.listing.heard);
        self.send_wish();
    }

    pub(super) fn door_disconnected(&mut self) {
        self.listing.heard = None;
        self.door.end_all();
        self.pass_on_notices();
    }

    pub(super) fn tick_door(&mut self, now: Duration) {
        self.door.tick(now);
        self.pass_on_notices();
    }

    fn pass_on_notices(&mut self) {
        self.events.extend(self.door.take_notices().into_iter().map(|notice| match notice {
            Notice::Knock(knocker) => Event::Knock(knocker),
            Notice::Over(id, end) => Event::KnockOver(id, end),
        }));
    }
}
