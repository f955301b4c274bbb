//! A model with its clock, futures and ledger: everything that replicas hold in common.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::{Counter, SenderId};
use crate::journal::Ledger;
use crate::wire::encode;
use crate::{Context, Model, Origin, PublicKey, Role, Sender, Ticket, Time};

/// What any message or future is taken to cost before its model declares more.
const BASE_EFFORT: Duration = Duration::from_micros(2);
/// How many refusals are kept for senders that jump past their own messages to a checkpoint.
const KEPT_REFUSALS: usize = 64;
/// Longer reasons are cut: they are hashed every second, and may quote a message of any size.
const KEPT_REASON_CHARS: usize = 500;

/// A deterministic computation: a model, its clock, its random generator and its futures.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Island<M: Model> {
    pub(crate) ledger: Ledger,
    pub(crate) refusals: VecDeque<(SenderId, Counter, String)>,
    pub(crate) context: Context<M>,
    pub(crate) model: M,
}

impl<M: Model> Island<M> {
    /// An island at time zero. `begin` makes the model and may schedule its first futures.
    pub fn new(seed: u64, begin: impl FnOnce(&mut Context<M>) -> M) -> Self {
        let mut context = Context::new(Time::default(), seed);
        let model = begin(&mut context);
        Self::from_parts(context, model)
    }

    pub(crate) fn from_parts(context: Context<M>, model: M) -> Self {
        let ledger = Ledger { time: context.now, ..Ledger::default() };
        Self { ledger, refusals: VecDeque::new(), context, model }
    }

    /// The shared state.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The island's time.
    pub fn now(&self) -> Time {
        self.context.now
    }

    /// The island's exact bytes, valid for this simulation version only.
    pub fn snapshot(&self) -> Vec<u8> {
        encode(self)
    }

    /// The island that gave `snapshot`, if the bytes are one of this model.
    pub fn restore(snapshot: &[u8]) -> Option<Self> {
        postcard::from_bytes(snapshot).ok()
    }

    /// A hash of the whole snapshot.
    pub fn hash(&self) -> [u8; 32] {
        blake3::hash(&self.snapshot()).into()
    }

    /// The bytes that replicas compare every second.
    #[doc(hidden)]
    pub fn digest(&self) -> Vec<u8> {
        encode(&(&self.ledger, &self.refusals, &self.context, self.model.digest()))
    }

    /// Runs every future due by `time`. With [`Island::receive`], this lets a test drive a model
    /// with no reflector.
    pub fn advance(&mut self, time: Time) {
        while self.next_due().is_some_and(|due| due <= time) {
            self.run_future();
        }
        self.context.now = self.context.now.max(time);
    }

    /// Executes a message at the present time.
    pub fn receive(&mut self, from: &Origin, message: M::Message) -> Result<(), String> {
        self.guarded(|model, cx| model.receive(from, message, cx))
            .unwrap_or_else(|| Err("This message met a fault in the program.".to_owned()))
    }

    /// Tells the model that `sender` has gone.
    pub fn depart(&mut self, sender: &Sender) {
        self.guarded(|model, cx| model.departed(sender, cx));
    }

    /// Tells the model that an owner has changed a device's role, or with none has removed it.
    pub fn change_role(&mut self, device: &PublicKey, role: Option<Role>) {
        self.guarded(|model, cx| model.role_changed(device, role, cx));
    }

    /// Those who have a seat: all who are connected, other than those who only watch.
    pub fn senders(&self) -> impl Iterator<Item = Sender> {
        self.ledger.seats.values().copied()
    }

    /// Takes the signals given since the last call.
    pub fn take_signals(&mut self) -> Vec<M::Signal> {
        std::mem::take(&mut self.context.signals)
    }

    pub(crate) fn next_due(&self) -> Option<Time> {
        self.context.futures.first_key_value().map(|((due, _), _)| *due)
    }

    pub(crate) fn run_future(&mut self) {
        if let Some(((due, _), future)) = self.context.futures.pop_first() {
            self.context.now = due;
            self.guarded(|model, cx| model.wake(future, cx));
        }
    }

    pub(crate) fn remember_refusal(&mut self, sender: SenderId, counter: Counter, why: &str) {
        if self.refusals.len() >= KEPT_REFUSALS {
            self.refusals.pop_front();
        }
        self.refusals.push_back((sender, counter, why.chars().take(KEPT_REASON_CHARS).collect()));
    }

    /// How a message that has been executed came out, as far as is remembered.
    pub(crate) fn outcome_of(&self, sender: SenderId, counter: Counter) -> Result<(), String> {
        let refusal = self.refusals.iter().find(|it| (it.0, it.1) == (sender, counter));
        refusal.map_or(Ok(()), |(.., why)| Err(why.clone()))
    }

    /// A deterministic model panics at the same point everywhere. Were that to end the replica,
    /// replay would end it again, and one message would have closed the island for good.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut M, &mut Context<M>) -> T) -> Option<T> {
        self.context.spend(BASE_EFFORT);
        catch_unwind(AssertUnwindSafe(|| work(&mut self.model, &mut self.context))).ok()
    }
}

impl Origin {
    /// The `ticket`th message of a made-up `person`, for driving an [`Island`] in a test.
    pub fn pretend(person: u8, role: Role, ticket: u64) -> Self {
        let sender = Sender::new(PublicKey([person; 32]), [person; 16]);
        Self { sender, role, ticket: Ticket(Counter(ticket)) }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Writes down what happens to it. A message of 0 panics; any other is a delay in milliseconds.
    #[derive(Default, Serialize, Deserialize)]
    pub(crate) struct Diary {
        pub(crate) lines: Vec<(u64, u64)>,
    }

    impl Model for Diary {
        const NAME: &'static str = "diary";
        const VERSION: u32 = 1;
        type Message = u64;
        type Future = u64;
        type Signal = ();

        fn receive(
            &mut self,
            from: &Origin,
            ms: u64,
            cx: &mut Context<Self>,
        ) -> Result<(), String> {
            assert_ne!(ms, 0);
            cx.future(Duration::from_millis(ms), from.ticket.number());
            Ok(())
        }

        fn wake(&mut self, ticket: u64, cx: &mut Context<Self>) {
            cx.random();
            self.lines.push((cx.now().as_micros() / 1000, ticket));
        }
    }

    pub(crate) fn diary(delays_ms: &[u64]) -> Island<Diary> {
        let mut island = Island::new(7, |_| Diary::default());
        for (ticket, ms) in (1..).zip(delays_ms) {
            island.receive(&Origin::pretend(1, Role::Editor, ticket), *ms).unwrap();
        }
        island
    }

    #[test]
    fn futures_run_by_time_and_then_in_the_order_they_were_scheduled() {
        let mut island = diary(&[30, 10, 30, 10, 31]);
        island.advance(Time(30_000));
        assert_eq!(island.model().lines, [(10, 2), (10, 4), (30, 1), (30, 3)]);
    }

    #[test]
    fn neither_heartbeats_nor_restores_change_the_bytes() {
        let (mut at_once, mut in_steps) = (diary(&[30, 10, 70]), diary(&[30, 10, 70]));
        at_once.advance(Time(50_000));
        for ms in 1..=50 {
            in_steps.advance(Time(ms * 1000));
            in_steps = Island::restore(&in_steps.snapshot()).unwrap();
        }
        assert_eq!(at_once.snapshot(), in_steps.snapshot());
    }

    #[test]
    fn a_message_that_panics_is_refused_and_the_island_goes_on() {
        let mut island = diary(&[5]);
        assert!(island.receive(&Origin::pretend(1, Role::Editor, 2), 0).is_err());
        island.advance(Time(5000));
        assert_eq!(island.model().lines, [(5, 1)]);
    }

    #[test]
    fn the_generator_is_splitmix64() {
        let mut context = Context::<Diary>::new(Time(0), 0);
        assert_eq!(context.random(), 0xe220_a839_7b1d_cdaf);
    }
}
