//! Checks a module by the rules of LLVM 22's verifier, and by those that its parser applies and
//! our reader does not. [`unchecked`] names what has rules that are not checked here.

mod atomics;
mod attributes;
mod calls;
mod casts;
mod constants;
mod flow;
mod globals;
mod intrinsics;
mod metadata;
mod operands;
mod pads;
mod unchecked;

pub(crate) use attributes::are_placed;
pub(crate) use metadata::is_plain_tag;
use passlens_base::source::{Diagnostic, Severity};
pub use unchecked::unchecked;
pub(crate) use unchecked::unknown_intrinsic;

use crate::limits::MAX_ERRORS;
use crate::modernize::upgrade_as_llvm_does;
use crate::{Function, Inst, InstId, Module, Printer, Type, TypeId, Types, Value, modernize};

/// An error is the rule that is broken.
type Checked = Result<(), String>;
type Fault = (InstId, String);

/// An instruction that is being checked.
#[derive(Clone, Copy)]
struct Site<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
    id: InstId,
    inst: &'a Inst,
}

impl Site<'_> {
    fn ty(&self, value: Value) -> TypeId {
        self.module.type_of(self.function, value)
    }
}

/// Text with typed pointers was written for a release that knew fewer rules. What only LLVM 22
/// would refuse in it has the severity `of_old_text`.
pub fn verify_module(module: &Module, of_old_text: Severity) -> Vec<Diagnostic> {
    let mut faults = vec![];
    if !module.dialect.has_typed_pointers() {
        faults.extend(globals::faults(module));
        faults.extend(metadata::module_faults(module));
    }
    faults.extend(module.functions.iter().flat_map(|it| verify(module, it)).take(MAX_ERRORS));
    if faults.is_empty() && module.dialect.has_typed_pointers() {
        faults = verify_module(&modernized(module), of_old_text);
        faults.iter_mut().for_each(|fault| fault.severity = of_old_text);
    }
    faults.sort_by_key(|fault| fault.location);
    faults.truncate(MAX_ERRORS);
    faults
}

fn modernized(module: &Module) -> Module {
    let mut current = module.clone();
    modernize(&mut current);
    upgrade_as_llvm_does(&mut current);
    current
}

/// Checks a function's body.
pub fn verify(module: &Module, function: &Function) -> Vec<Diagnostic> {
    if module.dialect.has_typed_pointers() {
        return verify_operations(module, function);
    }
    let rules = [
        operands::check,
        constants::check,
        atomics::check,
        calls::check,
        intrinsics::check,
        metadata::check,
    ];
    report(module, function, &rules, pads::faults)
}

/// Only the rules that every release has had: types, the shape of blocks, and dominance.
pub(crate) fn verify_operations(module: &Module, function: &Function) -> Vec<Diagnostic> {
    report(module, function, &[operands::check], |_, _| vec![])
}

fn report(
    module: &Module,
    function: &Function,
    rules: &[fn(Site) -> Checked],
    more: fn(&Module, &Function) -> Vec<Fault>,
) -> Vec<Diagnostic> {
    let unfinished = function.blocks.keys().find(|&block| function.terminator(block).is_none());
    if let Some(block) = unfinished {
        let block = Printer::new(module, function).block_text(block);
        return vec![Diagnostic::error(format!("`{block}` has no terminator"))];
    }
    let known = function
        .insts()
        .filter(|&id| module.unknown_in_operation(function, &function[id]).is_none());
    let broken = known.filter_map(|id| {
        let site = Site { module, types: &module.types, function, id, inst: &function[id] };
        Some((id, rules.iter().try_for_each(|rule| rule(site)).err()?))
    });
    let all = broken.chain(flow::faults(function)).chain(more(module, function));
    let faults: Vec<Fault> = all.take(MAX_ERRORS).collect();
    if faults.is_empty() {
        return vec![];
    }
    let mut printer = Printer::new(module, function);
    let describe = |(id, rule): Fault| {
        Diagnostic::error(format!("{rule}: `{}`", printer.brief(id))).at(function.location(id))
    };
    faults.into_iter().map(describe).collect()
}

fn require(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_pointer(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Ptr { .. })
}

fn is_int(types: &Types, ty: TypeId) -> bool {
    matches!(types[ty], Type::Int(_))
}

fn is_sized(module: &Module, ty: TypeId) -> bool {
    let has_no_size = |part: TypeId| match module.types[part] {
        Type::Named(_) => module.types.as_struct(part).is_none(),
        Type::Void | Type::Label | Type::Metadata | Type::Token | Type::Function { .. } => true,
        _ => false,
    };
    module.size_of(ty).is_some() || !module.types.contains(ty, has_no_size)
}

/// Whether a type is or holds a scalable vector.
fn scales(module: &Module, ty: TypeId) -> bool {
    let is_scalable = |part| module.types.shape(part).is_some_and(|(_, scalable)| scalable);
    module.size_of(ty).is_none() && module.types.contains(ty, is_scalable)
}

/// Floats, in the shapes that fast-math flags and `nofpclass` apply to.
fn holds_floats(types: &Types, ty: TypeId) -> bool {
    let has_floats = |ty| matches!(types[types.scalar(ty)], Type::Float(_));
    match &types[ty] {
        Type::Array { element, .. } => holds_floats(types, *element),
        Type::Struct(body) => body.fields.first().is_some_and(|&first| {
            has_floats(first) && body.fields.iter().all(|&field| field == first)
        }),
        _ => has_floats(ty),
    }
}
