//! Physical registers, how they overlap, and which of them a call preserves.

use crate::SubRegIndex;
use crate::id::id;
use crate::tables::{RegRow, Span, Tables};

id! {
    /// Ordered as LLVM numbers them. `$noreg` is not one.
    PhysReg, reg_names
}

id! {
    /// A named set of the registers that a call preserves, such as `csr_aapcs`.
    RegMask, mask_names
}

/// A smallest piece of a register. Two registers of a target overlap when they share one.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct RegUnit(#[doc(hidden)] pub u16);

impl RegUnit {
    /// Below [`crate::Target::unit_count`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl PhysReg {
    #[inline]
    fn row(self) -> Option<&'static RegRow> {
        Some(&self.tables()?.regs[self.index()])
    }

    #[inline]
    fn list<T>(self, span: fn(&RegRow) -> Span, pool: fn(&Tables) -> &[T]) -> &'static [T] {
        self.tables().map_or(&[], |tables| span(&tables.regs[self.index()]).of(pool(tables)))
    }

    /// LLVM's number for it, from 1; 0 for a foreign register.
    pub fn number(self) -> u32 {
        self.target().map_or(0, |_| self.index() as u32 + 1)
    }

    /// The registers inside this one, in LLVM's order.
    #[inline]
    pub fn sub_regs(self) -> &'static [Self] {
        self.list(|row| row.subs, |tables| &tables.reg_lists)
    }

    /// The registers that this one is inside, in LLVM's order.
    #[inline]
    pub fn super_regs(self) -> &'static [Self] {
        self.list(|row| row.supers, |tables| &tables.reg_lists)
    }

    /// The other registers that overlap this one, in LLVM's order.
    #[inline]
    pub fn aliases(self) -> &'static [Self] {
        self.list(|row| row.aliases, |tables| &tables.reg_lists)
    }

    /// In ascending order.
    #[inline]
    pub fn units(self) -> &'static [RegUnit] {
        self.list(|row| row.units, |tables| &tables.unit_lists)
    }

    pub fn indexed_sub_regs(self) -> impl Iterator<Item = (SubRegIndex, Self)> {
        let indexes = self.list(|row| row.sub_indexes, |tables| &tables.index_lists);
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
        self.row().map_or(0, |row| row.encoding)
    }

    pub fn dwarf(self) -> Option<u32> {
        self.row()?.dwarf
    }

    /// Reserved on every subtarget; [`crate::Subtarget::is_reserved`] knows of more.
    pub fn is_always_reserved(self) -> bool {
        self.row().is_some_and(|row| row.is_reserved)
    }

    /// A part of a usable register that no instruction can name, such as AArch64's `w0_hi`.
    /// Whatever writes the rest of the register writes it too.
    pub fn is_phony(self) -> bool {
        self.is_always_reserved()
            && !self.is_in_allocatable_class()
            && self.super_regs().iter().any(|whole| !whole.is_always_reserved())
    }

    /// Declared to hold the same value at all times.
    pub fn is_constant(self) -> bool {
        self.row().is_some_and(|row| row.is_constant)
    }

    pub fn is_in_allocatable_class(self) -> bool {
        self.row().is_some_and(|row| row.is_allocatable)
    }
}

impl RegMask {
    pub fn preserves(self, reg: PhysReg) -> bool {
        let tables = self.tables().filter(|_| self.owner() == reg.owner());
        tables.is_some_and(|tables| tables.masks[self.index()].has_bit(&tables.bytes, reg.index()))
    }

    pub fn clobbers(self, reg: PhysReg) -> bool {
        !self.preserves(reg)
    }
}
