//! `passlens verify` on real LLVMs. Each file of `testdata/verify` says what is right.

use std::path::Path;

use serde_json::Value;

use super::*;
use crate::projects::Desk;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/verify");

/// The findings of Debian's build of a release. `None` skips the test, which CI does not allow.
fn findings(major: u32, file: &str, flags: &str) -> Option<Vec<Value>> {
    let llvm = format!("/usr/lib/llvm-{major}");
    if !Path::new(&llvm).join("bin/llc").exists() {
        assert!(std::env::var_os("CI").is_none(), "CI needs LLVM {major}");
        eprintln!("skipped: this test needs LLVM {major}");
        return None;
    }
    let run = passlens(
        format!("verify --json --engine llvm --llvm {llvm} {CASES}/{file} {flags}").trim(),
        "",
    );
    Some(serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}")))
}

fn assert_cleared<'f>(findings: impl IntoIterator<Item = &'f Value>, least: usize) {
    let findings = Vec::from_iter(findings);
    let open = findings.iter().find(|it| it["verdict"]["kind"] != "noDifference");
    assert!(open.is_none() && findings.len() >= least, "{open:?} among {}", findings.len());
}

/// The counterexample of the one guilty pass, whose name has `pass` in it.
fn guilty(findings: &[Value], pass: &str) -> Value {
    let wrong = Vec::from_iter(findings.iter().filter(|it| it["verdict"]["kind"] == "differs"));
    assert!(
        matches!(wrong[..], [one] if one["pass"].as_str().unwrap().contains(pass)),
        "{findings:?}"
    );
    wrong[0]["verdict"].clone()
}

fn results(verdict: &Value) -> [&str; 2] {
    ["before", "after"].map(|side| verdict["difference"][side].as_str().unwrap())
}

#[test]
fn the_first_passes_have_their_types() {
    let Some(all) = findings(22, "struct-type.c", "") else { return };
    assert_cleared(all.iter().filter(|it| it["code"] == "ir"), 4);
}

#[test]
fn bundles_are_executed() {
    let Some(all) = findings(22, "bundles.c", "--runs 20") else { return };
    assert_cleared(&all, 50);
    assert!(all.iter().any(|it| it["pass"] == "arm-low-overhead-loops"));
    let Some(all) = findings(22, "delay-slots.ll", "") else { return };
    assert_cleared(&all, 5);
    assert!(
        all.iter().any(|it| it["pass"].as_str().unwrap().to_lowercase().contains("delay")),
        "{all:?}"
    );
}

#[test]
fn a_loop_pass_of_19_is_run_on_whole_functions() {
    let Some(all) = findings(19, "loop-pass-of-19.ll", "") else { return };
    assert_eq!(results(&guilty(&all, "IndVarSimplify")), ["65512", "131048"]);
    assert_cleared(&findings(22, "loop-pass-of-19.ll", "").unwrap_or_default(), 2);
}

#[test]
fn selection_is_checked() {
    let Some(all) = findings(22, "isel-select-zero-sign.ll", "") else { return };
    let verdict = guilty(&all, "arm-isel");
    assert_eq!(verdict["input"]["arguments"][0], "-0.0");
    assert_eq!(results(&verdict), ["0.0", "-0.0"]);
    assert!(verdict["parting"][1]["text"].as_str().unwrap().contains("VMINNM"), "{verdict}");
}

#[test]
fn selection_follows_calls_and_conventions() {
    let targets = [
        "-mtriple=armv7-linux-gnueabihf -mattr=+neon -relocation-model=pic",
        "-mtriple=thumbv6m-none-eabi",
        "-mtriple=aarch64",
    ];
    for target in targets {
        let Some(all) = findings(22, "conventions.ll", &format!("--runs 30 {target}")) else {
            return;
        };
        let has_no_unit = |it: &&Value| target.contains("v6m") && it["function"] == "short_vector";
        assert_cleared(
            all.iter().filter(|it| it["code"] == "selection").filter(|it| !has_no_unit(it)),
            7,
        );
    }
}

#[test]
fn a_borrow_that_selection_loses_is_found() {
    for major in [14, 19] {
        let Some(all) = findings(major, "mve-vsbc-borrow.ll", "") else { return };
        guilty(&all, "arm-isel");
    }
    assert_cleared(&findings(22, "mve-vsbc-borrow.ll", "").unwrap_or_default(), 5);
}

#[test]
fn neon_flushes_what_slp_19_vectorises() {
    let Some(all) = findings(19, "slp-neon-denormal.ll", "") else { return };
    guilty(&all, "SLPVectorizer");
    assert_cleared(&findings(22, "slp-neon-denormal.ll", "").unwrap_or_default(), 1);
}

#[test]
fn a_lowered_alignment_is_found() {
    for major in [19, 22] {
        let Some(all) = findings(major, "memcpyopt-lowered-align.ll", "") else { return };
        assert_eq!(guilty(&all, "MemCpyOpt")["difference"]["kind"], "undefined");
    }
}

#[test]
fn a_pass_may_rely_on_the_promises_of_its_input() {
    let Some(all) = findings(22, "promises.ll", "") else { return };
    assert_cleared(&all, 20);
}

#[test]
fn each_wrong_edit_is_found() {
    let run =
        passlens(&format!("verify {CASES}/wrong-edits.before.ll {CASES}/wrong-edits.after.ll"), "");
    assert!(run.code == 1 && run.out.contains("0 of 15 functions cleared, 15 wrong."), "{run:?}");
}

#[test]
fn a_deleted_loop_is_a_step_of_its_own() {
    let Some(desk) = Desk::new() else { return };
    let text = "define i32 @f(i32 %n) {\nentry:\n  br label %l\nl:\n  %i = phi i8 [ 0, %entry ], [ %j, %l ]\n  \
                %j = add i8 %i, 1\n  %c = icmp ult i8 %j, 9\n  br i1 %c, label %l, label %e\ne:\n  ret i32 %n\n}\n";
    desk.write("a.ll", text);
    let run = desk.run("verify a.ll -passes=loop-deletion");
    assert!(run.code == 0 && run.out.contains("f: LoopDeletionPass: no difference"), "{run:?}");
}

#[test]
fn one_function_of_several_has_its_callees_at_each_step() {
    let Some(desk) = Desk::new() else { return };
    desk.write(
        "a.c",
        "static int twice(int *p) { return *p + *p; }\nint other(int x) { return x + 1; }\n\
                       int f(int *p) { int x = twice(p); return x ? other(x) : 0; }\n",
    );
    let run = desk.run("verify a.c --function f --json -- -O2");
    let all: Vec<Value> = serde_json::from_str(&run.out).unwrap();
    assert_cleared(all.iter().filter(|it| it["code"] == "ir"), 5);
    assert!(all.iter().any(|it| it["pass"] == "InlinerPass"), "{run:?}");
}

#[test]
fn a_flag_that_spreads_to_a_padded_lane_is_found() {
    let Some(all) = findings(22, "slp-padded-nnan.ll", "") else { return };
    assert_eq!(guilty(&all, "SLPVectorizer")["difference"]["kind"], "poison");
}

#[test]
fn the_steps_before_a_limit_still_have_their_types() {
    let file = "../source/objects.cpp";
    let Some(all) = findings(22, file, "--runs 2 --llvm-output-mb 1") else { return };
    assert!(all.iter().any(|it| it["verdict"]["kind"] == "noDifference"));
    assert!(!all.iter().any(|it| it["verdict"].to_string().contains("is not a type")));
}

#[test]
fn scopes_that_hold_for_one_round_of_an_outer_loop_are_found() {
    let Some(all) = findings(22, "versioned-scopes.ll", "") else { return };
    assert_eq!(guilty(&all, "LoopVectorize")["difference"]["kind"], "undefined");
}
