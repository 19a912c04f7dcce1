//! Every test opens, and what `llc` reads is printed as `llc` prints it.

use anyhow::Result;
use passlens_base::source::Format;
use passlens_engine::Invocation;
use passlens_mir::{Dialect, PrintOptions};

use super::{first_llc, is_test_of_an_error, read};
use crate::conformance::machine_pass::input_of;
use crate::conformance::{Case, Figure, Setting, TestFile, judge_each};
use crate::oracle;

const STAGES: [&str; 4] = ["finalize-isel", "virtregrewriter", "postrapseudos", "funclet-layout"];

pub fn opening(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = setting.tests("", "mir")?;
    tests.retain(|test| !is_test_of_an_error(test) && Format::of(&test.text) != Format::Ir);
    let cases = judge_each(&tests, |test| {
        let file = read(&test.text, first_llc(test).as_ref());
        Ok(vec![Case::new(&test.name, file.and_then(|file| snapshots_read_back(&file)))])
    })?;
    Ok(vec![
        Figure::new("MIR tests that open, and whose snapshots read back", cases)
            .leaving_out("tests that expect an error"),
    ])
}

fn snapshots_read_back(file: &passlens_mir::File) -> Result<(), String> {
    file.functions.iter().try_for_each(|function| {
        let text = passlens_mir::snapshot(function).text;
        let (again, diagnostics) = passlens_mir::read_body(&text, file.target);
        super::first_error(&diagnostics)?;
        let (before, after) = (function.all_insts().count(), again.all_insts().count());
        if before == after { Ok(()) } else { Err(format!("{after} of {before} instructions")) }
    })
}

pub fn printing(setting: &Setting) -> Result<Vec<Figure>> {
    let written = judge_each(&setting.sample(setting.tests("", "mir")?, 120), |test| {
        let call = first_llc(test);
        reprint(&test.name, &test.text, call.as_ref())
    })?;
    let made = made_inputs(setting, |name, mir, call| reprint(name, mir, Some(call)))?;
    Ok(vec![
        Figure::new("functions of MIR tests printed as llc prints them", written)
            .leaving_out("targets without tables, and files that llc refuses"),
        Figure::new("functions made by -stop-before printed as llc prints them", made)
            .leaving_out("files that llc cannot compile, or read back"),
    ])
}

/// Judges what `llc` makes of the IR tests of the three targets, each at one of its stages.
pub fn made_inputs(
    setting: &Setting,
    judge: impl Fn(&str, &str, &Invocation) -> Result<Vec<Case>> + Sync,
) -> Result<Vec<Case>> {
    let mut sources = vec![];
    for folder in ["ARM", "Thumb2", "Lanai", "Hexagon"] {
        sources.extend(setting.ir(&format!("CodeGen/{folder}"))?);
    }
    sources.retain(TestFile::is_current);
    judge_each(&setting.sample(sources, 40), |test| {
        let Some(call) = first_llc(test) else { return Ok(vec![]) };
        let stage = STAGES[test.text.len() % STAGES.len()];
        let mir = input_of(stage, &call.machine_flags(), &test.text)?;
        mir.map_or(Ok(vec![]), |mir| judge(&format!("{} ({stage})", test.name), &mir, &call))
    })
}

/// The arguments with which `llc` reads, verifies and prints MIR.
pub fn none_args(call: Option<&Invocation>) -> Vec<String> {
    let mut args = call.map(Invocation::machine_flags).unwrap_or_default();
    args.extend(["-x=mir", "-run-pass=none", "-emit-call-site-info", "-o", "-"].map(String::from));
    args
}

/// The documents of the machine functions.
fn functions(mir: &str) -> impl Iterator<Item = &str> {
    mir.split("\n---\n").skip(1)
}

/// A case for each function, with its header; half of the files are printed simplified.
pub fn reprint(name: &str, mir: &str, call: Option<&Invocation>) -> Result<Vec<Case>> {
    let file = read(mir, call);
    if file.as_ref().is_ok_and(|file| file.target.is_none()) {
        return Ok(vec![]);
    }
    let simplify = mir.lines().count().is_multiple_of(2);
    let mut args = none_args(call);
    args.extend(simplify.then(|| "-simplify-mir".into()));
    let Some(expected) = oracle::tool("llc")?.run(&args, mir)?.ok() else { return Ok(vec![]) };
    let mut file = match file {
        Ok(file) => file,
        Err(error) => return Ok(vec![Case::new(name, Err(error))]),
    };
    // LLVM 22 reads a few files whose CHECK lines ask for an older spelling, which is ours then.
    file.functions.iter_mut().for_each(|function| function.dialect = Dialect::CURRENT);
    let ours = passlens_mir::print(&file, &PrintOptions { simplify });
    let compared = |text: &str| text.split_inclusive('\n').map(String::from).collect::<Vec<_>>();
    let judge = |(llvm, ours): (&str, &str)| {
        let function = llvm.lines().next().unwrap_or("").trim_start_matches("name:").trim();
        let (mut llvm, ours) = (compared(llvm), compared(ours));
        for (llvm, ours) in llvm.iter_mut().zip(&ours) {
            if is_equal_but_for_addresses(llvm, ours) {
                llvm.clone_from(ours);
            }
        }
        Case::same_text(format!("{name} @{function}"), &llvm.concat(), &ours.concat())
    };
    Ok(functions(&expected).zip(functions(&ours).chain(std::iter::repeat(""))).map(judge).collect())
}

/// For metadata that it has dropped, `llc` prints an address in its own memory; we print `!7`.
fn is_equal_but_for_addresses(llvm: &str, mut ours: &str) -> bool {
    let mut pieces = llvm.split("<0x");
    let Some(rest) = pieces.next().and_then(|first| ours.strip_prefix(first)) else { return false };
    ours = rest;
    pieces.all(|piece| {
        let after =
            ours.strip_prefix('!').map(|it| it.trim_start_matches(|c: char| c.is_ascii_digit()));
        let rest =
            piece.split_once('>').zip(after).and_then(|((_, it), after)| after.strip_prefix(it));
        rest.inspect(|rest| ours = rest).is_some()
    }) && ours.is_empty()
}
