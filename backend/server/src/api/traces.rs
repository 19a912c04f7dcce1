//! Traces of an LLVM, in parts. Source code has a list of functions, and each is traced on request.
//!
//! A trace's id is the digest of its request, so all replicas agree on it. One that lacks the id
//! is sent the request again.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use passlens_base::trace::Extent;
use passlens_llvm::{Depth, Functions, Scope};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Answer, engines, written};
use crate::app::{App, Shared};
use crate::http::{Body, Params, Problem, Segment};

const DEFAULT_ENGINE: &str = "llvm";

#[derive(Deserialize, JsonSchema)]
pub struct Part {
    /// The symbol of the one function to trace.
    function: Option<String>,
    /// The default is `whole` with a `function`, and `listed` without.
    extent: Option<Extent>,
}

impl Part {
    fn scope(self) -> Scope {
        let depth = if self.extent == Some(Extent::Steps) { Depth::Steps } else { Depth::Replay };
        let functions = match (self.function, self.extent) {
            (_, Some(Extent::Listed)) | (None, None) => Functions::Listed,
            (Some(symbol), _) => Functions::Symbol(symbol),
            (None, Some(_)) => Functions::All,
        };
        Scope { functions, depth }
    }
}

pub async fn create(State(app): Shared, Params(part): Params<Part>, Body(body): Body) -> Answer {
    let request = body.clone();
    let id = app.light(move |app| Ok(app.engines.keep_request(&request))).await?;
    let answer = answer(&app, body, part).await?;
    Ok(([(header::LOCATION, format!("traces/{id}"))], answer).into_response())
}

pub async fn read(State(app): Shared, Segment(id): Segment, Params(part): Params<Part>) -> Answer {
    let unknown = || {
        let message = "This server does not have that trace. Post its request to `/traces` again.";
        Problem::new(StatusCode::NOT_FOUND, "unknown-trace", message)
    };
    answer(&app, app.engines.request(&id).ok_or_else(unknown)?, part).await
}

async fn answer(app: &Arc<App>, body: Bytes, part: Part) -> Answer {
    written(engines::run(app, body, DEFAULT_ENGINE, part.scope()).await?)
}
