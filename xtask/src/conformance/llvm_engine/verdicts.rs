//! Tests get the verdict that their RUN lines give in a shell.

use anyhow::{Context, Result};
use passlens_llvm::Cancel;

use super::{engine, explore, opens, siblings_of};
use crate::conformance::lit::shell::Verdicts;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const OF_OTHER_PASSES: [&str; 5] =
    ["Transforms", "Instrumentation", "CodeGen/X86", "CodeGen/AArch64", "CodeGen/PowerPC"];

fn current_tests(setting: &Setting, folders: &[&str], sample: usize) -> Result<Vec<TestFile>> {
    let mut tests = Vec::new();
    for folder in folders {
        tests.extend([setting.tests(folder, "ll")?, setting.tests(folder, "mir")?].concat());
    }
    tests.retain(|test| test.is_current() && !test.name.contains("/Inputs/"));
    // The fixtures have a suite of their own.
    tests.retain(|test| !test.name.starts_with("fixtures/"));
    Ok(setting.sample(tests, sample))
}

/// Tests of passes and targets that the built-in engine lacks, opened as the page opens them.
pub fn of_other_passes(setting: &Setting) -> Result<Vec<Figure>> {
    let (engine, tests) = (engine()?, current_tests(setting, &OF_OTHER_PASSES, 40)?);
    let verdicts = Verdicts::of(&tests)?;
    let cases = judge_each(&tests, |test| {
        let exploration = explore(&engine, test)?;
        let status = &exploration.test.as_ref().context("no RUN line")?.status;
        let verdict = verdicts.compare(test, status);
        Ok(vec![if verdict.miss.is_some() {
            verdict
        } else {
            Case::new(&test.name, opens(&exploration))
        }])
    })?;
    Ok(vec![Figure::new("tests that open with lit's verdict", cases)])
}

/// A wide range of flags and programs.
pub fn of_codegen(setting: &Setting) -> Result<Vec<Figure>> {
    let (engine, tests) = (engine()?, current_tests(setting, &["CodeGen"], 40)?);
    let verdicts = Verdicts::of(&tests)?;
    let cases = judge_each(&tests, |test| {
        let result = engine.run_test(
            &test.name,
            &test.text,
            None,
            &siblings_of(test),
            &Cancel::default(),
        )?;
        Ok(vec![verdicts.compare(test, &result.status)])
    })?;
    Ok(vec![Figure::new("CodeGen tests with lit's verdict", cases)])
}
