//! The verdicts on a test and on its RUN lines.

use passlens_base::source::Diagnostic;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{CheckReport, RunLine};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[schemars(rename = "TestStatus")]
pub enum Status {
    Pass,
    Fail { cause: String },
    Unsupported { cause: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TestResult {
    /// A failed line outweighs an unsupported one. XFAIL is taken into account.
    pub status: Status,
    /// XFAIL applies: the test passes when one of its lines fails.
    pub expects_failure: bool,
    pub runs: Vec<RunResult>,
    /// Faults of the script itself.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    /// Which of the test's RUN lines this is, from 0.
    pub index: usize,
    pub first_line: u32,
    pub last_line: u32,
    /// As written, before substitutions.
    pub text: String,
    pub status: Status,
    /// What no pipe or file took, cut to 64 KB.
    pub stdout: String,
    pub stderr: String,
    /// One report for each FileCheck that ran.
    pub checks: Vec<CheckReport>,
}

impl RunResult {
    pub(crate) fn new(index: usize, line: &RunLine, status: Status) -> Self {
        Self {
            index,
            first_line: line.first_line,
            last_line: line.last_line,
            text: line.text.clone(),
            status,
            stdout: String::new(),
            stderr: String::new(),
            checks: vec![],
        }
    }
}
