//! The built-in engine: runs tests and passes, and records the Trace.
//!
//! [`explore`] is all that the page shows for one input. [`run_tool`] is `llc` or `opt` as a
//! RUN line sees it, and [`run_test`] is lit.

mod catalog;
mod describe;
mod drive;
mod exploration;
mod explore;
mod facts;
mod invocation;
mod tools;

pub use catalog::{Catalog, PassInfo, TargetInfo, catalog};
pub use describe::{Description, describe};
pub use exploration::{Exploration, Notice, Pick, Request};
pub use explore::explore;
pub use facts::{Explanation, LineFacts, Upgrade, explain, overlay, upgrade};
pub use invocation::{Invocation, Tool};
pub use tools::{Siblings, ToolRun, run_test, run_tool};

/// The largest input that is read, in bytes. LLVM's largest tests have a tenth of it.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;
