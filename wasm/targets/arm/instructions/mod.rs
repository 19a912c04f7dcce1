//! What the passes know about Thumb-2 and MVE instructions.

mod block_mask;
mod condition;
pub mod pseudo;
mod shape;
pub mod vector;

pub use block_mask::BlockMask;
pub use condition::Condition;
use passlens_mir::{Inst, Reg};
pub use shape::{refuse_malformed, refuse_redefinitions, refuse_virtual_registers};

/// Appends the operands that close most ARM instructions.
pub trait Predicates {
    fn always(self) -> Self;
    /// An MVE predicate that leaves every lane on.
    fn on_all_lanes(self) -> Self;
}

impl Predicates for Inst {
    fn always(self) -> Self {
        self.imm(Condition::Al as i64).reg(Reg::None)
    }

    fn on_all_lanes(self) -> Self {
        self.imm(vector::Arm::None as i64).reg(Reg::None).reg(Reg::None)
    }
}
