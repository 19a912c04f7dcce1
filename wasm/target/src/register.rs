//! Physical registers, how they overlap, and which of them a call preserves.

use crate::SubRegIndex;
use crate::generated::registers::{
    BYTES, INDEX_LISTS, MASK_NAMES, MASKS, REG_LISTS, REG_NAMES, REGS, UNIT_LISTS,
};
use crate::storage::{Span, has_bit, id};

id! {
    /// Ordered as LLVM numbers them. `$noreg` is not one.
    PhysReg, REG_NAMES, regs
}

id! {
    /// A named set of the registers that a call preserves, such as `csr_aapcs`.
    RegMask, MASK_NAMES, masks
}

/// A smallest piece of a register. Two registers of a target overlap when they share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegUnit(pub(crate) u16);

impl RegUnit {
    /// Below [`crate::Target::unit_count`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct RegRow {
    subs: Span,
    sub_indexes: Span,
    supers: Span,
    aliases: Span,
    units: Span,
    /// Plus one; 0 is none.
    dwarf: u32,
    encoding: u16,
    flags: u8,
}

pub const fn reg(lists: [Span; 5], encoding: u16, dwarf: u32, flags: u8) -> RegRow {
    let [subs, sub_indexes, supers, aliases, units] = lists;
    RegRow { subs, sub_indexes, supers, aliases, units, dwarf, encoding, flags }
}

static FOREIGN: RegRow = reg([Span(0, 0); 5], 0, 0, 0);

impl PhysReg {
    #[inline]
    fn row(self) -> &'static RegRow {
        REGS.get(self.index()).unwrap_or(&FOREIGN)
    }

    /// LLVM's number for it, from 1; 0 for a foreign register.
    pub fn number(self) -> u32 {
        self.target().map_or(0, |target| u32::from(self.0 - target.row().regs.0) + 1)
    }

    /// The registers inside this one, in LLVM's order.
    #[inline]
    pub fn sub_regs(self) -> &'static [Self] {
        self.row().subs.of(&REG_LISTS)
    }

    /// The registers that this one is inside, in LLVM's order.
    #[inline]
    pub fn super_regs(self) -> &'static [Self] {
        self.row().supers.of(&REG_LISTS)
    }

    /// The other registers that overlap this one, in LLVM's order.
    #[inline]
    pub fn aliases(self) -> &'static [Self] {
        self.row().aliases.of(&REG_LISTS)
    }

    /// In ascending order.
    #[inline]
    pub fn units(self) -> &'static [RegUnit] {
        self.row().units.of(&UNIT_LISTS)
    }

    pub fn indexed_sub_regs(self) -> impl Iterator<Item = (SubRegIndex, Self)> {
        let indexes = self.row().sub_indexes.of(&INDEX_LISTS);
        indexes.iter().copied().zip(self.sub_regs().iter().copied())
    }

    pub fn sub_reg(self, index: SubRegIndex) -> Option<Self> {
        self.indexed_sub_regs().find(|pair| pair.0 == index).map(|pair| pair.1)
    }

    pub fn sub_reg_index(self, sub: Self) -> Option<SubRegIndex> {
        self.indexed_sub_regs().find(|pair| pair.1 == sub).map(|pair| pair.0)
    }

    /// Whether `other` is this register or lies inside it.
    #[inline]
    pub fn covers(self, other: Self) -> bool {
        self == other || self.sub_regs().contains(&other)
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self == other || self.aliases().contains(&other)
    }

    /// Its number in an instruction's encoding: 13 for ARM's `sp`.
    pub fn encoding(self) -> u16 {
        self.row().encoding
    }

    pub fn dwarf(self) -> Option<u32> {
        self.row().dwarf.checked_sub(1)
    }

    /// Reserved on every subtarget; [`crate::Subtarget::is_reserved`] knows of more.
    pub fn is_always_reserved(self) -> bool {
        self.row().flags & 1 != 0
    }

    /// Declared to hold the same value at all times.
    pub fn is_constant(self) -> bool {
        self.row().flags & 2 != 0
    }

    pub fn is_in_allocatable_class(self) -> bool {
        self.row().flags & 4 != 0
    }
}

impl RegMask {
    pub fn preserves(self, reg: PhysReg) -> bool {
        MASKS.get(self.index()).is_some_and(|set| has_bit(set.of(&BYTES), reg.index()))
    }

    pub fn clobbers(self, reg: PhysReg) -> bool {
        !self.preserves(reg)
    }
}
