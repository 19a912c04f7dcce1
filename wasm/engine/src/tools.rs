//! The engine in the place of `llc` and `opt`.

use passlens_base::source::Diagnostic;
use passlens_base::trace::Trace;

use crate::Invocation;
use crate::admit::admit;
use crate::drive::drive;

/// All that one `llc` or `opt` command gives.
#[derive(Debug, Default)]
pub struct ToolRun {
    /// What LLVM's program would print. It is incomplete unless the run succeeded.
    pub output: String,
    pub diagnostics: Vec<Diagnostic>,
    /// What the real program might do, and the engine cannot.
    pub unsupported: Option<String>,
    /// Why the output need not be LLVM's, so that a CHECK line that fails on it is not at fault.
    pub inexact: Option<String>,
    /// For MIR, the newest release of LLVM that spelled it so.
    pub release: Option<u8>,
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
    let tidy = match admit(source) {
        Ok(tidy) => tidy,
        Err(refusal) => return ToolRun { diagnostics: vec![refusal], ..ToolRun::default() },
    };
    let mut run = drive(invocation, &tidy.text, with_trace);
    run.diagnostics = tidy.with_own(run.diagnostics);
    run
}
