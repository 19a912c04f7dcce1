//! The typed model: one form for every dialect, LLVM 22's.

mod block;
mod builder;
mod bundle;
mod def_use;
mod edges;
mod flow;
mod frame;
mod function;
mod inline_asm;
mod inst;
mod layout;
mod memory;
mod names;
mod operand;
mod probability;
mod register;
mod unknown;

pub use block::{Block, BlockAttributes, BlockId, LiveIn, Successor};
pub use bundle::close_bundle;
pub use def_use::OperandRef;
pub use frame::{Constant, Frame, FrameIndex, JumpTables, SavePoint, StackKind, StackObject};
pub use function::{Attributes, CallSite, Function, Properties, StackGuard};
pub use inline_asm::AsmGroup;
pub use inst::{Inst, InstFlags};
pub use layout::At;
pub use memory::{MemFlags, MemOperand, Pointer};
pub use names::Names;
pub use operand::{Address, Cfi, CfiArgument, Operand, Symbol};
pub use probability::Probability;
pub use register::{Constraint, Element, LowLevelType, Reg, RegFlags, RegOperand, VReg, VRegInfo};
pub(crate) use unknown::FlagPlace;
pub use unknown::Unknown;
