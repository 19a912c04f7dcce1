//! The stack frame, the constant pool and the jump tables.

use std::ops::{Index, IndexMut};

use passlens_isa::PhysReg;

use super::BlockId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FrameIndex {
    /// A position in [`Frame::fixed`]. As in LLVM, they are printed counting from the last.
    Fixed(u32),
    /// A position in [`Frame::objects`].
    Local(u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StackKind {
    #[default]
    Default,
    SpillSlot,
    VariableSized,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StackObject {
    /// The name of its `alloca`; empty if it has none.
    pub name: String,
    pub kind: StackKind,
    pub offset: i64,
    pub size: u64,
    pub alignment: u64,
    /// `None` is the default stack.
    pub stack_id: Option<String>,
    pub immutable: bool,
    pub aliased: bool,
    /// It keeps its index, and is not printed.
    pub dead: bool,
    pub callee_saved: Option<PhysReg>,
    pub callee_saved_not_restored: bool,
    pub local_offset: Option<i64>,
    /// The metadata of the variable, its expression and its location; empty where there is none.
    pub debug_info: [String; 3],
}

/// Where shrink-wrapping puts a prologue or an epilogue.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SavePoint {
    pub block: BlockId,
    pub registers: Vec<PhysReg>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub fixed: Vec<StackObject>,
    pub objects: Vec<StackObject>,
    pub frame_address_taken: bool,
    pub return_address_taken: bool,
    pub has_stack_map: bool,
    pub has_patch_point: bool,
    pub stack_size: u64,
    pub offset_adjustment: i64,
    pub max_alignment: u64,
    pub adjusts_stack: bool,
    pub has_calls: bool,
    pub stack_protector: Option<FrameIndex>,
    pub function_context: Option<FrameIndex>,
    /// `None` until it is computed.
    pub max_call_frame_size: Option<u64>,
    pub code_view_callee_saved_bytes: u64,
    pub has_opaque_sp_adjustment: bool,
    pub has_va_start: bool,
    pub has_must_tail_in_var_arg: bool,
    pub has_tail_call: bool,
    pub callee_saved_info_valid: bool,
    /// ARM's `isLRSpilled`.
    pub lr_spilled: bool,
    pub local_frame_size: u64,
    pub save_points: Vec<SavePoint>,
    pub restore_points: Vec<SavePoint>,
}

impl Frame {
    pub fn add_object(&mut self, kind: StackKind, size: u64, alignment: u64) -> FrameIndex {
        self.max_alignment = self.max_alignment.max(alignment);
        self.objects.push(StackObject { kind, size, alignment, ..StackObject::default() });
        FrameIndex::Local(self.objects.len() as u32 - 1)
    }

    /// An object at a known offset from the stack pointer on entry, such as an argument.
    pub fn add_fixed_object(&mut self, offset: i64, size: u64, alignment: u64) -> FrameIndex {
        self.fixed.push(StackObject { offset, size, alignment, ..StackObject::default() });
        FrameIndex::Fixed(self.fixed.len() as u32 - 1)
    }

    pub fn has_variable_sized_objects(&self) -> bool {
        self.objects.iter().any(|object| object.kind == StackKind::VariableSized)
    }

    /// The objects that hold callee-saved registers, in the order of LLVM's `CalleeSavedInfo`.
    pub fn saved_registers(&self) -> impl Iterator<Item = (PhysReg, &StackObject)> {
        let all = self.fixed.iter().chain(&self.objects);
        all.filter_map(|object| Some((object.callee_saved?, object)))
    }
}

impl Index<FrameIndex> for Frame {
    type Output = StackObject;

    fn index(&self, index: FrameIndex) -> &StackObject {
        match index {
            FrameIndex::Fixed(index) => &self.fixed[index as usize],
            FrameIndex::Local(index) => &self.objects[index as usize],
        }
    }
}

impl IndexMut<FrameIndex> for Frame {
    fn index_mut(&mut self, index: FrameIndex) -> &mut StackObject {
        match index {
            FrameIndex::Fixed(index) => &mut self.fixed[index as usize],
            FrameIndex::Local(index) => &mut self.objects[index as usize],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    /// An IR constant with its type: `i32 7`.
    pub value: String,
    pub alignment: u64,
    pub target_specific: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct JumpTables {
    /// How entries are encoded: `block-address`, `inline`.
    pub kind: String,
    pub tables: Vec<Vec<BlockId>>,
}
