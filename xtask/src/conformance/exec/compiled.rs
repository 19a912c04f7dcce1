//! Runs IR against what `llc` and the built-in pipeline make of it.
//!
//! This checks the semantics of intrinsics against those of machine instructions, and back.

use anyhow::Result;
use passlens_base::trace::Snapshot;
use passlens_engine::{Invocation, Tool, run_tool};
use passlens_exec::{Effort, Pair, Stage, Surroundings, Verdict};
use passlens_ir as ir;

use super::passes::{cases_of, figures, is_quick, judge};
use crate::conformance::lanai::{self, without_fall_through};
use crate::conformance::machine_pass::{input_of, llc_commands};
use crate::conformance::neon::is_neon_test;
use crate::conformance::{Case, Figure, Setting, TestFile, generated, judge_each};

const EFFORT: Effort = Effort { runs: 100, fuel: 4000 };
/// The passes before which Lanai's code is taken: as selected, and as allocated and combined.
const LANAI_STAGES: [&str; 2] = ["peephole-opt", "block-placement"];

pub fn lanai(setting: &Setting) -> Result<Vec<Figure>> {
    // `peephole-opt` has a fault of its own, which other suites show.
    let flags = ["-mtriple=lanai".to_owned(), "-disable-peephole".to_owned()];
    let judge = |test: &TestFile| {
        let stages = LANAI_STAGES.iter().map(|pass| against_llc(test, pass, &flags, &flags[..1]));
        let mut cases: Vec<_> = stages.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        // Both stages compare the same IR before selection.
        cases.sort_by(|a, b| a.name.cmp(&b.name));
        cases.dedup_by(|a, b| a.name == b.name);
        Ok(cases)
    };
    let tests = judge_each(&lanai::lanai_tests(setting)?, judge)?;
    let functions = generated::judge(setting, &generated::IR, 100, judge)?;
    Ok([figures("Lanai's tests", tests), figures("generated IR", functions)]
        .into_iter()
        .flatten()
        .collect())
}

fn arm_tests(setting: &Setting, is_wanted: impl Fn(&TestFile) -> bool) -> Result<Vec<TestFile>> {
    let mut tests = [setting.ir("CodeGen/ARM")?, setting.ir("CodeGen/Thumb2")?].concat();
    tests.retain(|test| test.is_current() && is_wanted(test));
    Ok(setting.sample(tests, 30))
}

pub fn intrinsics(setting: &Setting) -> Result<Vec<Figure>> {
    let judge = |test: &TestFile| {
        let Some(call) = llc_commands(test).into_iter().next() else { return Ok(vec![]) };
        let flags = call.machine_flags();
        against_llc(test, "early-tailduplication", &flags, &flags)
    };
    let mut all = vec![];
    for (name, prefix) in [("NEON", "@llvm.arm.neon."), ("MVE", "@llvm.arm.mve.")] {
        let tests = arm_tests(setting, |test| test.text.contains(prefix))?;
        all.extend(figures(name, judge_each(&tests, judge)?));
    }
    Ok(all)
}

pub fn pipeline(setting: &Setting) -> Result<Vec<Figure>> {
    let cases = judge_each(
        &arm_tests(setting, |test| is_neon_test(test) && is_quick(setting, test))?,
        |test| {
            let Some(call) = llc_commands(test).into_iter().next() else { return Ok(vec![]) };
            Ok(judge(&test.name, &run_tool(&call, &test.text, true).trace, EFFORT))
        },
    )?;
    Ok(figures("the built-in pipeline", cases).into())
}

/// Compares each function with the IR that `llc` selects from, and that with the input of `pass`.
fn against_llc(
    test: &TestFile,
    pass: &str,
    flags: &[String],
    target: &[String],
) -> Result<Vec<Case>> {
    let Some(mir) = input_of(pass, flags, &test.text)? else { return Ok(vec![]) };
    let reading = Invocation::new(Tool::Llc, &[target, &["-run-pass=none".into()]].concat());
    let trace = run_tool(&reading, &without_fall_through(&mir), true).trace;
    let [source, lowered] =
        [&*test.text, trace.module.as_deref().unwrap_or("")].map(|text| ir::read(text).0);
    let (surroundings, mut cases) = (Surroundings::of(&trace), vec![]);
    // The source may name types that nothing in the lowered module needs.
    let of_source = Surroundings::new(trace.triple.as_deref(), &test.text);
    for function in &trace.functions {
        let snapshot = |module| Some(ir::snapshot(module, module.function(&function.name)?));
        let (Some(source), Some(lowered)) = (snapshot(&source), snapshot(&lowered)) else {
            continue;
        };
        let code = Stage::of(&trace, function, function.initial);
        let stage = |snapshot| Stage { snapshot, storage: None, ..code };
        let mut compare = |what, surroundings: &Surroundings, before: &Snapshot, after: Stage| {
            let first = Stage { snapshot: before, storage: None, ..code };
            let pair = Pair::new(surroundings, &first, &after).map(Pair::across_any_pass);
            let verdict = Verdict::of(surroundings, pair, EFFORT);
            let name = format!("{} @{} {what}", test.name, function.name);
            cases.extend(cases_of(name, verdict, false, [before, after.snapshot]));
        };
        if body(&source) != body(&lowered) {
            compare("before selection".into(), &of_source, &source, stage(&lowered));
        }
        compare(format!("before {pass}"), &surroundings, &lowered, code);
    }
    Ok(cases)
}

fn body(snapshot: &Snapshot) -> Option<&str> {
    Some(snapshot.text.split_once("{\n")?.1)
}
