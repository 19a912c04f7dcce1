use crate::{FOLD, passlens};

const LOG: &str = "\
; *** IR Dump Before DCEPass on f ***
define i32 @f(i32 %a) {
  %unused = mul i32 %a, %a
  ret i32 %a
}
; *** IR Dump After DCEPass on f ***
define i32 @f(i32 %a) {
  ret i32 %a
}
";

#[test]
fn a_log_is_listed_and_diffed() {
    let run = passlens("trace --list -", LOG);
    assert_eq!((run.code, &*run.out, &*run.err), (0, "f\tDCEPass\tchanged\n", ""));
    assert!(passlens("trace -", LOG).out.contains("-   %unused = mul i32 %a, %a\n"));
}

#[test]
fn names_are_readable_but_not_in_lists_or_json() {
    let log = LOG.replace("on f", "on _ZN3app1fEi").replace("@f", "@_ZN3app1fEi");
    let story = passlens("trace -", &log).out;
    assert!(story.contains("== app::f(int): DCEPass") && !story.contains("_ZN"), "{story}");
    assert_eq!(passlens("trace --list -", &log).out, "_ZN3app1fEi\tDCEPass\tchanged\n");
    assert!(!passlens("trace --json -", &log).out.contains("app::"));
}

#[test]
fn a_log_may_be_utf_16() {
    let units = format!("\u{feff}{LOG}");
    let bytes: Vec<u8> = units.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(passlens("trace -", bytes), passlens("trace -", LOG));
}

#[test]
fn a_cut_log_keeps_its_steps_and_names_the_pass() {
    let run = passlens(
        "trace --list -",
        format!("{LOG}; *** IR Dump After GVNPass on f ***\ndefine i32 @f("),
    );
    assert_eq!((run.code, &*run.out), (1, "f\tDCEPass\tchanged\nf\tGVNPass\tunchanged\n"));
    assert_eq!(run.err, "<stdin>:10:1: error: the log ends inside the dump for `GVNPass` on `f`\n");
}

#[test]
fn a_log_or_a_test_may_be_copied_from_a_build() {
    for text in [LOG, FOLD] {
        let stamp = |(second, line)| format!("2026-12-29T20:33:{second:02}.1Z # | {line}\n");
        let copied: String = text.lines().enumerate().map(stamp).collect();
        let report = format!("FAIL: LLVM :: x (1 of 1)\nRUN: at line 1: llc x\n{copied}");
        assert_eq!(passlens("trace -", report), passlens("trace -", text));
    }
}

#[test]
fn a_mistake_in_a_copied_test_is_located_in_the_copy() {
    let copied: String =
        FOLD.replace("SUB_R", "SUBR").lines().map(|it| format!("12>{it}\n")).collect();
    assert!(passlens("trace -", copied).err.starts_with("<stdin>:11:17: error: "));
}
