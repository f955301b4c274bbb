//! Runs the calls that are due, within the budgets.

use std::sync::Arc;
use std::time::Duration;

use tulgey_teatime::{Context, Origin, Time};

use super::activity::Cause;
use super::authors::AUTHOR_IS_LOWERED;
use super::call::{Callee, Report};
use super::value::Unfit;
use super::{Concern, Life, Pending, Value};
use crate::step::Future;
use crate::tree::Tree;
use crate::{Object, ObjectId, PersonId, STEP, Signal, World};

/// In operations: what may be spent in each step, and beyond that in a burst.
#[derive(Clone, Copy)]
struct Budget {
    a_step: u64,
    burst: u64,
}

/// For a script together with all that it has made. Past it, they are suspended.
const FAMILY: Budget = Budget { a_step: 25_000, burst: 500_000 };
/// For all scripts. Past it, calls wait their turn.
const WORLD: Budget = Budget { a_step: 100_000, burst: 3_000_000 };
/// In all scripts' state and futures.
const MAX_ITEMS: u64 = 1_000_000;
const MAX_OVERRUNS: u8 = 3;
const LARGE_MESSAGE_ITEMS: usize = 64;
/// On a slow machine.
const NANOS_AN_OPERATION: u64 = 100;
pub(super) const MAX_ARGS: usize = 8;
const MAX_NAME_CHARS: usize = 100;

/// The function that takes a message.
pub(super) fn handler_of(message: &str) -> Result<String, String> {
    // Events that are added later will begin so.
    if matches!(message, "start" | "edit") || message.starts_with("world_") {
        return Err(format!("Only the world calls `on_{message:.40}`."));
    } else if !(1..=MAX_NAME_CHARS).contains(&message.chars().count()) {
        return Err(format!("A message's name has 1 to {MAX_NAME_CHARS} characters."));
    }
    Ok(format!("on_{message}"))
}

fn life_of(object: &mut Object) -> Option<&mut Life> {
    Arc::make_mut(object.activity.as_mut()?).life.as_mut()
}

impl Tree {
    pub(crate) fn concerned(&self, concern: Concern) -> Vec<ObjectId> {
        self.index.concerned(concern).collect()
    }

    /// For so many more items of state.
    pub(crate) fn require_room(&self, more: usize) -> Result<(), String> {
        if more > 0 && self.index.items + more as u64 > MAX_ITEMS {
            return Err(format!("The world is full: its scripts keep at most {MAX_ITEMS} items."));
        }
        Ok(())
    }
    /// A quicker [`Tree::with_life`] for every call. It must leave `edition` and `topics` alone.
    fn with_calls(&mut self, id: ObjectId, change: impl FnOnce(&mut Life)) {
        if let Some(life) = self.moving(id).and_then(life_of) {
            let was = life.agenda();
            change(life);
            let is = life.agenda();
            self.index.reschedule(id, [was, is]);
        }
    }

    /// Takes the call that is due first.
    fn take_call(&mut self) -> Option<(Pending, Callee)> {
        let (_, id) = self.index.due.pop_first()?;
        let object = self.moving(id)?;
        let life = life_of(object).filter(|life| !life.waiting.is_empty())?;
        let call = life.waiting.remove(0);
        let (next, callee) = (object.next_due(), Callee::of(id, object));
        self.index.reschedule(id, [(None, call.items()), (next, 0)]);
        Some((call, callee?))
    }

    pub(super) fn with_life(&mut self, id: ObjectId, change: impl FnOnce(&mut Life)) {
        self.with_activity(id, |activity| activity.life.as_mut().map_or((), change));
    }

    /// Leaves an event for a script, if that has a handler for it and is able to take it.
    pub(super) fn tell(&mut self, id: ObjectId, event: Pending) {
        let object = self.get(id).filter(|it| it.has_function(&event.function));
        let life = object.and_then(|it| it.life()).filter(|it| it.suspended.is_none());
        if life.is_some_and(|life| !life.is_crowded()) {
            self.with_life(id, |life| life.expect(event));
        }
    }
}

impl World {
    /// It is run at once, so that its sender can be told how it came out.
    pub(crate) fn send_to_script(
        &mut self,
        from: &Origin,
        id: ObjectId,
        (message, args): (&str, Vec<Value>),
        cx: &mut Context<Self>,
    ) -> Result<(), String> {
        if args.len() > MAX_ARGS {
            return Err(format!("A message has at most {MAX_ARGS} arguments."));
        }
        let sender = Value::new(self.who(PersonId::of(&from.sender))).ok();
        let (function, cause) = (handler_of(message)?, Cause::Message);
        if super::senses::is_event(&function) {
            return Err(format!("“{message}” is an event, so no person can send it as a message."));
        } else if args.iter().map(Value::items).sum::<usize>() > super::value::MAX_ITEMS {
            return Err(Unfit::TooLarge.into());
        }
        let call = Pending { due_us: cx.now(), function, args, cause, sender };
        self.require_handler(id, &call)?;
        if let Some(why) = self.tree.find(id)?.life().and_then(|life| life.suspended.as_ref()) {
            return Err(format!("That script is suspended. {why}"));
        }
        // So that a flood of messages is refused, and gets no script suspended.
        let head = self.tree.get(self.tree.head(id)).and_then(Object::life);
        let owed = head.map_or(0, |life| life.load.owed(cx.now(), FAMILY.a_step));
        if owed > FAMILY.burst / 2 || self.load.owed(cx.now(), WORLD.a_step) > 2 * WORLD.burst {
            return Err("That script is busy. Try again in a moment.".into());
        }
        Callee::of(id, self.tree.find(id)?).map_or(Ok(()), |callee| self.run(callee, call, cx))
    }

    /// Call it after anything that may have edited a script or left an event.
    pub(crate) fn run_scripts(&mut self, cx: &mut Context<Self>) {
        let now = cx.now();
        while self.alarms.first().is_some_and(|alarm| *alarm <= now) {
            self.alarms.pop_first();
        }
        loop {
            self.settle_scripts(cx);
            let Some((due, _)) = self.tree.index.due.first().copied() else { return };
            if due > now {
                return self.set_alarm(due, cx);
            } else if self.load.owed(now, WORLD.a_step) > WORLD.burst {
                return self.set_alarm(now + STEP, cx);
            }
            _ = self.tree.take_call().map(|(call, callee)| self.run(callee, call, cx));
        }
    }

    fn set_alarm(&mut self, time: Time, cx: &mut Context<Self>) {
        if self.alarms.first().is_none_or(|alarm| *alarm > time) {
            self.alarms.insert(time);
            cx.future_at(time, Future::Scripts);
        }
    }

    fn run(&mut self, callee: Callee, call: Pending, cx: &mut Context<Self>) -> Result<(), String> {
        let (id, head, now) = (callee.id, callee.head, cx.now());
        if self.is_disowned(head) {
            self.tree.with_life(id, |life| life.park(call));
            self.suspend_family(head, AUTHOR_IS_LOWERED, cx);
            return Err(format!("That script is suspended. {AUTHOR_IS_LOWERED}"));
        }
        let Some(Report { state, mut effects, cost }) = self.make_call(callee, &call, cx) else {
            return Ok(());
        };

        cx.spend(Duration::from_nanos(cost * NANOS_AN_OPERATION));
        self.load.add(cost, now, WORLD.a_step);
        let outcome = state.as_ref().map(drop);
        let outcome =
            outcome.map_err(|it| format!("`{}` failed{}", call.function, it.mistake.tail()));
        let is_news = outcome.is_err() || !effects.log.is_empty();
        let (mut trouble, mut owed) = (effects.flood, 0);
        self.tree.with_calls(id, |life| {
            effects.log.iter().for_each(|line| life.write(now, line));
            outcome.iter().for_each(|()| life.overruns = 0);
            outcome.as_ref().err().into_iter().for_each(|why| life.write(now, why));
            match state {
                Ok(state) => {
                    std::mem::replace(&mut life.state, state).recycle();
                    // So that `on_edit` can start a loop again without doubling it.
                    if call.function == "on_edit" {
                        effects
                            .cancelled
                            .extend(effects.futures.iter().map(|it| it.function.clone()));
                    }
                    let is_cancelling = !effects.cancelled.is_empty();
                    for calls in
                        [&mut life.waiting, &mut life.parked].into_iter().filter(|_| is_cancelling)
                    {
                        calls.retain(|it| {
                            it.cause != Cause::Future || !effects.cancelled.contains(&it.function)
                        });
                    }
                    // A loop that has failed is not kept beside one that is begun anew.
                    life.parked.retain(|it| {
                        it.function == call.function
                            || effects.futures.iter().all(|new| new.function != it.function)
                    });
                    effects.futures.into_iter().for_each(|call| life.expect(call));
                }
                Err(mut failure) => {
                    // Someone who sends it more than it can keep is the one at fault.
                    let is_from_person = call.cause == Cause::Message
                        && call.sender.as_ref().is_some_and(|it| it.data().is_map());
                    let is_their_data = is_from_person && call.items() > LARGE_MESSAGE_ITEMS;
                    failure.is_overrun &= !is_their_data;
                    life.overruns = life.overruns.saturating_add(failure.is_overrun.into());
                    // A future's loop has ended with it, so it has no other chances.
                    let is_last = life.overruns >= MAX_OVERRUNS || call.cause == Cause::Future;
                    if failure.is_overrun && is_last {
                        trouble.get_or_insert_with(|| failure.mistake.text.clone());
                    }
                    life.fault = Some(failure.mistake);
                    life.park(call);
                }
            }
            owed = if head == id { life.load.add(cost, now, FAMILY.a_step) } else { 0 };
        });
        if head != id {
            self.tree.with_calls(head, |life| owed = life.load.add(cost, now, FAMILY.a_step));
        }
        if owed > FAMILY.burst {
            let share = FAMILY.a_step;
            trouble.get_or_insert(format!("It keeps using more than {share} operations a step."));
        }
        effects.signals.into_iter().for_each(|signal| cx.signal(signal));
        if let Some(why) = trouble {
            self.suspend_family(head, &why, cx);
        } else if is_news || self.is_being_read(id) {
            cx.signal(Signal::Changed(self.tree.root(id)));
        }
        if !effects.removed.is_empty() {
            let by = self.tree.get(id).map(|it| it.title()).unwrap_or_default();
            for id in effects.removed {
                self.retire(id, &by, &mut |signal| cx.signal(signal));
            }
        }
        outcome
    }

    /// Whether a window shows its state.
    fn is_being_read(&self, id: ObjectId) -> bool {
        let mut windows = self.tree.index.concerned(Concern::Window);
        windows.any(|it| self.tree.get(it).is_some_and(|it| it.traits().subject == Some(id)))
    }

    pub(super) fn suspend_family(&mut self, head: ObjectId, why: &str, cx: &mut Context<Self>) {
        for id in self.tree.made_by(head).chain([head]).collect::<Vec<_>>() {
            self.tree.with_life(id, |life| life.suspend(cx.now(), why.into()));
        }
        cx.signal(Signal::Changed(self.tree.root(head)));
    }
}
