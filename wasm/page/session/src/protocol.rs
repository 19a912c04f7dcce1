//! Every call that the page can make. Each is the method of that name on [`Session`].

use passlens_base::source::Diagnostic;
use passlens_base::trace::{InstId, Step, Trace};
use passlens_engine::{Catalog, Explanation, Inputs, LineFacts, Request, Upgrade};
use passlens_syntax::names::Occurrences;
use passlens_view::{
    Assembly, BlockLine, Counts, DiffOutline, Folding, FunctionComparison, GraphOptions, GraphView,
    LineView, Lineage, Mentions, Place, Row, Selection, Shown, Side, Timeline,
};

use crate::names::ReadableName;
use crate::summary::{Addition, Overview, StepSummary};
use crate::{FunctionRef, LinkedFile, Pair, Session, SnapshotRef};

passlens_rpc::protocol! {
    Session, "../../../../web/src/core/protocol.ts";

    catalog() -> Catalog where WHOLE;
    looks_like_log(head: String) -> bool;
    encode_link(name: String, text: String, inputs: Option<String>) -> String;
    decode_link(fragment: String) -> LinkedFile;
    readable_names(text: String) -> Vec<ReadableName>;
    occurrences(source: String, name: String, scope: Option<String>) -> Occurrences where WHOLE;

    explore(trace: u32, request: Request, inputs: Option<Inputs>) -> Overview where WHOLE;
    adopt(trace: u32, json: String) -> Overview;
    extend(of: FunctionRef, json: String) -> Addition;
    upgrade(trace: u32, source: String) -> Upgrade where WHOLE;
    whole_trace(trace: u32) -> Trace where WHOLE;
    condense(trace: u32, function: Option<String>, diagnostics: Vec<Diagnostic>) -> String where WHOLE;
    close(trace: u32) -> ();

    steps(of: FunctionRef) -> Vec<StepSummary>;
    step(of: FunctionRef, step: usize) -> Step;
    sizes(of: FunctionRef) -> Option<Vec<u32>>;
    timelines(of: FunctionRef) -> Vec<Timeline>;
    assembly(of: FunctionRef) -> Option<Assembly>;
    lineage(of: FunctionRef, place: Place) -> Lineage;
    follow(of: FunctionRef, place: Place, step: u32) -> Vec<Place>;
    first_appearance(of: FunctionRef, text: String) -> Option<Place>;
    excerpt(of: FunctionRef, before: SnapshotRef, after: SnapshotRef) -> String;
    compare(left: u32, right: u32) -> Vec<FunctionComparison> where WHOLE;

    explain(snapshot: SnapshotRef, line: u32, operand: Option<u16>) -> Option<Explanation> where WHOLE;
    facts(snapshot: SnapshotRef, start: usize, end: usize) -> Vec<Option<LineFacts>> where WHOLE;
    evolution(snapshot: SnapshotRef, start: usize, end: usize) -> Vec<Option<String>> where WHOLE;

    counts(pair: Pair) -> Option<Counts>;
    outline(pair: Pair) -> DiffOutline;
    rows(pair: Pair, start: u32, end: u32) -> Vec<Row>;
    find(pair: Pair, selection: Selection) -> Vec<u32>;
    lines(pair: Pair, side: Side, lines: Vec<u32>) -> Vec<LineView>;
    instructions(pair: Pair, ids: Vec<InstId>) -> Vec<LineView>;
    mentions(pair: Pair, side: Side, name: String) -> Mentions;
    graph(pair: Pair, options: GraphOptions, folding: Option<Folding>) -> GraphView;
    block_lines(pair: Pair, block: u32, shown: Shown, options: GraphOptions) -> Vec<BlockLine>;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(method: &str, params: &str) -> String {
        passlens_rpc::answer(dispatch::<true>(&mut Session::default(), method, params))
    }

    #[test]
    fn a_call_is_answered_in_json() {
        assert_eq!(call("looks_like_log", r#"{"head": "hello"}"#), r#"{"ok":false}"#);
    }

    #[test]
    fn a_wrong_call_is_answered_with_its_fault() {
        assert_eq!(call("nothing", "{}"), r#"{"error":"the core has no method `nothing`"}"#);
        assert!(call("close", "{}").contains("missing field `trace`"));
        assert!(call("steps", r#"{"of": {"trace": 7, "function": 0}}"#).contains("no longer open"));
    }
}
