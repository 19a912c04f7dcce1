//! What typed pointers said, where LLVM now wants an attribute to say it.

use super::for_each_function;
use crate::{Attribute, AttrsId, Call, Constant, Function, GlobalKind, Module, TypeId};

pub fn spell_out(module: &mut Module) {
    if !module.dialect.has_typed_pointers() {
        return;
    }
    for id in module.globals.keys() {
        let Some(mut signature) = module.globals[id].signature().cloned() else { continue };
        let params: Vec<_> = module.types[module.globals[id].ty].parts().skip(1).collect();
        for (attributes, ty) in signature.param_attributes.iter_mut().zip(params) {
            *attributes = with_types(module, *attributes, ty, false);
        }
        module.globals[id].kind = GlobalKind::Function(signature);
    }
    for_each_function(module, |module, function| {
        for id in function.insts().collect::<Vec<_>>() {
            let Some(call) = function[id].op.as_call() else { continue };
            let sets = argument_attributes(module, function, call);
            let args = function[id].op.as_call_mut().into_iter().flat_map(|call| &mut call.args);
            args.zip(sets).for_each(|(argument, set)| argument.attributes = set);
        }
    });
}

fn argument_attributes(module: &mut Module, function: &Function, call: &Call) -> Vec<AttrsId> {
    let mut accessed = accessed_arguments(module, call).into_iter();
    let updated = call.args.iter().map(|argument| {
        let ty = module.type_of(function, argument.value);
        with_types(module, argument.attributes, ty, accessed.next().unwrap_or(false))
    });
    updated.collect()
}

/// For each argument, whether it needs `elementtype`.
fn accessed_arguments(module: &Module, call: &Call) -> Vec<bool> {
    if let Some(Constant::InlineAsm(asm)) = module.as_constant(call.callee) {
        let is_indirect = |constraint: &str| constraint.trim_start_matches('=').starts_with('*');
        let has_argument =
            |constraint: &&str| !constraint.starts_with(['=', '~', '!']) || is_indirect(constraint);
        return asm.constraints.split(',').filter(has_argument).map(is_indirect).collect();
    }
    match module.intrinsic(call).and_then(|name| name.split_once('.')) {
        Some(("arm" | "aarch64", "ldrex" | "ldaex" | "ldxr" | "ldaxr")) => vec![true],
        Some(("arm" | "aarch64", "strex" | "stlex" | "stxr" | "stlxr")) => vec![false, true],
        _ => vec![],
    }
}

fn with_types(module: &mut Module, set: AttrsId, pointer: TypeId, is_accessed: bool) -> AttrsId {
    let Some(pointee) = module.types.written_pointee(pointer) else { return set };
    let mut attributes = module.attributes[set].clone();
    for attribute in &mut attributes.0 {
        if let Attribute::Flag(word @ ("byval" | "sret" | "inalloca")) = *attribute {
            *attribute = Attribute::Type(word, pointee);
        }
    }
    if is_accessed && !attributes.has("elementtype") {
        attributes.0.push(Attribute::Type("elementtype", pointee));
    }
    module.attributes.intern(attributes)
}
