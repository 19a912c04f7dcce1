//! What the built-in `opt` and `llc` claim of IR: that it is valid, and that the result is LLVM's.

use passlens_engine::{Invocation, Tool, ToolRun, run_tool};

fn run(tool: Tool, flags: &str, text: &str) -> ToolRun {
    run_tool(&Invocation::new(tool, &flags.split(' ').collect::<Vec<_>>()), text, false)
}

const INVALID: &str = "declare i32 @llvm.ctpop.i32(i64)
define i32 @f(ptr %p) alwaysinline noinline {
  %v = load atomic i32, ptr %p release, align 4
  %r = call i32 @llvm.ctpop.i32(i64 1)
  ret i32 %v
}";

#[test]
fn invalid_input_is_refused_unless_verifying_is_off() {
    passlens_targets::install();
    for flags in ["-S", "-S -passes=verify", "-S -verify-each", "-S -disable-verify -passes=verify"]
    {
        let faults = run(Tool::Opt, flags, INVALID).diagnostics;
        let lines: Vec<_> = faults.iter().map(|fault| fault.location.unwrap().line).collect();
        assert_eq!(lines, [2, 3, 4], "{flags}");
    }
    assert!(run(Tool::Llc, "-mtriple=armv7a -mattr=+neon", INVALID).has_errors());
    assert!(run(Tool::Opt, "-S -disable-verify", INVALID).result().is_ok());
}

#[test]
fn verify_each_verifies_after_a_pass() {
    passlens_targets::install();
    let flags = "-S -disable-verify -verify-each -passes=dce";
    let error = run(Tool::Opt, flags, INVALID).result().unwrap_err();
    assert!(error.contains("after `dce`, `f` is malformed: a load cannot release"), "{error}");
}

#[test]
fn what_has_no_rules_here_is_not_called_valid() {
    passlens_targets::install();
    let text = "!a = !{!0}\n!0 = !DILocation(scope: !0)";
    assert!(run(Tool::Opt, "-S -passes=verify", text).unsupported.unwrap().contains("debug info"));
    let plain = run(Tool::Opt, "-S", text);
    assert!(plain.unsupported.is_none() && plain.inexact.is_some());
}

#[test]
fn only_a_pass_that_needs_the_meaning_declines() {
    passlens_targets::install();
    let function = |attribute: &str, flag: &str| {
        format!(
            "define void @f(ptr dead_on_return(8) %p) {attribute} {{\n%a = add {flag} i8 1, 2\nret void\n}}"
        )
    };
    let (mode, llc) = ("denormal_fpenv(dynamic)", "-mtriple=armv7a -mattr=+neon");
    for (tool, flags, text, refused) in [
        (Tool::Opt, "-S -passes=dce", function(mode, ""), None),
        (Tool::Opt, "-S -passes=dce", function("", "shiny"), Some("`shiny`")),
        (Tool::Opt, "-S -passes=lens-simplify", function("", ""), None),
        (Tool::Opt, "-S -passes=lens-simplify", function(mode, ""), Some(mode)),
        (Tool::Llc, llc, function("", ""), Some("`dead_on_return(8)`")),
    ] {
        let run = run(tool, flags, &text);
        assert!(!run.has_errors() && run.inexact.is_some(), "{flags}");
        match refused {
            Some(name) => assert!(run.unsupported.unwrap().contains(name), "{flags}"),
            None => {
                assert!(run.output.contains("dead_on_return(8) %p") && !run.output.contains("%a"))
            }
        }
    }
}
