//! `passlens verify`.

pub mod args;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use args::{LlvmFlags, SubjectArgs, parse_among_llvm_flags};
use clap::Parser;
use passlens_base::source::Diagnostic;
use passlens_engine::{Exploration, Pick};
use passlens_llvm::Depth;
use passlens_verify::{Finding, write_steps, write_summary};

use crate::engine::scope_of;
use crate::input::Input;
use crate::{BAD_INPUT, message};

const COUNTEREXAMPLE: u8 = 1;
const COULD_NOT_EXECUTE: u8 = 3;
/// More steps than this would push the summary off the screen.
const MOST_LISTED: usize = 20;
/// The notices that bear on what was checked.
const TOLD: [&str; 3] = ["not-llvms", "no-context", "debian-neon"];

/// Run each function before and after its passes, or in two files, on the same inputs.
///
/// Flags of `llc` or `opt` choose the passes. Without any, the file's RUN line or its opening
/// comment does. A file with `@src` and `@tgt` and no command compares those two.
#[derive(Parser)]
#[command(
    name = "passlens verify",
    after_help = "Exit codes: 0 no difference found, 1 a counterexample, 2 bad input, 3 could not \
                  execute or decide."
)]
struct Args {
    /// IR, MIR, C or C++.
    file: PathBuf,
    /// The same functions, changed. Then no pass runs.
    after: Option<PathBuf>,
    /// List every step after the summary, however many there are.
    #[arg(long)]
    all: bool,
    /// Print the findings as JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(words: &[String]) -> Result<ExitCode> {
    let (args, flags): (Args, _) = parse_among_llvm_flags(words);
    let (findings, has_errors) = find(&args, &flags)?;
    ensure!(has_errors || !findings.is_empty(), "there is no function to run");

    let mut out = io::stdout().lock();
    if args.json {
        serde_json::to_writer(&mut out, &findings).map_err(io::Error::from)?;
        writeln!(out)?;
    } else if !findings.is_empty() {
        write_summary(&mut out, &findings)?;
        if args.all || findings.len() <= MOST_LISTED {
            write_steps(&mut out, &findings)?;
        }
    }
    Ok(ExitCode::from(match has_errors {
        true => BAD_INPUT,
        _ if findings.iter().any(Finding::is_wrong) => COUNTEREXAMPLE,
        _ if findings.iter().all(Finding::is_cleared) => 0,
        _ => COULD_NOT_EXECUTE,
    }))
}

/// Also says whether an input has errors.
fn find(
    Args { file, after, subject, .. }: &Args,
    flags: &LlvmFlags,
) -> Result<(Vec<Finding>, bool)> {
    let has_errors = |it: &Exploration| it.diagnostics.iter().any(Diagnostic::is_error);
    if let Some(after) = after {
        let before = explore(subject, file, &|text| flags.reading(text, None))?;
        let after =
            explore(subject, after, &|text| flags.reading(text, before.trace.triple.as_deref()))?;
        let findings = subject.search().in_files(&before.trace, &after.trace);
        return Ok((findings, has_errors(&before) || has_errors(&after)));
    }
    let exploration = explore(subject, file, &|_| flags.passes())?;
    let has_steps = exploration.trace.functions.iter().any(|it| !it.steps.is_empty());
    let is_declined = exploration.notices.iter().any(|notice| notice.id == "not-built-in");
    ensure!(
        has_steps || is_declined || has_errors(&exploration),
        "no pass runs: name one, as in `-run-pass=peephole-opt`, give a second file, or call two \
         functions `@src` and `@tgt`"
    );
    Ok((subject.search().in_passes(&exploration), has_errors(&exploration)))
}

fn explore(args: &SubjectArgs, path: &Path, pick: &dyn Fn(&str) -> Pick) -> Result<Exploration> {
    let input = Input::read(path)?;
    let request = args::request(path, &input, pick(&input.text));
    let scope = scope_of(args.function.as_deref(), Depth::Context);
    let exploration =
        args.engine.explore_anywhere(path, &request, &scope, &args.source.origin(path)?)?;
    message::print(&input, &exploration.diagnostics);
    for notice in exploration.notices.iter().filter(|it| TOLD.contains(&it.id.as_str())) {
        eprintln!("{}: note: {}", input.name, notice.message);
    }
    Ok(exploration)
}
