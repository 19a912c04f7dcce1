//! `passlens verify`.

mod args;
mod report;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use passlens_base::source::Diagnostic;
use passlens_base::trace::{FunctionTrace, StepStatus, Trace};
use passlens_demangle::is_named;
use passlens_engine::{Exploration, Pick, Request};
use passlens_exec::{Pair, Stage, Surroundings, Verdict, check_steps};
use passlens_llvm::Depth;
use rayon::prelude::*;
use report::Finding;

use crate::engine::scope_of;
use crate::input::{self, Input};
use crate::verify::args::Args;
use crate::{BAD_INPUT, message};

const COUNTEREXAMPLE: u8 = 1;
const COULD_NOT_EXECUTE: u8 = 3;

pub fn run(words: &[String]) -> Result<ExitCode> {
    let args = Args::parse_among_llvm_flags(words);
    let mut has_errors = false;
    let mut explore = |path: &Path, pick: &dyn Fn(&str) -> Pick| -> Result<Exploration> {
        let input = Input::read(path)?;
        let (name, source) = (input::file_name(path), input.text.clone());
        let request = Request { name, source, pick: pick(&input.text) };
        let scope = scope_of(args.function.as_deref(), Depth::Module);
        let exploration =
            args.engine.explore(path, &request, &scope, &args.source.origin(path)?)?;
        message::print(&input, &exploration.diagnostics);
        has_errors |= exploration.diagnostics.iter().any(Diagnostic::is_error);
        Ok(exploration)
    };
    let findings = match &args.after {
        None => of_passes(&args, &explore(&args.file, &|_| args.passes())?)?,
        Some(after) => {
            let before = explore(&args.file, &|text| args.reading(text, None))?.trace;
            let after = explore(after, &|text| args.reading(text, before.triple.as_deref()))?.trace;
            of_files(&args, &before, &after)
        }
    };
    ensure!(has_errors || !findings.is_empty(), "there is no function to run");

    let mut out = io::stdout().lock();
    if args.json {
        serde_json::to_writer(&mut out, &findings).map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        report::write(&mut out, &findings)?;
    }
    let has = |wanted: fn(&Verdict) -> bool| findings.iter().any(|it| wanted(&it.verdict));
    Ok(ExitCode::from(match has_errors {
        true => BAD_INPUT,
        _ if has(|it| matches!(it, Verdict::Differs(_))) => COUNTEREXAMPLE,
        _ if has(|it| {
            matches!(it, Verdict::CouldNotExecute { .. } | Verdict::Undecided { .. })
        }) =>
        {
            COULD_NOT_EXECUTE
        }
        _ => 0,
    }))
}

fn chosen<'a>(args: &Args, trace: &'a Trace) -> Vec<&'a FunctionTrace> {
    let is_chosen =
        |it: &&FunctionTrace| args.function.as_ref().is_none_or(|name| is_named(&it.name, name));
    trace.functions.iter().filter(is_chosen).collect()
}

/// Each function is checked up to the first pass that changes its result.
fn of_passes(args: &Args, exploration: &Exploration) -> Result<Vec<Finding>> {
    let trace = &exploration.trace;
    let obstacle = exploration.notices.iter().find(|notice| notice.id == "not-built-in");
    let has_steps = trace.functions.iter().any(|function| !function.steps.is_empty());
    if !has_steps && obstacle.is_none() && !exploration.diagnostics.iter().any(Diagnostic::is_error)
    {
        bail!("no pass runs: name one, as in `-run-pass=peephole-opt`, or give a second file");
    }
    let of_function = |surroundings: &mut Surroundings, function: &FunctionTrace| {
        let finding = |pass: Option<&str>, verdict| Finding::new(&function.name, pass, verdict);
        let mut findings = vec![];
        for checked in check_steps(surroundings, trace, function, args.effort()) {
            let differs = matches!(checked.verdict, Verdict::Differs(_));
            findings.push(finding(Some(&function.steps[checked.step].pass.id), checked.verdict));
            if differs {
                return findings;
            }
        }
        match function.steps.last().map(|step| (&step.pass.id, &step.status)) {
            Some((pass, StepStatus::Refused { cause } | StepStatus::Failed { cause })) => {
                let cause = format!("the pass gave no result: {cause}");
                findings.push(finding(Some(pass), Verdict::CouldNotExecute { cause }));
            }
            None => {
                let cause =
                    obstacle.map_or("no pass ran on it", |it| it.message.trim_end_matches('.'));
                findings.push(finding(None, Verdict::CouldNotExecute { cause: cause.into() }));
            }
            Some(_) if findings.is_empty() => {
                let stage = Stage::of(trace, function, function.initial);
                findings.push(finding(None, compare(args, surroundings, &stage, &stage)));
            }
            Some(_) => {}
        }
        findings
    };
    let functions = chosen(args, trace).into_par_iter();
    Ok(functions.map_init(|| Surroundings::of(trace), of_function).flatten().collect())
}

fn of_files(args: &Args, before: &Trace, after: &Trace) -> Vec<Finding> {
    let surroundings = Surroundings::of(before);
    let of_function = |first: &FunctionTrace| {
        let verdict = match after.functions.iter().find(|it| it.name == first.name) {
            Some(second) => {
                let [first, second] = [(before, first), (after, second)]
                    .map(|(trace, it)| Stage::of(trace, it, it.initial));
                compare(args, &surroundings, &first, &second)
            }
            None => {
                Verdict::CouldNotExecute { cause: "the second file has no such function".into() }
            }
        };
        Finding::new(&first.name, None, verdict)
    };
    chosen(args, before).into_iter().map(of_function).collect()
}

fn compare(args: &Args, surroundings: &Surroundings, before: &Stage, after: &Stage) -> Verdict {
    Verdict::of(surroundings, Pair::new(surroundings, before, after), args.effort())
}
