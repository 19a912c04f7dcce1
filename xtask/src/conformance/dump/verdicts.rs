//! What is inferred from dumps after passes alone, against a log that has both sides in full.

use std::collections::HashSet;

use anyhow::Result;
use passlens_base::trace::{Gap, Step, Trace};
use passlens_log::read_log;
use passlens_view::{Counts, Diff, DiffOptions};

use super::styles::style;
use super::{TESTS_IN_A_SAMPLE, TESTS_IN_FULL, pick_tests};
use crate::conformance::{Case, Figure, Setting, judge_each};
use crate::oracle::tool;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let opt = tool("opt")?;
    let wanted = if setting.full { TESTS_IN_FULL } else { TESTS_IN_A_SAMPLE * 2 };
    let [own, llvms] = pick_tests(setting)?;
    let tests: Vec<_> = own.into_iter().take(2).chain(llvms.into_iter().take(wanted)).collect();
    let cases = judge_each(&tests, |test| {
        let complete = style("opt", "-print-before-all -print-after-all -print-loop-func-scope");
        let logs = complete.log(&opt, test)?.zip(style("opt", "-print-after-all").log(&opt, test)?);
        let Some((complete, partial)) = logs else { return Ok(vec![]) };
        Ok(compare(
            &test.name,
            &read_log(complete.as_bytes()).trace,
            &read_log(partial.as_bytes()).trace,
        ))
    })?;
    let (left_alone, changed) = cases.into_iter().partition(|case| case.is_left_alone);
    Ok(vec![
        Figure::new(
            "changes that `-print-after-all` alone shows as they were, or as unknown",
            changed,
        )
        .leaving_out("each function's first step, and steps that change nothing"),
        Figure::new("steps without a change that it shows without one", left_alone),
    ])
}

fn compare(test: &str, complete: &Trace, partial: &Trace) -> Vec<Case> {
    let mut cases = vec![];
    for (known, inferred) in complete.functions.iter().zip(&partial.functions) {
        // Nothing shows what the first pass was given.
        for (truth, step) in known.steps.iter().zip(&inferred.steps).skip(1) {
            let verdict = judge(complete, truth, partial, step);
            let name = format!("{test} {} {}", known.name, truth.pass.id);
            cases.push(Case::new(name, verdict).left_alone_if(!truth.changed()));
        }
    }
    cases
}

fn judge(complete: &Trace, truth: &Step, partial: &Trace, step: &Step) -> Result<(), String> {
    let is_unknown = step.gap() == Some(Gap::Input);
    let agrees = truth.changed() == step.changed()
        || !step.changed() && (is_unknown || only_renumbers(complete, truth));
    if truth.pass != step.pass || !agrees {
        return Err(format!("changed is {}", truth.changed()));
    }
    let input: HashSet<_> = instructions(&complete.snapshots[truth.before].text).collect();
    let mut shown = instructions(&partial.snapshots[step.before].text);
    match shown.find(|line| step.changed() && !input.contains(line)) {
        Some(stale) => Err(format!("its diff starts from `{stale}`, which the pass was not given")),
        None => Ok(()),
    }
}

/// Without metadata and attribute groups, which each dump numbers afresh.
fn instructions(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.strip_prefix("  ")?.split(['!', '#']).next())
}

fn only_renumbers(trace: &Trace, step: &Step) -> bool {
    let (before, after) = (&trace.snapshots[step.before], &trace.snapshots[step.after]);
    let counts = Diff::new(before, after, DiffOptions::default()).counts();
    counts == Counts { renumbered: counts.renumbered, ..Counts::default() }
}
