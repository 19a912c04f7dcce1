//! What an engine is: something that runs a test's RUN lines, or one command, and traces it.

use passlens_base::source::{Diagnostic, Tidy};
use passlens_base::trace::Trace;
use passlens_lit::{Siblings, Status, TestResult};

use crate::{Exploration, Notice, Request, admit};

/// A user's text, once it is admitted and tidied.
pub struct Subject<'a> {
    /// The file name that `%s` stands for.
    pub name: &'a str,
    /// As it was given.
    pub source: &'a str,
    pub tidy: &'a Tidy,
    pub siblings: Siblings<'a>,
}

/// The RUN line to take a Trace of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    Nothing,
    /// The first that the engine can carry out.
    Best,
    Line(usize),
}

/// What following one command gives.
#[derive(Default)]
pub struct Traced {
    /// As a user would type it. `None` if the text was only read.
    pub command: Option<String>,
    pub trace: Trace,
    /// Located in the tidied text.
    pub diagnostics: Vec<Diagnostic>,
    pub notices: Vec<Notice>,
}

pub trait Engine {
    /// Those that a command may start with.
    fn programs(&self) -> &'static [&'static str];

    /// Whether a command comes with the text, as from its build. Its RUN lines and its opening
    /// comment then have no say.
    fn has_command_for(&self, _: &Subject) -> bool {
        false
    }

    /// Runs every RUN line. The one that it followed, if any, comes with its index.
    fn run_lines(&self, subject: &Subject, follow: Follow)
    -> (TestResult, Option<(usize, Traced)>);

    /// Follows a command that names no input. `None` is the engine's usual one for such a text.
    fn run_command(&self, subject: &Subject, words: Option<Vec<String>>) -> Traced;

    /// What to show for a RUN line that was picked, and that this engine does not support.
    fn decline(&self, cause: String) -> Traced {
        Traced { diagnostics: vec![Diagnostic::error(cause)], ..Traced::default() }
    }
}

impl dyn Engine + '_ {
    /// All that the page shows for one input.
    pub fn explore(&self, request: &Request, siblings: Siblings) -> Exploration {
        crate::explore::explore(self, request, siblings)
    }

    /// Runs a test as lit does.
    pub fn run_test(&self, name: &str, source: &str, siblings: Siblings) -> TestResult {
        match admit(source) {
            Ok(tidy) => {
                self.run_lines(&Subject { name, source, tidy: &tidy, siblings }, Follow::Nothing).0
            }
            Err(refusal) => TestResult {
                status: Status::Unsupported { cause: refusal.message },
                expects_failure: false,
                runs: vec![],
                diagnostics: vec![],
            },
        }
    }
}
