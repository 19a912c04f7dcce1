//! Reads one function's text, with what it needs of its module.
//!
//! Only the layout and the named types are read again. Globals stay undefined, as their names are
//! enough to find them in the module; the numbers of attribute groups and of metadata are not to
//! be trusted, since a dump counts them anew.

use passlens_ir::{Function, Module, type_text};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Surroundings;

/// Finds the parts of a module by name.
pub struct ModuleIndex {
    /// The text of each named type's definition.
    types: FxHashMap<String, String>,
    functions: FxHashMap<String, usize>,
}

impl ModuleIndex {
    pub fn new(module: &Module) -> Self {
        let types = module.types.structs.values().map(|named| {
            let body = named.body.as_ref().map_or("opaque".into(), |body| {
                let fields: Vec<_> = body.fields.iter().map(|&ty| type_text(module, ty)).collect();
                let (open, close) = if body.packed { ("<{", "}>") } else { ("{", "}") };
                format!("{open} {} {close}", fields.join(", "))
            });
            (named.name.to_string(), body)
        });
        let functions = module.functions.iter().map(|function| function.name.clone());
        Self { types: types.collect(), functions: functions.zip(0..).collect() }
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

/// A module that has at least one function.
pub fn read(surroundings: &Surroundings, snapshot: &str) -> Result<Module, String> {
    // All that is added comes last, so that lines keep their numbers.
    let mut text = format!("{snapshot}\n");
    if !surroundings.triple.is_empty() {
        text += &format!("target triple = \"{}\"\n", surroundings.triple);
    }
    if let Some(layout) = surroundings.module.written_layout() {
        text += &format!("target datalayout = \"{layout}\"\n");
    }
    let (mut wanted, mut seen): (Vec<_>, _) = (locals(snapshot).collect(), FxHashSet::default());
    while let Some(name) = wanted.pop() {
        if let Some(body) = surroundings.index.types.get(name).filter(|_| seen.insert(name)) {
            text += &format!("%{name} = type {body}\n");
            wanted.extend(locals(body));
        }
    }
    let (module, faults) = passlens_ir::read(&text);
    match faults.first() {
        _ if !module.functions.is_empty() => Ok(module),
        Some(fault) => Err(format!("a line that cannot be read ({})", fault.message)),
        None => Err("a function without a body".into()),
    }
}

/// What follows each `%`: the names of values, blocks and types.
fn locals(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('%').map(|(at, _)| first_name(&text[at + 1..]))
}

fn first_name(text: &str) -> &str {
    let end = match text.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|end| end + 2),
        None => text.find(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)),
    };
    &text[..end.unwrap_or(text.len())]
}

/// The name that a line gives to its result.
pub fn defined_by(line: &str) -> Option<String> {
    Some(format!("%{}", first_name(line.trim_start().strip_prefix('%')?)))
}
