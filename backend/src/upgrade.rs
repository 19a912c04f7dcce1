//! `passlens upgrade`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use passlens_base::source::Diagnostic;

use crate::input::Input;
use crate::message;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a part could not be upgraded. The rest is still printed.")]
pub struct Args {
    /// IR or MIR of LLVM 3.9 or later; `-` is standard input.
    file: PathBuf,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let input = Input::read(&args.file)?;
    let upgrade = passlens_engine::upgrade(&input.text);
    io::stdout().write_all(upgrade.text.as_bytes())?;
    message::print(&input, &upgrade.diagnostics);
    Ok(ExitCode::from(u8::from(upgrade.diagnostics.iter().any(Diagnostic::is_error))))
}
