//! Intervals of whole numbers, and what they become in a fixed width.

/// Both ends are included. Arithmetic is exact, or else saturates far outside 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

/// The values that an expression can have, read in both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub unsigned: Interval,
    pub signed: Interval,
}

impl Interval {
    pub fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    pub fn only(value: i128) -> Self {
        Self::new(value, value)
    }

    /// All that fits a width.
    pub fn full(bits: u32, signed: bool) -> Self {
        let min = if signed { -(1 << (bits - 1)) } else { 0 };
        Self::new(min, min + (1 << bits) - 1)
    }

    pub fn fits(self, bits: u32, signed: bool) -> bool {
        let full = Self::full(bits, signed);
        full.min <= self.min && self.max <= full.max
    }

    pub fn contains(self, value: i128) -> bool {
        (self.min..=self.max).contains(&value)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }

    pub(super) fn times(self, other: Self) -> Self {
        let row = |a: i128| [other.min, other.max].map(|b| Self::only(a.saturating_mul(b)));
        let ([a, b], [c, d]) = (row(self.min), row(self.max));
        a.hull(b).hull(c).hull(d)
    }

    pub(super) fn hull(self, other: Self) -> Self {
        Self::new(self.min.min(other.min), self.max.max(other.max))
    }

    /// Facts contradict each other only in code that never runs. There the first one stands.
    pub(super) fn within(self, other: Self) -> Self {
        let both = Self::new(self.min.max(other.min), self.max.min(other.max));
        if both.min <= both.max { both } else { self }
    }

    /// What is left of these numbers in `bits` bits.
    fn wrapped(self, bits: u32, signed: bool) -> Self {
        let full = Self::full(bits, signed);
        if !self.fits(120, true) {
            return full;
        }
        let shift = (self.min - full.min) >> bits << bits;
        let moved = Self::new(self.min - shift, self.max - shift);
        if moved.max <= full.max { moved } else { full }
    }
}

impl Range {
    pub fn full(bits: u32) -> Self {
        Self { unsigned: Interval::full(bits, false), signed: Interval::full(bits, true) }
    }

    pub fn as_signed_if(self, signed: bool) -> Interval {
        if signed { self.signed } else { self.unsigned }
    }

    /// Adds the fact that the value is the low `bits` bits of one of these numbers.
    pub(super) fn narrowed(self, bits: u32, numbers: Interval) -> Self {
        let unsigned = self.unsigned.within(numbers.wrapped(bits, false));
        let signed = self.signed.within(numbers.wrapped(bits, true));
        Self {
            unsigned: unsigned.within(signed.wrapped(bits, false)),
            signed: signed.within(unsigned.wrapped(bits, true)),
        }
    }
}
