//! One worker, as the server sees it.

use std::io::{self, ErrorKind, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use axum::body::Bytes;
use axum::http::StatusCode;
use passlens_llvm::{Cancel, clear_abandoned_folders};
use rustix::process::Signal;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::memory::Ledger;
use super::wire::{self, Order, Reply};
use super::{Failure, Kind};
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::limits;

const WATCH_INTERVAL: Duration = Duration::from_millis(10);

/// Killed when it is dropped.
pub struct Worker {
    pub kind: Kind,
    process: Child,
    socket: UnixStream,
    memory: Arc<Ledger>,
}

/// Reads from a worker, and checks its limits while it is silent.
struct Watch<'a> {
    worker: &'a Worker,
    started: Instant,
    /// The processor time that a background worker had used when it was first checked.
    used_before: Option<Duration>,
    time: Duration,
    cancel: &'a Cancel,
    cancelled_at: Option<Instant>,
}

/// Its permits are given back once the client has all of it.
struct HeldAnswer {
    bytes: Vec<u8>,
    _room: OwnedSemaphorePermit,
}

impl Worker {
    pub fn start(kind: Kind, memory: &Arc<Ledger>) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(WATCH_INTERVAL))?;
        // This link holds even after an upgrade has replaced the program's file.
        let own = "/proc/self/exe";
        let program = if fs::exists(own)? { own.into() } else { env::current_exe()? };
        let mut command = Command::new(program);
        command.arg0("passlens").arg("worker").arg(format!("--memory-mb={}", memory.limit_mb));
        command.args((kind == Kind::Background).then_some("--background"));
        command.stdin(OwnedFd::from(theirs)).stdout(Stdio::null()).stderr(Stdio::piped());
        // Ctrl-C is for the server, which lets the jobs in progress end.
        let process = command.process_group(0).spawn()?;
        Ok(Self { kind, process, socket, memory: memory.clone() })
    }

    pub fn is_fit(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    pub fn run(
        &mut self,
        job: &Job,
        input: &[u8],
        time: Duration,
        cancel: &Cancel,
        answer_bytes: &Arc<Semaphore>,
    ) -> Result<Output<Bytes>, Failure> {
        let started = Instant::now();
        let watch =
            Watch { worker: self, started, used_before: None, time, cancel, cancelled_at: None };
        let (reply, bytes) = watch.exchange(job, input, answer_bytes).map_err(|error| {
            self.kill();
            error.downcast().unwrap_or_else(|error| self.cause_of_death(&error))
        })?;
        if started.elapsed() > WATCH_INTERVAL && self.memory.is_bloated(self.process.id()) {
            self.kill();
        }
        match reply {
            Reply::Done { is_repeatable } => Ok(Output { bytes, is_repeatable }),
            Reply::Refused { status, code, message } => {
                let status = StatusCode::from_u16(status).expect("the worker sends a status");
                Err(Failure::Refused(Problem { status, code: code.into(), message }))
            }
        }
    }

    /// Only Linux tells it.
    fn processor_time(&self) -> Option<Duration> {
        const TICK: Duration = Duration::from_millis(10);
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).ok()?;
        let user_and_system = stat.rsplit_once(") ")?.1.split(' ').skip(11).take(2);
        user_and_system.map(|ticks| Some(TICK * ticks.parse().ok()?)).sum()
    }

    fn kill(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }

    /// Rust aborts for lack of memory or of stack, and only its last words tell which.
    fn cause_of_death(&mut self, error: &io::Error) -> Failure {
        let last_words = self.process.stderr.take().and_then(|it| io::read_to_string(it).ok());
        let last_words = last_words.unwrap_or_default();
        let signal = self.process.wait().ok().and_then(|status| status.signal());
        if last_words.contains("memory allocation of") {
            Failure::OutOfMemory(self.memory.limit_mb)
        } else if last_words.contains("has overflowed its stack") {
            Failure::OutOfStack
        } else if last_words.is_empty() && signal == Some(Signal::KILL.as_raw()) {
            tracing::warn!(%error, "a worker was killed; is the machine out of memory?");
            Failure::Crowded
        } else {
            Failure::Crashed(format!("{} ({error}, signal {signal:?})", last_words.trim()))
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.kill();
        self.memory.forget(self.process.id());
        if self.kind != Kind::Request {
            clear_abandoned_folders();
        }
    }
}

impl Watch<'_> {
    /// A limit that is met is an error that holds a [`Failure`].
    fn exchange(
        mut self,
        job: &Job,
        input: &[u8],
        answer_bytes: &Arc<Semaphore>,
    ) -> io::Result<(Reply, Bytes)> {
        wire::send(&self.worker.socket, &Order::Some(job), input)?;
        let (reply, length) = wire::read_head(&mut self)?;
        let permits = if length > limits::SMALL_ANSWER_BYTES { length as u32 } else { 0 };
        let room = answer_bytes.clone().try_acquire_many_owned(permits);
        let _room = room.map_err(|_| io::Error::other(Failure::Crowded))?;
        let bytes = wire::read_bytes(&mut self, length)?;
        Ok((reply, Bytes::from_owner(HeldAnswer { bytes, _room })))
    }

    fn check(&mut self) -> Result<(), Failure> {
        if self.cancel.is_set() && self.cancelled_at.is_none() {
            self.cancelled_at = Some(Instant::now());
            wire::send(&self.worker.socket, &Order::<Job>::None, &[]).ok();
        }
        if self.cancelled_at.is_some_and(|at| at.elapsed() > limits::CANCEL_TIME) {
            return Err(Failure::Cancelled);
        }
        let used = (self.worker.kind == Kind::Background).then(|| self.worker.processor_time());
        let spent = match used.flatten() {
            Some(used) => used.saturating_sub(*self.used_before.get_or_insert(used)),
            None => self.started.elapsed(),
        };
        if spent > self.time {
            return Err(Failure::OutOfTime(self.time));
        }
        self.worker.memory.check(self.worker.process.id())
    }
}

impl Read for Watch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match (&self.worker.socket).read(buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    self.check().map_err(io::Error::other)?;
                }
                outcome => return outcome,
            }
        }
    }
}

impl AsRef<[u8]> for HeldAnswer {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
