//! What is fuzzed. Each target does with an input all that the page would.

use anyhow::Result;
use fastrand::Rng;
use passlens_base::source::Diagnostic;
use passlens_base::trace::Trace;
use passlens_engine::{Pick, Request};
use passlens_exec::{Effort, Surroundings, check_steps};
use passlens_view::{Diff, Place, RowRange, Side};

use super::mutate;
use crate::conformance::{Setting, TestFile};
use crate::oracle;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    pub seeds: fn(&Setting) -> Result<Vec<String>>,
    pub mutate: fn(&str, &str, &mut Rng) -> String,
    /// Returns the messages and reasons that the input drew.
    pub run: fn(&str) -> Vec<String>,
}

const fn reader(
    name: &'static str,
    seeds: fn(&Setting) -> Result<Vec<String>>,
    run: fn(&str) -> Vec<String>,
) -> Target {
    Target { name, seeds, mutate: mutate::freely, run }
}

pub const TARGETS: [Target; 7] = [
    reader("mir", |setting| Ok(bare(setting.tests("", "mir")?)), read_source),
    reader("ir", |setting| Ok(bare(setting.tests("", "ll")?)), read_source),
    reader("logs", logs, read_log),
    reader("run-lines", run_lines, read_run_lines),
    reader("patterns", patterns, check),
    reader("links", links, follow_link),
    Target { name: "passes", seeds: for_passes, mutate: mutate::gently, run: run_passes },
];

fn fixtures(extension: &str) -> Result<Vec<TestFile>> {
    Setting::new(None, true, None)?.fixtures(extension)
}

fn lines_where(text: &str, is_kept: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| is_kept(line.trim_start())).collect()
}

/// Without the comments, where a change would be lost.
fn bare(tests: Vec<TestFile>) -> Vec<String> {
    let is_kept = |line: &str| !line.starts_with([';', '#']) || line.contains("RUN:");
    let without_checks = |line: &str| match line.split_once("| FileCheck") {
        Some((command, _)) => format!("{command}\n"),
        None => line.into(),
    };
    let of = |test: &TestFile| {
        lines_where(&test.text, is_kept).split_inclusive('\n').map(without_checks).collect()
    };
    tests.iter().map(of).collect()
}

fn messages(diagnostics: &[Diagnostic]) -> impl Iterator<Item = String> {
    diagnostics.iter().map(|it| it.message.clone())
}

fn explore(source: &str) -> (Trace, Vec<String>) {
    let request = Request { name: "test".into(), source: source.into(), pick: Pick::Auto };
    let exploration = passlens_engine::explore(&request);
    let steps = exploration.trace.functions.iter().flat_map(|function| &function.steps);
    let rules = steps.flat_map(|step| &step.reasons).map(|reason| reason.rule.to_string());
    let drawn = messages(&exploration.diagnostics).chain(rules).collect();
    view(&exploration.trace);
    (exploration.trace, drawn)
}

/// The views of the first functions, from their first snapshot to their last.
fn view(trace: &Trace) {
    for function in trace.functions.iter().take(2) {
        let last = function.steps.last().map_or(function.initial, |step| step.after);
        let [before, after] = [function.initial, last].map(|id| &trace.snapshots[id]);
        let diff = Diff::new(before, after, Default::default());
        diff.rows(RowRange { start: 0, end: diff.outline().widths.len().min(200) as u32 });
        let _ = diff.graph(Default::default());
        let line = before.text.lines().count() as u32 / 2;
        passlens_view::lineage(
            &trace.snapshots,
            function,
            Place { step: 0, side: Side::Before, line },
        );
        passlens_view::timelines(trace, function);
        passlens_engine::explain(trace.triple.as_deref(), before, line, Some(1));
        let _ = passlens_engine::overlay(trace.triple.as_deref(), after);
        let module = trace.module.as_deref().unwrap_or_default();
        let _ = passlens_engine::evolution(trace.triple.as_deref(), module, after);
    }
}

fn read_source(source: &str) -> Vec<String> {
    passlens_syntax::names::occurrences(source, "%0", None);
    let upgrade = passlens_engine::upgrade(source);
    explore(source).1.into_iter().chain(messages(&upgrade.diagnostics)).collect()
}

fn for_passes(setting: &Setting) -> Result<Vec<String>> {
    let mut tests = [fixtures("mir")?, fixtures("ll")?].concat();
    tests.extend(setting.tests("CodeGen/Thumb2/LowOverheadLoops", "mir").unwrap_or_default());
    Ok(bare(tests))
}

fn run_passes(source: &str) -> Vec<String> {
    let (trace, drawn) = explore(source);
    let (surroundings, effort) = (Surroundings::of(&trace), Effort { runs: 3, fuel: 300 });
    for function in trace.functions.iter().take(2) {
        check_steps(&surroundings, &trace, function, effort).for_each(drop);
    }
    drawn
}

fn logs(_: &Setting) -> Result<Vec<String>> {
    const STYLES: [&str; 5] = [
        "-print-before-all -print-after-all",
        "-print-after-all -print-module-scope",
        "-print-before-all",
        "-print-changed",
        "-print-changed=cdiff",
    ];
    let mut logs = vec![];
    for (test, style) in fixtures("ll")?.iter().zip(STYLES.iter().cycle()) {
        for (tool, flags) in
            [("opt", "-O2 -disable-output"), ("llc", "-mtriple=armv7 -mattr=+neon")]
        {
            let args: Vec<_> = flags.split(' ').chain(style.split(' ')).collect();
            let log = oracle::tool(tool)?.run(&args, &test.text)?.stderr;
            let lines: Vec<_> = log.split_inclusive('\n').collect();
            logs.extend(lines.chunks(150).step_by(4).map(<[&str]>::concat));
        }
    }
    Ok(logs)
}

fn read_log(text: &str) -> Vec<String> {
    let mut lister = passlens_log::StepLister::new();
    text.as_bytes().chunks(997).for_each(|chunk| lister.feed(chunk));
    lister.finish();
    let log = passlens_log::read_log(text.as_bytes());
    view(&log.trace);
    messages(&log.diagnostics).collect()
}

fn run_lines(setting: &Setting) -> Result<Vec<String>> {
    const KEYWORDS: [&str; 5] = ["RUN:", "DEFINE:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:"];
    let is_script = |line: &str| KEYWORDS.iter().any(|keyword| line.contains(keyword));
    let all =
        [setting.tests("", "ll")?, setting.tests("", "mir")?, setting.tests("", "txt")?].concat();
    Ok(all.iter().map(|test| lines_where(&test.text, is_script)).collect())
}

fn read_run_lines(source: &str) -> Vec<String> {
    let result = passlens_engine::run_test("test.ll", source, &|_| None);
    explore(source);
    let statuses = result.runs.iter().map(|run| format!("{:?}", run.status).replace('"', ""));
    messages(&result.diagnostics).chain(statuses).collect()
}

fn patterns(setting: &Setting) -> Result<Vec<String>> {
    let mut all = [fixtures("mir")?, fixtures("ll")?].concat();
    all.extend(setting.tests("FileCheck", "txt")?);
    Ok(all.into_iter().map(|test| test.text).collect())
}

/// The text is its own input, as in many of FileCheck's tests.
fn check(text: &str) -> Vec<String> {
    let options = ["-vv", "--match-full-lines", "--strict-whitespace", "--enable-var-scope"];
    let args = ["checks", "--input-file=input", options[text.len() % options.len()]];
    let run =
        passlens_lit::filecheck(&args.map(String::from), None, &mut |_| Ok(text.as_bytes().into()));
    let errors = String::from_utf8_lossy(&run.stderr);
    let errors = errors.lines().filter_map(|line| Some(line.split_once("error: ")?.1.to_owned()));
    errors.collect()
}

fn links(_: &Setting) -> Result<Vec<String>> {
    let link = |test: &TestFile| Ok(passlens_base::link::encode(&test.name, &test.text)?);
    fixtures("mir")?.iter().map(link).collect()
}

fn follow_link(fragment: &str) -> Vec<String> {
    if let Ok(link) = passlens_base::link::encode("name", fragment) {
        assert_eq!(
            passlens_base::link::decode(&link).map(|it| it.text).ok().as_deref(),
            Some(fragment)
        );
    }
    passlens_base::link::decode(fragment).err().iter().map(ToString::to_string).collect()
}
