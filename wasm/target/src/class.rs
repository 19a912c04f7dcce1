//! Register classes, and the searches among them that constraining a register needs.

use crate::generated::registers::{
    BYTES, CLASS_LISTS, CLASS_LLVM_NAMES, CLASS_NAMES, CLASSES, REG_LISTS,
};
use crate::storage::{Span, has_bit, id};
use crate::{PhysReg, SubRegIndex};

id! {
    /// Ordered as LLVM numbers them: a class comes before its sub-classes.
    RegClass, CLASS_NAMES, classes
}

pub struct ClassRow {
    members: Span,
    member_bits: Span,
    sub_classes: Span,
    lane_mask: u64,
    bits: u16,
    allocatable: bool,
}

pub const fn class(lists: [Span; 3], lane_mask: u64, bits: u16, allocatable: bool) -> ClassRow {
    let [members, member_bits, sub_classes] = lists;
    ClassRow { members, member_bits, sub_classes, lane_mask, bits, allocatable }
}

static FOREIGN: ClassRow = class([Span(0, 0); 3], 0, 0, false);

impl RegClass {
    fn row(self) -> &'static ClassRow {
        CLASSES.get(self.index()).unwrap_or(&FOREIGN)
    }

    /// As TableGen spells it: `rGPR`.
    pub fn llvm_name(self) -> &'static str {
        CLASS_LLVM_NAMES.get(self.0)
    }

    /// LLVM's number for it, as in the flag word of an inline assembly operand.
    pub fn number(self) -> Option<u32> {
        self.target().map(|target| u32::from(self.0 - target.row().classes.0))
    }

    pub fn members(self) -> &'static [PhysReg] {
        self.row().members.of(&REG_LISTS)
    }

    #[inline]
    pub fn contains(self, reg: PhysReg) -> bool {
        has_bit(self.row().member_bits.of(&BYTES), reg.index())
    }

    /// The size of a member. Hexagon's vectors are taken to have 128 bytes.
    pub fn bits(self) -> u32 {
        self.row().bits.into()
    }

    pub fn lane_mask(self) -> u64 {
        self.row().lane_mask
    }

    pub fn is_allocatable(self) -> bool {
        self.row().allocatable
    }

    /// This class and its sub-classes, the largest first.
    pub fn sub_classes(self) -> &'static [Self] {
        self.row().sub_classes.of(&CLASS_LISTS)
    }

    pub fn has_sub_class_eq(self, other: Self) -> bool {
        self == other || self.sub_classes().binary_search(&other).is_ok()
    }

    /// The largest class that lies within both.
    pub fn common_sub_class(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        self.largest_sub_class(|class| other.has_sub_class_eq(class))
    }

    /// The largest sub-class in which every register has the sub-register `index`.
    pub fn with_sub_reg(self, index: SubRegIndex) -> Option<Self> {
        let has_it = |class: Self| class.members().iter().all(|reg| reg.sub_reg(index).is_some());
        // Two classes may have the same members, and then each is a sub-class of the other.
        if has_it(self) { Some(self) } else { self.largest_sub_class(has_it) }
    }

    /// The largest sub-class in which the sub-register `index` of every register is in `part`.
    pub fn matching_super_class(self, part: Self, index: SubRegIndex) -> Option<Self> {
        let fits = |reg: &PhysReg| reg.sub_reg(index).is_some_and(|sub| part.contains(sub));
        self.largest_sub_class(|class| class.members().iter().all(fits))
    }

    /// The member whose sub-register `index` is `sub`.
    pub fn matching_super_reg(self, sub: PhysReg, index: SubRegIndex) -> Option<PhysReg> {
        let mut supers = sub.super_regs().iter().copied();
        supers.find(|&reg| self.contains(reg) && reg.sub_reg(index) == Some(sub))
    }

    fn largest_sub_class(self, suits: impl Fn(Self) -> bool) -> Option<Self> {
        self.sub_classes().iter().copied().find(|&class| suits(class))
    }
}
