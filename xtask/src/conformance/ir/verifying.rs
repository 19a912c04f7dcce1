//! Our verifier and `opt`'s give the same verdict, wherever ours gives one.

use anyhow::Result;
use passlens_engine::Tool;

use super::reprint::opt;
use super::spoil::spoil;
use crate::conformance::machine_pass::builtin;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};

const SAMPLE: usize = 200;
const SPOILED: u64 = 500;
const VALID: &str = include_str!("../../../../wasm/model/ir/tests/ir/valid.ll");

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = setting.sample(setting.tests("", "ll")?, SAMPLE);
    let count = if setting.full { 8 * SPOILED } else { SPOILED };
    let spoiled = (0..count).map(|seed| TestFile {
        name: format!("spoiled {seed}"),
        path: "spoiled.ll".into(),
        release: None,
        text: spoil(VALID, seed),
    });
    let spoiled: Vec<_> = spoiled.filter(|test| setting.wants(&test.name)).collect();
    Ok(vec![
        Figure::new("tests with `opt`'s verdict", judge_each(&tests, same_verdict)?).leaving_out(
            "files for which ours gives no verdict, and old ones that `opt` cannot read",
        ),
        Figure::new("spoiled files with `opt`'s verdict", judge_each(&spoiled, same_verdict)?)
            .leaving_out("files for which ours gives no verdict"),
    ])
}

/// No case where ours says that it does not know the rules. Old text that `opt` cannot read at all
/// is read here on purpose.
fn same_verdict(test: &TestFile) -> Result<Vec<Case>> {
    let ours = builtin(Tool::Opt, &["-passes=verify", "-disable-output"], &test.text);
    if ours.unsupported.is_some() {
        return Ok(vec![]);
    }
    let verdict = match (opt(&["-passes=verify"], &test.text)?, ours.result()) {
        (Err(_), _) if !test.is_current() => return Ok(vec![]),
        (Err(why), _) if why.contains("unrecognized architecture") => return Ok(vec![]),
        (Ok(_), Err(why)) => Err(format!("a false alarm: {why}\n{}", test.text)),
        (Err(why), Ok(_)) => Err(format!("only LLVM says: {why}\n{}", test.text)),
        _ => Ok(()),
    };
    Ok(vec![Case::new(&test.name, verdict)])
}
