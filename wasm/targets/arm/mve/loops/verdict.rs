//! Sums up a loop's checklist in one reason.

use passlens_base::trace::{Reason, Rule, Verdict};
use passlens_mir::{BlockId, Function, InstId};

use super::candidate::Candidate;
use super::checklist::{Checklist, Failure};
use super::checks::{Check, Stage};
use super::rules;
use super::tail::Plan;
use crate::arm::instructions::vector;
use crate::arm::words::{counted, label, register};

/// A verdict's rule, its label, and its words in a sentence.
type Kind = (&'static Rule, &'static str, &'static str);

const TAIL_PREDICATED: Kind =
    (&rules::LOOP_TAIL_PREDICATED, "tail-predicated", "is tail-predicated");
const LOW_OVERHEAD: Kind =
    (&rules::LOOP_LOW_OVERHEAD, "low-overhead only", "is low-overhead, but not tail-predicated");
const REVERTED: Kind = (&rules::LOOP_REVERTED, "reverted", "is reverted to an ordinary loop");
const ORDINARY: Kind = (&rules::LOOP_ORDINARY, "ordinary loop", "stays an ordinary loop");

pub fn of_loop(candidate: &Candidate, plan: Option<&Plan>, checklist: Checklist) -> Reason {
    let Candidate { function, header, .. } = *candidate;
    let is_scalar = !candidate.insts().any(|(_, inst)| vector::is_affected(inst));
    let reason = match plan {
        Some(plan) => {
            let count = register(function, plan.elements.reg().unwrap_or_default());
            let cause = format!(
                "it counts the elements in {count}, {} at a time, and the hardware now masks the \
                 lanes past the end",
                plan.width.lanes
            );
            applied(function, header, TAIL_PREDICATED, &cause, checklist)
        }
        None if candidate.is_ordinary() => declined(function, header, ORDINARY, checklist),
        None if checklist.has_failed(Stage::Hardware) => {
            declined(function, header, REVERTED, checklist)
        }
        None if is_scalar => {
            applied(function, header, LOW_OVERHEAD, "it has no vector instructions", checklist)
        }
        None => declined(function, header, LOW_OVERHEAD, checklist),
    };
    let unnamed: Vec<_> =
        candidate.pseudos().into_iter().filter(|it| !reason.about.contains(it)).collect();
    reason.about(unnamed)
}

/// For an end that belongs to no loop, or to one that has another.
pub fn of_stray_end(function: &Function, end: InstId, target: BlockId) -> Reason {
    let cause = "this end is not the one way back of a loop with a single first block";
    let remedy = "Give the loop one way in and one way back: no `goto` or `case` into its body.";
    let mut checklist = Checklist::default();
    checklist.record(Check::Complete, [Failure::new(end, cause, remedy)]);
    declined(function, target, REVERTED, checklist)
}

fn applied(
    function: &Function,
    header: BlockId,
    kind: Kind,
    cause: &str,
    checklist: Checklist,
) -> Reason {
    let reason = Reason::applied(kind.0, message(function, header, kind, cause));
    with_verdict(reason, function, header, kind, checklist)
}

/// Blames the first rule that fails, but a call before the missing pseudos that it explains.
fn declined(function: &Function, header: BlockId, kind: Kind, checklist: Checklist) -> Reason {
    let blamed = checklist.failed().min_by_key(|&(rule, _)| rule != Check::NoCall);
    let (_, first) = blamed.expect("a loop is declined only by a rule");
    let cause = match checklist.failed().count() - 1 {
        0 => first.cause.clone(),
        more => format!("{}; it also breaks {}", first.cause, counted(more, "other rule")),
    };
    let reason = Reason::declined(kind.0, message(function, header, kind, &cause))
        .with_remedy(&first.remedy);
    with_verdict(reason.about(first.about.clone()), function, header, kind, checklist)
}

fn message(function: &Function, header: BlockId, kind: Kind, cause: &str) -> String {
    format!("Loop {} {}: {cause}.", label(function, header), kind.2)
}

fn with_verdict(
    reason: Reason,
    function: &Function,
    header: BlockId,
    kind: Kind,
    checklist: Checklist,
) -> Reason {
    let verdict = Verdict { block: function[header].label(), label: kind.1.to_owned() };
    Reason { verdict: Some(verdict), checklist: checklist.into_checks(), ..reason }
}
