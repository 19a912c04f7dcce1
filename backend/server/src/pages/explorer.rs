//! The shell that the explorer starts in.

use askama::Template;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{Site, draw};
use crate::app::Shared;
use crate::http::{Params, Problem, policy};

#[derive(Template)]
#[template(path = "explorer.html")]
struct Shell<'a> {
    site: &'a Site,
    nonce: &'a str,
    title: &'a str,
    /// For reading without JavaScript.
    test: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct Opened {
    test: Option<String>,
}

pub async fn explorer(
    State(app): Shared,
    Params(opened): Params<Opened>,
) -> Result<Response, Problem> {
    let test = opened.test.as_deref();
    let nonce = nonce()?;
    let shell = Shell { site: &app.site, nonce: &nonce, title: test.unwrap_or("Explorer"), test };
    Ok(([(header::CONTENT_SECURITY_POLICY, policy(Some(&nonce)))], draw(&shell)?).into_response())
}

fn nonce() -> Result<String, Problem> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Problem::internal)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
