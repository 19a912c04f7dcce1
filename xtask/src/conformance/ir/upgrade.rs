//! LLVM 22 reads what `upgrade` writes.

use anyhow::Result;
use passlens_ir as ir;

use super::reprint::{expects_an_error, opt};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const SAMPLE: usize = 150;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = super::tests_in(setting, &["CodeGen/ARM", "CodeGen/Thumb2", "CodeGen/Lanai"])?;
    tests.retain(|test| !expects_an_error(test));
    let tests = setting.sample(tests, SAMPLE);
    Ok(vec![
        Figure::new("upgraded files that LLVM 22 reads", judge_each(&tests, is_read)?)
            .at_least_percent(97.0),
        Figure::new(
            "files that keep their comments, and that a second upgrade leaves alone",
            judge_each(&tests, is_settled)?,
        ),
    ])
}

fn is_read(test: &TestFile) -> Result<Vec<Case>> {
    let answer = opt(&[], &ir::upgrade(&test.text).0)?;
    Ok(vec![Case::new(&test.name, answer.map(drop))])
}

fn is_settled(test: &TestFile) -> Result<Vec<Case>> {
    let (once, _) = ir::upgrade(&test.text);
    let comments =
        |text: &str| text.lines().map(str::trim).filter(|line| line.starts_with(';')).count();
    if comments(&once) < comments(&test.text) {
        return Ok(vec![Case::new(&test.name, Err("a comment is lost".into()))]);
    }
    Ok(vec![Case::same_text(&test.name, &once, &ir::upgrade(&once).0)])
}
