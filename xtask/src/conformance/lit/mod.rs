//! RUN lines and FileCheck, against LLVM's.

mod built_in;
mod codegen;
mod own_tests;
mod patterns;
mod real;
pub mod shell;

use std::fs;

use anyhow::Result;

use super::{Case, Figure, Suite};
use crate::oracle;

pub const SUITES: &[Suite] = &[
    Suite { name: "filecheck-tests", run: own_tests::run },
    Suite { name: "filecheck-codegen", run: codegen::run },
    Suite { name: "filecheck-patterns", run: patterns::run },
    Suite { name: "lit-verdicts", run: real::run },
    Suite { name: "built-in-verdicts", run: built_in::run },
];

/// Ends the name of a case that compares messages.
const MESSAGES: &str = " (messages)";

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
    let is_silent = their_messages.is_empty() && messages.is_empty();
    let messages = Case::same_text(format!("{name}{MESSAGES}"), &their_messages, &messages);
    Ok([Case::new(name, verdict)].into_iter().chain((!is_silent).then_some(messages)).collect())
}

/// Of the cases that [`compare`] gave.
fn figures(inputs: &str, cases: Vec<Case>) -> Vec<Figure> {
    let (messages, verdicts) = cases.into_iter().partition(|case| case.name.ends_with(MESSAGES));
    vec![
        Figure::new(format!("verdicts on {inputs}"), verdicts)
            .leaving_out("runs in which LLVM's FileCheck crashes"),
        Figure::new(format!("messages on {inputs}, byte for byte"), messages)
            .leaving_out("runs in which neither FileCheck prints anything"),
    ]
}
