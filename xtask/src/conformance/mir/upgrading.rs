//! `llc` 22 reads what `passlens upgrade` writes, be it IR or MIR.

use anyhow::Result;
use passlens_base::source::Format;
use passlens_engine::upgrade;

use super::reading::none_args;
use super::{first_llc, is_test_of_an_error};
use crate::conformance::machine_pass::run_lines;
use crate::conformance::{Acceptance, Case, Figure, Setting, TestFile, judge_each};
use crate::oracle;

const FOLDERS: [&str; 5] = ["ARM", "Thumb2", "Lanai", "MIR/ARM", "MIR/Lanai"];
const UNCHANGED: &str = "tests of an error, and those that llc reads and the upgrade leaves alone";

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let of_kind = |extension, count| -> Result<Vec<TestFile>> {
        let mut tests = vec![];
        for folder in FOLDERS {
            tests.extend(setting.tests(&format!("CodeGen/{folder}"), extension)?);
        }
        tests.retain(|test| !is_test_of_an_error(test));
        Ok(setting.sample(tests, count))
    };
    let (ir, mir) = (of_kind("ll", 80)?, of_kind("mir", 80)?);
    let all_mir = of_kind("mir", usize::MAX)?;
    let mut figures = vec![
        Figure::new("upgraded IR tests that llc reads", judge_each(&ir, is_read)?)
            .leaving_out(UNCHANGED),
        Figure::new("upgraded MIR tests that llc reads", judge_each(&mir, is_read)?)
            .leaving_out(UNCHANGED),
        Figure::new(
            "tests that keep their comments, and that a second upgrade leaves alone",
            judge_each(&[ir, mir].concat(), is_settled)?,
        )
        .leaving_out("tests that the first upgrade leaves alone"),
        Figure::new(
            "old tests that still pass once upgraded, or whose failing line is named",
            judge_each(&all_mir, still_passes)?,
        )
        .leaving_out("tests that fail before the upgrade, or that it leaves alone"),
    ];
    let of_mir =
        [setting.acceptance(Acceptance::LANAI)?, setting.acceptance(Acceptance::MVE)?].concat();
    let cases =
        judge_each(&[&of_mir[..], &setting.acceptance(Acceptance::NEON)?].concat(), is_read)?;
    figures.push(Figure::new("upgraded acceptance files that llc reads", cases));
    let cases = judge_each(&of_mir, |test| Ok(vec![run_lines(&upgraded(test))]))?;
    figures.push(Figure::new("upgraded acceptance tests of MIR that pass", cases));
    Ok(figures)
}

fn is_read(test: &TestFile) -> Result<Vec<Case>> {
    let (call, text) = (first_llc(test), upgrade(&test.text).text);
    let args = if Format::of(&text) == Format::Mir {
        none_args(call.as_ref())
    } else {
        let mut args = call.map(|call| call.machine_flags()).unwrap_or_default();
        args.extend(
            ["-stop-before=pre-isel-intrinsic-lowering", "-o", "/dev/null"].map(String::from),
        );
        args
    };
    let answer = oracle::tool("llc")?.run(&args, &text)?;
    if answer.code == Some(0) && text == test.text {
        return Ok(vec![]);
    }
    let is_cause = |line: &&str| line.contains("error") || line.contains("Bad machine code");
    let cause = answer.stderr.lines().find(is_cause).unwrap_or("it crashed").to_owned();
    Ok(vec![Case::new(&test.name, answer.ok().map(drop).ok_or(cause))])
}

fn upgraded(test: &TestFile) -> TestFile {
    TestFile { text: upgrade(&test.text).text, ..test.clone() }
}

fn still_passes(test: &TestFile) -> Result<Vec<Case>> {
    if test.is_current() || upgraded(test).text == test.text || run_lines(test).miss.is_some() {
        return Ok(vec![]);
    }
    let is_named = upgrade(&test.text).diagnostics.iter().any(|it| it.is_error());
    Ok(vec![if is_named { Case::new(&test.name, Ok(())) } else { run_lines(&upgraded(test)) }])
}

fn is_settled(test: &TestFile) -> Result<Vec<Case>> {
    let once = upgrade(&test.text).text;
    if once == test.text {
        return Ok(vec![]);
    }
    let comments = |text: &str| -> Vec<String> {
        let lines = text.lines().map(str::trim);
        let comments = lines.filter(|line| line.starts_with([';', '#']));
        // What follows a CHECK line's colon is respelled.
        comments.map(|line| line.split(':').next().unwrap_or(line).to_owned()).collect()
    };
    let mut kept = comments(&once).into_iter();
    Ok(vec![match comments(&test.text).into_iter().find(|old| !kept.any(|new| new == *old)) {
        Some(lost) => Case::new(&test.name, Err(format!("`{lost}` is lost"))),
        None => Case::same_text(&test.name, &once, &upgrade(&once).text),
    }])
}
