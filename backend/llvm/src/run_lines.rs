//! Runs a test's RUN lines with the real programs.

use passlens_base::source::{Format, Tidy};
use passlens_engine::{Follow, Invocation, Siblings, Tool, upgrade_code};
use passlens_lit::{Call, Features, Files, Output, RunOptions, TestResult, Tools, Unsupported};

use crate::allow::{self, Refusal};
use crate::job::{Job, Ran, Task};

/// `upgrade` writes the spelling of this release.
const UPGRADE_TARGET: u32 = 22;

/// The user's text, under the name that LLVM's programs see.
pub struct Input<'a> {
    pub path: String,
    pub text: &'a str,
    /// The text in today's spelling, if it was in an older one.
    pub upgraded: Option<String>,
}

impl<'a> Input<'a> {
    pub fn new(job: &Job, name: &str, tidy: &'a Tidy) -> Self {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-_.+".contains(*c);
        let name: String =
            name.rsplit('/').next().unwrap_or(name).chars().filter(is_plain).take(200).collect();
        let name = if name.contains('.') && !name.starts_with('.') { &name } else { "input" };
        // The ending is how `llc` tells MIR from IR.
        let ending = match (tidy.format == Format::Mir, name.ends_with(".mir")) {
            (true, false) => ".mir",
            (false, true) if tidy.format == Format::Ir => ".ll",
            _ => "",
        };
        let may_be_old =
            matches!(tidy.format, Format::Mir | Format::Ir) && job.llvm.major >= UPGRADE_TARGET;
        let upgraded = may_be_old.then(|| upgrade_code(&tidy.text)).filter(|new| *new != tidy.text);
        Self { path: format!("./{name}{ending}"), text: &tidy.text, upgraded }
    }

    pub fn for_llvm(&self) -> &str {
        self.upgraded.as_deref().unwrap_or(self.text)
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

pub struct RealTools<'a> {
    job: &'a Job<'a>,
    input: &'a Input<'a>,
    siblings: Siblings<'a>,
    pub follow: Follow,
    pub recorded: Vec<Recorded>,
}

impl<'a> RealTools<'a> {
    pub fn new(
        job: &'a Job<'a>,
        input: &'a Input<'a>,
        siblings: Siblings<'a>,
        follow: Follow,
    ) -> Self {
        Self { job, input, siblings, follow, recorded: vec![] }
    }

    pub fn run_test(&mut self) -> TestResult {
        let options = RunOptions { despite_conditions: self.follow != Follow::Nothing };
        passlens_lit::run_test(&self.input.path, self.input.text, self, options)
    }

    fn record(&mut self, line: usize, call: Recorded) {
        if self.follow == Follow::Best {
            self.follow = Follow::Line(line);
        }
        if self.follow == Follow::Line(line) {
            self.recorded.push(call);
        }
    }
}

impl Tools for RealTools<'_> {
    fn run(&mut self, call: &Call<'_>, files: &mut Files) -> Result<Output, Unsupported> {
        let llvm = self.job.llvm;
        let program = llvm.program(call.program).map_err(Unsupported)?;
        if call.program == "clang" {
            return Err(Unsupported(
                "RUN lines cannot call `clang`; give its flags as a command".into(),
            ));
        }
        let allowed = match allow::check(llvm, program, call.args) {
            Ok(allowed) => allowed,
            // A flag that does not exist fails the command, as it would in a shell.
            Err(Refusal::Unknown(complaint)) => return Ok(Output::failure(1, complaint + "\n")),
            Err(Refusal::NotAllowed(cause)) => return Err(Unsupported(cause)),
        };
        let Input { path, text, .. } = self.input;
        let paths: Vec<&str> = allowed.paths().collect();
        let tool = Tool::named(call.program);
        let source = if tool.is_some() { self.input.for_llvm() } else { text };
        let stdin = if call.stdin == text.as_bytes() { source.as_bytes() } else { call.stdin };
        // FileCheck has to find the test as it was written.
        let original = files.read(path).filter(|bytes| *bytes == text.as_bytes()).map(Vec::from);
        original.iter().for_each(|_| files.write(path, source));
        if let Some(tool) = tool {
            let invocation =
                Invocation { tool, inputs: allowed.inputs.clone(), flags: allowed.flags.clone() };
            self.record(
                call.run,
                Recorded { invocation, stdin: stdin.to_vec(), files: files.clone() },
            );
        }
        let task = Task {
            program,
            args: call.args,
            stdin,
            paths: &paths,
            merges_streams: call.merges_streams,
        };
        let Ran { output, stopped } = self.job.run(&task, files);
        original.into_iter().for_each(|bytes| files.write(path, bytes));
        stopped.map_or(Ok(output), |cause| Err(Unsupported(cause)))
    }

    fn sibling(&mut self, relative_path: &str) -> Option<Vec<u8>> {
        self.job.mark_unrepeatable();
        (self.siblings)(relative_path)
    }

    fn features(&self) -> Features {
        self.job.llvm.features.clone()
    }
}
