//! Checks that no hardware loop goes without a verdict, and no deletion without a reason.

use std::collections::BTreeSet;

use passlens_base::trace::{Outcome, RuleStatus, Snapshot, Snapshots, Step, Trace};

use crate::conformance::{Case, Figure};

const PSEUDOS: [&str; 4] = ["t2DoLoopStart", "t2WhileLoopStart", "t2LoopDec", "t2LoopEnd"];

pub fn figure(cases: Vec<Case>) -> Figure {
    Figure::new("functions whose loops all have a verdict", cases)
        .of_at_least(40)
        .leaving_out("functions without a hardware loop")
}

/// One case for each function that has a hardware-loop pseudo.
pub fn judge(name: &str, trace: &Trace) -> Vec<Case> {
    let steps = trace.functions.iter().filter_map(|it| Some((&it.name, it.steps.first()?)));
    let with_loops =
        steps.filter(|(_, step)| pseudos(&trace.snapshots[step.before]).next().is_some());
    let judge = |(function, step)| {
        let result = has_verdicts(step, &trace.snapshots)
            .and_then(|()| explains_deletions(step, &trace.snapshots))
            .and_then(|()| gives_remedies(step));
        Case::new(format!("{name} @{function}"), result)
    };
    with_loops.map(judge).collect()
}

fn instructions(snapshot: &Snapshot) -> impl Iterator<Item = (passlens_base::trace::InstId, &str)> {
    let lines = snapshot.instructions.iter().zip(snapshot.text.lines());
    lines.filter_map(|(id, line)| Some(((*id)?, line.trim())))
}

fn pseudos(snapshot: &Snapshot) -> impl Iterator<Item = (passlens_base::trace::InstId, &str)> {
    instructions(snapshot).filter(|(_, line)| PSEUDOS.iter().any(|name| line.contains(name)))
}

fn has_verdicts(step: &Step, snapshots: &Snapshots) -> Result<(), String> {
    let verdicts = step.reasons.iter().filter(|reason| reason.verdict.is_some());
    let judged: BTreeSet<_> = verdicts.flat_map(|reason| &reason.about).collect();
    let mut ends = pseudos(&snapshots[step.before]).filter(|(_, line)| line.contains("t2LoopEnd"));
    ends.find(|(id, _)| !judged.contains(id))
        .map_or(Ok(()), |(_, line)| Err(format!("no verdict is about `{line}`")))
}

fn explains_deletions(step: &Step, snapshots: &Snapshots) -> Result<(), String> {
    let kept = instructions(&snapshots[step.after]).map(|(id, _)| id);
    let explained = step.reasons.iter().flat_map(|reason| reason.about.iter().copied());
    let accounted: BTreeSet<_> = kept.chain(explained).collect();
    instructions(&snapshots[step.before])
        .find(|(id, _)| !accounted.contains(id))
        .map_or(Ok(()), |(_, line)| Err(format!("no reason is about the deleted `{line}`")))
}

fn gives_remedies(step: &Step) -> Result<(), String> {
    let declines = step.reasons.iter().filter(|it| it.outcome == Outcome::Declined);
    for reason in declines.filter(|reason| reason.verdict.is_some()) {
        let mut failed = reason.checklist.iter().filter(|it| it.status == RuleStatus::Failed);
        let Some(first) = failed.next() else {
            return Err(format!("no rule fails in “{}”", reason.message));
        };
        let mut failed = std::iter::once(first).chain(failed);
        if let Some(check) = failed.find(|it| it.remedy.is_none() || it.about.is_empty()) {
            return Err(format!("{} lacks a remedy or an instruction to blame", check.rule));
        }
    }
    Ok(())
}
