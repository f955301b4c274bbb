//! Rhai, with all that would differ between machines or run without bound taken out or replaced.
//! Its version, its features and every number here decide an island's bytes.

mod additions;
mod closures;
mod collections;
mod hints;
mod maths;
pub(super) mod meter;
mod mistake;
mod probes;
mod program;
mod through;
mod tokens;
mod vectors;

use std::sync::LazyLock;

use rhai::packages::{
    ArithmeticPackage, BasicArrayPackage, BasicIteratorPackage, BasicMapPackage,
    BasicStringPackage, LogicPackage, MoreStringPackage, Package,
};
use rhai::{Dynamic, Engine, EvalAltResult, Module};

use super::api;
use super::value::{BYTES_AN_ITEM, MAX_ITEMS};
pub use mistake::Mistake;
pub use program::Parameter;
pub(super) use program::{Failure, Program};

pub(super) type Outcome<T = Dynamic> = Result<T, Box<EvalAltResult>>;

const MAX_CALL_DEPTH: usize = 48;
const MAX_EXPRESSION_DEPTH: usize = 64;
const MAX_VARIABLES: usize = 256;
const MAX_FUNCTIONS: usize = 512;

/// The packages that read no clock, never sleep and call nothing of the platform's maths.
fn plain_engine() -> Engine {
    let (mut engine, mut module) = (Engine::new_raw(), Module::new());
    ArithmeticPackage::init(&mut module);
    LogicPackage::init(&mut module);
    BasicStringPackage::init(&mut module);
    MoreStringPackage::init(&mut module);
    BasicIteratorPackage::init(&mut module);
    BasicArrayPackage::init(&mut module);
    BasicMapPackage::init(&mut module);
    module.register_lazy_functions();
    module.build_index();
    // Rhai's own limits differ between debug and release builds.
    engine
        .register_global_module(module.into())
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_DEPTH)
        .set_max_variables(MAX_VARIABLES)
        .set_max_functions(MAX_FUNCTIONS)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_string_size(MAX_ITEMS * BYTES_AN_ITEM);
    engine
}

pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    // No script should be able to see a hash. If one does, it is at least that of all like machines.
    _ = rhai::config::hashing::set_hashing_seed(Some([1, 2, 3, 4]));
    let mut engine = plain_engine();
    // `**` goes to the platform's `pow` whatever is registered, and a curried function hides data.
    for symbol in ["**", "**=", "eval", "curry"] {
        engine.disable_symbol(symbol);
    }
    maths::define(&mut engine);
    vectors::define(&mut engine);
    collections::define(&mut engine);
    closures::define(&mut engine);
    through::define(&mut engine);
    api::define(&mut engine);
    // Rhai's own count of operations leaves out those in callbacks.
    engine.on_progress(|_| meter::tick());
    #[expect(deprecated, reason = "rhai marks it so only to say that it may change")]
    engine.on_var(|name, index, context| {
        if meter::is_time_to_weigh() {
            meter::weigh(&context)?;
        }
        // Only a local variable has an index.
        if index > 0 {
            Ok(None)
        } else if let Some(line) = name.strip_prefix(probes::PROBE) {
            meter::reach_line(line.parse().unwrap_or(0));
            Ok(Some(Dynamic::UNIT))
        } else if name == through::THROUGH {
            Ok(Some(Dynamic::from(through::Through)))
        } else {
            api::variable(name)
        }
    });
    engine
});
