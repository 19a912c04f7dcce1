//! The shell that the explorer starts in.

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;

use super::{Site, draw};
use crate::ServeArgs;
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
    is_proxied: bool,
}

/// Whether a proxy stands before the server. If so, an address on the browser's own machine may
/// lead to another one, and the page asks before it sends the user's text there.
#[derive(Clone, Copy)]
pub struct Proxy {
    is_declared: bool,
}

impl Proxy {
    pub fn new(args: &ServeArgs) -> Self {
        Self {
            is_declared: args.trust_proxy || !args.allow_host.is_empty() || args.base_path != "/",
        }
    }

    fn carried(self, request: &HeaderMap) -> bool {
        const MARKS: [&str; 5] =
            ["forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];
        self.is_declared || MARKS.iter().any(|name| request.contains_key(*name))
    }
}

#[derive(Deserialize)]
pub struct Opened {
    test: Option<String>,
}

pub async fn explorer(
    State(app): Shared,
    Extension(proxy): Extension<Proxy>,
    headers: HeaderMap,
    Params(opened): Params<Opened>,
) -> Result<Response, Problem> {
    shell(&app.site, opened.test.as_deref(), None, proxy.carried(&headers))
}

pub async fn short_link(
    State(app): Shared,
    Extension(proxy): Extension<Proxy>,
    headers: HeaderMap,
    Segment(id): Segment,
) -> Result<Response, Problem> {
    shell(&app.site, None, Some(&app.links.find(&id).await?), proxy.carried(&headers))
}

fn shell(
    site: &Site,
    test: Option<&str>,
    link: Option<&Record>,
    is_proxied: bool,
) -> Result<Response, Problem> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(Problem::internal)?;
    let nonce = format!("{:032x}", u128::from_le_bytes(random));
    let page = draw(&Shell { site, nonce: &nonce, test, link, is_proxied })?;
    Ok(([(header::CONTENT_SECURITY_POLICY, policy(Some(&nonce)))], page).into_response())
}
