//! The IR passes: two against `opt`'s, and our own against its verifier.

use anyhow::Result;
use passlens_engine::Tool;

use super::reprint::opt;
use super::{shuffles, tests_in};
use crate::conformance::machine_pass::{builtin, run_lines};
use crate::conformance::{Case, Figure, Setting, TestFile, generated, judge_each};

const SAMPLE: usize = 100;
const ARM: &[&str] = &["CodeGen/ARM", "CodeGen/Thumb2"];

fn ours(args: &[&str], text: &str) -> Result<String, String> {
    builtin(Tool::Opt, &[&["-S"], args].concat(), text).result()
}

/// A case for each function; none if `opt` refuses the test.
pub fn same_as_opt(name: &str, machine: &[&str], pass: &str, text: &str) -> Result<Vec<Case>> {
    let args = [machine, &[pass]].concat();
    let (Ok(expected), Ok(before)) = (opt(&args, text)?, opt(machine, text)?) else {
        return Ok(vec![]);
    };
    let before: Vec<_> = functions(&before).map(instructions).collect();
    let is_left_alone: Vec<_> =
        functions(&expected).zip(before).map(|(a, b)| instructions(a) == b).collect();
    // Reading puts predecessors in an order of its own, so both results are read once more.
    let expected = opt(&[], &expected)?.unwrap_or(expected);
    let ours = match ours(&args, text) {
        Ok(ours) => opt(&[], &ours)?,
        trouble => trouble,
    };
    let mut our_functions = functions(ours.as_deref().unwrap_or(""));
    let judge = |(function, is_left_alone): (&str, bool)| {
        let name = format!("{name} @{}", function.split(['@', '(']).nth(1).unwrap_or(""));
        let case = match &ours {
            Ok(_) => Case::same_text(name, function, our_functions.next().unwrap_or("")),
            Err(why) => Case::new(name, Err(why.clone())),
        };
        case.left_alone_if(is_left_alone)
    };
    let mut cases: Vec<_> = functions(&expected).zip(is_left_alone).map(judge).collect();
    // A difference outside the functions, as in the declarations, is a miss too.
    let whole = Case::same_text(name, &expected, ours.as_deref().unwrap_or(""));
    if whole.miss.is_some() && cases.iter().all(|case| case.miss.is_none()) {
        cases.push(whole);
    }
    Ok(cases)
}

fn functions(module: &str) -> impl Iterator<Item = &str> {
    module.split("\ndefine ").skip(1).filter_map(|function| Some(function.split_once("\n}\n")?.0))
}

/// Without the numbers of attribute groups and metadata, which a change elsewhere shifts.
fn instructions(function: &str) -> Vec<&str> {
    function.lines().filter_map(|line| line.strip_prefix("  ")?.split(['!', '#']).next()).collect()
}

pub fn dce(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = [setting.tests("Transforms", "ll")?, tests_in(setting, ARM)?].concat();
    let compare = |test: &TestFile| same_as_opt(&test.name, &[], "-passes=dce", &test.text);
    let cases = judge_each(&setting.sample(tests, SAMPLE), compare)?;
    let generated = generated::judge(setting, &generated::IR, 100, compare)?;
    let figures = [
        Figure::of_pass("dce on tests", cases, 1),
        Figure::of_pass("dce on generated IR", generated, 50),
    ];
    Ok(figures.into_iter().flatten().collect())
}

pub fn interleaved_access(setting: &Setting) -> Result<Vec<Figure>> {
    let mut of_the_pass = setting.tests("Transforms", "ll")?;
    of_the_pass.retain(|test| {
        let is_for_arm = test.is_own() || test.name.contains("/ARM/");
        is_for_arm && test.text.contains("interleaved-access")
    });
    let mut tests = tests_in(setting, ARM)?;
    tests.retain(|test| test.is_current() && test.text.contains("shufflevector"));
    let mut tests = setting.sample(tests, SAMPLE / 10);
    tests.extend(shuffles::tests(setting));
    let compare = |test: &TestFile| {
        let units = [
            ["-mtriple=armv7a-none-eabi", "-mattr=+neon", "-mve-max-interleave-factor=2"],
            [
                "-mtriple=thumbv8.1m.main-none-eabi",
                "-mattr=+mve.fp",
                "-mve-max-interleave-factor=4",
            ],
        ];
        let run = |flags: &[&str; 3]| {
            let name = format!("{} {}", test.name, flags[1]);
            same_as_opt(&name, flags, "-passes=interleaved-access", &test.text)
        };
        Ok(units.iter().map(run).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    let checked = judge_each(&of_the_pass, |test| Ok(vec![run_lines(test)]))?;
    let bodies = Figure::of_pass("interleaved-access", judge_each(&tests, compare)?, 50);
    Ok([Figure::new("ARM tests of the pass that pass", checked)]
        .into_iter()
        .chain(bodies)
        .collect())
}

pub fn simplify(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.sample(setting.tests("", "ll")?, SAMPLE);
    tests.extend(shuffles::tests(setting));
    let verified = |test: &TestFile| {
        let (Ok(_), Ok(before)) = (opt(&[], &test.text)?, ours(&[], &test.text)) else {
            return Ok(vec![]);
        };
        let verdict = match ours(&["-passes=lens-simplify"], &test.text) {
            Ok(after) if after == before => return Ok(vec![]),
            Ok(after) => opt(&[], &after)?.map(drop),
            Err(why) => Err(why),
        };
        Ok(vec![Case::new(&test.name, verdict)])
    };
    Ok(vec![
        Figure::new(
            "files changed by `lens-simplify` that `opt` verifies",
            judge_each(&tests, verified)?,
        )
        .leaving_out("files that the pass leaves alone, or that `opt` refuses before it"),
        Figure::new(
            "generated programs that give the same in `lli` afterwards",
            super::programs::cases(setting)?,
        ),
    ])
}
