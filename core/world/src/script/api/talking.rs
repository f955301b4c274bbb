//! Time, chance, messages, signals and sound.

use std::any::TypeId;
use std::sync::Arc;

use rhai::{Dynamic, Engine, ImmutableString};

use super::{Args, Entry, done, in_call, number, span, text, thing, vector};
use crate::script::activity::Cause;
use crate::script::call::{Call, Stir, with_call};
use crate::script::language::Outcome;
use crate::script::language::meter::charge;
use crate::script::schedule::{MAX_ARGS, handler_of};
use crate::script::{Concern, Life, Pending, Value};
use crate::{Impact, ObjectId, Signal, Sound};

const MAX_TOPICS: usize = 64;
/// Each of these has every replica do something more, so a script has about a thousand a second.
const SIGNAL_COST: usize = 1500;
const LINES_KEPT: usize = 20;

/// What a script has told the programs outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Notice {
    pub from: ObjectId,
    pub name: String,
    pub args: Vec<Value>,
}

pub(super) const FUNCTIONS: &[Entry] = &[
    ("now", false, 0..=0, |call, _| Ok(((call.now.as_micros() / 1000) as i64).into())),
    ("random", false, 0..=0, |call, _| Ok(call.share().into())),
    ("random", false, 2..=2, |call, args| {
        let (least, most) = (number(args[0])?, number(args[1])?);
        Ok(match (args[0].as_int(), args[1].as_int()) {
            (Ok(a), Ok(b)) => {
                let offset = (u128::from(call.random()) * (u128::from(a.abs_diff(b)) + 1)) >> 64;
                a.min(b).wrapping_add(offset as i64).into()
            }
            _ => (least + (most - least) * call.share()).into(),
        })
    }),
    ("future", false, 2..=2 + MAX_ARGS, future),
    ("cancel", false, 1..=1, |call, args| {
        let name = call.own_function(args[0])?;
        charge(10 + call.effects.futures.len() / 4)?;
        call.effects.futures.retain(|it| it.cause != Cause::Future || name != it.function);
        call.effects
            .cancelled
            .extend((!call.effects.cancelled.iter().any(|it| name == *it)).then(|| name.into()));
        Ok(Dynamic::UNIT)
    }),
    ("send", true, 1..=1 + MAX_ARGS, |call, args| {
        let (to, function) = (thing(args[0])?, handler_of(&text(args[1])?)?);
        call.send(to, function, values(&args[2..])?).map(Dynamic::from)
    }),
    ("sender", false, 0..=0, |call, _| Ok(call.sender.clone().unwrap_or_default().into_data())),
    ("publish", false, 1..=1 + MAX_ARGS, |call, args| {
        let (topic, args) = (text(args[0])?, values(&args[1..])?);
        let subscribers = call.world.tree.concerned(Concern::Subscribed);
        charge(2 * subscribers.len())?;
        for id in subscribers {
            let function = call.object(id)?.life().and_then(|it| it.topics.get(topic.as_str()));
            function.cloned().map(|it| call.send(id, it, args.clone())).transpose()?;
        }
        Ok(Dynamic::UNIT)
    }),
    ("subscribe", false, 1..=2, |call, args| {
        let (topic, usual) = (text(args[0])?, handler_of(&text(args[0])?)?);
        let function =
            args.get(1).map_or(Ok(usual), |it| call.own_function(it).map(String::from))?;
        let topics = call.object(call.me)?.life().map(|it| &it.topics);
        if topics.is_some_and(|it| it.len() >= MAX_TOPICS && !it.contains_key(topic.as_str())) {
            return Err(format!("A script may subscribe to at most {MAX_TOPICS} topics.").into());
        }
        done(call.with_activity(call.me, Stir::Nobody, |it| {
            it.life.as_mut().map(|life| life.topics.insert(topic.into(), function));
        }))
    }),
    ("unsubscribe", false, 1..=1, |call, args| {
        let topic = text(args[0])?;
        done(call.with_activity(call.me, Stir::Nobody, |it| {
            it.life.as_mut().map(|life| life.topics.remove(topic.as_str()));
        }))
    }),
    ("signal", false, 1..=1 + MAX_ARGS, |call, args| {
        let notice =
            Notice { from: call.me, name: text(args[0])?.into(), args: values(&args[1..])? };
        charge(
            SIGNAL_COST
                + notice.name.len() / 16
                + notice.args.iter().map(Value::items).sum::<usize>(),
        )?;
        call.effects.signals.push(Signal::Notice(Arc::new(notice)));
        Ok(Dynamic::UNIT)
    }),
    ("sound", false, 1..=2, |call, args| {
        let (sound, size) = match text(args[0])?.as_str() {
            "knock" => (Sound::Block, 0.2),
            "clack" => (Sound::Ball, 0.1),
            "thud" => (Sound::Turf, 0.2),
            "splash" => (Sound::Water, 0.2),
            _ => return Err("The sounds are knock, clack, thud and splash.".into()),
        };
        call.sound(sound, size, args.get(1).map(|it| &**it))
    }),
    ("chime", false, 1..=2, |call, args| {
        let semitones = number(args[0])?.clamp(-36.0, 36.0).round() as i8;
        call.sound(Sound::Chime(semitones), 0.2, args.get(1).map(|it| &**it))
    }),
];

pub(super) fn define(engine: &mut Engine) {
    let write = |line: &str| {
        _ = charge(50);
        with_call(|call| {
            let log = &mut call.effects.log;
            log.push(line.into());
            log.drain(..log.len().saturating_sub(LINES_KEPT));
        });
    };
    engine.on_print(write).on_debug(move |line, _, _| write(line));
    engine.register_fn("print", |(): ()| "()");
    // Rhai finds it sooner by its exact types.
    let usual = [TypeId::of::<i64>(), TypeId::of::<ImmutableString>()];
    engine.register_raw_fn("future", usual, |_, args| in_call(|call| future(call, args)));
}

fn future(call: &mut Call, args: Args<'_>) -> Outcome {
    let (span, name) = (span(args[0])?, call.own_function(args[1])?);
    // Scripts see only whole milliseconds, and so their calls can share a wake-up.
    let early = if span.subsec_micros() % 1000 == 0 { call.now.as_micros() % 1000 } else { 0 };
    let due = call.now + (span - std::time::Duration::from_micros(early));
    done(call.post(call.me, Pending::future(due, &name, values(&args[2..])?)))
}

fn values(args: Args<'_>) -> Outcome<Vec<Value>> {
    args.iter().map(|it| Ok(Value::new((**it).clone()).map_err(String::from)?)).collect()
}

impl Call {
    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        (self.random() >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn own_function(&self, name: &Dynamic) -> Outcome<ImmutableString> {
        let name = text(name)?;
        if self.traits.script.as_ref().is_some_and(|it| it.source.has_function(&name)) {
            return Ok(name);
        }
        Err(format!("This script has no function `{:.40}`.", name.as_str()).into())
    }

    /// Says whether a script is there to take it.
    fn send(&mut self, to: ObjectId, function: String, args: Vec<Value>) -> Outcome<bool> {
        let Some(object) = self.world.tree.get(to) else { return Ok(false) };
        let is_heard = object.has_function(&function) || object.has_function("on_message");
        let is_deaf = |life: &Life| life.suspended.is_some() || to != self.me && life.is_crowded();
        if !is_heard || object.life().is_some_and(is_deaf) {
            return Ok(false);
        } else if let Some((source, edition)) =
            object.source().cloned().zip(object.edition()).filter(|_| object.life().is_none())
        {
            // It has been copied in this call, and has to start before it hears.
            let life = crate::script::lifecycle::begun(&source, edition, self.now);
            self.with_activity(to, Stir::View, |activity| activity.life = Some(life))?;
        }
        let sender = Value::new(Dynamic::from(self.me)).ok();
        let call = Pending { due_us: self.now, function, args, cause: Cause::Message, sender };
        self.post(to, call).map(|()| true)
    }

    fn sound(&mut self, sound: Sound, size: f32, at: Option<&Dynamic>) -> Outcome {
        charge(SIGNAL_COST)?;
        let at = at.map_or(self.placed(self.me).map(|it| it.at), vector)?;
        let (space, at) = (self.object(self.me)?.space, crate::placement::position(at)?);
        self.effects.signals.push(Signal::Impact(Impact { space, at, sound, speed: 3.0, size }));
        Ok(Dynamic::UNIT)
    }
}
