//! What a script can do to its world. `docs/script-api.md` is the reference.
//! A name that has been released keeps its meaning.

mod fields;
mod finding;
mod making;
mod moving;
mod talking;

use std::any::TypeId;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rhai::{Dynamic, Engine, FnPtr};

use super::call::{Call, with_call};
use super::language::Outcome;
use super::value::kind_of;
use crate::ObjectId;
pub use talking::Notice;

const OUTSIDE_A_CALL: &str = "A constant can't use the world. Work this out in a function.";
/// A year.
const LONGEST_MS: f64 = 3.2e10;

type Args<'a> = &'a [&'a mut Dynamic];
type Function = fn(&mut Call, Args<'_>) -> Outcome;

/// A function's name, whether it is a thing's, how many further arguments it takes, and itself.
type Entry = (&'static str, bool, std::ops::RangeInclusive<usize>, Function);

const TABLES: [&[Entry]; 4] =
    [finding::FUNCTIONS, making::FUNCTIONS, moving::FUNCTIONS, talking::FUNCTIONS];

#[cfg(test)]
pub(crate) fn names() -> impl Iterator<Item = String> {
    TABLES.into_iter().flatten().map(|(name, ..)| name.to_string()).chain(fields::names())
}

fn in_call(work: impl FnOnce(&mut Call) -> Outcome) -> Outcome {
    with_call(work).unwrap_or_else(|| Err(OUTSIDE_A_CALL.into()))
}

pub(super) fn define(engine: &mut Engine) {
    engine.register_type_with_name::<ObjectId>("thing");
    engine.register_fn("==", |a: ObjectId, b: ObjectId| a == b);
    engine.register_fn("!=", |a: ObjectId, b: ObjectId| a != b);
    for (name, is_method, counts, function) in TABLES.into_iter().flatten().cloned() {
        for count in counts {
            let mut types = Vec::from_iter(is_method.then(TypeId::of::<ObjectId>));
            types.extend(vec![TypeId::of::<Dynamic>(); count]);
            engine
                .register_raw_fn(name, types, move |_, args| in_call(|call| function(call, args)));
        }
    }
    fields::define(engine);
    talking::define(engine);
}

/// A name that is no local variable.
pub(super) fn variable(name: &str) -> Outcome<Option<Dynamic>> {
    let found = with_call(|call| {
        if name == "me" {
            return Some(Dynamic::from(call.me));
        }
        let program = call.traits.script.as_ref()?.source.program().ok()?;
        let parameter = program.parameters.iter().find(|it| it.name == name);
        let value = parameter.map(|it| it.given(&call.traits.parameters));
        let value = value.or_else(|| program.constants.get(name).cloned());
        // Rhai would take whichever function of that name comes first in a hash map.
        let function = || program.functions.get(name).and(FnPtr::new(name).ok()).map(Dynamic::from);
        value.map(|it| it.into_data()).or_else(function)
    });
    if found.is_none() && name == "me" { Err(OUTSIDE_A_CALL.into()) } else { Ok(found.flatten()) }
}

fn wrong(wanted: &str, given: &Dynamic) -> Box<rhai::EvalAltResult> {
    format!("This needs {wanted}, and was given {}.", kind_of(given)).into()
}

pub(super) fn number(given: &Dynamic) -> Outcome<f64> {
    let number = given.as_float().or(given.as_int().map(|it| it as f64));
    match number.map_err(|_| wrong("a number", given))? {
        number if number.is_finite() => Ok(number),
        _ => Err("This needs a number, and was given NaN or infinity.".into()),
    }
}

fn vector(given: &Dynamic) -> Outcome<Vec3> {
    let vector = given.read_lock::<DVec3>().ok_or_else(|| wrong("a vec", given))?.as_vec3();
    // Far inside the range of an `f32`, so that sums and squares of these stay finite.
    crate::placement::within(vector, 1e12)
        .ok_or_else(|| "This needs a vec without NaN, infinity or a huge number in it.".into())
}

fn text(given: &Dynamic) -> Outcome<rhai::ImmutableString> {
    given.as_immutable_string_ref().map(|it| it.clone()).map_err(|_| wrong("text", given))
}

fn flag(given: &Dynamic) -> Outcome<bool> {
    given.as_bool().map_err(|_| wrong("true or false", given))
}

fn thing(given: &Dynamic) -> Outcome<ObjectId> {
    given.read_lock::<ObjectId>().map(|it| *it).ok_or_else(|| wrong("a thing", given))
}

/// From milliseconds. It is at least one of those, so that a loop of futures lets time pass.
fn span(given: &Dynamic) -> Outcome<Duration> {
    Ok(Duration::from_micros((number(given)?.clamp(1.0, LONGEST_MS) * 1000.0).round() as u64))
}

fn things(ids: impl IntoIterator<Item = ObjectId>) -> Dynamic {
    Dynamic::from_array(ids.into_iter().map(Dynamic::from).collect())
}

fn maybe(id: Option<ObjectId>) -> Dynamic {
    id.map_or(Dynamic::UNIT, Dynamic::from)
}

fn done(outcome: Outcome<()>) -> Outcome {
    outcome.map(Dynamic::from)
}
