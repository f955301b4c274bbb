//! One participant's copy of an island, with the controller that feeds it. It has no socket or
//! clock: frames and the time go in, frames and events come out.

mod connection;
mod door;
mod event;
mod execute;
mod moving;
mod outbox;
mod verify;
mod wish;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use bytes::Bytes;

use door::Listing;
pub use event::{Event, Failure, SendError, Standing};
use moving::Moving;
use outbox::Outbox;
use verify::Verifier;
pub use wish::{Objection, Wish};

use crate::ids::{Counter, EpochId, Seat, Seq};
use crate::journal::Entry;
use crate::knock::Door;
use crate::trust::{Entropy, KeyPair, Keyring, Purpose, Roster};
use crate::wire::*;
use crate::{Invite, Island, IslandId, Model, Role, Sender, Ticket, Time};

/// How often a client shows that it is alive.
const PACE_INTERVAL: Duration = Duration::from_secs(1);
/// Heartbeats speed up when something is due within this time, which covers two slow ones.
const LOOK_AHEAD: Duration = Duration::from_millis(600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attitude {
    TakePart,
    /// Has no seat, sends nothing and doesn't keep time running.
    Watch,
}

/// How some bytes must travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// On the connection's one ordered stream, after [`HEADER`].
    Ordered,
    /// On a stream of their own.
    Bulk,
    Datagram,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    Offline,
    AwaitingRoster,
    AwaitingStart,
    Following,
}

/// The keys and roles as of the newest grant that has been heard of.
struct Access {
    roster: Roster,
    keys: Keyring,
}

/// Why things are not being saved.
#[derive(Default)]
struct Troubles {
    journal: Option<String>,
    assets: Option<String>,
}

/// An island on its way along the journal.
struct Run<M: Model> {
    island: Island<M>,
    /// The roles as of the island's place in the journal.
    roster: Roster,
    /// The island's time, once all futures due by then have run.
    settled: Time,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// On its way from a checkpoint to where the island was when that was sent.
    Replaying {
        to: Heartbeat,
    },
    /// The same from an older version's document, to make this version's first checkpoint.
    Upgrading {
        to: Heartbeat,
    },
    Live,
}

pub struct Replica<M: Model> {
    id: IslandId,
    device: KeyPair,
    invite: KeyPair,
    sender: Sender,
    attitude: Attitude,
    entropy: Entropy,
    link: Link,
    access: Option<Access>,
    run: Option<Run<M>>,
    /// The last live island, which is shown until `run` has caught up.
    shown: Option<Island<M>>,
    inbox: VecDeque<Entry>,
    /// The last entry that has arrived.
    received: Seq,
    /// Who has each seat as of `received`, for presence and for knowing one's own messages.
    seats: BTreeMap<Seat, Sender>,
    /// The seat that [`Event::Arrived`] was last given for.
    announced: Option<(EpochId, Seat)>,
    heartbeat: Heartbeat,
    marks: BTreeSet<Time>,
    outbox: Outbox,
    verifier: Verifier,
    door: Door,
    listing: Listing,
    presence_count: u64,
    /// When a heartbeat interval was last asked for, and which.
    paced: Option<(Duration, Duration)>,
    standing: Standing,
    reported: Standing,
    troubles: Troubles,
    /// The last entry that was counted among the forgeries, which a replay meets again.
    last_forgery: Seq,
    moving: Moving,
    /// Where other reflectors would carry on for this one.
    fleet: Vec<String>,
    transmits: VecDeque<(Lane, Bytes)>,
    events: Vec<Event<M>>,
    self_check: bool,
}

impl<M: Model> Replica<M> {
    pub fn new(invite: &Invite, device: KeyPair, attitude: Attitude, mut entropy: Entropy) -> Self {
        Self {
            id: invite.island,
            invite: invite.secret.key_pair(),
            sender: Sender::new(device.public(), entropy.bytes()),
            device,
            attitude,
            entropy,
            link: Link::Offline,
            access: None,
            run: None,
            shown: None,
            inbox: VecDeque::new(),
            received: Default::default(),
            seats: Default::default(),
            announced: None,
            heartbeat: Heartbeat::default(),
            marks: BTreeSet::new(),
            outbox: Outbox::default(),
            verifier: Verifier::default(),
            door: Door::new(invite),
            listing: Listing::default(),
            presence_count: 0,
            paced: None,
            standing: Standing::default(),
            reported: Standing::default(),
            troubles: Troubles::default(),
            last_forgery: Seq::default(),
            moving: Moving::No,
            fleet: Vec::new(),
            transmits: VecDeque::new(),
            events: Vec::new(),
            self_check: false,
        }
    }

    /// From now on, every message and future also runs on a restored copy, and the two are compared.
    pub fn check_self(&mut self) {
        self.self_check = true;
    }

    pub fn sender(&self) -> Sender {
        self.sender
    }

    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// The newest roles and keys, once the reflector has sent any.
    pub fn access(&self) -> Option<(&Roster, &Keyring)> {
        self.access.as_ref().map(|access| (&access.roster, &access.keys))
    }

    /// Has the standing show why an asset is not being saved.
    pub fn set_asset_trouble(&mut self, trouble: Option<String>) {
        self.troubles.assets = trouble;
        self.set_journal_trouble(self.troubles.journal.clone());
    }

    fn set_journal_trouble(&mut self, trouble: Option<String>) {
        self.standing.trouble = trouble.clone().or_else(|| self.troubles.assets.clone());
        self.troubles.journal = trouble;
    }

    /// The island to show, once there has been a live one.
    pub fn island(&self) -> Option<&Island<M>> {
        self.live().map(|run| &run.island).or(self.shown.as_ref())
    }

    /// Lets a test corrupt the live island.
    pub fn tamper(&mut self, change: impl FnOnce(&mut Island<M>)) {
        if let Some(run) = self.run.as_mut().filter(|run| run.stage == Stage::Live) {
            let effort = run.island.context.effort;
            change(&mut run.island);
            run.island.context.effort = effort;
        }
    }

    fn live(&self) -> Option<&Run<M>> {
        self.run.as_ref().filter(|run| run.stage == Stage::Live)
    }

    pub fn is_watching(&self) -> bool {
        self.attitude == Attitude::Watch || self.standing.role <= Some(Role::Viewer)
    }

    /// Sends an encoded message exactly once, through any number of reconnections. If the device
    /// is made a viewer first, the message waits until it may send again.
    pub fn send(&mut self, message: &[u8]) -> Result<Ticket, SendError> {
        if self.access.is_some() && self.is_watching() {
            return Err(SendError::Watching);
        }
        self.queue(message)
    }

    /// The same for a message that was given its ticket while this device could still send.
    pub fn queue(&mut self, message: &[u8]) -> Result<Ticket, SendError> {
        let access = self.access.as_ref().ok_or(SendError::Stopped)?;
        if message.len() > MAX_MESSAGE_BYTES {
            return Err(SendError::TooLarge);
        }
        let counter = self.outbox.next_counter();
        self.outbox.push(access.keys.seal_message(self.sender.id(), counter, message));
        Ok(Ticket(counter))
    }

    /// Reports how this sender's messages up to `executed` came out.
    fn report_outcomes(&mut self, executed: Counter) {
        let Some(run) = &self.run else { return };
        while let Some(counter) = self.outbox.next_unreported(executed) {
            let outcome = run.island.outcome_of(self.sender.id(), counter);
            if self.outbox.report(counter, outcome.is_ok()) {
                self.events.push(Event::Outcome(Ticket(counter), outcome));
            }
        }
    }

    /// Sends presence if it can go now.
    pub fn present(&mut self, bytes: &[u8]) {
        let Some(access) = &self.access else { return };
        if self.link == Link::Following && !self.is_watching() && bytes.len() <= MAX_PRESENCE_BYTES
        {
            self.presence_count += 1;
            let counter = Counter(self.presence_count);
            let sealed = access.keys.seal(Purpose::Presence, self.sender.id(), counter, bytes);
            self.post_datagram(&DatagramUp::Presence(sealed));
        }
    }

    /// Asks for [`Event::Reached`] at `time`. False if the island is already there.
    pub fn mark(&mut self, time: Time) -> bool {
        let ahead = self.island().is_none_or(|island| island.now() < time);
        if ahead {
            self.marks.insert(time);
        }
        ahead
    }

    pub fn poll_transmit(&mut self, now: Duration) -> Option<(Lane, Bytes)> {
        self.tick_door(now);
        // A large checkpoint is slow to arrive, and silence meanwhile would look like absence.
        if self.transmits.is_empty() && matches!(self.link, Link::AwaitingStart | Link::Following) {
            self.pace(now);
            if self.link == Link::Following && self.outbox.has_room() {
                self.send_next();
            }
        }
        self.transmits.pop_front()
    }

    fn send_next(&mut self) {
        if let (Some(access), false) = (&self.access, self.is_watching())
            && let Some(up) = self.outbox.send_next(|it| access.keys.renew(self.sender.id(), it))
        {
            self.post(&up);
        }
    }

    fn pace(&mut self, now: Duration) {
        let busy = self.live().is_some_and(|run| {
            let due = run.island.next_due().into_iter().chain(self.marks.first().copied()).min();
            due.is_some_and(|due| due <= run.settled + LOOK_AHEAD)
        });
        let interval = if busy { FASTEST_BEAT } else { SLOWEST_BEAT };
        if self.paced.is_none_or(|(at, asked)| interval < asked || now >= at + PACE_INTERVAL) {
            self.paced = Some((now, interval));
            self.post_datagram(&DatagramUp::Pace { interval_us: interval.as_micros() as u32 });
        }
    }

    fn post(&mut self, up: &Up) {
        if self.link != Link::Offline {
            self.transmits.push_back((Lane::Ordered, frame(up)));
        }
    }

    fn post_datagram(&mut self, datagram: &DatagramUp) {
        self.transmits.push_back((Lane::Datagram, encode(datagram).into()));
    }
}
