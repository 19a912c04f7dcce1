//! What an opcode expects of each explicit operand.

use crate::RegClass;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandInfo {
    /// Plus one, as is `tied_to`; 0 is none.
    class: u8,
    kind: u8,
    flags: u8,
    tied_to: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    Unknown,
    Immediate,
    Register,
    /// Part of an address.
    Memory,
    PcRelative,
    /// A GlobalISel register; operands with the same number have the same type.
    GenericType(u8),
    GenericImmediate,
    /// Part of an MVE predicate that also names the source of the inactive lanes.
    VpredR,
    /// Part of an MVE predicate without such a source.
    VpredN,
}

impl OperandInfo {
    pub(crate) const fn new(class: u8, kind: u8, flags: u8, tied_to: u8) -> Self {
        Self { class, kind, flags, tied_to }
    }

    pub fn class(self) -> Option<RegClass> {
        self.class.checked_sub(1).map(|id| RegClass(id.into()))
    }

    pub fn kind(self) -> OperandKind {
        match self.kind {
            1 => OperandKind::Immediate,
            2 => OperandKind::Register,
            3 => OperandKind::Memory,
            4 => OperandKind::PcRelative,
            6..=11 => OperandKind::GenericType(self.kind - 6),
            12 => OperandKind::GenericImmediate,
            13 => OperandKind::VpredR,
            14 => OperandKind::VpredN,
            _ => OperandKind::Unknown,
        }
    }

    pub fn is_predicate(self) -> bool {
        self.flags & 1 != 0
    }

    /// A definition that may be `$noreg`, such as the flags of an ARM `ADD`.
    pub fn is_optional_def(self) -> bool {
        self.flags & 2 != 0
    }

    pub fn is_early_clobber(self) -> bool {
        self.flags & 4 != 0
    }

    /// For a use, the definition that has to get the same register.
    pub fn tied_to(self) -> Option<usize> {
        self.tied_to.checked_sub(1).map(usize::from)
    }
}
