//! `postrapseudos` and `arm-pseudo`, against llc.

mod generated;

use anyhow::Result;

use super::machine_pass::{compare, input_of, llc_commands};
use super::{Acceptance, Figure, Setting, Suite, TestFile, judge_each};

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
    let mut tests = [setting.ir("CodeGen/ARM")?, setting.ir("CodeGen/Thumb2")?].concat();
    tests.retain(TestFile::is_current);
    let (own, llvms): (Vec<_>, Vec<_>) = tests.into_iter().partition(TestFile::is_own);
    let (neon, others) = llvms.into_iter().partition(is_neon_test);
    let mut old = setting.acceptance(Acceptance::NEON)?;
    old.retain(|test| setting.wants(&test.name));
    old.iter_mut().for_each(|test| test.text = passlens_engine::upgrade_code(&test.text));
    let tests = [own, old, setting.sample(neon, 24), setting.sample(others, 12)].concat();

    let judge = |test: &TestFile| {
        let Some(call) = llc_commands(test).into_iter().next() else { return Ok(vec![]) };
        let flags = call.machine_flags();
        let input = input_of(pass, &flags, &test.text)?;
        input.map_or(Ok(vec![]), |mir| compare(&test.name, pass, &flags, &mir))
    };
    Ok(Figure::of_pass(pass, judge_each(&tests, judge)?, 50).into())
}
