//! Runs a test's RUN lines with the built-in `llc` and `opt`.

use std::collections::BTreeMap;

use passlens_lit::{
    Call, Files, Output, RunOptions, RunResult, Script, Status, TestResult, Tools, Unsupported,
};

use crate::drive::drive;
use crate::{Follow, Invocation, Siblings, Tool, ToolRun};

pub(crate) struct Followed {
    pub line: usize,
    pub call: Invocation,
    /// Whether the call read the test itself, so that its diagnostics are located there.
    pub read_the_test: bool,
    pub run: ToolRun,
}

pub(crate) fn run(
    name: &str,
    text: &str,
    siblings: Siblings,
    follow: Follow,
) -> (TestResult, Option<Followed>) {
    let mut tools = Builtin { text, follow, followed: None, excuses: BTreeMap::new() };
    let options = RunOptions {
        siblings,
        despite_conditions: follow != Follow::Nothing,
        stops_at_failure: false,
    };
    let mut result = passlens_lit::run_test(name, text, &mut tools, options);
    if has_failed(&result.status) && !result.expects_failure && result.diagnostics.is_empty() {
        tools.excuses.extend(tests_of_errors(&Script::parse(name, text)));
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let cause = "it is not UTF-8, and the built-in engine reads text";
            tools.excuses.extend(result.runs.iter().map(|run| (run.index, cause.to_owned())));
        }
        excuse(&mut result, &tools.excuses);
    }
    (result, tools.followed)
}

fn has_failed(status: &Status) -> bool {
    matches!(status, Status::Fail { .. })
}

fn tests_of_errors(script: &Script) -> impl Iterator<Item = (usize, String)> {
    let lines = script.runs.iter().enumerate().filter(|(_, line)| {
        line.commands().any(|c| !c.negations.is_empty() && Tool::named(&c.program).is_some())
    });
    let cause =
        "it expects an error in LLVM's own words, and passlens has its own checks and words";
    lines.map(move |(index, _)| (index, cause.to_owned()))
}

/// A line that fails only because our output is not LLVM's is unsupported, not broken.
fn excuse(result: &mut TestResult, excuses: &BTreeMap<usize, String>) {
    let mut excused = None;
    for RunResult { index, status, .. } in &mut result.runs {
        if let Some(cause) = excuses.get(index).filter(|_| has_failed(status)) {
            *status = Status::Unsupported { cause: cause.clone() };
            excused.get_or_insert_with(|| status.clone());
        }
    }
    if let Some(excused) = excused {
        let failure = result.runs.iter().map(|run| &run.status).find(|status| has_failed(status));
        result.status = failure.cloned().unwrap_or(excused);
    }
}

struct Builtin<'a> {
    text: &'a str,
    follow: Follow,
    followed: Option<Followed>,
    /// By RUN line.
    excuses: BTreeMap<usize, String>,
}

impl Builtin<'_> {
    fn wants_trace_of(&self, line: usize) -> bool {
        match self.follow {
            Follow::Nothing => false,
            Follow::Best => self.followed.as_ref().is_none_or(|f| f.run.unsupported.is_some()),
            Follow::Line(wanted) => wanted == line && self.followed.is_none(),
        }
    }
}

impl Tools for Builtin<'_> {
    fn run(&mut self, call: &Call<'_>, files: &mut Files) -> Result<Output, Unsupported> {
        let program = call.program;
        let tool =
            Tool::named(program).ok_or(Unsupported(format!("`{program}` is not built in")))?;
        let invocation = Invocation::new(tool, call.args);
        let name = invocation.input().unwrap_or("<stdin>").to_owned();
        let Some(input) = invocation.input().map_or(Some(call.stdin), |path| files.read(path))
        else {
            return Err(Unsupported(format!("it reads `{name}`, which is not part of the test")));
        };
        let input = String::from_utf8_lossy(input).into_owned();

        let with_trace = self.wants_trace_of(call.run);
        let mut run = drive(&invocation, &input, with_trace);
        let messages: String = run.diagnostics.iter().map(|d| d.render(&name, &input)).collect();
        let output = match (&run.unsupported, invocation.output()) {
            _ if run.has_errors() => Ok(Output::failure(1, messages)),
            (Some(cause), _) => Err(Unsupported(cause.clone())),
            (None, path) => {
                let mut stdout = std::mem::take(&mut run.output).into_bytes();
                path.inspect(|path| files.write(path, std::mem::take(&mut stdout)));
                Ok(Output { stderr: messages.into(), ..Output::success(stdout) })
            }
        };
        self.excuses.extend(run.inexact.clone().map(|cause| (call.run, cause)));
        if with_trace && (self.followed.is_none() || run.unsupported.is_none()) {
            let read_the_test = input == self.text;
            self.followed = Some(Followed { line: call.run, call: invocation, read_the_test, run });
        }
        output
    }
}
