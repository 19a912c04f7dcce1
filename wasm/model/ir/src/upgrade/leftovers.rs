//! What no spelling of today can say.

use passlens_base::source::Diagnostic;
use rustc_hash::FxHashSet;

use crate::limits::MAX_ERRORS;
use crate::modernize::removed_operation;
use crate::read::{Lines, SourceMap};
use crate::{Constant, GlobalId, GlobalKind, Intrinsic, Module};

pub fn find(text: &str, module: &Module, source: &SourceMap) -> Vec<Diagnostic> {
    let mut lines = Lines::new(text);
    let mut found = vec![];
    let bodies: FxHashSet<_> = module.functions.iter().map(|function| function.global).collect();
    for (id, span) in &source.globals {
        if let Some(message) =
            unspellable(module, *id).or_else(|| alias_of_nothing(module, *id, &bodies))
        {
            found.push(Diagnostic::error(message).at(lines.locate(span.clone())));
        }
    }
    for function in &module.functions {
        for id in function.insts() {
            let callee = function[id].op.as_call().and_then(|call| module.callee(call));
            if let Some(name) = callee
                .and_then(|id| module.reserved_name(id))
                .filter(|name| Intrinsic::is_unknown(name))
            {
                let message = format!(
                    "`llvm.{name}` is no intrinsic of LLVM 22 and has no known meaning, so the call stays"
                );
                found.push(Diagnostic::warning(message).at(function.location(id)));
            }
        }
    }
    found.truncate(MAX_ERRORS);
    found
}

fn alias_of_nothing(module: &Module, id: GlobalId, bodies: &FxHashSet<GlobalId>) -> Option<String> {
    let GlobalKind::Alias(target) = module.globals[id].kind else { return None };
    let Constant::Global(target) = module.constants[target] else { return None };
    let is_defined = match &module.globals[target].kind {
        GlobalKind::Variable(variable) => variable.initializer.is_some(),
        GlobalKind::Function(_) => bodies.contains(&target),
        _ => true,
    };
    let name = &module.globals[target].name;
    (!is_defined)
        .then(|| format!("an alias must point to a definition, and `@{name}` is only declared"))
}

fn unspellable(module: &Module, id: GlobalId) -> Option<String> {
    let global = &module.globals[id];
    let constant = match &global.kind {
        GlobalKind::Variable(variable) => variable.initializer?,
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => *target,
        GlobalKind::Function(_) | GlobalKind::Missing => return None,
    };
    let operation = removed_operation(module, constant)?;
    Some(format!(
        "LLVM 22 has no `{operation}` of constants, and the value of `@{}` cannot be an instruction",
        global.name
    ))
}
