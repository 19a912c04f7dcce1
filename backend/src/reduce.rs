//! `passlens reduce`.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use passlens_llvm::{Cancel, TestFile};
use passlens_verify::reduce::{Error, Order, Progress, Reduction, reduce};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::input::Input;
use crate::output;
use crate::verify::args::{self, SubjectArgs, parse_among_llvm_flags};

const NO_FAULT: u8 = 1;
const INTERRUPTED: i32 = 130;
const REPORT: &str = "report.md";
/// Where standard error is no terminal, a line of progress comes this often.
const LOG_INTERVAL: Duration = Duration::from_secs(5);

/// Shrink the input on which a pass of LLVM's crashes or miscompiles, and write a bug report.
///
/// The passes are chosen as for `verify`. Ctrl-C ends the shrinking, and keeps the best result.
#[derive(Parser)]
#[command(
    name = "passlens reduce",
    after_help = "Exit codes: 0 the report is written, 1 no fault was found, 2 bad input."
)]
struct Args {
    /// IR, MIR, C or C++.
    file: PathBuf,
    /// The folder for reduced.ll or reduced.mir, and report.md.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The time that shrinking may take.
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    seconds: u32,
    #[command(flatten)]
    subject: SubjectArgs,
}

pub fn run(words: &[String]) -> Result<ExitCode> {
    let (args, flags): (Args, _) = parse_among_llvm_flags(words);
    let Args { file: path, subject, seconds, .. } = &args;
    let input = Input::read(path)?;
    let engines = subject.engine.open_all()?;
    let test = TestFile::new(path.clone());
    let order = Order {
        request: &args::request(path, &input, flags.passes()),
        origin: &subject.source.origin(path)?,
        siblings: &test.siblings(),
        llvm: None,
        search: &subject.search(),
        time: Duration::from_secs((*seconds).into()),
        stop: &stop_on_signal()?,
        cancel: &Cancel::default(),
    };
    let mut keeper =
        Keeper { args: &args, start: Instant::now(), told: None, kept: None, error: None };
    let outcome = reduce(&Vec::from_iter(&engines), &order, &mut |progress| {
        keeper.note(&progress);
        keeper.error.iter().for_each(|_| order.stop.set());
    });
    keeper.clear_line();
    keeper.error.take().map_or(Ok(()), Err)?;
    let Reduction { title, name, text, report, is_complete, obstacle } = match outcome {
        Err(error @ Error::NoFault(_)) => {
            eprintln!("passlens: {error}");
            return Ok(ExitCode::from(NO_FAULT));
        }
        outcome => outcome?,
    };
    keeper.keep(&name, &text)?;
    output::write(&args.output.join(REPORT), path, &report)?;
    obstacle.iter().for_each(|cause| eprintln!("passlens: warning: {cause}"));
    let state = if is_complete { "" } else { "; it was stopped, and may shrink further" };
    println!("{title}");
    println!("{}: {} lines{state}", args.output.join(name).display(), text.lines().count());
    println!("{}", args.output.join(REPORT).display());
    Ok(ExitCode::SUCCESS)
}

/// A second signal ends the program at once.
fn stop_on_signal() -> io::Result<Cancel> {
    let stop = Cancel::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, INTERRUPTED, stop.flag())?;
        signal_hook::flag::register(signal, stop.flag())?;
    }
    Ok(stop)
}

/// Shows progress, and writes each better result at once, so that nothing can lose it.
struct Keeper<'a> {
    args: &'a Args,
    start: Instant,
    told: Option<Instant>,
    /// The file that holds the best result.
    kept: Option<PathBuf>,
    error: Option<anyhow::Error>,
}

impl Keeper<'_> {
    fn note(&mut self, Progress { case, is_new, tests }: &Progress) {
        if *is_new && self.error.is_none() {
            self.error = self.keep(case.file_name(), &case.file()).err();
        }
        let is_terminal = io::stderr().is_terminal();
        if is_terminal || self.told.is_none_or(|told| told.elapsed() >= LOG_INTERVAL) {
            self.clear_line();
            let (lines, seconds, most) =
                (case.lines(), self.start.elapsed().as_secs(), self.args.seconds);
            let end = if is_terminal { "" } else { "\n" };
            eprint!(
                "{}: {lines} lines, after {tests} tests and {seconds} of {most} s{end}",
                case.file_name()
            );
            self.told = Some(Instant::now());
        }
    }

    fn clear_line(&self) {
        if self.told.is_some() && io::stderr().is_terminal() {
            eprint!("\r\x1b[K");
        }
    }

    fn keep(&mut self, name: &str, text: &str) -> Result<()> {
        let Args { output: folder, file, .. } = self.args;
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let path = folder.join(name);
        output::write(&path, file, text)?;
        // MIR takes the place of the IR that it came from.
        let earlier = self.kept.replace(path.clone()).filter(|earlier| *earlier != path);
        Ok(earlier.map_or(Ok(()), fs::remove_file)?)
    }
}
