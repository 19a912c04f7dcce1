//! From a whole pipeline to the guilty pass alone, on the input that it had.
//!
//! These are only candidates. A pass alone may lack an analysis that was at hand, so each is tried.

use std::cmp::Reverse;

use passlens_base::trace::{FunctionTrace, Language, StepStatus};
use passlens_engine::{Invocation, Tool};
use passlens_llvm::Job;

use super::case::{OF_PASSES, with, without};
use super::fault::{Fault, Miscompile};
use super::{Case, pipeline};
use crate::Code;

/// The likeliest first. `whole` is a case of the tool that runs the pass.
pub fn candidates(job: &Job, whole: &Case, fault: &Fault) -> Vec<Case> {
    let found = match fault {
        Fault::Wrong(wrong) if Code::of(&wrong.trace, wrong.step()) == Code::Machine => {
            before_machine_pass(job, whole, wrong.function(), wrong.step)
        }
        Fault::Wrong(wrong) => on_ir(job, whole, wrong),
        Fault::Crash(_) if whole.call.tool == Tool::Llc => of_crash_in_llc(job, whole),
        Fault::Crash(crash) => {
            of_crash_in_opt(job, whole, crash.pass.as_deref().unwrap_or_default())
        }
    };
    found.unwrap_or_default()
}

fn on_ir(job: &Job, whole: &Case, wrong: &Miscompile) -> Option<Vec<Case>> {
    let step = wrong.step();
    let input =
        Case::new(&whole.call, &step.context.as_ref()?.module_for_llvm(0, &wrong.trace.snapshots));
    Some(match whole.call.tool {
        Tool::Opt => alone_in_opt(job, &input, &step.pass.id),
        Tool::Llc => {
            let rest = without(&whole.call, &["start-before", "start-after"]);
            let from_it =
                Case { call: with(&rest, "start-before", &step.pass.id), ..input.clone() };
            vec![input, from_it]
        }
    })
}

/// A dump names a pass by its class and a pipeline by another name, so each of its passes is a
/// candidate.
fn alone_in_opt(job: &Job, input: &Case, name: &str) -> Vec<Case> {
    let printed = input.output(job, &["-print-pipeline-passes", "-disable-output"]);
    let printed = printed.unwrap_or_default();
    let mut passes = pipeline::passes_alone(printed.lines().next().unwrap_or_default());
    passes.sort_by_key(|pass| Reverse(pipeline::likeness(pass, name)));
    let rest = without(&input.call, &OF_PASSES);
    let alone =
        passes.iter().map(|pass| Case { call: with(&rest, "passes", pass), ..input.clone() });
    alone.chain([input.clone()]).collect()
}

fn of_crash_in_opt(job: &Job, whole: &Case, pass: &str) -> Option<Vec<Case>> {
    let run = whole.run(job, &["-print-on-crash", "-print-module-scope"]).ok()?;
    let said = String::from_utf8_lossy(&run.output.stderr);
    let (_, dump) =
        said.split_once("*** Dump of Module IR Before Last Pass")?.1.split_once('\n')?;
    let module = dump.split("\nPLEASE submit").next()?.split("\nStack dump:").next()?;
    let mut cases = alone_in_opt(job, &Case::new(&whole.call, module), pass);
    cases.pop();
    Some(cases)
}

fn of_crash_in_llc(job: &Job, whole: &Case) -> Option<Vec<Case>> {
    let run = whole.run(job, &["-print-before-all"]).ok()?;
    let trace = passlens_log::read_log(&run.output.stderr).trace;
    trace.functions.iter().find_map(|function| {
        let index = function.steps.iter().position(|it| it.status != StepStatus::Ran)?;
        let input = &trace.snapshots[function.steps[index].before];
        (input.language != Language::Ir)
            .then(|| before_machine_pass(job, whole, function, index))?
    })
}

fn before_machine_pass(
    job: &Job,
    whole: &Case,
    function: &FunctionTrace,
    index: usize,
) -> Option<Vec<Case>> {
    let id = &function.steps[index].pass.id;
    let runs = function.steps[..index].iter().filter(|step| step.pass.id == *id).count();
    let call = up_to(&whole.call, id, runs)?;
    let mir = Case { call, ..whole.clone() }.output(job, &["-simplify-mir"])?;
    let call = with(&without(&whole.call, &OF_PASSES), "run-pass", id);
    Some(vec![Case::new(&call, &mir)])
}

/// The command that ends before a pass, once that has run so many times.
fn up_to(call: &Invocation, id: &str, runs: usize) -> Option<Invocation> {
    let listed: Vec<&str> = call.list("run-pass").collect();
    if listed.is_empty() {
        let rest = without(call, &["stop-before", "stop-after"]);
        return Some(with(&rest, "stop-before", &format!("{id},{runs}")));
    }
    let (place, _) = listed.iter().enumerate().filter(|(_, name)| **name == id).nth(runs)?;
    let earlier = if place == 0 { "none".into() } else { listed[..place].join(",") };
    (listed.len() > 1).then(|| with(&without(call, &["run-pass"]), "run-pass", &earlier))
}
