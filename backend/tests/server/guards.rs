//! What the server refuses.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Response, Server, Site};

#[test]
fn no_path_or_link_leads_out_of_a_corpus() {
    let site = Site::new(&[
        ("up.ll", "; RUN: cat %S/../outside.txt\n"),
        ("through.ll", "; RUN: cat %S/folder/outside.txt\n"),
        (".hidden", "private"),
    ]);
    let outside = site.root().join("outside.txt");
    fs::write(&outside, "private").unwrap();
    symlink(&outside, site.corpus().join("file.ll")).unwrap();
    symlink(site.root(), site.corpus().join("folder")).unwrap();
    let server = Server::start(&mut site.command(&[]));
    server.wait_until_done();

    let absolute = outside.to_str().unwrap();
    let paths = ["../outside.txt", "%2e%2e%2foutside.txt", "file.ll", "folder/outside.txt"];
    for path in paths.into_iter().chain([absolute, ".hidden", "up.ll%00"]) {
        for route in ["/api/v1/files", "/api/v1/tests", "/source"] {
            let answer = server.get(&format!("{route}/suite/{path}"));
            assert!(
                matches!(answer.status, 404 | 422) && !answer.body.contains("private"),
                "{path}"
            );
        }
    }
    assert_eq!(server.get("/api/v1/search?q=private&path=suite").json()["total"]["files"], 0);
    assert_eq!(server.get("/api/v1/tests?folder=suite").json()["totals"]["pass"], 0);
}

#[test]
fn a_loopback_server_refuses_foreign_hosts_and_origins() {
    let site = Site::new(&[]);
    let server = site.serve(&["--allow-host", "lens.example"]);
    let with = |header: (&str, &str)| server.send("GET", "/api/v1/status", &[header], "").unwrap();
    assert_eq!(with(("Host", "other.example")).refusal(), "403 foreign-host");
    assert_eq!(with(("Origin", "https://other.example")).refusal(), "403 foreign-origin");
    assert_eq!(with(("Origin", &format!("http://{}", server.address))).status, 200);
    assert_eq!(with(("Host", "lens.example:8443")).status, 200);
    assert_eq!(with(("Origin", "https://lens.example")).status, 200);
}

#[test]
fn every_answer_has_a_strict_policy() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    for path in ["/", "/explore", "/search?q=a", "/api/v1/status", "/nowhere"] {
        let answer = server.get(path);
        let policy = answer.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("'unsafe-"), "{path}");
        assert_eq!(answer.header("x-content-type-options"), Some("nosniff"));
    }
    let policy = || server.get("/explore").header("content-security-policy").map(str::to_owned);
    assert_ne!(policy(), policy(), "a nonce is used once");
}

#[test]
fn a_large_body_is_refused_before_it_is_sent() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let announced = server.begin("POST", "/api/v1/explore", &[], (16 << 20) + 1).unwrap();
    assert_eq!(Response::read(announced).unwrap().refusal(), "413 too-large");
}

#[test]
fn stalled_uploads_hold_up_no_page_and_no_small_request() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let _stalled = [0; 10].map(|_| server.begin("POST", "/api/v1/explore", &[], 16 << 20).unwrap());
    assert_eq!(server.get("/tests").status, 200);
    assert_eq!(crate::links::create(&server, "small").status, 200);
}

#[test]
fn a_large_body_of_unknown_length_is_cut_off() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let mut stream = std::net::TcpStream::connect(&server.address).unwrap();
    let length = (16 << 20) + 1;
    let head = "POST /api/v1/explore HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\
                Content-Type: application/json\r\nTransfer-Encoding: chunked";
    stream
        .write_all(format!("{head}\r\n\r\n{length:x}\r\n{}", " ".repeat(length)).as_bytes())
        .unwrap();
    assert_eq!(Response::read(stream).unwrap().refusal(), "413 too-large");
}

#[test]
fn a_malformed_request_is_told_what_is_wrong() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let lacking = server.post("/api/v1/links", &json!({ "name": "a" }));
    assert!(lacking.body.contains("missing field `source`"));
    let send = |headers: &[(&str, &str)], body: &str| {
        server.send("POST", "/api/v1/links", headers, body).unwrap().refusal()
    };
    assert_eq!(send(&[], &"[".repeat(100_000)), "400 bad-request");
    assert_eq!(send(&[("Content-Type", "text/plain")], ""), "415 not-json");
    assert_eq!(server.get("/api/v1/links").refusal(), "405 wrong-method");
    assert_eq!(server.get("/api/v1/tests?status=fine").refusal(), "400 bad-request");
    assert_eq!(server.get("/api/v2/tests").refusal(), "404 not-found");
    assert!(server.get("/tests?page=-1").body.starts_with("<!doctype html>"));
}

#[test]
fn costly_requests_are_limited_for_each_client() {
    let site = Site::new(&[]);
    let search = |server: &Server, forwarded| {
        server.send("GET", "/api/v1/search?q=zzz", &[("X-Forwarded-For", forwarded)], "").unwrap()
    };
    let direct = site.serve(&["--rate-limit", "1"]);
    assert_eq!(search(&direct, "192.0.2.1").status, 200);
    let refused = search(&direct, "192.0.2.2");
    assert!(refused.header("retry-after").is_some());
    assert_eq!(refused.refusal(), "429 rate-limit");
    assert_eq!(direct.get("/tests").status, 200);

    let proxied = site.serve(&["--rate-limit", "1", "--trust-proxy"]);
    let clients = ["192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1"];
    assert_eq!(clients.map(|client| search(&proxied, client).status), [200, 200, 429]);
}
