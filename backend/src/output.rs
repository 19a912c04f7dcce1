//! Writes the user's files, but never over the input.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

pub fn write(path: &Path, input: &Path, contents: &str) -> Result<()> {
    ensure_is_not(path, input)?;
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// `input` may be `-`. The two are compared as files, so a link or another spelling hides nothing.
pub fn ensure_is_not(path: &Path, input: &Path) -> Result<()> {
    let read = || if input == "-" { Handle::stdin() } else { Handle::from_path(input) };
    // Opening a pipe would block, and a device such as `/dev/null` loses nothing.
    let is_input = path.is_file()
        && (input == "-" || input.is_file())
        && read().is_ok_and(|read| Handle::from_path(path).is_ok_and(|written| read == written));
    ensure!(!is_input, "{} is the input; name another file for the output", path.display());
    Ok(())
}
