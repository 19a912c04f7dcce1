//! Base paths, caching, the log, starting and stopping.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{PASSING, Response, Server, Site, eventually};

fn addresses(page: &str) -> impl Iterator<Item = &str> {
    let values =
        ["href=\"", "src=\"", "action=\""].into_iter().flat_map(|key| page.split(key).skip(1));
    values.filter_map(|rest| rest.split('"').next()).filter(|address| address.starts_with('/'))
}

#[test]
fn under_a_base_path_every_address_has_it_and_works() {
    let site = Site::new(&[("a/b.ll", PASSING)]);
    let server = site.serve(&["--base-path", "/tools/lens"]);
    let pages =
        ["", "/tests/suite", "/search?q=CHECK:+ok", "/source/suite/a/b.ll", "/explore", "/none"];
    let pages = pages.map(|page| server.get(&format!("/tools/lens{page}")).body);
    let all: std::collections::BTreeSet<_> =
        pages.iter().flat_map(|page| addresses(page)).collect();
    assert!(all.len() > 10);
    for address in all {
        assert!(address.starts_with("/tools/lens/"), "{address}");
        let answer = server.send("HEAD", &address.replace("&#38;", "&"), &[], "").unwrap();
        assert_eq!(answer.status, 200, "{address}");
    }
    // A proxy may also take the base path off.
    assert!(server.get("/tests").text().contains("data-root=\"/tools/lens/\""));
    assert_eq!(server.get("/healthz").text(), "ok\n");
}

#[test]
fn assets_are_kept_for_good_and_pages_are_compressed() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let home = server.get("/").text();
    let styles = addresses(&home).find(|address| address.ends_with("site.css")).unwrap();
    assert!(server.get(styles).header("cache-control").unwrap().contains("immutable"));
    assert_eq!(server.get("/assets/other-version/site.css").status, 404);
    let page = server.send("GET", "/", &[("Accept-Encoding", "gzip")], "").unwrap();
    assert_eq!(
        (page.header("content-encoding"), page.header("cache-control")),
        (Some("gzip"), Some("no-cache"))
    );
}

#[test]
fn sigterm_lets_a_request_finish_and_the_log_is_json() {
    let site = Site::new(&[]);
    let mut command = site.command(&["--skip-runs", "--log-format", "json", "--log-level", "info"]);
    let mut server = Server::start(command.stderr(Stdio::piped()));
    let body = r#"{"name": "a.ll", "source": "text"}"#;
    let headers = [("Expect", "100-continue")];
    let mut request = server.begin("POST", "/api/v1/links", &headers, body.len()).unwrap();
    request.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    let terminate = format!("kill -TERM {}", server.process.id());
    assert!(Command::new("sh").args(["-c", &terminate]).status().unwrap().success());
    eventually("it stops listening", || TcpStream::connect(&server.address).is_err());
    request.write_all(body.as_bytes()).unwrap();
    assert_eq!(Response::read(request).unwrap().status, 200);
    assert!(server.process.wait().unwrap().success());

    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    let mut events = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    assert!(
        events.any(|event| event["path"] == "/api/v1/links" && event["status"] == 200),
        "{log}"
    );
}

#[test]
fn a_bad_setting_is_named() {
    let site = Site::new(&[("file", "")]);
    let file = site.corpus().join("file").display().to_string();
    for (flags, expected) in [
        (["--corpus", &file], "cannot read the corpus"),
        (["--data", &file], "cannot keep links in"),
        (["--database", "mysql:links"], "--database takes"),
        (["--llvm", &file], "is no LLVM"),
        (["--base-path", "a b"], "give a path such as"),
    ] {
        let output = site.command(&flags).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(expected), "{message}");
    }
}
