//! What an island simulates.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{AssetHash, PublicKey, Role, Sender, Ticket, Time};

/// The state that people share, and the rules that change it.
///
/// The same messages must give the same bytes everywhere. So a model uses no wall clock, I/O,
/// threads, hash-map order, NaN or `std` transcendental (take those from the `libm` crate), and
/// keeps all of its state in what it serializes.
pub trait Model: Serialize + DeserializeOwned + Send + 'static {
    /// Keeps programs with other models out of this model's islands.
    const NAME: &'static str;
    /// The simulation version. Raise it when any message could come to give other bytes. An island
    /// is then upgraded through its document, so `Message` may only ever gain variants at its end.
    const VERSION: u32;

    /// Input from outside, ordered by the reflector and executed by every replica.
    type Message: Serialize + DeserializeOwned + Send;
    /// A message to the island itself at a later time. It never crosses the network.
    type Future: Serialize + DeserializeOwned + Send;
    /// A notice to the local view. It changes nothing.
    type Signal: Send;

    /// Executes a message, or says why not. The sender is given the reason.
    fn receive(
        &mut self,
        from: &Origin,
        message: Self::Message,
        cx: &mut Context<Self>,
    ) -> Result<(), String>;

    /// Executes a future that has come due.
    fn wake(&mut self, _future: Self::Future, _cx: &mut Context<Self>) {}

    /// A sender has left, lost its link or gone quiet. It may come back.
    fn departed(&mut self, _sender: &Sender, _cx: &mut Context<Self>) {}

    /// An owner has given a device another role, or with none has removed it.
    fn role_changed(&mut self, _device: &PublicKey, _role: Option<Role>, _cx: &mut Context<Self>) {}

    /// The part of the state that replicas compare every second: by default, all of it.
    /// The rest is compared at each checkpoint.
    fn digest(&self) -> impl Serialize {
        self
    }

    /// Every asset that the state names, or could name again without an import (by undo, say).
    /// The reflector clears the others in time.
    fn assets(&self) -> Vec<AssetHash> {
        Vec::new()
    }

    /// Writes the state as JSON that later versions can read.
    fn write_document<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }

    /// Reads what this or an earlier version wrote with [`Model::write_document`].
    fn read_document<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <Self as Deserialize>::deserialize(deserializer)
    }
}

/// Who sent a message. Every replica has checked this for itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin {
    /// The program that sent it.
    pub sender: Sender,
    /// The sender's role when the message was ordered. Never [`Role::Viewer`].
    pub role: Role,
    /// The sender knows this before it sends, so ids can be derived from it and shown at once.
    pub ticket: Ticket,
}

/// An island's clock, random generator and futures, as its model sees them.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Context<M: Model> {
    pub(crate) now: Time,
    pub(crate) random: u64,
    /// By time, then by the order in which they were scheduled.
    pub(crate) futures: BTreeMap<(Time, u64), M::Future>,
    pub(crate) scheduled: u64,
    #[serde(skip)]
    pub(crate) signals: Vec<M::Signal>,
    #[serde(skip)]
    pub(crate) effort: Duration,
}

/// A loop of futures must let time pass, or it would stall the island.
const SHORTEST_DELAY: Duration = Duration::from_millis(1);

impl<M: Model> Context<M> {
    pub(crate) fn new(now: Time, random: u64) -> Self {
        let (futures, signals) = (BTreeMap::new(), Vec::new());
        Self { now, random, futures, scheduled: 0, signals, effort: Duration::ZERO }
    }

    /// The island's time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// Has [`Model::wake`] called after `delay`, or after a millisecond if that is longer.
    pub fn future(&mut self, delay: Duration, future: M::Future) {
        self.schedule(self.now + delay.max(SHORTEST_DELAY), future);
    }

    /// Has [`Model::wake`] called at exactly `time`, or after a microsecond if that has come.
    pub fn future_at(&mut self, time: Time, future: M::Future) {
        self.schedule(time.max(self.now + Duration::from_micros(1)), future);
    }

    pub(crate) fn schedule(&mut self, at: Time, future: M::Future) {
        self.futures.insert((at, self.scheduled), future);
        self.scheduled = self.scheduled.wrapping_add(1);
    }

    /// Tells the local view something.
    pub fn signal(&mut self, signal: M::Signal) {
        self.signals.push(signal);
    }

    /// The island's next random number (SplitMix64). Every participant can predict it.
    pub fn random(&mut self) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.random;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// Declares a rough CPU cost for heavy work. It changes no result: replicas use it to stay
    /// responsive, and to ask for a checkpoint before replay becomes slow.
    pub fn spend(&mut self, effort: Duration) {
        self.effort = self.effort.saturating_add(effort);
    }
}
