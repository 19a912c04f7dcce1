//! Runs a function of IR or machine IR, and compares it before and after a pass.
//!
//! IR is compared with IR by LLVM's own semantics, in `ir` and `refine`. For machine code, memory
//! has no holes: a byte that was never written holds a value that follows from the seed and
//! its address. So any number is a valid pointer, and a buffer ends where the first side's accesses
//! end. Every value carries a mask of its undefined bits, in which the second side may differ.
//!
//! A target brings its own semantics as a [`Processor`], and builds them from the public modules.

mod address;
pub mod bits;
mod check;
mod input;
mod interface;
pub mod ir;
pub mod lanes;
pub mod loop_notes;
pub mod machine;
mod memory;
mod pair;
mod processor;
mod program;
mod refine;
pub mod shape;
mod surroundings;
mod watch;
pub mod world;

pub use bits::Bits;
pub use check::{
    Counterexample, Difference, DifferenceKind, Effort, Parting, StepVerdict, Verdict, check_steps,
    is_checked,
};
pub use input::Input;
pub use interface::{Parameter, Role};
pub use ir::{IrBench, Outputs};
pub use machine::{Bench, TouchedLine};
pub use memory::Fill;
pub use pair::{Pair, Side, Stage};
pub use processor::{Convention, FloatRegisters, Intrinsics, Processor, Roles, Shown, install};
pub use surroundings::Surroundings;
pub use watch::{Moment, Watch};
