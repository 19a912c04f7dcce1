//! The LLVM engine: runs an installed LLVM in confinement, and makes a Trace of what it did.
//!
//! [`LlvmEngine`] is the way in. Its calls block, and end early when their [`Cancel`] is set.

mod allow;
mod args;
mod cache;
mod compilation;
mod confine;
mod engine;
mod explore;
mod extra_flags;
mod folder;
mod install;
mod job;
mod mirror;
mod queue;
mod reducer;
mod run_lines;
mod script;
mod suite;

pub use args::LlvmArgs;
pub use cache::{Cache, digest};
pub use compilation::{
    Bundle, Compilation, CompileCommand, Database, Extra, Finished, Origin, SCRATCH, common_folder,
    is_compiler, is_source, is_source_or_header,
};
pub use engine::{Error, Explored, LlvmEngine};
pub use explore::assembly::functions as assembly_of_functions;
pub use explore::greedy::rules::ALL as ALLOCATOR_RULES;
pub use explore::remarks::rules::ALL as RULES;
pub use explore::{Depth, Functions, Scope, only_looks, remarks, usual_command};
pub use folder::{cache_folder, clear_abandoned_folders};
pub use install::{LlvmInfo, Stamp};
pub use job::Job;
pub use queue::{Cancel, CancelOnDrop};
pub use reducer::{REDUCER_TEST, Reducible, ask_about_candidate};
pub use run_lines::{FileRun, Plan, ToolCall};
pub use suite::{Selection, TestFile};
