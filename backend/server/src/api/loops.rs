//! The loops of one source file.

use axum::extract::State;
use passlens_engine::Request;
use passlens_llvm::Cancel;
use passlens_loops::{Failure, Options, Survey};
use schemars::JsonSchema;
use serde::Deserialize;

use super::project::compilation;
use super::{Answer, written};
use crate::app::Shared;
use crate::engines::Compiler;
use crate::http::{Body, Problem, parse};
use crate::jobs::Job;

// The server reads one part of the body, and a worker the other.
#[derive(JsonSchema)]
pub struct LoopsRequest {
    #[serde(flatten)]
    _request: Request,
    #[serde(flatten)]
    _choice: LoopsChoice,
}

#[derive(Deserialize, JsonSchema)]
struct LoopsChoice {
    /// An LLVM engine's id. The default is the first that has clang.
    engine: Option<String>,
    /// The path of the project's file that the text is, or was before it was edited.
    test: Option<String>,
    /// Whether to try fixes, which takes further compiles. The default is true.
    fixes: Option<bool>,
}

pub async fn survey(State(app): Shared, Body(body): Body) -> Answer {
    let request = body.clone();
    let job = app.light(move |app| {
        let LoopsChoice { engine, test, fixes } = parse(&request)?;
        let compiler = app.engines.compiler(engine.as_deref(), app.origin(test.as_deref()))?;
        Ok(Job::Loops { compiler, fixes: fixes.unwrap_or(true) })
    });
    written(app.work(job.await?, body).await?.bytes)
}

/// The worker's part.
pub fn survey_loops(
    compiler: &Compiler,
    fixes: bool,
    request: &Request,
    cancel: &Cancel,
) -> Result<Survey, Problem> {
    let surveyed = compiler.with_job(cancel, |job| {
        let compilation = compilation(job, request).map_err(Failure::new)?;
        passlens_loops::survey(job, &compilation, &Options { fixes, ..Options::default() })
    });
    surveyed?.map(|it| it.survey).map_err(|Failure { cause, messages, .. }| {
        let error = messages.lines().find(|line| line.contains("error: ")).unwrap_or_default();
        Problem::bad_request(format!("Its loops cannot be listed: {cause}. {error}").trim_end())
    })
}
