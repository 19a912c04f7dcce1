//! Two miscompiles of LLVM's are caught, and the release that mends one raises no alarm.

use anyhow::{Context, Result};
use passlens_base::trace::Trace;
use passlens_engine::{Invocation, Tool, run_tool};
use passlens_exec::{Counterexample, Effort, Pair, Stage, Surroundings, Verdict, check_steps};

use crate::conformance::{Case, Figure, Setting, TestFile};
use crate::oracle;

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let case = |name: &str| TestFile::own(&format!("testdata/cases/{name}.mir")).map(|it| it.text);
    let before = case("mve-inactive-lanes.llvm19-before")?;
    let of_19 = case("mve-inactive-lanes.llvm19-after")?;
    let of_22 = low_overhead_loops(&before)?;

    let swapped = expect(after_peephole(&case("lanai-swapped-sub")?)?, |found| {
        found.input.arguments[..2] == ["1", "2"] && found.difference.before == "10"
    });
    let lanes = expect(between(&before, &of_19), |found| {
        found.difference.subject.starts_with("lanes 1, 2, 3 of the result")
    });
    let mended = match between(&before, &of_22) {
        Verdict::NoDifference { runs: 1.., .. } => Ok(()),
        other => Err(format!("{other:?}")),
    };
    let cases = vec![
        Case::new("Lanai's swapped subtraction", swapped),
        Case::new("LLVM 19's inactive lanes", lanes),
        Case::new("LLVM 22's inactive lanes", mended),
    ];
    Ok(vec![Figure::new("known miscompiles get the known verdict", cases)])
}

fn expect(verdict: Verdict, is_known: impl Fn(&Counterexample) -> bool) -> Result<(), String> {
    match verdict {
        Verdict::Differs(found) if is_known(&found) => Ok(()),
        other => Err(format!("{other:?}")),
    }
}

fn trace(args: &[&str], mir: &str) -> Trace {
    run_tool(&Invocation::new(Tool::Llc, args), mir, true).trace
}

fn after_peephole(mir: &str) -> Result<Verdict> {
    let trace = trace(&["-mtriple=lanai", "-run-pass=peephole-opt"], mir);
    let surroundings = Surroundings::of(&trace);
    let mut steps = check_steps(&surroundings, &trace, &trace.functions[0], Effort::default());
    Ok(steps.next().context("the pass changed nothing")?.verdict)
}

fn low_overhead_loops(old_mir: &str) -> Result<String> {
    let args = ["-x=mir", "-run-pass=arm-low-overhead-loops", "-o", "-"];
    let answer = oracle::tool("llc")?.run(&args, &passlens_engine::upgrade_code(old_mir))?;
    answer.ok().context("llc refuses the upgraded file")
}

fn between(before: &str, after: &str) -> Verdict {
    let traces = [before, after].map(|mir| trace(&["-run-pass=none"], mir));
    let [before, after] =
        traces.each_ref().map(|it| Stage::of(it, &it.functions[0], it.functions[0].initial));
    let surroundings = Surroundings::of(&traces[0]);
    Verdict::of(&surroundings, Pair::new(&surroundings, &before, &after), Effort::default())
}
