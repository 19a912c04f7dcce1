//! Makes the Exploration of a test, or of IR, MIR or C under a command.

mod assembly;
mod c;
mod command;
mod dump;
mod ids;
mod messages;
mod neon;
mod remarks;
mod replay;
mod tracer;

use passlens_base::source::{Diagnostic, Format};
use passlens_engine::{
    Exploration, Invocation, Notice, Pick, Request, Siblings, Tool, admit, describe, run_tool,
};
use passlens_lit::{Files, Script, Status};

use crate::job::Job;
use crate::run_lines::{Follow, Input, RealTools, Recorded};
use command::Command;
use tracer::Tracer;

pub fn explore(job: &Job, request: &Request, siblings: Siblings) -> Exploration {
    let mut exploration = Exploration::blank(vec![]);
    let tidy = match admit(&request.source) {
        Ok(tidy) => tidy,
        Err(refusal) => return Exploration::blank(vec![refusal]),
    };
    exploration.format = tidy.format;
    exploration.description = describe(&request.name, &tidy.text);
    let input = Input::new(job, &request.name, &tidy);
    let recorded = run_the_test(job, &input, &request.pick, siblings, &mut exploration);

    job.renew_budget();
    let mut tracer = Tracer::new(job, &input);
    if let Err(cause) = trace(&mut tracer, recorded, &request.pick, &mut exploration) {
        tracer.diagnostics.push(Diagnostic::error(cause));
    }
    let Tracer { mut trace, diagnostics, mut notices, .. } = tracer;
    if trace.functions.is_empty() && matches!(tidy.format, Format::Mir | Format::Ir) {
        let reader = match tidy.format {
            Format::Mir => Invocation::new(Tool::Llc, &["-run-pass=none"]),
            _ => Invocation::new(Tool::Opt, &["-S"]),
        };
        trace = run_tool(&reader, &tidy.text, true).trace;
    }
    if input.upgraded.is_some() {
        let message = "The input is spelled as an older LLVM spelled it, so it was upgraded before \
                       LLVM read it. `passlens upgrade` prints that text.";
        notices.insert(0, Notice::new("upgraded", message));
    }
    let of_script = exploration.test.iter().flat_map(|test| test.diagnostics.iter().cloned());
    let diagnostics = tidy.with_own(diagnostics.into_iter().chain(of_script));
    Exploration { trace, diagnostics, notices, ..exploration }
}

/// Runs every RUN line, and gives the calls of the picked one.
fn run_the_test(
    job: &Job,
    input: &Input,
    pick: &Pick,
    siblings: Siblings,
    exploration: &mut Exploration,
) -> Vec<Recorded> {
    let script = Script::parse(&input.path, input.text);
    if script.runs.is_empty() && script.diagnostics.is_empty() {
        return vec![];
    }
    let follow = match pick {
        Pick::Auto => Follow::First,
        Pick::RunLine { index } => Follow::Line(*index),
        Pick::Command { .. } => Follow::Nothing,
    };
    let mut tools = RealTools::new(job, input, siblings, follow);
    exploration.test = Some(tools.run_test());
    if let Follow::Line(index) = tools.follow {
        exploration.run = Some(index).filter(|_| index < script.runs.len());
    }
    tools.recorded
}

fn trace(
    tracer: &mut Tracer,
    recorded: Vec<Recorded>,
    pick: &Pick,
    exploration: &mut Exploration,
) -> Result<(), String> {
    if let Some(first) = recorded.first() {
        exploration.command = Some(first.invocation.without_files());
        recorded.iter().for_each(|call| tracer.follow(call));
        return Ok(());
    }
    let Input { path, text, .. } = tracer.input;
    let words = match pick {
        Pick::RunLine { index } => return Err(why_not_followed(*index, exploration)),
        Pick::Command { line } => passlens_lit::split_words(line)?,
        Pick::Auto => command::suggested_by(text, exploration.format)?,
    };
    let quoted: Vec<_> = words.iter().map(|word| passlens_lit::quote(word)).collect();
    exploration.command = Some(quoted.join(" "));
    match Command::check(tracer.job.llvm, &words)? {
        Command::Clang(flags) => c::compile(tracer, &flags)?,
        Command::Llvm(mut invocation) => {
            invocation.inputs = vec![path.clone()];
            let mut files = Files::default();
            files.write(path, tracer.input.for_llvm());
            tracer.follow(&Recorded { invocation, stdin: vec![], files });
        }
    }
    Ok(())
}

fn why_not_followed(index: usize, exploration: &Exploration) -> String {
    let number = index.saturating_add(1);
    match exploration.test.as_ref().and_then(|test| test.runs.get(index)).map(|run| &run.status) {
        None => format!("there is no RUN line {number}"),
        Some(Status::Pass) => format!("RUN line {number} calls neither `llc` nor `opt`"),
        Some(Status::Fail { cause } | Status::Unsupported { cause }) => cause.clone(),
    }
}
