//! Orders one island's entries and keeps its time. It has no socket, disk or clock: frames, write
//! results and the time go in; frames and writes come out.

mod admission;
mod audience;
mod checkpoints;
mod clock;
mod door;
mod grants;
mod listing;
mod moving;
mod ordering;
mod polls;
mod room;
mod saving;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tulgey_teatime::protocol::*;
use tulgey_teatime::{IslandId, PublicKey, Role, Sender};

use crate::Limits;
use crate::feed::Feed;
use crate::history::{History, Needed};
use audience::Batch;
use checkpoints::Checkpoints;
use clock::Clock;
use door::Door;
pub use door::Word;
use grants::Grants;
use listing::Wishes;
pub use moving::Errand;
use moving::Moving;
use ordering::Gathering;
use polls::Polls;
use saving::Saving;

/// Someone who says nothing for this long departs, but keeps their connection and can come back.
const SILENCE: Duration = Duration::from_secs(10);
/// Someone who has been sent the roster has this long to enter.
const ENTER_WITHIN: Duration = Duration::from_secs(60);
/// Heartbeats run fast for this long after a message, until replicas have said what they need.
const HURRY: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    Frame(Bytes),
    Datagram(Bytes),
    /// Frames and datagrams for one of a large audience, who all share them.
    Batch(Bytes, Arc<[Bytes]>),
    /// The sequencer has already forgotten the connection.
    Close(Farewell),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// It has been sent this many grants, and has yet to enter.
    Greeted {
        grants: usize,
    },
    Following,
    /// It is making the first checkpoint of its newer simulation version.
    Upgrading,
}

/// A connection whose device has proved its key.
struct Guest {
    sender: Sender,
    invite: Option<PublicKey>,
    version: u32,
    watching: bool,
    /// No grant names its device.
    is_audience: bool,
    /// So many bytes of the frames in the coming batch are not for it.
    batched: usize,
    stage: Stage,
    seat: Option<Seat>,
    heard: Duration,
    pace: Duration,
    last_beat: Duration,
    /// The last message taken from it.
    counter: Counter,
    /// Its messages that are not yet on the disk.
    unsaved: VecDeque<(Seq, Counter)>,
    /// The journal has had no room for one of its messages.
    is_held_back: bool,
}

impl Guest {
    fn has_entered(&self) -> bool {
        !matches!(self.stage, Stage::Greeted { .. })
    }
}

pub struct Sequencer {
    history: History,
    ledger: Ledger,
    roster: Roster,
    grants: Grants,
    limits: Limits,
    /// Of the entries that are kept.
    journal_bytes: usize,
    /// Since 1970. Only invites go by it.
    date_ms: u64,
    simulation: Simulation,
    entropy: Entropy,
    now: Duration,
    clock: Clock,
    guests: BTreeMap<ConnectionId, Guest>,
    next_seat: Seat,
    hurry_until: Duration,
    /// When an entry was last sent. It tells the time as well as a heartbeat does.
    last_entry_at: Duration,
    next_tick: Duration,
    gathering: Option<Gathering>,
    saving: Saving,
    polls: Polls,
    checkpoints: Checkpoints,
    door: Door,
    wishes: Wishes,
    moving: Moving,
    /// Other reflectors.
    followers: BTreeSet<ConnectionId>,
    is_mirror: bool,
    batch: Batch,
    /// The addresses of those that would carry on for this one.
    fleet: Vec<String>,
    outputs: VecDeque<(ConnectionId, Output)>,
}

impl Sequencer {
    /// Begins a new epoch where `history` ends, unless the island has moved on.
    pub fn open(
        island: IslandId,
        history: History,
        entropy: Entropy,
        now: Duration,
    ) -> Result<Self, GrantError> {
        let mut sequencer = Self::new(island, history, entropy, now)?;
        if !sequencer.has_let_go() {
            sequencer.gathering = Gathering::of(sequencer.ledger.seats.values(), now);
            sequencer.begin_epoch();
        }
        Ok(sequencer)
    }

    fn new(
        island: IslandId,
        history: History,
        entropy: Entropy,
        now: Duration,
    ) -> Result<Self, GrantError> {
        let newest = history.newest();
        let (mut ledger, mut simulation) = (newest.ledger.clone(), newest.simulation.clone());
        let mut roster = Roster::new(island, &newest.grants)?;
        for entry in history.after(ledger.seq) {
            ledger.apply(entry);
            match &entry.what {
                Happening::Grant(grant) => roster.apply(grant)?,
                Happening::Epoch { simulation: version, .. } => {
                    simulation.version = simulation.version.max(*version);
                }
                _ => {}
            }
        }
        Ok(Self {
            clock: Clock::new(history.reserved.max(ledger.time)),
            gathering: None,
            moving: Moving::default(),
            followers: BTreeSet::new(),
            is_mirror: false,
            batch: Batch::default(),
            fleet: Vec::new(),
            saving: Saving::new(ledger.seq),
            checkpoints: Checkpoints::new(history.after(newest.seq())),
            polls: Polls::default(),
            door: Door::default(),
            wishes: Wishes::default(),
            grants: Grants::default(),
            limits: Limits::default(),
            journal_bytes: history.entries.iter().map(room::weight).sum(),
            date_ms: 0,
            history,
            ledger,
            roster,
            simulation,
            entropy,
            now,
            guests: BTreeMap::new(),
            next_seat: Seat(0),
            hurry_until: now,
            last_entry_at: now,
            next_tick: now,
            outputs: VecDeque::new(),
        })
    }

    pub fn set_limits(&mut self, limits: Limits) {
        self.limits = limits;
    }

    pub fn set_fleet(&mut self, addresses: &[String]) {
        if self.fleet != addresses {
            self.fleet = addresses.to_vec();
            self.broadcast(&Down::Fleet(self.fleet.clone()));
        }
    }

    /// In milliseconds since 1970.
    pub fn set_date(&mut self, date_ms: u64) {
        self.date_ms = date_ms;
    }

    fn begin_epoch(&mut self) {
        let (id, parent) = (EpochId(self.entropy.bytes()), self.ledger.epoch);
        self.append(Happening::Epoch { id, parent, simulation: self.simulation.version });
    }

    pub fn receive(&mut self, from: ConnectionId, up: Up, now: Duration) {
        let Some(stage) = self.hear(from, now) else { return };
        match (stage, up) {
            // All of it is sent again to the reflector that takes over.
            _ if self.has_let_go() => {}
            (Stage::Following, up) if self.is_mirror && !matches!(up, Up::Reload { .. }) => {}
            (Stage::Greeted { grants }, Up::Enter { admit, resume, saved }) => {
                if let Err(farewell) = self.enter(from, grants, admit, resume, saved) {
                    self.close(from, farewell);
                }
            }
            (Stage::Greeted { .. }, _) | (_, Up::Enter { .. }) => {
                self.close(from, Farewell::Malformed)
            }
            // They are sent again on the connection that follows the upgrade.
            (Stage::Upgrading, Up::Message { .. }) => {}
            (_, Up::Message { sealed, was }) => self.take_message(from, sealed, was),
            (_, Up::Resent) => self.resent(from),
            (_, Up::Report { at, hash }) => self.take_report(from, at, hash),
            (_, Up::Reload { unreadable }) => self.reload(from, unreadable),
            (_, Up::AskCheckpoint { after }) => self.ask_checkpoint(from, after),
            (_, Up::Checkpoint(checkpoint)) => self.take_checkpoint(from, *checkpoint),
            (_, Up::Needs { at, assets }) => self.take_needs(from, at, assets),
            (_, up @ (Up::Invite(_) | Up::Grant { .. })) => self.take_grant(from, up),
            (_, Up::Move(order)) => self.take_order(from, *order),
            (_, Up::Door(up)) => self.take_door(from, stage, up),
        }
        self.settle();
    }

    pub fn receive_datagram(&mut self, from: ConnectionId, bytes: &[u8], now: Duration) {
        if bytes.len() > MAX_DATAGRAM_BYTES || self.hear(from, now).is_none() {
            return;
        }
        let Some(guest) = self.guests.get_mut(&from) else { return };
        match (decode(bytes), guest.seat) {
            (Some(DatagramUp::Pace { interval_us }), _) => {
                guest.pace =
                    Duration::from_micros(interval_us.into()).clamp(FASTEST_BEAT, SLOWEST_BEAT);
                if !self.batch.serves(guest) {
                    self.next_tick = self.next_tick.min(guest.last_beat + guest.pace);
                }
            }
            (Some(DatagramUp::Presence(sealed)), Some(seat)) => {
                self.relay(encode(&DatagramDown::Presence(seat, sealed)).into(), Some(from));
            }
            _ => {}
        }
    }

    pub fn disconnect(&mut self, connection: ConnectionId, now: Duration) {
        self.advance(now);
        self.forget(connection);
        self.settle();
    }

    /// Sends everyone away, to come back when the reflector does.
    pub fn dismiss(&mut self, now: Duration) {
        self.advance(now);
        self.give_up_move(Hindrance::Busy);
        self.close_all(&Farewell::Retry);
    }

    /// When [`Sequencer::tick`] is next due.
    pub fn next_tick(&self) -> Duration {
        self.next_tick
    }

    pub fn tick(&mut self, now: Duration) {
        self.advance(now);
        let silent = self.guests.iter().filter(|(_, guest)| now >= guest.heard + SILENCE);
        for connection in silent.map(|(connection, _)| *connection).collect::<Vec<_>>() {
            if self.checkpoints.is_upgrade_by(connection) {
                // Nobody else can come in while it holds the upgrade.
                self.close(connection, Farewell::Retry);
            } else if let Guest { stage: Stage::Greeted { .. }, heard, .. } =
                self.guests[&connection]
            {
                if now >= heard + ENTER_WITHIN {
                    self.close(connection, Farewell::Retry);
                }
            } else {
                self.unseat(connection);
            }
        }
        self.settle();

        let beat = Bytes::from(encode(&DatagramDown::Heartbeat(self.head())));
        let next_batch = self.send_batch_if_due(&beat);
        let is_time_told = now < self.last_entry_at + FASTEST_BEAT / 4;
        let mut soonest = next_batch.map_or(SLOWEST_BEAT, |due| due.saturating_sub(now));
        self.outputs.extend(self.followers.iter().map(|to| (*to, Output::Datagram(beat.clone()))));
        for (to, guest) in self.guests.iter_mut().filter(|(_, guest)| !self.batch.serves(guest)) {
            let pace = if now < self.hurry_until { FASTEST_BEAT } else { guest.pace };
            // Half a beat of slack keeps everyone on one timer.
            if guest.last_beat + pace <= now + FASTEST_BEAT / 2 {
                guest.last_beat = now;
                self.outputs.extend((!is_time_told).then(|| (*to, Output::Datagram(beat.clone()))));
            }
            soonest = soonest.min((guest.last_beat + pace).saturating_sub(now));
        }
        self.next_tick = now + soonest.max(FASTEST_BEAT / 2);
    }

    /// Whether a client of protocol version 1 can read all that it would be sent.
    pub fn suits_first_protocol(&self) -> bool {
        let is_old = |it: &Grant| {
            matches!(it.terms, Terms::Found { .. } | Terms::Invite { .. } | Terms::Admit { .. })
        };
        self.roster.grants().iter().all(is_old)
            && self.fleet.is_empty()
            && !self.is_mirror
            && !self.has_let_go()
    }

    /// The journal's last entry.
    pub fn last_entry(&self) -> Seq {
        self.ledger.seq
    }

    /// The assets that must stay, if that is known.
    pub fn needed(&self) -> Option<Needed> {
        self.history.needed()
    }

    /// Whether nobody is connected and all is saved.
    pub fn is_at_rest(&self) -> bool {
        let is_all_saved = self.is_saved() && self.wishes.is_settled() && self.is_fate_saved();
        self.guests.is_empty() && (self.is_mirror || is_all_saved)
    }

    /// Whether no other reflector has anything to expect from it either.
    pub fn is_idle(&self) -> bool {
        self.is_at_rest() && !self.has_errand()
    }

    /// Does whatever the last event or the passing of time has made due.
    fn settle(&mut self) {
        if self.is_mirror {
            return;
        }
        self.end_gathering_if_due();
        self.let_go_if_due();
        self.close_polls();
        self.make_room();
        self.move_checkpoint_on();
        self.move_knocks_on();
    }

    fn advance(&mut self, now: Duration) {
        let elapsed = now.saturating_sub(self.now);
        self.now = self.now.max(now);
        if !self.ledger.seats.is_empty() && !self.is_mirror {
            self.clock.run(elapsed, self.saving.trouble().is_some());
        }
    }

    /// Notes a sign of life, which gives back a seat that silence took.
    fn hear(&mut self, from: ConnectionId, now: Duration) -> Option<Stage> {
        self.advance(now);
        let guest = self.guests.get_mut(&from)?;
        let stage = guest.stage;
        if guest.has_entered() {
            guest.heard = now;
        }
        if stage == Stage::Following && !guest.is_audience {
            self.seat(from);
        }
        Some(stage)
    }

    fn head(&self) -> Heartbeat {
        Heartbeat { seq: self.ledger.seq, time: self.clock.time() }
    }

    fn role(&self, connection: ConnectionId) -> Role {
        let device = self.guests.get(&connection).map(|guest| guest.sender.device());
        device.and_then(|device| self.roster.role_of_device(&device)).unwrap_or(Role::Viewer)
    }

    /// Stamps an entry and sends it to everyone at once. The disk follows.
    fn append(&mut self, what: Happening) {
        self.record(Entry { seq: self.ledger.seq.next(), time: self.clock.time(), what });
    }

    fn record(&mut self, entry: Entry) {
        if matches!(entry.what, Happening::Message { .. } | Happening::Depart { .. }) {
            self.hurry_until = self.now + HURRY;
            self.next_tick = self.next_tick.min(self.now + FASTEST_BEAT);
        }
        self.last_entry_at = self.now;
        self.ledger.apply(&entry);
        self.checkpoints.count(&entry);
        self.journal_bytes += room::weight(&entry);
        self.broadcast(&Down::Entry(entry.clone()));
        self.feed_all(|| Feed::Entry(entry.clone()));
        self.history.entries.push_back(entry);
    }

    fn send(&mut self, to: ConnectionId, down: &Down) {
        self.outputs.push_back((to, Output::Frame(frame(down))));
    }

    fn close(&mut self, connection: ConnectionId, farewell: Farewell) {
        self.outputs.push_back((connection, Output::Close(farewell)));
        self.forget(connection);
    }

    fn close_all(&mut self, farewell: &Farewell) {
        while let Some(connection) = self.guests.keys().chain(&self.followers).next().copied() {
            self.close(connection, farewell.clone());
        }
    }

    fn forget(&mut self, connection: ConnectionId) {
        let seat = self.guests.remove(&connection).and_then(|guest| guest.seat);
        self.withdraw_votes(connection);
        self.polls.forget(connection);
        self.followers.remove(&connection);
        if let Some(seat) = seat {
            self.append(Happening::Depart { seat });
        }
    }
}
