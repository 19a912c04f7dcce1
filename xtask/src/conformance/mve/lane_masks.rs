//! `mve-tail-predication`: its tests, and its results against `opt`'s.

use anyhow::Result;
use passlens_engine::{Invocation, Tool};
use passlens_lit::Script;

use super::mask_languages::{C_LOOPS, IR_LOOPS};
use crate::conformance::compiled::{CORTEX_M55, ir_of_text};
use crate::conformance::ir::same_as_opt;
use crate::conformance::machine_pass::{input_of, run_lines};
use crate::conformance::{Case, Figure, Setting, TestFile, generated, judge_each};

const PASS: &str = "mve-tail-predication";
const MASK: &str = "@llvm.get.active.lane.mask";
const SAMPLE: usize = 30;
const MACHINE: [&str; 2] = ["-mtriple=thumbv8.1m.main-none-eabihf", "-mattr=+mve.fp"];
const MODES: [&str; 5] = [
    "enabled",
    "force-enabled",
    "enabled-no-reductions",
    "force-enabled-no-reductions",
    "disabled",
];
const BUILDS: [&str; 4] = ["-O2", "-O3 -ffast-math", "-Os -ffast-math", "-O2 -g"];

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.ir("CodeGen/Thumb2")?;
    tests.retain(|test| test.is_current() && test.text.contains(MASK));
    let (of_pass, others): (Vec<_>, Vec<_>) =
        tests.into_iter().partition(|it| !commands(it, Tool::Opt).is_empty());
    let passing = judge_each(&of_pass, |test| Ok(vec![run_lines(test)]))?;
    let mut real = judge_each(&of_pass, |test| {
        let flags = machine_flags(commands(test, Tool::Opt).first());
        // Without the CHECK lines of an older release, the output is spelled as LLVM 22's.
        let code = test.text.lines().filter(|line| !line.trim_start().starts_with(';'));
        compare(&test.name, &flags, &code.flat_map(|line| [line, "\n"]).collect::<String>())
    })?;
    real.extend(judge_each(&setting.sample(others, SAMPLE), |test| {
        compare_in_pipeline(
            &test.name,
            &machine_flags(commands(test, Tool::Llc).first()),
            &test.text,
        )
    })?);

    let sources = generated::from_grammar(setting, "vector-loops", C_LOOPS, 100);
    let compiled = judge_each(&sources, |source| {
        let ir = ir_of_text(
            &source.text,
            &format!("{CORTEX_M55} {}", BUILDS[number_of(source) % BUILDS.len()]),
        )?;
        compare_in_pipeline(&source.name, &[], &ir)
    })?;
    let written =
        judge_each(&generated::from_grammar(setting, "lane-masks", IR_LOOPS, 500), |file| {
            // Every other file takes the default mode.
            let mode =
                MODES[if number_of(file) % 2 == 1 { number_of(file) / 2 % MODES.len() } else { 0 }];
            let flags = [MACHINE[0].into(), MACHINE[1].into(), format!("-tail-predication={mode}")];
            let mut cases = compare(&file.name, &flags, &file.text)?;
            // A refusal of one function ends the run for the whole file.
            if cases.iter().all(|case| case.miss.is_some()) {
                let alone = |function| compare(&file.name, &flags, &format!("\n{function}"));
                cases = file
                    .text
                    .split_inclusive("\n}\n")
                    .map(alone)
                    .collect::<Result<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .collect();
            }
            Ok(if cases.is_empty() {
                vec![Case::new(&file.name, Err("opt fails on it".into()))]
            } else {
                cases
            })
        })?;

    let mut figures = vec![Figure::new(format!("tests of {PASS} pass"), passing).of_at_least(15)];
    figures.extend(Figure::of_pass("lane masks in tests", real, 10));
    figures.extend(Figure::of_pass("lane masks in generated C", compiled, 30));
    let [changed, declined] = Figure::of_pass("lane masks in generated IR", written, 100);
    figures.extend([changed, declined.of_at_least(50)]);
    Ok(figures)
}

fn number_of(generated: &TestFile) -> usize {
    generated.name.rsplit('/').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// For `opt`, only the commands that run the pass.
fn commands(test: &TestFile, tool: Tool) -> Vec<Invocation> {
    let script = Script::parse(&test.name, &test.text);
    let calls = script.runs.iter().flat_map(|run| run.commands()).filter_map(Invocation::of);
    calls.filter(|call| call.tool == tool && (tool == Tool::Llc || call.has(PASS))).collect()
}

fn machine_flags(call: Option<&Invocation>) -> Vec<String> {
    let flags = call.into_iter().flat_map(|call| &call.flags);
    let wanted = flags
        .filter(|(name, _)| ["mtriple", "mcpu", "mattr", "tail-predication"].contains(&&**name));
    wanted.filter_map(|(name, value)| Some(format!("-{name}={}", value.as_ref()?))).collect()
}

/// On the IR that `llc` gives the pass.
fn compare_in_pipeline(name: &str, flags: &[String], ir: &str) -> Result<Vec<Case>> {
    let Some(mir) = input_of(PASS, flags, ir)? else { return Ok(vec![]) };
    let lines = mir.lines().skip(1).map_while(|line| line.strip_prefix("  "));
    compare(name, flags, &lines.flat_map(|line| [line, "\n"]).collect::<String>())
}

/// A case for each function that has a mask.
fn compare(name: &str, flags: &[String], ir: &str) -> Result<Vec<Case>> {
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let mut cases = same_as_opt(name, &flags, &format!("-{PASS}"), ir)?;
    let bodies = ir.split("\ndefine ").filter_map(|rest| rest.split_once("\n}"));
    let maskless = bodies.filter(|(body, _)| !body.contains(MASK));
    let maskless: Vec<_> = maskless.filter_map(|(body, _)| body.split(['@', '(']).nth(1)).collect();
    cases
        .retain(|case| !maskless.iter().any(|function| case.name == format!("{name} @{function}")));
    Ok(cases)
}
