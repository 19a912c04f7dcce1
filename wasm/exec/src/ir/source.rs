//! What a function's snapshot needs of its module.

use passlens_ir::{DumpReader, Function, Module, local_names};
use rustc_hash::FxHashMap;

use crate::Surroundings;

/// Finds the parts of a module by name.
pub struct ModuleIndex {
    pub dumps: DumpReader,
    functions: FxHashMap<String, usize>,
}

impl ModuleIndex {
    pub fn new(module: &Module) -> Self {
        let functions = module.functions.iter().map(|function| function.name.clone());
        Self { dumps: DumpReader::new(module), functions: functions.zip(0..).collect() }
    }
}

/// The function of this name, as the module has it.
pub fn original<'a>(surroundings: &'a Surroundings, name: &str) -> Option<&'a Function> {
    Some(&surroundings.module.functions[*surroundings.index.functions.get(name)?])
}

/// Names an attribute of a function, of one of its calls or of a callee that LLVM 22 does not have.
pub fn unknown_in_groups(module: &Module, function: &Function) -> Option<String> {
    let mut calls = function.insts().filter_map(|id| function[id].op.as_call());
    module
        .unknown_in_header(function.global)
        .or_else(|| calls.find_map(|it| module.unknown_in_call(it)))
}

/// The name that a line gives to its result.
pub fn defined_by(line: &str) -> Option<String> {
    let name = local_names(line).next().filter(|_| line.trim_start().starts_with('%'))?;
    Some(format!("%{name}"))
}
