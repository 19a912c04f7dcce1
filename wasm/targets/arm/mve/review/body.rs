//! What ARM asks of a loop before it prefers a masked tail to a scalar one.

use passlens_analysis::{Kind, LoopId};
use passlens_base::trace::Reason;
use passlens_ir::{CastOp, FloatKind, InstId, Op, Type, Value, type_text};

use super::counter;
use super::rules::*;
use super::subject::Subject;

const NOT_MASKED: &str = "so the vectoriser does not mask the tail";

/// A count that we cannot work out comes last: LLVM may know it, and have another cause.
pub fn obstacle(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    one_block(subject, id)
        .or_else(|| live_out(subject, id))
        .or_else(|| instructions(subject, id))
        .or_else(|| hardware_loop(subject, id))
}

fn one_block(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let blocks = Some(subject.loops.blocks(id).len()).filter(|&count| count > 1)?;
    let branch = subject.function.terminator(subject.loops.header(id))?;
    let place = subject.place(branch);
    let message = format!("The branch{place} splits the loop into {blocks} blocks, {NOT_MASKED}.");
    Some(Reason::declined(&ONE_BLOCK, message).about([branch]))
}

fn hardware_loop(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let cause = counter::obstacle(subject, id)?;
    let message = format!("It cannot be a hardware loop, {NOT_MASKED}. {}", cause.message);
    let reason = Reason::declined(&NO_HARDWARE_LOOP, message).about(cause.about);
    Some(Reason { remedy: cause.remedy, ..reason })
}

fn live_out(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let mode = subject.step.options.value("tail-predication").unwrap_or_default();
    let is_allowed = |inst| {
        let ty = subject.type_of(inst);
        matches!(ty, Type::Int(_) | Type::Float(FloatKind::Float | FloatKind::Half))
            && !mode.ends_with("no-reductions")
    };
    let mut insts = subject.insts(id).into_iter();
    let inst = insts.find(|&inst| subject.outlives(id, inst) && !is_allowed(inst))?;
    let what = match subject.type_of(inst) {
        Type::Ptr { .. } => "The pointer".into(),
        _ if mode.ends_with("no-reductions") => format!("Under `-tail-predication={mode}`,"),
        _ => format!("The `{}`", type_text(subject.module, subject.function[inst].ty)),
    };
    let message = format!("{what} {} is used after the loop, {NOT_MASKED}.", subject.name(inst));
    Some(Reason::declined(&LIVE_OUT, message).about([inst]))
}

fn instructions(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let closing = subject.closing_branch(id).map(|it| subject.function[it].op.operands());
    let exit_test = closing.and_then(|operands| operands.first()?.as_inst());
    subject.insts(id).into_iter().find_map(|inst| {
        if matches!(subject.function[inst].op, Op::Phi(_)) {
            return None;
        }
        let reason = (Some(inst) != exit_test)
            .then(|| comparison(subject, inst))
            .flatten()
            .or_else(|| conversion(subject, inst))
            .or_else(|| wide_type(subject, inst))
            .or_else(|| stride(subject, id, inst));
        Some(reason?.about([inst]))
    })
}

/// LLVM allows one integer comparison, which the loop's own test uses up.
fn comparison(subject: &mut Subject, inst: InstId) -> Option<Reason> {
    let (rule, what) = match (&subject.function[inst].op, subject.intrinsic(inst)) {
        (Op::FCmp { .. }, _) => (&FLOAT_COMPARE, "compares floats"),
        (Op::ICmp { .. }, _) => (&COMPARE, "is a comparison besides the loop's own test"),
        (_, Some("smin" | "umin")) => {
            (&COMPARE, "is a minimum, which counts as a second comparison")
        }
        (_, Some("smax" | "umax")) => {
            (&COMPARE, "is a maximum, which counts as a second comparison")
        }
        _ => return None,
    };
    Some(Reason::declined(rule, format!("{} {what}, {NOT_MASKED}.", subject.name(inst))))
}

fn conversion(subject: &mut Subject, inst: InstId) -> Option<Reason> {
    let (module, function) = (subject.module, subject.function);
    let Op::Cast { op, value } = function[inst].op else { return None };
    let only_user = |inst| if let [user] = *subject.uses.of(inst) { Some(user) } else { None };
    let (rule, verb, excuse) = match op {
        CastOp::FpExt | CastOp::FpTrunc => (&FLOAT_CONVERSION, "converts", ""),
        CastOp::SExt | CastOp::ZExt => {
            let load = value.as_inst().filter(|&it| matches!(function[it].op, Op::Load { .. }));
            match load {
                Some(load) if only_user(load).is_some() => return None,
                Some(_) => (&EXTENSION, "widens", ", and the loaded value has other uses"),
                None => (&EXTENSION, "widens", ", and not straight from a load"),
            }
        }
        CastOp::Trunc => match only_user(inst).map(|user| &function[user].op) {
            Some(Op::Store { .. }) => return None,
            _ => (&TRUNCATION, "narrows", ", and not straight into one store"),
        },
        _ => return None,
    };
    let [from, to] =
        [module.type_of(function, value), function[inst].ty].map(|it| type_text(module, it));
    let name = subject.name(inst);
    Some(Reason::declined(rule, format!("{name} {verb} `{from}` to `{to}`{excuse}, {NOT_MASKED}.")))
}

fn wide_type(subject: &mut Subject, inst: InstId) -> Option<Reason> {
    let ty = subject.function[inst].ty;
    let bits = subject.module.types.scalar_bits(ty).filter(|&bits| bits > 32)?;
    let (name, ty) = (subject.name(inst), type_text(subject.module, ty));
    let message =
        format!("{name} has {bits} bits (`{ty}`), and a masked lane at most 32, {NOT_MASKED}.");
    Some(Reason::declined(&WIDE_TYPE, message))
}

fn stride(subject: &mut Subject, id: LoopId, inst: InstId) -> Option<Reason> {
    let (module, function) = (subject.module, subject.function);
    let (address, ty, access): (Value, _, _) = match function[inst].op {
        Op::Load { ptr, .. } => (ptr, function[inst].ty, "load"),
        Op::Store { ptr, value, .. } => (ptr, module.type_of(function, value), "store"),
        _ => return None,
    };
    let options = subject.step.options;
    let most_interleaved = options.number("mve-max-interleave-factor", 2).unwrap_or(2);
    let evolution = &mut subject.evolution;
    let address = evolution.of(address)?;
    let step = evolution.stride(address, id);
    let size = i64::try_from(module.size_of(ty)?).ok().filter(|&size| size > 0)?;
    let bytes = step.and_then(|step| evolution.as_constant(step));
    let elements = bytes.filter(|bytes| bytes % size == 0).map(|bytes| bytes / size);
    // A gather takes any recurrence with a fixed step. LLVM does not ask which loop it is of.
    let can_gather = step.is_some() && matches!(evolution.kind(address), Kind::Recurrence(_));
    let what = match elements {
        Some(1) => return None,
        Some(-1) => "walks backwards".into(),
        Some(count @ (2 | 4)) if count <= most_interleaved => {
            format!(
                "steps by {count} elements, for a `VLD{count}` or `VST{count}` that cannot be masked"
            )
        }
        _ if can_gather && options.switch("enable-arm-maskedgatscat", true) => return None,
        Some(0) => "stays at one address".into(),
        _ if can_gather => "needs a gather or a scatter, and those are switched off".into(),
        _ => "has an address that does not move by a fixed step".into(),
    };
    let base = evolution.base_object(address).map(|base| subject.printer.value_text(base));
    let of = base.map(|base| format!(" of `{base}`")).unwrap_or_default();
    let message = format!("The {access}{of}{} {what}, {NOT_MASKED}.", subject.place(inst));
    Some(Reason::declined(&STRIDE, message))
}
