//! RUN lines and FileCheck, against LLVM's.

mod built_in;
mod codegen;
mod own_tests;
mod patterns;
pub mod shell;

use std::fs;

use anyhow::Result;

use super::{Case, Suite};
use crate::oracle;

pub const SUITES: &[Suite] = &[
    Suite { name: "filecheck-tests", run: own_tests::run },
    Suite { name: "filecheck-codegen", run: codegen::run },
    Suite { name: "filecheck-patterns", run: patterns::run },
    Suite { name: "built-in-verdicts", run: built_in::run },
];

/// Runs both FileChecks. One case compares their exit codes, the other their messages. There are
/// none if LLVM's crashes, as it does on some back-references.
fn compare(name: &str, args: &[String], input: &str) -> Result<Vec<Case>> {
    let llvms = oracle::tool("FileCheck")?;
    let theirs = llvms.run_uncached(args, input)?;
    if theirs.code.is_none() {
        return Ok(vec![]);
    }
    let mut read = |path: &str| match path {
        "-" => Ok(input.into()),
        _ => fs::read(path).map_err(|error| error.to_string()),
    };
    let ours = passlens_lit::filecheck(args, None, &mut read);
    let messages = String::from_utf8_lossy(&ours.stderr);
    let verdict = if theirs.code == Some(ours.exit_code) {
        Ok(())
    } else {
        let codes = format!("LLVM exits with {:?}, we with {}", theirs.code, ours.exit_code);
        Err(format!("{codes}\n--- LLVM\n{}\n--- passlens\n{messages}", theirs.stderr))
    };
    let their_messages = theirs.stderr.replace(&*llvms.path.to_string_lossy(), "FileCheck");
    Ok(vec![Case::new(name, verdict), Case::same_text(name, &their_messages, &messages)])
}

/// Parts the cases that [`compare`] gave into verdicts and messages.
fn unzip(cases: Vec<Case>) -> (Vec<Case>, Vec<Case>) {
    let mut cases = cases.into_iter();
    std::iter::from_fn(|| cases.next().zip(cases.next())).unzip()
}
