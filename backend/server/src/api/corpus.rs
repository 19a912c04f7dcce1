//! The tests, and how far indexing has come.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use passlens_engine::describe;
use passlens_source::tidy;
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::{App, Shared};
use crate::corpus::{Browse, Filter, Progress, TestInfo, split};
use crate::http::{Params, Problem, Segment};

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

pub async fn status(State(app): Shared) -> Json<ServerStatus> {
    let corpora = app.library.corpora().iter();
    Json(ServerStatus {
        version: env!("CARGO_PKG_VERSION"),
        progress: app.library.progress(),
        corpora: corpora
            .map(|corpus| CorpusStatus { name: corpus.name.clone(), progress: corpus.progress() })
            .collect(),
    })
}

pub async fn list(
    State(app): Shared,
    Params(filter): Params<Filter>,
) -> Result<Json<Browse>, Problem> {
    let browse = move |app: &App| {
        app.library.browse(&filter).map(Json).ok_or_else(|| Problem::no_folder(&filter.folder))
    };
    app.light(browse).await
}

pub async fn test(State(app): Shared, Segment(path): Segment) -> Result<Response, Problem> {
    app.light(move |app| {
        let source = app.read(&path)?;
        let info = TestInfo {
            description: describe(split(&path).1, &tidy(&source).text),
            status: app.library.test(&path).map(|test| test.status().clone()).unwrap_or_default(),
            path,
        };
        Ok(Json(TestFile { info, source }).into_response())
    })
    .await
}

pub async fn file(State(app): Shared, Segment(path): Segment) -> Result<String, Problem> {
    app.light(move |app| app.read(&path)).await
}
