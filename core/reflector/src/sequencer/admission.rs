//! Letting connections in, seating them, and bringing them up to date.

use std::collections::VecDeque;
use std::time::Duration;

use tulgey_teatime::protocol::*;
use tulgey_teatime::{Role, Sender};

use super::{ConnectionId, Guest, Output, Sequencer, Stage};

/// Of one island, those who watch included.
const MAX_CONNECTIONS: usize = 4096;
/// So that a full world can still be put in order.
const SEATS_FOR_OWNERS: usize = 4;
const SEATS_FOR_A_VISITOR: usize = 16;

impl Sequencer {
    /// A new connection's first frame. `binding` is the secret that only its two ends know.
    pub fn connect(&mut self, id: ConnectionId, hello: &Hello, binding: &Binding, now: Duration) {
        self.advance(now);
        match self.greet(hello, binding) {
            Ok(guest) => {
                self.guests.insert(id, guest);
                self.send(id, &Down::Roster(self.roster.grants().to_vec()));
            }
            Err(farewell) => self.close(id, farewell),
        }
    }

    /// The role of a sender that is connected.
    pub fn role_of(&self, sender: Sender) -> Option<Role> {
        let here = self.guests.iter().find(|(_, guest)| guest.sender == sender);
        here.map(|(id, _)| self.role(*id))
    }

    pub(super) fn greet(&self, hello: &Hello, binding: &Binding) -> Result<Guest, Farewell> {
        if self.is_shut() {
            return Err(Farewell::Retry);
        }
        let sender = hello.sender(binding).ok_or(Farewell::NotInvited)?;
        let invite = hello.invite.proven(binding);
        let lapse_of = |key| self.roster.lapse_of(&key, self.date_ms);
        let lapse = invite.and_then(lapse_of);
        let offered =
            invite.filter(|_| lapse.is_none()).and_then(|it| self.roster.role_of_invite(&it));
        let welcome = offered.is_some_and(|role| self.roster.would_raise(&sender.device(), role));
        if !welcome && self.roster.role_of_device(&sender.device()).is_none() {
            let lapse = lapse_of(sender.device()).or(lapse);
            return Err(lapse.map_or(Farewell::NotInvited, Farewell::Ended));
        } else if let Some(farewell) = self.forwarding() {
            return Err(farewell);
        } else if hello.simulation.model != self.simulation.model
            // An older program may not be able to read the roster.
            || hello.simulation.version < self.simulation.version
        {
            return Err(Farewell::OtherSimulation(self.simulation.clone()));
        } else if self.guests.len() >= MAX_CONNECTIONS
            && self.roster.role_of_device(&sender.device()) != Some(Role::Owner)
        {
            return Err(Farewell::Full);
        }
        Ok(Guest {
            sender,
            invite,
            version: hello.simulation.version,
            watching: hello.watching,
            is_audience: self.roster.role_of_device(&sender.device()).is_none()
                && invite.is_some_and(|it| self.roster.is_for_an_audience(&it)),
            batched: 0,
            stage: Stage::Greeted { grants: self.roster.grants().len() },
            seat: None,
            heard: self.now,
            pace: SLOWEST_BEAT,
            last_beat: self.now,
            counter: Counter::default(),
            unsaved: VecDeque::new(),
            is_held_back: false,
        })
    }

    pub(super) fn enter(
        &mut self,
        id: ConnectionId,
        grants_sent: usize,
        admit: Option<Box<Grant>>,
        resume: Option<Position>,
        saved: Counter,
    ) -> Result<(), Farewell> {
        let Guest { sender, version, watching, is_audience, .. } = self.guests[&id];
        // A client gives up on a dead connection long before its timeout does.
        let same =
            self.guests.iter().filter(|(other, guest)| **other != id && guest.sender == sender);
        for other in same.map(|(other, _)| *other).collect::<Vec<_>>() {
            if other > id {
                return Err(Farewell::Retry);
            }
            self.close(other, Farewell::Retry);
        }
        // An upgrade's marker stays the journal's last entry until the upgrade is over.
        if self.checkpoints.is_upgrading() {
            return Err(Farewell::Retry);
        } else if let Some(grant) = admit.filter(|_| !self.is_mirror) {
            self.admit(id, grant)?;
        }
        let role = self.roster.role_of_device(&sender.device());
        let role = role.or(is_audience.then_some(Role::Viewer)).ok_or(Farewell::Retry)?;
        let stage = self.stage_for(role, version, watching)?;
        if !watching && role > Role::Viewer && !self.has_seat_for(id) {
            return Err(Farewell::Full);
        }

        if stage == Stage::Upgrading {
            self.place_upgrade_marker(id);
        } else {
            self.seat(id);
            if !is_audience {
                self.await_resends(sender);
            }
            if !watching && role >= Role::Editor && self.history.newest().provisional {
                self.checkpoints.want();
            }
        }
        let resume = resume.filter(|position| {
            stage == Stage::Following && self.history.continues(position, role, self.clock.time())
        });
        if let Some(name) = self.history.listing.clone() {
            self.send(id, &Down::Door(DoorDown::Listing(Some(name))));
        }
        self.start(id, resume.map(|position| position.seq), None, grants_sent)?;
        let (head, accepted) = (self.ledger.seq, self.ledger.counter(sender.id()));
        let guest = self.guests.get_mut(&id).ok_or(Farewell::Retry)?;
        (guest.stage, guest.heard) = (stage, self.now);
        // A journal that was put back from a backup lacks messages that the client has let go of.
        guest.counter = accepted.max(saved);
        guest.unsaved.push_back((head, accepted));
        if !self.fleet.is_empty() {
            self.send(id, &Down::Fleet(self.fleet.clone()));
        }
        if let Some(trouble) = self.saving.trouble().cloned() {
            self.send(id, &Down::Trouble(Some(trouble)));
        }
        self.report_saved();
        Ok(())
    }

    /// People on different simulation versions never share a live island. A look inside must not
    /// lock the others out, so one who only watches upgrades nothing.
    fn stage_for(&self, role: Role, version: u32, watching: bool) -> Result<Stage, Farewell> {
        let stored = self.history.checkpoint_for(role, None).ok_or(Farewell::Unreadable)?;
        if version == self.simulation.version && version == stored.simulation.version {
            Ok(Stage::Following)
        } else if version >= self.simulation.version
            && role >= Role::Editor
            && !watching
            && self.ledger.seats.is_empty()
        {
            // The older version's last checkpoint, or its resends, may still be on their way.
            if self.checkpoints.is_busy() || self.gathering.is_some() {
                Err(Farewell::Retry)
            } else {
                Ok(Stage::Upgrading)
            }
        } else {
            Err(Farewell::OtherSimulation(self.simulation.clone()))
        }
    }

    pub(super) fn reload(&mut self, id: ConnectionId, unreadable: Option<Seq>) {
        if self.guests[&id].stage == Stage::Following && self.role(id) > Role::Viewer {
            self.withdraw_votes(id);
            self.polls.reloaded(id);
            if unreadable.is_some() {
                self.checkpoints.want();
            }
        }
        if let Err(farewell) = self.start(id, None, unreadable, self.roster.grants().len()) {
            self.close(id, farewell);
        }
    }

    /// Sends a place to start from, and the journal after it.
    fn start(
        &mut self,
        id: ConnectionId,
        resume: Option<Seq>,
        unreadable: Option<Seq>,
        grants_sent: usize,
    ) -> Result<(), Farewell> {
        self.send_ahead_of_batch(id);
        let guest = &self.guests[&id];
        let (after, from) = match resume {
            Some(seq) => (seq, Source::Resume),
            None => {
                let kept = self.history.checkpoint_for(self.role(id), unreadable);
                let kept = kept.ok_or(Farewell::Unreadable)?;
                let Checkpoint { at, snapshot, document } = kept.checkpoint.clone();
                if self.checkpoints.is_upgrade_by(id) {
                    (at, Source::Document(at, document))
                } else if kept.simulation.version == guest.version {
                    (at, Source::Snapshot(at, snapshot))
                } else {
                    return Err(Farewell::Unreadable);
                }
            }
        };
        let accepted = self.ledger.counter(guest.sender.id());
        let grants = self.roster.grants()[grants_sent..].to_vec();
        self.send(id, &Down::Start { from, head: self.head(), accepted, grants });
        let mut journal = Vec::new();
        for entry in self.history.after(after) {
            journal.extend_from_slice(&frame(&Down::Entry(entry.clone())));
        }
        if !journal.is_empty() {
            self.outputs.push_back((id, Output::Frame(journal.into())));
        }
        Ok(())
    }

    fn has_seat_for(&self, id: ConnectionId) -> bool {
        let (role, device) = (self.role(id), self.guests[&id].sender.device());
        let theirs = || self.ledger.seats.values().filter(|it| it.device() == device).count();
        let spare = if role == Role::Owner { SEATS_FOR_OWNERS } else { 0 };
        role > Role::Viewer
            && !self.has_let_go()
            && self.ledger.seats.len() < self.limits.max_people as usize + spare
            && self.has_room_for(role)
            && (role > Role::Visitor || theirs() < SEATS_FOR_A_VISITOR)
    }

    /// Seats a guest that takes part and has no seat.
    pub(super) fn seat(&mut self, id: ConnectionId) {
        let wants =
            self.guests.get(&id).is_some_and(|guest| guest.seat.is_none() && !guest.watching);
        if wants
            && self.has_seat_for(id)
            && let Some(guest) = self.guests.get_mut(&id)
        {
            let (seat, sender) = (self.next_seat, guest.sender);
            guest.seat = Some(seat);
            self.next_seat.0 = seat.0.wrapping_add(1);
            self.append(Happening::Arrive { seat, sender });
        }
    }

    pub(super) fn unseat(&mut self, id: ConnectionId) {
        if let Some(seat) = self.guests.get_mut(&id).and_then(|guest| guest.seat.take()) {
            self.withdraw_votes(id);
            self.append(Happening::Depart { seat });
        }
    }
}
