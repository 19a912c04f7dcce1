//! Runs a test's RUN lines.

mod result;
mod tools;

pub use result::{RunResult, Status, TestResult};
pub use tools::{Call, Exit, Output, Tools, Unsupported};

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// Run only the line of this index, after the earlier lines that write files.
    pub only: Option<usize>,
    /// Run the lines even if REQUIRES or UNSUPPORTED rule the test out. Its status still says so.
    pub despite_conditions: bool,
}

/// Runs the test that `%s` calls `path`. Unlike lit, it goes on after a line has failed.
pub fn run_test(_path: &str, _text: &str, _tools: &mut dyn Tools, _: RunOptions) -> TestResult {
    let status = Status::Unsupported { cause: "RUN lines are not run yet".into() };
    TestResult { status, expects_failure: false, runs: vec![], diagnostics: vec![] }
}
