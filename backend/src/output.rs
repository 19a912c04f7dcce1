//! Writes the user's files, but never over the input.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use same_file::Handle;

/// `input` may be `-`. The two are compared as files, so a link or another spelling hides nothing.
pub fn write(path: &Path, input: &Path, contents: &str) -> Result<()> {
    let read = || if input == "-" { Handle::stdin() } else { Handle::from_path(input) };
    // Opening a pipe would block, and a device such as `/dev/null` loses nothing.
    let is_input = path.is_file()
        && (input == "-" || input.is_file())
        && read().is_ok_and(|read| Handle::from_path(path).is_ok_and(|written| read == written));
    ensure!(!is_input, "{} is the input; name another file for the output", path.display());
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}
