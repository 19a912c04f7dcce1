//! The registers that a function keeps from the allocator, and so from liveness.

use passlens_isa::{PhysReg, Subtarget};

use crate::{Function, rules_of};

pub struct Reserved<'a> {
    subtarget: &'a Subtarget,
    /// The frame pointer and the base pointer, where the function has them.
    pointers: [Option<PhysReg>; 2],
}

impl<'a> Reserved<'a> {
    pub fn new(function: &Function, subtarget: &'a Subtarget) -> Self {
        let pointers = rules_of(Some(subtarget.target())).reserved_pointers(function, subtarget);
        Self { subtarget, pointers }
    }

    pub fn contains(&self, reg: PhysReg) -> bool {
        self.subtarget.is_reserved(reg) || self.pointers.iter().flatten().any(|&it| reg.covers(it))
    }
}

/// What most targets ask before they give a function a frame pointer.
impl Function {
    /// Whether its `frame-pointer` attribute has it keep one.
    pub fn asks_for_frame_pointer(&self) -> bool {
        match self.attributes.get("frame-pointer") {
            Some("all") => true,
            Some("non-leaf" | "non-leaf-no-reserve") => self.frame.has_calls,
            _ => false,
        }
    }

    /// Whether that attribute keeps the register free even if the function has no frame.
    pub fn sets_frame_pointer_aside(&self) -> bool {
        matches!(self.attributes.get("frame-pointer"), Some("non-leaf" | "reserved"))
    }

    /// `stack_alignment` is what the caller guarantees, in bytes.
    pub fn realigns_stack(&self, stack_alignment: u64) -> bool {
        let is_forced = self.attributes.has("stackrealign") || self.attributes.has("alignstack");
        (is_forced || self.frame.max_alignment > stack_alignment)
            && !self.attributes.has("no-realign-stack")
    }

    /// Whether it asks for a frame pointer, or has a frame that no target can do without one.
    pub fn needs_frame_pointer(&self, stack_alignment: u64) -> bool {
        self.asks_for_frame_pointer()
            || self.realigns_stack(stack_alignment)
            || self.frame.has_variable_sized_objects()
            || self.frame.frame_address_taken
    }
}
