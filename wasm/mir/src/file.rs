//! A MIR file, and the ways in and out of it.

use passlens_source::Diagnostic;
use passlens_target::{Subtarget, Target};
use passlens_trace::{InstId, Language, Snapshot};

use crate::{Function, Reg};

/// The spellings of one era of LLVM. The default is LLVM 22's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dialect {}

/// The embedded IR module.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub text: String,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub module: Option<Module>,
    pub functions: Vec<Function>,
    pub triple: Option<String>,
    pub target: Option<Target>,
    pub dialect: Dialect,
}

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// `-mtriple`, which overrides the module's.
    pub triple: Option<String>,
    /// `-march`, which overrides the triple's architecture.
    pub march: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// `-simplify-mir`.
    pub simplify: bool,
}

fn unavailable() -> Vec<Diagnostic> {
    vec![Diagnostic::error("this build has no MIR reader")]
}

pub fn read(_text: &str, _options: &ReadOptions) -> (File, Vec<Diagnostic>) {
    (File::default(), unavailable())
}

pub fn read_body(_text: &str, target: Option<Target>) -> (Function, Vec<Diagnostic>) {
    (Function::new("", target), unavailable())
}

pub fn print(_file: &File, _options: &PrintOptions) -> String {
    String::new()
}

pub fn snapshot(_function: &Function) -> Snapshot {
    Snapshot { language: Language::Mir, text: String::new(), instructions: vec![] }
}

pub fn print_inst(function: &Function, inst: InstId) -> String {
    function.names.opcode(function[inst].opcode).to_owned()
}

pub fn print_reg(function: &Function, reg: impl Into<Reg>) -> String {
    match reg.into() {
        Reg::None => "$noreg".into(),
        Reg::Phys(reg) => format!("${}", function.names.reg(reg)),
        Reg::Virt(reg) => reg.to_string(),
    }
}

pub fn verify(_function: &Function, _subtarget: &Subtarget) -> Vec<Diagnostic> {
    vec![]
}

pub fn upgrade(text: &str, _options: &ReadOptions) -> (String, Vec<Diagnostic>) {
    (text.to_owned(), unavailable())
}
