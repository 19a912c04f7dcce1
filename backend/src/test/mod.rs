//! `passlens test`.

mod xunit;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result};
use passlens_lit::{RunResult, Status, TestResult};
use passlens_llvm::{Selection, TestFile};
use serde::Serialize;

use crate::engine::{Chosen, EngineArgs};
use crate::output;
use crate::progress::Progress;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if a test fails. An unsupported test is no failure.")]
pub struct Args {
    /// Test files, or folders of them.
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Print one JSON document.
    #[arg(long)]
    json: bool,
    /// Also write the results to this file, in lit's XML.
    #[arg(long, value_name = "FILE")]
    xunit_xml_output: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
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
    #[serde(skip)]
    path_in_suite: String,
    #[serde(skip)]
    seconds: f64,
}

#[derive(Default, Serialize)]
struct Report {
    passed: usize,
    failed: usize,
    unsupported: usize,
    tests: Vec<Verdict>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (start, threads) = (Instant::now(), args.selection.threads());
    let engine = args.engine.open_for(threads)?;
    let tests = args.selection.find(&args.paths, &engine.features()?)?;
    let xml = args.xunit_xml_output.as_ref().map(|path| create(path, &tests)).transpose()?;
    let mut out = io::stdout().lock();
    let mut report = Report::default();
    run_in_order(&engine, &tests, threads, |verdict| {
        let verdict = report.add(verdict);
        if args.json { Ok(()) } else { verdict.print(&mut out) }
    })?;
    if let Some(mut file) = xml {
        file.write_all(xunit::write(&report, start.elapsed()).as_bytes())?;
    }
    let Report { passed, failed, unsupported, .. } = report;
    if args.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        writeln!(out, "{passed} passed, {failed} failed, {unsupported} unsupported")?;
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

/// Before the tests run, so that a wrong path costs no time.
fn create(path: &Path, tests: &[TestFile]) -> Result<File> {
    tests.iter().try_for_each(|test| output::ensure_is_not(path, &test.path))?;
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// A slow test holds up the report, but no other test.
fn run_in_order(
    engine: &Chosen,
    tests: &[TestFile],
    threads: usize,
    mut take: impl FnMut(Verdict) -> io::Result<()>,
) -> io::Result<()> {
    let (started, progress) =
        (AtomicUsize::new(0), Progress::new(tests.len(), "tests").also_in_logs());
    thread::scope(|scope| {
        let (sender, verdicts) = mpsc::channel();
        for sender in vec![sender; threads.min(tests.len())] {
            let places = std::iter::repeat_with(|| started.fetch_add(1, Ordering::Relaxed));
            let mut own = places.map_while(|place| Some((place, tests.get(place)?)));
            scope.spawn(move || {
                own.all(|(place, test)| sender.send((place, judge(engine, test))).is_ok())
            });
        }
        let (mut waiting, mut next) = (BTreeMap::new(), 0);
        for (place, verdict) in verdicts {
            waiting.insert(place, verdict);
            progress.clear();
            while let Some(verdict) = waiting.remove(&next) {
                take(verdict)?;
                next += 1;
            }
            progress.advance();
        }
        Ok(())
    })
}

fn judge(engine: &Chosen, test: &TestFile) -> Verdict {
    let start = Instant::now();
    let (status, log) = match engine.run_test(test) {
        Ok(result) => (result.status.clone(), failure_log(&result)),
        Err(error) => (Status::Fail { cause: format!("{error:#}") }, None),
    };
    let (status, cause) = match status {
        Status::Pass => ("pass", None),
        Status::Fail { cause } => ("fail", Some(cause)),
        Status::Unsupported { cause } => ("unsupported", Some(cause)),
    };
    let (path, path_in_suite) = (test.path.display().to_string(), test.path_in_suite());
    Verdict { path, status, cause, log, path_in_suite, seconds: start.elapsed().as_secs_f64() }
}

fn failure_log(result: &TestResult) -> Option<String> {
    let has_failed = |status: &Status| matches!(status, Status::Fail { .. });
    let run = result.runs.iter().find(|run| has_failed(&run.status) && has_failed(&result.status));
    run.map(|RunResult { first_line, text, stderr, .. }| {
        format!("RUN at line {first_line}: {text}\n{stderr}")
    })
}

impl Report {
    fn add(&mut self, verdict: Verdict) -> &Verdict {
        *match verdict.status {
            "pass" => &mut self.passed,
            "fail" => &mut self.failed,
            _ => &mut self.unsupported,
        } += 1;
        self.tests.push_mut(verdict)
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
