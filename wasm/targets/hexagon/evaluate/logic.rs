//! `and`, `or` and `xor` of cells.

use crate::hexagon::lattice::{Cell, Constant};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
}

impl Logic {
    /// The mask that gives the result whatever the other operand is.
    pub fn absorbing(self) -> i64 {
        match self {
            Self::And => 0,
            Self::Or => -1,
        }
    }

    /// The other operand is asked for only if the result depends on it.
    pub fn with_mask(self, mask: Constant, other: impl FnOnce() -> Cell) -> Cell {
        // A quirk of LLVM's `evaluateORri`: it compares the mask with -1 as an unsigned 64-bit
        // number, so a word of ones is missed.
        match mask.unsigned().cast_signed() {
            bits if bits == self.absorbing() => mask.into(),
            bits if bits == !self.absorbing() => other(),
            bits if self == Self::And => other().map(|other| other.with(other.signed() & bits)),
            bits => other().map(|other| other.with(other.signed() | bits)),
        }
    }
}

pub fn xor(left: Cell, right: Cell) -> Cell {
    match (&left, &right) {
        (Cell::Properties(_), _) if left.is_zero() => right,
        (Cell::Constants(_), Cell::Properties(_)) if right.is_zero() => left,
        (Cell::Constants(_), _) => {
            right.flat_map(|b| left.map(|a| a.with(a.signed() ^ b.signed())))
        }
        _ => Cell::Unknown,
    }
}
