//! Runs every step that `llc` takes for AArch64, with each of its selectors, and wrong edits to them.

use anyhow::Result;
use passlens_base::trace::Trace;
use passlens_engine::{Pick, Request};
use passlens_exec::{Effort, Pair, Surroundings, Verdict, check_steps};
use passlens_llvm::{Cancel, LlvmEngine, Origin};

use super::edits::{edit_some, figure};
use super::passes::{cases_of, figures};
use crate::conformance::compiled::{SOURCES, ir_of};
use crate::conformance::llvm_engine::engine;
use crate::conformance::neon::is_neon_test;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const EFFORT: Effort = Effort { runs: 24, fuel: 2000 };
const CLANG: &str = "--target=aarch64-linux-gnu -march=armv8.4-a+fp16+crypto -O2";
/// Each with its flags for `llc`.
const SELECTORS: [(&str, &str); 3] = [
    ("DAG", ""),
    ("GlobalISel", "-global-isel -global-isel-abort=2"),
    ("O0", "-O0 -global-isel=0"),
];
/// The steps of each function that get wrong edits.
const EDITED_STEPS: usize = 2;

/// Our C, LLVM's tests for AArch64, and those of its NEON tests that any target can compile.
fn tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = vec![];
    let sources = ["aarch64.c", "neon.c", "scalar.c", "loops.c"];
    for source in &sources[..if setting.takes_all() { 4 } else { 1 }] {
        for (selector, flags) in &SELECTORS[..if setting.takes_all() { 3 } else { 2 }] {
            let name = format!("{SOURCES}{source} ({selector})");
            if setting.wants(&name) {
                let ir = ir_of(&format!("{SOURCES}{source}"), CLANG)?;
                tests.push(TestFile::made(name, format!("; RUN: llc {flags} < %s\n{ir}")));
            }
        }
    }
    let is_for_aarch64 = |test: &TestFile| test.name.starts_with("fixtures/aarch64/");
    let fixtures = [setting.fixtures("mir")?, setting.fixtures("ll")?].concat();
    tests
        .extend(fixtures.into_iter().filter(|it| is_for_aarch64(it) && !it.names_a_pass_of_ours()));
    let mut theirs = setting.llvm_tests("CodeGen/ARM", "ll")?;
    let is_portable =
        |text: &str| !["llvm.arm.", " asm ", "arm_a", "target-"].iter().any(|it| text.contains(it));
    theirs.retain(|test| is_neon_test(test) && is_portable(&test.text));
    theirs.iter_mut().for_each(|test| test.text = retargeted(&test.text));
    for extension in ["ll", "mir"] {
        theirs.extend(setting.llvm_tests("CodeGen/AArch64", extension)?);
    }
    theirs.retain(TestFile::is_current);
    Ok([tests, setting.sample(theirs, 4)].concat())
}

fn retargeted(ir: &str) -> String {
    let lines = ir
        .lines()
        .filter(|line| !line.starts_with("target ") && !line.trim_start().starts_with(';'));
    lines.fold("; RUN: llc -mtriple=aarch64 < %s\n".into(), |text, line| text + line + "\n")
}

fn trace(engine: &LlvmEngine, test: &TestFile) -> Result<Trace> {
    let name = if test.name.ends_with(".mir") { "test.mir" } else { "test.ll" }.into();
    let request = Request { name, source: test.text.clone(), pick: Pick::Auto };
    let explored =
        engine.explore(&request, None, &Origin::default(), &|_| None, &Cancel::default())?;
    Ok(explored.exploration.trace)
}

/// A step that a few short runs say nothing of gets the usual effort.
fn judge(test: &str, trace: &Trace) -> Vec<Case> {
    let (surroundings, mut cases) = (Surroundings::of(trace), vec![]);
    for function in &trace.functions {
        for checked in check_steps(&surroundings, trace, function, EFFORT) {
            let step = &function.steps[checked.step];
            let verdict = match checked.verdict {
                verdict @ (Verdict::NoDifference { .. } | Verdict::Differs(_)) => verdict,
                _ => {
                    let pair = Pair::of_step(&surroundings, trace, function, step);
                    Verdict::of(&surroundings, pair, Effort::default())
                }
            };
            let sides = [step.before, step.after].map(|id| &trace.snapshots[id]);
            cases.extend(cases_of(
                format!("{test} @{} {}", function.name, step.pass.id),
                verdict,
                false,
                sides,
            ));
        }
    }
    cases
}

pub fn steps(setting: &Setting) -> Result<Vec<Figure>> {
    let engine = engine()?;
    let cases = judge_each(&tests(setting)?, |test| Ok(judge(&test.name, &trace(&engine, test)?)))?;
    Ok(figures("AArch64", cases).map(|figure| figure.of_at_least(300)).into())
}

pub fn edits(setting: &Setting) -> Result<Vec<Figure>> {
    let engine = engine()?;
    let edit = |test: &TestFile| Ok(edit_some(&test.name, &trace(&engine, test)?, EDITED_STEPS));
    Ok(vec![figure(judge_each(&tests(setting)?, edit)?).of_at_least(50)])
}
