//! Feeds changed copies of real inputs to each reader and to the passes.
//!
//! An input that draws a new kind of message or reason joins those that are changed further.

mod mutate;
mod targets;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, panic, thread};

use anyhow::{Context, Result};
use fastrand::Rng;

use self::targets::{TARGETS, Target};
use crate::conformance::Setting;

/// What a WebAssembly module has.
const STACK_BYTES: usize = 1 << 20;
const SLOW: Duration = Duration::from_secs(3);
const HUNG: Duration = Duration::from_secs(40);
const LARGEST_KEPT: usize = 20_000;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = TARGETS.map(|target| target.name))]
    target: String,
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// LLVM's tests, as further inputs to start from.
    #[arg(long, env = "PASSLENS_LLVM_TESTS")]
    tests: Option<PathBuf>,
    /// Takes the findings. After a hang or a stack overflow, the input is in `TARGET-last`.
    #[arg(long, default_value = "target/fuzz")]
    out: PathBuf,
    /// Run this one input instead.
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
}

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
static INPUT_STARTED: Mutex<Option<Instant>> = Mutex::new(None);

pub fn run(args: Args) -> Result<ExitCode> {
    let target = *TARGETS.iter().find(|it| it.name == args.target).context("no such target")?;
    let worker =
        thread::Builder::new().stack_size(STACK_BYTES).spawn(move || match &args.replay {
            Some(file) => replay(target, file),
            None => fuzz(target, &args),
        })?;
    while !worker.is_finished() {
        thread::sleep(Duration::from_millis(100));
        if INPUT_STARTED.lock().is_ok_and(|start| start.is_some_and(|it| it.elapsed() > HUNG)) {
            println!("{}: an input hangs", target.name);
            return Ok(ExitCode::FAILURE);
        }
    }
    worker.join().unwrap_or(Ok(ExitCode::FAILURE))
}

fn replay(target: Target, file: &Path) -> Result<ExitCode> {
    println!("{:?}", (target.run)(&fs::read_to_string(file)?));
    Ok(ExitCode::SUCCESS)
}

fn fuzz(target: Target, args: &Args) -> Result<ExitCode> {
    let mut inputs = (target.seeds)(&Setting::new(args.tests.clone(), true, None)?)?;
    inputs.retain(|text| !text.is_empty() && text.len() < LARGEST_KEPT * 4);
    let seeds = inputs.len();
    fs::create_dir_all(&args.out)?;
    panic::set_hook(Box::new(|panic| {
        *LAST_PANIC.lock().unwrap() = panic.location().map(|it| it.to_string()).unwrap_or_default();
    }));
    let (start, random) = (Instant::now(), &mut Rng::with_seed(args.seed));
    let (mut kinds, mut faults, mut count) = (BTreeSet::new(), BTreeSet::new(), 0);
    while start.elapsed().as_secs() < args.seconds {
        // Kept inputs soon outnumber the seeds, and are mostly wrecks.
        let pool = if random.bool() { &inputs[..seeds] } else { &inputs[..] };
        let [first, other] = [(); 2].map(|()| &pool[random.usize(..pool.len())]);
        let input = (target.mutate)(first, other, random);
        fs::write(args.out.join(format!("{}-last", target.name)), &input)?;
        let started = *INPUT_STARTED.lock().unwrap().insert(Instant::now());
        let outcome = panic::catch_unwind(|| (target.run)(&input));
        count += 1;
        let fault = match &outcome {
            Err(_) => Some(format!("a panic at {}", LAST_PANIC.lock().unwrap())),
            Ok(_) => (started.elapsed() > SLOW).then(|| format!("input {count} is slow")),
        };
        if let Some(fault) = fault.filter(|fault| faults.insert(fault.clone())) {
            let file = args.out.join(format!("{}-{}-{count}", target.name, args.seed));
            println!("{}: {fault}", file.display());
            fs::write(file, &input)?;
        }
        let known = kinds.len();
        kinds.extend(outcome.iter().flatten().map(|message| kind_of(message)));
        if kinds.len() > known && input.len() < LARGEST_KEPT && !input.is_empty() {
            inputs.push(input);
        }
    }
    let (name, seconds, kinds) = (target.name, args.seconds, kinds.len());
    println!(
        "{name}: {count} inputs in {seconds} s, {kinds} kinds of message, {} faults",
        faults.len()
    );
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A message without what it quotes or counts.
fn kind_of(message: &str) -> String {
    let line = message.lines().next().unwrap_or("");
    let is_quote = |it| matches!(it, '`' | '\'' | '"');
    let before = line.split(is_quote).next().unwrap_or("");
    let own_words = if before.is_empty() { line.rsplit(is_quote).next() } else { Some(before) };
    own_words.unwrap_or("").chars().filter(char::is_ascii_lowercase).take(40).collect()
}
