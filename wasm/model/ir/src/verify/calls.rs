//! Calls: their attributes, `musttail`, inline assembly and operand bundles.

use super::attributes::{self, List};
use super::{Checked, Site, is_pointer, require};
use crate::{Attributes, Call, CastOp, Constant, InlineAsm, Op, Tail, Type, TypeId, Value};

/// The attributes that decide how an argument is passed.
const OF_THE_ABI: [&str; 10] = [
    "sret",
    "byval",
    "inalloca",
    "inreg",
    "alignstack",
    "swiftself",
    "swiftasync",
    "swifterror",
    "preallocated",
    "byref",
];

pub fn check(site: Site) -> Checked {
    let (module, Some(call)) = (site.module, site.inst.op.as_call()) else { return Ok(()) };
    let params: Vec<_> = call.args.iter().map(|it| (it.attributes, site.ty(it.value))).collect();
    let result = (call.result_attributes, site.inst.ty);
    attributes::check(module, &List { function: call.attributes, result, params: &params })?;

    let callee = module.callee(call);
    let is_intrinsic = callee.is_some_and(|id| module.reserved_name(id).is_some());
    let callee_has =
        |word| callee.is_some_and(|id| module.attributes[module.globals[id].attributes].has(word));
    require(
        !module.attributes[call.attributes].has("speculatable") || callee_has("speculatable"),
        "a call can be `speculatable` only if its callee is",
    )?;
    require(!module.attributes[call.attributes].has("jumptable"), "a call cannot be `jumptable`")?;
    let fixed = site.types.as_function(call.signature).map_or(0, |(_, params, _)| params.len());
    let has = |from: usize, word| params[from..].iter().any(|it| module.attributes[it.0].has(word));
    require(is_intrinsic || !has(fixed, "sret"), "a variadic argument cannot be `sret`")?;
    require(is_intrinsic || !has(0, "immarg"), "`immarg` is only for intrinsics")?;
    let is_special = |ty| matches!(site.types[ty], Type::Metadata | Type::Token | Type::X86Amx);
    require(
        is_intrinsic || !params[..fixed].iter().chain([&result]).any(|it| is_special(it.1)),
        "only an intrinsic takes or gives a value of this type",
    )?;
    if let Some(Constant::InlineAsm(asm)) = module.as_constant(call.callee) {
        assembly(site, call, asm)?;
    } else {
        require(
            is_intrinsic || !has(0, "elementtype"),
            "`elementtype` is only for intrinsics and `asm`",
        )?;
        let is_branch = matches!(site.inst.op, Op::CallBr { .. });
        require(is_intrinsic || !is_branch, "`callbr` needs inline assembly")?;
    }
    for tag in ["deopt", "funclet", "gc-transition", "gc-live"] {
        let count = call.bundles.iter().filter(|bundle| bundle.tag == tag).count();
        require(count < 2, "a call has at most one bundle of this kind")?;
    }
    if call.tail == Some(Tail::Must) { must_tail(site, call, is_intrinsic) } else { Ok(()) }
}

fn assembly(site: Site, call: &Call, asm: &InlineAsm) -> Checked {
    let (mut outputs, mut labels, mut stage, mut indirect) = (0, 0, 0, vec![]);
    for constraint in asm.constraints.split_terminator(',') {
        let is_indirect = constraint.trim_start_matches('=').starts_with('*');
        let is_closed = constraint.matches('{').count() <= constraint.matches('}').count();
        let is_tied =
            constraint.parse::<usize>().ok().is_none_or(|output| output < outputs + indirect.len());
        require(is_closed && is_tied, "a constraint is malformed")?;
        let own_stage = match constraint.chars().next() {
            Some('=') => {
                outputs += usize::from(!is_indirect);
                indirect.extend(is_indirect.then_some(true));
                0
            }
            Some('~') => 2,
            Some('!') => {
                labels += 1;
                1
            }
            Some(_) => {
                indirect.push(is_indirect);
                1
            }
            None => return Err("a constraint is empty".into()),
        };
        require(stage <= own_stage, "constraints come in the order outputs, inputs, clobbers")?;
        stage = own_stage;
    }
    let fields = site.types.as_struct(site.inst.ty).map(|body| body.fields.len());
    let fits = match outputs {
        0 => site.inst.ty == TypeId::VOID,
        1 => fields.is_none(),
        _ => fields == Some(outputs),
    };
    require(fits, "the result must have a value for each output constraint")?;
    require(indirect.len() == call.args.len(), "each input constraint needs one argument")?;
    let targets = if let Op::CallBr { indirect, .. } = &site.inst.op { indirect.len() } else { 0 };
    require(labels == targets, "each label constraint needs one target of a `callbr`")?;
    let agrees = call.args.iter().zip(indirect).all(|(argument, is_indirect)| {
        site.module.attributes[argument.attributes].has("elementtype") == is_indirect
    });
    require(agrees, "the arguments of indirect constraints, and no others, need `elementtype`")
}

fn must_tail(site: Site, call: &Call, is_intrinsic: bool) -> Checked {
    let (module, function) = (site.module, site.function);
    let caller = &module.globals[function.global];
    let (Some(header), Some(own), Some(called)) = (
        caller.signature(),
        site.types.as_function(caller.ty),
        site.types.as_function(call.signature),
    ) else {
        return Ok(());
    };
    require(
        header.convention == call.convention && (own.0, own.2) == (called.0, called.2),
        "`musttail` needs the caller's convention, result type and `...`",
    )?;
    let mut later = std::iter::successors(function.next(site.id), |&id| function.next(id))
        .filter(|&id| !matches!(function[id].op, Op::Debug { .. }))
        .peekable();
    let cast = Op::Cast { op: CastOp::Bitcast, value: site.id.into() };
    let result = Value::Inst(later.next_if(|&id| function[id].op == cast).unwrap_or(site.id));
    let returns = later.next().is_some_and(|id| match function[id].op {
        Op::Ret(value) => value.is_none_or(|value| value == result || module.is_undefined(value)),
        _ => false,
    });
    require(returns, "a `ret` of its result must follow a `musttail` call")?;
    if matches!(call.convention.as_deref(), Some("tailcc" | "swifttailcc")) {
        return require(!own.2, "this convention cannot pass `...` on");
    }
    require(is_intrinsic || own.1 == called.1, "`musttail` needs the caller's parameter types")?;
    let agrees = header.param_attributes.iter().zip(&call.args).all(|(&param, argument)| {
        let [a, b]: [&Attributes; 2] =
            [param, argument.attributes].map(|id| &module.attributes[id]);
        let is_copy = is_pointer(site.types, site.ty(argument.value)) && a.has("byval");
        OF_THE_ABI.iter().all(|word| a.get(word) == b.get(word))
            && (!is_copy || a.get("align") == b.get("align"))
    });
    require(agrees, "`musttail` must pass its arguments as the caller got them")
}
