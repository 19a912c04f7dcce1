//! A usual test: the median over LLVM's own tests of each built-in pass, beside `llc` or `opt`.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use passlens_engine::{Invocation, Tool, upgrade_code};
use passlens_lit::Script;

use super::{Bench, Cost, cost_of, median};
use crate::conformance::machine_pass::builtin;
use crate::conformance::{Setting, TestFile};
use crate::oracle;

const USUAL: &str = "a usual test";
const LARGEST: &str = "the largest test";
/// How many times faster than LLVM each has to be.
const USUAL_GOAL: f64 = 10.0;
const LARGEST_GOAL: f64 = 4.0;
const TIME_FOR_A_TEST: Duration = Duration::from_millis(200);

struct Measured {
    name: String,
    kilobytes: f64,
    ours: Cost,
    theirs: Cost,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants(USUAL) && !bench.wants(LARGEST) {
        return Ok(());
    }
    let setting = Setting::new(bench.args.tests.clone(), true, None)?;
    let tests = [setting.llvm_tests("", "mir")?, setting.llvm_tests("", "ll")?].concat();
    let mut by_pass = BTreeMap::<String, Vec<Measured>>::new();
    for test in tests.iter().filter(|test| test.is_current()) {
        if let Some((pass, measured)) = measure(bench, test)? {
            by_pass.entry(pass).or_default().push(measured);
        }
    }
    let all: Vec<_> = by_pass.values().flatten().collect();
    let Some(largest) = all.iter().max_by(|a, b| a.kilobytes.total_cmp(&b.kilobytes)) else {
        println!("SKIPPED {USUAL}: no tests of the built-in passes in PASSLENS_LLVM_TESTS");
        return Ok(());
    };
    for (pass, tests) in &by_pass {
        report(bench, &format!("{USUAL} of {pass}"), &tests.iter().collect::<Vec<_>>(), USUAL_GOAL);
    }
    report(bench, &format!("{USUAL} of any pass"), &all, USUAL_GOAL);
    report(bench, &format!("{LARGEST}, {}", largest.name), &[largest], LARGEST_GOAL);
    Ok(())
}

/// The pass and the costs, if the test runs one pass alone and both programs complete it.
fn measure(bench: &Bench, test: &TestFile) -> Result<Option<(String, Measured)>> {
    let script = Script::parse(&test.name, &test.text);
    let mut calls = script.runs.iter().flat_map(|run| run.commands()).filter_map(Invocation::of);
    let Some(call) = calls.find(|call| call.named_passes().len() == 1) else { return Ok(None) };
    let (pass, program) = (call.named_passes().concat(), call.tool.name());
    let run_pass = match call.tool {
        Tool::Llc => ["-x=mir".into(), format!("-run-pass={pass}")],
        Tool::Opt => ["-S".into(), format!("-passes={pass}")],
    };
    let args = [&call.machine_flags()[..], &run_pass, &["-o=-".into()]].concat();
    // LLVM 22 refuses the spelling of most tests of LLVM 21.
    let (text, llvm) = (upgrade_code(&test.text), oracle::tool(program)?);
    let is_built_in = pass != "none" && builtin(call.tool, &args, &text).result().is_ok();
    if !is_built_in || llvm.run(&args, &text)?.ok().is_none() {
        return Ok(None);
    }
    let line = format!("{} {}", args.join(" "), bench.write("test", &text)?);
    let measured = Measured {
        name: test.name.clone(),
        kilobytes: text.len() as f64 / 1000.0,
        ours: cost_of(&bench.args.passlens, &format!("{program} {line}"), TIME_FOR_A_TEST)?,
        theirs: cost_of(&llvm.path, &line, TIME_FOR_A_TEST)?,
    };
    Ok(Some((pass, measured)))
}

/// Each figure is a median of its own.
fn report(bench: &mut Bench, row: &str, tests: &[&Measured], goal: f64) {
    let of = |figure: fn(&Measured) -> f64| median(tests.iter().map(|test| figure(test)).collect());
    let ratio = of(|it| it.theirs.milliseconds / it.ours.milliseconds);
    let (our_memory, their_memory) = (of(|it| it.ours.megabytes), of(|it| it.theirs.megabytes));
    let figures = format!(
        "median of {}: {:.0} KB; {:.1} ms and {our_memory:.0} MB; LLVM {:.1} ms and \
         {their_memory:.0} MB; {ratio:.1} times faster (needs {goal})",
        tests.len(),
        of(|it| it.kilobytes),
        of(|it| it.ours.milliseconds),
        of(|it| it.theirs.milliseconds),
    );
    bench.report(row, ratio >= goal && our_memory < their_memory, figures);
}
