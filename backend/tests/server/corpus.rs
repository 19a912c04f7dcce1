//! Browsing, statuses, and noticing changes.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, FAILING, PASSING, Server, Site, eventually, items};

/// Each test of the suite as `path kind`, and the causes.
fn listed(server: &Client, filter: &str) -> Vec<String> {
    let list = server.get(&format!("/api/v1/tests?folder=suite&{filter}")).json();
    let text = |value: &Value| value.as_str().unwrap().replace("suite/", "");
    let row = |test: &Value| format!("{} {}", text(&test["path"]), text(&test["status"]["kind"]));
    items(&list["tests"]).iter().map(row).collect()
}

#[test]
fn tests_are_browsed_by_folder_target_pass_and_status() {
    let site = Site::new(&[
        ("good.ll", PASSING),
        ("a/bad.ll", FAILING),
        ("a/arm.ll", "; RUN: opt -S -mtriple=thumbv7 -passes='gvn<pre>,gvn' %s\n"),
        ("a/b/x86.ll", "; RUN: opt -mtriple=x86_64 -passes=licm %s\n"),
    ]);
    let server = Server::start(&mut site.command(&[]));
    server.wait_until_done();

    let all = ["good.ll pass", "a/arm.ll unsupported", "a/bad.ll fail", "a/b/x86.ll unsupported"];
    assert_eq!(listed(&server, ""), all);
    assert_eq!(listed(&server, "status=fail&target=&pass="), [all[2]]);
    assert_eq!(listed(&server, "target=arm"), [all[1]]);
    assert_eq!(listed(&server, "pass=licm"), [all[3]]);

    let list = server.get("/api/v1/tests?folder=suite/a").json();
    let one = json!({ "pass": 0, "fail": 0, "unsupported": 1, "unreadable": 0, "pending": 0 });
    assert_eq!(list["folders"], json!([{ "name": "b", "totals": one }]));
    assert_eq!(list["passes"][0], json!({ "name": "gvn", "totals": one }));
    assert!(list["tests"][0]["status"]["cause"].as_str().unwrap().contains("gvn"));

    let page = server.get("/passes/licm").text();
    assert!(page.contains("explore?test=suite/a/b/x86.ll") && !page.contains("arm.ll"));
    assert!(server.get("/passes").text().contains("/passes/licm"));
    assert_eq!(server.get("/tests/suite/none").status, 404);
}

#[test]
fn a_long_list_has_pages() {
    let site = Site::new(&[]);
    (0..101).for_each(|number| site.write(&format!("{number:03}.ll"), ""));
    let server = site.serve(&[]);
    assert_eq!(listed(&server, "").len(), 100);
    assert_eq!(listed(&server, "page=2"), ["100.ll pending"]);
    assert!(server.get("/tests/suite").text().contains("href=\"/tests/suite?page=2\""));
}

#[test]
fn changed_new_and_removed_files_are_noticed() {
    let compares = "; RUN: echo ok | FileCheck %S/Inputs/want.txt\n";
    let site = Site::new(&[("edited.ll", PASSING), ("gone.ll", PASSING), ("reads.ll", compares)]);
    site.write("Inputs/want.txt", "CHECK: ok\n");
    let server = Server::start(&mut site.command(&[]));
    server.wait_until_done();
    assert_eq!(listed(&server, "status=pass"), ["edited.ll pass", "gone.ll pass", "reads.ll pass"]);

    site.write("edited.ll", FAILING);
    site.write("Inputs/want.txt", "CHECK: other\n");
    site.write("new.ll", PASSING);
    fs::remove_file(site.corpus().join("gone.ll")).unwrap();
    let expected =
        ["edited.ll fail", "new.ll pass", "reads.ll fail", "Inputs/want.txt unsupported"];
    eventually("the changes are noticed", || listed(&server, "") == expected);
    let found = server.get("/api/v1/search?q=CHECK:+other&path=suite").json();
    assert_eq!(found["total"], json!({ "files": 2, "lines": 2 }));
}

#[test]
fn a_restart_keeps_the_statuses_of_unchanged_files() {
    let site = Site::new(&[("kept.ll", PASSING), ("edited.ll", PASSING)]);
    Server::start(&mut site.command(&[])).wait_until_done();
    site.write("edited.ll", FAILING);
    assert_eq!(listed(&site.serve(&[]), ""), ["edited.ll pending", "kept.ll pass"]);
}

#[test]
fn search_is_exact_with_a_damaged_index_and_with_one_that_another_server_holds() {
    let site = Site::new(&[("a.ll", "needle\n")]);
    drop(site.serve(&[]));
    for file in fs::read_dir(site.data().join("index-v1")).unwrap() {
        fs::write(file.unwrap().path(), "not a database").unwrap();
    }
    let (first, second) = (site.serve(&[]), site.serve(&[]));
    for server in [&first, &second] {
        assert_eq!(server.get("/api/v1/search?q=needle").json()["total"]["lines"], 1);
    }
}

#[test]
fn what_cannot_be_read_is_listed_with_its_cause() {
    let site = Site::new(&[(".git/config", "hidden")]);
    site.write("object.bc", b"BC\xc0\xde\0\0");
    site.write("latin1.ll", b"; caf\xe9\n");
    symlink("latin1.ll", site.corpus().join("link.ll")).unwrap();
    assert!(Command::new("mkfifo").arg(site.corpus().join("pipe.ll")).status().unwrap().success());
    let server = site.serve(&[]);

    let list = server.get("/api/v1/tests?folder=suite").json();
    let causes: Vec<_> =
        items(&list["tests"]).iter().map(|test| test["status"]["cause"].as_str()).collect();
    let expected = [
        None,
        Some("it is a symbolic link, and those are not followed"),
        Some("it is a binary file"),
        Some("it is not a regular file"),
    ];
    assert_eq!(causes, expected);
    assert_eq!(server.get("/api/v1/tests/suite/object.bc").refusal(), "422 unreadable");
    assert_eq!(server.get("/api/v1/files/suite/latin1.ll").text(), "; caf\u{fffd}\n");
}

#[test]
fn corpora_of_one_name_are_told_apart() {
    let (site, other) = (Site::new(&[("a.ll", "first")]), Site::new(&[("a.ll", "second")]));
    let server = site.serve(&["--corpus", other.corpus().to_str().unwrap()]);
    assert_eq!(server.get("/api/v1/files/suite/a.ll").text(), "second");
    assert_eq!(server.get("/api/v1/files/suite-2/a.ll").text(), "first");
}

#[test]
fn the_home_page_leads_to_a_test_that_a_pass_changes() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    let home = server.get("/").text();
    let path = home.split("explore?test=").nth(1).unwrap().split(['"', '&']).next().unwrap();
    let test = server.get(&format!("/api/v1/tests/{path}")).json();
    let request = json!({ "name": "test", "source": test["source"] });
    let trace = &server.post("/api/v1/explore", &request).json()["trace"];
    let mut steps =
        items(&trace["functions"]).iter().flat_map(|function| items(&function["steps"]));
    assert!(steps.any(|step| step["before"] != step["after"]));
}
