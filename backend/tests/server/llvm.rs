//! The routes of the LLVM engine, with a real llc.

use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{Server, Site, eventually, items, needs};

const TEST: &str = "; RUN: llc -mtriple=thumbv7m < %s | FileCheck %S/Inputs/want.txt
define i32 @f(i32 %a) {
  %twice = mul i32 %a, 2
  ret i32 %twice
}
";

/// clang takes hours to expand this, in little memory.
fn endless_c() -> String {
    let level = |n: usize| format!("#define M{n} M{0} M{0} M{0} M{0}\n", n - 1);
    format!(
        "#define M0\n{}int f(void) {{ return M20 0; }}\n",
        (1..=20).map(level).collect::<String>()
    )
}

fn compile(source: &str) -> Value {
    let pick = json!({ "kind": "command", "line": "clang --target=thumbv7m-none-eabi -O1" });
    json!({ "name": "a.c", "source": source, "engine": "llvm", "pick": pick })
}

fn compile_for_ever(server: &Server) -> TcpStream {
    let endless = compile(&endless_c()).to_string();
    let mut request = server.begin("POST", "/api/v1/traces", &[], endless.len()).unwrap();
    request.write_all(endless.as_bytes()).unwrap();
    request
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path()).collect()
}

/// The folder of the command that has a file to read.
fn working_folder(temporary: &Path) -> PathBuf {
    let has_file = |folder: &PathBuf| fs::read_dir(folder).is_ok_and(|mut it| it.next().is_some());
    let find = || entries(temporary).into_iter().find(has_file);
    eventually("clang has its input", || find().is_some());
    find().unwrap()
}

pub fn oracle_with(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PASSLENS_ORACLE").unwrap_or_default();
    needs(program, env::split_paths(&folders).find(|folder| folder.join(program).exists()))
}

fn runs_llvm(server: &Server) -> bool {
    server.workers().iter().any(|worker| !worker.children().is_empty())
}

#[test]
fn a_test_runs_on_the_llvm_that_is_named_and_reads_its_neighbours() {
    let Some(llvm) = oracle_with("llc") else { return };
    let site = Site::new(&[("a.ll", TEST), ("Inputs/want.txt", "CHECK: lsls r0, r0, #1\n")]);
    let server = site.serve(&["--llvm", llvm.to_str().unwrap()]);
    let engines = server.get("/api/v1/engines").json();
    let [built_in, installed] = items(&engines["engines"]) else { panic!("{engines}") };
    assert_eq!(built_in["id"], "builtin");

    let explore = |engine: &str| {
        let request =
            json!({ "name": "a.ll", "source": TEST, "engine": engine, "test": "suite/a.ll" });
        server.post("/api/v1/explore", &request)
    };
    for engine in [installed["id"].as_str().unwrap(), "llvm-22", "llvm"] {
        let explored = explore(engine).json();
        assert_eq!(explored["test"]["status"]["kind"], "pass");
        assert_eq!(explored["trace"]["functions"][0]["steps"][0]["engine"]["kind"], "llvm");
    }
    site.write("Inputs/want.txt", "CHECK: another\n");
    assert_eq!(explore("llvm").json()["test"]["status"]["kind"], "fail");
    assert_eq!(explore("llvm-3").refusal(), "404 no-engine");
}

#[test]
fn a_trace_comes_in_parts_from_any_replica() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = Site::new(&[]);
    let [first, second] = [(); 2].map(|()| site.serve(&["--llvm", llvm.to_str().unwrap()]));
    let request = compile("int f(int a) { return a * 2; }\nint g(int a) { return a - 7; }\n");
    let rows = |explored: Value| -> Vec<String> {
        let row = |it: &Value| {
            let [name, extent] = ["name", "extent"].map(|field| it[field].as_str().unwrap());
            format!("{name} {extent} {}", !items(&it["steps"]).is_empty())
        };
        items(&explored["trace"]["functions"]).iter().map(row).collect()
    };
    let listed = first.post("/api/v1/traces", &request);
    let location = listed.header("location").unwrap().to_owned();
    assert_eq!(rows(listed.json()), ["f listed false", "g listed false"]);

    let part = format!("/api/v1/{location}?function=g&extent=steps");
    let steps = first.get(&part).json();
    assert_eq!(rows(steps.clone()), ["g steps true"]);
    assert_eq!(second.get(&part).refusal(), "404 unknown-trace");
    let again = second.post("/api/v1/traces?function=g&extent=steps", &request);
    assert_eq!(again.header("location"), Some(&*location));
    assert_eq!(again.json(), steps);
    assert_eq!(
        rows(second.get(&format!("/api/v1/{location}?function=f")).json()),
        ["f whole true"]
    );
    let wrong = second.get(&format!("/api/v1/{location}?function=h")).json();
    assert_eq!(wrong["diagnostics"][0]["message"], "this compile makes no function `h`");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it reads /proc")]
fn leaving_ends_the_process_and_a_full_queue_refuses() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = Site::new(&[]);
    let limits = ["--llvm-jobs=1", "--llvm-queue=0", "--llvm-seconds=3600"];
    let server = site.serve(&[&limits[..], &["--llvm", llvm.to_str().unwrap()]].concat());
    let known = compile("int f(void) { return 1; }");
    let answer = server.post("/api/v1/explore", &known).text();
    let request = compile_for_ever(&server);
    eventually("clang starts", || runs_llvm(&server));
    let quick = compile("int f(void) { return 0; }");
    assert_eq!(server.post("/api/v1/explore", &quick).refusal(), "429 busy");
    assert_eq!(server.post("/api/v1/explore", &known).text(), answer, "it is cached");
    assert_eq!(server.get("/tests").status, 200);

    drop(request);
    eventually("clang is ended", || !runs_llvm(&server));
    eventually("the next request runs", || server.post("/api/v1/explore", &quick).status == 200);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux limits memory")]
fn the_memory_of_llvm_counts_towards_the_limit() {
    let Some(llvm) = oracle_with("clang") else { return };
    let (site, temporary) = (Site::new(&[]), tempfile::tempdir().unwrap());
    let flags = ["--skip-runs", "--job-memory-mb=64", "--llvm", llvm.to_str().unwrap()];
    let server = Server::start(site.command(&flags).env("TMPDIR", temporary.path()));
    let refused = server.post("/api/v1/explore", &compile("int a[] = { [0 ... 30000000] = 1 };"));
    assert!(refused.body.contains("64 MB"), "{}", refused.body);
    assert_eq!(refused.refusal(), "422 too-costly");
    assert_eq!(entries(temporary.path()), [] as [PathBuf; 0]);
}

#[test]
fn temporary_folders_are_private_and_do_not_outlive_their_server() {
    let Some(llvm) = oracle_with("clang") else { return };
    let (site, temporary) = (Site::new(&[("kept.ll", TEST)]), tempfile::tempdir().unwrap());
    let flags = ["--skip-runs", "--llvm-seconds=3600", "--llvm", llvm.to_str().unwrap()];
    let start = || Server::start(site.command(&flags).env("TMPDIR", temporary.path()));
    let server = start();
    let _request = compile_for_ever(&server);
    let folder = working_folder(temporary.path());
    assert_eq!(folder.metadata().unwrap().mode() & 0o777, 0o700);

    // What a power cut leaves, and a link that only has such a name.
    let [abandoned, link] =
        ["passlens-llvm-old", "passlens-llvm-link"].map(|name| temporary.path().join(name));
    fs::create_dir(&abandoned).unwrap();
    fs::write(abandoned.join("a.c"), "private").unwrap();
    symlink(site.corpus(), &link).unwrap();
    drop(start());
    assert!(folder.exists() && !abandoned.exists() && link.join("kept.ll").exists());

    drop(server);
    eventually("the folder is cleared", || !folder.exists());
}

#[test]
fn a_server_without_llvm_says_so() {
    let site = Site::new(&[]);
    let server = site.serve(&[]);
    assert_eq!(items(&server.get("/api/v1/engines").json()["engines"]).len(), 1);
    let request = json!({ "name": "a.ll", "source": TEST, "engine": "llvm" });
    assert_eq!(server.post("/api/v1/explore", &request).refusal(), "404 no-engine");
}

#[test]
fn a_crash_is_reduced_under_the_allowlists() {
    let Some(llvm) = oracle_with("llvm-reduce") else { return };
    let site = Site::new(&[]);
    let server = site.serve(&["--llvm", llvm.to_str().unwrap()]);
    let reduce = |line: &str| {
        let pick = json!({ "kind": "command", "line": line });
        server.post("/api/v1/reduce", &json!({ "name": "a.ll", "source": TEST, "pick": pick }))
    };
    let reduced = reduce("opt -passes=dce,trigger-crash-function").json();
    let text = reduced["text"].as_str().unwrap();
    assert!(
        text.starts_with("; opt -passes=trigger-crash-function\n") && !text.contains("mul"),
        "{reduced}"
    );
    assert!(reduced["isComplete"] == true && reduced["report"].as_str().unwrap().contains(text));
    assert_eq!(reduce("opt -passes=dce").status, 400);
    assert_eq!(reduce("opt -passes=trigger-crash-function -load=x.so").status, 400);
}
