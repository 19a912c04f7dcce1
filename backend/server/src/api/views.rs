//! What the explorer computes from a trace, for programs that have no browser.

use axum::extract::State;
use passlens_trace::{Replay, Snapshot, Trace};
use passlens_view::{Counts, Diff, DiffOptions, GraphOptions, Place, Row, RowRange};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json};
use crate::app::Shared;
use crate::http::{Body, Problem};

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

pub async fn diff(State(app): Shared, Body(pair): Body<Pair>) -> Answer {
    app.heavy(move |_| {
        let diff = Diff::new(&pair.before, &pair.after, pair.options);
        let rows =
            diff.rows(RowRange { start: pair.start, end: pair.start.saturating_add(MOST_ROWS) });
        json(&DiffView { counts: diff.counts(), text: diff.to_text(), rows })
    })
    .await
}

pub async fn graph(State(app): Shared, Body(request): Body<GraphRequest>) -> Answer {
    let GraphRequest { before, after, options } = request;
    app.heavy(move |_| json(&Diff::new(&before, &after, DiffOptions::default()).graph(options)))
        .await
}

pub async fn lineage(State(app): Shared, Body(request): Body<LineageRequest>) -> Answer {
    app.heavy(move |_| {
        let LineageRequest { trace, function: name, place } = request;
        check_snapshot_ids(&trace)?;
        let function = trace.functions.iter().find(|function| function.name == name);
        let function =
            function.ok_or_else(|| Problem::bad_request(format!("The trace has no `{name}`.")))?;
        json(&passlens_view::lineage(&trace.snapshots, function, place))
    })
    .await
}

pub async fn compare(State(app): Shared, Body(traces): Body<CompareRequest>) -> Answer {
    app.heavy(move |_| {
        check_snapshot_ids(&traces.left).and(check_snapshot_ids(&traces.right))?;
        json(&passlens_view::compare(&traces.left, &traces.right))
    })
    .await
}

pub async fn explain(State(app): Shared, Body(request): Body<ExplainRequest>) -> Answer {
    let ExplainRequest { triple, snapshot, line, operand } = request;
    app.heavy(move |_| json(&passlens_engine::explain(triple.as_deref(), &snapshot, line, operand)))
        .await
}

pub async fn overlay(State(app): Shared, Body(request): Body<OnTarget>) -> Answer {
    app.heavy(move |_| {
        let facts = passlens_engine::overlay(request.triple.as_deref(), &request.snapshot);
        json(&facts.map_err(Problem::bad_request)?)
    })
    .await
}

/// The views trust a trace's ids, as an engine made them. These come from a client.
fn check_snapshot_ids(trace: &Trace) -> Result<(), Problem> {
    let mut ids: Vec<_> = trace.functions.iter().map(|function| function.initial).collect();
    for step in trace.functions.iter().flat_map(|function| &function.steps) {
        ids.extend([step.before, step.after]);
        if let Some(Replay::Differs { llvm, builtin }) = step.replay {
            ids.extend([llvm, builtin]);
        }
    }
    match ids.into_iter().find(|id| trace.snapshots.get(*id).is_none()) {
        Some(id) => Err(Problem::bad_request(format!("The trace names {id}, which it lacks."))),
        None => Ok(()),
    }
}
