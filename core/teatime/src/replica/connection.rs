//! A replica's side of a connection: getting in, and taking what the reflector sends.

use super::{Access, Attitude, Event, Failure, Lane, Link, Replica, Run, Stage};
use crate::ids::{Counter, Seq};
use crate::journal::{Entry, Happening};
use crate::trust::{Grant, GrantError, KeyNumber, Keyring, Purpose, Roster, Terms};
use crate::wire::*;
use crate::{Island, Model, Role, Ticket, checkpoint};

/// So many of a fleet's addresses are tried at once.
const MAX_FLEET: usize = 8;

impl Failure {
    pub(crate) fn dishonest(deed: impl std::fmt::Display) -> Self {
        Self(format!("The reflector {deed}, so it is faulty or can't be trusted."))
    }

    fn locked_out() -> Self {
        Self("You have no key to this world, so ask for a new invite.".into())
    }
}

impl From<GrantError> for Failure {
    fn from(error: GrantError) -> Self {
        Self::dishonest(format_args!("sent a role that is not valid ({error})"))
    }
}

impl<M: Model> Replica<M> {
    pub fn connected(&mut self, binding: &Binding) {
        self.disconnected();
        self.link = Link::AwaitingRoster;
        let hello = Hello {
            simulation: Simulation::of::<M>(),
            island: self.id,
            device: Proof::new(&self.device, binding),
            run: self.sender.run,
            invite: Proof::new(&self.invite, binding),
            watching: self.attitude == Attitude::Watch,
        };
        self.transmits.push_back((Lane::Ordered, frame(&Request::Join(Box::new(hello)))));
    }

    /// The island stops where it is. What it has not executed yet will be sent again.
    pub fn disconnected(&mut self) {
        self.link = Link::Offline;
        self.standing.connected = false;
        self.inbox.clear();
        self.transmits.clear();
        self.heartbeat = Heartbeat::default();
        self.paced = None;
        self.verifier.disconnected();
        self.door_disconnected();
    }

    pub fn receive(&mut self, down: Down) -> Result<(), Failure> {
        match (self.link, down) {
            (Link::AwaitingRoster, Down::Roster(grants)) => self.enter(&grants)?,
            (
                Link::AwaitingStart | Link::Following,
                Down::Start { from, head, accepted, grants },
            ) => {
                grants.iter().try_for_each(|grant| self.learn(grant))?;
                self.start(from, head, accepted)?;
            }
            (Link::Following, Down::Entry(entry)) => self.take_entry(entry)?,
            (Link::Following, Down::Saved(counter)) => {
                self.outbox.mark_saved(counter);
                self.standing.saved = Ticket(self.outbox.saved());
            }
            (Link::Following, Down::Trouble(trouble)) => self.set_journal_trouble(trouble),
            (Link::Following, Down::Replay { outvoted }) => self.repair(outvoted),
            (Link::Following, Down::Verdict { at, agreed }) => self.take_verdict(at, agreed),
            (Link::Following, Down::Upload(at)) => self.upload(at),
            (Link::Following, Down::Checkpointed { at, provisional }) => {
                self.checkpointed(at, provisional)
            }
            (Link::AwaitingStart | Link::Following, Down::Door(down)) => self.take_door(down),
            (Link::Following, Down::NotMoved(id, hindrance)) => self.not_moved(id, hindrance),
            (Link::Following, Down::Fleet(mut addresses)) => {
                addresses.truncate(MAX_FLEET);
                self.fleet = addresses;
            }
            _ => return Err(Failure::dishonest("spoke out of turn")),
        }
        Ok(())
    }

    pub fn receive_datagram(&mut self, bytes: &[u8]) {
        let (Link::Following, Some(access)) = (self.link, &self.access) else { return };
        match decode(bytes) {
            Some(DatagramDown::Heartbeat(beat)) => self.heartbeat = self.heartbeat.max(beat),
            Some(DatagramDown::Presence(seat, sealed)) => {
                if let Some(from) = self.seats.get(&seat).copied()
                    && sealed.key == access.roster.newest_key()
                    && let Some(bytes) = access.keys.open(Purpose::Presence, from.id(), &sealed)
                    && self.island().is_some()
                {
                    self.events.push(Event::Presence { from, number: sealed.counter.0, bytes });
                }
            }
            None => {}
        }
    }

    /// Takes the world keys, through the invite if this device is new or gains by it.
    fn enter(&mut self, grants: &[Grant]) -> Result<(), Failure> {
        let roster = Roster::trusting(self.id, grants, self.known_grants())?;
        // Or this device would go back to sealing with a key that someone who was removed has.
        if self.access.as_ref().is_some_and(|known| !roster.has_keys_of(&known.roster)) {
            return Err(Failure::dishonest("has gone back to before a removal"));
        }
        let (device, invite) = (self.device.public(), self.invite.public());
        let offered = roster.role_of_invite(&invite);
        self.standing.invited_as = offered;
        let keys = Keyring::unlock(&roster, &self.device)
            .or_else(|| Keyring::unlock(&roster, &self.invite))
            .ok_or_else(Failure::locked_out)?;
        // An audience adds nothing to the journal, however large it is.
        let offered = offered.filter(|role| {
            roster.would_raise(&device, *role) && !roster.is_for_an_audience(&invite)
        });
        let terms = offered.and_then(|role| {
            let (key, wrapped) = keys.wrap_for(&device, &mut self.entropy)?;
            Some(Terms::Admit { device, role, key, wrapped })
        });
        let terms = terms.or(roster.lacks_use(&device, &invite).then_some(Terms::Use { device }));
        let admit = terms.map(|terms| Box::new(Grant::sign(self.id, terms, &self.invite)));
        self.access = Some(Access { roster, keys });
        self.standing.role = offered.or(self.own_role());
        let resume = self.live().filter(|_| !self.verifier.is_reloading()).map(|run| {
            let ledger = &run.island.ledger;
            Position { epoch: ledger.epoch, seq: ledger.seq, time: run.island.now() }
        });
        self.link = Link::AwaitingStart;
        self.post(&Up::Enter { admit, resume, saved: self.outbox.saved() });
        Ok(())
    }

    fn own_role(&self) -> Option<Role> {
        let roster = &self.access.as_ref()?.roster;
        let watches = || roster.is_for_an_audience(&self.invite.public()).then_some(Role::Viewer);
        roster.role_of_device(&self.sender.device).or_else(watches)
    }

    fn known_grants(&self) -> &[Grant] {
        self.access.as_ref().map_or(&[], |access| access.roster.grants())
    }

    fn start(&mut self, from: Source, head: Heartbeat, accepted: Counter) -> Result<(), Failure> {
        if self.link == Link::AwaitingStart {
            self.link = Link::Following;
            self.standing.connected = true;
            // An invite that has expired has not given what it offered.
            self.standing.role = self.own_role();
            self.set_journal_trouble(None);
            for _ in 0..self.outbox.rewind(accepted) {
                self.send_next();
            }
            self.post(&Up::Resent);
            self.door_connected();
            self.send_order();
            let executed = self.live().map(|run| run.island.ledger.counter(self.sender.id()));
            if from != Source::Resume && executed.min(Some(self.outbox.saved())) > Some(accepted) {
                self.events.push(Event::Forked);
            }
        }
        self.outbox.jumped(accepted);
        self.inbox.clear();
        self.heartbeat = self.heartbeat.max(head);
        let keys = &self.access.as_ref().ok_or_else(Failure::locked_out)?.keys;
        match from {
            Source::Resume if self.live().is_some() => {}
            Source::Resume => return Err(Failure::dishonest("skipped the checkpoint")),
            Source::Snapshot(at, blob) => {
                let island = checkpoint::from_snapshot(at, &blob, keys);
                // A heartbeat may have overtaken this frame, and time must not be seen to go back.
                let seen = self.island().map_or(head.time, Island::now).min(self.heartbeat.time);
                let to = Heartbeat { time: head.time.max(seen), ..head };
                self.load((at, blob.key), island, Stage::Replaying { to })?;
            }
            Source::Document(at, blob) => {
                let island = checkpoint::from_document(at, &blob, keys);
                self.load((at, blob.key), island, Stage::Upgrading { to: head })?;
            }
        }
        if let Some(Run { island, .. }) = &self.run {
            self.received = island.ledger.seq;
            self.seats.clone_from(&island.ledger.seats);
        }
        Ok(())
    }

    fn load(
        &mut self,
        (at, key): (Seq, KeyNumber),
        island: Option<Island<M>>,
        stage: Stage,
    ) -> Result<(), Failure> {
        if let Some(Run { mut island, stage: Stage::Live, .. }) = self.run.take() {
            // A replay can stop only where every future that was due has run.
            island.advance(island.now());
            self.shown = Some(island);
        }
        let Some(island) = island else {
            log::warn!("The checkpoint at entry {} is unreadable; trying the one before.", at.0);
            self.reload(Some(at));
            return Ok(());
        };
        let known = self.known_grants();
        let grants = known
            .get(..island.ledger.grants as usize)
            .ok_or_else(|| Failure::dishonest("held back a change of roles"))?;
        let roster = Roster::trusting(self.id, grants, known)?;
        if key < roster.newest_key() {
            return Err(Failure::dishonest("sent a checkpoint under a key that has ended"));
        }
        self.verifier.loaded(at, island.now());
        let executed = island.ledger.counter(self.sender.id());
        self.run = Some(Run { settled: island.now(), island, roster, stage });
        self.report_outcomes(executed);
        Ok(())
    }

    fn learn(&mut self, grant: &Grant) -> Result<(), Failure> {
        let access = self.access.as_mut().ok_or_else(Failure::locked_out)?;
        access.roster.apply(grant)?;
        if matches!(grant.terms, Terms::Remove { .. }) {
            let keys = [&self.device, &self.invite]
                .into_iter()
                .find_map(|it| Keyring::unlock(&access.roster, it));
            access.keys = keys.ok_or_else(Failure::locked_out)?;
            self.outbox.recall();
        }
        let (device, invite) = (self.sender.device, self.invite.public());
        self.standing.invited_as = access.roster.role_of_invite(&invite);
        // One of the audience has been let in.
        if matches!(grant.terms, Terms::Admit { device: whose, .. } if whose == device)
            && access.roster.lacks_use(&device, &invite)
        {
            let grant = Grant::sign(self.id, Terms::Use { device }, &self.invite).into();
            self.post(&Up::Grant { grant, after: 0, consent: None });
        }
        self.standing.role = self.own_role();
        Ok(())
    }

    /// Queues an entry, and does at once what can't wait for a slow island to reach it.
    fn take_entry(&mut self, entry: Entry) -> Result<(), Failure> {
        // Even with no island to go on with, as the next checkpoint may come after this grant.
        if let Happening::Grant(grant) = &entry.what
            && !self.known_grants().contains(grant)
        {
            self.learn(grant)?;
        }
        if self.run.is_none() {
            return Ok(());
        }
        self.received = entry.seq;
        match &entry.what {
            Happening::Epoch { .. } => self.seats.clear(),
            Happening::Arrive { seat, sender } => _ = self.seats.insert(*seat, *sender),
            Happening::Depart { seat } => _ = self.seats.remove(seat),
            Happening::Message { seat, sealed } if self.seats.get(seat) == Some(&self.sender) => {
                self.outbox.echoed(sealed.counter, entry.seq);
            }
            Happening::Grant(_) | Happening::Message { .. } | Happening::Marker => {}
        }
        self.inbox.push_back(entry);
        Ok(())
    }
}
