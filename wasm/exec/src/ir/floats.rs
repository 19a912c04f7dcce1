//! Floating point as IR defines it, where much is left open.
//!
//! The sign and payload of a NaN are undefined, and so is whatever a fast-math flag lets a pass
//! change. Those flags leave a result defined only if no order of evaluation has to round it.

use passlens_ir::{BinaryOp, Flags, FloatPredicate, sign_extend};

use super::layout::Lanes;
use super::poison::{is_poison, poison_if, promised};
use super::step::Step;
use crate::Bits;
use crate::bits::ones;
use crate::lanes::Lane;

const INEXACT: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// The bits that every quiet NaN has.
fn quiet_nan(lane: Lane) -> u128 {
    lane.round(f64::NAN).unwrap_or_default() & ones(lane.bits - 1)
}

pub fn sign(lane: Lane) -> u128 {
    1 << (lane.bits - 1)
}

fn is_denormal(lane: Lane, bits: u128) -> bool {
    let exponent = lane.round(f64::INFINITY).unwrap_or_default();
    bits & exponent == 0 && bits & !sign(lane) != 0
}

/// Its bit in the mask of `llvm.is.fpclass`.
pub fn class(lane: Lane, bits: u128) -> u32 {
    let value = lane.as_float(bits).unwrap_or_default();
    let from_zero = match value {
        _ if value.is_nan() => return 1 << u32::from(!bits & quiet_nan(lane) == 0),
        0.0 => 0,
        _ if is_denormal(lane, bits) => 1,
        _ => 2 + u32::from(value.is_infinite()),
    };
    1 << if value.is_sign_negative() { 5 - from_zero } else { 6 + from_zero }
}

/// Small sixteenths, of which many can be added in any order.
fn is_tame(lane: Lane, value: f64) -> bool {
    value.abs() <= if lane.bits == 16 { 32.0 } else { 1024.0 } && (value * 16.0).fract() == 0.0
}

/// What `nnan`, `ninf` and `nsz` make of an operand or a result.
pub fn loosened(flags: Flags, lane: Lane, bits: Bits) -> Bits {
    match lane.as_float(bits.value) {
        Some(0.0) if flags.contains(Flags::NSZ) => {
            Bits { undefined: bits.undefined | sign(lane), ..bits }
        }
        Some(value) if value.is_nan() => poison_if(flags.contains(Flags::NNAN), bits),
        Some(value) if value.is_infinite() => poison_if(flags.contains(Flags::NINF), bits),
        _ => bits,
    }
}

/// The first, with the bits undefined in which the two may differ.
pub fn either(first: Bits, second: Bits) -> Bits {
    Bits { undefined: first.undefined | second.undefined | (first.value ^ second.value), ..first }
}

impl Step<'_> {
    /// The type of the floats that it works on.
    pub fn float_lane(&self) -> Option<Lane> {
        Some(self.input(0).form.lane).filter(|lane| lane.is_float())
    }

    /// A sign that is undefined is tried both ways.
    fn on_floats<const N: usize>(&self, inputs: [Bits; N], of: impl Fn([f64; N]) -> Bits) -> Bits {
        let lane = self.input(0).form.lane;
        let inputs = inputs.map(|input| loosened(self.flags, lane, input));
        let values = inputs.map(|input| lane.as_float(input.value).unwrap_or_default());
        let (mut result, mut open_signs) = (of(values), 0);
        for (index, input) in inputs.into_iter().enumerate() {
            let is_nan = values[index].is_nan() && input.undefined & quiet_nan(lane) == 0;
            let is_open = input.undefined & !sign(lane) != 0
                || self.may_flush && lane.bits > 16 && is_denormal(lane, input.value);
            if is_open && !is_nan {
                result.undefined |= ones(self.bits());
            }
            result = poison_if(is_poison(input), result);
            open_signs |= usize::from(input.undefined & sign(lane) != 0) << index;
        }
        let flipped = |signs: usize| {
            of(std::array::from_fn(
                |at| if signs >> at & 1 == 0 { values[at] } else { -values[at] },
            ))
        };
        (1..=open_signs).filter(|signs| signs & !open_signs == 0).map(flipped).fold(result, either)
    }

    /// One lane of the result's type. `of` need not round.
    pub fn float<const N: usize>(&self, inputs: [Bits; N], of: impl Fn([f64; N]) -> f64) -> Bits {
        let (from, to) = (self.input(0).form.lane, self.to.lane);
        // An operation that a pass drops hands a signalling NaN on as it is.
        let signals = inputs.iter().any(|input| class(from, input.value) == 1);
        self.on_floats(inputs, |values| {
            let exact = of(values);
            let value = if exact.is_nan() { quiet_nan(to) } else { to.round(exact).unwrap_or(0) };
            let is_loose = self.flags.intersects(INEXACT)
                && !values.iter().chain([&exact]).all(|&value| is_tame(to, value));
            let is_tiny = exact != 0.0 && (is_denormal(to, value) || value & !sign(to) == 0);
            let undefined = match exact.is_nan() {
                _ if signals || is_loose || is_tiny && self.may_flush => ones(to.bits),
                true => ones(to.bits) & !value,
                false => 0,
            };
            Bits { value, undefined }
        })
    }

    pub fn float_lanes<const N: usize>(&self, of: impl Fn([f64; N]) -> f64) -> Option<Lanes> {
        self.float_lane().filter(|_| self.to.lane.is_float())?;
        self.each(|inputs| self.float(inputs, &of))
    }

    pub fn float_binary(&self, op: BinaryOp) -> Option<Lanes> {
        match op {
            BinaryOp::FAdd => self.float_lanes(|[a, b]| a + b),
            BinaryOp::FSub => self.float_lanes(|[a, b]| a - b),
            BinaryOp::FMul => self.float_lanes(|[a, b]| a * b),
            BinaryOp::FRem => self.float_lanes(|[a, b]| a % b),
            _ => {
                self.float_lane()?;
                self.each(|inputs| {
                    let quotient = self.float(inputs, |[a, b]| a / b);
                    // Only a power of two has an exact reciprocal.
                    let by_reciprocal = || self.float([inputs[1]], |[b]| 1.0 / b);
                    let is_loose = self.flags.intersects(INEXACT) && !by_reciprocal().is_defined();
                    poison_if(is_loose, quotient)
                })
            }
        }
    }

    pub fn compare_floats(&self, predicate: FloatPredicate) -> Option<Lanes> {
        self.float_lane()?;
        self.each(|it| self.on_floats(it, |[a, b]| predicate.accepts(a.partial_cmp(&b)).into()))
    }

    pub fn float_to_integer(&self, is_signed: bool, saturates: bool) -> Option<Lanes> {
        self.float_lane()?;
        let width = self.bits();
        let most = ones(width - u32::from(is_signed));
        let end = (most / 2 + 1) as f64 * if most == 0 { 1.0 } else { 2.0 };
        let convert = |[value]: [f64; 1]| {
            let number = match is_signed {
                true => (value as i128).clamp(!most as i128, most as i128) as u128,
                false => (value as u128).min(most),
            };
            let fits = (if is_signed { -end } else { 0.0 }..end).contains(&value.trunc());
            promised(fits || saturates, &[], Bits::of(number).low(width))
        };
        self.each(|inputs| self.on_floats(inputs, convert))
    }

    pub fn integer_to_float(&self, is_signed: bool) -> Option<Lanes> {
        let (from, to) = (self.input(0).bits(), Some(self.to.lane).filter(|it| it.is_float())?);
        self.each(|[a]| {
            let number = sign_extend(a.value, from);
            let is_negative = is_signed && number < 0;
            let size = if is_negative { number.unsigned_abs() } else { a.value };
            let size = if to.bits == 32 { (size as f32).into() } else { size as f64 };
            let bits = to.round(if is_negative { -size } else { size }).unwrap_or_default();
            let is_broken = self.flags.contains(Flags::NNEG) && number < 0;
            promised(!is_broken, &[a], Bits::of(bits))
        })
    }
}
