//! `passlens test`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail};
use passlens_lit::{RunResult, Status, TestResult};
use rayon::prelude::*;
use serde::Serialize;
use walkdir::WalkDir;

use crate::engine::{Chosen, EngineArgs};
use crate::input::{self, Input};

const TEST_EXTENSIONS: [&str; 5] = ["ll", "mir", "c", "txt", "test"];
/// Results are printed in order, this many at a time.
const BATCH: usize = 64;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a test fails. An unsupported test is no failure.")]
pub struct Args {
    /// Test files, or folders of them.
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print one JSON document.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

#[derive(Serialize)]
struct Verdict {
    path: String,
    status: &'static str,
    cause: Option<String>,
    /// What the first failed RUN line printed.
    #[serde(skip_serializing_if = "Option::is_none")]
    log: Option<String>,
}

#[derive(Default, Serialize)]
struct Report {
    passed: usize,
    failed: usize,
    unsupported: usize,
    tests: Vec<Verdict>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let engine = args.engine.open()?;
    let mut out = io::stdout().lock();
    let mut report = Report::default();
    for batch in find_tests(&args.paths)?.chunks(BATCH) {
        let results: Vec<_> = batch.par_iter().map(|path| run_one(&engine, path)).collect();
        for (path, (status, log)) in batch.iter().zip(results) {
            let verdict = report.add(path, status, log);
            if !args.json {
                verdict.print(&mut out)?;
            }
        }
    }
    let Report { passed, failed, unsupported, .. } = report;
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        writeln!(out, "{passed} passed, {failed} failed, {unsupported} unsupported")?;
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

/// A file that is named is a test, whatever its extension. `Inputs` folders hold none, as in lit.
fn find_tests(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut tests = Vec::new();
    for path in paths {
        if !path.is_dir() {
            input::open(path)?;
            tests.push(path.clone());
            continue;
        }
        let walk = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.file_name() != "Inputs") {
            let file = entry?.into_path();
            if file.extension().is_some_and(|e| TEST_EXTENSIONS.iter().any(|known| e == *known)) {
                tests.push(file);
            }
        }
    }
    if tests.is_empty() {
        bail!("found no test: their names end in .{}", TEST_EXTENSIONS.join(", ."));
    }
    Ok(tests)
}

fn run_one(engine: &Chosen, path: &Path) -> (Status, Option<String>) {
    match Input::read(path).and_then(|input| engine.run_test(path, &input.text)) {
        Ok(result) => (result.status.clone(), failure_log(&result)),
        Err(error) => (Status::Fail { cause: format!("{error:#}") }, None),
    }
}

fn failure_log(result: &TestResult) -> Option<String> {
    let has_failed = |status: &Status| matches!(status, Status::Fail { .. });
    let run = result.runs.iter().find(|run| has_failed(&run.status) && has_failed(&result.status));
    run.map(|RunResult { first_line, text, stderr, .. }| {
        format!("RUN at line {first_line}: {text}\n{stderr}")
    })
}

impl Report {
    fn add(&mut self, path: &Path, status: Status, log: Option<String>) -> &Verdict {
        let (count, status, cause) = match status {
            Status::Pass => (&mut self.passed, "pass", None),
            Status::Fail { cause } => (&mut self.failed, "fail", Some(cause)),
            Status::Unsupported { cause } => (&mut self.unsupported, "unsupported", Some(cause)),
        };
        *count += 1;
        self.tests.push_mut(Verdict { path: path.display().to_string(), status, cause, log })
    }
}

impl Verdict {
    fn print(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{}: {}", self.status.to_uppercase(), self.path)?;
        match &self.cause {
            Some(cause) => writeln!(out, ": {cause}")?,
            None => writeln!(out)?,
        }
        self.log.iter().flat_map(|log| log.lines()).try_for_each(|line| writeln!(out, "    {line}"))
    }
}
