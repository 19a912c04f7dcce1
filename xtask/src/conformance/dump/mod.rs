//! Dump logs, against the text that LLVM wrote.

mod cases;
mod edges;
mod reference;
mod styles;
mod verdicts;

use anyhow::Result;
use passlens_log::{Log, read_log};

use super::{Case, Figure, Setting, Suite, TestFile, judge_each};
use crate::oracle::{Tool, tool};
use styles::Style;

pub const SUITES: &[Suite] = &[
    Suite { name: "dump-styles", run: current_styles },
    Suite { name: "dump-older-releases", run: older_styles },
    Suite { name: "dump-rustc", run: of_rustc },
    Suite { name: "dump-verdicts", run: verdicts::run },
    Suite { name: "dump-cases", run: cases::run },
    Suite { name: "dump-edges", run: edges::run },
];

/// A log is some thousand times the size of its test.
const MOST_TEST_BYTES: usize = 4000;
const TESTS_IN_FULL: usize = 200;
const TESTS_IN_A_SAMPLE: usize = 3;

fn current_styles(setting: &Setting) -> Result<Vec<Figure>> {
    styles::CURRENT.iter().map(|style| judge_style(setting, style, &tool(style.program)?)).collect()
}

/// Only under `--full`, for the releases that are installed beside the oracle.
fn older_styles(setting: &Setting) -> Result<Vec<Figure>> {
    let styles = styles::OLDER.iter().filter(|_| setting.full);
    styles.map(|style| judge_style(setting, style, &styles::on_path(style.program)?)).collect()
}

fn of_rustc(_: &Setting) -> Result<Vec<Figure>> {
    let source = "pub fn sum(a: &[u32]) -> u32 { a.iter().fold(0, |s, x| s.wrapping_add(*x)) }";
    let rustc = styles::on_path("rustc")?;
    let judge = |flags: &str| {
        let usual = "-O --crate-type=lib --emit=asm -Ccodegen-units=1 -".split(' ');
        let args: Vec<_> =
            usual.map(String::from).chain([format!("-Cllvm-args={flags}")]).collect();
        let answer = rustc.run_uncached(&args, source)?;
        anyhow::ensure!(answer.stderr.contains("*** IR "), "rustc said: {}", answer.stderr);
        Ok(Case::new(flags, judge_log(&answer.stderr)))
    };
    let cases = ["-print-before-all -print-after-all", "-print-after-all"].map(judge);
    let cases = cases.into_iter().collect::<Result<_>>()?;
    Ok(vec![Figure::new("`rustc`: each snapshot is the log's text", cases)])
}

/// Small tests with branches, scattered over the folders, and some to spare for those that LLVM refuses.
fn pick_tests(setting: &Setting, wanted: usize) -> Result<Vec<TestFile>> {
    let mut tests = setting.tests("CodeGen", "ll")?;
    tests.retain(|test| {
        let is_for_arm = test.name.contains("/ARM/") || test.name.contains("/Thumb2/");
        is_for_arm && test.text.len() < MOST_TEST_BYTES && test.text.contains("  br ")
    });
    fastrand::Rng::with_seed(1).shuffle(&mut tests);
    tests.truncate(wanted * 3);
    Ok(tests)
}

fn judge_style(setting: &Setting, style: &Style, program: &Tool) -> Result<Figure> {
    let wanted = if setting.full { TESTS_IN_FULL } else { TESTS_IN_A_SAMPLE };
    let (tests, mut cases) = (pick_tests(setting, wanted)?, vec![]);
    let mut rest = &tests[..];
    while let Some(batch) = rest.split_off(..(wanted - cases.len()).min(rest.len()))
        && !batch.is_empty()
    {
        cases.extend(judge_each(batch, |test| {
            let verdict = style.log(program, test)?.map(|text| judge_log(&text));
            Ok(verdict.map(|verdict| Case::new(&test.name, verdict)).into_iter().collect())
        })?);
    }
    let what = format!("`{} {}`: each snapshot is the log's text", style.program, style.flags);
    Ok(Figure::new(what, cases).of_at_least(wanted))
}

fn judge_log(text: &str) -> Result<(), String> {
    let Log { trace, diagnostics } = read_log(text.as_bytes());
    if let Some(diagnostic) = diagnostics.first() {
        return Err(diagnostic.to_string());
    }
    reference::check(text, &trace)
}
