//! The targets that have tables, and look-up by name.

use crate::generated::targets::TARGETS;
use crate::generated::{opcodes, registers as regs};
use crate::storage::Span;
use crate::triple::Triple;
use crate::{Opcode, PhysReg, RegClass, RegMask, SubRegIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// With Thumb.
    Arm,
    Lanai,
    Hexagon,
}

pub struct TargetRow {
    pub opcodes: Span,
    pub regs: Span,
    pub classes: Span,
    pub sub_reg_indexes: Span,
    pub masks: Span,
    pub features: Span,
    pub processors: Span,
    pub unit_count: usize,
    pub callee_saved: &'static [PhysReg],
    pub operand_flags: &'static [(u32, &'static str)],
    pub operand_bit_flags: &'static [(u32, &'static str)],
    pub memory_flags: &'static [(u32, &'static str)],
}

impl Target {
    pub const ALL: [Self; 3] = [Self::Arm, Self::Lanai, Self::Hexagon];

    pub fn from_triple(triple: &str) -> Option<Self> {
        Triple(triple).target()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Arm => "ARM",
            Self::Lanai => "Lanai",
            Self::Hexagon => "Hexagon",
        }
    }

    pub(crate) fn row(self) -> &'static TargetRow {
        &TARGETS[self as usize]
    }

    /// One of the target's own opcodes, or a generic one.
    pub fn opcode(self, name: &str) -> Option<Opcode> {
        opcodes::NAMES.find(self.row().opcodes, name).map(Opcode).or_else(|| Opcode::generic(name))
    }

    pub fn reg(self, name: &str) -> Option<PhysReg> {
        regs::REG_NAMES.find_through(&regs::REGS_BY_NAME, self.row().regs, name).map(PhysReg)
    }

    pub fn class(self, name: &str) -> Option<RegClass> {
        let classes = self.row().classes;
        regs::CLASS_NAMES.find_through(&regs::CLASSES_BY_NAME, classes, name).map(RegClass)
    }

    pub fn sub_reg_index(self, name: &str) -> Option<SubRegIndex> {
        let indexes = self.row().sub_reg_indexes;
        regs::INDEX_NAMES.find_through(&regs::INDEXES_BY_NAME, indexes, name).map(SubRegIndex)
    }

    pub fn reg_mask(self, name: &str) -> Option<RegMask> {
        regs::MASK_NAMES.find_through(&regs::MASKS_BY_NAME, self.row().masks, name).map(RegMask)
    }

    pub fn class_by_number(self, number: u32) -> Option<RegClass> {
        self.row().classes.ids().nth(number as usize).map(RegClass)
    }

    pub fn sub_reg_index_by_number(self, number: u32) -> Option<SubRegIndex> {
        self.row().sub_reg_indexes.ids().nth(number.checked_sub(1)? as usize).map(SubRegIndex)
    }

    /// Without the generic ones.
    pub fn opcodes(self) -> impl ExactSizeIterator<Item = Opcode> {
        self.row().opcodes.ids().map(Opcode)
    }

    pub fn regs(self) -> impl ExactSizeIterator<Item = PhysReg> {
        self.row().regs.ids().map(PhysReg)
    }

    pub fn classes(self) -> impl ExactSizeIterator<Item = RegClass> {
        self.row().classes.ids().map(RegClass)
    }

    pub fn sub_reg_indexes(self) -> impl ExactSizeIterator<Item = SubRegIndex> {
        self.row().sub_reg_indexes.ids().map(SubRegIndex)
    }

    pub fn reg_masks(self) -> impl ExactSizeIterator<Item = RegMask> {
        self.row().masks.ids().map(RegMask)
    }

    pub fn unit_count(self) -> usize {
        self.row().unit_count
    }

    /// Under the C calling convention (AAPCS for ARM), in LLVM's order.
    pub fn callee_saved(self) -> &'static [PhysReg] {
        self.row().callee_saved
    }

    /// The names in `target-flags(…)` of which an operand has at most one, with their values.
    pub fn operand_flags(self) -> &'static [(u32, &'static str)] {
        self.row().operand_flags
    }

    /// The names in `target-flags(…)` that combine freely, with their bits.
    pub fn operand_bit_flags(self) -> &'static [(u32, &'static str)] {
        self.row().operand_bit_flags
    }

    /// The quoted flags of a memory operand, with their bits.
    pub fn memory_flags(self) -> &'static [(u32, &'static str)] {
        self.row().memory_flags
    }
}
