//! One request, or one file of a corpus, cannot take the server.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::support::{PASSING, Process, Server, Site, eventually};

/// Takes minutes, in little memory.
fn slow_test() -> String {
    let run_lines = "; RUN: opt -passes=dce -disable-output %s\n".repeat(1900);
    let code: String = (0..40_000).map(|it| format!("  %v{it} = add i32 %a, 1\n")).collect();
    format!("{run_lines}define void @f(i32 %a) {{\n{code}  ret void\n}}\n")
}

fn explore(source: &str) -> Value {
    json!({ "name": "a.ll", "source": source })
}

fn begin_slow_request(server: &Server) -> TcpStream {
    let body = explore(&slow_test()).to_string();
    let mut request = server.begin("POST", "/api/v1/explore", &[], body.len()).unwrap();
    request.write_all(body.as_bytes()).unwrap();
    request
}

#[track_caller]
fn assert_serves(server: &Server) {
    let explored = server.post("/api/v1/explore", &explore(PASSING)).json();
    assert_eq!(explored["test"]["status"]["kind"], "pass");
    assert!(server.get("/search?q=RUN").text().contains("<mark>RUN</mark>"));
}

#[test]
fn a_slow_request_is_stopped_at_its_deadline() {
    let site = Site::new(&[]);
    let server = site.serve(&["--job-seconds=1"]);
    let refused = server.post("/api/v1/explore", &explore(&slow_test()));
    assert!(refused.body.contains("1 s"), "{}", refused.body);
    assert_eq!(refused.refusal(), "422 too-costly");
    eventually("it serves", || server.post("/api/v1/explore", &explore(PASSING)).status == 200);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux limits memory")]
fn a_request_is_stopped_at_the_limit_of_memory() {
    let site = Site::new(&[]);
    let server = site.serve(&["--job-memory-mb=64", "--job-seconds=3600"]);
    let text: String = (0..300_000).map(|it| format!("bb.{it}:\n")).collect();
    let snapshot = json!({ "language": "mir", "text": text, "instructions": [] });
    let refused = server.post("/api/v1/overlay", &json!({ "snapshot": snapshot }));
    assert!(refused.body.contains("64 MB"), "{}", refused.body);
    assert_eq!(refused.refusal(), "422 too-costly");
    assert_serves(&server);
}

#[test]
fn a_view_refuses_past_its_own_limit() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let snapshot = json!({ "language": "ir", "text": "\n".repeat(1_000_001), "instructions": [] });
    for route in ["/api/v1/diff", "/api/v1/graph"] {
        let refused = server.post(route, &json!({ "before": snapshot, "after": snapshot }));
        assert!(refused.body.contains("1000000 lines"), "{}", refused.body);
        assert_eq!(refused.refusal(), "422 too-costly");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn work_holds_up_nobody_and_ends_with_its_client_or_its_server() {
    let site = Site::new(&[]);
    let server = site.serve(&["--job-seconds=3600"]);
    let first = begin_slow_request(&server);
    eventually("the first job starts", || server.workers().len() == 1);
    let of_first = server.workers()[0];
    let _second = begin_slow_request(&server);
    eventually("the second job starts", || server.workers().len() == 2);
    (0..3).for_each(|_| assert_serves(&server));
    let workers = server.workers();
    assert!(workers.len() <= 4 && !workers.iter().any(|it| it.has_ended()), "{workers:?}");

    drop(first);
    eventually("the first job is ended", || of_first.has_ended());
    drop(server);
    eventually("all workers end", || workers.iter().copied().all(Process::has_ended));
}

fn status(server: &Server, name: &str) -> Value {
    server.get(&format!("/api/v1/tests?folder=suite/{name}")).json()["tests"][0]["status"].take()
}

#[test]
fn a_slow_file_steps_aside() {
    // Just to list the RUN lines of this one takes minutes.
    let definitions: String = (0..200_000).map(|it| format!("; DEFINE: %{{d{it}}} =\n")).collect();
    let files = [("a/1.ll", &*slow_test()), ("b/2.ll", &definitions), ("c/3.ll", PASSING)];
    let site = Site::new(&files);
    let server = Server::start(&mut site.command(&["--job-seconds=3600"]));
    let has_passed = |path: &str| {
        server.get(&format!("/api/v1/tests/suite/{path}")).json()["status"]["kind"] == "pass"
    };
    eventually("the file after them has run", || has_passed("c/3.ll"));
    site.write("d/4.ll", PASSING);
    eventually("a new file has run", || has_passed("d/4.ll"));
    assert_eq!(status(&server, "a")["kind"], "pending");
    drop(server);

    let server = Server::start(&mut site.command(&["--job-seconds=1"]));
    server.wait_until_done();
    let stopped = status(&server, "a");
    assert_eq!(stopped["kind"], "unsupported");
    assert!(stopped["cause"].as_str().unwrap().contains("1 s"), "{stopped}");
}
