//! Sends a server the costliest requests that are known, two at a time, while a third client
//! searches. Each must be answered or refused in time, and all processes must stay under the cap.

mod cases;
mod server;
mod texts;

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::cases::Case;
use self::server::{Answer, Server};

const CAP_MB: u64 = 2000;
/// The server's defaults, and a second to send 16 MB and notice the deadline.
const DEADLINE: Duration = Duration::from_secs(20 + 1);
const LLVM_DEADLINE: Duration = Duration::from_secs(140 + 1);
const SEARCH_DEADLINE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// A release build.
    #[arg(long, value_name = "FILE")]
    passlens: PathBuf,
    /// How many copies of each request to send at once.
    #[arg(long, default_value_t = 2)]
    clients: usize,
    /// Only the cases that have this in their route or name.
    #[arg(default_value = "")]
    only: String,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let server = Server::start(&args.passlens, CAP_MB)?;
    let mut is_good = true;
    println!(
        "| route | input | answers | s | MB | slowest search, ms |\n|---|---|---|---|---|---|"
    );
    for case in cases::all() {
        if format!("{} {}", case.route, case.name).contains(&args.only) {
            is_good &= measure(&server, &case, args.clients)?;
        }
    }
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure(server: &Server, case: &Case, clients: usize) -> Result<bool> {
    let text = (case.input)();
    let is_file = case.route.contains(cases::FILE);
    if is_file {
        server.put_in_corpus(cases::FILE, &text)?;
    }
    let body = (!is_file).then_some(&*text);
    let (mut peak_mb, mut slowest_search) = (0, Duration::ZERO);
    let answers: Vec<Answer> = thread::scope(|scope| {
        let requests: Vec<_> =
            (0..clients).map(|_| scope.spawn(|| server.ask(case.route, body))).collect();
        let mut next_search = Instant::now();
        while requests.iter().any(|request| !request.is_finished()) {
            peak_mb = peak_mb.max(server.memory_mb());
            if Instant::now() >= next_search {
                let search = server.ask("/api/v1/search?q=RUN&path=fixtures", None)?;
                anyhow::ensure!(search.outcome == "200", "a search got {}", search.outcome);
                slowest_search = slowest_search.max(search.time);
                next_search = Instant::now() + Duration::from_millis(250);
            }
            thread::sleep(Duration::from_millis(10));
        }
        requests.into_iter().map(|request| request.join().expect("it does not panic")).collect()
    })?;
    if is_file {
        server.put_in_corpus(cases::FILE, "")?;
    }

    let time = answers.iter().map(|answer| answer.time).max().unwrap_or_default();
    let mut outcomes: Vec<_> = answers.iter().map(|answer| &*answer.outcome).collect();
    outcomes.sort_unstable();
    outcomes.dedup();
    let is_expected = |outcome: &&str| ["200", "413", "422", "429"].contains(&&outcome[..3]);
    let is_good = outcomes.iter().all(is_expected)
        && time <= if case.name.starts_with("LLVM") { LLVM_DEADLINE } else { DEADLINE }
        && peak_mb < CAP_MB
        && slowest_search < SEARCH_DEADLINE;
    println!(
        "| `{}` | {} | {} | {:.1} | {peak_mb} | {} |{}",
        case.route,
        case.name,
        outcomes.join(", "),
        time.as_secs_f32(),
        slowest_search.as_millis(),
        if is_good { "" } else { " FAIL" }
    );
    Ok(is_good)
}
