//! The four usual flags, in the top bits of a word as ARM keeps them.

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
    Bits::join(1, [overflow, carry, result.low(32).is_zero(), result.bit(31)]) << OVERFLOW
}

/// The sum, and its flags.
pub fn add_with_carry(a: Bits, b: Bits, carry: Bits) -> (Bits, Bits) {
    let sum = a.low(32) + b.low(32) + carry.bit(0);
    (sum.low(32), of(sum, sum.bit(32), ((a ^ sum) & (b ^ sum)).bit(31)))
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
