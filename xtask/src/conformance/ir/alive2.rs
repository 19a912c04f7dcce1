//! Files that follow LLVM's main branch open and lose nothing: ours, and Alive2's tests if they lie
//! beside LLVM's.

use anyhow::Result;
use passlens_engine::Tool;

use crate::conformance::machine_pass::builtin;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let alive2 = Setting::new(setting.beside("alive2-tests"), true, setting.only.clone())?;
    let mut tests = alive2.llvm_tests("", "ll")?;
    tests.push(TestFile::own("testdata/cases/newer-spellings.ll")?);
    let cases = judge_each(&tests, |test| Ok(vec![Case::new(&test.name, opens(test))]))?;
    Ok(vec![Figure::new("files of the main branch that open, and whose output opens", cases)])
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
