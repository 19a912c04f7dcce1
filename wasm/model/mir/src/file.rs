//! A MIR file.

use passlens_isa::Target;

use crate::{Dialect, Function, Module};

#[derive(Clone, Debug, Default)]
pub struct File {
    pub module: Option<Module>,
    /// Those that could be read.
    pub functions: Vec<Function>,
    pub triple: Option<String>,
    /// `None` for a target that has no tables.
    pub target: Option<Target>,
    pub dialect: Dialect,
}
