//! `passlens filecheck`.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::input;

pub fn run(args: &[String]) -> Result<ExitCode> {
    let mut read = |path: &str| read_bytes(path).map_err(|error| error.root_cause().to_string());
    let run = passlens_lit::filecheck(args, env::var("FILECHECK_OPTS").ok().as_deref(), &mut read);
    io::stdout().write_all(&run.stdout)?;
    io::stderr().write_all(&run.stderr)?;
    Ok(ExitCode::from(run.exit_code as u8))
}

fn read_bytes(path: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input::open(Path::new(path))?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
