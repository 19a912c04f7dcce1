//! The intrinsics of no target that work on floats, lane by lane.

use passlens_ir::{Flags, FloatKind, sign_extend};

use super::combine_each;
use crate::Bits;
use crate::bits::ones;
use crate::ir::floats::{Format, either, loosened};
use crate::ir::layout::{Class, Lanes};
use crate::ir::poison::{is_poison, poison_if};
use crate::ir::step::Step;

/// A library may be off by this many units in the last place.
const LIBRARY_ERROR: u128 = 2;

pub fn combine(name: &str, x: &Step, inputs @ [a, b]: [Bits; 2]) -> Option<Bits> {
    let format = x.format()?;
    Some(match name {
        "fadd" => x.float(inputs, |[a, b]| a + b),
        "fmul" => x.float(inputs, |[a, b]| a * b),
        "minimum" | "maximum" | "minimumnum" | "maximumnum" | "minnum" | "maxnum" => {
            let result = x.float(inputs, |values| extreme(name, values));
            // Of two zeros, `minnum` and `maxnum` may give either.
            let are_zeros = (a.value | b.value) & !format.sign() == 0 && name.len() == 6;
            if are_zeros && !x.frame.is_second() { either(either(result, a), b) } else { result }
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

/// A function of the C library that is not rounded exactly. The second argument may be unused.
fn approximation(name: &str) -> Option<fn(f64, f64) -> f64> {
    Some(match name {
        "sin" => |a, _| a.sin(),
        "cos" => |a, _| a.cos(),
        "tan" => |a, _| a.tan(),
        "asin" => |a, _| a.asin(),
        "acos" => |a, _| a.acos(),
        "atan" => |a, _| a.atan(),
        "sinh" => |a, _| a.sinh(),
        "cosh" => |a, _| a.cosh(),
        "tanh" => |a, _| a.tanh(),
        "exp" => |a, _| a.exp(),
        "exp2" => |a, _| a.exp2(),
        "exp10" => |a, _| 10f64.powf(a),
        "log" => |a, _| a.ln(),
        "log2" => |a, _| a.log2(),
        "log10" => |a, _| a.log10(),
        "cbrt" => |a, _| a.cbrt(),
        "atan2" => f64::atan2,
        "pow" => f64::powf,
        _ => return None,
    })
}

fn whole(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        "trunc" => f64::trunc,
        "round" => f64::round,
        "rint" | "nearbyint" | "roundeven" => f64::round_ties_even,
        _ => return None,
    })
}

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    let form = x.input(0).form;
    let operand = |lane| loosened(x.frame, x.flags, form, lane);
    match name {
        // These also serve the floats that have no arithmetic here.
        _ if form.class == Class::Float(FloatKind::PpcFp128) => return None,
        "fabs" => return x.each(|[a]| a & !x.sign_bits()),
        "copysign" => {
            return x.each(|[a, b]| {
                poison_if(is_poison(operand(b)), a.blend(x.sign_bits(), operand(b)))
            });
        }
        _ => {}
    }
    let format = x.format()?;
    let fused = |[a, b, c]: [f64; 3]| match form.lane.bits {
        32 => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    };
    let exponent =
        |lane: Bits| sign_extend(lane.value, x.input(1).bits()).clamp(-4000, 4000) as i32;
    match name {
        "sqrt" => {
            let is_estimate = x.flags.intersects(Flags::AFN | Flags::ARCP) && x.frame.is_flat();
            x.each(|it| x.opened_if(is_estimate, x.float(it, |[a]| a.sqrt())))
        }
        "canonicalize" => x.each(|it| format.quieted(x.float(it, |[a]| a))),
        "fma" => x.float_lanes(fused),
        // It may round the product, or not.
        "fmuladd" => x.each(|inputs @ [a, b, c]| {
            let product = x.float([a, b], |[a, b]| a * b);
            let [fused, apart] = [x.float(inputs, fused), x.float([product, c], |[a, b]| a + b)];
            x.frame.has_chosen.set(true);
            match x.frame.is_second() {
                true => {
                    if x.frame.is_contrary {
                        apart
                    } else {
                        fused
                    }
                }
                false => either(fused, apart),
            }
        }),
        "fptosi.sat" | "fptoui.sat" => x.float_to_integer(name == "fptosi.sat", true),
        "lround" | "llround" | "lrint" | "llrint" => {
            let (rounding, end) =
                (whole(name.trim_start_matches('l'))?, 2f64.powi(x.bits() as i32 - 1));
            let convert = |[a]: [f64; 1]| {
                let number = Bits::of(rounding(a) as i128 as u128).low(x.bits());
                x.opened_if(!(-end..end).contains(&rounding(a)), number)
            };
            x.each(|it| x.on_floats(it, convert))
        }
        "is.fpclass" => x.each(|[a]| {
            let (classes, mask) = (format.possible_classes(a), x.number(1));
            let is_open = classes & mask != 0 && classes & !mask != 0;
            Bits { value: (format.class(a.value) & mask != 0).into(), undefined: is_open.into() }
        }),
        "ldexp" => x.each(|[a, by]| {
            x.opened_if(!by.is_defined(), x.float([a], |[a]| scaled(a, exponent(by))))
        }),
        // Its multiplications come in any order.
        "powi" => x.each(|[a, by]| {
            let power = sign_extend(by.value, x.input(1).bits()) as f64;
            let lane = x.float([a], |[a]| a.powf(power));
            let is_exact = power.abs() <= 1.0 || power == 2.0;
            x.frame.has_rounded.set(x.frame.has_rounded.get() || !is_exact);
            x.opened_if(!by.is_defined() || !is_exact, lane)
        }),
        "frexp" => split(x, format),
        "modf" => {
            let fraction =
                |[a]: [f64; 1]| if a.is_infinite() { 0.0 } else { a.fract() }.copysign(a);
            Some([x.float_lanes(fraction)?, x.float_lanes(|[a]| a.trunc())?].concat())
        }
        "sincos" => Some([run("sin", x)?, run("cos", x)?].concat()),
        "minimum" | "maximum" | "minimumnum" | "maximumnum" | "minnum" | "maxnum" => {
            combine_each(name, x)
        }
        _ => match whole(name) {
            Some(rounding) => x.float_lanes(|[a]| rounding(a)),
            None => approximate(x, format, approximation(name)?),
        },
    }
}

fn approximate(x: &Step, format: Format, of: fn(f64, f64) -> f64) -> Option<Lanes> {
    let lanes = match x.inputs.len() {
        1 => x.float_lanes(|[a]| of(a, 0.0)),
        _ => x.float_lanes(|[a, b]| of(a, b)),
    };
    let blurred = |lane: Bits| {
        let (value, magnitude) = (format.value(lane.value), lane.value & !format.sign());
        // Libraries agree on what is infinite or a small whole number.
        let is_exact = !value.is_finite() || value.fract() == 0.0 && value.abs() <= 256.0;
        let differing = magnitude.saturating_sub(LIBRARY_ERROR) ^ (magnitude + LIBRARY_ERROR);
        let open =
            if is_exact || x.frame.is_second() { 0 } else { ones(128 - differing.leading_zeros()) };
        Bits { undefined: lane.undefined | open, ..lane }
    };
    Some(lanes?.into_iter().map(blurred).collect())
}

/// Times a power of two. Only the last step can round.
fn scaled(mut value: f64, mut exponent: i32) -> f64 {
    while exponent.abs() > 900 {
        let part = 900 * exponent.signum();
        let next = value * 2f64.powi(part);
        if next.abs() < f64::MIN_POSITIVE && exponent - part > -100 {
            return value * 2f64.powi(-100) * 2f64.powi(exponent + 100);
        }
        (value, exponent) = (next, exponent - part);
    }
    value * 2f64.powi(exponent)
}

/// The fractions, then the exponents.
fn split(x: &Step, format: Format) -> Option<Lanes> {
    let exponent_of = |value: f64| match value {
        0.0 => 0,
        _ if value.is_subnormal() => {
            ((value * 2f64.powi(64)).to_bits() >> 52 & 0x7ff) as i32 - 1022 - 64
        }
        _ if value.is_finite() => (value.to_bits() >> 52 & 0x7ff) as i32 - 1022,
        _ => 0,
    };
    let fractions = x.float_lanes(|[a]| scaled(a, -exponent_of(a)))?;
    let width = x.result.leaves.last()?.1.lane.bits;
    let exponents = x.each(|[a]| {
        let is_open = !a.is_defined() || !format.value(a.value).is_finite();
        let number = Bits::from(i64::from(exponent_of(format.value(a.value))));
        if is_open { number.forgotten() } else { number }.low(width)
    })?;
    Some([fractions, exponents].concat())
}
