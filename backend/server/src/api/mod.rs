//! Version 1 of the JSON API.

mod corpus;

use std::sync::Arc;

use axum::Router;
use axum::routing::get;

use crate::app::App;

pub const ROOT: &str = "/api/v1";

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/status", get(corpus::status))
        .route("/tests", get(corpus::list))
        .route("/tests/{*path}", get(corpus::test))
        .route("/files/{*path}", get(corpus::file))
}
