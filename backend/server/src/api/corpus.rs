//! The tests: their progress, lists, texts and search.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use passlens_syntax::names::{Occurrences, occurrences};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json, written};
use crate::app::Shared;
use crate::corpus::{CorpusFile, Filter, Progress, Status, TestInfo, describe_file};
use crate::http::{Params, Problem, Segment};
use crate::jobs::Job;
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
    let job = Job::ReadTest(app.file(&path)?, app.status_of(&path));
    written(app.work(job, Bytes::new()).await?.bytes)
}

impl TestFile {
    pub fn read(file: CorpusFile, status: Status) -> Result<Self, Problem> {
        let (source, path) = (file.read()?, file.path);
        let info = TestInfo { description: describe_file(&path, &source), status, path };
        Ok(Self { info, source })
    }
}

pub async fn file(State(app): Shared, Segment(path): Segment) -> Answer {
    let text = app.work(Job::ReadText(app.file(&path)?), Bytes::new()).await?.bytes;
    Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], text).into_response())
}

pub async fn search(
    State(app): Shared,
    Params(query): Params<Query>,
    Params(paging): Params<Paging>,
) -> Answer {
    app.searching(move |app| json(&app.search(&query, &paging)?)).await
}

pub fn names(NameRequest { source, name, function }: NameRequest) -> Result<Occurrences, Problem> {
    Ok(occurrences(&source, &name, function.as_deref()))
}
