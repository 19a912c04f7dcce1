//! Integers of over 128 bits.
//!
//! An operation is done exactly, on numbers with room to spare. A flag holds if its result fits.

use std::cmp::Ordering;

use passlens_ir::{BinaryOp, CastOp, Flags, Op};

use super::layout::{LIMB, Lanes, Layout, regrouped};
use super::poison::POISON;
use super::step::Step;
use crate::Bits;

/// Two's complement, the lowest limb first. All in one operation have as many limbs.
#[derive(Clone, PartialEq, Eq)]
struct Number(Vec<u64>);

impl Number {
    fn small(value: u64, limbs: usize) -> Self {
        Self((0..limbs).map(|at| if at == 0 { value } else { 0 }).collect())
    }

    fn of(lanes: &[Bits], limbs: usize) -> Self {
        let limb = |at: usize| match lanes {
            [only] => only.value.unbounded_shr(at as u32 * LIMB) as u64,
            _ => lanes.get(at).map_or(0, |lane| lane.value as u64),
        };
        Self((0..limbs).map(limb).collect())
    }

    fn lanes(&self, layout: &Layout) -> Lanes {
        let limb = |at: usize| Bits::from(self.0[at]);
        let lane = |(at, form): (usize, super::layout::Form)| {
            (limb(at) | limb(at + 1) << LIMB).low(form.lane.bits)
        };
        layout.forms().enumerate().map(lane).collect()
    }

    fn bit(&self, index: u32) -> bool {
        self.0[(index / LIMB) as usize] >> (index % LIMB) & 1 != 0
    }

    fn is_negative(&self) -> bool {
        self.bit(self.0.len() as u32 * LIMB - 1)
    }

    fn is_zero(&self) -> bool {
        self.0.iter().all(|&limb| limb == 0)
    }

    fn zip(&self, other: &Self, of: impl FnMut((&u64, &u64)) -> u64) -> Self {
        Self(self.0.iter().zip(&other.0).map(of).collect())
    }

    fn plus(&self, other: &Self) -> Self {
        let mut sum = 0u128;
        self.zip(other, |(&a, &b)| {
            sum = (sum >> LIMB) + u128::from(a) + u128::from(b);
            sum as u64
        })
    }

    fn negated(&self) -> Self {
        self.zip(self, |(a, _)| !a).plus(&Self::small(1, self.0.len()))
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = vec![0; self.0.len()];
        for (at, &a) in self.0.iter().enumerate() {
            let mut sum = 0u128;
            for (limb, &b) in product[at..].iter_mut().zip(&other.0) {
                sum = (sum >> LIMB) + u128::from(a) * u128::from(b) + u128::from(*limb);
                *limb = sum as u64;
            }
        }
        Self(product)
    }

    /// To the left, or for a negative amount to the right with its sign.
    fn shifted(&self, amount: i64) -> Self {
        let fill = if self.is_negative() { u64::MAX } else { 0 };
        let limb = |at: i64| usize::try_from(at).map_or(0, |at| *self.0.get(at).unwrap_or(&fill));
        let shifted = |at: usize| {
            let first = at as i64 * 64 - amount;
            let pair = u128::from(limb(first.div_euclid(64) + 1)) << LIMB
                | u128::from(limb(first.div_euclid(64)));
            (pair >> first.rem_euclid(64)) as u64
        };
        Self((0..self.0.len()).map(shifted).collect())
    }

    /// Its low `width` bits, read with a sign or without.
    fn cut(&self, width: u32, is_signed: bool) -> Self {
        let fill = if is_signed && self.bit(width - 1) { u64::MAX } else { 0 };
        let limb = |(at, &limb): (usize, &u64)| {
            let high = u64::MAX.unbounded_shl(width.saturating_sub(at as u32 * LIMB));
            limb & !high | fill & high
        };
        Self(self.0.iter().enumerate().map(limb).collect())
    }

    fn order(&self, other: &Self) -> Ordering {
        let by_sign = other.is_negative().cmp(&self.is_negative());
        by_sign.then_with(|| self.0.iter().rev().cmp(other.0.iter().rev()))
    }

    /// The quotient, rounded towards zero.
    fn over(&self, other: &Self, width: u32) -> Self {
        let size = |it: &Self| if it.is_negative() { it.negated() } else { it.clone() };
        let (mut rest, divisor, mut quotient) =
            (size(self), size(other), Self::small(0, self.0.len()));
        for at in (0..width).rev() {
            let part = divisor.shifted(at.into());
            if part.order(&rest).is_le() {
                rest = rest.plus(&part.negated());
                quotient.0[(at / LIMB) as usize] |= 1 << (at % LIMB);
            }
        }
        if self.is_negative() == other.is_negative() { quotient } else { quotient.negated() }
    }
}

/// The lanes of a decimal number.
pub fn parse(text: &str, layout: &Layout) -> Option<Lanes> {
    let limbs = layout.wide?.div_ceil(LIMB) as usize + 1;
    let mut digits = text.trim_start_matches('-').chars().map(|it| it.to_digit(10));
    let number = digits.try_fold(Number::small(0, limbs), |number, digit| {
        Some(Number::small(10, limbs).times(&number).plus(&Number::small(digit?.into(), limbs)))
    })?;
    Some(if text.starts_with('-') { number.negated() } else { number }.lanes(layout))
}

/// `from` is the layout of the first operand.
pub fn run(op: &Op, from: &Layout, x: &mut Step) -> Option<Lanes> {
    let width_of = |it: &Layout| it.wide.unwrap_or(it.form().lane.bits);
    let (width, to, flags) = (width_of(from), width_of(x.result), x.flags);
    if let Op::Cast { op: CastOp::Bitcast, .. } = op {
        return bitcast(from, x);
    }
    let limbs = 2 * width.max(to).div_ceil(LIMB) as usize + 1;
    let [a, b] = [0, 1].map(|input| Number::of(x.input(input).lanes, limbs));
    let is_known = |input: usize| x.input(input).lanes.iter().all(|it| it.is_defined());
    let (is_dividend_known, is_divisor_known) = (is_known(0), is_known(1));
    let fits = |flag, exact: &dyn Fn(bool) -> Number| {
        let is_signed = flag == Flags::NSW;
        !flags.contains(flag) || exact(is_signed).cut(to, is_signed) == exact(is_signed)
    };
    let wrapping = |exact: &dyn Fn(bool) -> Number| {
        (fits(Flags::NSW, exact) && fits(Flags::NUW, exact)).then(|| exact(false))
    };
    let first = |is_signed| a.cut(width, is_signed);
    let second = |is_signed| b.cut(width, is_signed);
    let amount = b.order(&Number::small(width.into(), limbs)).is_lt().then(|| b.0[0] as i64);
    use BinaryOp::*;
    let result = match *op {
        Op::ICmp { predicate, .. } => {
            let order = first(predicate.is_signed()).order(&second(predicate.is_signed()));
            let is_kept = !flags.contains(Flags::SAMESIGN) || a.bit(width - 1) == b.bit(width - 1);
            is_kept.then(|| Number::small(predicate.accepts(order).into(), limbs))
        }
        Op::Cast { op: CastOp::Trunc, .. } => wrapping(&first),
        Op::Cast { op: CastOp::SExt, .. } => Some(first(true)),
        Op::Cast { op: CastOp::ZExt, .. } => {
            (!flags.contains(Flags::NNEG) || !a.bit(width - 1)).then(|| first(false))
        }
        Op::Binary { op: Add, .. } => wrapping(&|it| first(it).plus(&second(it))),
        Op::Binary { op: Sub, .. } => wrapping(&|it| first(it).plus(&second(it).negated())),
        Op::Binary { op: Mul, .. } => wrapping(&|it| first(it).times(&second(it))),
        Op::Binary { op: And, .. } => Some(a.zip(&b, |(a, b)| a & b)),
        Op::Binary { op: Xor, .. } => Some(a.zip(&b, |(a, b)| a ^ b)),
        Op::Binary { op: Or, .. } => {
            let is_kept = !flags.contains(Flags::DISJOINT) || a.zip(&b, |(a, b)| a & b).is_zero();
            is_kept.then(|| a.zip(&b, |(a, b)| a | b))
        }
        Op::Binary { op: Shl, .. } => amount.and_then(|by| wrapping(&|it| first(it).shifted(by))),
        Op::Binary { op: op @ (LShr | AShr), .. } => amount.and_then(|by| {
            let (whole, is_loose) = (first(op == AShr), !flags.contains(Flags::EXACT));
            Some(whole.shifted(-by)).filter(|it| is_loose || it.shifted(by) == whole)
        }),
        Op::Binary { op: op @ (UDiv | SDiv | URem | SRem), .. } => {
            let is_signed = matches!(op, SDiv | SRem);
            let (a, b) = (first(is_signed), second(is_signed));
            x.frame.reject(b.is_zero() || !is_divisor_known, "divides by zero");
            let quotient = a.over(&b, width);
            x.frame
                .reject(is_signed && quotient.cut(width, true) != quotient, "overflows a division");
            let rest = a.plus(&quotient.times(&b).negated());
            match op {
                URem | SRem => Some(rest),
                _ => (rest.is_zero() || !flags.contains(Flags::EXACT)).then_some(quotient),
            }
        }
        _ => return None,
    };
    let result = result.filter(|_| is_dividend_known && is_divisor_known);
    Some(result.map_or_else(|| x.result.filled_with(POISON), |it| it.lanes(x.result)))
}

/// To or from a vector.
fn bitcast(from: &Layout, x: &Step) -> Option<Lanes> {
    from.wide.or(x.result.wide).filter(|bits| bits.is_multiple_of(LIMB))?;
    let (is_big_endian, mut lanes) = (x.frame.is_big_endian(), x.input(0).lanes.to_vec());
    if is_big_endian && from.wide.is_some() {
        lanes.reverse();
    }
    let has_poison = x.result.wide.is_some() && lanes.iter().copied().any(super::poison::is_poison);
    let mut lanes = regrouped(&lanes, [x.input(0).bits(), x.bits()], is_big_endian);
    if is_big_endian && x.result.wide.is_some() {
        lanes.reverse();
    }
    Some(if has_poison { x.result.filled_with(POISON) } else { lanes })
}
