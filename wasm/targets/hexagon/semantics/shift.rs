//! Shifts and rotations, alone and combined with a second operation.

use super::{Formula, combiner, saturated, word, yields};
use passlens_exec::Bits;

type Shift = fn(Bits, Bits, u32) -> Bits;

/// A count is seven bits with a sign; a negative one reverses the direction.
fn left(extended: Bits, count: Bits, is_signed: bool, is_reversed: bool) -> Bits {
    let number = count.sign_extended(7).value as i32;
    let moved = match (number < 0) == is_reversed {
        true => extended << number.unsigned_abs(),
        false => (extended >> number.unsigned_abs()).extended(64, is_signed),
    };
    moved.tainted_by([count.low(7)])
}

/// The bit that `setbit` and its like work on.
pub fn one_at(index: Bits) -> Bits {
    left(Bits::of(1), index, false, false)
}

fn named(name: &str) -> Option<Shift> {
    Some(match name {
        "asl" => |a, count, bits| left(a.sign_extended(bits), count, true, false),
        "asr" => |a, count, bits| left(a.sign_extended(bits), count, true, true),
        "lsl" => |a, count, bits| left(a.low(bits), count, false, false),
        "lsr" => |a, count, bits| left(a.low(bits), count, false, true),
        "rol" => |a, count, bits| a.rotated_right(bits - count.value as u32 % bits, bits),
        _ => return None,
    })
}

pub fn formula(stem: &str) -> Option<Formula> {
    match stem.split('_').collect::<Vec<_>>()[..] {
        ["lsli"] => yields(|[a, count, ..]| left(a.low(32), count, false, false)),
        ["addasl", "rrri"] => yields(|[a, b, count, _]| a + (b << count.value as u32)),
        [outer, name, "ri"] => {
            let (combine, shift) = (combiner(outer)?, named(name)?);
            yields(move |[a, b, count, _]| combine(a, shift(b, count, 32)))
        }
        [name, "i" | "r", size @ ("r" | "p"), ref rest @ ..] => {
            finished(named(name)?, if size == "r" { 32 } else { 64 }, rest)
        }
        _ => None,
    }
}

fn finished(shift: Shift, bits: u32, suffix: &[&str]) -> Option<Formula> {
    match suffix {
        [] => yields(move |[a, count, ..]| shift(a, count, bits)),
        ["sat"] => yields(move |[a, count, ..]| saturated(shift(word(a), count, 64), 32, true)),
        ["rnd"] => yields(move |[a, count, ..]| (shift(a, count, bits) + Bits::of(1)) >> 1),
        [outer] => {
            let combine = combiner(outer)?;
            yields(move |[old, a, count, _]| combine(old, shift(a, count, bits)))
        }
        _ => None,
    }
}
