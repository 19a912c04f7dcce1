//! Keeps other web sites from using the server through a visitor's browser.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, StatusCode, Uri};

use super::Problem;

pub struct Hosts {
    pub is_loopback: bool,
    pub allowed: Vec<String>,
}

impl Hosts {
    pub fn check(&self, method: &Method, headers: &HeaderMap) -> Result<(), Problem> {
        let header =
            |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = header("host").unwrap_or_default();
        if !self.serves(&host) {
            return Err(refusal("foreign-host", "host", &host));
        }
        // A proxy may rewrite Host, but then the browser still says where the request began.
        let is_harmless = !self.is_loopback
            && (method.is_safe() || header("sec-fetch-site").as_deref() == Some("same-origin"));
        match header("origin") {
            Some(origin) if !is_harmless && !self.is_own_origin(&origin, &host) => {
                Err(refusal("foreign-origin", "origin", &origin))
            }
            _ => Ok(()),
        }
    }

    /// A foreign name that leads to a loopback server is DNS rebinding. A server on the network
    /// cannot know its names, unless it is told them.
    fn serves(&self, host: &str) -> bool {
        let is_known = |host: Authority| is_local(host.host()) || self.is_allowed(&host);
        (!self.is_loopback && self.allowed.is_empty()) || host.parse().is_ok_and(is_known)
    }

    fn is_own_origin(&self, origin: &str, host: &str) -> bool {
        let origin = origin.parse::<Uri>().ok().filter(|origin| origin.scheme().is_some());
        let authority = origin.as_ref().and_then(Uri::authority);
        authority.is_some_and(|authority| authority == host || self.is_allowed(authority))
    }

    fn is_allowed(&self, host: &Authority) -> bool {
        self.allowed.iter().any(|name| host == name || name.eq_ignore_ascii_case(host.host()))
    }
}

fn is_local(name: &str) -> bool {
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    name.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

fn refusal(code: &'static str, what: &str, value: &str) -> Problem {
    let message = format!(
        "This server does not answer for the {what} `{value}`. \
         If that name is its own, start it with `--allow-host NAME`."
    );
    Problem::new(StatusCode::FORBIDDEN, code, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn post(hosts: &Hosts, headers: &[(&'static str, &str)]) -> Result<(), String> {
        let headers = headers.iter().map(|(k, v)| (k.parse().unwrap(), v.parse().unwrap()));
        hosts.check(&Method::POST, &headers.collect()).map_err(|problem| problem.code.into())
    }

    #[test]
    fn loopback_takes_only_its_own_names_and_its_own_port() {
        let hosts = Hosts { is_loopback: true, allowed: vec![] };
        for host in ["localhost:1", "LOCALHOST", "127.0.0.1:1", "[::1]:1"] {
            assert_eq!(
                post(&hosts, &[("host", host), ("origin", &format!("http://{host}"))]),
                Ok(())
            );
        }
        for host in ["example.com", "localhost.example.com", "127.0.0.1.example.com", ""] {
            assert_eq!(post(&hosts, &[("host", host)]), Err("foreign-host".into()));
        }
        for origin in ["http://localhost:2", "https://example.com", "null"] {
            let headers = [("host", "localhost:1"), ("origin", origin)];
            assert_eq!(post(&hosts, &headers), Err("foreign-origin".into()));
        }
    }

    #[test]
    fn a_server_on_the_network_works_behind_a_proxy_that_rewrites_host() {
        let hosts = Hosts { is_loopback: false, allowed: vec![] };
        let from = |site| {
            let origin = ("origin", "https://lens.example.com");
            post(&hosts, &[("host", "passlens:8080"), origin, ("sec-fetch-site", site)])
        };
        assert_eq!(from("same-origin"), Ok(()));
        assert_eq!(from("cross-site"), Err("foreign-origin".into()));
    }
}
