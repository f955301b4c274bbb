//! Rhai names a closure by a hash that differs between machines, so no script may come to see one.

use rhai::{Dynamic, Engine, FnPtr, Map};

use super::Outcome;
use super::probes::CAUGHT;
use crate::script::Value;

const PREFIX: &str = "anon$";

pub(super) fn without_names(text: &str) -> String {
    let mut pieces = text.split(PREFIX);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, it| {
        text + "closure" + it.trim_start_matches(|it: char| it.is_ascii_hexdigit())
    })
}

fn caught(mut error: Dynamic) -> Dynamic {
    for field in error.as_map_mut().iter_mut().flat_map(|it| it.values_mut()) {
        if field.is_string() {
            *field = without_names(&field.to_string()).into();
        }
    }
    error
}

pub(super) fn define(engine: &mut Engine) {
    for name in ["to_string", "to_debug", "print", "debug"] {
        engine.register_fn(name, |it: FnPtr| format!("Fn({})", without_names(it.fn_name())));
    }
    engine.register_fn(CAUGHT, caught);
    engine.register_fn("to_json", |map: Map| -> Outcome<String> {
        Ok(Value::new(map.into()).map_err(String::from)?.to_json().to_string())
    });
}
