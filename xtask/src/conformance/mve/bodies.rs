//! Each pass on the input that `llc -stop-before` gives it, against llc's result.

use anyhow::Result;
use passlens_engine::Invocation;

use super::{LOOP_PASS, OPTIONS, PASSES, trace, verdicts};
use crate::conformance::machine_pass::{compare, input_of, llc_commands};
use crate::conformance::{Case, Figure, Setting, TestFile, compiled, judge_each};

/// Flags of a RUN line that say where the compilation starts, stops and goes.
const NOT_FOR_US: [&str; 8] = [
    "o",
    "filetype",
    "stop-before",
    "stop-after",
    "run-pass",
    "verify-machineinstrs",
    "debug-only",
    "debug-pass",
];
const SAMPLE: usize = 30;
/// Keeps the sample quick: llc needs seconds for the largest tests.
const SAMPLE_BYTES: usize = 30_000;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests =
        [llvm_tests(setting)?, compiled::below("CodeGen/Thumb2/LowOverheadLoops", setting)?]
            .concat();
    let mut figures = vec![];
    for pass in PASSES {
        let cases = each_input(&tests, pass, |test, flags, mir| compare(test, pass, flags, mir))?;
        figures.extend(Figure::of_pass(pass, cases, 20));
    }
    let cases = each_input(&tests, LOOP_PASS, |test, flags, mir| {
        Ok(verdicts::judge(test, &trace(LOOP_PASS, flags, mir)))
    })?;
    figures.push(verdicts::figure(cases));
    Ok(figures)
}

fn llvm_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = setting.llvm_tests("CodeGen/Thumb2", "ll")?;
    if !setting.takes_all() {
        let has_masks_or_loops =
            |test: &TestFile| ["vpst", "letp", "le lr"].iter().any(|it| test.text.contains(it));
        tests.retain(|test| test.text.len() < SAMPLE_BYTES && has_masks_or_loops(test));
    }
    Ok(setting.sample(tests, SAMPLE))
}

/// Takes the last `llc` command of each test, which tends to have the most features.
fn each_input(
    tests: &[TestFile],
    pass: &str,
    judge: impl Fn(&str, &[String], &str) -> Result<Vec<Case>> + Sync,
) -> Result<Vec<Case>> {
    judge_each(tests, |test| {
        let Some(command) = llc_commands(test).pop() else { return Ok(vec![]) };
        let Some(mir) = input_of(pass, &compile_flags(&command), &test.text)? else {
            return Ok(vec![]);
        };
        judge(&test.name, &pass_flags(&command), &mir)
    })
}

fn compile_flags(command: &Invocation) -> Vec<String> {
    spell(command, |name| !NOT_FOR_US.contains(&name))
}

fn pass_flags(command: &Invocation) -> Vec<String> {
    let is_option =
        |name: &str| OPTIONS.iter().any(|option| option[1..].split('=').next() == Some(name));
    let options = spell(command, |name| is_option(name) || name == "frame-pointer");
    [command.machine_flags(), options].concat()
}

fn spell(command: &Invocation, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let spell = |(name, value): &(String, Option<String>)| match value {
        Some(value) => format!("-{name}={value}"),
        None => format!("-{name}"),
    };
    command.flags.iter().filter(|(name, _)| wanted(name)).map(spell).collect()
}
