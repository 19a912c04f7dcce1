//! Running passes.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use passlens_engine::Upgrade;
use passlens_llvm::Scope;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json, written};
use crate::app::{App, Shared};
use crate::engines::{BUILT_IN, EngineInfo, Posted};
use crate::http::{Body, Problem, parse};
use crate::jobs::Job;

#[derive(Serialize, JsonSchema)]
pub struct EngineList {
    engines: Vec<EngineInfo>,
}

// The server reads one part of the body, and a worker the other.
#[derive(JsonSchema)]
pub struct ExploreRequest {
    #[serde(flatten)]
    _request: Posted,
    #[serde(flatten)]
    _choice: Choice,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    /// An engine's id, `llvm-22` for a major version, or `llvm`. The default is `builtin`, but
    /// `llvm` in `/traces`.
    engine: Option<String>,
    /// The path of a test, whose neighbours the RUN lines may read, or of a project's file, whose
    /// flags and headers the text gets.
    test: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Source {
    source: String,
}

pub async fn list(State(app): Shared) -> Answer {
    app.light(|app| json(&EngineList { engines: app.engines.list() })).await
}

pub async fn catalog() -> Answer {
    json(&passlens_engine::catalog())
}

pub async fn explore(State(app): Shared, Body(body): Body) -> Answer {
    written(run(&app, body, BUILT_IN, Scope::default()).await?)
}

/// The JSON of an Exploration. The built-in engine gives all of it, whatever the scope.
pub async fn run(
    app: &Arc<App>,
    body: Bytes,
    default_engine: &'static str,
    scope: Scope,
) -> Result<Bytes, Problem> {
    let request = body.clone();
    let choose = app.light(move |app| {
        let Choice { engine, test } = parse(&request)?;
        let engine = engine.as_deref().unwrap_or(default_engine);
        let stamp = test.as_ref().and_then(|path| app.library.test(path)).map_or(0, |it| it.stamp);
        let ask = || app.engines.question(engine, &request, stamp, scope);
        let question = (engine != BUILT_IN).then(ask).transpose()?;
        let origin = app.origin(test.as_deref());
        Ok((question, test.and_then(|path| app.library.file(&path)), origin))
    });
    let (question, test, origin) = choose.await?;
    let Some(question) = question else {
        return Ok(app.work(Job::Explore(test), body).await?.bytes);
    };
    if let Some(known) = app.engines.recall(&question) {
        return Ok(known);
    }
    let output = app.work(app.engines.job(&question, test, origin), body).await?;
    if output.is_repeatable {
        app.engines.remember(question, output.bytes.clone());
    }
    Ok(output.bytes)
}

pub fn upgrade(Source { source }: Source) -> Result<Upgrade, Problem> {
    Ok(passlens_engine::upgrade(&source))
}
