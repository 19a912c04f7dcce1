//! Facts about a function of any target.
//!
//! For IR, [`IrLoops`] has the loops, and [`Evolution`] what each value is in them.
//!
//! For machine code,
//! [`ReachingDefs`], [`recompute_live_ins`] and [`recompute_flags`] trust a function's live-in
//! lists and kill flags exactly as far as LLVM does, for passes that have to match it.
//! [`Liveness`] and [`Sources`] trust only the operands, and show what is true, within a [`Budget`].

mod budget;
pub mod evolution;
mod flow;
mod ir_loops;
mod known_bits;
mod live_regs;
mod liveness;
mod poison;
mod reaching;
mod recompute;
mod reg_set;
mod sources;

pub use budget::{Budget, OverBudget};
pub use evolution::{Evolution, Expr, Extreme, Interval, Kind, NoCount, Range, TripCount, Wrap};
pub use flow::Flow;
pub use ir_loops::IrLoops;
pub use known_bits::KnownBits;
pub use live_regs::LiveRegs;
pub use liveness::Liveness;
pub use passlens_base::graph::LoopId;
pub use passlens_mir::Reserved;
pub use poison::{call_has, is_never_poison, is_undefined_if_poison, may_make_poison};
pub use reaching::ReachingDefs;
pub use recompute::{recompute_flags, recompute_live_ins};
pub use sources::{Reads, Source, Sources};
