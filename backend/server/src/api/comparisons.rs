//! Comparisons of two builds, and the patch for what was accepted.

use std::collections::BTreeSet;

use axum::extract::State;
use passlens_llvm::Cancel;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, json};
use crate::app::Shared;
use crate::http::{Body, Segment, parse};

#[derive(Deserialize, JsonSchema)]
pub struct ComparisonId {
    id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct PatchRequest {
    /// The comparison's.
    id: String,
    /// The ids of its changes that are accepted.
    accepted: BTreeSet<String>,
}

pub async fn start(State(app): Shared, Body(body): Body) -> Answer {
    let shared = app.clone();
    app.light(move |_| json(&shared.start_comparison(parse(body)?)?)).await
}

pub async fn read(State(app): Shared, Segment(id): Segment) -> Answer {
    app.light(move |app| json(&app.comparisons.state(&id)?)).await
}

pub async fn stop(State(app): Shared, Body(body): Body) -> Answer {
    app.light(move |app| json(&app.comparisons.stop(&parse::<ComparisonId>(body)?.id)?)).await
}

pub async fn patch(State(app): Shared, Body(body): Body) -> Answer {
    let cancel = Cancel::default();
    let _guard = cancel.on_drop();
    app.light(move |app| {
        let PatchRequest { id, accepted } = parse(body)?;
        json(&app.patch(&id, &accepted, &cancel)?)
    })
    .await
}
