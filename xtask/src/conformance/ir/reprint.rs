//! Reading and printing lose nothing.

use anyhow::Result;
use passlens_base::source::{Diagnostic, Severity};
use passlens_engine::Tool;
use passlens_ir as ir;

use crate::conformance::machine_pass::builtin;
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
    let (exact, others): (Vec<_>, Vec<_>) = accepted.into_iter().partition(claims_opts_text);
    let opens = |test: &TestFile| Ok(vec![Case::new(&test.name, open(&test.text).map(drop))]);
    Ok(vec![
        Figure::new("current files that we print as `opt` does", judge_each(&exact, same_text)?)
            .leaving_out("files whose output we do not claim to be `opt`'s"),
        Figure::new(
            "other files, of which `opt -S` makes the same after our reprint",
            judge_each(&others, same_module)?,
        )
        .leaving_out("files that `opt` refuses"),
        Figure::new("old files that `opt` refuses and we open", judge_each(&aged, opens)?)
            .leaving_out("tests of an error"),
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
    let faults = ir::verify_module(&module, Severity::Warning);
    let first = errors.into_iter().chain(faults).find(Diagnostic::is_error);
    first.map_or(Ok(module), |diagnostic| Err(diagnostic.to_string()))
}

/// Whether `opt -S` makes `expected` of our text.
fn normalises_to(name: &str, expected: &str, ours: Result<String, String>) -> Result<Case> {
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

fn claims_opts_text(test: &TestFile) -> bool {
    let module = ir::read(&test.text).0;
    let is_old = module.dialect.has_typed_pointers() || module.expects_alignment_arguments;
    !is_old && ir::difference_from_opt(&module).is_none()
}

fn same_text(test: &TestFile) -> Result<Vec<Case>> {
    let expected = opt(&[], &test.text)?.unwrap_or_default();
    let ours = builtin(Tool::Opt, &["-S"], &test.text).result();
    Ok(vec![Case::same_text(&test.name, &expected, &ours.unwrap_or_else(|why| why))])
}
