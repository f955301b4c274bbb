//! Hands an island to another reflector, its *heir*.
//!
//! The heir follows the journal while people carry on. Then this reflector stops ordering, saves that
//! it has let go, and only then tells the heir. Before that write, any failure leaves it in charge.
//! After it, the offer is repeated until the heir has taken it.

use tulgey_teatime::Role;
use tulgey_teatime::protocol::*;

use super::{ConnectionId, Output, Sequencer};
use crate::arrival::Resident;
use crate::feed::{Copy, Feed};
use crate::history::{Charge, Fate};
use crate::store::Write;

#[derive(Default)]
pub(super) struct Moving {
    /// A move that can still be given up, and whether the heir has caught up.
    begun: Option<(Order, bool)>,
    heir: Option<ConnectionId>,
    /// What is so, and is not yet on the disk.
    unsaved: Option<Charge>,
}

/// What a reflector has to do for a move.
#[derive(Clone, Debug, PartialEq)]
pub enum Errand {
    /// Connect to the heir, and have it follow.
    Offer {
        order: Order,
        is_final: bool,
    },
    SendAssets(Order),
}

impl Sequencer {
    fn charge(&self) -> &Charge {
        self.moving.unsaved.as_ref().unwrap_or(&self.history.fate.charge)
    }

    /// Whether it orders nothing, now or ever again.
    pub fn has_let_go(&self) -> bool {
        *self.charge() != Charge::Here
    }

    pub fn resident(&self) -> Resident {
        let fate = Fate { charge: self.charge().clone(), ..self.history.fate.clone() };
        Resident { fate, roster: self.roster.clone() }
    }

    pub fn errand(&self) -> Option<Errand> {
        match (self.charge(), &self.moving.begun) {
            (Charge::Here, Some((order, _))) => {
                Some(Errand::Offer { order: order.clone(), is_final: false })
            }
            (Charge::Leaving(order), _) => {
                Some(Errand::Offer { order: Order::clone(order), is_final: true })
            }
            (Charge::Sending(order), _) => Some(Errand::SendAssets(Order::clone(order))),
            (Charge::Here | Charge::Left(_), _) => None,
        }
    }

    pub(super) fn has_errand(&self) -> bool {
        self.moving.begun.is_some()
            || matches!(self.charge(), Charge::Leaving(_) | Charge::Sending(_))
    }

    /// What someone who may enter is told, if they can't.
    pub(super) fn forwarding(&self) -> Option<Farewell> {
        match self.charge() {
            Charge::Here => None,
            Charge::Leaving(_) => Some(Farewell::Retry),
            Charge::Sending(order) | Charge::Left(order) => Some(Farewell::Moved(order.to.clone())),
        }
    }

    pub(super) fn take_order(&mut self, from: ConnectionId, order: Order) {
        let is_theirs = order.by == self.guests[&from].sender.device() && order.is_signed();
        let hindrance = match &self.moving.begun {
            _ if !is_theirs || order.island != self.roster.island() => Hindrance::Forbidden,
            _ if self.role(from) < Role::Editor => Hindrance::Forbidden,
            Some((begun, _)) if begun.id == order.id => return,
            None if self.saving.trouble().is_none() => {
                return self.moving.begun = Some((order, false));
            }
            _ => Hindrance::Busy,
        };
        self.send(from, &Down::NotMoved(order.id, hindrance));
    }

    /// Another reflector is sent the island and all that follows, until it [disconnects](Self::disconnect).
    pub fn follow(&mut self, id: ConnectionId, is_heir: bool) {
        if !is_heir && (self.is_mirror || self.has_let_go() || self.is_shut()) {
            return self.close(id, self.forwarding().unwrap_or(Farewell::Retry));
        }
        self.followers.insert(id);
        self.feed(id, &Feed::Copy(Copy::of(&self.history, self.clock.time())));
        if is_heir {
            self.moving.heir = Some(id);
            self.tell_heir();
        }
    }

    /// It has the copy, and the assets that there were.
    pub fn heir_is_ready(&mut self) {
        self.moving.begun.iter_mut().for_each(|(_, is_ready)| *is_ready = true);
        self.settle();
    }

    /// It changes nothing once this reflector has let go.
    pub fn give_up_move(&mut self, why: Hindrance) {
        if let Some((order, _)) = self.moving.begun.take() {
            let theirs =
                self.guests.iter().filter(|(_, guest)| guest.seat.is_some() || guest.watching);
            let theirs = theirs.filter(|(_, guest)| guest.sender.device() == order.by);
            for id in theirs.map(|(id, _)| *id).collect::<Vec<_>>() {
                self.send(id, &Down::NotMoved(order.id, why.clone()));
            }
        }
    }

    pub fn heir_is_in_charge(&mut self) {
        if let Charge::Leaving(order) = self.charge().clone() {
            let moved = Farewell::Moved(order.to.clone());
            self.moving.unsaved = Some(Charge::Sending(order));
            self.close_all(&moved);
        }
    }

    pub fn heir_has_all(&mut self) {
        if let Charge::Sending(order) = self.charge().clone() {
            self.moving.unsaved = Some(Charge::Left(order));
        }
    }

    pub(super) fn let_go_if_due(&mut self) {
        let may = self.gathering.is_none() && !self.checkpoints.is_upgrading();
        let Some((order, _)) = self.moving.begun.clone().filter(|(_, is_ready)| *is_ready && may)
        else {
            return;
        };
        // Whoever asked may have been removed since.
        if self.roster.role_of_device(&order.by) < Some(Role::Editor) {
            return self.give_up_move(Hindrance::Forbidden);
        } else if self.saving.trouble().is_some() {
            return self.give_up_move(Hindrance::Busy);
        }
        (self.moving.begun, self.moving.unsaved) = (None, Some(Charge::Leaving(order.into())));
        // With nobody seated at its end, the heir waits for nobody's resends.
        self.guests.keys().copied().collect::<Vec<_>>().into_iter().for_each(|id| self.unseat(id));
        self.saving.hurry();
    }

    pub(super) fn fate_to_write(&self) -> Option<Write> {
        let charge = self.moving.unsaved.clone().filter(|_| self.is_saved())?;
        Some(Write::Fate(Fate { charge, ..self.history.fate.clone() }))
    }

    pub(super) fn fate_written(&mut self, fate: Fate) {
        self.moving.unsaved.take_if(|charge| *charge == fate.charge);
        self.history.fate = fate;
        self.tell_heir();
    }

    pub(super) fn is_fate_saved(&self) -> bool {
        self.moving.unsaved.is_none()
    }

    fn tell_heir(&mut self) {
        let heir = self.moving.heir.filter(|id| self.followers.contains(id));
        if let (Some(heir), Charge::Leaving(_)) = (heir, &self.history.fate.charge) {
            self.feed(heir, &Feed::Yours(self.clock.time()));
        }
    }

    fn feed(&mut self, to: ConnectionId, feed: &Feed) {
        self.outputs.push_back((to, Output::Frame(frame(feed))));
    }

    pub(super) fn feed_all(&mut self, feed: impl FnOnce() -> Feed) {
        if !self.followers.is_empty() {
            let bytes = frame(&feed());
            self.outputs
                .extend(self.followers.iter().map(|to| (*to, Output::Frame(bytes.clone()))));
        }
    }
}
