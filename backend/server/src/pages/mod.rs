//! The pages that the server draws. All but the explorer work without JavaScript.

mod compare;
mod explorer;
mod home;
mod loops;
mod manual;
mod pass_notes;
mod passes;
mod preview;
mod search;
mod site;
mod source;
mod test_list;
mod widgets;

use std::sync::Arc;

use askama::Template;
use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};

pub use site::Site;
pub use source::SourceRequest;

use crate::ServeArgs;
use crate::app::{App, Shared};
use crate::http::Problem;
use axum::extract::State;

type Page = Result<Html<String>, Problem>;

pub fn routes(args: &ServeArgs) -> Router<Arc<App>> {
    Router::new()
        .route("/", get(home::home))
        .route("/explore", get(explorer::explorer))
        .route("/s/{id}", get(explorer::short_link))
        .route("/search", get(search::search))
        .route("/source/{*path}", get(source::source))
        .route("/compare", get(compare::compare))
        .route("/loops", get(loops::loops))
        .route("/manual", get(manual::start))
        .route("/manual/{*name}", get(manual::page))
        .route("/rules/{id}", get(manual::rule))
        .route("/progress", get(progress))
        .route("/tests", get(test_list::all))
        .route("/tests/", get(test_list::all))
        .route("/tests/{*folder}", get(test_list::in_folder))
        .route("/passes", get(passes::passes))
        .route("/passes/{*pass}", get(test_list::of_pass))
        .layer(Extension(explorer::Proxy::new(args)))
}

fn draw(page: &impl Template) -> Page {
    Ok(Html(page.render()?))
}

/// The note on indexing alone, for a page to keep its own current.
async fn progress(State(app): Shared) -> Page {
    draw(&widgets::progress_note(&app.library.progress()))
}

#[derive(Template)]
#[template(path = "problem.html")]
struct ProblemPage<'a> {
    site: &'a Site,
    problem: &'a Problem,
}

/// A problem as a page, in the place of the JSON that has `headers`.
pub fn problem(site: &Site, problem: &Problem, headers: &HeaderMap) -> Response {
    let kept =
        headers.iter().filter(|(name, _)| [header::RETRY_AFTER, header::ALLOW].contains(name));
    let kept: HeaderMap = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
    (problem.status, kept, draw(&ProblemPage { site, problem })).into_response()
}
