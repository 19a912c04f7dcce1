//! When poison makes a program undefined. Only then may `nsw` and `nuw` be taken at their word.

use passlens_ir::{
    BinaryOp, BlockId, Call, CastOp, Flags, Function, Inst, InstId, Intrinsic, Module, Op, Value,
};
use smallvec::SmallVec;

use crate::known_bits::attributes_of;

/// LLVM looks at this many instructions too.
const FURTHEST: usize = 32;
const DEEPEST: u32 = 6;
const MOST_OPERANDS: usize = 4;

/// Whether a call, or what it calls, has a function attribute such as `nounwind`.
pub fn call_has(module: &Module, call: &Call, attribute: &str) -> bool {
    let of_callee = |id| match module.reserved_name(id).and_then(Intrinsic::find_of_any_era) {
        Some(intrinsic) => intrinsic.has_attribute(attribute),
        None => module.attributes[module.globals[id].attributes].has(attribute),
    };
    module.attributes[call.attributes].has(attribute) || module.callee(call).is_some_and(of_callee)
}

/// Whether control always passes from the instruction to the next one, or to a successor.
pub(crate) fn always_continues(module: &Module, function: &Function, id: InstId) -> bool {
    match &function[id].op {
        Op::Ret(_) | Op::Unreachable | Op::Resume(_) => false,
        Op::Store { .. } => !function[id].flags.contains(Flags::VOLATILE),
        op => op.as_call().is_none_or(|call| {
            call_has(module, call, "willreturn") && call_has(module, call, "nounwind")
        }),
    }
}

/// Whether a run that reaches `from` also reaches `to`, or the end of the block if that is `None`.
pub(crate) fn always_reaches(
    module: &Module,
    function: &Function,
    from: InstId,
    to: Option<InstId>,
) -> bool {
    let rest = std::iter::successors(Some(from), |&id| function.next(id));
    let mut real = rest.filter(|&id| !matches!(function[id].op, Op::Debug { .. }));
    for _ in 0..FURTHEST {
        match real.next() {
            next if next == to => return true,
            Some(id) if always_continues(module, function, id) => {}
            _ => return false,
        }
    }
    false
}

/// Whether the instruction is undefined if the values that `is_poison` names are poison.
pub(crate) fn is_undefined_on(
    module: &Module,
    function: &Function,
    id: InstId,
    is_poison: impl Fn(Value) -> bool,
) -> bool {
    let is_noundef = |set| module.attributes[set].has("noundef");
    match &function[id].op {
        Op::Load { ptr: value, .. }
        | Op::Store { ptr: value, .. }
        | Op::CmpXchg { ptr: value, .. }
        | Op::AtomicRmw { ptr: value, .. }
        | Op::CondBr { condition: value, .. }
        | Op::Switch { value, .. }
        | Op::Binary {
            op: BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem,
            rhs: value,
            ..
        } => is_poison(*value),
        Op::Ret(Some(value)) => {
            let signature = module.globals[function.global].signature();
            is_poison(*value) && signature.is_some_and(|it| is_noundef(it.result_attributes))
        }
        op => op.as_call().is_some_and(|call| {
            call.args.iter().any(|it| is_poison(it.value) && is_noundef(it.attributes))
        }),
    }
}

/// Whether the result is poison if the values that `is_poison` names are.
pub(crate) fn passes_on(module: &Module, op: &Op, is_poison: impl Fn(Value) -> bool) -> bool {
    let spreads = match op {
        Op::Select { condition, .. } => return is_poison(*condition),
        Op::Call(call) => {
            matches!(module.intrinsic(call), Some("smax" | "smin" | "umax" | "umin" | "abs"))
        }
        op => matches!(op, Op::Binary { .. } | Op::Cast { .. } | Op::ICmp { .. } | Op::Gep { .. }),
    };
    spreads && op.operands().into_iter().any(is_poison)
}

/// Whether a run in which the instruction gives poison is sure to be undefined soon after.
pub fn is_undefined_if_poison(module: &Module, function: &Function, id: InstId) -> bool {
    is_undefined_from(module, function, id.into(), function.next(id))
}

fn is_undefined_from(
    module: &Module,
    function: &Function,
    poison: Value,
    mut next: Option<InstId>,
) -> bool {
    let mut poisoned: SmallVec<[Value; 8]> = SmallVec::from_slice(&[poison]);
    let mut seen: SmallVec<[_; 4]> =
        next.and_then(|id| function.block_of(id)).into_iter().collect();
    let mut left = FURTHEST;
    while let Some(at) = next.filter(|_| left > 0) {
        let (op, is_poison) = (&function[at].op, |value| poisoned.contains(&value));
        if is_undefined_on(module, function, at, is_poison) {
            return true;
        }
        if !always_continues(module, function, at) {
            return false;
        }
        if passes_on(module, op, is_poison) {
            poisoned.push(at.into());
        }
        left -= usize::from(!matches!(op, Op::Debug { .. }));
        next = match *op {
            Op::Br(target) if !seen.contains(&target) => {
                seen.push(target);
                function.insts_of(target).find(|&id| !matches!(function[id].op, Op::Phi(_)))
            }
            _ => function.next(at),
        };
    }
    false
}

/// Whether the operation can give poison for operands that are not, whatever its flags.
pub fn may_make_poison(module: &Module, op: &Op) -> bool {
    match *op {
        Op::Binary { op: BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr, rhs, .. } => {
            let bits = rhs.as_const().and_then(|it| module.bits_of(module.constants.type_of(it)));
            module.as_number(rhs).zip(bits).is_none_or(|(amount, bits)| amount >= bits.into())
        }
        Op::Cast { op, .. } => matches!(op, CastOp::FpToSi | CastOp::FpToUi),
        Op::Call(ref call) => !call_has(module, call, "nocreateundeforpoison"),
        Op::Binary { .. } | Op::ICmp { .. } | Op::Select { .. } | Op::Gep { .. } => false,
        Op::Phi(_) | Op::Freeze(_) | Op::ExtractValue { .. } => false,
        _ => true,
    }
}

/// Whether the value is not poison in any run that is defined.
pub fn is_never_poison(module: &Module, function: &Function, value: Value) -> bool {
    is_clean(module, function, value, DEEPEST)
}

fn is_clean(module: &Module, function: &Function, value: Value, depth_left: u32) -> bool {
    if depth_left == 0 || value.as_const().is_some() {
        return depth_left > 0 && !module.is_undefined(value);
    }
    let is_noundef = attributes_of(module, function, value).is_some_and(|it| it.has("noundef"));
    let Some(id) = value.as_inst() else {
        let first = function.insts_of(BlockId::ENTRY).next();
        return is_noundef || is_undefined_from(module, function, value, first);
    };
    let Inst { op, flags, metadata, .. } = &function[id];
    let operands = op.operands();
    is_noundef
        || matches!(op, Op::Freeze(_) | Op::Alloca { .. })
        || metadata.iter().any(|attached| attached.kind == "noundef")
        || flags.is_empty()
            && !may_make_poison(module, op)
            && operands.len() <= MOST_OPERANDS
            && operands.into_iter().all(|it| is_clean(module, function, it, depth_left - 1))
        || is_undefined_if_poison(module, function, id)
}
