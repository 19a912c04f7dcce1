//! What the explorer computes from a trace, for programs that have no browser.

use passlens_base::trace::{Replay, Snapshot, Trace};
use passlens_engine::{Explanation, LineFacts, NoOverlay};
use passlens_view::{
    Counts, Diff, DiffOptions, FunctionComparison, GraphOptions, GraphView, Lineage, Place, Row,
    RowRange, check_size,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::http::Problem;

/// A row of tokens takes about fifty times the memory of its text.
const MOST_ROWS: u32 = 5000;

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "DiffRequest")]
pub struct Pair {
    before: Snapshot,
    after: Snapshot,
    #[serde(default)]
    options: DiffOptions,
    /// The first of the rows to give, of which there are at most 5,000 in an answer.
    #[serde(default)]
    start: u32,
}

#[derive(Serialize, JsonSchema)]
pub struct DiffView {
    counts: Counts,
    /// The whole diff, as plain text.
    text: String,
    rows: Vec<Row>,
}

#[derive(Deserialize, JsonSchema)]
pub struct GraphRequest {
    before: Snapshot,
    after: Snapshot,
    #[serde(default)]
    options: GraphOptions,
}

#[derive(Deserialize, JsonSchema)]
pub struct LineageRequest {
    trace: Trace,
    function: String,
    place: Place,
}

#[derive(Deserialize, JsonSchema)]
pub struct CompareRequest {
    left: Trace,
    right: Trace,
}

#[derive(Deserialize, JsonSchema)]
pub struct OnTarget {
    triple: Option<String>,
    snapshot: Snapshot,
}

#[derive(Deserialize, JsonSchema)]
pub struct ExplainRequest {
    triple: Option<String>,
    snapshot: Snapshot,
    /// From 0.
    line: u32,
    /// Without one, the opcode is explained.
    operand: Option<u16>,
}

pub fn diff(pair: Pair) -> Result<DiffView, Problem> {
    check_size([&pair.before, &pair.after])?;
    let diff = Diff::new(&pair.before, &pair.after, pair.options);
    let rows = diff.rows(RowRange { start: pair.start, end: pair.start.saturating_add(MOST_ROWS) });
    Ok(DiffView { counts: diff.counts(), text: diff.to_text(), rows })
}

pub fn graph(GraphRequest { before, after, options }: GraphRequest) -> Result<GraphView, Problem> {
    check_size([&before, &after])?;
    Ok(Diff::new(&before, &after, DiffOptions::default()).graph(options)?)
}

pub fn lineage(request: LineageRequest) -> Result<Lineage, Problem> {
    let LineageRequest { trace, function: name, place } = request;
    check_snapshots(&trace)?;
    let function = trace.functions.iter().find(|function| function.name == name);
    let function =
        function.ok_or_else(|| Problem::bad_request(format!("The trace has no `{name}`.")))?;
    Ok(passlens_view::lineage(&trace.snapshots, function, place))
}

pub fn compare(traces: CompareRequest) -> Result<Vec<FunctionComparison>, Problem> {
    check_snapshots(&traces.left).and(check_snapshots(&traces.right))?;
    Ok(passlens_view::compare(&traces.left, &traces.right))
}

pub fn explain(request: ExplainRequest) -> Result<Option<Explanation>, Problem> {
    let ExplainRequest { triple, snapshot, line, operand } = request;
    Ok(passlens_engine::explain(triple.as_deref(), &snapshot, line, operand))
}

pub fn overlay(request: OnTarget) -> Result<Vec<Option<LineFacts>>, Problem> {
    let facts = passlens_engine::overlay(request.triple.as_deref(), &request.snapshot);
    facts.map_err(|cause| match cause {
        NoOverlay::NotMachineCode => Problem::bad_request(cause.to_string()),
        NoOverlay::TooManySteps | NoOverlay::TooManyFacts => Problem::too_costly(cause.to_string()),
    })
}

/// The views trust a trace's ids, as an engine made them. These come from a client.
fn check_snapshots(trace: &Trace) -> Result<(), Problem> {
    let mut ids: Vec<_> = trace.functions.iter().map(|function| function.initial).collect();
    for step in trace.functions.iter().flat_map(|function| &function.steps) {
        ids.extend([step.before, step.after]);
        if let Some(Replay::Differs { llvm, builtin }) = step.replay {
            ids.extend([llvm, builtin]);
        }
    }
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter().try_for_each(|id| {
        let lacking = || Problem::bad_request(format!("The trace names {id}, which it lacks."));
        Ok(check_size([trace.snapshots.get(id).ok_or_else(lacking)?])?)
    })
}
