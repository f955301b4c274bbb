//! The `vec`: three numbers, for places, sizes, turns and directions.

use glam::DVec3;
use rhai::{Dynamic, Engine};

use super::Outcome;
use crate::script::api::number;

type Operator = fn(DVec3, DVec3) -> DVec3;

const OPERATORS: [(&str, Operator); 5] = [
    ("+", |a, b| a + b),
    ("-", |a, b| a - b),
    ("*", |a, b| a * b),
    ("/", |a, b| a / b),
    ("cross", DVec3::cross),
];

pub(super) fn define(engine: &mut Engine) {
    engine.register_type_with_name::<DVec3>("vec");
    engine.register_fn("vec", |x, y, z| -> Outcome<DVec3> {
        Ok(DVec3::new(number(&x)?, number(&y)?, number(&z)?))
    });
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        engine
            .register_get(name, move |it: &mut DVec3| it[axis])
            .register_set(name, move |it: &mut DVec3, part: f64| it[axis] = part)
            .register_set(name, move |it: &mut DVec3, part: i64| it[axis] = part as f64);
    }
    for (name, f) in OPERATORS {
        engine.register_fn(name, move |a: DVec3, b: DVec3| f(a, b));
        if matches!(name, "*" | "/") {
            engine
                .register_fn(name, move |a: DVec3, b: f64| f(a, DVec3::splat(b)))
                .register_fn(name, move |a: DVec3, b: i64| f(a, DVec3::splat(b as f64)));
        }
    }
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |it: DVec3| format!("vec({}, {}, {})", it.x, it.y, it.z));
    }
    engine.register_fn("lerp", |from: DVec3, to: DVec3, share: Dynamic| -> Outcome<DVec3> {
        Ok(from + (to - from) * number(&share)?)
    });
    engine
        .register_fn("*", |a: f64, b: DVec3| b * a)
        .register_fn("*", |a: i64, b: DVec3| b * a as f64)
        .register_fn("-", |it: DVec3| -it)
        .register_fn("==", |a: DVec3, b: DVec3| a == b)
        .register_fn("!=", |a: DVec3, b: DVec3| a != b)
        .register_fn("dot", DVec3::dot)
        .register_fn("length", DVec3::length)
        .register_fn("distance", DVec3::distance)
        .register_fn("unit", DVec3::normalize_or_zero);
}
