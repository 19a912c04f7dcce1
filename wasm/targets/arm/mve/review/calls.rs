//! The instructions that LLVM expects to become calls, as `ARMTTIImpl::maybeLoweredToCall` does.

use passlens_ir::{BinaryOp, Call, CastOp, FloatKind, InstId, Op, Type, TypeId};

use super::subject::Subject;

/// Why an instruction counts as a call.
pub struct Lowering {
    /// Such as "64-bit division". `None` for what is a call already.
    pub what: Option<String>,
    /// `None` where LLVM only fears a call, or where the callee has no name.
    pub routine: Option<String>,
}

/// These are calls whatever the processor.
const ROUTINES: [&str; 10] =
    ["powi", "sin", "cos", "sincos", "pow", "log", "log10", "log2", "exp", "exp2"];

/// These are instructions if the processor has their type.
#[rustfmt::skip]
const FLOAT_INTRINSICS: [&str; 14] = [
    "sqrt", "fabs", "copysign", "floor", "ceil", "trunc", "rint", "nearbyint", "round",
    "canonicalize", "lround", "llround", "lrint", "llrint",
];

pub fn lowering(subject: &Subject, inst: InstId) -> Option<Lowering> {
    use CastOp::*;
    let (ty, subtarget) = (subject.function[inst].ty, subject.step.subtarget);
    match &subject.function[inst].op {
        Op::Call(call) | Op::Invoke { call, .. } => of_call(subject, call, ty),
        Op::Cast { op: FpToSi | FpToUi | SiToFp | UiToFp | FpTrunc | FpExt, .. } => {
            let what = Some("floating-point conversion".into());
            (!subtarget.has("fp-armv8d16sp")).then_some(Lowering { what, routine: None })
        }
        Op::Binary { op, .. } if is_division(*op) => of_division(subject, *op, ty),
        op => of_floats(subject, op, ty),
    }
}

fn is_division(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem)
}

fn of_division(subject: &Subject, op: BinaryOp, ty: TypeId) -> Option<Lowering> {
    let bits = subject.module.bits_of(ty).filter(|&bits| bits >= 64)?;
    if subject.module.types.shape(ty).is_some() {
        // LLVM's test of the width takes in all lanes.
        return Some(Lowering { what: Some("division of vectors".into()), routine: None });
    }
    let sign = if matches!(op, BinaryOp::SDiv | BinaryOp::SRem) { "" } else { "u" };
    let routine = (bits == 64).then(|| format!("__aeabi_{sign}ldivmod"));
    Some(Lowering { what: Some(format!("{bits}-bit division")), routine })
}

fn of_call(subject: &Subject, call: &Call, ty: TypeId) -> Option<Lowering> {
    let module = subject.module;
    let Some(name) = module.intrinsic(call) else {
        let routine = module.callee(call).map(|callee| module.globals[callee].name.plain());
        return Some(Lowering { what: None, routine: routine.map(|name| name.to_string()) });
    };
    if let "memcpy" | "memmove" | "memset" = name {
        let most_bytes = if name == "memset" { 32 } else { 16 };
        let length = call.args.get(2).and_then(|length| module.as_number(length.value));
        let what = Some(format!("`{name}`"));
        let routine = Some(format!("__aeabi_{name}"));
        return length.is_none_or(|it| it > most_bytes).then_some(Lowering { what, routine });
    }
    let kind = float_kind(subject, ty);
    let is_lacking = || !subject.step.subtarget.has("vfp2sp") || lacks(subject, ty);
    let is_call = ROUTINES.contains(&name) || FLOAT_INTRINSICS.contains(&name) && is_lacking();
    let suffix = if kind == Some(FloatKind::Double) { "" } else { "f" };
    let routine = (name != "powi").then(|| format!("{name}{suffix}"));
    is_call.then(|| Lowering { what: Some(format!("`{name}`")), routine })
}

fn of_floats(subject: &Subject, op: &Op, ty: TypeId) -> Option<Lowering> {
    let kind = float_kind(subject, ty)?;
    let (c_type, letter) = match kind {
        FloatKind::Double => ("double", Some('d')),
        FloatKind::Float => ("float", Some('f')),
        _ => ("_Float16", None),
    };
    let arithmetic = match op {
        Op::Binary { op: BinaryOp::FRem, .. } => {
            let routine = Some(if kind == FloatKind::Double { "fmod" } else { "fmodf" }.into());
            return Some(Lowering { what: Some(format!("`{c_type}` remainder")), routine });
        }
        Op::Binary { op, .. } => op.keyword().strip_prefix('f'),
        _ => None,
    };
    let only_moves = matches!(op, Op::Load { .. } | Op::Select { .. } | Op::Phi(_));
    let is_soft = subject.step.subtarget.has("soft-float");
    let is_call = if is_soft { !only_moves } else { lacks(subject, ty) };
    let routine = letter.zip(arithmetic).map(|(letter, name)| format!("__aeabi_{letter}{name}"));
    is_call.then(|| Lowering { what: Some(format!("`{}` of a `{c_type}`", op.keyword())), routine })
}

fn float_kind(subject: &Subject, ty: TypeId) -> Option<FloatKind> {
    let types = &subject.module.types;
    if let Type::Float(kind) = types[types.scalar(ty)] { Some(kind) } else { None }
}

/// LLVM asks this of scalars only.
fn lacks(subject: &Subject, ty: TypeId) -> bool {
    match subject.module.types[ty] {
        Type::Float(FloatKind::Double) => !subject.step.subtarget.has("fp64"),
        Type::Float(FloatKind::Half) => !subject.step.subtarget.has("fullfp16"),
        _ => false,
    }
}
