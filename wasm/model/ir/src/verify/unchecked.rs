//! What LLVM's verifier has rules for, and ours has not.

use super::is_listed;
use super::metadata::{is_plain_tag, is_too_large};
use crate::intrinsics::without_types;
use crate::modernize::{is_retired, removed_operation};
use crate::{
    Attribute, Call, CastOp, Constant, Flags, Function, GlobalId, GlobalKind, Inst, Intrinsic,
    Metadata, Module, Op, Tail, Type, Value,
};

/// How the names of intrinsics with rules of their own start.
const INTRINSICS: &str = "call.preallocated. callbr. coro. dbg. eh.exception experimental. \
    fptrunc.round gc get.dynamic.area.offset init.trampoline invariant.end localescape \
    localrecover matrix. memcpy.element memmove.element memset.element preserve. ptrmask \
    reloc.none stackprotector vector.extract vector.insert vector.partial. vector.splice vp.";
const ATTACHMENTS: &str = "absolute_symbol alloc_token annotation associated callee_type callsite \
    captures implicit.ref kcfi_type memprof mmra noalias.addrspace nofree";
const BUNDLES: &str = "cfguardtarget clang.arc.attachedcall convergencectrl deactivation-symbol \
    kcfi preallocated ptrauth";
const CONVENTIONS: &str = "amdgpu_ spir_kernel x86_intrcc riscv_vls_cc";
const STRING_ATTRIBUTES: &str = "aarch64_ alloc-variant-zeroed modular-format \
    patchable-function-entry-section vector-function-abi-variant";
const MODULE_FLAGS: [&str; 4] =
    ["CG Profile", "Linker Options", "SemanticInterposition", "aarch64-elf-pauthabi"];

fn starts_with_any(starts: &str, name: &str) -> bool {
    starts.split(' ').any(|start| name.starts_with(start))
}

/// Names the first thing in a module that LLVM 22 might refuse although [`super::verify_module`]
/// finds no fault.
pub fn unchecked(module: &Module) -> Option<String> {
    if module.dialect.has_typed_pointers() {
        return unchecked(&super::modernized(module));
    }
    let named = |is_there: bool, name: &str| is_there.then(|| name.to_owned());
    let in_function = |function: &Function| {
        function.insts().find_map(|id| instruction(module, function, &function[id]))
    };
    (module.unknown.first().map(|unknown| unknown.name.clone()))
        .or_else(|| named(module.has_debug_info(), "debug information"))
        .or_else(|| named(module.orders_use_lists, "`uselistorder`"))
        .or_else(|| named(!module.summary.is_empty(), "a summary"))
        .or_else(|| module.types.all().iter().find_map(ty))
        .or_else(|| module.constants.all().find_map(constant))
        .or_else(|| module.attributes.all().find_map(attribute))
        .or_else(|| module.defined_globals().find_map(|id| global(module, id)))
        .or_else(|| module.functions.iter().find_map(in_function))
        .or_else(|| metadata(module))
}

/// Names a declaration whose name starts with `llvm.`, if its signature is not known here: it is of
/// another target, or LLVM may convert it in a way that the reader does not.
pub fn unknown_intrinsic(module: &Module, id: GlobalId) -> Option<String> {
    let name = module.reserved_name(id).filter(|_| module.globals[id].signature().is_some())?;
    let is_known = match Intrinsic::find(name) {
        // Predicates of two lanes were once `<4 x i1>`, and some operands had other types.
        Some(known) if starts_with_any("arm.mve. arm.cde. arm.neon.bf coro.end dbg.", name) => {
            let has_old_predicate = name.contains("v2i64") && name.ends_with("v4i1");
            !has_old_predicate && known.fits(&module.types, module.globals[id].ty)
        }
        Some(_) => true,
        None => is_retired(without_types(name)),
    };
    (!is_known).then(|| format!("`llvm.{name}`"))
}

fn ty(ty: &Type) -> Option<String> {
    match ty {
        Type::Target { name, .. } => Some(format!("the type `target(\"{name}\")`")),
        Type::X86Amx => Some("the type `x86_amx`".into()),
        _ => None,
    }
}

fn constant(constant: &Constant) -> Option<String> {
    match constant {
        Constant::PtrAuth(_) => Some("a `ptrauth` constant".into()),
        Constant::Expr(expr) if expr.in_range.is_some() => Some("`inrange`".into()),
        _ => None,
    }
}

fn attribute(attribute: &Attribute) -> Option<String> {
    match attribute {
        Attribute::Text { key, .. } if starts_with_any(STRING_ATTRIBUTES, key) => {
            Some(format!("the attribute `\"{key}\"`"))
        }
        _ => {
            let word = attribute
                .keyword()
                .filter(|it| is_listed("swifterror preallocated inalloca", it))?;
            Some(format!("the attribute `{word}`"))
        }
    }
}

fn convention(name: Option<&str>) -> Option<String> {
    let name = name.filter(|name| starts_with_any(CONVENTIONS, name))?;
    Some(format!("the calling convention `{name}`"))
}

fn removed(module: &Module, value: Value) -> Option<String> {
    Some(format!("a `{}` of constants", removed_operation(module, value.as_const()?)?))
}

fn global(module: &Module, id: GlobalId) -> Option<String> {
    let global = &module.globals[id];
    match &global.kind {
        GlobalKind::Function(signature) => unknown_intrinsic(module, id)
            .or_else(|| convention(signature.convention.as_deref()))
            .or_else(|| {
                global
                    .metadata
                    .iter()
                    .find(|it| it.kind == "prof")
                    .map(|_| "`!prof` of a function".into())
            }),
        GlobalKind::Variable(variable) => removed(module, variable.initializer?.into()),
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => removed(module, (*target).into()),
        GlobalKind::Missing => None,
    }
}

fn instruction(module: &Module, function: &Function, inst: &Inst) -> Option<String> {
    let is_unchecked = match inst.op {
        Op::CatchSwitch { .. } | Op::CleanupPad { .. } => true,
        Op::Alloca { .. } => {
            inst.flags.contains(Flags::SWIFTERROR)
                || module.types.address_space(inst.ty) != Some(module.layout().alloca_space)
        }
        // The width of an address is that of an index, which the layout here does not keep.
        Op::Cast { op: CastOp::PtrToAddr, value } => {
            module.bits_of(inst.ty) != module.bits_of(module.type_of(function, value))
        }
        _ => false,
    };
    (is_unchecked.then(|| format!("this `{}`", inst.op.keyword())))
        .or_else(|| inst.op.operands().into_iter().find_map(|value| removed(module, value)))
        .or_else(|| call(module, inst.op.as_call()?))
}

fn call(module: &Module, call: &Call) -> Option<String> {
    let intrinsic = module.intrinsic(call);
    let has_rules = |tag: &str| intrinsic == Some("assume") || is_listed(BUNDLES, tag);
    if let Some(bundle) = call.bundles.iter().find(|bundle| has_rules(&bundle.tag)) {
        return Some(format!("the bundle `\"{}\"`", bundle.tag));
    }
    let name = call.convention.as_deref();
    if call.tail == Some(Tail::Must) && name.is_some_and(|name| name.ends_with("tailcc")) {
        return Some("`musttail` with a convention for tail calls".into());
    }
    let intrinsic = intrinsic.filter(|name| starts_with_any(INTRINSICS, name));
    intrinsic.map(|name| format!("`llvm.{name}`")).or_else(|| convention(name))
}

fn metadata(module: &Module) -> Option<String> {
    let attachment = module.attachments().find(|it| match (&*it.kind, module.node(&it.node)) {
        (kind, Some(node)) if is_too_large(module, kind, node) => true,
        ("tbaa", Some(tag)) => !is_plain_tag(module, tag),
        ("prof", Some(node)) => {
            node.values().next() != Some(&Metadata::Text("branch_weights".into()))
        }
        (kind, _) => is_listed(ATTACHMENTS, kind),
    });
    let flag = module.module_flags().find(|(name, node)| {
        let is_requirement =
            matches!(node.fields[0].value, Metadata::Value(it) if module.as_number(it) == Some(3));
        is_requirement || MODULE_FLAGS.iter().any(|flag| name.starts_with(flag))
    });
    (attachment.map(|it| format!("this `!{}`", it.kind)))
        .or_else(|| flag.map(|(name, _)| format!("the module flag `{name}`")))
        .or_else(|| {
            module.named_nodes("llvm.errno.tbaa").next().map(|_| "`!llvm.errno.tbaa`".into())
        })
}
