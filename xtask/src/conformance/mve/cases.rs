//! The acceptance tests, and the C files whose verdicts are known.

use anyhow::{Context, Result};
use passlens_base::trace::{InstId, Reason, RuleStatus, Step, Trace};
use passlens_engine::explore;

use super::run_lines::request;
use super::{LOOP_PASS, trace};
use crate::conformance::compiled::{CORTEX_M55, ir_of};
use crate::conformance::machine_pass::{input_of, run_lines};
use crate::conformance::{Acceptance, Case, Figure, Setting, TestFile};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let why_not = trace_of_c("testdata/cases/mve-why-not.c")?;
    let lanes = trace_of_c("testdata/cases/mve-inactive-lanes.c")?;
    let verdicts = vec![
        Case::new("sum", is_tail_predicated(&why_not, "sum")),
        Case::new("biased_sum", blames(&why_not, "biased_sum", "mve.tail.reduction", "MVE_VADDV")),
        Case::new("swap_pairs", blames(&why_not, "swap_pairs", "mve.tail.lane-wise", "MVE_VREV64")),
        Case::new("last_chunk", is_tail_predicated(&lanes, "last_chunk")),
        Case::new("last_chunk's copy", copies_inactive_lanes(&lanes, "last_chunk")),
    ];
    let (written, pasted) =
        (setting.acceptance(Acceptance::MVE)?, setting.acceptance(Acceptance::PASTED_MVE)?);
    let old = written.iter().zip(&pasted).flat_map(|(test, pasted)| acceptance(test, pasted));
    Ok(vec![
        Figure::new("acceptance tests, as written and as pasted", old.collect()),
        Figure::new("C loops get the known verdict and blame", verdicts),
    ])
}

fn acceptance(test: &TestFile, pasted: &TestFile) -> [Case; 4] {
    let (written, copy) = (explore(&request(test)), explore(&request(pasted)));
    let diff = |trace: &Trace| {
        let steps = trace.functions.iter().flat_map(|function| &function.steps);
        let sides = steps.flat_map(|step| [step.before, step.after]);
        sides.map(|id| trace.snapshots[id].text.as_str()).collect::<String>()
    };
    let has_message = require(!copy.diagnostics.is_empty(), "nothing is said of the second half");
    let function = written.trace.functions.first().map_or("", |function| &function.name);
    [
        run_lines(test),
        Case::new(format!("{}: verdict", test.name), is_tail_predicated(&written.trace, function)),
        Case::same_text(&pasted.name, &diff(&written.trace), &diff(&copy.trace)),
        Case::new(format!("{}: message", pasted.name), has_message),
    ]
}

fn trace_of_c(name: &str) -> Result<Trace> {
    let ir = ir_of(name, &format!("{CORTEX_M55} -O2"))?;
    let mir = input_of(LOOP_PASS, &[], &ir)?.with_context(|| format!("llc fails on {name}"))?;
    Ok(trace(LOOP_PASS, &[], &mir))
}

fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn step<'a>(trace: &'a Trace, function: &str) -> Result<&'a Step, String> {
    let found = trace.functions.iter().find(|it| it.name == function);
    found.and_then(|it| it.steps.first()).ok_or_else(|| "the pass did not run".into())
}

fn verdict(step: &Step) -> Result<&Reason, String> {
    step.reasons.iter().find(|it| it.verdict.is_some()).ok_or_else(|| "no verdict".into())
}

/// The text of an instruction, before the step or else after it.
fn line<'a>(trace: &'a Trace, step: &Step, id: InstId) -> &'a str {
    let mut lines = [step.before, step.after].into_iter().flat_map(|side| {
        let snapshot = &trace.snapshots[side];
        snapshot.instructions.iter().zip(snapshot.text.lines())
    });
    lines.find(|(it, _)| **it == Some(id)).map_or("", |(_, line)| line)
}

fn is_tail_predicated(trace: &Trace, function: &str) -> Result<(), String> {
    let reason = verdict(step(trace, function)?)?;
    require(reason.rule == "mve.loop.tail-predicated", &reason.message)
}

fn blames(trace: &Trace, function: &str, rule: &str, opcode: &str) -> Result<(), String> {
    let step = step(trace, function)?;
    let failed = verdict(step)?.checklist.iter().filter(|it| it.status == RuleStatus::Failed);
    let blamed: Vec<_> =
        failed.map(|it| (it.rule.as_str(), line(trace, step, it.about[0]))).collect();
    let is_right =
        matches!(blamed[..], [(failed, line)] if failed == rule && line.contains(opcode));
    require(is_right, format!("blames {blamed:?}"))
}

fn copies_inactive_lanes(trace: &Trace, function: &str) -> Result<(), String> {
    let step = step(trace, function)?;
    let reason = step.reasons.iter().find(|it| it.rule == "mve.copy.all-lanes");
    let reason = reason.ok_or("no copy is split")?;
    let moves = reason.about.iter().filter(|&&id| line(trace, step, id).contains("VMOVD"));
    require(moves.count() == 2 && reason.message.contains("inactive lanes"), &reason.message)
}
