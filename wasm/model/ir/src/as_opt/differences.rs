//! The evidence in a module that `opt -S` would print something else than we do.

use rustc_hash::FxHashSet;

use crate::modernize::removed_operation;
use crate::verify::{is_plain_tag, unknown_intrinsic};
use crate::{
    Attribute, BinaryOp, CastOp, ConstId, Constant, Expr, GlobalKind, Metadata, Module, Node, Op,
    Property, Type, TypeId, Value,
};

/// How the names start of the module flags that LLVM's reader rewrites, or copies to functions.
const CONVERTED_FLAGS: [&str; 7] = [
    "Objective-C",
    "Swift",
    "amdgpu_code_object_version",
    "branch-protection-pauth-lr",
    "branch-target-enforcement",
    "guarded-control-stack",
    "sign-return-address",
];
/// Those that it rewrites if their behaviour is one of these.
const CONVERTED_BEHAVIOURS: [(&str, &[u128]); 2] = [("PIC Level", &[1, 7]), ("PIE Level", &[1])];

/// Why [`print_as_opt`](super::print_as_opt) need not give LLVM 22's text. Text with typed pointers
/// is printed in its own dialect on purpose, which is no such reason.
pub fn difference_from_opt(module: &Module) -> Option<String> {
    if let Some(unknown) = module.unknown.first() {
        return Some(format!(
            "LLVM 22 would refuse this text, as it does not have {}",
            unknown.name
        ));
    }
    if module.dialect.has_typed_pointers() {
        return None;
    }
    let intrinsic = || module.defined_globals().find_map(|id| unknown_intrinsic(module, id));
    let has_target_types = module.types.all().iter().any(|ty| matches!(ty, Type::Target { .. }));
    let what = intrinsic()
        .map(|name| {
            format!("knows the attributes and the older forms of intrinsics such as {name}")
        })
        .or_else(|| expression(module))
        .or_else(|| layout(module))
        .or_else(|| metadata(module))
        .or_else(|| module.attributes.all().find_map(attribute))
        .or_else(|| has_target_types.then(|| "knows the sizes of `target` types".into()))
        .or_else(|| {
            module.orders_use_lists.then(|| "orders predecessors by `uselistorder`".into())
        })?;
    Some(format!("LLVM {what}, and passlens does not, so the output need not be LLVM's"))
}

/// The switches of branch protection once had a value for "off".
fn attribute(attribute: &Attribute) -> Option<String> {
    let Attribute::Text { key, value } = attribute else { return None };
    let is_old = CONVERTED_FLAGS.contains(&&**key) && matches!(&**value, "none" | "true" | "false");
    is_old.then(|| format!("converts the attribute `\"{key}\"`"))
}

fn layout(module: &Module) -> Option<String> {
    let (triple, layout) = (module.triple()?, module.written_layout());
    let arch = triple.split('-').next().unwrap_or("");
    let is = |starts: &[&str]| starts.iter().any(|start| arch.starts_with(start));
    let lacks = |part: &str| layout.is_some_and(|layout| !layout.contains(part));
    let is_extended = if is(&["x86", "i386", "i486", "i586", "i686"]) {
        lacks("-p270:") || lacks("-i128:128")
    } else if is(&["aarch64", "arm64"]) {
        lacks("-p270:") || lacks("-Fn32")
    } else if is(&["mips64", "powerpc64", "ppc64", "sparc", "wasm"]) {
        lacks("-i128:128")
    } else if is(&["riscv64", "loongarch64"]) {
        lacks("-n32:64")
    } else {
        is(&["amdgcn", "r600", "spir", "s390x", "systemz", "powerpc"])
    };
    (module.layout().is_guess || is_extended)
        .then(|| format!("completes the data layout for `{arch}`"))
}

fn metadata(module: &Module) -> Option<String> {
    if module.has_debug_info() {
        return Some("respells debug information, or drops it if it is invalid".into());
    }
    let is_converted = |(name, node): &(&str, &Node)| {
        let Metadata::Value(behaviour) = node.fields[0].value else { return false };
        let behaviour = module.as_number(behaviour).unwrap_or(0);
        CONVERTED_FLAGS.iter().any(|start| name.starts_with(start))
            || CONVERTED_BEHAVIOURS
                .iter()
                .any(|it| name.starts_with(it.0) && it.1.contains(&behaviour))
    };
    if let Some((name, _)) = module.module_flags().find(is_converted) {
        return Some(format!("converts the module flag `{name}`"));
    }
    let mut tags = module.attachments().filter(|it| it.kind == "tbaa");
    if tags.any(|it| module.node(&it.node).is_some_and(|tag| !is_plain_tag(module, tag))) {
        return Some("converts other forms of `!tbaa`".into());
    }
    let mut kinds =
        module.attachments().map(|it| &it.kind).chain(module.named_metadata.iter().map(|it| &it.0));
    if kinds.any(|kind| kind.contains('\\')) {
        return Some("respells escapes in the names of metadata".into());
    }
    if module.named_nodes("nvvm.annotations").next().is_some() {
        return Some("turns `!nvvm.annotations` into attributes".into());
    }
    let has_spaced_section = module.globals.values().flat_map(|it| &it.properties).any(|it| {
        matches!(it, Property::Text("section", name) if name.starts_with("__DATA, __objc_catlist"))
    });
    has_spaced_section.then(|| "respells the sections of Objective-C".into())
}

fn expression(module: &Module) -> Option<String> {
    let of_globals = module.defined_globals().filter_map(|id| match &module.globals[id].kind {
        GlobalKind::Variable(variable) => variable.initializer,
        GlobalKind::Alias(target) | GlobalKind::IFunc(target) => Some(*target),
        _ => None,
    });
    let insts = module.functions.iter().flat_map(|it| it.insts().map(move |id| &it[id]));
    let operands = insts.flat_map(|inst| inst.op.operands()).filter_map(Value::as_const);
    let in_nodes = module.metadata.values().flat_map(Node::values).filter_map(|it| match it {
        Metadata::Value(value) => value.as_const(),
        _ => None,
    });
    let mut stack: Vec<ConstId> = of_globals.chain(operands).chain(in_nodes).collect();
    let mut seen = FxHashSet::default();
    while let Some(id) = stack.pop() {
        match &module.constants[id] {
            _ if !seen.insert(id) => {}
            Constant::Expr(expr) if !stays(module, expr) => {
                let does =
                    if removed_operation(module, id).is_some() { "refuses" } else { "may fold" };
                return Some(format!(
                    "{does} a `{}` of constants such as the one here",
                    expr.op.keyword()
                ));
            }
            Constant::Splat(lane)
                if module.as_number((*lane).into()).is_none()
                    && module.types.as_vector(module.constants.type_of(id)).is_none() =>
            {
                return Some("spells a scalable `splat` of an address as a shuffle".into());
            }
            Constant::PtrAuth(_) => return Some("leaves out the defaults of `ptrauth`".into()),
            Constant::Written(text)
                if text.trim_start_matches('-').starts_with(['0', 'u', 's']) =>
            {
                return Some("prints wide integers in decimal".into());
            }
            other => stack.extend(other.parts()),
        }
    }
    None
}

/// Whether LLVM's reader is sure to leave an expression as it is.
fn stays(module: &Module, expr: &Expr) -> bool {
    let is_scalar = |value: &Value| {
        value
            .as_const()
            .is_some_and(|id| module.types.shape(module.constants.type_of(id)).is_none())
    };
    let is_cast = |value, kinds: &[CastOp]| {
        matches!(module.as_constant(value), Some(Constant::Expr(inner))
            if matches!(inner.op, Op::Cast { op, .. } if kinds.contains(&op)))
    };
    let is_symbolic = |value| matches!(module.as_constant(value), Some(Constant::Expr(_)));
    let operands = expr.op.operands();
    if operands.iter().any(|value| module.is_undefined(*value) || !is_scalar(value)) {
        return false;
    }
    match expr.op {
        Op::Gep { .. } => true,
        Op::Binary { op: BinaryOp::Add | BinaryOp::Sub | BinaryOp::Xor, lhs, rhs } => {
            let regroups = matches!(module.as_constant(lhs), Some(Constant::Expr(inner))
                if inner.op.keyword() == expr.op.keyword() && inner.op.keyword() != "sub");
            let is_bit =
                lhs.as_const().is_some_and(|id| module.constants.type_of(id) == TypeId::I1);
            !is_bit && is_symbolic(lhs) && !regroups
                || expr.op.keyword() == "sub" && is_symbolic(rhs)
        }
        Op::Cast { op: CastOp::IntToPtr, value } => !is_cast(value, &[CastOp::Trunc]),
        Op::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::AddrSpaceCast, value } => {
            !is_cast(value, &[CastOp::IntToPtr, CastOp::AddrSpaceCast, CastOp::Bitcast])
        }
        Op::Cast { op: CastOp::Trunc, value } => {
            is_symbolic(value) && !is_cast(value, &[CastOp::PtrToInt, CastOp::Trunc])
        }
        _ => false,
    }
}
