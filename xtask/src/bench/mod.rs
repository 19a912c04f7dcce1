//! Measures a release build beside its peers, and against itself at ten times the size.

mod compare;
mod inputs;
mod lit;
mod loops;
mod peers;
mod rewrites;
mod scaling;
mod source;
mod usual;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

const ONE_SECOND: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Only the rows whose name contains this.
    only: Option<String>,
    #[arg(long, env = "PASSLENS_BIN")]
    passlens: PathBuf,
    /// LLVM's tests, for the rows of a usual test and of the largest.
    #[arg(long, env = "PASSLENS_LLVM_TESTS")]
    tests: Option<PathBuf>,
}

struct Bench {
    args: Args,
    folder: TempDir,
    misses: usize,
}

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut bench = Bench { args, folder: tempfile::tempdir()?, misses: 0 };
    usual::run(&mut bench)?;
    peers::run(&mut bench)?;
    source::run(&mut bench)?;
    loops::run(&mut bench)?;
    compare::run(&mut bench)?;
    rewrites::run(&mut bench)?;
    lit::run(&mut bench)?;
    scaling::run(&mut bench)?;
    Ok(if bench.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Bench {
    fn wants(&self, row: &str) -> bool {
        self.args.only.as_ref().is_none_or(|only| row.contains(only))
    }

    fn report(&mut self, row: &str, is_met: bool, figures: String) {
        println!("{} {row}: {figures}", if is_met { "met   " } else { "MISSED" });
        self.misses += usize::from(!is_met);
    }

    /// Returns the path, as a word of a command.
    fn write(&self, name: &str, text: &str) -> Result<String> {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text)?;
        Ok(path.display().to_string())
    }

    fn passlens(&self, line: &str) -> Result<Cost> {
        cost_of(&self.args.passlens, line, ONE_SECOND)
    }
}

/// The median of as many runs as fit in `time`, and of at least three.
fn median_milliseconds(time: Duration, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let (start, mut times) = (Instant::now(), vec![]);
    while times.len() < 3 || start.elapsed() < time {
        let started = Instant::now();
        work()?;
        times.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(median(times))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Of a whole process. GNU `time` gives its peak memory, in a run of its own.
fn cost_of(program: &Path, line: &str, time: Duration) -> Result<Cost> {
    let words = line.split_whitespace();
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(program).args(words.clone()).stdout(Stdio::null());
    let output = timed.output().context("no GNU `time` on PATH")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} {line}: {errors}", program.display());
    let kilobytes: f64 = errors.lines().last().unwrap_or("").parse()?;
    let mut command = Command::new(program);
    command.args(words).stdout(Stdio::null()).stderr(Stdio::null());
    let milliseconds = median_milliseconds(time, || Ok(command.status().map(drop)?))?;
    Ok(Cost { milliseconds, megabytes: kilobytes / 1000.0 })
}
