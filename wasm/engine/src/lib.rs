//! The built-in engine: runs tests and passes, and records the Trace.
//!
//! [`explore`] is all that the page shows for one input. [`run_tool`] is `llc` or `opt` as a
//! RUN line sees it, and [`run_test`] is lit.

mod admit;
mod catalog;
mod describe;
mod drive;
mod exploration;
mod explore;
mod facts;
mod invocation;
mod older;
mod passes;
mod pipeline;
mod run_lines;
mod tools;
mod triple;
mod upgrade;

pub use admit::{MAX_SOURCE_BYTES, admit, too_large};
pub use catalog::{Catalog, PassInfo, TargetInfo, catalog};
pub use describe::{Description, describe, module_of, module_triple, opening_comment};
pub use drive::tool_help;
pub use exploration::{Exploration, Notice, Pick, Request};
pub use explore::explore;
pub use facts::{Explanation, LineFacts, NoOverlay, explain, overlay};
pub use invocation::{Invocation, Tool};
pub use run_lines::{Siblings, run_test};
pub use tools::{ToolRun, run_tool};
pub use upgrade::{Upgrade, upgrade, upgrade_code};

/// The known name that `typed` is a slip of the finger away from.
fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let alike = known.into_iter().filter(|name| name.len().abs_diff(typed.len()) <= 2);
    let (distance, name) = alike.map(|name| (strsim::osa_distance(typed, name), name)).min()?;
    (distance <= (typed.len() / 4).min(2)).then_some(name)
}
