//! Hexagon's constant propagation, against llc.

mod language;

use anyhow::Result;

use super::generated;
use super::machine_pass::{compare, input_of, llc_commands, run_lines};
use super::{Case, Figure, Setting, Suite, TestFile, judge_each};

pub const SUITES: &[Suite] = &[Suite { name: "hexagon-constp", run }];

const PASS: &str = "hexagon-constp";

fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.ir("CodeGen/Hexagon")?.into_iter().filter(TestFile::is_current);
    let tests = judge_each(&setting.sample(tests.collect(), 100), compiled)?;
    let from_ir = generated::judge(setting, &generated::IR, 500, compiled)?;
    let as_mir = generated::judge(setting, &language::SSA, 1000, as_it_is)?;
    let sign_bit = as_it_is(&TestFile::own("testdata/cases/hexagon-signbit-const.mir")?)?;
    let mut of_the_pass = setting.tests("CodeGen/Hexagon", "mir")?;
    of_the_pass.retain(|test| test.text.contains(PASS));
    let figures = [
        // Selection folds constants too, so IR seldom leaves the pass anything to do.
        Figure::of_pass(&format!("{PASS} on tests"), tests, 0),
        Figure::of_pass(&format!("{PASS} on generated IR"), from_ir, 10),
        Figure::of_pass(&format!("{PASS} on generated MIR"), as_mir, 500),
        [
            Figure::new("a constant with its top bit set is negative, as in llc", sign_bit),
            Figure::new(
                "tests of the pass meet their checks",
                of_the_pass.iter().map(run_lines).collect(),
            ),
        ],
    ];
    Ok(figures.into_iter().flatten().collect())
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
