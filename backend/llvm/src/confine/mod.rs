//! Runs one program: no shell, no inherited environment, limited, and shut into a folder.

#[cfg(target_os = "linux")]
mod landlock;
#[cfg(not(target_os = "linux"))]
#[path = "elsewhere.rs"]
mod landlock;

use std::io::{self, PipeReader, Read, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use passlens_lit::{Exit, Output};
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process_group, setrlimit};

pub use self::landlock::has_landlock;
use crate::install::Program;
use crate::{Cancel, LlvmArgs};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const PIPE_SIZE: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
    pub output: u64,
}

impl Limits {
    pub fn of(args: &LlvmArgs) -> Self {
        Self {
            time: Duration::from_secs(args.llvm_seconds.into()),
            memory: u64::from(args.llvm_memory_mb) << 20,
            output: u64::from(args.llvm_output_mb) << 20,
        }
    }
}

pub struct Launch<'a> {
    pub program: &'a Path,
    pub args: &'a [String],
    /// The program's own files, which it may read and run.
    pub readable: &'a [PathBuf],
    /// All else that it may read outside its folder.
    pub sources: &'a [PathBuf],
    /// The only one that it may write to.
    pub folder: &'a Path,
    /// Its working folder.
    pub directory: &'a Path,
    /// Whether it may make and remove folders in its own.
    pub makes_folders: bool,
    pub environment: &'a [(String, String)],
    pub stdin: &'a [u8],
    /// Standard error goes into standard output.
    pub merges_streams: bool,
}

impl<'a> Launch<'a> {
    /// It works in its folder, and has no input.
    pub fn of(program: &'a Program, args: &'a [String], folder: &'a Path) -> Self {
        Self {
            program: &program.path,
            args,
            readable: program.readable(),
            sources: &[],
            folder,
            directory: folder,
            makes_folders: false,
            environment: &[],
            stdin: &[],
            merges_streams: false,
        }
    }
}

/// Why a program did not end by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stopped {
    OutOfTime,
    TooMuchOutput,
    Cancelled,
}

/// Gives what the program wrote, even if it was stopped.
pub fn run(
    launch: &Launch,
    limits: &Limits,
    cancel: &Cancel,
) -> io::Result<(Output, Option<Stopped>)> {
    let (mut child, stdout, stderr) = spawn(launch, *limits)?;
    let supervisor = thread::current();
    let read = |pipe| {
        let bytes = drain(pipe, limits.output);
        supervisor.unpark();
        bytes
    };
    thread::scope(|scope| {
        let readers = [stdout, stderr].map(|pipe| scope.spawn(|| read(pipe)));
        let ending = supervise(&mut child, limits.time, cancel);
        let [stdout, stderr] = readers.map(|reader| reader.join().unwrap_or_default());
        let (status, stopped) = ending?;
        let overflowed = stdout.len().max(stderr.len()) as u64 > limits.output
            || status.signal() == Some(Signal::XFSZ.as_raw())
            || !status.success()
                && [&stdout, &stderr].into_iter().any(|it| says_a_write_failed(it));
        let output = Output { exit: status.code().map_or(Exit::Crash, Exit::Code), stdout, stderr };
        Ok((output, overflowed.then_some(Stopped::TooMuchOutput).or(stopped)))
    })
}

/// LLVM catches the signal for a file that has reached its limit, and then fails with this.
fn says_a_write_failed(stream: &[u8]) -> bool {
    let end = &stream[stream.len().saturating_sub(200)..];
    let (end, causes) = (String::from_utf8_lossy(end), ["File too large", "Broken pipe"]);
    causes.iter().any(|cause| end.contains(&format!("IO failure on output stream: {cause}")))
}

fn spawn(launch: &Launch, limits: Limits) -> io::Result<(Child, PipeReader, PipeReader)> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(launch.stdin)?;
    stdin.rewind()?;
    let ((stdout, out), (stderr, errors)) = (io::pipe()?, io::pipe()?);
    let errors = if launch.merges_streams { out.try_clone()? } else { errors };
    let mut command = Command::new(launch.program);
    command.args(launch.args).env_clear().current_dir(launch.directory).process_group(0);
    command.envs(launch.environment.iter().cloned()).env("TMPDIR", launch.folder);
    // Landlock keeps a crashing LLVM from its symboliser, and it would then exit with another error.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.stdin(stdin).stdout(out).stderr(errors);
    let mut enter = landlock::prepare(launch)?;
    // SAFETY: between fork and exec the closure only makes system calls. It takes no lock, and
    // allocates nothing.
    #[allow(unsafe_code)]
    unsafe {
        command.pre_exec(move || {
            set_limits(&limits)?;
            enter()
        });
    }
    Ok((command.spawn()?, stdout, stderr))
}

fn set_limits(limits: &Limits) -> io::Result<()> {
    let all = [
        (Resource::As, limits.memory),
        // In the place of the limit that a worker of the server would hand down.
        (Resource::Data, limits.memory),
        (Resource::Fsize, limits.output),
        (Resource::Core, 0),
        // This ends the program even if its supervisor is gone.
        (Resource::Cpu, limits.time.as_secs() + 5),
    ];
    for (resource, wanted) in all {
        let limit = Some(getrlimit(resource).maximum.map_or(wanted, |most| most.min(wanted)));
        let outcome = setrlimit(resource, Rlimit { current: limit, maximum: limit });
        // macOS cannot limit the address space.
        if cfg!(target_os = "linux") {
            outcome?;
        }
    }
    Ok(())
}

fn supervise(
    child: &mut Child,
    time: Duration,
    cancel: &Cancel,
) -> io::Result<(ExitStatus, Option<Stopped>)> {
    let deadline = Instant::now() + time;
    let stopped = loop {
        if let Some(status) = child.try_wait()? {
            return Ok((status, None));
        } else if cancel.is_set() {
            break Stopped::Cancelled;
        } else if Instant::now() >= deadline {
            break Stopped::OutOfTime;
        }
        thread::park_timeout(POLL_INTERVAL);
    };
    kill_process_group(Pid::from_child(child), Signal::KILL).or_else(|_| child.kill())?;
    Ok((child.wait()?, Some(stopped)))
}

/// Past the limit the pipe is closed, which ends the writer.
fn drain(mut pipe: PipeReader, limit: u64) -> Vec<u8> {
    let (mut all, mut buffer) = (Vec::new(), vec![0; PIPE_SIZE]);
    while all.len() as u64 <= limit {
        match pipe.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => break,
            Ok(count) => {
                all.extend_from_slice(&buffer[..count]);
                // LLVM writes its dumps a word at a time. To wake for each would slow it tenfold.
                if count < PIPE_SIZE / 4 {
                    thread::sleep(POLL_INTERVAL / 2);
                }
            }
        }
    }
    all
}
