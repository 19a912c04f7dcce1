//! A value of up to 128 bits, and which of them are undefined.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use passlens_ir::{sign_extend, truncate};

/// An undefined bit still has a value, as it has in a real register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub value: u128,
    pub undefined: u128,
}

pub fn ones(width: u32) -> u128 {
    truncate(u128::MAX, width)
}

impl Bits {
    pub const ZERO: Self = Self::of(0);
    pub const UNDEFINED: Self = Self { value: 0, undefined: u128::MAX };

    pub const fn of(value: u128) -> Self {
        Self { value, undefined: 0 }
    }

    /// The result of an operation in which every bit of the inputs may matter.
    pub fn derive<const N: usize>(inputs: [Self; N], of: impl FnOnce([u128; N]) -> u128) -> Self {
        Self::of(of(inputs.map(|input| input.value))).tainted_by(inputs)
    }

    /// As [`Self::derive`], on 32 bits.
    pub fn word<const N: usize>(inputs: [Self; N], of: impl FnOnce([u32; N]) -> u32) -> Self {
        let inputs = inputs.map(|input| input.low(32));
        Self::derive(inputs, |values| of(values.map(|value| value as u32)).into()).low(32)
    }

    /// Wholly undefined if any of `causes` is at all.
    #[must_use]
    pub fn tainted_by(self, causes: impl IntoIterator<Item = Self>) -> Self {
        if causes.into_iter().all(Self::is_defined) { self } else { self.forgotten() }
    }

    #[must_use]
    pub fn forgotten(self) -> Self {
        Self { undefined: u128::MAX, ..self }
    }

    pub fn is_defined(self) -> bool {
        self.undefined == 0
    }

    /// Whether `other` has the same value in every bit that is defined here.
    pub fn allows(self, other: Self) -> bool {
        (self.value ^ other.value) & !self.undefined == 0
    }

    /// Moves the value and the mask alike.
    #[must_use]
    pub fn rearranged(self, by: impl Fn(u128) -> u128) -> Self {
        Self { value: by(self.value), undefined: by(self.undefined) }
    }

    #[must_use]
    pub fn low(self, width: u32) -> Self {
        self.rearranged(|bits| truncate(bits, width))
    }

    #[must_use]
    pub fn field(self, offset: u32, width: u32) -> Self {
        (self >> offset).low(width)
    }

    #[must_use]
    pub fn with_field(self, offset: u32, width: u32, part: Self) -> Self {
        self.blend(Self::of(ones(width)) << offset, part << offset)
    }

    #[must_use]
    pub fn bit(self, index: u32) -> Self {
        self.field(index, 1)
    }

    #[must_use]
    pub fn lane(self, index: u32, width: u32) -> Self {
        self.field(index.saturating_mul(width), width)
    }

    /// The first part becomes the lowest.
    pub fn join(width: u32, parts: impl IntoIterator<Item = Self>) -> Self {
        let placed = parts.into_iter().zip(0..).map(|(part, i)| part.low(width) << (i * width));
        placed.fold(Self::ZERO, BitOr::bitor)
    }

    #[must_use]
    pub fn splat(self, width: u32) -> Self {
        Self::join(width, (0..128 / width).map(|_| self))
    }

    #[must_use]
    pub fn sign_extended(self, width: u32) -> Self {
        self.rearranged(|bits| sign_extend(bits, width) as u128)
    }

    #[must_use]
    pub fn extended(self, width: u32, is_signed: bool) -> Self {
        if is_signed { self.sign_extended(width) } else { self.low(width) }
    }

    #[must_use]
    pub fn rotated_right(self, amount: u32, width: u32) -> Self {
        let (low, amount) = (self.low(width), amount % width);
        (low >> amount | low << (width - amount)).low(width)
    }

    /// Reverses the order of the parts of `part` bits in the low `width`.
    #[must_use]
    pub fn reversed(self, part: u32, width: u32) -> Self {
        Self::join(part, (0..width / part).rev().map(|index| self.lane(index, part)))
    }

    /// Takes `other` where `mask` has ones.
    #[must_use]
    pub fn blend(self, mask: Self, other: Self) -> Self {
        self & !mask | other & mask
    }

    /// One of two values, by the lowest bit of this one.
    #[must_use]
    pub fn choose(self, if_set: Self, if_clear: Self) -> Self {
        if_clear.blend(self.sign_extended(1), if_set)
    }

    /// One bit, which is defined as soon as one defined bit is set.
    #[must_use]
    pub fn is_zero(self) -> Self {
        let is_certain = self.is_defined() || self.value & !self.undefined != 0;
        Self { value: (self.value == 0).into(), undefined: (!is_certain).into() }
    }

    /// Carries run upwards, so the bits below the lowest undefined one are right.
    fn carried(self, other: Self, value: u128) -> Self {
        let undefined = self.undefined | other.undefined;
        Self { value, undefined: undefined | undefined.wrapping_neg() }
    }
}

macro_rules! conversions {
    ($($number:ty),*) => {
        $(impl From<$number> for Bits {
            fn from(number: $number) -> Self {
                Self::of(number as u128)
            }
        })*
    };
}

conversions!(bool, u32, u64, i64);

macro_rules! operators {
    ($($trait:ident $method:ident($a:ident, $b:ident: $other:ty) $result:expr;)*) => {
        $(impl $trait<$other> for Bits {
            type Output = Self;

            fn $method(self, $b: $other) -> Self {
                let $a = self;
                $result
            }
        })*
    };
}

operators! {
    Add add(a, b: Bits) a.carried(b, a.value.wrapping_add(b.value));
    Sub sub(a, b: Bits) a.carried(b, a.value.wrapping_sub(b.value));
    Mul mul(a, b: Bits) a.carried(b, a.value.wrapping_mul(b.value));
    BitAnd bitand(a, b: Bits) Bits {
        value: a.value & b.value,
        undefined: a.undefined & (b.undefined | b.value) | b.undefined & a.value,
    };
    BitOr bitor(a, b: Bits) !(!a & !b);
    BitXor bitxor(a, b: Bits) Bits {
        value: a.value ^ b.value,
        undefined: a.undefined | b.undefined,
    };
    Shl shl(a, amount: u32) a.rearranged(|bits| bits.unbounded_shl(amount));
    Shr shr(a, amount: u32) a.rearranged(|bits| bits.unbounded_shr(amount));
}

impl Not for Bits {
    type Output = Self;

    fn not(self) -> Self {
        Self { value: !self.value, ..self }
    }
}
