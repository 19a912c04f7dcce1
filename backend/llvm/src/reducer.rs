//! Runs `llvm-reduce`, confined as every other program is.
//!
//! Its test has to be a program. That is this very one, which only passes the candidate through a
//! socket to the process that started `llvm-reduce`. So the candidate is compiled there, within the
//! usual limits, and that process always knows the best result.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, thread};

use passlens_engine::MAX_SOURCE_BYTES;
use passlens_lit::Exit;

use crate::confine::{self, Launch, Limits};
use crate::folder::Folder;
use crate::install::Program;
use crate::{Cancel, Job};

/// The hidden command of `passlens` that calls [`ask_about_candidate`].
pub const REDUCER_TEST: &str = "reduce-test";
const SOCKET: &str = "judge";
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// A test that has connected sends its candidate at once.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Reducible<'a> {
    pub text: &'a str,
    pub is_mir: bool,
    /// For MIR that names none.
    pub triple: Option<&'a str>,
}

/// The test's side. It runs in the folder of `llvm-reduce`.
pub fn ask_about_candidate(file: &Path) -> io::Result<bool> {
    let mut judge = UnixStream::connect(SOCKET)?;
    judge.write_all(&fs::read(file)?)?;
    judge.shutdown(Shutdown::Write)?;
    let mut answer = [0];
    judge.read_exact(&mut answer)?;
    Ok(answer == [1])
}

impl Job<'_> {
    /// Shows `is_interesting` ever smaller texts, until none is left, the time is up or `stop` is
    /// set. The error says why `llvm-reduce` gave up.
    pub fn reduce(
        &self,
        input: &Reducible,
        time: Duration,
        stop: &Cancel,
        is_interesting: &mut dyn FnMut(&str) -> bool,
    ) -> Result<(), String> {
        let limits = Limits { time, ..*self.limits };
        let reducer = Program::at(self.llvm.llc.path.with_file_name("llvm-reduce"), self.limits);
        let reducer =
            reducer.ok_or(format!("{} has no `llvm-reduce` here", self.llvm.info.title))?;
        let mut work = || {
            let test =
                Program::at(env::current_exe()?, self.limits).ok_or(io::ErrorKind::NotFound)?;
            let (folder, name) =
                (Folder::new()?, if input.is_mir { "input.mir" } else { "input.ll" });
            fs::write(folder.path().join(name), input.text)?;
            let listener = UnixListener::bind(folder.path().join(SOCKET))?;
            listener.set_nonblocking(true)?;
            let mut args = vec![
                format!("--test={}", test.path.display()),
                format!("--test-arg={REDUCER_TEST}"),
            ];
            args.extend(input.triple.map(|triple| format!("-mtriple={triple}")));
            args.extend(input.is_mir.then(|| "-simplify-mir".into()));
            args.push(name.into());
            let readable = [reducer.readable(), test.readable()].concat();
            let launch =
                Launch { readable: &readable, ..Launch::of(&reducer, &args, folder.path()) };
            let ended = Cancel::default();
            thread::scope(|scope| {
                let running = scope.spawn(|| confine::run(&launch, &limits, &ended));
                while !running.is_finished() {
                    if stop.is_set() || self.cancel.is_set() {
                        ended.set();
                    }
                    match listener.accept() {
                        // A test that was ended meanwhile needs no answer.
                        Ok((test, _)) if !ended.is_set() => _ = answer(test, is_interesting),
                        _ => thread::sleep(POLL_INTERVAL),
                    }
                }
                running.join().unwrap_or(Err(io::ErrorKind::Other.into()))
            })
        };
        match work() {
            Ok((output, None)) if output.exit != Exit::SUCCESS => Err(complaint(&output.stderr)),
            Ok(_) => Ok(()),
            Err(error) => Err(format!("`llvm-reduce` could not be run: {error}")),
        }
    }
}

fn answer(mut test: UnixStream, is_interesting: &mut dyn FnMut(&str) -> bool) -> io::Result<()> {
    test.set_nonblocking(false)?;
    test.set_read_timeout(Some(PATIENCE))?;
    let mut candidate = String::new();
    (&test).take(MAX_SOURCE_BYTES as u64).read_to_string(&mut candidate)?;
    test.write_all(&[is_interesting(&candidate).into()])
}

fn complaint(said: &[u8]) -> String {
    let said = String::from_utf8_lossy(said);
    let is_error = |line: &&str| {
        ["error: ", "LLVM ERROR: ", "isn't interesting"].iter().any(|it| line.contains(it))
    };
    match said.lines().find(is_error) {
        Some(line) => {
            format!("`llvm-reduce` failed: {}", line.rsplit("error: ").next().unwrap_or(line))
        }
        None => "`llvm-reduce` crashed".into(),
    }
}
