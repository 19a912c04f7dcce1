//! Opcodes, registers and features, generated from LLVM by `cargo run -p xtask -- tables`.
//!
//! An id is an index into a table that all targets share, so it answers for itself:
//! `arm::reg::Q0.sub_regs()`. Ids past the end of a table are *foreign*: a reader gives them to
//! names that no table has, and they have no name and no facts.

pub mod arm;
mod class;
#[rustfmt::skip]
mod generated;
pub mod hexagon;
mod opcode;
mod operand;
mod register;
mod storage;
mod sub_reg;
mod subtarget;
mod target;
mod triple;

pub use class::RegClass;
pub use generated::generic::op;
pub use generated::lanai;
pub use opcode::{Opcode, OpcodeFlags};
pub use operand::{OperandInfo, OperandKind};
pub use register::{PhysReg, RegMask, RegUnit};
pub use sub_reg::SubRegIndex;
pub use subtarget::Subtarget;
pub use target::Target;

#[cfg(test)]
mod tests;
