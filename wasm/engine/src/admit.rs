//! What is turned away before any reader sees it.

use passlens_base::source::{Diagnostic, Tidy, tidy};

/// The largest input that is read, in bytes. LLVM's largest tests have a tenth of it.
pub const MAX_SOURCE_BYTES: usize = 64 << 20;

/// Bare and wrapped bitcode, as they look once they have been taken for UTF-8.
const BITCODE_STARTS: [&str; 2] = ["BC\u{fffd}", "\u{fffd}\u{fffd}\u{17}\u{b}"];

pub fn too_large() -> Diagnostic {
    let megabytes = MAX_SOURCE_BYTES >> 20;
    Diagnostic::error(format!(
        "the input is over {megabytes} MB; `llvm-extract -func=NAME` cuts one function out of it"
    ))
}

pub fn admit(source: &str) -> Result<Tidy, Diagnostic> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(too_large());
    }
    if BITCODE_STARTS.iter().any(|start| source.starts_with(start)) {
        return Err(Diagnostic::error("this is LLVM bitcode; `llvm-dis` turns it into text"));
    }
    if source.lines().next().is_some_and(|line| line.contains('\0')) {
        return Err(Diagnostic::error("this is a binary file, and passlens reads text"));
    }
    Ok(tidy(source))
}
