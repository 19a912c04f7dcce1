//! `passlens verify`.

use crate::{FOLD, passlens};

const VERIFY: &str = "verify - -mtriple=lanai -run-pass=peephole-opt";

#[test]
fn a_right_pass_shows_no_difference() {
    let run = passlens(VERIFY, FOLD);
    assert_eq!(run.code, 0, "{run:?}");
    assert!(run.out.starts_with("No counterexample. 1 of 1 step cleared.\n"), "{run:?}");
    assert!(run.out.contains("differ: peephole-opt: no difference in 200 runs"), "{run:?}");
}

#[test]
fn a_wrong_pass_gives_a_small_counterexample() {
    let swapped = FOLD.replace("SUB_R %0, %1", "SUB_R %1, %0").replace("SCC 7", "SCC 13");
    let run = passlens(VERIFY, swapped);
    assert_eq!(run.code, 1, "{run:?}");
    assert!(run.out.contains("peephole-opt: counterexample, in the result in `$rv`"), "{run:?}");
    assert!(run.out.contains("$r6 = 1\n  $r7 = 2\n"), "{run:?}");
}

#[test]
fn what_cannot_be_executed_is_named() {
    let run = passlens(VERIFY, FOLD.replace("    $rv =", "    INLINEASM &nop, 1\n    $rv ="));
    assert_eq!(run.code, 3, "{run:?}");
    assert!(run.out.contains("could not execute") && run.out.contains("`INLINEASM`"), "{run:?}");
}

#[test]
fn src_is_compared_with_tgt() {
    let rewrite = |target| {
        let source = "define i8 @src(i8 %x) {\n  %r = mul i8 %x, 2\n  ret i8 %r\n}\n";
        passlens(
            "verify -",
            source.to_owned() + &source.replace("src", "tgt").replace("mul i8 %x, 2", target),
        )
    };
    assert_eq!(rewrite("shl i8 %x, 1").code, 0);
    let wrong = rewrite("shl i8 %x, 2");
    assert!(wrong.code == 1 && wrong.out.starts_with("Guilty: src-to-tgt, in src."), "{wrong:?}");
    assert!(
        wrong.out.contains("%x = ") && wrong.out.contains("after:  %r = shl i8 %x, 2"),
        "{wrong:?}"
    );
}
