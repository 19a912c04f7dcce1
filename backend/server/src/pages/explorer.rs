//! The shell that the explorer starts in.

use askama::Template;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{Site, draw};
use crate::app::Shared;
use crate::http::{Params, Problem, Segment, policy};
use crate::links::Record;

#[derive(Template)]
#[template(path = "explorer.html")]
struct Shell<'a> {
    site: &'a Site,
    nonce: &'a str,
    test: Option<&'a str>,
    link: Option<&'a Record>,
}

#[derive(Deserialize)]
pub struct Opened {
    test: Option<String>,
}

pub async fn explorer(
    State(app): Shared,
    Params(opened): Params<Opened>,
) -> Result<Response, Problem> {
    shell(&app.site, opened.test.as_deref(), None)
}

pub async fn short_link(State(app): Shared, Segment(id): Segment) -> Result<Response, Problem> {
    shell(&app.site, None, Some(&app.links.find(&id).await?))
}

fn shell(site: &Site, test: Option<&str>, link: Option<&Record>) -> Result<Response, Problem> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(Problem::internal)?;
    let nonce = format!("{:032x}", u128::from_le_bytes(random));
    let page = draw(&Shell { site, nonce: &nonce, test, link })?;
    Ok(([(header::CONTENT_SECURITY_POLICY, policy(Some(&nonce)))], page).into_response())
}
