//! One request's use of an LLVM: its commands, each in a fresh folder, within one budget of time.

use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use passlens_lit::{Files, Output};

use crate::confine::{self, Launch, Limits, Stopped};
use crate::folder::Folder;
use crate::install::{Installation, LlvmInfo, Program};
use crate::mirror::{self, Home, Mirror};
use crate::queue::lock;
use crate::{Cancel, Origin, Scope};

/// The commands of one part of a request may together take this many times the limit of one.
pub const BUDGET_IN_COMMANDS: u32 = 2;

pub struct Job<'a> {
    pub(crate) llvm: &'a Installation,
    pub(crate) origin: &'a Origin,
    pub(crate) scope: Scope,
    pub(crate) limits: &'a Limits,
    pub(crate) cancel: &'a Cancel,
    deadline: Mutex<Instant>,
    is_repeatable: AtomicBool,
}

/// What a program wrote, and why it did not end by itself.
type Outcome = io::Result<(Output, Option<Stopped>)>;

/// A command whose flags are allowed.
pub struct Task<'a> {
    pub program: &'a Program,
    pub args: &'a [String],
    pub stdin: &'a [u8],
    pub merges_streams: bool,
}

pub struct Ran {
    pub output: Output,
    /// Why it did not end by itself.
    pub stopped: Option<String>,
}

impl<'a> Job<'a> {
    pub(crate) fn new(
        llvm: &'a Installation,
        origin: &'a Origin,
        limits: &'a Limits,
        cancel: &'a Cancel,
    ) -> Self {
        let (deadline, is_repeatable) = (Instant::now().into(), true.into());
        let job =
            Self { llvm, origin, scope: Scope::default(), limits, cancel, deadline, is_repeatable };
        job.renew_budget();
        job
    }

    /// The same turn, with the rights of another origin.
    pub(crate) fn on_behalf_of(&self, origin: &'a Origin) -> Self {
        Self::new(self.llvm, origin, self.limits, self.cancel)
    }

    /// The same turn, for a part of a trace.
    pub(crate) fn within(&self, scope: &Scope) -> Self {
        Self { scope: scope.clone(), ..self.on_behalf_of(self.origin) }
    }

    pub fn llvm(&self) -> &LlvmInfo {
        &self.llvm.info
    }

    pub fn renew_budget(&self) {
        *lock(&self.deadline) = Instant::now() + self.limits.time * BUDGET_IN_COMMANDS;
    }

    /// Whether the same request would give the same result again.
    pub fn is_repeatable(&self) -> bool {
        self.is_repeatable.load(Ordering::Relaxed)
    }

    pub fn mark_unrepeatable(&self) {
        self.is_repeatable.store(false, Ordering::Relaxed);
    }

    /// Whether the RUN lines are the user's own, and Landlock is there to stand in for the allowlists.
    pub(crate) fn is_at_terminal(&self) -> bool {
        matches!(self.origin, Origin::Terminal { .. }) && confine::has_landlock()
    }

    /// It works on a copy of `files`, which then replaces them.
    pub(crate) fn run(&self, task: &Task, files: &mut Files) -> Ran {
        self.run_with(task, &[], None, files)
    }

    /// Without a home, it gets a fresh folder.
    pub(crate) fn run_with(
        &self,
        task: &Task,
        environment: &[(String, String)],
        home: Option<&mut Home>,
        files: &mut Files,
    ) -> Ran {
        let Task { program, args, stdin, merges_streams } = *task;
        let (makes_folders, room) = (self.is_at_terminal(), self.limits.output);
        self.within_limits(&program.name(), |launch| {
            let run = |folder: &Path, directory: &Path| {
                let plain = Launch::of(program, args, folder);
                launch(&Launch {
                    directory,
                    makes_folders,
                    environment,
                    stdin,
                    merges_streams,
                    ..plain
                })
            };
            if let Some(home) = home {
                home.update(files)?;
                let outcome = run(home.root.as_ref(), files.directory().as_ref())?;
                return home.read_back(files, room).map(|()| outcome);
            }
            let folder = Folder::new()?;
            let mirror = Mirror::of(files, folder.path())?;
            let outcome = run(folder.path(), &mirror.directory)?;
            mirror.read_back(files, room).map(|()| outcome)
        })
    }

    /// Gives `work` a fresh folder, and the function that runs the program `name` within the limits.
    pub(crate) fn in_a_folder(
        &self,
        name: &str,
        work: impl FnOnce(&Path, &dyn Fn(&Launch) -> Outcome) -> Outcome,
    ) -> Ran {
        self.within_limits(name, |launch| work(Folder::new()?.path(), launch))
    }

    fn within_limits(
        &self,
        name: &str,
        work: impl FnOnce(&dyn Fn(&Launch) -> Outcome) -> Outcome,
    ) -> Ran {
        let left = lock(&self.deadline).saturating_duration_since(Instant::now());
        let limits = Limits { time: self.limits.time.min(left), ..*self.limits };
        let launch = |launch: &Launch| confine::run(launch, &limits, self.cancel);
        let outcome = match left.is_zero() || self.cancel.is_set() {
            true => Ok((Output::default(), Some(Stopped::OutOfTime))),
            false => work(&launch),
        };
        let (output, stopped) = match outcome {
            Ok((output, stopped)) => (output, stopped.map(|why| self.explain(name, why, &limits))),
            Err(error) => (Output::default(), Some(format!("`{name}` could not be run: {error}"))),
        };
        if stopped.is_some() {
            self.mark_unrepeatable();
        }
        Ran { output, stopped }
    }

    pub(crate) fn collect(&self, folder: &Path, files: &mut Files) -> io::Result<()> {
        mirror::collect(folder, &[], files, &mut { self.limits.output })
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
}
