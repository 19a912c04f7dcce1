//! Floating point of 16, 32 and 64 bits, always rounding to nearest.
//!
//! Narrow formats compute in `f64`, which has so many more bits that rounding twice is exact.

use std::cmp::Ordering;

use passlens_ir::FloatKind;
use passlens_ir::float::{round, widen};

use super::integer::{inverse_root, reciprocal};
use super::{Kind, Lane, Operation};
use crate::Bits;

const QUIET: u64 = 1 << 51;
const DEFAULT_NAN: f64 = f64::from_bits(0x7ff8 << 48);

impl Lane {
    fn format(self) -> Option<FloatKind> {
        let format = match self.bits {
            16 => FloatKind::Half,
            32 => FloatKind::Float,
            64 => FloatKind::Double,
            _ => return None,
        };
        self.is_float().then_some(format)
    }

    /// The exact value of a lane's bits; `None` for an integer.
    pub fn as_float(self, bits: u128) -> Option<f64> {
        widen(self.format()?, bits)
    }

    pub fn round(self, value: f64) -> Option<u128> {
        round(self.format()?, value)
    }

    fn flushed(self, value: f64) -> f64 {
        let flushes = self.kind == Kind::VectorFloat && self.bits == 32;
        if flushes && value.abs() < f32::MIN_POSITIVE.into() { 0f64.copysign(value) } else { value }
    }

    /// An input, as the arithmetic sees it.
    pub fn operand(self, bits: i128) -> f64 {
        self.flushed(self.as_float(bits as u128).unwrap_or(DEFAULT_NAN))
    }

    /// The bits of a result. A NaN comes from the inputs, signalling ones first.
    pub fn result(self, value: f64, inputs: &[f64]) -> i128 {
        let nans = || inputs.iter().filter(|input| input.is_nan()).map(|input| input.to_bits());
        let passed_on = nans().find(|bits| bits & QUIET == 0).or_else(|| nans().next());
        let value = match passed_on {
            _ if !value.is_nan() => self.flushed(value),
            Some(bits) if self.kind == Kind::Float => f64::from_bits(bits | QUIET),
            _ => DEFAULT_NAN,
        };
        self.round(value).unwrap_or_default() as i128
    }

    fn unary(self, [a, ..]: [i128; 3], of: fn(f64) -> f64) -> i128 {
        let a = self.operand(a);
        self.result(of(a), &[a])
    }

    fn binary(self, [a, b, _]: [i128; 3], of: fn(f64, f64) -> f64) -> i128 {
        let (a, b) = (self.operand(a), self.operand(b));
        self.result(of(a, b), &[a, b])
    }

    fn fused(self, inputs: [i128; 3]) -> i128 {
        let [a, b, sum] = inputs.map(|bits| self.operand(bits));
        let value = match self.bits {
            32 => (a as f32).mul_add(b as f32, sum as f32).into(),
            _ => a.mul_add(b, sum),
        };
        // An invalid product counts for more than a quiet NaN that it is added to.
        let is_invalid = is_zero_times_infinity(a, b) && sum.to_bits() & QUIET != 0;
        self.result(value, &[sum, a, b][if is_invalid { 1 } else { 0 }..])
    }

    /// Rounds the product before it is added.
    fn chained(self, [a, b, sum]: [i128; 3], sign: i128) -> i128 {
        let product = self.binary([a, b, 0], |a, b| a * b);
        self.binary([sum, product ^ sign, 0], |sum, product| sum + product)
    }

    /// The Newton step `(first - a * b) / divisor`, in which infinity times zero is zero.
    /// Only the vector units that have one NaN round the product.
    fn newton_step(self, [a, b, _]: [i128; 3], first: f64, divisor: f64) -> i128 {
        if self.kind == Kind::Float {
            return self.fused_newton_step([a ^ self.sign(), b], first, divisor);
        }
        let product = self.operand(self.binary([a, b, 0], |a, b| a * b));
        let has_nan = self.operand(a).is_nan() || self.operand(b).is_nan();
        let product = if product.is_nan() && !has_nan { 0.0 } else { product };
        self.result((first - product) / divisor, &[])
    }

    fn fused_newton_step(self, inputs: [i128; 2], first: f64, divisor: f64) -> i128 {
        let [a, b] = inputs.map(|bits| self.operand(bits));
        // Halving the larger factor is exact, wherever the product counts.
        let [small, large] = if a.abs() < b.abs() { [a, b] } else { [b, a] };
        let value = match self.bits {
            _ if is_zero_times_infinity(a, b) => first / divisor,
            32 => (small as f32).mul_add((large / divisor) as f32, (first / divisor) as f32).into(),
            _ => small.mul_add(large / divisor, first / divisor),
        };
        self.result(value, &[a, b])
    }

    /// A power of two near the reciprocal: the exponent, inverted.
    fn reciprocal_exponent(self, bits: i128) -> i128 {
        let (value, exponent) = (self.operand(bits), self.result(f64::INFINITY, &[]));
        match bits & exponent {
            _ if value.is_nan() => self.result(value, &[value]),
            0 => bits & self.sign() | exponent & (exponent - 1),
            _ => bits & self.sign() | !bits & exponent,
        }
    }

    fn sign(self) -> i128 {
        1 << (self.bits - 1)
    }

    pub fn order(self, a: i128, b: i128) -> Option<Ordering> {
        self.operand(a).partial_cmp(&self.operand(b))
    }

    fn test(self, [a, b, _]: [i128; 3], holds: fn(Ordering) -> bool) -> i128 {
        -i128::from(self.order(a, b).is_some_and(holds))
    }

    fn magnitudes(self, inputs: [i128; 3]) -> [i128; 3] {
        inputs.map(|bits| bits & !self.sign())
    }
}

pub(super) fn operation(stem: &str, bits: u32) -> Option<Operation> {
    Lane::float(bits).format()?;
    Some(match stem {
        "mov" => |_, [a, ..]| a,
        "abs" => |to, [a, ..]| a & !to.sign(),
        "neg" => |to, [a, ..]| a ^ to.sign(),
        "add" => |to, x| to.binary(x, |a, b| a + b),
        "sub" => |to, x| to.binary(x, |a, b| a - b),
        "mul" => |to, x| to.binary(x, |a, b| a * b),
        "div" => |to, x| to.binary(x, |a, b| a / b),
        "mulx" => |to, x| {
            to.binary(x, |a, b| match is_zero_times_infinity(a, b) {
                true => 2.0 * a.signum() * b.signum(),
                false => a * b,
            })
        },
        "rem" => |to, x| to.binary(x, |a, b| a % b),
        "nmul" => |to, x| to.binary(x, |a, b| a * b) ^ to.sign(),
        "abd" => |to, x| to.binary(x, |a, b| a - b) & !to.sign(),
        "sqrt" => |to, x| to.unary(x, f64::sqrt),
        "mla" => |to, x| to.chained(x, 0),
        "mls" => |to, x| to.chained(x, to.sign()),
        "nmla" => |to, [a, b, sum]| to.chained([a, b, sum ^ to.sign()], to.sign()),
        "nmls" => |to, [a, b, sum]| to.chained([a, b, sum ^ to.sign()], 0),
        "fma" => |to, x| to.fused(x),
        "fms" => |to, [a, b, sum]| to.fused([a ^ to.sign(), b, sum]),
        "fnma" => |to, [a, b, sum]| to.fused([a ^ to.sign(), b, sum ^ to.sign()]),
        "fnms" => |to, [a, b, sum]| to.fused([a, b, sum ^ to.sign()]),
        "min" => |to, x| to.binary(x, smaller),
        "max" => |to, x| to.binary(x, larger),
        "minnm" => |to, x| to.binary(x, |a, b| of_numbers(a, b, smaller)),
        "maxnm" => |to, x| to.binary(x, |a, b| of_numbers(a, b, larger)),
        "minnma" => |to, x| to.binary(to.magnitudes(x), |a, b| of_numbers(a, b, smaller)),
        "maxnma" => |to, x| to.binary(to.magnitudes(x), |a, b| of_numbers(a, b, larger)),
        "rinta" => |to, x| to.unary(x, f64::round),
        "rintn" | "rintx" | "rintr" | "rinti" => |to, x| to.unary(x, f64::round_ties_even),
        "rintp" => |to, x| to.unary(x, f64::ceil),
        "rintm" => |to, x| to.unary(x, f64::floor),
        "rintz" => |to, x| to.unary(x, f64::trunc),
        "rint32z" => |to, x| to.unary(x, |a| within(a.trunc(), 32)),
        "rint64z" => |to, x| to.unary(x, |a| within(a.trunc(), 64)),
        "rint32x" => |to, x| to.unary(x, |a| within(a.round_ties_even(), 32)),
        "rint64x" => |to, x| to.unary(x, |a| within(a.round_ties_even(), 64)),
        "recpx" => |to, [a, ..]| to.reciprocal_exponent(a),
        "recps" => |to, x| to.newton_step(x, 2.0, 1.0),
        "rsqrts" => |to, x| to.newton_step(x, 3.0, 2.0),
        "recpe" => |to, x| to.unary(x, reciprocal_estimate),
        "rsqrte" => |to, x| to.unary(x, inverse_root_estimate),
        "ceq" => |to, x| to.test(x, Ordering::is_eq),
        "cne" => |to, x| !to.test(x, Ordering::is_eq),
        "cge" => |to, x| to.test(x, Ordering::is_ge),
        "cgt" => |to, x| to.test(x, Ordering::is_gt),
        "cle" => |to, x| to.test(x, Ordering::is_le),
        "clt" => |to, x| to.test(x, Ordering::is_lt),
        "acge" => |to, x| to.test(to.magnitudes(x), Ordering::is_ge),
        "acgt" => |to, x| to.test(to.magnitudes(x), Ordering::is_gt),
        _ => return None,
    })
}

fn is_zero_times_infinity(a: f64, b: f64) -> bool {
    a == 0.0 && b.is_infinite() || a.is_infinite() && b == 0.0
}

/// A whole number if an integer of this size can hold it, and else the least such integer.
fn within(whole: f64, bits: i32) -> f64 {
    let end = power_of_two(bits - 1);
    if (-end..end).contains(&whole) { whole } else { -end }
}

fn smaller(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { DEFAULT_NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}

fn larger(a: f64, b: f64) -> f64 {
    -smaller(-a, -b)
}

/// Prefers a number to a quiet NaN.
fn of_numbers(a: f64, b: f64, pick: fn(f64, f64) -> f64) -> f64 {
    let is_quiet = |value: f64| value.is_nan() && value.to_bits() & QUIET != 0;
    match (is_quiet(a), is_quiet(b)) {
        (true, false) => b,
        (false, true) => a,
        _ => pick(a, b),
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent.clamp(-1022, 1023) + 1023) as u64) << 52)
}

/// The exponent, and the nine leading bits of the significand.
fn leading_bits(value: f64) -> (i32, i128) {
    let bits = value.to_bits();
    ((bits >> 52 & 0x7ff) as i32 - 1023, (bits >> 44 & 255 | 256).into())
}

fn reciprocal_estimate(value: f64) -> f64 {
    if value == 0.0 || !value.is_finite() {
        return 1.0 / value;
    }
    // Away from both ends of the range, where there are denormals.
    let scale = power_of_two(if value.abs() < 1.0 { 64 } else { -64 });
    let (exponent, leading) = leading_bits(value * scale);
    (reciprocal(leading) as f64 * power_of_two(-9 - exponent) * scale).copysign(value)
}

fn inverse_root_estimate(value: f64) -> f64 {
    if value.is_subnormal() {
        return inverse_root_estimate(value * power_of_two(64)) * power_of_two(32);
    }
    if !value.is_normal() || value < 0.0 {
        return 1.0 / value.sqrt();
    }
    let (exponent, leading) = leading_bits(value);
    inverse_root(leading >> (!exponent & 1)) as f64 * power_of_two(-9 - (exponent >> 1))
}

/// A conversion between floats, or between a float and a fixed-point number.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Lane,
    pub to: Lane,
    pub fraction_bits: i32,
    /// How a float becomes a whole number.
    pub rounding: fn(f64) -> f64,
}

impl Conversion {
    /// `mode` is the letter that follows `vcvt`; without one, it rounds towards zero.
    pub fn new(from: Lane, to: Lane, mode: &str) -> Self {
        let rounding = match mode {
            "a" => f64::round,
            "n" | "r" => f64::round_ties_even,
            "p" => f64::ceil,
            "m" => f64::floor,
            _ => f64::trunc,
        };
        Self { from, to, fraction_bits: 0, rounding }
    }

    /// Integers saturate, and a NaN becomes zero.
    pub fn of(self, lane: Bits) -> Bits {
        let Self { from, to, .. } = self;
        let scale = power_of_two(self.fraction_bits);
        let convert = |[bits]: [u128; 1]| {
            let (number, float) = (from.number(bits), from.operand(bits as i128));
            (match (from.is_float(), to.is_float()) {
                (true, true) => to.result(float, &[float]),
                (true, false) => to.saturate((self.rounding)(float * scale) as i128),
                (false, _) if to.bits == 32 => to.result(f64::from(number as f32) / scale, &[]),
                (false, _) => to.result(number as f64 / scale, &[]),
            }) as u128
        };
        Bits::derive([lane.low(from.bits)], convert).low(to.bits)
    }

    pub fn of_each(self, count: u32, vector: Bits) -> Bits {
        let lanes = (0..count).map(|index| self.of(vector.lane(index, self.from.bits)));
        Bits::join(self.to.bits, lanes)
    }
}
