//! Register classes, and the searches among them that constraining a register needs.

use crate::id::id;
use crate::tables::ClassRow;
use crate::{PhysReg, SubRegIndex};

id! {
    /// Ordered as LLVM numbers them: a class comes before its sub-classes.
    RegClass, class_names
}

impl RegClass {
    fn row(self) -> Option<&'static ClassRow> {
        Some(&self.tables()?.classes[self.index()])
    }

    /// As TableGen spells it: `rGPR`.
    pub fn llvm_name(self) -> &'static str {
        self.tables().map_or("", |tables| tables.class_llvm_names.get(self.index()))
    }

    /// LLVM's number for it, as in the flag word of an inline assembly operand.
    pub fn number(self) -> Option<u32> {
        self.target().map(|_| self.index() as u32)
    }

    pub fn members(self) -> &'static [PhysReg] {
        self.tables().map_or(&[], |it| it.classes[self.index()].members.of(&it.reg_lists))
    }

    #[inline]
    pub fn contains(self, reg: PhysReg) -> bool {
        let tables = self.tables().filter(|_| self.owner() == reg.owner());
        tables
            .is_some_and(|it| it.classes[self.index()].member_bits.has_bit(&it.bytes, reg.index()))
    }

    /// The size of a member. One that depends on the subtarget is that of the target's `Probe`.
    pub fn bits(self) -> u32 {
        self.row().map_or(0, |row| row.bits.into())
    }

    pub fn lane_mask(self) -> u64 {
        self.row().map_or(0, |row| row.lane_mask)
    }

    pub fn is_allocatable(self) -> bool {
        self.row().is_some_and(|row| row.is_allocatable)
    }

    /// This class and its sub-classes, the largest first.
    pub fn sub_classes(self) -> &'static [Self] {
        self.tables().map_or(&[], |it| it.classes[self.index()].sub_classes.of(&it.class_lists))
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
