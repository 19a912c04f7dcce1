//! Each pass on the input that `llc -stop-before` gives it, against llc's result.

use anyhow::Result;
use passlens_engine::Invocation;

use super::{LOOP_PASS, OPTIONS, PASSES, compile, trace, verdicts};
use crate::conformance::machine_pass::{compare, input_of, llc_commands};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const KERNELS: &str = include_str!("kernels.c");
/// Only `--full` takes more than the first.
const KERNEL_FLAGS: [&[&str]; 5] =
    [&["-O2"], &["-O1"], &["-Os"], &["-O3", "-ffast-math"], &["-O2", "-g"]];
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
    let tests = [llvm_tests(setting)?, kernels(setting)?].concat();
    let mut figures = vec![];
    for pass in PASSES {
        let cases = each_input(&tests, pass, |test, flags, mir| compare(test, pass, flags, mir))?;
        let what = format!("bodies after {pass} equal llc's");
        figures.push(Figure::new(what, cases).at_least_percent(99.5).of_at_least(100));
    }
    let cases = each_input(&tests, LOOP_PASS, |test, flags, mir| {
        Ok(verdicts::judge(test, &trace(LOOP_PASS, flags, mir)))
    })?;
    figures.push(Figure::new("functions whose loops all have a verdict", cases).of_at_least(40));
    Ok(figures)
}

fn llvm_tests(setting: &Setting) -> Result<Vec<TestFile>> {
    let mut tests = setting.tests("CodeGen/Thumb2", "ll")?;
    if !setting.full && setting.only.is_none() {
        let has_masks_or_loops =
            |test: &TestFile| ["vpst", "letp", "le lr"].iter().any(|it| test.text.contains(it));
        tests.retain(|test| test.text.len() < SAMPLE_BYTES && has_masks_or_loops(test));
    }
    Ok(setting.sample(tests, SAMPLE))
}

fn kernels(setting: &Setting) -> Result<Vec<TestFile>> {
    let count = if setting.full || setting.only.is_some() { KERNEL_FLAGS.len() } else { 1 };
    let named = KERNEL_FLAGS[..count].iter().map(|it| (format!("kernels.c{}", it.concat()), it));
    let as_test = |(name, flags): (String, &&[&str])| {
        let text = format!("; RUN: llc %s\n{}", compile(KERNELS, flags)?);
        Ok(TestFile { path: name.clone().into(), name, release: None, text })
    };
    named.filter(|(name, _)| setting.wants(name)).map(as_test).collect()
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
