//! What a target is to the model: its opcodes, registers and features.
//!
//! The facts are data that `./dev tables` generates from LLVM, and that are loaded on first use. An
//! id knows its target, and so answers for itself: `arm::reg::Q0.sub_regs()`. A reader gives a
//! *foreign* id to a name that no table has; such an id has no name and no facts.

mod architecture;
mod class;
mod id;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod opcode;
mod operand;
mod register;
mod sub_reg;
mod subtarget;
pub mod tables;
mod target;
mod triple;

pub use architecture::{Architecture, Constants, Probe, TableSource, install};
pub use class::RegClass;
pub use names::op;
pub use opcode::{Opcode, OpcodeFlags};
pub use operand::{OperandInfo, OperandKind};
pub use register::{PhysReg, RegMask, RegUnit};
pub use sub_reg::SubRegIndex;
pub use subtarget::Subtarget;
pub use target::Target;
pub use triple::Triple;
