//! How much of a trace is wanted. With source code, each part costs further runs of clang.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// `llc` and `opt` trace every function, but give contexts only to these.
    pub functions: Functions,
    pub depth: Depth,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Functions {
    #[default]
    All,
    /// All are listed, and none is traced.
    Listed,
    Symbol(String),
    /// Also `llc` and `opt` then print only these.
    Symbols(Vec<String>),
    /// Those that a user means by this symbol or readable name.
    Named(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    /// The steps, with LLVM's remarks.
    Steps,
    /// Also the module, which running machine code takes.
    Module,
    /// Also what running a step on IR takes: its function's part of the module at that moment.
    Context,
    /// Also the reasons that a replay confirms.
    #[default]
    Replay,
}
