//! The intrinsics of no target that work on integers and pointers, lane by lane.

use std::cmp::Ordering;

use passlens_ir::{BinaryOp, Flags, sign_extend};

use super::combine_each;
use crate::Bits;
use crate::bits::ones;
use crate::ir::integers::{binary, order, overflows, shifted_right};
use crate::ir::layout::Lanes;
use crate::ir::memory::Provenance;
use crate::ir::poison::{POISON, is_poison, poison_if, select};
use crate::ir::step::Step;

pub fn combine(name: &str, x: &Step, inputs @ [a, b]: [Bits; 2]) -> Option<Bits> {
    let width = x.bits();
    let pick = |wanted: Ordering| {
        let is_first = |it| (order(it, width, name.starts_with('s')) == wanted).into();
        select(Bits::derive(inputs, is_first).low(1), a, b)
    };
    Some(match name {
        "smin" | "umin" => pick(Ordering::Less),
        "smax" | "umax" => pick(Ordering::Greater),
        "add" | "mul" | "and" | "or" | "xor" => {
            binary(BinaryOp::parse(name)?, Flags::empty(), width, inputs)
        }
        _ => return None,
    })
}

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    if name == "ptrmask" {
        return mask_pointers(x);
    }
    let x = &*x;
    (x.result.wide.is_none() && x.inputs.iter().all(|it| it.lanes.len() <= it.form.count as usize))
        .then_some(())?;
    let (width, is_signed) = (x.input(0).bits(), name.starts_with('s'));
    let count = |of: &dyn Fn(u128) -> u32| {
        let possible = Bits::of(ones(width.ilog2() + 1));
        x.each(|[a]| {
            poison_if(
                x.flag(1) && a.allows(Bits::ZERO),
                Bits::derive([a], |[a]| of(a).into()) & possible,
            )
        })
    };
    let bound = |is_negative: bool| {
        let most = ones(width - u32::from(is_signed));
        Bits::of(if is_negative { !most } else { most })
    };
    let is_negative = |a: Bits| is_signed && a.bit(width - 1).value != 0;
    match name {
        "abs" => x.each(|[a]| {
            let size = select(a.bit(width - 1), (Bits::ZERO - a).low(width), a);
            poison_if(x.flag(1) && a.allows(Bits::of(1 << (width - 1))), size)
        }),
        "ctpop" => count(&u128::count_ones),
        "ctlz" => count(&|a| a.leading_zeros() - (128 - width)),
        "cttz" => count(&|a| a.trailing_zeros().min(width)),
        "bswap" => x.each(|[a]| a.reversed(8, width)),
        "bitreverse" => x.each(|[a]| a.reversed(1, width)),
        "clmul" => x.each(|[a, b]| {
            (0..width)
                .fold(Bits::ZERO, |sum, at| sum ^ (a << at & b.bit(at).sign_extended(1)))
                .low(width)
        }),
        "fshl" | "fshr" => x.each(|[high, low, by]| {
            let amount = (by.value % u128::from(width)) as u32;
            let left = if name == "fshl" { amount } else { width - amount };
            (high << left | low >> (width - left)).tainted_by([by]).low(width)
        }),
        "scmp" | "ucmp" => x.each(|inputs| {
            Bits::derive(inputs, |it| order(it, width, is_signed) as i128 as u128).low(x.bits())
        }),
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" => x.each(|inputs @ [a, _]| {
            let op = if name.contains("add") { BinaryOp::Add } else { BinaryOp::Sub };
            let result = match overflows(op, inputs, width, is_signed) {
                true => bound(is_negative(a) || name == "usub.sat"),
                false => binary(op, Flags::empty(), width, inputs),
            };
            result.tainted_by(inputs).low(width)
        }),
        "sshl.sat" | "ushl.sat" => x.each(|inputs @ [a, b]| {
            let amount = b.value.min(width.into()) as u32;
            let shifted = (a << amount).low(width);
            let fits = shifted_right(shifted, amount, width, is_signed) == a;
            let result = if fits { shifted } else { bound(is_negative(a)) };
            poison_if(b.value | b.undefined >= width.into(), result.tainted_by(inputs).low(width))
        }),
        "smul.fix" | "umul.fix" | "smul.fix.sat" | "umul.fix.sat" if width < 64 => {
            x.each(|inputs @ [a, b]| {
                let number = |it: Bits| {
                    if is_signed { sign_extend(it.value, width) } else { it.value as i128 }
                };
                let exact = number(a) * number(b);
                let rounded =
                    |whole: i128| match number(Bits::of(whole as u128).low(width)) == whole {
                        true => Bits::of(whole as u128).low(width),
                        false if name.ends_with("sat") => bound(whole < 0).low(width),
                        false => POISON,
                    };
                // It may round either way.
                let [down, up] = [0, ones(x.number(2)) as i128]
                    .map(|it| rounded((exact + it) >> x.number(2).min(127)));
                if x.frame.is_second() {
                    down
                } else {
                    crate::ir::floats::either(down, up).tainted_by(inputs)
                }
            })
        }
        _ => match name.get(1..)?.strip_suffix(".with.overflow").and_then(BinaryOp::parse) {
            Some(op) => {
                let overflow =
                    |it| Bits::from(overflows(op, it, width, is_signed)).tainted_by(it).low(1);
                let results = x.each(|it| binary(op, Flags::empty(), width, it))?;
                Some([results, x.each(overflow)?].concat())
            }
            None if matches!(name, "smin" | "umin" | "smax" | "umax") => combine_each(name, x),
            None => None,
        },
    }
}

/// The bits above the mask's stay as they are.
fn mask_pointers(x: &mut Step) -> Option<Lanes> {
    let (pointers, masks) = (x.input(0), x.input(1));
    let lane = |index| {
        let (pointer, mask) = (pointers.at(index), masks.at(index));
        if is_poison(pointer) || is_poison(mask) {
            return POISON;
        }
        x.frame.observe(Provenance { tag: 0, ..Provenance::of(pointer) });
        pointer.with_field(0, masks.bits(), pointer & mask)
    };
    Some((0..pointers.form.count).map(lane).collect())
}
