//! A test has one status: in the lists, in the explorer and through its links.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::llvm::oracle_with;
use crate::support::{Client, PASSING, Server, Site, eventually};

const FUNCTION: &str = "define i32 @f(i32 %a) {\n  %unused = mul i32 %a, 3\n  ret i32 %a\n}\n";

fn with_pass(pass: &str) -> String {
    format!("; RUN: opt -S -passes={pass} %s | FileCheck %S/../Inputs/want.txt\n{FUNCTION}")
}

/// As `pass builtin`.
fn listed(server: &Client, path: &str, field: &str) -> String {
    let status = &server.get(&format!("/api/v1/tests/suite/{path}")).json()[field];
    ["kind", "engine"].map(|part| status[part].as_str().unwrap_or("none")).join(" ")
}

fn explored(server: &Client, request: &Value) -> Value {
    server.post("/api/v1/explore", request).json()["test"]["status"]["kind"].clone()
}

#[test]
fn the_lists_run_the_servers_llvm_and_name_the_engine() {
    let Some(llvm) = oracle_with("llc") else { return };
    let [dce, adce, dec] = ["dce", "adce", "dec"].map(with_pass);
    let files = [("a/dce.ll", &*dce), ("a/adce.ll", &adce), ("a/dec.ll", &dec)];
    let site = Site::new(&files);
    site.write("Inputs/want.txt", "CHECK: define\nCHECK-NOT: mul\n");
    site.write("alone.ll", format!("; RUN: opt -S -passes=adce %s\n{FUNCTION}"));
    let flags = ["--llvm", llvm.to_str().unwrap()];
    let server = Server::start(&mut site.command(&flags));
    server.wait_until_done();
    let installed = server.get("/api/v1/engines").json()["engines"][1]["id"].clone();
    let installed = installed.as_str().unwrap();

    let expected = [("pass", "builtin"), ("pass", installed), ("fail", installed)];
    for ((path, source), (kind, engine)) in files.into_iter().zip(expected) {
        assert_eq!(listed(&server, path, "status"), format!("{kind} {engine}"));
        let (name, test) = (&path[2..], format!("suite/{path}"));
        let request = json!({ "name": name, "source": source, "test": test, "engine": engine });
        assert_eq!(explored(&server, &request), kind, "{path}");
    }
    assert_eq!(listed(&server, "a/adce.ll", "otherStatus"), "unsupported builtin");
    let besides = || listed(&server, "a/dce.ll", "otherStatus");
    eventually("LLVM has run every test", || besides() == format!("pass {installed}"));
    let page = server.get("/tests/suite/a").text();
    assert!(page.contains(">Built-in<") && page.contains(">LLVM 22."), "{page}");

    site.write("Inputs/want.txt", "CHECK: mul\n");
    eventually("it runs again", || listed(&server, "a/adce.ll", "status").starts_with("fail"));
    drop(server);
    // Only a status that depends on no other file, and only for the same LLVM, outlives a restart.
    let restarted = site.serve(&flags);
    assert_eq!(listed(&restarted, "alone.ll", "status"), format!("pass {installed}"));
    assert_eq!(listed(&restarted, "a/adce.ll", "status"), "pending none");
    drop(restarted);
    assert_eq!(listed(&site.serve(&[]), "alone.ll", "status"), "unsupported builtin");
}

#[test]
fn a_folders_configuration_counts_and_is_never_executed() {
    let site = Site::new(&[("a/b/t.ll", PASSING)]);
    let server = Server::start(&mut site.command(&[]));
    server.wait_until_done();
    assert_eq!(listed(&server, "a/b/t.ll", "status"), "pass builtin");
    let marker = site.root().join("marker");
    site.write("a/lit.local.cfg", format!("open({marker:?}, 'w')\n"));
    eventually("it is noticed", || listed(&server, "a/b/t.ll", "status") == "unsupported builtin");
    let test = server.get("/api/v1/tests/suite/a/b/t.ll").json();
    assert!(test["status"]["cause"].as_str().unwrap().starts_with("`../lit.local.cfg` is not"));
    let request = json!({ "name": "t.ll", "source": PASSING, "inputs": test["inputs"] });
    assert_eq!(explored(&server, &request), "unsupported");
    assert!(!marker.exists());
}

#[test]
fn links_carry_a_tests_inputs_to_a_server_without_them() {
    let source =
        with_pass("dce") + "; RUN: wc -c < %S/bytes.bin | grep 2\n; RUN: not cat %S/absent\n";
    let site = Site::new(&[("a/t.ll", &source), ("Inputs/want.txt", "CHECK: define\n")]);
    site.write("a/bytes.bin", [0xff, 0]);
    let (server, elsewhere) = (site.serve(&[]), Site::new(&[]));
    let elsewhere = elsewhere.serve(&[]);
    let inputs = server.get("/api/v1/tests/suite/a/t.ll").json()["inputs"].clone();
    let want = "../Inputs/want.txt";
    assert_eq!(
        inputs,
        json!({ want: "CHECK: define\n", "absent": null, "bytes.bin": { "base64": "_wA" } })
    );

    let bare = json!({ "name": "t.ll", "source": source });
    assert_eq!(explored(&elsewhere, &bare), "unsupported");
    let link = json!({ "name": "t.ll", "source": source, "inputs": inputs });
    let long = server.post("/api/v1/encode", &link).json();
    assert_eq!(explored(&elsewhere, &elsewhere.post("/api/v1/decode", &long).json()), "pass");
    let [id, other] =
        [&link, &bare].map(|it| elsewhere.post("/api/v1/links", it).json()["id"].clone());
    assert_ne!(id, other);
    let stored = elsewhere.get(&format!("/api/v1/links/{}", id.as_str().unwrap())).json();
    assert_eq!(explored(&elsewhere, &stored), "pass");
}

#[test]
fn no_input_comes_from_outside_the_corpus_or_from_a_hidden_file() {
    let paths =
        ["../secret", "a/../../secret", ".hidden/secret", "link", "linked/secret", "*", "."];
    let source: String = paths.map(|path| format!("RUN: cat %S/{path}\n")).concat();
    let site = Site::new(&[("t.ll", &source), (".hidden/secret", "hush")]);
    fs::write(site.root().join("secret"), "hush").unwrap();
    symlink(site.root().join("secret"), site.corpus().join("link")).unwrap();
    symlink(site.root(), site.corpus().join("linked")).unwrap();
    let server = site.serve(&[]);
    let request = json!({ "name": "t.ll", "source": source, "test": "suite/t.ll" });
    for answer in [server.get("/api/v1/tests/suite/t.ll"), server.post("/api/v1/explore", &request)]
    {
        assert!(answer.status == 200 && !answer.text().contains("hush"));
    }
}

#[test]
fn a_pass_has_a_page_with_its_sentence_its_rules_and_its_tests() {
    let site = Site::new(&[("t.ll", &with_pass("licm"))]);
    let server = site.serve(&[]);
    let of_llvm = server.get("/passes/licm").text();
    assert!(of_llvm.contains("out of a loop") && of_llvm.contains("explore?test=suite/t.ll"));
    let built_in = server.get("/passes/peephole-opt").text();
    assert!(built_in.contains("/rules/lanai.compare.") && built_in.contains("status=pending"));
    assert!(server.get("/passes").text().contains("/passes/gvn\""));
}
