//! Our own tests, on the built-in engine and under LLVM's `lit` with LLVM's tools.

use anyhow::Result;
use passlens_lit::Status;

use super::lit::shell::Verdicts;
use super::machine_pass::run_lines;
use super::{Case, Figure, Setting, Suite, TestFile, judge_each};

pub const SUITES: &[Suite] = &[
    Suite { name: "fixtures-builtin", run: on_builtin },
    Suite { name: "fixtures-llvm", run: on_llvm },
];

fn fixtures(setting: &Setting) -> Result<Vec<TestFile>> {
    Ok([setting.fixtures("mir")?, setting.fixtures("ll")?].concat())
}

fn on_builtin(setting: &Setting) -> Result<Vec<Figure>> {
    let fixtures = fixtures(setting)?;
    let mut built_in = fixtures.clone();
    built_in.retain(|test| !test.text.contains("It needs a real LLVM."));
    let described = |test: &TestFile| {
        let description = passlens_engine::describe(&test.name, &test.text);
        let both = description.title.and(description.about).map(drop);
        Case::new(&test.name, both.ok_or("it lacks a TITLE or an ABOUT line".into()))
    };
    Ok(vec![
        Figure::new("fixtures pass", judge_each(&built_in, |test| Ok(vec![run_lines(test)]))?)
            .leaving_out("those that say that they need a real LLVM"),
        Figure::new("fixtures describe themselves", fixtures.iter().map(described).collect()),
    ])
}

fn on_llvm(setting: &Setting) -> Result<Vec<Figure>> {
    let mut fixtures = fixtures(setting)?;
    fixtures.retain(|test| !test.names_a_pass_of_ours());
    let verdicts = Verdicts::of(&fixtures)?;
    let cases = fixtures.iter().map(|test| verdicts.compare(test, &Status::Pass)).collect();
    Ok(vec![Figure::new("fixtures that name no pass of our own pass with LLVM", cases)])
}
