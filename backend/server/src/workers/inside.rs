//! `passlens worker`: does the jobs that come by the socket that is its standard input.

use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{self, ExitCode};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{fs, thread};

use passlens_llvm::Cancel;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::wire::{self, Order, Reply};
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::limits;

#[derive(Clone, Debug, clap::Args)]
pub struct WorkerArgs {
    #[arg(long)]
    memory_mb: u32,
    #[arg(long)]
    background: bool,
}

/// One thread does the jobs. This one listens, and so notices at once when the server is gone.
pub fn work(args: &WorkerArgs) -> anyhow::Result<ExitCode> {
    tracing_subscriber::fmt().with_writer(io::stderr).without_time().init();
    limit_self(args);
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut orders = BufReader::new(socket.try_clone()?);
    let (sender, jobs) = mpsc::channel::<(Job, Vec<u8>, Cancel)>();
    let doer = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(move || {
        for (job, input, cancel) in jobs {
            // The server logs what a worker has printed once that has ended.
            match catch_unwind(AssertUnwindSafe(|| job.perform(input, &cancel))) {
                Ok(Err(problem)) if problem.status.is_server_error() => process::exit(1),
                Ok(outcome) => _ = answer(&socket, outcome),
                Err(_) => process::exit(1),
            }
        }
    })?;

    let mut cancel = Cancel::default();
    while let Ok((order, length)) = wire::read_head::<Order<Job>>(&mut orders)
        && let Ok(input) = wire::read_bytes(&mut orders, length)
    {
        cancel.set();
        if let Some(job) = order {
            cancel = Cancel::default();
            sender.send((job, input, cancel.clone())).ok();
        }
    }

    // A job of the LLVM engine takes this chance to remove its folder.
    cancel.set();
    drop(sender);
    let cancelled_at = Instant::now();
    while !doer.is_finished() && cancelled_at.elapsed() < limits::CANCEL_TIME {
        thread::sleep(Duration::from_millis(5));
    }
    Ok(ExitCode::SUCCESS)
}

fn limit_self(args: &WorkerArgs) {
    // The server measures this process too, but not often enough to stop one large allocation.
    // A core dump would hold the user's code.
    for (resource, wanted) in
        [(Resource::Data, u64::from(args.memory_mb) << 20), (Resource::Core, 0)]
    {
        let limit = getrlimit(resource);
        let current = Some(limit.current.map_or(wanted, |current| current.min(wanted)));
        setrlimit(resource, Rlimit { current, ..limit }).ok();
    }
    // A machine that runs out of memory kills workers before their server.
    fs::write("/proc/self/oom_score_adj", "1000").ok();
    if args.background {
        // Not `nice`, which would add to what the indexer's thread has handed down.
        rustix::process::setpriority_process(None, 10).ok();
    }
}

fn answer(socket: &UnixStream, outcome: Result<Output, Problem>) -> io::Result<()> {
    match outcome {
        Ok(output) if output.bytes.len() > limits::ANSWER_BYTES => {
            let megabytes = limits::ANSWER_BYTES >> 20;
            let message = format!("The answer would be larger than the limit of {megabytes} MB.");
            answer(socket, Err(Problem::too_costly(message)))
        }
        Ok(Output { bytes, is_repeatable }) => {
            wire::send(socket, &Reply::Done { is_repeatable }, &bytes)
        }
        Err(Problem { status, code, message }) => {
            let reply = Reply::Refused { status: status.as_u16(), code: code.into(), message };
            wire::send(socket, &reply, &[])
        }
    }
}
