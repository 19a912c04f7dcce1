//! Tests of FileCheck itself: our runner and FileCheck against lit, a shell and LLVM's FileCheck.

use anyhow::Result;
use passlens_lit::{Call, Files, Output, RunOptions, Tools, Unsupported, run_test};

use super::shell;
use crate::conformance::{Figure, Setting, judge_each};

struct NoTools;

impl Tools for NoTools {
    fn run(&mut self, call: &Call<'_>, _: &mut Files) -> Result<Output, Unsupported> {
        Err(Unsupported(format!("`{}` is not built in", call.program)))
    }
}

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("FileCheck", "txt")?;
    tests.retain(|test| !test.name.contains("/Inputs/"));
    let verdicts = shell::Verdicts::of(&tests)?;
    let cases = judge_each(&tests, |test| {
        let file = passlens_llvm::TestFile::new(&test.path);
        let options = RunOptions { siblings: &file.siblings(), ..RunOptions::default() };
        let result = run_test(&test.name, &test.text, &mut NoTools, options);
        Ok(vec![verdicts.compare(test, &result.status)])
    })?;
    Ok(vec![Figure::new("tests with lit's verdict", cases)])
}
