//! Facts about a machine function of any target.
//!
//! [`ReachingDefs`], [`recompute_live_ins`] and [`recompute_flags`] trust a function's live-in
//! lists and kill flags exactly as far as LLVM does, for passes that have to match it.
//! [`Liveness`] and [`Sources`] trust only the operands, and show what is true, within a [`Budget`].

mod budget;
mod flow;
mod live_regs;
mod liveness;
mod reaching;
mod recompute;
mod sources;

pub use budget::{Budget, OverBudget};
pub use flow::Flow;
pub use live_regs::LiveRegs;
pub use liveness::Liveness;
pub use passlens_base::graph::LoopId;
pub use passlens_mir::Reserved;
pub use reaching::ReachingDefs;
pub use recompute::{recompute_flags, recompute_live_ins};
pub use sources::{Reads, Source, Sources};
