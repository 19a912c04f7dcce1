//! A MIR file.

use passlens_source::Diagnostic;
use passlens_target::{Subtarget, Target};

use crate::{Dialect, Function, Module, ReadOptions};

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

pub fn verify(_function: &Function, _subtarget: &Subtarget) -> Vec<Diagnostic> {
    vec![]
}

pub fn upgrade(text: &str, _options: &ReadOptions) -> (String, Vec<Diagnostic>) {
    (text.to_owned(), vec![Diagnostic::error("this build cannot upgrade MIR")])
}
