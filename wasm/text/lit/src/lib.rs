//! RUN lines and FileCheck: what `llvm-lit` does with a test, in memory and without a shell.
//!
//! [`Script`] reads the RUN lines, [`run_test`] runs them with the caller's [`Tools`], and
//! [`filecheck`] stands in for LLVM's program of that name.

mod config;
mod filecheck;
mod files;
mod glob;
mod inputs;
pub mod regex;
mod run;
mod script;

pub use config::{Config, SUITE_CONFIGS};
pub use filecheck::{
    CheckReport, DirectiveKind, DirectiveReport, DirectiveStatus, FileCheckRun, InputRange,
    Position, Variable, check_prefixes, filecheck,
};
pub use files::Files;
pub use inputs::{Inputs, Sibling, Siblings};
pub use run::{
    Call, Exit, Output, RunOptions, RunResult, Status, TestResult, Tools, Unsupported, run_test,
};
pub use script::{
    Command, Condition, ConditionKind, Features, Negation, Pipeline, Redirect, RunLine, Script,
    Stream, When, quote, split_words,
};
