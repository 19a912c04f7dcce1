//! Alive2's tests, which follow LLVM's main branch, open and lose nothing.

use anyhow::Result;
use passlens_engine::Tool;

use crate::conformance::machine_pass::builtin;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let folder = setting.companion("alive2-tests/verdicts.tsv")?.path.with_file_name("");
    let tests = Setting::new(Some(folder), true, setting.only.clone()).tests("", "ll")?;
    let cases = judge_each(&tests, |test| Ok(vec![Case::new(&test.name, opens(test))]))?;
    Ok(vec![Figure::new("Alive2 files that open, and whose output opens", cases)])
}

fn opens(test: &TestFile) -> Result<(), String> {
    let unknown = |text: &str| {
        let mut names: Vec<_> =
            passlens_ir::read(text).0.unknown.into_iter().map(|it| it.name).collect();
        names.sort();
        names
    };
    let output = builtin(Tool::Opt, &["-S"], &test.text).result()?;
    builtin(Tool::Opt, &["-S"], &output).result()?;
    let (before, after) = (unknown(&test.text), unknown(&output));
    if before == after { Ok(()) } else { Err(format!("{before:?} became {after:?}")) }
}
