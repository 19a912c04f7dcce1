//! The tests of the three passes, as their RUN lines say.

use anyhow::Result;
use passlens_base::trace::StepStatus;
use passlens_engine::{Pick, Request, explore};
use passlens_mir::{ReadOptions, upgrade};

use super::{LOOP_PASS, PASSES, verdicts};
use crate::conformance::machine_pass::{compare, llc_commands, run_lines};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.tests("CodeGen/Thumb2", "mir")?;
    let of_pass = |pass: &str, current: bool| -> Vec<TestFile> {
        let names_pass =
            |test: &TestFile| llc_commands(test).iter().any(|it| it.named_passes() == [pass]);
        tests.iter().filter(|it| it.is_current() == current && names_pass(it)).cloned().collect()
    };
    let mut figures = vec![];
    for pass in PASSES {
        let cases = judge_each(&of_pass(pass, true), |test| Ok(vec![run_lines(test)]))?;
        figures.push(Figure::new(format!("tests of {pass} pass"), cases));
    }
    let old = of_pass(LOOP_PASS, false);
    let cases = judge_each(&old, |test| Ok(vec![Case::new(&test.name, opens_and_runs(test))]))?;
    figures.push(Figure::new("older tests open and run", cases));
    figures.extend(Figure::of_pass(
        "older tests, respelled",
        judge_each(&old, respelled_bodies)?,
        1,
    ));
    let cases = judge_each(&old, |test| Ok(vec![run_lines(test)]))?;
    figures.push(Figure::new("older tests pass", cases));
    let all = [of_pass(LOOP_PASS, true), old].concat();
    let cases =
        judge_each(&all, |test| Ok(verdicts::judge(&test.name, &explore(&request(test)).trace)))?;
    figures.push(verdicts::figure(cases));
    Ok(figures)
}

pub fn request(test: &TestFile) -> Request {
    let name = test.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Request { name, source: test.text.clone(), pick: Pick::Auto }
}

/// Shows that where an old test fails, today's LLVM fails it in the same way.
fn respelled_bodies(test: &TestFile) -> Result<Vec<Case>> {
    let Some(command) = llc_commands(test).pop() else { return Ok(vec![]) };
    let options = ReadOptions { triple: command.triple(None), ..ReadOptions::default() };
    compare(&test.name, LOOP_PASS, &command.machine_flags(), &upgrade(&test.text, &options).0)
}

fn opens_and_runs(test: &TestFile) -> Result<(), String> {
    let exploration = explore(&request(test));
    if let Some(error) = exploration.diagnostics.iter().find(|it| it.is_error()) {
        return Err(error.to_string());
    }
    let functions = &exploration.trace.functions;
    if functions.is_empty() || functions.iter().any(|function| function.steps.is_empty()) {
        return Err("the pass did not run".into());
    }
    let mut steps = functions.iter().flat_map(|function| &function.steps);
    if let Some(step) = steps.find(|step| step.status != StepStatus::Ran) {
        return Err(format!("{:?}", step.status));
    }
    Ok(())
}
