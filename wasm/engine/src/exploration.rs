//! What the page asks for, and what it gets.

use passlens_base::source::{Diagnostic, Format};
use passlens_base::trace::Trace;
use passlens_lit::TestResult;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Description;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Request {
    /// The file name that `%s` stands for.
    pub name: String,
    pub source: String,
    #[serde(default)]
    pub pick: Pick,
}

/// Which command the Trace follows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Pick {
    /// The first RUN line that the engine can run. Without one, a command in the opening comment.
    #[default]
    Auto,
    /// The RUN line of this index, from 0.
    RunLine { index: usize },
    /// A command of the user's, without the input: `llc -mtriple=lanai -run-pass=peephole-opt`.
    Command { line: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Exploration {
    pub format: Format,
    pub description: Description,
    /// Located in the source as it was given.
    pub diagnostics: Vec<Diagnostic>,
    /// Every RUN line with its verdict and checks. `None` for a file without any.
    pub test: Option<TestResult>,
    /// The index of the RUN line that the Trace follows, if it follows one.
    pub run: Option<usize>,
    /// The command that the Trace follows. `None` when the input was only read.
    pub command: Option<String>,
    pub trace: Trace,
    pub notices: Vec<Notice>,
}

impl Exploration {
    /// Of an input that was turned away, or has not been looked at yet.
    pub fn blank(diagnostics: Vec<Diagnostic>) -> Self {
        Self {
            format: Format::Other,
            description: Description::default(),
            diagnostics,
            test: None,
            run: None,
            command: None,
            trace: Trace::default(),
            notices: vec![],
        }
    }
}

/// Something to know when reading the result, which is no fault of the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    /// A stable id, such as `older-llvm`.
    pub id: String,
    /// Plain text in which `backticks` mark code.
    pub message: String,
}

impl Notice {
    pub fn new(id: &str, message: impl Into<String>) -> Self {
        Self { id: id.to_owned(), message: message.into() }
    }
}
