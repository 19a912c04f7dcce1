//! The one driver over an [`Engine`], and the built-in engine.
//!
//! An engine's `explore` is all that the page shows for one input, and its `run_test` is lit.
//! [`run_tool`] is the built-in `llc` or `opt` as a RUN line sees it.

mod admit;
mod built_in;
mod catalog;
mod describe;
mod drive;
mod engine;
mod exploration;
mod explore;
mod facts;
mod invocation;
mod module_text;
mod older;
mod passes;
mod pipeline;
mod review;
mod rewrites;
mod run_lines;
mod tools;
mod triple;
mod upgrade;

pub use admit::{MAX_SOURCE_BYTES, admit, too_large};
pub use built_in::{BUILT_IN, explore, run_test, try_test};
pub use catalog::{Catalog, PassInfo, TargetInfo, catalog};
pub use describe::{Description, describe, module_of, module_triple, opening_comment};
pub use drive::{Subtargets, tool_help};
pub use engine::{Engine, Follow, Subject, Traced};
pub use exploration::{Exploration, Notice, Pick, Request};
pub use explore::command_in_comment;
pub use facts::{Explanation, LineFacts, NoOverlay, evolution, explain, overlay};
pub use invocation::{Invocation, Tool};
pub use module_text::ModuleText;
pub use passes::{rules, rules_of};
pub use passlens_lit::{Inputs, Sibling, Siblings};
pub use passlens_targets::{LoopPass, Review};
pub use review::review_loops;
pub use rewrites::{REWRITE, rewrites};
pub use tools::{ToolRun, run_tool};
pub use upgrade::{Upgrade, upgrade, upgrade_code};

/// The known name that `typed` is a slip of the finger away from.
fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let alike = known.into_iter().filter(|name| name.len().abs_diff(typed.len()) <= 2);
    let (distance, name) = alike.map(|name| (strsim::osa_distance(typed, name), name)).min()?;
    (distance <= (typed.len() / 4).min(2)).then_some(name)
}
