//! Runs a test's RUN lines.

mod line;
mod result;
mod tools;
mod utilities;

use line::Machine;
pub use result::{RunResult, Status, TestResult};
pub use tools::{Call, Exit, Output, Tools, Unsupported};

use crate::{Files, Redirect, RunLine, Script};

/// The most that a test's files may hold together, and the most that one utility may print.
const SIZE_LIMIT: usize = 256 << 20;

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// Run the lines even if REQUIRES or UNSUPPORTED rule the test out. Its status still says so.
    pub despite_conditions: bool,
}

/// Runs the test that `%s` calls `path`. Unlike lit, it goes on after a line has failed.
pub fn run_test(path: &str, text: &str, tools: &mut dyn Tools, options: RunOptions) -> TestResult {
    let features = tools.features();
    let script = Script::parse_for(path, text, &features);
    let (obstacle, expects_failure) =
        (script.obstacle(&features), script.expects_failure(&features));
    let folder = format!("{}/", path.rsplit_once('/').map_or(".", |(folder, _)| folder));
    let mut machine = Machine { folder, files: Files::default(), tools };
    machine.files.write(path, text);
    let runs = match &obstacle {
        Some(cause) if !options.despite_conditions => {
            let status = Status::Unsupported { cause: cause.clone() };
            let lines = script.runs.iter().enumerate();
            lines.map(|(index, line)| RunResult::new(index, line, status.clone())).collect()
        }
        _ => run_lines(&script.runs, &mut machine),
    };
    let status = match (obstacle, script.diagnostics.first()) {
        (Some(cause), _) => Status::Unsupported { cause },
        (None, Some(fault)) => Status::Fail { cause: fault.to_string() },
        (None, None) => verdict(&runs, expects_failure),
    };
    TestResult { status, expects_failure, runs, diagnostics: script.diagnostics }
}

fn run_lines(lines: &[RunLine], machine: &mut Machine) -> Vec<RunResult> {
    let scratch = format!("{}Output", machine.folder);
    // The files that lines which could not run were to write, with those lines' causes.
    let mut unwritten: Vec<(&str, String)> = Vec::new();
    let mut results = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let files = scratch_files(line, &scratch);
        let lacking =
            unwritten.iter().find(|(path, _)| files.iter().any(|file| file.starts_with(path)));
        let mut result = machine.run_line(index, line);
        if let (Status::Fail { .. }, Some((_, cause))) = (&result.status, lacking) {
            result.status = Status::Unsupported { cause: cause.clone() };
        }
        if let Status::Unsupported { cause } = &result.status {
            unwritten.extend(files.into_iter().map(|path| (path, cause.clone())));
            if line.pipelines.is_err() && line.text.contains("%t") {
                unwritten.push((&scratch, cause.clone()));
            }
        }
        results.push(result);
    }
    results
}

/// The files of a line that are not part of the test: those of `%t`, and those of `>`.
fn scratch_files<'a>(line: &'a RunLine, scratch: &str) -> Vec<&'a str> {
    let named = line.commands().flat_map(|command| command.paths());
    let redirects = line.commands().flat_map(|command| &command.redirects);
    let written = redirects.filter_map(|redirect| match redirect {
        Redirect::Output { path, .. } if path != "/dev/null" => Some(path.as_str()),
        _ => None,
    });
    named.filter(|path| path.starts_with(scratch)).chain(written).collect()
}

fn verdict(runs: &[RunResult], expects_failure: bool) -> Status {
    let first =
        |wanted: fn(&Status) -> bool| runs.iter().map(|run| &run.status).find(|s| wanted(s));
    let failure = first(|status| matches!(status, Status::Fail { .. }));
    match (failure, first(|status| matches!(status, Status::Unsupported { .. }))) {
        _ if runs.is_empty() => Status::Unsupported { cause: "the file has no RUN line".into() },
        (Some(_), _) if expects_failure => Status::Pass,
        (Some(status), _) | (None, Some(status)) => status.clone(),
        (None, None) if expects_failure => {
            Status::Fail { cause: "the test passes, though XFAIL expects it to fail".into() }
        }
        (None, None) => Status::Pass,
    }
}
