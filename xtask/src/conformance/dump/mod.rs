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
pub use edges::has_stated_edges;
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
const OWN_TESTS: usize = 1;

fn current_styles(setting: &Setting) -> Result<Vec<Figure>> {
    styles::CURRENT.iter().map(|style| judge_style(setting, style, &tool(style.program)?)).collect()
}

/// For the releases that are installed beside the oracle.
fn older_styles(setting: &Setting) -> Result<Vec<Figure>> {
    let styles = styles::OLDER.iter();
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
    Ok(vec![
        Figure::new("`rustc`: each snapshot is the log's text", cases),
        Figure::new("`rustc`: the functions have readable names", vec![rust_names(&rustc)?]),
    ])
}

fn rust_names(rustc: &Tool) -> Result<Case> {
    let flags = "-O --crate-type=lib --crate-name=names_rust --emit=asm -Ccodegen-units=1 \
                 -Cllvm-args=-print-changed=quiet -";
    let source = TestFile::own("testdata/source/names.rs")?.text;
    let log = rustc.run_uncached(&flags.split(' ').collect::<Vec<_>>(), &source)?.stderr;
    let trace = read_log(log.as_bytes()).trace;
    let names: Vec<_> =
        trace.functions.iter().map(|it| passlens_demangle::display(&it.name)).collect();
    // The second is how a release that mangles in the newer scheme spells it.
    let is_last =
        |name: &str| matches!(name, "names_rust::Ring<T>::last" | "<names_rust::Ring<u32>>::last");
    let reads = names.iter().any(|it| is_last(it)) && names.iter().all(|it| it.contains("::"));
    Ok(Case::new("names.rs", if reads { Ok(()) } else { Err(format!("{names:?}")) }))
}

/// Small ARM tests with branches, in a scattered order: ours, and LLVM's.
fn pick_tests(setting: &Setting) -> Result<[Vec<TestFile>; 2]> {
    let mut tests = setting.tests("CodeGen", "ll")?;
    tests.retain(|test| {
        let is_for_arm = ["/ARM/", "/Thumb2/", "fixtures/"].iter().any(|it| test.name.contains(it));
        is_for_arm && test.text.len() < MOST_TEST_BYTES && test.text.contains("  br ")
    });
    let (own, llvms) = tests.into_iter().partition(TestFile::is_own);
    Ok([own, llvms].map(|mut tests: Vec<_>| {
        fastrand::Rng::with_seed(1).shuffle(&mut tests);
        tests
    }))
}

fn judge_style(setting: &Setting, style: &Style, program: &Tool) -> Result<Figure> {
    let [own, llvms] = pick_tests(setting)?;
    let mut cases = first_logs(style, program, &own, OWN_TESTS)?;
    let wanted = if setting.full { TESTS_IN_FULL } else { TESTS_IN_A_SAMPLE };
    cases.extend(first_logs(style, program, &llvms, wanted)?);
    let what = format!("`{} {}`: each snapshot is the log's text", style.program, style.flags);
    Ok(Figure::new(what, cases).leaving_out("tests that the program refuses"))
}

/// Judges the first `wanted` tests of which the program gives a log.
fn first_logs(
    style: &Style,
    program: &Tool,
    mut tests: &[TestFile],
    wanted: usize,
) -> Result<Vec<Case>> {
    let mut cases = vec![];
    while let Some(batch) = tests.split_off(..(wanted - cases.len()).min(tests.len()))
        && !batch.is_empty()
    {
        cases.extend(judge_each(batch, |test| {
            let verdict = style.log(program, test)?.map(|text| judge_log(&text));
            Ok(verdict.map(|verdict| Case::new(&test.name, verdict)).into_iter().collect())
        })?);
    }
    Ok(cases)
}

fn judge_log(text: &str) -> Result<(), String> {
    let Log { trace, diagnostics } = read_log(text.as_bytes());
    if let Some(diagnostic) = diagnostics.first() {
        return Err(diagnostic.to_string());
    }
    reference::check(text, &trace)
}
