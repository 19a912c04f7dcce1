use std::fs;

use crate::{FOLD, PEEPHOLE, passlens};

const ADD: &str = "define <4 x i32> @add(<4 x i32> %a, <4 x i32> %b) {\n  \
                   %unused = mul <4 x i32> %a, %a\n  %sum = add <4 x i32> %a, %b\n  \
                   ret <4 x i32> %sum\n}\n";

#[test]
fn llc_runs_a_pass_and_none_does_not() {
    assert!(passlens(PEEPHOLE, FOLD).out.contains("SUB_F_R %0, %1, 0, implicit-def $sr"));
    assert!(passlens("llc -mtriple=lanai -run-pass none", FOLD).out.contains("SFSUB_F_RR"));
}

#[test]
fn llc_compiles_ir_beside_its_input() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("add.ll");
    fs::write(&source, ADD).unwrap();
    let run =
        passlens(&format!("llc -mtriple=armv7-none-eabihf -mattr=+neon {}", source.display()), "");
    assert_eq!((run.code, &*run.out, &*run.err), (0, "", ""));
    let assembly = fs::read_to_string(source.with_extension("s")).unwrap();
    assert!(assembly.contains("\tvadd.i32\tq0, q0, q1\n\tbx\tlr\n"), "{assembly}");
}

#[test]
fn opt_takes_both_spellings_of_a_pass() {
    assert!(passlens("opt -S", ADD).out.contains("%unused"));
    for line in ["opt -S -passes=dce", "opt -dce -S"] {
        let out = passlens(line, ADD).out;
        assert!(out.contains("%sum") && !out.contains("%unused"), "{line}");
    }
}

#[test]
fn trace_lists_and_explains() {
    assert_eq!(passlens("trace --list -", FOLD).out, "differ\tpeephole-opt\tchanged\n");
    let story = passlens("trace -", FOLD).out;
    assert!(story.contains("SUB_F_R") && story.contains("applied [lanai."), "{story}");
}

#[test]
fn a_command_in_the_opening_comment_stands_in_for_a_run_line() {
    let report = FOLD.replace("RUN: ", "").replace(" %s -o - | FileCheck %s", ".  It folds.");
    assert_eq!(passlens("trace --list -", report).out, "differ\tpeephole-opt\tchanged\n");
}

#[test]
fn test_tells_a_failure_from_what_it_cannot_run() {
    let folder = tempfile::tempdir().unwrap();
    let differs =
        format!("; RUN: llc -mtriple=armv7 -mattr=+neon < %s | FileCheck %s\n; CHECK: q15\n{ADD}");
    for (name, text) in [
        ("a.mir", FOLD.to_owned()),
        ("b.mir", FOLD.replace("CHECK: SUB_F_R", "CHECK: SFSUB")),
        ("c.mir", FOLD.replace("peephole-opt", "machine-cse")),
        ("d.ll", differs),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let run = passlens(&format!("test --json {}", folder.path().display()), "");
    let report: serde_json::Value = serde_json::from_str(&run.out).unwrap();
    let field = |index: usize, name: &str| report["tests"][index][name].as_str().unwrap();
    assert_eq!(run.code, 1);
    assert_eq!(
        [0, 1, 2, 3].map(|index| field(index, "status")),
        ["pass", "fail", "unsupported", "unsupported"]
    );
    assert!(field(2, "cause").contains("`machine-cse`"));
    assert!(field(3, "cause").contains("difference from LLVM's code"));
}

#[test]
fn filecheck_has_llvms_exit_codes() {
    let checks = tempfile::NamedTempFile::new().unwrap();
    fs::write(&checks, "CHECK: r{{[0-9]}}").unwrap();
    let line = format!("filecheck {}", checks.path().display());
    assert_eq!(["mov r1", "nop", ""].map(|input| passlens(&line, input).code), [0, 1, 2]);
}

#[test]
fn upgrade_respells_and_keeps_comments() {
    let run = passlens("upgrade -", "; why\ndeclare void @f(i8*)\n");
    assert_eq!((run.code, &*run.out), (0, "; why\ndeclare void @f(ptr)\n"));
}
