//! The IR passes: two against `opt`'s, and our own against its verifier.

use anyhow::Result;
use passlens_engine::Tool;

use super::reprint::{normalises_to, opt};
use super::{shuffles, tests_in};
use crate::conformance::machine_pass::{builtin, run_lines};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const SAMPLE: usize = 100;
const ARM: &[&str] = &["CodeGen/ARM", "CodeGen/Thumb2"];

fn ours(args: &[&str], text: &str) -> Result<String, String> {
    builtin(Tool::Opt, &[&["-S"], args].concat(), text).result()
}

/// No case if `opt` refuses the test.
fn same_as_opt(name: &str, args: &[&str], text: &str) -> Result<Vec<Case>> {
    let Ok(expected) = opt(args, text)? else { return Ok(vec![]) };
    // Reading puts predecessors in an order of its own, so both results are read once more.
    let expected = opt(&[], &expected)?.unwrap_or(expected);
    Ok(vec![normalises_to(name, &expected, ours(args, text))?])
}

pub fn dce(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.sample(tests_in(setting, ARM)?, SAMPLE);
    let cases = judge_each(&tests, |test| same_as_opt(&test.name, &["-passes=dce"], &test.text))?;
    Ok(vec![Figure::new("ARM and Thumb2 files on which `dce` equals `opt`'s", cases)])
}

pub fn interleaved_access(setting: &Setting) -> Result<Vec<Figure>> {
    let own = setting.tests("Transforms/InterleavedAccess/ARM", "ll")?;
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
            let args = [&flags[..], &["-passes=interleaved-access"]].concat();
            same_as_opt(&format!("{} {}", test.name, flags[1]), &args, &test.text)
        };
        Ok(units.iter().map(run).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    };
    Ok(vec![
        Figure::new(
            "InterleavedAccess/ARM tests that pass",
            judge_each(&own, |test| Ok(vec![run_lines(test)]))?,
        ),
        Figure::new(
            "files on which `interleaved-access` equals `opt`'s",
            judge_each(&tests, compare)?,
        ),
    ])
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
        ),
        Figure::new(
            "generated programs that give the same in `lli` afterwards",
            super::programs::cases(setting)?,
        ),
    ])
}
