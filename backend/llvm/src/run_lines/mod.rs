//! Runs a test's RUN lines with the real programs.

mod input;
mod place;

use std::io;

use passlens_engine::{Follow, Invocation, Siblings, Tool};
use passlens_lit::{Call, Features, Files, Output, RunOptions, TestResult, Tools, Unsupported};

pub use input::Input;

use crate::allow::{self, Allowed};
use crate::install::{Program, is_utility};
use crate::job::{Job, Ran, Task};
use crate::mirror::Home;
use crate::{Origin, TestFile};

/// The default is lit's way: as the test is written, up to its first failure.
#[derive(Clone, Copy, Default)]
pub struct Plan<'a> {
    /// For each call of `llc` and `opt`. One of them does without a flag that only the other has.
    pub extra_flags: &'a [String],
    /// Every line then runs, even after a failed one.
    pub keeps_calls: bool,
}

pub struct FileRun {
    pub result: TestResult,
    pub calls: Vec<ToolCall>,
}

/// One run of a program of LLVM's. Its paths are relative, so two runs compare as they are.
pub struct ToolCall {
    /// The index of its RUN line.
    pub run: usize,
    pub program: String,
    pub args: Vec<String>,
    pub output: Output,
    /// Why it did not end by itself.
    pub stopped: Option<String>,
    /// The files that it made or changed.
    pub written: Vec<(String, Vec<u8>)>,
    /// For `llc` and `opt`.
    pub(crate) recorded: Option<Recorded>,
}

impl ToolCall {
    /// For `llc` and `opt`.
    pub fn invocation(&self) -> Option<&Invocation> {
        self.recorded.as_ref().map(|call| &call.invocation)
    }

    /// What `llc` or `opt` read.
    pub fn input(&self) -> &[u8] {
        self.recorded.as_ref().map_or(&[], Recorded::input)
    }
}

/// A call of `llc` or `opt`, with all that it takes to make it again.
#[derive(Clone)]
pub struct Recorded {
    pub invocation: Invocation,
    pub stdin: Vec<u8>,
    pub files: Files,
}

impl Recorded {
    pub fn input(&self) -> &[u8] {
        self.invocation
            .input()
            .map_or(&self.stdin, |path| self.files.read(path).unwrap_or_default())
    }
}

impl Job<'_> {
    /// Runs a test as it is saved, byte for byte.
    pub fn run_file(&self, test: &TestFile, plan: &Plan) -> io::Result<FileRun> {
        let (bytes, siblings) = (test.read()?, test.siblings());
        let may_move = self.is_at_terminal() && !plan.keeps_calls;
        if !may_move || !place::matters(test, &bytes) {
            return Ok(self.run_text(&test.name(), &bytes, &siblings, plan));
        }
        let home = Home::new()?;
        let (root, path) = (home.root.clone(), place::in_home(test, &home)?);
        let mut run = self.run_at(&path, Some(home), &bytes, &siblings, plan);
        place::forget(&root, &mut run.result);
        Ok(run)
    }

    /// `name` is that of the file, without its folder.
    pub fn run_text(&self, name: &str, bytes: &[u8], siblings: Siblings, plan: &Plan) -> FileRun {
        self.run_at(&format!("./{name}"), None, bytes, siblings, plan)
    }

    fn run_at(
        &self,
        path: &str,
        home: Option<Home>,
        bytes: &[u8],
        siblings: Siblings,
        plan: &Plan,
    ) -> FileRun {
        let mut tools =
            RealTools { plan: *plan, home, ..RealTools::following(self, Follow::Nothing) };
        let stops_at_failure = !plan.keeps_calls;
        let options = RunOptions { siblings, despite_conditions: false, stops_at_failure };
        let result = passlens_lit::run_test(path, bytes, &mut tools, options);
        FileRun { result, calls: tools.calls }
    }
}

pub struct RealTools<'a> {
    job: &'a Job<'a>,
    plan: Plan<'a>,
    home: Option<Home>,
    follow: Follow,
    /// Those of `llc` and `opt` in the line that is followed, or all that the plan keeps.
    pub calls: Vec<ToolCall>,
}

/// A command that may run.
struct Admitted<'a> {
    program: &'a Program,
    allowed: Allowed,
    environment: Vec<(String, String)>,
}

impl<'a> RealTools<'a> {
    pub fn following(job: &'a Job<'a>, follow: Follow) -> Self {
        Self { job, plan: Plan::default(), home: None, follow, calls: vec![] }
    }

    fn keeps(&mut self, call: &Call) -> bool {
        let can_be_traced = Tool::named(call.program).is_some();
        if self.follow == Follow::Best && can_be_traced {
            self.follow = Follow::Line(call.run);
        }
        self.plan.keeps_calls && !is_utility(call.program)
            || can_be_traced && self.follow == Follow::Line(call.run)
    }

    fn admit(&self, call: &Call, files: &Files) -> Result<Admitted<'a>, String> {
        let llvm = self.job.llvm;
        if call.program == "clang" {
            return Err("RUN lines cannot call `clang`; give its flags as a command".into());
        }
        if self.job.is_at_terminal() {
            let program = llvm.program_at_terminal(call.program)?;
            let environment = allow::check_for_terminal(call, files)?;
            let may_be_kept = self.plan.keeps_calls || self.follow != Follow::Nothing;
            let is_read = may_be_kept && Tool::named(call.program).is_some();
            let allowed =
                if is_read { allow::read(program, call.args)? } else { Allowed::default() };
            return Ok(Admitted { program, allowed, environment });
        }
        let program = llvm.program(call.program)?;
        if let Some((name, _)) = call.environment.iter().find(|(_, value)| value.is_some()) {
            return Err(format!("`{name}` is not allowed: a RUN line may set no variable here"));
        }
        let allowed = allow::check_run_line(program, call.args, files)?;
        Ok(Admitted { program, allowed, environment: vec![] })
    }
}

impl Tools for RealTools<'_> {
    fn run(&mut self, call: &Call<'_>, files: &mut Files) -> Result<Output, Unsupported> {
        let tool = Tool::named(call.program);
        let extra =
            tool.into_iter().flat_map(|tool| self.job.extra_flags_for(tool, self.plan.extra_flags));
        let args: Vec<String> = call.args.iter().chain(extra).cloned().collect();
        let call = &Call { args: &args, ..*call };
        let Admitted { program, allowed, environment } =
            self.admit(call, files).map_err(Unsupported)?;
        let Call { stdin, merges_streams, .. } = *call;
        // lit has no limit on a test's time, and some have dozens of long lines.
        if matches!(self.job.origin, Origin::Terminal { .. }) {
            self.job.renew_budget();
        }
        let before = self.keeps(call).then(|| files.clone());
        let task = Task { program, args: &args, stdin, merges_streams };
        let Ran { output, stopped } =
            self.job.run_with(&task, &environment, self.home.as_mut(), files);
        if let Some(before) = before {
            let written = files.changed_since(&before).map(|(path, it)| (path.into(), it.into()));
            self.calls.push(ToolCall {
                run: call.run,
                program: call.program.into(),
                args: args.clone(),
                output: output.clone(),
                stopped: stopped.clone(),
                written: written.collect(),
                recorded: tool.map(|tool| Recorded {
                    invocation: Invocation { tool, inputs: allowed.inputs, flags: allowed.flags },
                    stdin: stdin.to_vec(),
                    files: before.clone(),
                }),
            });
        }
        if self.job.is_at_terminal() && allow::says_denied(&output, merges_streams) {
            let program = call.program;
            return Err(Unsupported(format!("`{program}` reaches outside the test's own files")));
        }
        stopped.map_or(Ok(output), |cause| Err(Unsupported(cause)))
    }

    fn features(&self) -> Features {
        self.job.llvm.features().clone()
    }
}
