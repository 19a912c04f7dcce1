//! The words that describe the operands of inline assembly.

use super::Inst;

/// The position of the first group: the text and the properties come before it.
const FIRST_GROUP: usize = 2;

/// The immediate that introduces each group of an inline assembly's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AsmGroup(pub u32);

impl AsmGroup {
    /// As in MIR's comments.
    pub fn kind(self) -> &'static str {
        ["", "reguse", "regdef", "regdef-ec", "clobber", "imm", "mem", "mem"][self.0 as usize & 7]
    }

    /// How many operands follow.
    pub fn operand_count(self) -> usize {
        self.0 as usize >> 3 & 0x1fff
    }

    /// The number of the group whose registers these have to be.
    pub fn tied_to(self) -> Option<u32> {
        (self.0 >> 31 != 0).then_some(self.0 >> 16 & 0x7fff)
    }

    /// LLVM's number for the class of the registers.
    pub fn class_number(self) -> Option<u32> {
        let has_class = self.tied_to().is_none() && self.0 & 7 != 5 && self.0 & 7 != 6;
        (self.0 >> 16 & 0x3fff).checked_sub(1).filter(|_| has_class)
    }

    #[must_use]
    pub fn with_class_number(self, number: u32) -> Self {
        Self(self.0 & !(0x3fff << 16) | (number + 1) << 16)
    }

    pub fn memory_constraint(self) -> Option<u32> {
        (self.0 & 7 == 6).then_some(self.0 >> 16 & 0x7fff)
    }

    pub fn may_be_folded(self) -> bool {
        (1..=3).contains(&(self.0 & 7)) && self.0 >> 30 & 1 != 0
    }
}

impl Inst {
    /// The groups of an inline assembly, each with the position of its immediate.
    pub fn asm_groups(&self) -> impl Iterator<Item = (usize, AsmGroup)> {
        let group_at = |index| Some((index, AsmGroup(self.imm_at(index)? as u32)));
        let first = group_at(FIRST_GROUP).filter(|_| self.is_inline_asm());
        std::iter::successors(first, move |(index, group)| {
            group_at(index + 1 + group.operand_count())
        })
    }
}
