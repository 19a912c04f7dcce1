//! The intrinsics of no target that work lane by lane.

use std::cmp::Ordering;

use passlens_ir::{BinaryOp, Flags};

use crate::Bits;
use crate::bits::ones;
use crate::ir::floats::{class, either, sign};
use crate::ir::integers::{binary, order, overflows, shifted_right};
use crate::ir::layout::Lanes;
use crate::ir::poison::{poison_if, promised, select};
use crate::ir::step::Step;
use crate::lanes::Lane;

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    if x.float_lane().is_some() { floats(name, x) } else { integers(name, x) }
}

/// One lane of an operation that a reduction can have too.
pub fn combine(name: &str, x: &Step, inputs @ [a, b]: [Bits; 2]) -> Option<Bits> {
    let (width, is_float) = (x.bits(), x.to.lane.is_float());
    let pick = |wanted: Ordering| {
        let is_first = |it| (order(it, width, name.starts_with('s')) == wanted).into();
        select(Bits::derive(inputs, is_first), a, b)
    };
    Some(match name {
        "smin" | "umin" => pick(Ordering::Less),
        "smax" | "umax" => pick(Ordering::Greater),
        "add" | "mul" | "and" | "or" | "xor" => {
            binary(BinaryOp::parse(name)?, Flags::empty(), width, inputs)
        }
        "fadd" if is_float => x.float(inputs, |[a, b]| a + b),
        "fmul" if is_float => x.float(inputs, |[a, b]| a * b),
        "minimum" | "maximum" | "minimumnum" | "maximumnum" | "minnum" | "maxnum" if is_float => {
            let result = x.float(inputs, |values| extreme(name, values));
            // Of two zeros, `minnum` and `maxnum` may give either.
            let are_zeros = (a.value | b.value) & !sign(x.to.lane) == 0 && name.len() == 6;
            if are_zeros { either(either(result, a), b) } else { result }
        }
        _ => return None,
    })
}

fn extreme(name: &str, [a, b]: [f64; 2]) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (false, false) if a.total_cmp(&b).is_lt() == name.starts_with("min") => a,
        (false, false) => b,
        _ if !name.ends_with("num") => f64::NAN,
        (is_first_nan, _) => [a, b][usize::from(is_first_nan)],
    }
}

fn combine_each(name: &str, x: &Step) -> Option<Lanes> {
    combine(name, x, [Bits::ZERO; 2])?;
    x.each(|inputs| combine(name, x, inputs).unwrap_or(Bits::UNDEFINED))
}

fn integers(name: &str, x: &Step) -> Option<Lanes> {
    let (width, is_signed) = (x.input(0).bits(), name.starts_with('s'));
    let count = |of: &dyn Fn(u128) -> u32| {
        x.each(|[a]| promised(a.value != 0 || !x.flag(1), &[a], of(a.value).into()))
    };
    match name {
        "abs" => x.each(|[a]| {
            let size = select(a.bit(width - 1), Bits::ZERO - a, a).low(width);
            promised(!x.flag(1) || size.bit(width - 1).value == 0, &[a], size)
        }),
        "ctpop" => count(&u128::count_ones),
        "ctlz" => count(&|a| a.leading_zeros() - (128 - width)),
        "cttz" => count(&|a| a.trailing_zeros().min(width)),
        "bswap" => x.each(|[a]| a.reversed(8, width)),
        "bitreverse" => x.each(|[a]| a.reversed(1, width)),
        "ptrmask" => x.each(|[a, b]| a & b),
        "fshl" | "fshr" => x.each(|[high, low, by]| {
            let amount = (by.value % u128::from(width)) as u32;
            let left = if name == "fshl" { amount } else { width - amount };
            (high << left | low >> (width - left)).low(width).tainted_by([by])
        }),
        "scmp" | "ucmp" => {
            x.each(|inputs| Bits::derive(inputs, |it| order(it, width, is_signed) as i128 as u128))
        }
        "sadd.sat" | "uadd.sat" | "ssub.sat" | "usub.sat" if width <= 64 => {
            let lane = Lane::integer(width, is_signed);
            let operation = lane.operation(if name.contains("add") { "qadd" } else { "qsub" })?;
            x.each(|inputs: [Bits; 2]| lane.apply(operation, &inputs.map(|it| (it, lane))))
        }
        "sshl.sat" | "ushl.sat" => x.each(|[a, b]| {
            let amount = b.value.min(width.into()) as u32;
            let (shifted, most) = ((a << amount).low(width), ones(width - u32::from(is_signed)));
            let is_negative = is_signed && a.bit(width - 1).value != 0;
            let fits = shifted_right(shifted, amount, width, is_signed) == a;
            let bound = Bits::of(if is_negative { !most } else { most });
            promised(amount < width, &[a, b], if fits { shifted } else { bound })
        }),
        // These also serve the floats that have no arithmetic here.
        "fabs" | "copysign" => signs(name, x),
        _ => match name.get(1..)?.strip_suffix(".with.overflow").and_then(BinaryOp::parse) {
            Some(op) => {
                let overflow = |it| Bits::from(overflows(op, it, width, is_signed)).tainted_by(it);
                let results = x.each(|it| binary(op, Flags::empty(), width, it))?;
                Some([results, x.each(overflow)?].concat())
            }
            None => combine_each(name, x),
        },
    }
}

fn signs(name: &str, x: &Step) -> Option<Lanes> {
    let sign = Bits::of(sign(x.to.lane));
    if name == "fabs" { x.each(|[a]| a & !sign) } else { x.each(|[a, b]| a.blend(sign, b)) }
}

fn floats(name: &str, x: &Step) -> Option<Lanes> {
    let lane = x.float_lane()?;
    let fused = |[a, b, c]: [f64; 3]| match lane.bits {
        32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    };
    match name {
        "fabs" | "copysign" => signs(name, x),
        "sqrt" => {
            let is_estimate = x.flags.intersects(Flags::AFN | Flags::ARCP);
            x.each(|it| poison_if(is_estimate, x.float(it, |[a]| a.sqrt())))
        }
        "floor" => x.float_lanes(|[a]| a.floor()),
        "ceil" => x.float_lanes(|[a]| a.ceil()),
        "trunc" => x.float_lanes(|[a]| a.trunc()),
        "round" => x.float_lanes(|[a]| a.round()),
        "rint" | "nearbyint" | "roundeven" => x.float_lanes(|[a]| a.round_ties_even()),
        "canonicalize" => x.float_lanes(|[a]| a),
        "fma" => x.float_lanes(fused),
        // It may round the product, or not.
        "fmuladd" => x.each(|inputs @ [a, b, c]| {
            let product = x.float([a, b], |[a, b]| a * b);
            either(x.float(inputs, fused), x.float([product, c], |[a, b]| a + b))
        }),
        "fptosi.sat" | "fptoui.sat" => x.float_to_integer(name == "fptosi.sat", true),
        "is.fpclass" => {
            x.each(|it| Bits::derive(it, |[a]| (class(lane, a) & x.number(1) != 0).into()))
        }
        _ => combine_each(name, x),
    }
}
