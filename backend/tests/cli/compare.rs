//! `passlens compare`, against plain runs of `llc`. The update script is a stand-in for LLVM's.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use super::projects::{Desk, M55};

const SINK: &str = "--new-flags=-disable-machine-sink";
const TESTS: [&str; 3] = ["by-hand.ll", "same.ll", "sink.ll"];
const OLDER: &str = "/usr/lib/llvm-19";

fn testdata(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/compare").join(path)
}

fn desk_with_tests() -> Option<Desk> {
    let desk = Desk::new()?;
    for name in TESTS {
        desk.write(&format!("tests/{name}"), fs::read(testdata("tests").join(name)).unwrap());
    }
    Some(desk)
}

impl Desk {
    #[track_caller]
    fn compare(&self, line: &str) -> Value {
        let run = self.run(&format!("compare --cache cache --json {line}"));
        let report: Value = serde_json::from_str(&run.out).expect(&run.err);
        assert_eq!(run.code, i32::from(report["changes"] != json!([])), "{}", run.err);
        report
    }

    fn llc(&self, test: &str, flags: &[&str]) -> Vec<u8> {
        let mut llc = self.command(self.llvm().join("llc"));
        llc.args(["-mtriple=thumbv7m-none-eabi", "-o", "-", test])
            .args(flags)
            .output()
            .unwrap()
            .stdout
    }
}

/// One field of each change, sorted.
fn each(report: &Value, field: &str) -> Vec<String> {
    let fields = report["changes"].as_array().unwrap().iter().map(|change| &change[field]);
    let mut all: Vec<_> =
        fields.map(|it| it.as_str().map_or(it.to_string(), String::from)).collect();
    all.sort();
    all
}

#[test]
fn it_lists_the_tests_whose_output_changes_and_names_the_pass() {
    let Some(desk) = desk_with_tests() else { return };
    let report = desk.compare(&format!("tests {SINK}"));
    let mut listed = each(&report, "test");
    listed.dedup();
    let tests = TESTS.map(|name| format!("tests/{name}")).into_iter();
    let changed = tests.filter(|it| desk.llc(it, &[]) != desk.llc(it, &["-disable-machine-sink"]));
    assert_eq!(listed, changed.collect::<Vec<_>>());
    assert_eq!(each(&report, "function"), ["call_if", "flip_if", "store_if"]);
    assert_eq!(each(&report, "pass"), ["machine-sink"; 3]);
    assert_eq!(report["kinds"].as_array().unwrap().len(), 1);
    let changes = report["changes"].as_array().unwrap();
    let store = changes.iter().find(|it| it["function"] == "store_if").unwrap();
    assert_eq!(store["verify"]["kind"], "noDifference");
    assert_eq!((&store["passes"], &store["spills"]), (&json!([true, false]), &json!([0, 0])));
    assert!(store["bytes"][0].as_u64() >= store["instructions"][0].as_u64().map(|it| 2 * it));

    // From the cache, and from shards, the report is the same. An edit is noticed.
    assert_eq!(desk.compare(&format!("tests {SINK}")), report);
    for shard in [1, 2] {
        let part = desk.compare(&format!("tests {SINK} --num-shards 2 --run-shard {shard}"));
        desk.write(&format!("{shard}.json"), part.to_string());
    }
    assert_eq!(desk.compare("--merge 2.json 1.json"), report);
    assert!(desk.run("compare --merge 1.json 1.json").err.contains("shard 1 is there already"));
    desk.write("tests/by-hand.ll", fs::read(testdata("tests/same.ll")).unwrap());
    assert_eq!(each(&desk.compare(&format!("tests {SINK}")), "test"), ["tests/sink.ll"; 2]);
}

#[test]
fn the_patch_makes_the_generated_test_pass_and_nothing_else_is_written() {
    let Some(desk) = desk_with_tests() else { return };
    let checkout = testdata("checkout").display().to_string();
    let line = format!("compare --no-cache tests {SINK} --checkout {checkout} --patch a.patch");
    let run = desk.run(&line);
    assert!(
        run.err.contains("by-hand.ll: not in the patch: its checks were written by"),
        "{}",
        run.err
    );
    let read = |name: &str| fs::read(desk.path().join("tests").join(name)).unwrap();
    assert_eq!(TESTS.map(read), TESTS.map(|name| fs::read(testdata("tests").join(name)).unwrap()));

    let one = each(&desk.compare(&format!("tests/sink.ll {SINK}")), "id").remove(0);
    desk.write("accepted.txt", one);
    let run = desk.run(&format!("{} --accepted accepted.txt", line.replace("a.patch", "b.patch")));
    assert!(run.err.contains("only 1 of its 2 changes are accepted"), "{}", run.err);
    assert!(desk.run(&line.replace("a.patch", "tests/same.ll")).err.contains("is the input"));

    assert!(
        desk.command("patch")
            .args(["-s", "-F0", "-p1", "-i", "a.patch"])
            .status()
            .unwrap()
            .success()
    );
    assert!(
        String::from_utf8(read("sink.ll"))
            .unwrap()
            .contains("%s -disable-machine-sink | FileCheck")
    );
    assert_eq!(desk.run("test --engine llvm tests/sink.ll").code, 0);
}

#[test]
fn a_switch_is_blamed_where_the_new_side_misses_its_stop() {
    let Some(desk) = desk_with_tests() else { return };
    let sink = fs::read_to_string(testdata("tests/sink.ll")).unwrap();
    let ir = sink.lines().filter(|line| !line.starts_with(';')).collect::<Vec<_>>().join("\n");
    let run = "; RUN: llc -mtriple=thumbv7m-none-eabi";
    for (pass, flag) in [("machine-sink", "machine-sink"), ("branch-folder", "branch-fold")] {
        desk.write("stop.ll", format!("{run} -stop-after={pass} %s -o -\n{ir}"));
        let mut passes =
            each(&desk.compare(&format!("stop.ll --new-flags=-disable-{flag}")), "pass");
        passes.dedup();
        assert_eq!(passes, [pass]);
    }
}

#[test]
fn a_failure_and_a_counterexample_come_first() {
    let Some(desk) = desk_with_tests() else { return };
    let report = desk.compare("tests/same.ll --new-flags=-run-pass=nothing");
    assert_eq!(each(&report, "concern"), ["crash"]);
    // Lanai's `peephole-opt` takes the flags of the wrong one of two subtractions.
    desk.write(
        "a.c",
        "int alone(int a, int b) { return a - b == 0 ? 7 : a - b; }\n\
         int below(int a, int b, volatile unsigned *p) {\n\
           *p = (unsigned)a - b; *p = (unsigned)b - a; return a < b;\n}\n",
    );
    let report = desk.compare(
        "a.c --new-flags=-disable-peephole=false -- --target=lanai -O2 -mllvm -disable-peephole",
    );
    let first = ["function", "pass", "concern"].map(|field| &report["changes"][0][field]);
    assert_eq!(first, ["below", "peephole-opt", "counterexample"]);
    assert_eq!(report["kinds"][0]["changes"], json!([0]));
}

#[test]
fn what_follows_undefined_behaviour_is_no_counterexample() {
    let Some(desk) = Desk::new() else { return };
    desk.write(
        "a.ll",
        "; llc -mtriple=thumbv7m-none-eabi -O0\n\
         declare void @g()\n\
         define void @f(i32 %n) {\n  %c = icmp eq i32 %n, 1\n  br i1 %c, label %no, label %yes\n\
         no:\n  call void @g()\n  unreachable\nyes:\n  call void @g()\n  ret void\n}\n",
    );
    let report = desk.compare("a.ll --new-flags=-trap-unreachable");
    let said = report["changes"][0]["verify"]["text"].as_str().unwrap();
    assert!(said.starts_with("could not decide: the input may allow"), "{said}");
}

#[test]
fn a_loop_that_loses_its_tail_predication_is_worse() {
    let Some(desk) = Desk::new() else { return };
    desk.write(
        "a.c",
        "void f(int *restrict a, int n) { for (int i = 0; i < n; i++) a[i] += 3; }\n",
    );
    let report = desk.compare(&format!("a.c --new-flags=-tail-predication=disabled -- {M55} -O2"));
    let change = &report["changes"][0];
    assert_eq!(
        (&change["concern"], &change["pass"]),
        (&json!("worse"), &json!("LoopVectorizePass"))
    );
    assert_eq!(change["tailPredicatedLoops"], json!([1, 0]));
}

#[test]
fn two_releases_agree_where_only_their_spelling_differs() {
    let Some(desk) = Desk::new() else { return };
    if !Path::new(OLDER).exists() {
        assert!(env::var_os("CI").is_none(), "CI needs LLVM 19");
        return eprintln!("skipped: this test needs LLVM 19");
    }
    let file = testdata("spelling-only.ll");
    let line = format!("{} --llvm {OLDER} --llvm {}", file.display(), desk.llvm().display());
    assert_eq!(desk.compare(&line)["changes"], json!([]));
    let report = desk.compare(&format!("{line} --command 'opt -passes=dce'"));
    assert_eq!((&report["changes"], &report["respelled"]), (&json!([]), &json!([file])));
}

#[test]
fn what_cannot_be_compared_is_not_called_the_same() {
    let Some(desk) = desk_with_tests() else { return };
    desk.write("broken.ll", "define void @f() {\n  nonsense\n}\n");
    for (line, cause) in [
        ("tests", "name two builds"),
        ("tests --new-flags=-disable-machine-snik", "disable-machine-snik"),
        ("broken.ll --new-flags=-disable-lsr", "on both sides `opt` fails"),
    ] {
        let run = desk.run(&format!("compare --no-cache {line}"));
        assert!(run.code == 2 && run.err.contains(cause), "{line}: {run:?}");
    }
}

#[test]
fn a_pass_whose_difference_is_undone_is_not_named() {
    let Some(desk) = Desk::new() else { return };
    // `codegenprepare` removes the empty block, and without it the back end does so later.
    desk.write(
        "a.ll",
        "; llc -mtriple=thumbv7m-none-eabi\n\
         define void @f(ptr %p, i32 %a, i32 %b, i1 %c) {\n  %x = mul i32 %a, %b\n  \
         br i1 %c, label %then, label %empty\nthen:\n  store i32 %x, ptr %p\n  br label %empty\n\
         empty:\n  br label %done\ndone:\n  ret void\n}\n",
    );
    let report = desk.compare("a.ll --new-flags='-disable-cgp -disable-machine-sink'");
    assert_eq!(each(&report, "pass"), ["machine-sink"]);
}
