//! Counts what a call costs, in *operations*, alike on every machine.
//!
//! One of Rhai's operations may copy or walk all the data in hand. So that data is weighed every
//! few operations, and each operation counts for more while there is much of it.

use std::cell::Cell;

use rhai::{Dynamic, EvalAltResult, EvalContext, Position};

use super::Outcome;
use crate::script::value::{MAX_ITEMS, items_in};

/// With so many items in hand, an operation counts once more.
const ITEMS_AN_OPERATION: usize = 64;
/// In one function's variables and its `this`.
const MAX_ITEMS_IN_HAND: usize = 4 * MAX_ITEMS;
const WEIGH_EVERY: u64 = 28;

struct Meter {
    spent: Cell<u64>,
    allowance: Cell<u64>,
    /// What one operation counts for.
    weight: Cell<u64>,
    /// The items of the largest constant, which any operation may copy.
    standing: Cell<usize>,
    /// How much will have been spent when the data is next weighed.
    weigh_at: Cell<u64>,
    line: Cell<usize>,
}

thread_local! {
    static METER: Meter = const {
        Meter {
            spent: Cell::new(0),
            allowance: Cell::new(0),
            weight: Cell::new(1),
            standing: Cell::new(0),
            weigh_at: Cell::new(0),
            line: Cell::new(0),
        }
    };
}

fn weight_of(items: usize) -> u64 {
    1 + (items / ITEMS_AN_OPERATION) as u64
}

pub(in crate::script) fn begin(allowance: u64, standing: usize, in_hand: usize) {
    METER.with(|meter| {
        meter.spent.set(0);
        meter.allowance.set(allowance);
        meter.weight.set(weight_of(standing + in_hand));
        meter.standing.set(standing);
        meter.weigh_at.set(WEIGH_EVERY);
        meter.line.set(0);
    });
}

pub(in crate::script) fn spent() -> u64 {
    METER.with(|meter| meter.spent.get().min(meter.allowance.get()))
}

/// Gives a token to stop with, once the allowance is gone.
#[inline]
pub(super) fn tick() -> Option<Dynamic> {
    let over = METER.with(|meter| {
        meter.spent.set(meter.spent.get() + meter.weight.get());
        meter.spent.get() > meter.allowance.get()
    });
    if over { Some(Dynamic::UNIT) } else { None }
}

/// For work that is done in one of Rhai's operations.
pub(in crate::script) fn charge(operations: usize) -> Outcome<()> {
    METER.with(|meter| {
        meter.spent.set(meter.spent.get() + operations as u64);
        if meter.spent.get() > meter.allowance.get() {
            return Err(EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into());
        }
        Ok(())
    })
}

pub(in crate::script) fn too_large() -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge(String::new(), Position::NONE).into()
}

#[inline]
pub(super) fn is_time_to_weigh() -> bool {
    METER.with(|meter| meter.spent.get() >= meter.weigh_at.get())
}

pub(super) fn weigh(context: &EvalContext<'_, '_, '_, '_, '_, '_>) -> Outcome<()> {
    METER.with(|meter| {
        // At uneven times, so that a loop's large data can't always fall between them.
        meter.weigh_at.set(meter.spent.get() + WEIGH_EVERY + meter.spent.get() % 11);
        let in_hand = context.scope().iter_raw().map(|(.., it)| it).chain(context.this_ptr());
        let items = in_hand.map(items_in).sum::<Option<usize>>();
        // Rhai's own limits miss what grows by `a[i] = b`, and say nothing of depth.
        let items = items.filter(|it| *it <= MAX_ITEMS_IN_HAND).ok_or_else(too_large)?;
        meter.weight.set(weight_of(items + meter.standing.get()).max(meter.weight.get() * 3 / 4));
        Ok(())
    })
}

pub(super) fn reach_line(line: usize) {
    METER.with(|meter| meter.line.set(line));
}

/// The line of the last probe. Rhai forgets where a limit was met.
pub(super) fn line() -> usize {
    METER.with(|meter| meter.line.get())
}
