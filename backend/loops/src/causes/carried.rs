//! The variables that one iteration hands to the next, other than plain counters.

use passlens_ir::{BinaryOp, Flags, InstId, Op, Value};
use rustc_hash::FxHashSet;

use super::subject::Subject;
use super::{Case, Finding, Remedy, rules};
use crate::units::Element;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Its next value is computed from itself in some other way.
    Recurrence,
    /// A sum whose value the loop also uses on the way.
    Running,
    /// It changes only in some iterations, and the loop uses it.
    Conditional,
    /// An extreme whose comparison also decides something else.
    Position,
    FloatExtreme,
    /// A float that is summed or multiplied under a condition.
    ConditionalFloatSum,
    FloatSum,
    /// A float that grows by a fixed step.
    FloatCounter,
    /// A value of the iteration before, which does not depend on this variable.
    Previous,
    /// A counter or a pointer whose step is known only at run time.
    VariableStep,
    /// What the vectoriser takes as it is.
    Reduction,
}

pub struct Carried {
    pub phi: InstId,
    pub update: InstId,
    pub kind: Kind,
    /// Whether it is a float that may not be reordered.
    pub is_strict: bool,
}

/// The gravest first.
pub fn all(subject: &mut Subject) -> Vec<Carried> {
    let (function, latch) = (subject.function, subject.loops.latch(subject.id));
    let mut found = vec![];
    for phi in function.insts_of(subject.header()) {
        let Op::Phi(incoming) = &function[phi].op else { break };
        let value = subject.evolution.of(phi.into());
        let step = value.and_then(|it| subject.evolution.as_affine(it, subject.id)).map(|it| it.1);
        let update = incoming.iter().find(|it| Some(it.1) == latch).and_then(|it| it.0.as_inst());
        found.extend(update.and_then(|update| match step {
            None => Some(classify(subject, phi, update)),
            Some(step) if subject.evolution.as_constant(step).is_some() => None,
            Some(_) => Some(Carried { phi, update, kind: Kind::VariableStep, is_strict: false }),
        }));
    }
    // A phi without a name is a pass's own, and no variable.
    found.sort_by_key(|it| (it.kind, function[it.phi].name.is_none()));
    found
}

/// The instructions on the ways from a phi to its next value.
fn cycle(subject: &Subject, phi: InstId, update: InstId) -> Vec<InstId> {
    let is_inner = |inst: InstId| {
        subject.function.block_of(inst) != Some(subject.header())
            || !matches!(subject.op(inst), Op::Phi(_))
    };
    let reach = |start: InstId, next: &dyn Fn(InstId) -> Vec<InstId>| {
        let (mut seen, mut open) = (FxHashSet::from_iter([start]), vec![start]);
        while let Some(inst) = open.pop() {
            open.extend(
                next(inst)
                    .into_iter()
                    .filter(|&it| subject.holds(it) && is_inner(it) && seen.insert(it)),
            );
        }
        seen
    };
    let after = reach(phi, &|inst| subject.users(inst).collect());
    let before = reach(update, &|inst| {
        subject.op(inst).operands().iter().filter_map(|it| it.as_inst()).collect()
    });
    subject
        .insts
        .iter()
        .copied()
        .filter(|it| *it != phi && after.contains(it) && before.contains(it))
        .collect()
}

fn classify(subject: &Subject, phi: InstId, update: InstId) -> Carried {
    let cycle = cycle(subject, phi, update);
    let members: FxHashSet<InstId> = cycle.iter().copied().chain([phi]).collect();
    let is_member = |value: &Value| value.as_inst().is_some_and(|it| members.contains(&it));
    let is_compare = |&inst: &InstId| matches!(subject.op(inst), Op::ICmp { .. } | Op::FCmp { .. });
    let chooses = |&inst: &InstId| matches!(subject.op(inst), Op::Select { .. } | Op::Phi(_));
    let callee_is = |inst: InstId, names: &[&str]| {
        subject.callee(inst).is_some_and(|it| names.iter().any(|name| it.contains(name)))
    };
    let is_extreme = |&inst: &InstId| {
        callee_is(inst, &["min.", "max.", "minnum.", "maxnum.", "minimum", "maximum"])
    };
    // The operation that a step of a reduction stands for.
    let folds = |inst: InstId| match subject.op(inst) {
        Op::Binary { lhs, rhs, .. } if is_member(lhs) && is_member(rhs) => None,
        Op::Binary { op: BinaryOp::Sub | BinaryOp::FSub, lhs, .. } => {
            is_member(lhs).then_some(BinaryOp::Add)
        }
        Op::Binary { op: BinaryOp::FAdd, .. } => Some(BinaryOp::Add),
        Op::Binary { op, .. } => op.is_commutative().then_some(*op),
        Op::Call(call) if callee_is(inst, &["llvm.fmuladd."]) => {
            (!call.values()[..2].iter().any(is_member)).then_some(BinaryOp::Add)
        }
        _ => None,
    };
    let escapes = |inst: InstId| subject.users(inst).any(|user| !members.contains(&user));
    let steps: Vec<InstId> = cycle.iter().copied().filter(|it| !chooses(it)).collect();
    let is_fold = steps.iter().all(|&it| folds(it).is_some() && folds(it) == folds(steps[0]));
    let is_float = matches!(subject.element(subject.function[phi].ty), Some(Element::Float(_)));
    let is_strict =
        is_float && steps.iter().any(|&it| !subject.function[it].flags.contains(Flags::REASSOC));
    let (is_used, has_choice) = (members.iter().any(|&it| escapes(it)), cycle.iter().any(chooses));
    let has_fixed_step = || {
        let is_fixed =
            |it: &Value| is_member(it) || it.as_inst().is_none_or(|it| !subject.holds(it));
        folds(update) == Some(BinaryOp::Add)
            && steps == [update]
            && subject.op(update).operands().iter().all(is_fixed)
    };
    let kind = match () {
        _ if cycle.is_empty() => Kind::Previous,
        _ if !steps.is_empty() && steps.iter().all(|it| is_compare(it) || is_extreme(it)) => {
            let is_compared = members
                .iter()
                .flat_map(|&it| subject.users(it))
                .any(|it| is_compare(&it) && escapes(it));
            match () {
                _ if is_compared => Kind::Position,
                _ if is_used => Kind::Recurrence,
                _ if is_float => Kind::FloatExtreme,
                _ => Kind::Reduction,
            }
        }
        _ if !is_fold => Kind::Recurrence,
        _ if is_used && has_choice => Kind::Conditional,
        _ if is_used && is_float && has_fixed_step() => Kind::FloatCounter,
        _ if is_used => Kind::Running,
        _ if is_strict && has_choice => Kind::ConditionalFloatSum,
        _ if is_strict => Kind::FloatSum,
        _ => Kind::Reduction,
    };
    // A choice has often lost its line, so a step is the better one to show.
    let update = cycle
        .iter()
        .rev()
        .copied()
        .filter(|&it| subject.frame(it).is_some())
        .min_by_key(chooses)
        .unwrap_or(update);
    Carried { phi, update, kind, is_strict }
}

impl Carried {
    /// A clause, for a value of the iteration before.
    fn handing_on(&self, subject: &Subject) -> String {
        match subject.function[self.phi].name.as_deref().and_then(|it| subject.named_after(it)) {
            Some(name) => format!(
                "`{name}` hands a value from {} to the next iteration",
                subject.line(self.update)
            ),
            None => format!("{} is used again in the next iteration", subject.mention(self.update)),
        }
    }

    pub fn name(&self, subject: &Subject) -> String {
        subject.variable(self.phi, self.update).map_or("a value".into(), |name| format!("`{name}`"))
    }
}

pub fn unrecognised(case: &Case) -> Option<Finding> {
    case.remark(&["NonReductionValueUsedOutsideLoop", "ValueUsedOutsideLoop", "CantVectorizePhi"])?;
    let carried = case
        .carried
        .iter()
        .find(|it| !matches!(it.kind, Kind::FloatSum | Kind::FloatCounter | Kind::Reduction))?;
    let (name, line) = (carried.name(&case.subject), case.subject.line(carried.update));
    let recurrence = |reason| Finding::new(&rules::RECURRENCE, reason);
    Some(match carried.kind {
        Kind::Running => recurrence(format!(
            "{name} accumulates on {line}, and each iteration uses its value so far."
        )),
        Kind::Conditional => recurrence(format!(
            "{name} changes on {line} only in some iterations, and each iteration uses it."
        )),
        // A pass made it of a load, which the dependence names in better words.
        Kind::Previous
            if case.subject.function[carried.phi].name.is_none()
                && case.remark(&["UnsafeDep"]).is_some() =>
        {
            return None;
        }
        Kind::Previous => recurrence(format!(
            "{}, which needs it before a vector could have computed it.",
            carried.handing_on(&case.subject)
        ))
        .with(case.counting.contains(&carried.update).then_some(Remedy::PEEL)),
        Kind::VariableStep => Finding::new(
            &rules::STRIDE,
            format!(
                "{name} moves on {line} by a step that is known only at run time, \
                 and the vectoriser takes no such pointer."
            ),
        ),
        Kind::Position => Finding::new(
            &rules::POSITION,
            format!(
                "{name} keeps an extreme on {line}, and that comparison also \
                 decides another value, such as its position."
            ),
        ),
        Kind::FloatExtreme => {
            let reason = format!(
                "{name} keeps an extreme of floats on {line}, which depends on \
                 their order if there are NaNs or signed zeros."
            );
            Finding::new(&rules::EXTREME, reason).with([Remedy::FINITE_MATH])
        }
        Kind::ConditionalFloatSum => {
            let reason = format!(
                "{name} accumulates floats under a condition on {line}, and they \
                 may not be reordered."
            );
            Finding::new(&rules::REDUCTION, reason).with([Remedy::FAST_MATH])
        }
        _ => recurrence(format!(
            "{name} is computed on {line} from its own value in the iteration before."
        )),
    })
}

pub fn float_order(case: &Case) -> Option<Finding> {
    case.remark(&["CantReorderFPOps"])?;
    let carried = case.carried.iter().find(|it| it.is_strict)?;
    let (name, line) = (carried.name(&case.subject), case.subject.line(carried.update));
    let reason = match carried.kind {
        Kind::FloatCounter => format!(
            "{name} is a float that steps on {line}, and stepping several \
             iterations at once would round differently."
        ),
        _ => format!("{name} accumulates floats on {line}, and they may not be reordered."),
    };
    Some(Finding::new(&rules::REDUCTION, reason).with([Remedy::Force, Remedy::ASSOCIATIVE]))
}

/// A clause, for a loop that the cost model declined.
pub fn previous(case: &Case) -> Option<Finding> {
    let carried = case.carried.iter().find(|it| it.kind == Kind::Previous)?;
    Some(Finding::new(&rules::PREVIOUS, carried.handing_on(&case.subject)))
}
