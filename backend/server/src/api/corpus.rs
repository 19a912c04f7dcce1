//! The tests: their progress, lists, texts and search.

use axum::extract::State;
use passlens_names::occurrences;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json};
use crate::app::Shared;
use crate::corpus::{Filter, Progress, TestInfo, describe_file};
use crate::http::{Body, Params, Problem, Segment};
use crate::search::{Paging, Query};

#[derive(Serialize, JsonSchema)]
pub struct ServerStatus {
    version: &'static str,
    /// Over all corpora.
    #[serde(flatten)]
    progress: Progress,
    corpora: Vec<CorpusStatus>,
}

#[derive(Serialize, JsonSchema)]
struct CorpusStatus {
    name: String,
    #[serde(flatten)]
    progress: Progress,
}

#[derive(Serialize, JsonSchema)]
pub struct TestFile {
    #[serde(flatten)]
    info: TestInfo,
    source: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct NameRequest {
    source: String,
    /// A value, register, block, function or opcode. The sigil may be left out.
    name: String,
    /// Look only in this function.
    function: Option<String>,
}

pub async fn status(State(app): Shared) -> Answer {
    let corpora = app.library.corpora().iter();
    json(&ServerStatus {
        version: env!("CARGO_PKG_VERSION"),
        progress: app.library.progress(),
        corpora: corpora
            .map(|corpus| CorpusStatus { name: corpus.name.clone(), progress: corpus.progress() })
            .collect(),
    })
}

pub async fn list(State(app): Shared, Params(filter): Params<Filter>) -> Answer {
    app.light(move |app| json(&app.browse(&filter)?)).await
}

pub async fn test(State(app): Shared, Segment(path): Segment) -> Answer {
    app.light(move |app| {
        let source = app.read(&path)?;
        let status = app.library.test(&path).map(|test| test.status().clone()).unwrap_or_default();
        let info = TestInfo { description: describe_file(&path, &source), status, path };
        json(&TestFile { info, source })
    })
    .await
}

pub async fn file(State(app): Shared, Segment(path): Segment) -> Result<String, Problem> {
    app.light(move |app| app.read(&path)).await
}

pub async fn search(
    State(app): Shared,
    Params(query): Params<Query>,
    Params(paging): Params<Paging>,
) -> Answer {
    app.heavy(move |app| json(&app.search(&query, &paging)?)).await
}

pub async fn names(State(app): Shared, Body(request): Body<NameRequest>) -> Answer {
    let NameRequest { source, name, function } = request;
    app.heavy(move |_| json(&occurrences(&source, &name, function.as_deref()))).await
}
