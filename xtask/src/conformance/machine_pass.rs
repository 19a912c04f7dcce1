//! Compares a machine pass with `llc`, function by function.

use anyhow::Result;
use passlens_engine::{Invocation, Tool, ToolRun, run_tool};
use passlens_lit::{Script, Status};

use super::{Case, TestFile};
use crate::oracle;

/// Runs the built-in `llc` or `opt`.
pub fn builtin(tool: Tool, args: &[impl AsRef<str>], input: &str) -> ToolRun {
    run_tool(&Invocation::new(tool, args), input, false)
}

/// A test's verdict on the built-in engine.
pub fn status_of(test: &TestFile) -> Status {
    let file = passlens_llvm::TestFile::new(&test.path);
    passlens_engine::run_test(&file.name(), &test.text, &file.siblings()).status
}

/// That verdict as a case.
pub fn run_lines(test: &TestFile) -> Case {
    let result = match status_of(test) {
        Status::Pass => Ok(()),
        Status::Fail { cause } | Status::Unsupported { cause } => Err(cause),
    };
    Case::new(&test.name, result)
}

/// Each `llc` command of a test's RUN lines.
pub fn llc_commands(test: &TestFile) -> Vec<Invocation> {
    let script = Script::parse(&test.name, &test.text);
    let commands = script.runs.iter().flat_map(|run| run.commands());
    commands.filter_map(Invocation::of).filter(|call| call.tool == Tool::Llc).collect()
}

/// The MIR that `pass` gets when `llc` compiles `ir`. `None` if it does not get that far.
pub fn input_of(pass: &str, flags: &[String], ir: &str) -> Result<Option<String>> {
    let args = [flags, &[format!("-stop-before={pass}"), "-o".into(), "-".into()]].concat();
    let mir = oracle::tool("llc")?.run(&args, ir)?.ok();
    Ok(mir.filter(|mir| mir.starts_with("---")))
}

/// One case for each function of `mir`; none if `llc` itself cannot run the pass on it.
pub fn compare(name: &str, pass: &str, flags: &[String], mir: &str) -> Result<Vec<Case>> {
    let args_of = |pass| {
        let run_pass = ["-x=mir".into(), format!("-run-pass={pass}"), "-o".into(), "-".into()];
        [flags, &run_pass].concat()
    };
    let llc = |pass| anyhow::Ok(oracle::tool("llc")?.run(&args_of(pass), mir)?.ok());
    let Some(expected) = llc(pass)? else { return Ok(vec![]) };
    let expected = bodies(&expected);
    // Reading respells, so only what llc prints without the pass tells what the pass changed.
    let reprinted = if expected == bodies(mir) { None } else { llc("none")? };
    let before = bodies(reprinted.as_deref().unwrap_or(mir));

    let run = builtin(Tool::Llc, &args_of(pass), mir);
    let output = run.output.clone();
    let (ours, trouble) = (bodies(&output), run.result().err());
    let judge = |(function, body): (&str, &str)| {
        let name = format!("{name} @{function}");
        let case = match (ours.iter().find(|(ours, _)| *ours == function), &trouble) {
            (Some((_, ours)), _) => Case::same_text(name, body, ours),
            (None, trouble) => Case::new(name, Err(trouble.clone().unwrap_or("missing".into()))),
        };
        case.left_alone_if(before.contains(&(function, body)))
    };
    Ok(expected.into_iter().map(judge).collect())
}

/// The name and the body of each function in what `llc` prints.
pub fn bodies(mir: &str) -> Vec<(&str, &str)> {
    let functions = mir.split("---\nname:").skip(1).filter_map(|document| {
        let (name, rest) = document.split_once('\n')?;
        let (_, body) = rest.split_once("\nbody:")?;
        Some((name.trim(), body.split_once("\n...").map_or(body, |(body, _)| body)))
    });
    functions.collect()
}
