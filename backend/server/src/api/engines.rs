//! Running passes.

use axum::extract::State;
use passlens_engine::Request;
use passlens_llvm::Cancel;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, json};
use crate::app::{App, Shared};
use crate::engines::{BUILT_IN, EngineInfo};
use crate::http::Body;

#[derive(Serialize, JsonSchema)]
pub struct EngineList {
    engines: Vec<EngineInfo>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ExploreRequest {
    #[serde(flatten)]
    request: Request,
    /// An engine's id, `llvm-22` for a major version, or `llvm`. The default is `builtin`.
    engine: Option<String>,
    /// The path of a test, whose neighbours the RUN lines may read.
    test: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Source {
    source: String,
}

impl ExploreRequest {
    fn sibling(&self, app: &App, relative: &str) -> Option<Vec<u8>> {
        let test = self.test.as_deref()?;
        app.library.corpus(test)?.read_sibling(test, relative)
    }
}

pub async fn list(State(app): Shared) -> Answer {
    app.light(|app| json(&EngineList { engines: app.engines.list() })).await
}

pub async fn catalog() -> Answer {
    json(&passlens_engine::catalog())
}

pub async fn explore(State(app): Shared, Body(mut body): Body<ExploreRequest>) -> Answer {
    let Some(engine) = body.engine.take().filter(|engine| engine != BUILT_IN) else {
        return app.heavy(move |_| json(&passlens_engine::explore(&body.request))).await;
    };
    let cancel = Cancel::default();
    // This future is dropped when the client goes away.
    let _guard = cancel.on_drop();
    app.with_llvm(move |app| {
        let (llvm, version) = app.engines.llvm(&engine)?;
        let siblings = |relative: &str| body.sibling(app, relative);
        json(&llvm.explore(&body.request, version, &siblings, &cancel)?)
    })
    .await
}

pub async fn upgrade(State(app): Shared, Body(Source { source }): Body<Source>) -> Answer {
    app.heavy(move |_| json(&passlens_engine::upgrade(&source))).await
}
