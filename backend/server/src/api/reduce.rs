//! A bug report from a counterexample or a crash.

use std::time::Duration;

use axum::extract::State;
use passlens_engine::Request;
use passlens_llvm::Cancel;
use passlens_verify::Search;
use passlens_verify::reduce::{Error, Order, Reduction, reduce};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, written};
use crate::app::Shared;
use crate::corpus::CorpusFile;
use crate::engines::Compiler;
use crate::http::{Body, Problem, parse};
use crate::jobs::Job;

// The server reads one part of the body, and a worker the other.
#[derive(JsonSchema)]
pub struct ReduceRequest {
    #[serde(flatten)]
    _request: Request,
    #[serde(flatten)]
    _choice: ReduceChoice,
}

#[derive(Deserialize, JsonSchema)]
struct ReduceChoice {
    /// An LLVM engine's id. The default is the first LLVM.
    engine: Option<String>,
    /// The path of a test, or of a project's file, as for `/explore`.
    test: Option<String>,
    /// The function to look for a counterexample in. The default is all.
    function: Option<String>,
    /// The time that shrinking may take: at most, and by default, twice `--llvm-seconds`.
    seconds: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct ReduceOrder {
    compiler: Compiler,
    test: Option<CorpusFile>,
    function: Option<String>,
    time: Duration,
}

pub async fn start(State(app): Shared, Body(body): Body) -> Answer {
    let request = body.clone();
    let job = app.light(move |app| {
        let ReduceChoice { engine, test, function, seconds } = parse(&request)?;
        let compiler = app.engines.any_llvm(engine.as_deref(), app.origin(test.as_deref()))?;
        // The other half is for finding the fault, and for the report.
        let most = app.engines.request_time() / 2;
        let time = seconds.map_or(most, |it| most.min(Duration::from_secs(it.into())));
        let test = test.and_then(|path| app.library.file(&path));
        Ok(Job::Reduce(ReduceOrder { compiler, test, function, time }))
    });
    written(app.work(job.await?, body).await?.bytes)
}

impl ReduceOrder {
    /// The worker's part.
    pub fn perform(self, request: &Request, cancel: &Cancel) -> Result<Reduction, Problem> {
        let order = Order {
            request,
            origin: &self.compiler.origin,
            siblings: &|relative| self.test.as_ref()?.sibling(relative),
            llvm: Some(&self.compiler.version),
            search: &Search { function: self.function.clone(), ..Search::default() },
            time: self.time,
            stop: cancel,
            cancel,
        };
        reduce(&[&*self.compiler.engine()?], &order, &mut |_| {}).map_err(|error| match error {
            Error::Engine(error) => error.into(),
            error => Problem::bad_request(format!("There is nothing to reduce: {error}.")),
        })
    }
}
