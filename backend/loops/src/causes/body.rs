//! Calls, exits and types that the vectoriser cannot take.

use passlens_ir::{BinaryOp, CastOp, Constant, Flags, InstId, Op, Value};
use rustc_hash::FxHashSet;

use super::accesses::Step;
use super::carried::Kind;
use super::subject::Subject;
use super::{Case, Finding, Remedy, rules};
use crate::units::{Element, Lack};

/// Functions that clang turns into instructions, without the `f` of their `float` forms.
const BUILT_IN: &str = "abs ceil copysign fabs floor fma fmax fmin labs memcmp memcpy \
                        memmove memset nearbyint rint round sqrt trunc";
const SET_ERRNO: &str =
    "acos asin atan atan2 cos cosh exp exp10 exp2 fmod log log10 log2 pow sin sinh sqrt tan tanh";
/// Intrinsics that stay a call to the C library, or one for each lane.
const OF_LIBRARY: &str = "acos asin atan atan2 cos cosh exp exp10 exp2 log log10 log2 \
                          memcpy memmove memset pow sin sincos sinh tan tanh";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| name.strip_prefix(it).is_some_and(|rest| matches!(rest, "" | "f")))
}

pub fn call(case: &Case) -> Option<Finding> {
    let subject = &case.subject;
    let calls = subject.insts.iter().filter_map(|&inst| Some((inst, subject.callee(inst)?)));
    let is_blamed = |inst: InstId| {
        let place = subject.trail(inst).first().map(|frame| frame.place.clone());
        case.remarks
            .iter()
            .any(|it| it.name == "CantVectorizeLibcall" && Some(&it.place) == place.as_ref())
    };
    let is_obstacle = |&(inst, name): &(InstId, &str)| match name.strip_prefix("llvm.") {
        // Without a vector unit there are no remarks.
        None => case.remarks.is_empty() || is_blamed(inst),
        Some(intrinsic) => {
            is_blamed(inst)
                && !["assume", "lifetime.", "experimental.noalias"]
                    .iter()
                    .any(|it| intrinsic.starts_with(it))
        }
    };
    // A call that nothing mends is the one to name.
    calls
        .filter(is_obstacle)
        .map(|(inst, name)| of_call(case, inst, name))
        .min_by_key(|it| it.remedies.len().min(1))
}

fn of_call(case: &Case, inst: InstId, name: &str) -> Finding {
    let (subject, line) = (&case.subject, case.subject.line(inst));
    let call = subject.op(inst).as_call();
    let is_assembly = call.is_some_and(|it| {
        matches!(subject.module.as_constant(it.callee), Some(Constant::InlineAsm(_)))
    });
    let forbids = |flag: &&String| {
        matches!(&***flag, "-fno-builtin" | "-ffreestanding")
            || flag.strip_prefix("-fno-builtin-") == Some(name)
    };
    let forbidding =
        case.flags.iter().rfind(forbids).filter(|_| case.copy.processor.0.contains("\"no-builtin"));
    let is_declared = subject.module.function(name).is_none();
    let plain = |reason| Finding::new(&rules::CALL, reason);
    match name.strip_prefix("llvm.").and_then(|it| it.split('.').next()) {
        Some(routine) if is_among(OF_LIBRARY, routine) => {
            plain(format!("The loop calls `{routine}` on {line}."))
        }
        Some(_) => Finding::new(
            &rules::SCALAR_INTRINSIC,
            format!(
                "{} is the intrinsic `{name}`, which has no vector form.",
                subject.mention(inst)
            ),
        ),
        None if is_assembly => Finding::new(
            &rules::SCALAR_INTRINSIC,
            format!("{} is inline assembly, which has no vector form.", subject.mention(inst)),
        ),
        None if name.is_empty() => {
            plain(format!("The loop calls a function through a pointer on {line}."))
        }
        None if !is_declared => {
            plain(format!("The loop calls `{name}` on {line}, which was not inlined."))
        }
        None if let Some(flag) = forbidding.filter(|_| is_among(BUILT_IN, name)) => {
            let reason = format!("The loop calls `{name}` on {line}, which `{flag}` keeps a call.");
            let undo = if flag == "-ffreestanding" { Remedy::HOSTED } else { Remedy::BUILTIN };
            Finding::new(&rules::NO_BUILTIN, reason).with([undo])
        }
        None if forbidding.is_none() && is_among(SET_ERRNO, name) && name.starts_with("sqrt") => {
            Finding::new(
                &rules::ERRNO,
                format!("The loop calls `{name}` on {line}, which may set `errno`."),
            )
            .with([Remedy::NO_ERRNO])
        }
        None if forbidding.is_none() && is_among(SET_ERRNO, name) => {
            plain(format!("The loop calls `{name}` on {line}, which has no vector form here."))
                .with(case.library)
        }
        None => {
            plain(format!("The loop calls `{name}` on {line}, which this file does not define."))
        }
    }
}

/// For a loop that the cost model declined: the call that each lane would make.
pub fn dear_call(case: &Case) -> Option<Finding> {
    let subject = &case.subject;
    subject.insts.iter().find_map(|&inst| {
        let name = subject.callee(inst)?;
        let routine = name
            .strip_prefix("llvm.")
            .map_or(Some(name), |it| it.split('.').next().filter(|it| is_among(OF_LIBRARY, it)))?;
        let reason = format!(
            "The loop calls `{routine}` on {}, which has no vector form here.",
            subject.line(inst)
        );
        Some(Finding::new(&rules::CALL, reason).with(case.library))
    })
}

pub fn volatile(case: &Case) -> Option<Finding> {
    let subject = &case.subject;
    subject.insts.iter().find_map(|&inst| {
        let kind = match subject.op(inst) {
            _ if subject.function[inst].flags.contains(Flags::VOLATILE) => "volatile",
            Op::Load { atomic: Some(_), .. } | Op::Store { atomic: Some(_), .. } => "atomic",
            Op::AtomicRmw { .. } | Op::CmpXchg { .. } | Op::Fence(_) => "atomic",
            _ => return None,
        };
        Some(Finding::new(&rules::VOLATILE, format!("{} is {kind}.", subject.mention(inst))))
    })
}

/// The loop's instructions that a value is computed from within one iteration, itself included.
pub fn inputs(subject: &Subject, value: Value) -> Vec<InstId> {
    let (mut seen, mut open, mut found) = (FxHashSet::default(), vec![value], vec![]);
    while let Some(value) = open.pop() {
        if let Some(inst) = value.as_inst().filter(|&it| subject.holds(it) && seen.insert(it)) {
            found.push(inst);
            if !matches!(subject.op(inst), Op::Phi(_)) {
                open.extend(subject.op(inst).operands());
            }
        }
    }
    found
}

pub fn exit(case: &Case) -> Option<Finding> {
    let is_about_exits = |name: &str| {
        [
            "EarlyExit",
            "Uncountable",
            "NumberOfIterations",
            "UnknownLoopCount",
            "PotentiallyFaulting",
        ]
        .iter()
        .any(|it| name.contains(it))
    };
    case.remarks.iter().find(|it| is_about_exits(&it.name))?;
    let subject = &case.subject;
    let (&branch, has_other) =
        (case.uncounted.first()?, subject.loops.exiting(subject.id).len() > 1);
    let condition = *subject.op(branch).operands().first()?;
    let inputs = inputs(subject, condition);
    let test = inputs.first().copied().filter(|&it| subject.frame(it).is_some()).unwrap_or(branch);
    let line = subject.line(test);
    let load = inputs.iter().find_map(|&inst| case.accesses.all.iter().find(|it| it.inst == inst));
    let mut tested = case.accesses.all.iter().filter(|it| inputs.contains(&it.inst));
    let is_counted = inputs.iter().any(|&it| matches!(subject.op(it), Op::Phi(_)))
        && tested.all(|it| it.step == Step::Bytes(0));
    let bound = load.filter(|_| is_counted).and_then(|load| {
        case.accesses
            .overlapping()
            .find(|it| it[1].inst == load.inst && load.step == Step::Bytes(0))
    });
    if let Some([store, load]) = bound {
        let [store, load] = [store, load].map(|it| subject.mention(it.inst));
        let reason = format!(
            "The bound {load} is read anew in each iteration, as {store} may overwrite it."
        );
        return Some(Finding::new(&rules::OVERLAP, reason).with([Remedy::Separate]));
    }
    let carried =
        case.carried.iter().find(|it| inputs.contains(&it.phi) || inputs.contains(&it.update));
    let what = load
        .and_then(|it| subject.operand(it.inst))
        .map(|it| format!("`{it}`"))
        .or(carried.map(|it| it.name(subject)));
    Some(match what {
        Some(what) if has_other => Finding::new(
            &rules::EARLY_EXIT,
            format!("The loop can leave early on {line}, on a test of {what}."),
        ),
        None if has_other => {
            Finding::new(&rules::EARLY_EXIT, format!("The loop can leave early on {line}."))
        }
        Some(what) if load.is_some() => Finding::new(
            &rules::EARLY_EXIT,
            format!(
                "The loop ends on a test of {what} on {line}, so its count is not \
                 known when it starts."
            ),
        ),
        Some(what) if carried.is_some_and(|it| it.kind == Kind::VariableStep) => Finding::new(
            &rules::COUNT,
            format!(
                "{what} moves by a step that is known only at run time, so it may \
                 wrap before the test on {line} ends the loop."
            ),
        ),
        Some(what) => Finding::new(
            &rules::COUNT,
            format!(
                "The loop ends on a test of {what} on {line}, which is no counter \
                 with a fixed step."
            ),
        )
        .with([Remedy::Widen]),
        None => Finding::new(
            &rules::COUNT,
            format!(
                "How often the test on {line} passes cannot be computed: its \
                 counter may wrap, or miss the bound."
            ),
        )
        .with([Remedy::Widen]),
    })
}

/// The operations on the loop's data, as opposed to those on its counters, with their types.
fn arithmetic<'c>(case: &'c Case) -> impl Iterator<Item = (InstId, Element)> + 'c {
    let subject = &case.subject;
    subject.insts.iter().filter(|it| !case.counting.contains(it)).filter_map(|&inst| {
        let ty = match *subject.op(inst) {
            Op::FCmp { lhs, .. } | Op::ICmp { lhs, .. } => subject.type_of(lhs),
            Op::Cast { op: CastOp::FpTrunc | CastOp::FpToSi | CastOp::FpToUi, value } => {
                subject.type_of(value)
            }
            Op::Cast { op: CastOp::FpExt | CastOp::SiToFp | CastOp::UiToFp, .. } => {
                subject.function[inst].ty
            }
            Op::Binary { .. } | Op::FNeg(_) | Op::Call(_) => subject.function[inst].ty,
            _ => return None,
        };
        Some((inst, subject.element(ty)?))
    })
}

pub fn lacking_type(case: &Case) -> Option<Finding> {
    let subject = &case.subject;
    let lacking = |&(_, element): &(InstId, Element)| {
        matches!(case.unit.lacks(&case.copy.processor, element), Some(Lack::Arithmetic))
    };
    let is_cast = |inst: InstId| matches!(subject.op(inst), Op::Cast { .. });
    let (inst, element) = arithmetic(case).filter(lacking).min_by_key(|it| is_cast(it.0))?;
    let (unit, line) = (case.unit_name, subject.line(inst));
    let is_promoted = element == Element::Float(64)
        && subject
            .insts
            .iter()
            .any(|&it| matches!(subject.op(it), Op::Cast { op: CastOp::FpExt, .. }))
        && case.accesses.all.iter().all(|it| it.bytes < 8)
        && case
            .carried
            .iter()
            .all(|it| subject.element(subject.function[it.phi].ty) != Some(element));
    if is_promoted {
        let reason = format!(
            "A `float` is widened to `double` on {line}, and {unit} has no arithmetic on `double`."
        );
        return Some(Finding::new(&rules::PROMOTED, reason).with([Remedy::Floats]));
    }
    let name = match element {
        Element::Float(32) => "`float`".into(),
        Element::Float(64) => "`double`".into(),
        Element::Float(bits) => format!("{bits}-bit floats"),
        Element::Integer(bits) => format!("{bits}-bit integers"),
    };
    Some(Finding::new(
        &rules::TYPE,
        format!("The loop computes with {name} on {line}, and {unit} has no such arithmetic."),
    ))
}

pub fn inexact_unit(case: &Case) -> Option<Finding> {
    case.remark(&["UnsafeFP"])?;
    let is_inexact = |element| {
        matches!(case.unit.lacks(&case.copy.processor, element), Some(Lack::ExactArithmetic))
    };
    let (inst, _) = arithmetic(case).find(|it| is_inexact(it.1))?;
    let reason = format!(
        "The loop computes with `float` on {}, and {} flushes denormals to zero.",
        case.subject.line(inst),
        case.unit_name
    );
    Some(Finding::new(&rules::INEXACT, reason).with([Remedy::Force]))
}

/// A clause, for a loop that the cost model declined.
pub fn division(case: &Case) -> Option<Finding> {
    let subject = &case.subject;
    let divides = |&(inst, element): &(InstId, Element)| match (subject.op(inst), element) {
        (Op::Binary { op: BinaryOp::FDiv | BinaryOp::FRem, .. }, _) => !case.unit.divides_floats(),
        (
            Op::Binary {
                op: BinaryOp::SDiv | BinaryOp::UDiv | BinaryOp::SRem | BinaryOp::URem,
                ..
            },
            _,
        ) => !case.unit.divides_integers(&case.copy.processor),
        _ => {
            subject.callee(inst).is_some_and(|it| it.starts_with("llvm.sqrt."))
                && !case.unit.divides_floats()
        }
    };
    let (inst, _) = arithmetic(case).find(divides)?;
    let what = if subject.callee(inst).is_some() { "square root" } else { "division" };
    Some(Finding::new(
        &rules::DIVISION,
        format!("{} has no {what} for that on {}", case.unit_name, subject.line(inst)),
    ))
}
