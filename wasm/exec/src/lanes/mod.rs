//! Arithmetic on lanes, which ARM's and AArch64's instructions and intrinsics share.
//!
//! An [`Operation`] works on numbers of any size. The types of its inputs and of its result are
//! given apart, so one `add` is also `vaddl` and `vaddw`, and one `qmov` all the narrowing moves.

pub mod float;
pub mod immediates;
mod integer;

use passlens_ir::{sign_extend, truncate};

use crate::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    /// IEEE 754, with ARM's choice among NaNs.
    Float,
    /// As NEON and MVE compute: there is one NaN, and single-precision denormals are zero.
    VectorFloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lane {
    pub bits: u32,
    pub kind: Kind,
}

/// From the result's type and the inputs: two operands, then what they are accumulated into.
/// Integers come extended, and floats as their bits.
pub type Operation = fn(Lane, [i128; 3]) -> i128;

/// A vector, and how to read its lanes.
pub type Source = (Bits, Lane);

impl Lane {
    pub const fn signed(bits: u32) -> Self {
        Self { bits, kind: Kind::Signed }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, kind: Kind::Unsigned }
    }

    pub const fn float(bits: u32) -> Self {
        Self { bits, kind: Kind::Float }
    }

    pub const fn integer(bits: u32, is_signed: bool) -> Self {
        if is_signed { Self::signed(bits) } else { Self::unsigned(bits) }
    }

    /// A data type of ARM's vector instructions: `s16`, `u8`, `i32`, `f32`, `p8` or just `16`.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let kind = match &*text[..text.len() - digits.len()].to_ascii_lowercase() {
            "s" | "i" | "" => Kind::Signed,
            "u" | "p" => Kind::Unsigned,
            "f" => Kind::VectorFloat,
            _ => return None,
        };
        let bits = digits.parse().ok().filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        Some(Self { bits, kind })
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind, Kind::Float | Kind::VectorFloat)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    #[must_use]
    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    #[must_use]
    pub fn doubled(self) -> Self {
        self.with_bits(self.bits * 2)
    }

    #[must_use]
    pub fn halved(self) -> Self {
        self.with_bits(self.bits / 2)
    }

    pub fn number(self, bits: u128) -> i128 {
        if self.is_signed() {
            sign_extend(bits, self.bits)
        } else {
            truncate(bits, self.bits) as i128
        }
    }

    pub fn saturate(self, number: i128) -> i128 {
        let magnitude = self.bits.min(127) - u32::from(self.is_signed());
        let most = i128::MAX >> (127 - magnitude);
        number.clamp(if self.is_signed() { !most } else { 0 }, most)
    }

    /// By the stem of ARM's mnemonic: `qadd` for `vqadd`.
    pub fn operation(self, stem: &str) -> Option<Operation> {
        if self.is_float() { float::operation(stem, self.bits) } else { integer::operation(stem) }
    }

    /// One lane of this type, from one lane of each source.
    pub fn apply(self, operation: Operation, sources: &[Source]) -> Bits {
        let number =
            |index: usize| sources.get(index).map_or(0, |(bits, lane)| lane.number(bits.value));
        let result = Bits::of(operation(self, [0, 1, 2].map(number)) as u128);
        result.tainted_by(sources.iter().map(|(bits, lane)| bits.low(lane.bits))).low(self.bits)
    }

    /// `count` lanes of this type, each from the same lane of each source.
    pub fn map(self, count: u32, operation: Operation, sources: &[Source]) -> Bits {
        let lane = |index| {
            let mut lanes = [(Bits::ZERO, self); 3];
            for (lane, &(vector, ty)) in lanes.iter_mut().zip(sources) {
                *lane = (vector.lane(index, ty.bits), ty);
            }
            self.apply(operation, &lanes)
        };
        Bits::join(self.bits, (0..count).map(lane))
    }
}

/// The even lanes of a vector, or the odd ones, packed into its low half.
pub fn alternate(vector: Bits, width: u32, odd: bool) -> Bits {
    Bits::join(width, (0..64 / width).map(|index| vector.lane(index * 2 + u32::from(odd), width)))
}

/// For `zip`, `uzp` and `trn` on two vectors of some count of lanes: where each lane of the two
/// results comes from. Both numbers count through the first vector, and then the second.
pub fn interleaving(stem: &str) -> Option<fn(u32, u32) -> u32> {
    Some(match stem {
        "zip" => |index, count| index / 2 + index % 2 * count,
        "uzp" => |index, count| index % count * 2 + index / count,
        "trn" => |index, count| ((index % count) & !1) + index / count + index % 2 * count,
        _ => return None,
    })
}

/// Reverses the lanes within each group of `group` bits.
pub fn reverse_within(vector: Bits, width: u32, group: u32) -> Bits {
    Bits::join(
        group,
        (0..128 / group).map(|index| vector.lane(index, group).reversed(width, group)),
    )
}

/// By the stem of ARM's mnemonic. These keep track of each undefined bit.
pub fn bitwise(stem: &str) -> Option<fn(Bits, Bits) -> Bits> {
    Some(match stem {
        "and" => |a, b| a & b,
        "orr" => |a, b| a | b,
        "eor" => |a, b| a ^ b,
        "bic" => |a, b| a & !b,
        "orn" => |a, b| a | !b,
        _ => return None,
    })
}
