//! One call of a script's function. It changes objects as it goes, so that it can read what it has
//! done, and keeps what they were. All else waits until it has succeeded.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::sync::Arc;

use rhai::{Dynamic, EvalAltResult, Position};
use tulgey_teatime::{Context, Time};

use super::activity::{Cause, MAX_WAITING};
use super::language::meter::{self, charge};
use super::language::{Failure, Outcome, Program};
use super::{Activity, Mistake, Pending, Value};
use crate::{Object, ObjectId, Signal, Traits, World};

/// In operations.
const ALLOWANCE: u64 = 200_000;
/// What making a call costs, and changing an object.
const CALL_COST: usize = 20;
const CHANGE_COST: usize = 20;

/// Who has to hear of a change. Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stir {
    Nobody,
    /// Rapier, of a loose thing's velocity.
    Nudge,
    View,
    Physics,
}

/// What a call starts from.
pub(super) struct Callee {
    pub(super) id: ObjectId,
    pub(super) head: ObjectId,
    traits: Arc<Traits>,
    state: Value,
    waiting: usize,
}

impl Callee {
    pub(super) fn of(id: ObjectId, object: &Object) -> Option<Self> {
        let (life, head) = (object.life()?, object.maker().map_or(id, |maker| maker.head));
        let (traits, state) = (object.traits().clone(), life.state.working_copy());
        Some(Self { id, head, traits, state, waiting: life.waiting.len() })
    }
}

pub(super) struct Call {
    /// It is moved in here for as long as the call lasts, as Rhai's functions can borrow nothing.
    pub(super) world: World,
    pub(super) me: ObjectId,
    pub(super) traits: Arc<Traits>,
    pub(super) now: Time,
    pub(super) sender: Option<Value>,
    random: u64,
    /// How many calls waited for this script as this one began.
    waiting: usize,
    /// Each object that it has changed or made, with what that was.
    before: BTreeMap<ObjectId, (Option<Object>, Stir)>,
    /// Those that it has changed, in the order in which it first did.
    order: Vec<ObjectId>,
    pub(super) effects: Effects,
}

#[derive(Default)]
pub(super) struct Effects {
    /// For the script itself.
    pub(super) futures: Vec<Pending>,
    pub(super) cancelled: Vec<String>,
    pub(super) removed: Vec<ObjectId>,
    pub(super) signals: Vec<Signal>,
    /// It is kept even if the call fails, as that is when it is wanted.
    pub(super) log: Vec<String>,
    /// Why the script is to be suspended.
    pub(super) flood: Option<String>,
}

thread_local! {
    static CURRENT: RefCell<Option<Box<Call>>> = const { RefCell::new(None) };
    /// The last call, with an empty world in it. Making one anew takes as long as a short script.
    static SPARE: Cell<Option<Box<Call>>> = const { Cell::new(None) };
}

/// Nothing while constants are being worked out.
pub(super) fn with_call<T>(work: impl FnOnce(&mut Call) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|call| call.as_deref_mut().map(work))
}

impl Call {
    fn spare() -> Self {
        Self {
            world: World::default(),
            me: ObjectId(0),
            traits: Arc::default(),
            now: Time::default(),
            sender: None,
            random: 0,
            waiting: 0,
            before: BTreeMap::new(),
            order: Vec::new(),
            effects: Effects::default(),
        }
    }

    /// SplitMix64, from a seed that the island has drawn for this call.
    pub(super) fn random(&mut self) -> u64 {
        self.random = self.random.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.random ^ (self.random >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    pub(super) fn exists(&self, id: ObjectId) -> bool {
        let (tree, removed) = (&self.world.tree, &self.effects.removed);
        tree.get(id).is_some()
            && (removed.is_empty() || !tree.ancestry(id).any(|it| removed.contains(&it)))
    }

    /// What the call has removed can still be read and changed until it ends.
    pub(super) fn object(&self, id: ObjectId) -> Outcome<&Object> {
        self.world.tree.get(id).ok_or_else(|| "That thing has been removed.".into())
    }

    /// An error that no `catch` stops, and that suspends the script.
    pub(super) fn flood(&mut self, why: String) -> Box<EvalAltResult> {
        self.effects.flood = Some(why.clone());
        EvalAltResult::ErrorTerminated(why.into(), Position::NONE).into()
    }

    fn remember(&mut self, id: ObjectId, stir: Stir) -> Outcome<()> {
        charge(CHANGE_COST)?;
        let (_, most) = self.before.entry(id).or_insert_with(|| {
            self.order.push(id);
            (self.world.tree.get(id).cloned(), stir)
        });
        *most = stir.max(*most);
        Ok(())
    }

    /// Adds or replaces an object.
    pub(super) fn put(&mut self, id: ObjectId, object: Object, stir: Stir) -> Outcome<()> {
        charge(object.traits().points() / 16 + object.content().text.len() / 256)?;
        self.remember(id, stir)?;
        Ok(self.world.tree.put(id, object)?)
    }

    pub(super) fn with_activity(
        &mut self,
        id: ObjectId,
        stir: Stir,
        change: impl FnOnce(&mut Activity),
    ) -> Outcome<()> {
        charge(self.object(id)?.items() / 8)?;
        self.remember(id, stir)?;
        self.world.tree.with_activity(id, change);
        Ok(())
    }

    /// Has a script's function called, after this call.
    pub(super) fn post(&mut self, to: ObjectId, call: Pending) -> Outcome<()> {
        charge(call.items())?;
        if to == self.me && self.waiting + self.effects.futures.len() >= MAX_WAITING {
            let why = format!("At most {MAX_WAITING} futures and messages may wait for a script.");
            return Err(self.flood(why));
        } else if to == self.me {
            self.effects.futures.push(call);
            return Ok(());
        }
        self.with_activity(to, Stir::Nobody, |it| {
            it.life.iter_mut().for_each(|it| it.expect(call.clone()))
        })
    }

    fn take_back(&mut self) {
        for id in self.order.iter().rev() {
            self.world.tree.restore(*id, self.before.remove(id).and_then(|(was, _)| was));
        }
        let Effects { log, flood, .. } = std::mem::take(&mut self.effects);
        self.effects = Effects { log, flood, ..Effects::default() };
    }
}

/// How a call has come out.
pub(super) struct Report {
    pub(super) state: Result<Value, Failure>,
    pub(super) effects: Effects,
    pub(super) cost: u64,
}

/// The function to call and its arguments, or why there is none.
fn handler<'a>(program: &Program, call: &'a Pending) -> Result<(&'a str, Vec<Dynamic>), String> {
    let takes = |name: &str| program.functions.get(name).map_or(&[][..], Vec::as_slice);
    let (name, count) = (call.function.as_str(), call.args.len());
    let args = || call.args.iter().map(|it| it.data().clone()).collect::<Vec<_>>();
    match (takes(name), name.strip_prefix("on_")) {
        (all, _) if all.contains(&count) => Ok((name, args())),
        ([0, ..], _) if call.cause == Cause::Event => Ok((name, Vec::new())),
        ([], Some(message)) if call.cause == Cause::Message && takes("on_message").contains(&2) => {
            Ok(("on_message", vec![message.into(), args().into()]))
        }
        ([], _) => Err(format!("The script has no function `{name}`.")),
        ([wanted, ..], _) => {
            let plural = if *wanted == 1 { "" } else { "s" };
            Err(format!("`{name}` takes {wanted} argument{plural}, and was given {count}."))
        }
    }
}

impl World {
    /// Why a script can't take a call. Nothing has been run then, so the fault is the sender's.
    pub(super) fn require_handler(&self, id: ObjectId, call: &Pending) -> Result<(), String> {
        let source = self.tree.find(id)?.source().ok_or("That has no script.")?;
        source.require_compiles()?;
        source.program().map_or(Ok(()), |program| handler(program, call).map(drop))
    }

    /// Makes the call. Its changes to objects stand if it succeeds.
    pub(super) fn make_call(
        &mut self,
        Callee { id: me, traits, state, waiting, .. }: Callee,
        pending: &Pending,
        cx: &mut Context<Self>,
    ) -> Option<Report> {
        let (held, now) = (state.items(), cx.now());
        let failure = |mistake, is_overrun| Failure { mistake, is_overrun };
        let plain =
            |why: String, is_overrun| failure(Mistake::new(Position::NONE, &why), is_overrun);
        let source = &traits.script.as_ref()?.source;
        let program = source.program().map_err(|mistake| failure(mistake.clone(), false));
        meter::begin(
            ALLOWANCE,
            program.as_ref().map_or(0, |it| it.largest),
            held + pending.items(),
        );
        let mut call = SPARE.take().unwrap_or_else(|| Box::new(Call::spare()));
        std::mem::swap(&mut call.world, self);
        (call.me, call.traits, call.now, call.waiting) = (me, traits.clone(), now, waiting);
        (call.sender, call.random) = (pending.sender.clone(), cx.random());
        CURRENT.set(Some(call));
        let this = program.and_then(|program| {
            let (function, args) = handler(program, pending).map_err(|why| {
                let mistake = Mistake::new(program.line_of(&pending.function), &why);
                failure(mistake, false)
            })?;
            program.run(function, state.into_data(), args)
        });
        let mut call = CURRENT.take()?;
        let mut state = this.and_then(|this| {
            Value::new(this).map_err(|unfit| {
                let is_overrun = matches!(unfit, super::value::Unfit::TooLarge);
                plain(format!("`this` can't be kept. {}", String::from(unfit)), is_overrun)
            })
        });
        let futures: usize = call.effects.futures.iter().map(Pending::items).sum();
        if let Ok(kept) = &state
            && let Err(why) =
                call.world.tree.require_room((kept.items() + futures).saturating_sub(held))
        {
            call.effects.flood = Some(why.clone());
            state = Err(plain(why, true));
        }
        if state.is_err() {
            call.take_back();
        }
        std::mem::swap(&mut call.world, self);
        while let Some((id, (_, stir))) = call.before.pop_first() {
            self.stir(id, stir, cx);
        }
        call.order.clear();
        let effects = std::mem::take(&mut call.effects);
        SPARE.set(Some(call));
        Some(Report { state, effects, cost: meter::spent() + (CALL_COST + held / 2) as u64 })
    }

    fn stir(&mut self, id: ObjectId, stir: Stir, cx: &mut Context<Self>) {
        let Some(object) = self.tree.get(id).filter(|_| stir > Stir::Nobody) else { return };
        if object.physics && stir < Stir::Physics {
            self.spaces.entry(object.space).and_modify(|it| it.physics.nudge(id, true));
        }
        if stir >= Stir::View {
            self.announce(id, stir == Stir::Physics, &mut |signal| cx.signal(signal));
        }
    }
}
