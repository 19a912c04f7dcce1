//! Moves, logic, fields, and counts of bits.

use super::{Formula, PREDICATE_BITS, combiner, compare, half, shift, word, yields};
use passlens_exec::Bits;

pub fn formula(stem: &str) -> Option<Formula> {
    transfer(stem).or_else(|| field(stem)).or_else(|| count(stem)).or_else(|| logic(stem))
}

pub fn on_predicates(stem: &str) -> Option<Formula> {
    let formula = match stem {
        "tfrpr" | "tfrrp" | "pxfer_map" => transfer("tfr"),
        "mask" => return yields(|[p, ..]| compare::bytes_of(p)),
        _ => logic(stem),
    }?;
    yields(move |inputs| formula(inputs).low(PREDICATE_BITS))
}

fn transfer(stem: &str) -> Option<Formula> {
    match stem {
        "tfr" | "tfrp" | "tfrsi" | "tfrpi" | "CONST32" | "CONST64" | "V4" => yields(|[a, ..]| a),
        "tfril" => yields(|[old, low, ..]| old.with_field(0, 16, low)),
        "tfrih" => yields(|[old, high, ..]| old.with_field(16, 16, high)),
        "sxtb" => yields(|[a, ..]| a.sign_extended(8)),
        "sxth" => yields(|[a, ..]| a.sign_extended(16)),
        "sxtw" => yields(|[a, ..]| word(a)),
        "zxtb" => yields(|[a, ..]| a.low(8)),
        "zxth" => yields(|[a, ..]| a.low(16)),
        "aslh" => yields(|[a, ..]| a << 16),
        "asrh" => yields(|[a, ..]| word(a) >> 16),
        "swiz" => yields(|[a, ..]| a.reversed(8, 32)),
        "brev" => yields(|[a, ..]| a.reversed(1, 32)),
        "brevp" => yields(|[a, ..]| a.reversed(1, 64)),
        "vsplatrb" | "vsplatrbp" => yields(|[a, ..]| a.splat(8)),
        "vsplatrh" => yields(|[a, ..]| a.splat(16)),
        "combinew" | "combineii" | "combineir" | "combineri" | "V2_ext" => {
            yields(|[high, low, ..]| Bits::join(32, [low, high]))
        }
        _ => {
            let &[high, low] = stem.strip_prefix("combine_")?.as_bytes() else { return None };
            yields(move |[a, b, ..]| Bits::join(16, [half(b, low, false), half(a, high, false)]))
        }
    }
}

fn field(stem: &str) -> Option<Formula> {
    let number = |bits: Bits| bits.value as u32;
    let bits = if stem.ends_with('p') { 64 } else { 32 };
    match stem {
        "extract" | "extractp" | "extractu" | "extractup" => {
            let is_signed = !stem.contains('u');
            yields(move |[a, width, offset, _]| match number(width) {
                0 => Bits::ZERO,
                width => (a.low(bits) >> number(offset)).extended(width.min(64), is_signed),
            })
        }
        "insert" | "insertp" => {
            yields(move |[old, a, width, offset]| old.with_field(number(offset), number(width), a))
        }
        "bitspliti" => {
            yields(move |[a, at, ..]| Bits::join(32, [a.low(number(at)), a >> number(at)]))
        }
        "mask" => yields(move |[a, offset, ..]| (!Bits::ZERO).low(number(a)) << number(offset)),
        "setbit_i" | "setbit_r" => yields(|[a, index, ..]| a | shift::one_at(index)),
        "clrbit_i" | "clrbit_r" => yields(|[a, index, ..]| a & !shift::one_at(index)),
        "togglebit_i" | "togglebit_r" => yields(|[a, index, ..]| a ^ shift::one_at(index)),
        _ => None,
    }
}

fn count(stem: &str) -> Option<Formula> {
    let bits = if stem.ends_with('p') { 64 } else { 32 };
    // The number stands at the top of 64 bits for a count from the left.
    let (from_left, of): (bool, fn(u64) -> u32) = match stem.trim_end_matches('p') {
        "cl0" => (true, u64::leading_zeros),
        "cl1" => (true, u64::leading_ones),
        "clb" => (true, |number| number.leading_zeros().max(number.leading_ones())),
        "ct0" => (false, u64::trailing_zeros),
        "ct1" => (false, u64::trailing_ones),
        "popcount" => (false, u64::count_ones),
        _ => return None,
    };
    let shift = if from_left { 64 - bits } else { 0 };
    yields(move |[a, ..]| {
        Bits::derive([a.low(bits)], |[a]| of((a as u64) << shift).min(bits).into())
    })
}

/// `and_or` is `a & (b | c)`.
fn logic(stem: &str) -> Option<Formula> {
    let is_logic = |name: &&str| ["and", "or", "xor", "xacc"].iter().any(|it| name.starts_with(it));
    let operation = |name: &str| combiner(Some(name).filter(is_logic)?);
    if let Some((outer, inner)) = stem.split_once('_') {
        let (outer, inner) = (operation(outer)?, operation(inner)?);
        return yields(move |[a, b, c, _]| outer(a, inner(b, c)));
    }
    match stem.trim_end_matches('p').trim_end_matches("ir") {
        "not" => yields(|[a, ..]| !a),
        name => operation(name).and_then(|operation| yields(move |[a, b, ..]| operation(a, b))),
    }
}
