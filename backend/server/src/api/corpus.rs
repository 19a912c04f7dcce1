//! The tests: their progress, lists, texts and search.

use axum::body::Bytes;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use passlens_engine::Inputs;
use passlens_syntax::names::{Occurrences, occurrences};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json, written};
use crate::app::Shared;
use crate::corpus::{CorpusFile, Filter, Progress, Status, TestInfo, describe_file, split};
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
    /// The files that its RUN lines read, and the `lit.local.cfg` files above it.
    #[serde(default, skip_serializing_if = "Inputs::is_empty")]
    inputs: Inputs,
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
    let other_status = app.library.test(&path).and_then(|test| test.other_status().cloned());
    let job = Job::ReadTest(app.file(&path)?, app.status_of(&path), other_status);
    written(app.work(job, Bytes::new()).await?.bytes)
}

impl TestFile {
    pub fn read(
        file: CorpusFile,
        status: Status,
        other_status: Option<Status>,
    ) -> Result<Self, Problem> {
        let source = file.read()?;
        let inputs = Inputs::gather(split(&file.path).1, &source, &|path| file.sibling(path));
        let description = describe_file(&file.path, &source);
        Ok(Self {
            info: TestInfo { description, status, other_status, path: file.path },
            source,
            inputs,
        })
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
