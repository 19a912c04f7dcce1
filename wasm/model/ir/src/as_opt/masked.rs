//! Up to LLVM 21, a masked load or store had its alignment as an argument.
//!
//! LLVM 22 still reads that, and prints an `align` attribute. So only a test's CHECK lines say which
//! output it expects.

use rustc_hash::FxHashMap;

use crate::intrinsics::without_types;
use crate::{
    Argument, Attribute, Attributes, AttrsId, Call, GlobalId, GlobalKind, Module, Type, TypeId,
};

/// The position of the pointer, which the alignment followed.
fn pointer_of(module: &Module, id: GlobalId) -> Option<usize> {
    match without_types(module.reserved_name(id)?) {
        "masked.load" | "masked.gather" => Some(0),
        "masked.store" | "masked.scatter" => Some(1),
        _ => None,
    }
}

/// Whether both the code and the comments of a text have the argument. `module` is as written.
pub(crate) fn expects_alignment_arguments(module: &Module, text: &str) -> bool {
    let calls =
        module.functions.iter().flat_map(|it| it.insts().filter_map(|id| it[id].op.as_call()));
    let is_old = |call: &Call| {
        call.args.len() == 4
            && module.callee(call).is_some_and(|id| pointer_of(module, id).is_some())
    };
    let comments = text.lines().filter(|line| line.trim_start().starts_with(';'));
    let mut expected = comments.filter_map(|line| Some(line.split_once("@llvm.masked.")?.1));
    expected.any(|call| call.contains(", i32 ")) && calls.into_iter().any(is_old)
}

/// Undoes what reading has done to those calls and their declarations.
pub(super) fn restore_alignment_arguments(module: &mut Module) {
    let mut restored = FxHashMap::default();
    let immediate = module.attributes.intern(Attributes(vec![Attribute::Flag("immarg")]));
    for id in module.order.clone() {
        let Some(pointer) = pointer_of(module, id) else { continue };
        let Some((result, params @ [_, _, _], _)) = module.types.as_function(module.globals[id].ty)
        else {
            continue;
        };
        let mut params = params.to_vec();
        params.insert(pointer + 1, TypeId::I32);
        let ty = module.types.intern(Type::Function { result, params, variadic: false });
        module.globals[id].ty = ty;
        if let GlobalKind::Function(signature) = &mut module.globals[id].kind {
            signature.param_attributes.insert(pointer + 1, immediate);
        }
        restored.insert(id, pointer);
    }
    for index in 0..module.functions.len() {
        module.edit(index, |module, function| {
            for id in function.insts().collect::<Vec<_>>() {
                if let Some(call) =
                    function[id].op.as_call_mut().filter(|call| call.args.len() == 3)
                    && let Some((&callee, &pointer)) =
                        module.callee(call).and_then(|it| restored.get_key_value(&it))
                {
                    call.signature = module.globals[callee].ty;
                    move_alignment(module, call, pointer);
                }
            }
        });
    }
}

fn move_alignment(module: &mut Module, call: &mut Call, pointer: usize) {
    let mut attributes = module.attributes[call.args[pointer].attributes].clone();
    let value = module.number(TypeId::I32, attributes.int("align").unwrap_or(1).into()).into();
    attributes.0.retain(|attribute| attribute.keyword() != Some("align"));
    call.args[pointer].attributes = module.attributes.intern(attributes);
    call.args.insert(pointer + 1, Argument { value, attributes: AttrsId::NONE });
}
