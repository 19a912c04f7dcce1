//! The served project.

use axum::extract::State;
use passlens_engine::{Pick, Request, admit};
use passlens_llvm::{Bundle, Cancel, Compilation};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, json, written};
use crate::app::Shared;
use crate::engines::Compiler;
use crate::http::{Body, Params, Problem, parse};
use crate::jobs::Job;
use crate::project::{LoopFilter, LoopTable};

// The server reads one part of the body, and a worker the other.
#[derive(JsonSchema)]
pub struct BundleRequest {
    #[serde(flatten)]
    _request: Request,
    #[serde(flatten)]
    _opened: Opened,
}

#[derive(Deserialize, JsonSchema)]
struct Opened {
    /// The path of the project's file that the text is, or was before it was edited.
    test: String,
    /// An LLVM engine's id. The default is the first that has clang.
    engine: Option<String>,
}

pub async fn loops(State(app): Shared, Params(filter): Params<LoopFilter>) -> Answer {
    let shared = app.clone();
    app.light(move |_| json(&LoopTable::new(&shared.loops_of_project()?, &filter))).await
}

pub async fn bundle(State(app): Shared, Body(body): Body) -> Answer {
    let request = body.clone();
    let compiler = app.light(move |app| {
        let Opened { test, engine } = parse(&request)?;
        Ok(app.engines.compiler(engine.as_deref(), app.origin(Some(&test)))?)
    });
    written(app.work(Job::Bundle(compiler.await?), body).await?.bytes)
}

/// The worker's part.
pub fn make_bundle(
    compiler: &Compiler,
    request: &Request,
    cancel: &Cancel,
) -> Result<Bundle, Problem> {
    let bundle = compiler.with_job(cancel, |job| job.bundle(&compilation(job, request)?));
    bundle?.map_err(|cause| Problem::bad_request(format!("Its headers cannot be listed: {cause}")))
}

pub fn compilation(job: &passlens_llvm::Job, request: &Request) -> Result<Compilation, String> {
    let tidy = admit(&request.source).map_err(|refusal| refusal.message)?;
    let words = match &request.pick {
        Pick::Command { line } => Some(passlens_lit::split_words(line)?),
        Pick::Auto | Pick::RunLine { .. } => None,
    };
    job.compilation(&request.name, &tidy.text, words.as_deref())
}
