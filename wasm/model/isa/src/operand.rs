//! What an opcode expects of each explicit operand.

use crate::RegClass;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct OperandInfo {
    class: Option<RegClass>,
    kind: u8,
    flags: u8,
    tied_to: Option<u8>,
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
    /// A kind of the target's own; they count from 0.
    OfTarget(u8),
}

impl OperandInfo {
    /// `kind` is LLVM's number. The flags: predicate, optional definition, early clobber, and
    /// a class that depends on the mode.
    pub fn new(class: Option<RegClass>, kind: u8, flags: [bool; 4], tied_to: Option<u8>) -> Self {
        let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u8::from(flag));
        Self { class, kind, flags, tied_to }
    }

    pub fn class(self) -> Option<RegClass> {
        self.class
    }

    pub fn kind(self) -> OperandKind {
        match self.kind {
            1 => OperandKind::Immediate,
            2 => OperandKind::Register,
            3 => OperandKind::Memory,
            4 => OperandKind::PcRelative,
            6..=11 => OperandKind::GenericType(self.kind - 6),
            12 => OperandKind::GenericImmediate,
            13.. => OperandKind::OfTarget(self.kind - 13),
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

    /// Whether the class is only that of the target's `Probe`, as for a pointer on x86.
    pub fn class_depends_on_mode(self) -> bool {
        self.flags & 8 != 0
    }

    /// For a use, the definition that has to get the same register.
    pub fn tied_to(self) -> Option<usize> {
        self.tied_to.map(usize::from)
    }
}
