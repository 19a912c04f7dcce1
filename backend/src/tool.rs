//! `passlens llc` and `passlens opt`.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use passlens_engine::{Invocation, Tool, run_tool, tool_help};

use crate::input::Input;
use crate::message;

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

    let input = Input::read(Path::new(call.input().unwrap_or("-")))?;
    let run = run_tool(&call, &input.text, false);
    message::print(&input, &run.diagnostics);
    if run.has_errors() {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(cause) = run.unsupported {
        bail!(cause);
    }
    match call.output() {
        Some(path) => {
            fs::write(&path, run.output).with_context(|| format!("cannot write {path}"))?;
        }
        None => io::stdout().write_all(run.output.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}
