//! One request's use of an LLVM: its commands, each in a fresh folder, within one budget of time.

use std::cell::Cell;
use std::path::Path;
use std::time::Instant;
use std::{fs, io};

use passlens_lit::{Files, Output};

use crate::Cancel;
use crate::confine::{self, Launch, Limits, Stopped};
use crate::folder::Folder;
use crate::install::{Installation, Program};

/// The commands of one part of a request may together take this many times the limit of one.
pub const BUDGET_IN_COMMANDS: u32 = 2;

pub struct Job<'a> {
    pub llvm: &'a Installation,
    limits: &'a Limits,
    cancel: &'a Cancel,
    deadline: Cell<Instant>,
    is_repeatable: Cell<bool>,
}

/// A command whose flags are allowed.
pub struct Task<'a> {
    pub program: &'a Program,
    pub args: &'a [String],
    pub stdin: &'a [u8],
    /// The files that it may read or write. They are relative, and have no `..`.
    pub paths: &'a [&'a str],
    pub merges_streams: bool,
}

pub struct Ran {
    pub output: Output,
    /// Why it did not end by itself.
    pub stopped: Option<String>,
}

impl<'a> Job<'a> {
    pub fn new(llvm: &'a Installation, limits: &'a Limits, cancel: &'a Cancel) -> Self {
        let job = Self {
            llvm,
            limits,
            cancel,
            deadline: Instant::now().into(),
            is_repeatable: true.into(),
        };
        job.renew_budget();
        job
    }

    pub fn renew_budget(&self) {
        self.deadline.set(Instant::now() + self.limits.time * BUDGET_IN_COMMANDS);
    }

    /// Whether the same request would give the same result again.
    pub fn is_repeatable(&self) -> bool {
        self.is_repeatable.get()
    }

    pub fn mark_unrepeatable(&self) {
        self.is_repeatable.set(false);
    }

    /// The task's files are copied from `files`, and what it writes is copied back.
    pub fn run(&self, task: &Task, files: &mut Files) -> Ran {
        let name = task.program.name();
        let left = self.deadline.get().saturating_duration_since(Instant::now());
        let limits = Limits { time: self.limits.time.min(left), ..*self.limits };
        let outcome = match left.is_zero() || self.cancel.is_set() {
            true => Ok((Output::default(), Some(Stopped::OutOfTime))),
            false => self.run_in_a_folder(task, files, &limits),
        };
        let (output, stopped) = match outcome {
            Ok((output, stopped)) => (output, stopped.map(|why| self.explain(&name, why, &limits))),
            Err(error) => (Output::default(), Some(format!("`{name}` could not be run: {error}"))),
        };
        if stopped.is_some() {
            self.mark_unrepeatable();
        }
        Ran { output, stopped }
    }

    fn explain(&self, name: &str, why: Stopped, limits: &Limits) -> String {
        let seconds = self.limits.time.as_secs();
        match why {
            Stopped::OutOfTime if limits.time < self.limits.time => {
                let budget = seconds * u64::from(BUDGET_IN_COMMANDS);
                format!("`{name}` was ended: the commands together took over {budget} s")
            }
            Stopped::OutOfTime => format!("`{name}` was ended after {seconds} s"),
            Stopped::TooMuchOutput => {
                format!("`{name}` was ended after writing {} MB", limits.output >> 20)
            }
            Stopped::Cancelled => format!("`{name}` was cancelled"),
        }
    }

    fn run_in_a_folder(
        &self,
        task: &Task,
        files: &mut Files,
        limits: &Limits,
    ) -> io::Result<(Output, Option<Stopped>)> {
        let folder = Folder::new()?;
        for path in task.paths {
            let place = folder.path().join(path);
            fs::create_dir_all(place.parent().unwrap_or(folder.path()))?;
            files.read(path).map_or(Ok(()), |bytes| fs::write(place, bytes))?;
        }
        let launch = Launch {
            program: &task.program.path,
            args: task.args,
            readable: task.program.readable(),
            folder: folder.path(),
            stdin: task.stdin,
            merges_streams: task.merges_streams,
        };
        let outcome = confine::run(&launch, limits, self.cancel)?;
        collect(folder.path(), ".", files, &mut { limits.output })?;
        Ok(outcome)
    }
}

fn collect(root: &Path, folder: &str, files: &mut Files, room: &mut u64) -> io::Result<()> {
    for entry in root.join(folder).read_dir()? {
        let entry = entry?;
        let (path, about) =
            (format!("{folder}/{}", entry.file_name().display()), entry.metadata()?);
        if about.is_dir() {
            collect(root, &path, files, room)?;
        } else if about.is_file() {
            *room = room.checked_sub(about.len()).ok_or(io::ErrorKind::FileTooLarge)?;
            files.write(&path, fs::read(entry.path())?);
        }
    }
    Ok(())
}
