//! Reading and printing lose nothing.

use anyhow::Result;
use passlens_ir as ir;

use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};
use crate::oracle;

const SAMPLE: usize = 200;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.sample(setting.tests("", "ll")?, SAMPLE);
    let (mut accepted, mut aged) = (vec![], vec![]);
    let verdicts = judge_each(&tests, |test| {
        Ok(opt(&[], &test.text)?
            .err()
            .map(|why| Case::new(&test.name, Err(why)))
            .into_iter()
            .collect())
    })?;
    for test in tests {
        if !verdicts.iter().any(|refused| refused.name == test.name) {
            accepted.push(test);
        } else if !test.is_current() && !expects_an_error(&test) {
            aged.push(test);
        }
    }
    let opens = |test: &TestFile| Ok(vec![Case::new(&test.name, open(&test.text).map(drop))]);
    Ok(vec![
        Figure::new(
            "files of which `opt -S` makes the same after our reprint",
            judge_each(&accepted, same_module)?,
        )
        .at_least_percent(99.5),
        Figure::new(
            "current functions that we print as `opt` does",
            judge_each(&accepted, same_bodies)?,
        )
        .at_least_percent(97.0),
        Figure::new("old files that `opt` refuses and we open", judge_each(&aged, opens)?),
    ])
}

/// What `opt -S` prints, or its complaint.
pub fn opt(args: &[&str], text: &str) -> Result<Result<String, String>> {
    let answer = oracle::tool("opt")?.run(&[&["-S"], args].concat(), text)?;
    Ok(if answer.code == Some(0) { Ok(answer.stdout) } else { Err(answer.stderr) })
}

pub fn expects_an_error(test: &TestFile) -> bool {
    let mut runs =
        test.text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim_start()));
    runs.any(|run| run.starts_with("not ") || run.starts_with("split-file"))
}

/// Reads and verifies.
pub fn open(text: &str) -> Result<ir::Module, String> {
    let (module, errors) = ir::read(text);
    let faults = module.functions.iter().flat_map(|function| ir::verify(&module, function));
    let first = errors.into_iter().chain(faults).next();
    first.map_or(Ok(module), |diagnostic| Err(diagnostic.to_string()))
}

/// Whether `opt -S` makes `expected` of our text.
pub fn normalises_to(name: &str, expected: &str, ours: Result<String, String>) -> Result<Case> {
    Ok(match ours.map_or_else(|why| Ok(Err(why)), |ours| opt(&[], &ours))? {
        Ok(ours) => Case::same_text(name, expected, &ours),
        Err(why) => Case::new(name, Err(why)),
    })
}

fn same_module(test: &TestFile) -> Result<Vec<Case>> {
    let expected = opt(&[], &test.text)?.unwrap_or_default();
    let ours = open(&test.text).map(|module| ir::print(&module));
    Ok(vec![normalises_to(&test.name, &expected, ours)?])
}

fn same_bodies(test: &TestFile) -> Result<Vec<Case>> {
    let is_current =
        |module: &ir::Module| test.is_current() && !module.dialect.has_typed_pointers();
    let Some(module) = open(&test.text).ok().filter(is_current) else { return Ok(vec![]) };
    let (expected, ours) = (opt(&[], &test.text)?.unwrap_or_default(), ir::print(&module));
    let pairs = module.functions.iter().zip(bodies(&expected).zip(bodies(&ours)));
    let judge = |(function, (expected, ours)): (&ir::Function, _)| {
        Case::same_text(format!("{} @{}", test.name, function.name), expected, ours)
    };
    Ok(pairs.map(judge).collect())
}

fn bodies(module: &str) -> impl Iterator<Item = &str> {
    let functions = module.split("define ").skip(1);
    functions.filter_map(|function| Some(function.split_once("\n}\n")?.0.split_once('\n')?.1))
}
