//! Both FileChecks on what `llc` prints for the CodeGen tests, whole and with one line removed.

use anyhow::Result;
use passlens_engine::{Invocation, Tool};
use passlens_lit::{Command, Redirect, Script};
use xxhash_rust::xxh3::xxh3_64;

use super::{compare, figures};
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};
use crate::oracle;

const SAMPLE: usize = 120;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let tests = [setting.tests("CodeGen", "ll")?, setting.tests("CodeGen", "mir")?].concat();
    let cases = judge_each(&setting.sample(tests, SAMPLE), judge)?;
    Ok(figures("llc's output, whole and less one line", cases))
}

fn judge(test: &TestFile) -> Result<Vec<Case>> {
    let path = test.path.to_string_lossy();
    let mut cases = Vec::new();
    for line in Script::parse(&path, &test.text).runs {
        let [llc, check] = line.commands().collect::<Vec<_>>()[..] else { continue };
        if llc.program != "llc" || check.program != "FileCheck" {
            continue;
        }
        let output = output_of(llc, &path, &test.text)?;
        let name = format!("{}:{}", test.name, line.first_line);
        cases.extend(compare(&name, &check.args, &output)?);
        let mut lines: Vec<&str> = output.split_inclusive('\n').collect();
        if let Some(index) = line_to_remove(&name, &lines, &test.text) {
            lines.remove(index);
            let name = format!("{name} without line {}", index + 1);
            cases.extend(compare(&name, &check.args, &lines.concat())?);
        }
    }
    Ok(cases)
}

/// The test comes in on standard input, so that the oracle's answer can be cached.
fn output_of(llc: &Command, path: &str, text: &str) -> Result<String> {
    let mut args: Vec<&str> =
        llc.args.iter().map(String::as_str).filter(|arg| *arg != path).collect();
    if path.ends_with(".mir") && !Invocation::new(Tool::Llc, &args).has("x") {
        args.push("-x=mir");
    }
    let answer = oracle::tool("llc")?.run(&args, text)?;
    let merged =
        llc.redirects.iter().any(|redirect| matches!(redirect, Redirect::Duplicate { .. }));
    Ok(if merged { answer.stderr + &answer.stdout } else { answer.stdout })
}

/// A line whose first word the test mentions is the likeliest to be missed.
fn line_to_remove(seed: &str, lines: &[&str], test: &str) -> Option<usize> {
    let start = (xxh3_64(seed.as_bytes()) as usize).checked_rem(lines.len())?;
    let is_mentioned = |&index: &usize| {
        lines[index]
            .split_whitespace()
            .next()
            .is_some_and(|word| word.len() > 2 && test.contains(word))
    };
    Some((start..lines.len()).chain(0..start).find(is_mentioned).unwrap_or(start))
}
