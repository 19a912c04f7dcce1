//! What an instruction is known to load or store.

use super::{FrameIndex, LowLevelType, Symbol};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct MemFlags: u8 {
        const LOAD = 1;
        const STORE = 1 << 1;
        const VOLATILE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
        const DEREFERENCEABLE = 1 << 4;
        const INVARIANT = 1 << 5;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pointer {
    /// An IR value as printed: `%ir.p`, `@g`, or a constant in backquotes.
    Value(String),
    Frame(FrameIndex),
    Stack,
    Got,
    JumpTable,
    ConstantPool,
    CallEntry(Symbol),
    /// `custom "name"`.
    Custom(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemOperand {
    pub flags: MemFlags,
    pub target_flags: Vec<String>,
    pub sync_scope: Option<String>,
    /// Atomic orderings by name: that on success, then that on failure.
    pub orderings: Vec<&'static str>,
    /// `None` is `unknown-size`.
    pub ty: Option<LowLevelType>,
    pub pointer: Option<Pointer>,
    pub offset: i64,
    /// Of the pointer without the offset, in bytes.
    pub base_alignment: u64,
    /// Such as `("tbaa", "!3")`, in the order of printing.
    pub metadata: Vec<(&'static str, String)>,
    pub address_space: u32,
}

impl MemOperand {
    pub fn new(flags: MemFlags, bytes: u32, pointer: Option<Pointer>, alignment: u64) -> Self {
        Self {
            flags,
            target_flags: vec![],
            sync_scope: None,
            orderings: vec![],
            ty: Some(LowLevelType::scalar(bytes.saturating_mul(8))),
            pointer,
            offset: 0,
            base_alignment: alignment,
            metadata: vec![],
            address_space: 0,
        }
    }

    pub fn bytes(&self) -> Option<u64> {
        self.ty.map(|ty| ty.bits().div_ceil(8))
    }

    /// Of the address that is accessed.
    pub fn alignment(&self) -> u64 {
        1 << (self.base_alignment | self.offset as u64).trailing_zeros().min(63)
    }

    /// Neither volatile nor more than `unordered`.
    pub fn is_unordered(&self) -> bool {
        !self.flags.contains(MemFlags::VOLATILE)
            && self.orderings.iter().all(|&ordering| ordering == "unordered")
    }
}
