//! Constants: the types in expressions, and what they may say of globals.

use super::{Checked, Site, is_listed, operands, require};
use crate::{ConstId, Constant, Function, GlobalKind, Module, Value};

pub fn check(site: Site) -> Checked {
    let mut operands = site.inst.op.operands();
    // An intrinsic and inline assembly can be called, and nothing else.
    if let Some(call) = site.inst.op.as_call() {
        operands.pop();
        if let Value::Const(callee) = call.callee {
            shape(site.module, callee)?;
        }
    }
    let mut constants = operands.into_iter().filter_map(Value::as_const);
    constants.try_for_each(|id| constant(site.module, id))
}

pub fn constant(module: &Module, id: ConstId) -> Checked {
    match module.constants[id] {
        Constant::InlineAsm(_) => Err("inline assembly can only be called".into()),
        Constant::Global(global) => {
            let is_function = module.globals[global].signature().is_some();
            let is_reserved = module.reserved_name(global).is_some_and(|name| match is_function {
                // The runtime functions of Objective-C are named in bundles.
                true => !name.starts_with("objc."),
                false => is_listed("used compiler.used global_ctors global_dtors", name),
            });
            require(!is_reserved, "an intrinsic has no address").and(shape(module, id))
        }
        _ => shape(module, id),
    }
}

fn shape(module: &Module, id: ConstId) -> Checked {
    let (whole, ty) = (&module.constants[id], module.constants.type_of(id));
    whole.parts().into_iter().try_for_each(|part| constant(module, part))?;
    match whole {
        Constant::Global(global) => require(
            module.types.address_space(ty) == Some(module.globals[*global].space),
            "a global is used in another address space than its own",
        ),
        Constant::DsoLocalEquivalent(global) => require(
            !matches!(module.globals[*global].kind, GlobalKind::Variable(_)),
            "`dso_local_equivalent` needs a function",
        ),
        Constant::Expr(expr) if module.unknown.is_empty() => {
            operands::operation(module, &Function::default(), &expr.op, ty)
        }
        _ => Ok(()),
    }
}
