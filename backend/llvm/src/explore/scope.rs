//! How much of a trace is wanted. With source code, each part costs further runs of clang.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    /// Only source code heeds this: `llc` and `opt` always trace every function.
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
    /// Those that a user means by this symbol or readable name.
    Named(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Depth {
    /// The steps, with LLVM's remarks.
    Steps,
    /// Also the module, which running a function takes.
    Module,
    /// Also the reasons that a replay confirms.
    #[default]
    Replay,
}
