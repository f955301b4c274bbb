//! A replica's part in taking its island to another reflector.

use super::{Link, Replica};
use crate::moving::{Hindrance, MoveId, Order, Salvage};
use crate::wire::{Simulation, Up};
use crate::{DocumentError, Model, checkpoint};

pub(super) enum Moving {
    No,
    /// It is asked for again on each connection, as a reflector forgets one that it hasn't finished.
    Asked(Box<Order>),
    Hindered(Hindrance),
}

impl<M: Model> Replica<M> {
    /// With none, it stops asking.
    pub fn ask_to_move(&mut self, order: Option<Order>) {
        self.moving = order.map_or(Moving::No, |order| Moving::Asked(order.into()));
        self.send_order();
    }

    pub fn take_hindrance(&mut self) -> Option<Hindrance> {
        let Moving::Hindered(hindrance) = &self.moving else { return None };
        let hindrance = hindrance.clone();
        self.moving = Moving::No;
        Some(hindrance)
    }

    /// Call it before connecting to another reflector than the last.
    pub fn moved(&mut self) {
        self.standing.moves += 1;
        self.moving = Moving::No;
        self.fleet.clear();
    }

    /// The addresses of reflectors that would carry on for this one.
    pub fn fleet(&self) -> &[String] {
        &self.fleet
    }

    /// Nothing, unless the island is live.
    pub fn salvage(&mut self) -> Option<Result<Salvage, DocumentError>> {
        let (run, access) =
            (self.run.as_ref().filter(|_| self.shown.is_none())?, self.access.as_ref()?);
        let checkpoint = checkpoint::pack(&run.island, &access.keys, &mut self.entropy);
        Some(checkpoint.map(|checkpoint| Salvage {
            simulation: Simulation::of::<M>(),
            ledger: run.island.ledger.clone(),
            now: run.island.now(),
            grants: access.roster.grants().to_vec(),
            listing: self.standing.listing.clone(),
            checkpoint,
        }))
    }

    pub(super) fn send_order(&mut self) {
        if let (Link::Following, Moving::Asked(order)) = (self.link, &self.moving) {
            self.post(&Up::Move(order.clone()));
        }
    }

    pub(super) fn not_moved(&mut self, id: MoveId, hindrance: Hindrance) {
        if matches!(&self.moving, Moving::Asked(order) if order.id == id) {
            self.moving = Moving::Hindered(hindrance);
        }
    }
}
