//! The Trace: what each pass did to each function, and why.
//!
//! The built-in passes, a real LLVM and a dump log all produce one, and views know nothing else.

mod allocation;
mod context;
mod gap;
mod reason;
mod rule;
mod snapshot;
mod solver;
mod step;
mod storage;

pub use allocation::{Allocation, Bank, Home, Incident, LiveRange, Part, Pressure, Subset};
pub use context::Context;
pub use gap::Gap;
pub use gap::rules::ALL as LOG_RULES;
pub use reason::{Outcome, Reason, RuleCheck, RuleStatus, Verdict};
pub use rule::{Manual, Rule, RuleKind};
pub use snapshot::{InstId, Language, Snapshot, SnapshotId, Snapshots};
pub use solver::{Cell, CellKind, SolverMove};
pub use step::{
    Definition, Engine, Extent, FunctionTrace, Origin, PassName, Replay, Step, StepStatus, Trace,
};
pub use storage::{StackSlot, Storage};
