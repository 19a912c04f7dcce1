//! Replaces the declarations of intrinsics by today's, and makes the calls follow.

use rustc_hash::{FxHashMap, FxHashSet};

use super::signatures::{self, Change};
use super::{Manner, Successors, debug_info, for_each_function, retired};
use crate::intrinsics::without_types;
use crate::{
    Argument, Attribute, AttrsId, Builder, Call, CastOp, Constant, Flags, Function, Global,
    GlobalId, GlobalKind, InstId, Intrinsic, Module, Name, Op, Signature, Type, TypeId, Value,
};

/// It has done nothing since LLVM 3.9.
const OBSOLETE: &str = "stackprotectorcheck";

/// What a declaration becomes for calls of one function type. `None` if it stays.
type Replacements = FxHashMap<(GlobalId, TypeId), Option<(GlobalId, Change)>>;

/// As in LLVM, new declarations go to the end. An old one stays while anything calls it.
pub(super) fn update(module: &mut Module, manner: Manner) -> Successors {
    let has_records = debug_info::calls_to_records(module);
    let bodies: FxHashSet<_> = module.functions.iter().map(|function| function.global).collect();
    let mut declared = module.order.clone();
    declared.retain(|&id| module.reserved_name(id).is_some() && !bodies.contains(&id));
    let called = called_types(module);
    let (mut replacements, mut successors) = (Replacements::default(), Successors::default());
    for id in std::mem::take(&mut module.undeclared) {
        module.order.push(id);
        successors.insert(id, None);
        for &ty in called.get(&id).into_iter().flatten().rev() {
            replacements.entry((id, ty)).or_insert_with(|| replacement(module, id, ty, manner));
        }
    }
    for id in declared {
        let name = without_types(module.reserved_name(id).unwrap_or_default());
        let is_gone = name == OBSOLETE
            || manner == Manner::Sparing && retired::is_retired(name)
            || has_records && debug_info::kind_of(name).is_some()
            || manner == Manner::Llvm
                && leave_stray_marker(module, id)
                && !called.contains_key(&id);
        let ty = module.globals[id].ty;
        if is_gone {
            successors.insert(id, None);
        } else if let Some((new, _)) =
            *replacements.entry((id, ty)).or_insert(replacement(module, id, ty, manner))
        {
            successors.insert(id, Some(new));
        }
    }
    for_each_function(module, |module, function| {
        for id in function.insts().collect::<Vec<_>>() {
            update_call(module, function, id, &mut replacements, manner);
            let still_there = function[id].op.as_call().filter(|_| function.block_of(id).is_some());
            still_there.and_then(|call| successors.remove(&module.callee(call)?));
        }
    });
    if manner == Manner::Llvm {
        // LLVM declares the new lifetime marker only for a call that it keeps.
        let mut markers: Vec<_> = replacements.into_values().flatten().collect();
        markers.retain(|(_, change)| matches!(change, Change::Drop(_)));
        let called = if markers.is_empty() { called } else { called_types(module) };
        let unused = markers.into_iter().filter(|(new, _)| !called.contains_key(new));
        successors.extend(unused.map(|(new, _)| (new, None)));
    }
    module.order.retain(|id| !successors.contains_key(id));
    module.by_name.retain(|_, id| !successors.contains_key(id));
    successors
}

/// The function types that each global is called with, in the order of the calls.
fn called_types(module: &Module) -> FxHashMap<GlobalId, Vec<TypeId>> {
    let mut called: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for function in &module.functions {
        for call in function.insts().filter_map(|id| function[id].op.as_call()) {
            module
                .callee(call)
                .into_iter()
                .for_each(|id| called.entry(id).or_default().push(call.signature));
        }
    }
    called
}

/// In converting a lifetime marker that has a size, LLVM 22 leaves behind a declaration that takes
/// only the size. Tells whether `old` is such a marker.
fn leave_stray_marker(module: &mut Module, old: GlobalId) -> bool {
    let params: Vec<_> = module.types[module.globals[old].ty].parts().skip(1).collect();
    let current =
        module.reserved_name(old).and_then(|name| signatures::current(name, params.len()));
    let Some((marker, Change::Drop(size))) = current else { return false };
    let params = vec![params[size]];
    let ty = module.types.intern(Type::Function { result: TypeId::VOID, params, variadic: false });
    let name = marker.full_name(module, ty).map(Name::Text);
    if let Some(name) = name.filter(|name| !module.by_name.contains_key(name)) {
        module.add_global(Global::new(name, ty, GlobalKind::Function(Signature::plain(1))));
    }
    true
}

fn replacement(
    module: &mut Module,
    old: GlobalId,
    called: TypeId,
    manner: Manner,
) -> Option<(GlobalId, Change)> {
    let (result, params, variadic) = module.types.as_function(called)?;
    let Some((intrinsic, change)) = signatures::current(module.reserved_name(old)?, params.len())
    else {
        return (manner == Manner::Llvm).then(|| with_literal_result(module, old, called))?;
    };
    let mut signature = module.globals[old].signature()?.clone();
    signature.param_attributes.resize(params.len(), AttrsId::NONE);
    change.apply(&mut signature.param_attributes, |_| AttrsId::NONE);
    let mut params = params.to_vec();
    change.apply(&mut params, |ty| ty);
    let result = match module.types.as_struct(result) {
        Some(body) if manner == Manner::Llvm && !intrinsic.returns_any_type() => {
            module.types.tuple(body.fields.clone())
        }
        _ => result,
    };
    let ty = module.types.intern(Type::Function { result, params, variadic });
    // LLVM gives no new name to a declaration that is wrong, or for a call that does not match it.
    let declared = &module.globals[old];
    let is_mismatch = declared.location.is_some() && declared.ty != called;
    let is_wrong = is_mismatch || !intrinsic.fits(&module.types, ty);
    if manner == Manner::Llvm && matches!(change, Change::None) && is_wrong {
        return None;
    }
    let name = Name::Text(intrinsic.full_name(module, ty)?);
    let same_name = module.by_name.get(&name).copied();
    let new = match same_name.filter(|&id| module.globals[id].ty == ty) {
        Some(id) => id,
        // A call of another type than a current declaration's is an error, and stays one.
        None if same_name.is_some_and(|id| id != old || ty == called)
            && matches!(change, Change::None) =>
        {
            return None;
        }
        None => {
            let kind = GlobalKind::Function(signature);
            module.add_global(Global { name, ty, kind, ..module.globals[old].clone() })
        }
    };
    (new != old).then_some((new, change))
}

/// An intrinsic of another target has no table here, but none of them returns a named struct.
fn with_literal_result(
    module: &mut Module,
    old: GlobalId,
    called: TypeId,
) -> Option<(GlobalId, Change)> {
    let (result, params, variadic) = module.types.as_function(called)?;
    let is_foreign = Intrinsic::is_of_another_target(module.reserved_name(old)?);
    let is_named = matches!(module.types[result], Type::Named(_));
    let fields = module.types.as_struct(result).filter(|_| is_foreign && is_named)?.fields.clone();
    let params = params.to_vec();
    let result = module.types.tuple(fields);
    let ty = module.types.intern(Type::Function { result, params, variadic });
    Some((module.add_global(Global { ty, ..module.globals[old].clone() }), Change::None))
}

fn update_call(
    module: &mut Module,
    function: &mut Function,
    id: InstId,
    known: &mut Replacements,
    manner: Manner,
) {
    let Some(call) = function[id].op.as_call() else { return };
    let Some(old) = module.callee(call).filter(|&old| module.reserved_name(old).is_some()) else {
        return;
    };
    if module.reserved_name(old) == Some(OBSOLETE) && function[id].ty == TypeId::VOID {
        return function.remove(id);
    }
    let key = (old, call.signature);
    let Some((new, change)) =
        *known.entry(key).or_insert_with(|| replacement(module, old, key.1, manner))
    else {
        return;
    };
    let mut call = call.clone();
    if manner == Manner::Llvm && change.rebuilds_call() {
        let tail = call.tail.filter(|_| matches!(change, Change::Alignment { .. }));
        call = Call { tail, ..Call::new(call.callee, call.signature, call.values()) };
        function[id].flags = Flags::empty();
    }
    change_arguments(module, &mut call, change);
    call.callee = module.constant(TypeId::PTR, Constant::Global(new)).into();
    call.signature = module.globals[new].ty;
    if let Change::Drop(_) = change {
        // A lifetime marker now has to name its `alloca`; it never meant anything of other memory.
        match allocation(module, function, call.args[0].value) {
            Some(alloca) => call.args[0].value = alloca,
            None if function[id].ty == TypeId::VOID && !function[id].op.is_terminator() => {
                function.remove(id)
            }
            None => {}
        }
    }
    let result =
        module.types.as_function(call.signature).map_or(TypeId::VOID, |(result, ..)| result);
    if result != function[id].ty {
        repack(Builder::before(module, function, id), id, Call { tail: None, ..call }, result);
    } else if let Some(old) = function[id].op.as_call_mut() {
        *old = call;
    }
}

/// An intrinsic gives a literal struct, whose fields go into the named one that the call gave.
fn repack(mut builder: Builder, id: InstId, call: Call, literal: TypeId) {
    let (named, fields): (_, Vec<_>) =
        (builder.function[id].ty, builder.module.types[literal].parts().collect());
    if fields.is_empty() || builder.function[id].op.is_terminator() {
        return;
    }
    let (result, mut aggregate) =
        (builder.add(Op::Call(Box::new(call)), literal), builder.poison(named));
    for (index, &field) in (0..).zip(&fields) {
        let element =
            builder.add(Op::ExtractValue { aggregate: result, indices: vec![index] }, field);
        let op = Op::InsertValue { aggregate, element, indices: vec![index] };
        if index as usize + 1 < fields.len() {
            aggregate = builder.add(op, named);
        } else {
            let inst = &mut builder.function[id];
            inst.metadata.retain(|attachment| attachment.kind == "dbg");
            (inst.op, inst.name, inst.flags) = (op, None, Flags::empty());
        }
    }
}

fn change_arguments(module: &mut Module, call: &mut Call, change: Change) {
    let before = call.values();
    change.apply(&mut call.args, |ty| Argument {
        value: module.constant(ty, Constant::Zero).into(),
        attributes: AttrsId::NONE,
    });
    let Change::Alignment { from, pointers } = change else { return };
    let Some(align) = module.as_number(before[from]).filter(|align| align.is_power_of_two()) else {
        return;
    };
    for &pointer in pointers {
        let mut set = module.attributes[call.args[pointer].attributes].clone();
        set.0.push(Attribute::Int("align", align as u64));
        call.args[pointer].attributes = module.attributes.intern(set);
    }
}

/// The `alloca` that a pointer is, behind casts and offsets of nothing.
fn allocation(module: &Module, function: &Function, pointer: Value) -> Option<Value> {
    const MOST_CASTS: usize = 64;
    let is_zero = |&index: &Value| module.as_number(index) == Some(0);
    let behind = |&value: &Value| match function.op_of(value)? {
        Op::Cast { op: CastOp::Bitcast, value } => Some(*value),
        Op::Gep { base, indices, .. } if indices.iter().all(is_zero) => Some(*base),
        _ => None,
    };
    let last = std::iter::successors(Some(pointer), behind).take(MOST_CASTS).last()?;
    matches!(function.op_of(last), Some(Op::Alloca { .. })).then_some(last)
}
