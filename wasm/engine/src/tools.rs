//! The engine in the place of `llc` and `opt`, in a RUN line or on the command line.

use passlens_lit::{Call, Files, Output, RunOptions, TestResult, Tools, Unsupported};
use passlens_source::{Diagnostic, tidy};
use passlens_trace::Trace;

use crate::drive::drive;
use crate::{Invocation, Tool};

/// Gives a file that lies beside the test, by its relative path.
pub type Siblings<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

/// All that one `llc` or `opt` command gives.
#[derive(Debug, Default)]
pub struct ToolRun {
    /// What LLVM's program would print. It is incomplete unless the run succeeded.
    pub output: String,
    pub diagnostics: Vec<Diagnostic>,
    /// What the real program might do, and the engine cannot.
    pub unsupported: Option<String>,
    /// Empty unless it was asked for.
    pub trace: Trace,
}

impl ToolRun {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The output, or what kept the run from giving one.
    pub fn result(self) -> Result<String, String> {
        let error = self.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        error.map(Diagnostic::to_string).or(self.unsupported).map_or(Ok(self.output), Err)
    }
}

/// Runs `llc` or `opt` on `source`. The invocation's input and output files are the caller's job.
pub fn run_tool(invocation: &Invocation, source: &str, with_trace: bool) -> ToolRun {
    let tidy = tidy(source);
    let mut run = drive(invocation, &tidy.text, tidy.format, with_trace);
    let relocated = run.diagnostics.into_iter().map(|diagnostic| tidy.relocate(diagnostic));
    run.diagnostics = tidy.diagnostics.iter().cloned().chain(relocated).collect();
    run
}

/// Runs a test as lit does.
pub fn run_test(name: &str, source: &str, siblings: Siblings) -> TestResult {
    let mut tools = Builtin { siblings, traced: None };
    passlens_lit::run_test(name, &tidy(source).text, &mut tools, RunOptions::default())
}

pub(crate) struct TracedCall {
    pub run: usize,
    pub command: String,
    /// Whether the call read the test itself, so that its diagnostics are located there.
    pub input: Vec<u8>,
    pub result: ToolRun,
}

pub(crate) struct Builtin<'a> {
    pub siblings: Siblings<'a>,
    /// Collects every call with its Trace, if there is one to begin with.
    pub traced: Option<Vec<TracedCall>>,
}

impl Tools for Builtin<'_> {
    fn run(&mut self, call: &Call<'_>, _files: &mut Files) -> Result<Output, Unsupported> {
        let _ = (Tool::named(call.program), &self.traced);
        Err(Unsupported(format!("`{}` is not built in", call.program)))
    }

    fn sibling(&mut self, relative_path: &str) -> Option<Vec<u8>> {
        (self.siblings)(relative_path)
    }
}
