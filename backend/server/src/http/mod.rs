//! What stands between a connection and a handler.

mod assets;
mod extract;
mod front;
mod hosts;
mod pool;
mod problem;
mod rate;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Router, middleware};
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;

pub use extract::{Body, Params, Segment, empty_as_none, is_on, parse};
pub use front::policy;
pub use pool::Pool;
pub use problem::{Problem, ProblemBody};

use crate::app::App;
use crate::{ServeArgs, api, limits, pages};

pub fn router(app: Arc<App>, args: &ServeArgs, is_loopback: bool) -> Router {
    let front = Arc::new(front::Front::new(app.site.clone(), args, is_loopback));
    let routes = pages::routes(args)
        .nest(api::ROOT, api::routes())
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
        .route("/assets/{version}/{name}", get(assets::asset))
        .route("/healthz", get(async || "ok\n"))
        .fallback(async || Problem::not_found("There is nothing at this address."))
        .method_not_allowed_fallback(async || {
            let message = "This address does not take that method.";
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", message)
        })
        .with_state(app);
    // Outside the routes, because it takes the base path off before they are matched.
    Router::new().fallback_service(routes).layer(middleware::from_fn_with_state(front, front::pass))
}
