//! What every request passes through: the base path, the guards, the headers and the log.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use axum::body::HttpBody;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderValue, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use super::Problem;
use super::extract::body_too_large;
use super::hosts::Hosts;
use super::rate::RateLimit;
use crate::pages::{self, Site};
use crate::{ServeArgs, limits};

/// The content security policy. Only the explorer's editor needs a nonce, for its styles.
pub fn policy(style_nonce: Option<&str>) -> String {
    let nonce = style_nonce.map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'{nonce}; \
         worker-src 'self'; connect-src 'self'; img-src 'self' data: blob:; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
}

pub struct Front {
    site: Site,
    hosts: Hosts,
    rate: RateLimit,
    trusts_proxy: bool,
    /// One permit for each byte of a body that may be held in memory.
    body_bytes: Semaphore,
    default_headers: [(&'static str, HeaderValue); 6],
}

pub async fn pass(
    State(front): State<Arc<Front>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Response {
    let started = Instant::now();
    if let Some(uri) = front.below_root(request.uri()) {
        *request.uri_mut() = uri;
    }
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let client = front.client(&request, peer);

    let mut response = front.guard(request, client, next).await.into_response();
    if let Some(problem) = response.extensions_mut().remove::<Problem>()
        && !path.starts_with("/api/")
    {
        response = pages::problem(&front.site, &problem, response.headers());
    }
    for (name, value) in &front.default_headers {
        response.headers_mut().entry(*name).or_insert_with(|| value.clone());
    }

    let (status, ms) = (response.status().as_u16(), started.elapsed().as_millis() as u64);
    if path.starts_with("/assets/") || ["/healthz", "/progress"].contains(&&*path) {
        tracing::debug!(%method, path, status, ms, %client, "request");
    } else {
        tracing::info!(%method, path, status, ms, %client, "request");
    }
    response
}

impl Front {
    pub fn new(site: Site, args: &ServeArgs, is_loopback: bool) -> Self {
        let value = HeaderValue::from_static;
        Self {
            site,
            hosts: Hosts { is_loopback, allowed: args.allow_host.clone() },
            rate: RateLimit::new(args.rate_limit),
            trusts_proxy: args.trust_proxy,
            body_bytes: Semaphore::new(limits::ALL_BODIES_BYTES),
            default_headers: [
                ("content-security-policy", policy(None).parse().expect("the policy is ASCII")),
                ("x-content-type-options", value("nosniff")),
                ("referrer-policy", value("same-origin")),
                ("cross-origin-opener-policy", value("same-origin")),
                ("cross-origin-resource-policy", value("same-origin")),
                ("cache-control", value("no-cache")),
            ],
        }
    }

    /// `None` for an address without the base path: some proxies take it off themselves.
    fn below_root(&self, uri: &Uri) -> Option<Uri> {
        let base = self.site.root.trim_end_matches('/');
        let rest = uri.path_and_query()?.as_str().strip_prefix(base)?;
        match rest.bytes().next() {
            Some(b'/') => rest.parse().ok(),
            Some(b'?') | None => format!("/{rest}").parse().ok(),
            Some(_) => None,
        }
    }

    fn client(&self, request: &Request, peer: SocketAddr) -> IpAddr {
        let forwarded = request.headers().get_all("x-forwarded-for").into_iter().next_back();
        let last = |list: &HeaderValue| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok();
        forwarded.filter(|_| self.trusts_proxy).and_then(last).unwrap_or(peer.ip())
    }

    async fn guard(
        &self,
        request: Request,
        client: IpAddr,
        next: Next,
    ) -> Result<Response, Problem> {
        // A health check comes by the container's address, whatever names are allowed.
        if self.hosts.is_loopback || request.uri().path() != "/healthz" {
            self.hosts.check(request.method(), request.headers())?;
        }
        let path = request.uri().path();
        let is_costly = path.ends_with("/search") || path.starts_with("/api/v1/traces/");
        if is_costly || !request.method().is_safe() {
            self.rate.spend(client, Instant::now())?;
        }
        let length = request.body().size_hint().exact().unwrap_or(limits::BODY_BYTES as u64);
        if length > limits::BODY_BYTES as u64 {
            return Err(body_too_large());
        }
        let bytes = if length > limits::SMALL_BODY_BYTES as u64 { length as u32 } else { 0 };
        let _room = self.body_bytes.acquire_many(bytes).await.map_err(Problem::internal)?;
        Ok(next.run(request).await)
    }
}
