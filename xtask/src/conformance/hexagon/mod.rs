//! Hexagon's constant propagation, against llc.

mod language;

use anyhow::Result;

use super::generated;
use super::machine_pass::{compare, input_of, llc_commands, run_lines};
use super::{Case, Figure, Setting, Suite, TestFile, judge_each};

pub const SUITES: &[Suite] = &[Suite { name: "hexagon-constp", run }];

const PASS: &str = "hexagon-constp";
const REQUIRED_PERCENT: f64 = 99.5;

fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.tests("CodeGen/Hexagon", "ll")?.into_iter().filter(TestFile::is_current);
    let tests = judge_each(&setting.sample(tests.collect(), 100), compiled)?;
    let from_ir = generated::judge(setting, &generated::IR, 500, compiled)?;
    let as_mir = generated::judge(setting, &language::SSA, 1000, as_it_is)?;
    let sign_bit = as_it_is(&setting.companion("cases/hexagon-signbit-const.mir")?)?;
    let mut own_tests = setting.tests("CodeGen/Hexagon", "mir")?;
    own_tests.retain(|test| test.text.contains(PASS));
    let share = |what: &str, cases, least| {
        Figure::new(format!("{PASS} on {what}"), cases)
            .at_least_percent(REQUIRED_PERCENT)
            .of_at_least(least)
    };
    Ok(vec![
        share("LLVM's tests", tests, 100),
        share("generated IR", from_ir, 500),
        share("generated MIR", as_mir, 1000),
        Figure::new("a constant with its top bit set is negative, as in llc", sign_bit),
        Figure::new(
            "LLVM's tests of the pass meet their checks",
            own_tests.iter().map(run_lines).collect(),
        ),
    ])
}

fn as_it_is(test: &TestFile) -> Result<Vec<Case>> {
    compare(&test.name, PASS, &subtarget_flags(test), &test.text)
}

fn compiled(test: &TestFile) -> Result<Vec<Case>> {
    let flags = subtarget_flags(test);
    input_of(PASS, &flags, &test.text)?
        .map_or(Ok(vec![]), |mir| compare(&test.name, PASS, &flags, &mir))
}

/// The processor and features of the test's first `llc` command.
fn subtarget_flags(test: &TestFile) -> Vec<String> {
    let llc = llc_commands(test).into_iter().next();
    let given = llc.into_iter().flat_map(|llc| llc.flags).filter_map(|(name, value)| {
        matches!(name.as_str(), "mcpu" | "mattr").then_some(format!("-{name}={}", value?))
    });
    given.chain(["-mtriple=hexagon".into()]).collect()
}
