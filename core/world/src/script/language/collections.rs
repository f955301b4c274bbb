//! Replaces the functions of arrays and text whose result or cost Rhai leaves open.

use std::any::TypeId;
use std::cmp::Ordering;
use std::sync::LazyLock;

use rhai::{Array, Dynamic, Engine, FnPtr, ImmutableString, NativeCallContext};

use super::meter::{charge, too_large};
use super::{Outcome, plain_engine};
use crate::script::value::{BYTES_AN_ITEM, MAX_ITEMS, items_in, kind_of};

/// A merge sort, so that even a comparer that contradicts itself gives one order everywhere.
fn sorted(
    mut items: Array,
    compare: &mut dyn FnMut(&Dynamic, &Dynamic) -> Outcome<Ordering>,
) -> Outcome<Array> {
    if items.len() < 2 {
        return Ok(items);
    }
    charge(items.len())?;
    let later = items.split_off(items.len() / 2);
    let (earlier, later) = (sorted(items, compare)?, sorted(later, compare)?);
    let (mut merged, mut later) = (Array::new(), later.into_iter().peekable());
    for item in earlier {
        while let Some(next) = later.peek()
            && compare(&item, next)?.is_gt()
        {
            merged.extend(later.next());
        }
        merged.push(item);
    }
    merged.extend(later);
    Ok(merged)
}

fn natural_order(a: &Dynamic, b: &Dynamic) -> Outcome<Ordering> {
    let number = |it: &Dynamic| it.as_float().or(it.as_int().map(|it| it as f64)).ok();
    let order = if let (Ok(a), Ok(b)) = (a.as_int(), b.as_int()) {
        Some(a.cmp(&b))
    } else if let (Some(a), Some(b)) = (number(a), number(b)) {
        a.partial_cmp(&b)
    } else if [a, b].iter().all(|it| it.is_string() || it.is_char()) || a.is_bool() && b.is_bool() {
        Some(a.to_string().cmp(&b.to_string()))
    } else {
        None
    };
    order.ok_or_else(|| "Only numbers other than NaN, or texts, sort without a comparer.".into())
}

fn sorted_by(context: &NativeCallContext<'_>, items: &Array, comparer: &FnPtr) -> Outcome<Array> {
    sorted(items.clone(), &mut |a, b| {
        charge(items_in(a).zip(items_in(b)).map(|(a, b)| a + b).ok_or_else(too_large)?)?;
        let answer = comparer.call_raw(context, None, [a.clone(), b.clone()])?;
        // As in Rhai, `true` means that they are in order.
        let order = answer.as_bool().map(|is| if is { Ordering::Less } else { Ordering::Greater });
        order.or_else(|_| natural_order(&answer, &0_i64.into())).map_err(|_| {
            let given = if answer.is_float() { "NaN" } else { kind_of(&answer) };
            format!("A comparer must give a number, true or false, and not {given}.").into()
        })
    })
}

fn define_sorting(engine: &mut Engine) {
    for (suffix, is_reversed) in [("", false), ("_desc", true)] {
        let order = move |items: &mut Array| {
            sorted(items.clone(), &mut |a, b| {
                if is_reversed { natural_order(b, a) } else { natural_order(a, b) }
            })
        };
        engine.register_fn(format!("order{suffix}"), order);
        engine.register_fn(format!("sort{suffix}"), move |items: &mut Array| {
            order(items).map(|sorted| *items = sorted)
        });
    }
    for suffix in ["", "_by"] {
        let order = |context: NativeCallContext<'_>, items: &mut Array, comparer: FnPtr| {
            sorted_by(&context, items, &comparer)
        };
        let sort = |context: NativeCallContext<'_>, items: &mut Array, comparer: FnPtr| {
            sorted_by(&context, items, &comparer).map(|sorted| *items = sorted)
        };
        engine.register_fn(format!("order{suffix}"), order);
        engine.register_fn(format!("sort{suffix}"), sort);
    }
}

fn bytes(text: &Dynamic) -> usize {
    text.as_immutable_string_ref().map_or(1, |it| it.len())
}

/// About how many items a call will make, worked out from its arguments.
type Estimate = fn(&[&mut Dynamic]) -> Outcome<usize>;

fn padding(args: &[&mut Dynamic]) -> Outcome<usize> {
    let length = args[1].as_int().unwrap_or(0).clamp(0, i32::MAX.into()) as usize;
    match items_in(args[2]).ok_or_else(too_large)? {
        items if args[0].is_array() => Ok(length.saturating_mul(items)),
        // Rhai would go on for ever.
        _ if bytes(args[2]) == 0 => Err("Text can't be padded with nothing.".into()),
        _ => Ok(length / 4),
    }
}

/// Rhai checks the size only after it has made the text.
fn replacing(args: &[&mut Dynamic]) -> Outcome<usize> {
    let found = args[0].to_string().matches(&args[1].to_string()).count();
    Ok(found / 4 + (bytes(args[0]) + found * bytes(args[2])) / BYTES_AN_ITEM)
}

/// Has Rhai's own function do the work, once that has been paid for.
fn guard(engine: &mut Engine, name: &'static str, types: &[TypeId], estimate: Estimate) {
    static PLAIN: LazyLock<Engine> = LazyLock::new(plain_engine);
    engine.register_raw_fn(name, types, move |context, args| {
        let items = estimate(args)?;
        if items > 8 * MAX_ITEMS {
            return Err(too_large());
        }
        charge(items)?;
        let (state, at) = (PLAIN.new_global_runtime_state(), context.call_position());
        NativeCallContext::from((&*PLAIN, name, None::<&str>, &state, at))
            .call_native_fn_raw(name, true, args)
    });
}

pub(super) fn define(engine: &mut Engine) {
    define_sorting(engine);
    let (text, letter) = (TypeId::of::<ImmutableString>(), TypeId::of::<char>());
    let (int, splitting): (_, Estimate) = (TypeId::of::<i64>(), |args| Ok(bytes(args[0]) / 2));
    guard(engine, "pad", &[TypeId::of::<Array>(), int, TypeId::of::<Dynamic>()], padding);
    for name in ["split", "to_chars"] {
        guard(engine, name, &[text], splitting);
    }
    for piece in [text, letter] {
        guard(engine, "pad", &[text, int, piece], padding);
        guard(engine, "replace", &[text, text, piece], replacing);
        guard(engine, "replace", &[text, letter, piece], replacing);
        for name in ["split", "split_rev"] {
            guard(engine, name, &[text, piece], splitting);
            guard(engine, name, &[text, piece, int], splitting);
        }
    }
}
