//! Worker processes, which do every [`Job`].
//!
//! No reader, pass or view can promise to be quick on every text, and a thread can be neither
//! stopped nor given a memory limit. A process can. Workers are this same program, started when
//! they are needed and kept for the next job. The caller's [`Pool`](crate::http::Pool) decides
//! how many work at once.

mod inside;
mod memory;
mod process;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{io, thread};

use axum::body::Bytes;
use passlens_llvm::Cancel;
use tokio::sync::Semaphore;

pub use inside::{WorkerArgs, work};

use self::memory::Ledger;
use self::process::Worker;
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::{ServeArgs, limits};

const PAUSE_FOR_USERS: Duration = Duration::from_millis(500);

pub struct Workers {
    /// What a job may take, unless its caller says otherwise.
    pub time: Duration,
    memory: Arc<Ledger>,
    /// One permit for each byte of an answer that may be held in memory.
    answer_bytes: Arc<Semaphore>,
    idle: Mutex<Vec<Worker>>,
    llvm: Mutex<LlvmUse>,
    /// Held by the one job that runs behind users.
    turn_behind: Mutex<()>,
}

#[derive(Default)]
struct LlvmUse {
    users: usize,
    /// Of the job that runs behind them.
    behind: Cancel,
}

/// The time that a job may take.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// By the clock, for a job that a client waits for.
    Waiting(Duration),
    /// Of a processor, for a job of low priority: a busy machine can hold that up for long.
    Background(Duration),
}

/// A worker does jobs of one kind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Request,
    /// It keeps what it has learnt about each LLVM.
    Llvm,
    /// It has a low priority.
    Background,
}

/// Why a job gave no output.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{}", .0.message)]
    Refused(Problem),
    #[error("it takes longer than the {} s that this server allows (--job-seconds)", .0.as_secs())]
    OutOfTime(Duration),
    #[error("it needs more than the {0} MB of memory that this server allows (--job-memory-mb)")]
    OutOfMemory(u32),
    #[error("it is nested too deeply for a stack of {} MB", limits::STACK_BYTES >> 20)]
    OutOfStack,
    #[error("other jobs have the memory that it needs")]
    Crowded,
    #[error("it was cancelled")]
    Cancelled,
    #[error("the worker crashed: {0}")]
    Crashed(String),
    #[error("no worker can be started: {0}")]
    NotStarted(io::Error),
}

impl Workers {
    pub fn new(args: &ServeArgs) -> Self {
        Self {
            time: Duration::from_secs(args.job_seconds.into()),
            memory: Ledger::new(args.job_memory_mb).into(),
            answer_bytes: Semaphore::new(limits::ALL_ANSWERS_BYTES).into(),
            idle: Mutex::default(),
            llvm: Mutex::default(),
            turn_behind: Mutex::default(),
        }
    }

    /// Blocks until the job is done, or its worker has been killed.
    pub fn run(
        &self,
        job: &Job,
        input: &[u8],
        allowance: Allowance,
        cancel: &Cancel,
    ) -> Result<Output<Bytes>, Failure> {
        let (kind, time) = match allowance {
            Allowance::Background(time) => (Kind::Background, time),
            Allowance::Waiting(time) if job.uses_llvm() => (Kind::Llvm, time),
            Allowance::Waiting(time) => (Kind::Request, time),
        };
        let mut worker = self.hire(kind).map_err(|error| {
            tracing::error!(%error, "cannot start a worker");
            Failure::NotStarted(error)
        })?;
        if kind == Kind::Llvm {
            let mut llvm = lock(&self.llvm);
            llvm.users += 1;
            llvm.behind.set();
        }
        let outcome = worker.run(job, input, time, cancel, &self.answer_bytes);
        lock(&self.llvm).users -= usize::from(kind == Kind::Llvm);
        if worker.is_fit() {
            lock(&self.idle).push(worker);
        }
        outcome
    }

    /// Runs a job while no user's request is on LLVM. When one comes, the job gives up its core
    /// and its memory, and later starts again.
    pub fn run_behind_users(&self, job: &Job, time: Duration) -> Result<Output<Bytes>, Failure> {
        let _turn = lock(&self.turn_behind);
        loop {
            let cancel = Cancel::default();
            let is_free = {
                let mut llvm = lock(&self.llvm);
                llvm.behind = cancel.clone();
                llvm.users == 0
            };
            match is_free.then(|| self.run(job, &[], Allowance::Background(time), &cancel)) {
                Some(outcome) if outcome.is_ok() || !cancel.is_set() => return outcome,
                _ => thread::sleep(PAUSE_FOR_USERS),
            }
        }
    }

    fn hire(&self, kind: Kind) -> io::Result<Worker> {
        let last_used = || {
            let mut idle = lock(&self.idle);
            idle.iter().rposition(|worker| worker.kind == kind).map(|place| idle.remove(place))
        };
        let fit = std::iter::from_fn(last_used).find_map(|mut it| it.is_fit().then_some(it));
        fit.map_or_else(|| Worker::start(kind, &self.memory), Ok)
    }
}

/// A panic elsewhere leaves nothing half done behind these locks.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused(problem) => problem,
            Failure::OutOfTime(_) | Failure::OutOfMemory(_) | Failure::OutOfStack => {
                Self::too_costly(format!("The request was stopped: {failure}."))
            }
            Failure::Crowded => Self::busy(),
            // Nobody is left to read this one.
            Failure::Cancelled => Self::bad_request(failure.to_string()),
            Failure::Crashed(_) | Failure::NotStarted(_) => Self::internal(failure),
        }
    }
}
