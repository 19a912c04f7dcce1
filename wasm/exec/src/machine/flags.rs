//! The four usual flags, in the top bits of a word as ARM keeps them.

use std::cmp::Ordering;

use crate::Bits;
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::world::Named;

pub const NEGATIVE: u32 = 31;
pub const ZERO: u32 = 30;
pub const CARRY: u32 = 29;
pub const OVERFLOW: u32 = 28;

/// ARM's code for a condition that always holds.
pub const ALWAYS: u32 = 14;

pub fn named(flags: Bits) -> Vec<Named> {
    let all = [("N", NEGATIVE), ("Z", ZERO), ("C", CARRY), ("V", OVERFLOW)];
    all.map(|(name, bit)| Named::new(name, Shape::scalar(Lane::unsigned(1)), flags.bit(bit))).into()
}

pub fn of(result: Bits, carry: Bits, overflow: Bits) -> Bits {
    of_width(32, result, carry, overflow)
}

pub fn of_width(width: u32, result: Bits, carry: Bits, overflow: Bits) -> Bits {
    Bits::join(1, [overflow, carry, result.low(width).is_zero(), result.bit(width - 1)]) << OVERFLOW
}

/// The sum of two words, and its flags.
pub fn add_with_carry(a: Bits, b: Bits, carry: Bits) -> (Bits, Bits) {
    sum_of_width(32, a, b, carry)
}

pub fn sum_of_width(width: u32, a: Bits, b: Bits, carry: Bits) -> (Bits, Bits) {
    let sum = a.low(width) + b.low(width) + carry.bit(0);
    (sum.low(width), of_width(width, sum, sum.bit(width), ((a ^ sum) & (b ^ sum)).bit(width - 1)))
}

/// Those of a comparison of two floats.
pub fn of_floats(lane: Lane, inputs: [Bits; 2]) -> Bits {
    let flags = |[a, b]: [u128; 2]| match lane.order(a as i128, b as i128) {
        Some(Ordering::Less) => 0b1000,
        Some(Ordering::Equal) => 0b0110,
        Some(Ordering::Greater) => 0b0010,
        None => 0b0011,
    };
    Bits::derive(inputs.map(|it| it.low(lane.bits)), flags).low(4) << OVERFLOW
}

/// One bit, for a condition as ARM numbers them.
pub fn holds(condition: u32, flags: Bits) -> Bits {
    let [n, z, c, v] = [NEGATIVE, ZERO, CARRY, OVERFLOW].map(|bit| flags.bit(bit));
    let even = match condition >> 1 {
        0 => z,
        1 => c,
        2 => n,
        3 => v,
        4 => c & !z,
        5 => !(n ^ v),
        6 => !(n ^ v) & !z,
        _ => return true.into(),
    };
    (even ^ condition.into()).bit(0)
}
