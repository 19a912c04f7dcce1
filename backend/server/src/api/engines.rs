//! Running passes.

use axum::extract::State;
use passlens_engine::Request;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json};
use crate::app::Shared;
use crate::http::{Body, Problem};

const BUILT_IN: &str = "builtin";

#[derive(Serialize, JsonSchema)]
pub struct EngineList {
    engines: Vec<EngineInfo>,
}

#[derive(Serialize, JsonSchema)]
struct EngineInfo {
    id: String,
    title: String,
    version: String,
    tools: Vec<&'static str>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ExploreRequest {
    #[serde(flatten)]
    request: Request,
    /// An engine's id. The default is `builtin`.
    engine: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Source {
    source: String,
}

pub async fn list() -> Answer {
    let built_in = EngineInfo {
        id: BUILT_IN.into(),
        title: "Built-in".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        tools: vec!["llc", "opt"],
    };
    json(&EngineList { engines: vec![built_in] })
}

pub async fn catalog() -> Answer {
    json(&passlens_engine::catalog())
}

pub async fn explore(State(app): Shared, Body(body): Body<ExploreRequest>) -> Answer {
    match body.engine.as_deref() {
        None | Some(BUILT_IN) => {
            app.heavy(move |_| json(&passlens_engine::explore(&body.request))).await
        }
        Some(id) => Err(Problem::not_found(format!("This server has no engine `{id}`."))),
    }
}

pub async fn upgrade(State(app): Shared, Body(Source { source }): Body<Source>) -> Answer {
    app.heavy(move |_| json(&passlens_engine::upgrade(&source))).await
}
