//! `postrapseudos` and `arm-pseudo`, against llc.

mod generated;

use anyhow::Result;

use super::machine_pass::{compare, input_of, llc_commands};
use super::{Figure, Setting, Suite, TestFile, judge_each};

pub const SUITES: &[Suite] = &[
    Suite { name: "neon-postrapseudos", run: |setting| on_tests(setting, "postrapseudos") },
    Suite { name: "neon-arm-pseudo", run: |setting| on_tests(setting, "arm-pseudo") },
    Suite { name: "neon-generated", run: generated::run },
];

/// A test that has vectors, or that asks for NEON, and is not one of MVE's.
pub fn is_neon_test(test: &TestFile) -> bool {
    let has = |text| test.text.contains(text);
    (has("neon") || has(" x i8>") || has(" x i32>") || has(" x float>")) && !has("+mve")
}

fn on_tests(setting: &Setting, pass: &str) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("CodeGen/ARM", "ll")?;
    tests.extend(setting.tests("CodeGen/Thumb2", "ll")?);
    tests.retain(TestFile::is_current);
    let (neon, others) = tests.into_iter().partition(is_neon_test);
    let mut neon = setting.sample(neon, 24);
    let acceptance = setting.companion("acceptance/neon-find-edges.ll").ok();
    neon.extend(
        acceptance
            .filter(|test| setting.wants(&test.name))
            .map(|test| TestFile { text: passlens_engine::upgrade_code(&test.text), ..test }),
    );

    let judge = |test: &TestFile| {
        let Some(call) = llc_commands(test).into_iter().next() else { return Ok(vec![]) };
        let flags = call.machine_flags();
        let input = input_of(pass, &flags, &test.text)?;
        input.map_or(Ok(vec![]), |mir| compare(&test.name, pass, &flags, &mir))
    };
    let others = judge_each(&setting.sample(others, 12), judge)?;
    Ok(vec![
        Figure::new("bodies from NEON tests", judge_each(&neon, judge)?).at_least_percent(99.5),
        // These have the few scalar pseudos that are refused by name.
        Figure::new("bodies from other tests", others).at_least_percent(97.0),
    ])
}
