//! Every call that the page can make. Each is the method of that name on [`Session`].

use passlens_engine::{Catalog, Explanation, LineFacts, Request, Upgrade};
use passlens_names::Occurrences;
use passlens_trace::{InstId, Step, Trace};
use passlens_view::{
    BlockLine, Counts, DiffOutline, FunctionComparison, GraphOptions, GraphView, LineView, Lineage,
    Mentions, Place, Row, Selection, Shown, Side, Timeline,
};
use serde::{Deserialize, Serialize};

use crate::session::{FunctionRef, LinkedFile, Outcome, Pair, Session, SnapshotRef};
use crate::summary::{Overview, StepSummary};

macro_rules! protocol {
    ($($method:ident($($param:ident: $type:ty),*) -> $result:ty;)*) => {
        pub fn dispatch(session: &mut Session, method: &str, params: &str) -> Outcome<String> {
            match method {
                $(stringify!($method) => {
                    #[derive(Deserialize)]
                    struct Params { $($param: $type),* }
                    let Params { $($param),* } = from_json(params)?;
                    to_json::<$result>(&session.$method($($param),*)?)
                })*
                _ => Err(format!("the core has no method `{method}`")),
            }
        }

        #[cfg(test)]
        pub fn declare(declarations: &mut crate::typescript::Declarations) {
            $(
                let params = [$((stringify!($param), declarations.type_of::<$type>())),*];
                let result = declarations.type_of::<$result>();
                declarations.method(stringify!($method), &params, &result);
            )*
        }
    };
}

protocol! {
    catalog() -> Catalog;
    looks_like_log(head: String) -> bool;
    encode_link(name: String, text: String) -> String;
    decode_link(fragment: String) -> LinkedFile;
    occurrences(source: String, name: String, scope: Option<String>) -> Occurrences;

    explore(trace: u32, request: Request) -> Overview;
    adopt(trace: u32, json: String) -> Overview;
    upgrade(trace: u32, source: String) -> Upgrade;
    whole_trace(trace: u32) -> Trace;
    close(trace: u32) -> ();

    steps(of: FunctionRef) -> Vec<StepSummary>;
    step(of: FunctionRef, step: usize) -> Step;
    timelines(of: FunctionRef) -> Vec<Timeline>;
    lineage(of: FunctionRef, place: Place) -> Lineage;
    follow(of: FunctionRef, place: Place, step: u32) -> Vec<Place>;
    first_appearance(of: FunctionRef, text: String) -> Option<Place>;
    compare(left: u32, right: u32) -> Vec<FunctionComparison>;

    explain(snapshot: SnapshotRef, line: u32, operand: Option<u16>) -> Option<Explanation>;
    facts(snapshot: SnapshotRef, start: usize, end: usize) -> Vec<Option<LineFacts>>;

    counts(pair: Pair) -> Option<Counts>;
    outline(pair: Pair) -> DiffOutline;
    rows(pair: Pair, start: u32, end: u32) -> Vec<Row>;
    find(pair: Pair, selection: Selection) -> Vec<u32>;
    lines(pair: Pair, side: Side, lines: Vec<u32>) -> Vec<LineView>;
    instructions(pair: Pair, ids: Vec<InstId>) -> Vec<LineView>;
    mentions(pair: Pair, side: Side, name: String) -> Mentions;
    graph(pair: Pair, options: GraphOptions) -> GraphView;
    block_lines(pair: Pair, block: u32, shown: Shown, options: GraphOptions) -> Vec<BlockLine>;
}

pub fn from_json<'a, T: Deserialize<'a>>(json: &'a str) -> Outcome<T> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

pub fn to_json<T: Serialize>(value: &T) -> Outcome<String> {
    serde_json::to_string(value).map_err(|error| error.to_string())
}

pub fn answer(outcome: Outcome<String>) -> String {
    match outcome {
        Ok(json) => format!("{{\"ok\":{json}}}"),
        Err(message) => format!("{{\"error\":{}}}", to_json(&message).unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(method: &str, params: &str) -> String {
        answer(dispatch(&mut Session::default(), method, params))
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
