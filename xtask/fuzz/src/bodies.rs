//! Each does with an input all that the page or the command line would.

use passlens_base::link;
use passlens_base::trace::Trace;
use passlens_compare::Report;
use passlens_engine::{Pick, Request};
use passlens_exec::{Effort, Surroundings, check_steps};
use passlens_lit::{Config, Features, Sibling};
use passlens_view::{Diff, Folding, Place, RowRange, Side};

/// More would only repeat the work.
const FUNCTIONS: usize = 2;

fn explore(source: &str) -> Trace {
    let request = Request { name: "test".into(), source: source.into(), pick: Pick::Auto };
    let trace = passlens_engine::explore(&request).trace;
    view(&trace);
    trace
}

/// From a function's first snapshot to its last.
fn view(trace: &Trace) {
    let triple = trace.triple.as_deref();
    for function in trace.functions.iter().take(FUNCTIONS) {
        let last = function.steps.last().map_or(function.initial, |step| step.after);
        let [before, after] = [function.initial, last].map(|id| &trace.snapshots[id]);
        let diff = Diff::new(before, after, Default::default());
        diff.rows(RowRange { start: 0, end: diff.outline().widths.len().min(200) as u32 });
        let folding = Folding { loops: vec![1], unchanged: true, opened: vec![] };
        let _ = diff.folded_graph(Default::default(), &folding);
        let line = before.text.lines().count() as u32 / 2;
        passlens_view::lineage(
            &trace.snapshots,
            function,
            Place { step: 0, side: Side::Before, line },
        );
        passlens_view::timelines(trace, function);
        passlens_engine::explain(triple, before, line, Some(1));
        let _ = passlens_engine::overlay(triple, after);
        let _ =
            passlens_engine::evolution(triple, trace.module.as_deref().unwrap_or_default(), after);
    }
}

pub fn source(text: &str) {
    passlens_syntax::names::occurrences(text, "%0", None);
    passlens_engine::upgrade(text);
    explore(text);
}

/// The passes, and then the interpreter on both sides.
pub fn runs(text: &str) {
    let trace = explore(text);
    let (surroundings, effort) = (Surroundings::of(&trace), Effort { runs: 3, fuel: 300 });
    for function in trace.functions.iter().take(FUNCTIONS) {
        check_steps(&surroundings, &trace, function, effort).for_each(drop);
    }
}

pub fn log(text: &str) {
    let mut lister = passlens_log::StepLister::new();
    text.as_bytes().chunks(997).for_each(|chunk| lister.feed(chunk));
    lister.finish();
    let trace = passlens_log::read_log(text.as_bytes()).trace;
    view(&trace);
    let shared = passlens_log::read_log(passlens_log::condense(&trace, None, vec![]).as_bytes());
    assert_eq!((shared.trace.functions.len(), shared.diagnostics), (trace.functions.len(), vec![]));
}

pub fn run_lines(text: &str) {
    passlens_engine::run_test("test.ll", text, &|_| None);
    explore(text);
}

pub fn lit_config(text: &str) {
    let siblings = |path: &str| (path == "lit.local.cfg").then(|| Sibling::File(text.into()));
    Config::find(&siblings, Features::default());
}

/// The text is its own input, as in many of FileCheck's tests.
pub fn patterns(text: &str) {
    let options = ["-vv", "--match-full-lines", "--strict-whitespace", "--enable-var-scope"];
    let args = ["checks", "--input-file=input", options[text.len() % options.len()]];
    passlens_lit::filecheck(&args.map(String::from), None, &mut |_| Ok(text.as_bytes().into()));
}

pub fn link(fragment: &str) {
    let _ = link::decode(fragment);
    let encoded = link::encode("name", fragment).expect("it is small");
    assert_eq!(link::decode(&encoded).map(|it| it.text).as_deref(), Ok(fragment));
}

pub fn names(text: &str) {
    passlens_demangle::brief(&passlens_demangle::in_text(text));
}

pub fn compile_commands(text: &str) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    std::fs::write(folder.path().join("compile_commands.json"), text).expect("it can be written");
    let _ = passlens_llvm::Database::open(folder.path()).map(|it| it.files().count());
}

/// A shard of `passlens compare`.
pub fn report(text: &str) {
    if let (Ok(mut report), Ok(again)) =
        (serde_json::from_str::<Report>(text), serde_json::from_str(text))
    {
        let _ = report.merge(again);
        report.finish();
        report.to_markdown();
    }
}
