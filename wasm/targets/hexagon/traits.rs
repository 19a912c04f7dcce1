//! The meaning of Hexagon's own opcode flags.

use std::ops::RangeInclusive;

use passlens_isa::Opcode;

/// An opcode's `TSFlags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u64);

/// The immediate that a constant extender can widen to 32 bits, and what fits without one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtendableField {
    pub operand: usize,
    pub range: RangeInclusive<i64>,
    pub step: i64,
}

impl Traits {
    pub fn of(opcode: Opcode) -> Self {
        Self(opcode.ts_flags())
    }

    fn field(self, shift: u32, width: u32) -> u8 {
        (self.0 >> shift & ((1 << width) - 1)) as u8
    }

    /// For a conditional instruction, the truth of the predicate under which it runs.
    pub fn predicate_sense(self) -> Option<bool> {
        (self.field(10, 1) != 0).then_some(self.field(11, 1) == 0)
    }

    /// Whether the predicate is one that the same packet sets.
    pub fn reads_new_predicate(self) -> bool {
        self.field(12, 1) != 0
    }

    pub fn extendable_field(self) -> Option<ExtendableField> {
        let (values, step) = (1_i64 << self.field(29, 5), 1 << self.field(34, 2));
        let least = if self.field(28, 1) != 0 { -values / 2 } else { 0 };
        let field = ExtendableField {
            operand: self.field(25, 3).into(),
            range: least..=least + values - step,
            step,
        };
        (self.field(23, 1) != 0).then_some(field)
    }
}
