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
