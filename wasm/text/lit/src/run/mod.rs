//! Runs a test's RUN lines.

mod line;
mod result;
mod tools;
mod utilities;

use std::collections::BTreeSet;

use line::Machine;
pub use result::{RunResult, Status, TestResult};
pub use tools::{Call, Exit, Output, Tools, Unsupported};

use crate::files::{is_within, join, normalize};
use crate::inputs::Fetcher;
use crate::{Config, Files, Redirect, RunLine, Script, Siblings};

/// The most that a test's files may hold together, and the most that one utility may print.
const SIZE_LIMIT: usize = 256 << 20;

#[derive(Clone, Copy)]
pub struct RunOptions<'a> {
    pub siblings: Siblings<'a>,
    /// Run the lines even if the test or its folder is ruled out. Its status still says so.
    pub despite_conditions: bool,
    /// As lit does. The later lines then have no result.
    pub stops_at_failure: bool,
}

/// For a test that came alone.
impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { siblings: &|_| None, despite_conditions: false, stops_at_failure: false }
    }
}

/// Runs the test that `%s` calls `path`.
pub fn run_test(
    path: &str,
    bytes: impl AsRef<[u8]>,
    tools: &mut dyn Tools,
    options: RunOptions,
) -> TestResult {
    let (bytes, config) = (bytes.as_ref(), Config::find(options.siblings, tools.features()));
    let script = Script::parse_for(path, &String::from_utf8_lossy(bytes), &config);
    let obstacle = config.unsupported.or_else(|| script.obstacle(&config.features));
    let expects_failure = script.expects_failure(&config.features);
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    let (folder, mut files) = (normalize(folder), Files::around(folder));
    let scratch = join(&folder, "Output");
    files.write(path, bytes);
    files.make_folder(&scratch);
    let mut machine = Machine {
        path: normalize(path),
        fetcher: Fetcher::new(options.siblings, &folder),
        files,
        tools,
    };
    let runs = match &obstacle {
        Some(cause) if !options.despite_conditions => {
            let status = Status::Unsupported { cause: cause.clone() };
            let lines = script.runs.iter().enumerate();
            lines.map(|(index, line)| RunResult::new(index, line, status.clone())).collect()
        }
        _ => run_lines(&script.runs, &mut machine, &scratch, options),
    };
    let status = match (obstacle, script.diagnostics.first()) {
        (Some(cause), _) => Status::Unsupported { cause },
        (None, Some(fault)) => Status::Fail { cause: fault.to_string() },
        (None, None) => verdict(&runs, expects_failure),
    };
    TestResult { status, expects_failure, runs, diagnostics: script.diagnostics }
}

fn run_lines(
    lines: &[RunLine],
    machine: &mut Machine,
    scratch: &str,
    options: RunOptions,
) -> Vec<RunResult> {
    // The files that lines which could not run were to write, with those lines' causes.
    let mut unwritten: Vec<(String, String)> = Vec::new();
    let mut results = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let files = scratch_files(line, scratch);
        let overlaps =
            |path: &String| files.iter().any(|it| it.starts_with(path) || is_within(path, it));
        let lacking = unwritten.iter().find(|(path, _)| overlaps(path));
        let mut result = machine.run_line(index, line);
        if let (Status::Fail { .. }, Some((_, cause))) = (&result.status, lacking) {
            result.status = Status::Unsupported { cause: cause.clone() };
        }
        if let Status::Unsupported { cause } = &result.status {
            unwritten.extend(files.into_iter().map(|path| (path, cause.clone())));
            if line.pipelines.is_err() && line.text.contains("%t") {
                unwritten.push((scratch.to_owned(), cause.clone()));
            }
        }
        let has_failed = matches!(results.push_mut(result).status, Status::Fail { .. });
        if has_failed && options.stops_at_failure {
            break;
        }
    }
    results
}

/// The files of a line that are not part of the test: those of `%t` and of `>`, and all in a
/// scratch folder that it works in.
fn scratch_files(line: &RunLine, scratch: &str) -> BTreeSet<String> {
    let mut files = BTreeSet::new();
    for command in line.commands() {
        let resolve = |path| join(&command.directory, path);
        let named = command.paths().chain(["."]).map(resolve);
        files.extend(named.filter(|path| path.starts_with(scratch)));
        files.extend(command.redirects.iter().filter_map(|redirect| match redirect {
            Redirect::Output { path, .. } if path != "/dev/null" => Some(resolve(path)),
            _ => None,
        }));
    }
    files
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
