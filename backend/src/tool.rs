//! `passlens llc` and `passlens opt`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use passlens_engine::{Invocation, Tool, run_tool, tool_help};

use crate::input::Input;
use crate::{message, output};

pub fn run(tool: Tool, args: &[String]) -> Result<ExitCode> {
    let call = Invocation::new(tool, args);
    if call.has("help") || call.has("h") {
        io::stdout().write_all(tool_help(tool).as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    if call.has("version") {
        let version = env!("CARGO_PKG_VERSION");
        writeln!(io::stdout(), "passlens {version}, which follows LLVM version 22.1")?;
        return Ok(ExitCode::SUCCESS);
    }

    let input_path = Path::new(call.input().unwrap_or("-"));
    let input = Input::read(input_path)?;
    let run = run_tool(&call, &input.text, false);
    message::print(&input, &run.diagnostics);
    if run.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(cause) = run.unsupported {
        bail!(cause);
    }
    if let Some(cause) = run.inexact.as_ref().filter(|_| tool == Tool::Opt) {
        eprintln!("{}: note: {cause}", input.name);
    }
    match call.output() {
        Some(path) => output::write(Path::new(&path), input_path, &run.output)?,
        None => io::stdout().write_all(run.output.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
