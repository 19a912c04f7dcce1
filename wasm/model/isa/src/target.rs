//! A target that has tables, and look-up by name.

use crate::architecture::{installed, tables};
use crate::tables::{Names, Tables};
use crate::{Architecture, Opcode, PhysReg, RegClass, RegMask, SubRegIndex, Triple};

/// A row of the registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target(u8);

impl Target {
    pub const fn at(place: u8) -> Self {
        Self(place)
    }

    /// In the registry, from 0.
    pub const fn place(self) -> usize {
        self.0 as usize
    }

    /// As its ids hold it.
    pub(crate) const fn number(self) -> u32 {
        self.0 as u32 + 1
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..installed().0.len() as u8).map(Self)
    }

    pub fn from_triple(triple: &str) -> Option<Self> {
        Self::all().find(|target| target.architecture().is_named_by(Triple(triple)))
    }

    pub fn architecture(self) -> &'static dyn Architecture {
        installed().0[self.place()]
    }

    pub fn name(self) -> &'static str {
        self.architecture().name()
    }

    /// Whether anything has asked for them so far.
    pub fn has_loaded_tables(self) -> bool {
        crate::architecture::is_loaded(self.number())
    }

    pub(crate) fn tables(self) -> &'static Tables {
        tables(self.number()).expect("a target's number is not foreign")
    }

    fn ids<T>(
        self,
        names: &Names,
        id: fn(Self, u16) -> T,
    ) -> impl ExactSizeIterator<Item = T> + use<T> {
        (0..names.len() as u16).map(move |index| id(self, index))
    }

    /// One of the target's own opcodes, or a generic one.
    pub fn opcode(self, name: &str) -> Option<Opcode> {
        let own = self.tables().opcode_names.find(name).map(|index| Opcode::of(self, index));
        own.or_else(|| Opcode::generic(name))
    }

    pub fn reg(self, name: &str) -> Option<PhysReg> {
        Some(PhysReg::of(self, self.tables().reg_names.find(name)?))
    }

    pub fn class(self, name: &str) -> Option<RegClass> {
        Some(RegClass::of(self, self.tables().class_names.find(name)?))
    }

    pub fn sub_reg_index(self, name: &str) -> Option<SubRegIndex> {
        Some(SubRegIndex::of(self, self.tables().index_names.find(name)?))
    }

    pub fn reg_mask(self, name: &str) -> Option<RegMask> {
        Some(RegMask::of(self, self.tables().mask_names.find(name)?))
    }

    pub fn class_by_number(self, number: u32) -> Option<RegClass> {
        self.classes().nth(number as usize)
    }

    pub fn sub_reg_index_by_number(self, number: u32) -> Option<SubRegIndex> {
        self.sub_reg_indexes().nth(number.checked_sub(1)? as usize)
    }

    /// Without the generic ones.
    pub fn opcodes(self) -> impl ExactSizeIterator<Item = Opcode> {
        self.ids(&self.tables().opcode_names, Opcode::of)
    }

    pub fn regs(self) -> impl ExactSizeIterator<Item = PhysReg> {
        self.ids(&self.tables().reg_names, PhysReg::of)
    }

    pub fn classes(self) -> impl ExactSizeIterator<Item = RegClass> {
        self.ids(&self.tables().class_names, RegClass::of)
    }

    pub fn sub_reg_indexes(self) -> impl ExactSizeIterator<Item = SubRegIndex> {
        self.ids(&self.tables().index_names, SubRegIndex::of)
    }

    pub fn reg_masks(self) -> impl ExactSizeIterator<Item = RegMask> {
        self.ids(&self.tables().mask_names, RegMask::of)
    }

    /// The rows of its `guide.txt`, then those for the generic opcodes. Empty if it has none.
    pub fn guide(self) -> &'static str {
        &self.tables().guide
    }

    pub fn unit_count(self) -> usize {
        self.tables().unit_count
    }

    /// Under the C calling convention, in LLVM's order.
    pub fn callee_saved(self) -> &'static [PhysReg] {
        &self.tables().callee_saved
    }

    /// The feature that a version in a triple stands for: `armv7e-m` for `v7em`.
    pub fn feature_of_version(self, version: &str) -> Option<&'static str> {
        Some(&self.tables().versions.iter().find(|row| row.0 == version)?.1)
    }

    /// The names in `target-flags(…)` of which an operand has at most one, with their values.
    pub fn operand_flags(self) -> &'static [(u32, String)] {
        &self.tables().operand_flags
    }

    /// The names in `target-flags(…)` that combine freely, with their bits.
    pub fn operand_bit_flags(self) -> &'static [(u32, String)] {
        &self.tables().operand_bit_flags
    }

    /// The quoted flags of a memory operand, with their bits.
    pub fn memory_flags(self) -> &'static [(u32, String)] {
        &self.tables().memory_flags
    }
}
