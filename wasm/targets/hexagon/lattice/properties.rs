//! What can still be said of a value when it may be too many constants to list.

use std::fmt;

use super::Constant;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Properties: u8 {
        const ZERO = 1;
        const NON_ZERO = 1 << 1;
        const NOT_NEGATIVE = 1 << 2;
        const NOT_POSITIVE = 1 << 3;
        /// Gathered from whole constants, and not from a compare or half a pair. LLVM compares
        /// no other properties.
        const NUMERIC = 1 << 4;
    }
}

impl Properties {
    pub const SIGN: Self = Self::NOT_NEGATIVE.union(Self::NOT_POSITIVE);

    pub fn of(constant: Constant) -> Self {
        Self::NUMERIC
            | match constant.signed() {
                0 => Self::ZERO | Self::SIGN,
                1.. => Self::NON_ZERO | Self::NOT_NEGATIVE,
                _ => Self::NON_ZERO | Self::NOT_POSITIVE,
            }
    }

    /// What a compare gives.
    pub fn of_truth(truth: bool) -> Self {
        if truth { Self::NON_ZERO } else { Self::ZERO }
    }

    pub fn is_a_truth(self) -> bool {
        self == Self::ZERO || self == Self::NON_ZERO
    }
}

impl fmt::Display for Properties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has = |property| self.contains(property);
        f.write_str(match (has(Self::NON_ZERO), has(Self::NOT_NEGATIVE), has(Self::NOT_POSITIVE)) {
            _ if *self == Self::ZERO => "false (zero)",
            _ if *self == Self::NON_ZERO => "true (non-zero)",
            _ if has(Self::ZERO) => "zero",
            (true, true, _) => "positive",
            (true, _, true) => "negative",
            (true, ..) => "non-zero",
            (_, true, _) => "not negative",
            _ => "not positive",
        })
    }
}
