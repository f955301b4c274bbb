//! Maths from the libm crate, which gives the same bits everywhere. Each takes whole numbers too.

use std::f64::consts;

use rhai::{Dynamic, Engine};

use super::Outcome;
use crate::script::api::number;

/// Which of 0.0 and −0.0 is the lesser, and what a NaN gives, must not be left to the CPU.
fn lesser(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

fn greater(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() { b } else { a }
}

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

const UNARY: [(&str, Unary); 26] = [
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("asinh", libm::asinh),
    ("acosh", libm::acosh),
    ("atanh", libm::atanh),
    ("exp", libm::exp),
    ("ln", libm::log),
    ("log", libm::log10),
    ("sqrt", libm::sqrt),
    ("cbrt", libm::cbrt),
    ("floor", libm::floor),
    ("ceil", libm::ceil),
    ("ceiling", libm::ceil),
    ("round", libm::round),
    ("int", libm::trunc),
    ("fraction", |x| x - libm::trunc(x)),
    ("to_radians", |x| x * (consts::PI / 180.0)),
    ("to_degrees", |x| x * (180.0 / consts::PI)),
    ("to_float", |x| x),
];

const BINARY: [(&str, Binary); 7] = [
    ("atan", libm::atan2),
    ("atan2", libm::atan2),
    ("hypot", libm::hypot),
    ("pow", libm::pow),
    ("log", |x, base| libm::log(x) / libm::log(base)),
    ("min", lesser),
    ("max", greater),
];

fn to_int(x: f64) -> Outcome<i64> {
    if x.abs() < 9e18 { Ok(x as i64) } else { Err(format!("{x} is no whole number.").into()) }
}

pub(super) fn define(engine: &mut Engine) {
    for (name, f) in UNARY {
        engine.register_fn(name, move |x: f64| f(x)).register_fn(name, move |x: i64| f(x as f64));
    }
    for (name, f) in BINARY {
        engine
            .register_fn(name, move |x: f64, y: f64| f(x, y))
            .register_fn(name, move |x: i64, y: f64| f(x as f64, y))
            .register_fn(name, move |x: f64, y: i64| f(x, y as f64));
        if !matches!(name, "min" | "max") {
            engine.register_fn(name, move |x: i64, y: i64| f(x as f64, y as f64));
        }
    }
    let fixed = |x: f64, places: i64| format!("{x:.*}", places.clamp(0, 17) as usize);
    let not_a_number = |text: &str| format!("“{text:.40}” is not a number.").into();
    engine.register_fn("clamp", |x: i64, least: i64, most: i64| x.max(least).min(most));
    engine.register_fn("clamp", |x: Dynamic, least: Dynamic, most: Dynamic| -> Outcome<f64> {
        Ok(lesser(greater(number(&x)?, number(&least)?), number(&most)?))
    });
    engine.register_fn("lerp", |from: Dynamic, to: Dynamic, share: Dynamic| -> Outcome<f64> {
        Ok(number(&from)? + (number(&to)? - number(&from)?) * number(&share)?)
    });
    engine
        .register_fn("PI", || consts::PI)
        .register_fn("E", || consts::E)
        .register_fn("to_int", to_int)
        .register_fn("to_int", |x: i64| x)
        .register_fn("is_nan", f64::is_nan)
        .register_fn("is_finite", f64::is_finite)
        .register_fn("is_infinite", f64::is_infinite)
        .register_fn("fixed", fixed)
        .register_fn("fixed", move |x: i64, places: i64| fixed(x as f64, places))
        .register_fn("parse_int", move |text: &str| -> Outcome<i64> {
            text.trim().parse().map_err(|_| not_a_number(text))
        })
        .register_fn("parse_float", move |text: &str| -> Outcome<f64> {
            text.trim().parse().map_err(|_| not_a_number(text))
        });
}

#[test]
fn the_recorded_history_uses_each() {
    let script = include_str!("../../../../../tests/history/src/chapters/maths.rhai");
    for name in UNARY.map(|it| it.0).into_iter().chain(BINARY.map(|it| it.0)) {
        assert!(script.contains(&format!(" {name}(")), "{name}");
    }
}
