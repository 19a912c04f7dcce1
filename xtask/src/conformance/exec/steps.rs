//! Runs the steps that LLVM's `opt` takes in the RUN lines of the `Transforms` tests.

use anyhow::Result;
use passlens_engine::{Invocation, Pick, Request, Tool};
use passlens_exec::Effort;
use passlens_lit::Script;
use passlens_llvm::{Cancel, Depth, Origin, Scope};

use super::passes::{figures, judge};
use crate::conformance::llvm_engine::engine;
use crate::conformance::{Figure, Setting, TestFile, judge_each};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let (engine, scope) = (engine()?, Scope { depth: Depth::Context, ..Scope::default() });
    let mut tests = setting.tests("Transforms", "ll")?;
    tests.retain(|test| test.is_current() && !test.names_a_pass_of_ours());
    let cases = judge_each(&setting.sample(tests, 8), |test| {
        let mut cases = vec![];
        for index in lines_of_opt(test) {
            let (name, source) = (test.name.clone(), test.text.clone());
            let request = Request { name, source, pick: Pick::RunLine { index } };
            let (origin, cancel) = (Origin::default(), Cancel::default());
            let explored =
                engine.explore_part(&request, &scope, None, &origin, &|_| None, &cancel)?;
            let name = format!("{}:{}", test.name, index + 1);
            cases.extend(judge(&name, &explored.exploration.trace, Effort::default()));
        }
        Ok(cases)
    })?;
    Ok(figures("`opt`'s steps", cases).into())
}

fn lines_of_opt(test: &TestFile) -> Vec<usize> {
    let lines = Script::parse(&test.name, &test.text).runs.into_iter().enumerate();
    let tools = lines.map(|(index, line)| {
        (index, Vec::from_iter(line.commands().filter_map(Invocation::of).map(|call| call.tool)))
    });
    tools
        .filter(|(_, tools)| tools.contains(&Tool::Opt) && !tools.contains(&Tool::Llc))
        .map(|it| it.0)
        .collect()
}
