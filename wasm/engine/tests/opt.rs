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

const MASKS: &str = "-S -mtriple=thumbv8.1m.main -mattr=+mve -mve-tail-predication";
const HIDDEN_CONSTANT: &str = include_str!("../../../fixtures/mve/mask-hidden-constant.ll");

#[test]
fn a_count_that_does_not_match_shows_both_expressions_and_what_hid_it() {
    passlens_targets::install();
    let call = Invocation::new(Tool::Opt, &MASKS.split(' ').collect::<Vec<_>>());
    let trace = run_tool(&call, HIDDEN_CONSTANT, true).trace;
    let verdict = &trace.functions[0].steps[0].reasons[0];
    let failed = verdict.checklist.iter().find(|line| line.remedy.is_some()).unwrap();
    assert_eq!(failed.rule, "mve.vctp.trip-count");
    let hidden = "`consthoist` has hidden the 131068 of `%whole = and i32 %raised, %const`";
    for part in [hidden, "`((-4 + %whole) /u 4)`", "(3 + (zext i16 %taps to i32))"] {
        assert!(failed.message.contains(part), "{}", failed.message);
    }
}

#[test]
fn a_count_that_is_too_deep_to_compare_is_refused() {
    passlens_targets::install();
    let link = |at: u32| format!("  %v{} = udiv i32 %v{at}, %n\n", at + 1);
    let chain: String = (0..100).map(link).collect();
    let deep = format!("  %v0 = add i32 %n, 1\n{chain}  %raised = add i32 %v100, 3");
    let text = HIDDEN_CONSTANT.replace("  %raised = add i32 %n, 3", &deep);
    let refusal = run(Tool::Opt, MASKS, &text).result().unwrap_err();
    assert!(refusal.contains("the limit is 256 parts in 32 levels"), "{refusal}");
}

#[test]
fn check_lines_decide_how_a_masked_load_spells_its_alignment() {
    passlens_targets::install();
    let old = "@llvm.masked.load.v4i32.p0(ptr %p, i32 4, <4 x i1> %m, <4 x i32> poison)";
    let code = format!(
        "define <4 x i32> @f(ptr %p, <4 x i1> %m) {{\n%v = call <4 x i32> {old}\nret <4 x i32> %v\n}}
        declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, i32, <4 x i1>, <4 x i32>)"
    );
    let printed = |text: &str| run(Tool::Opt, "-S", text).result().unwrap();
    assert!(printed(&code).contains("(ptr align 4 %p, <4 x i1> %m,"));
    let kept = printed(&format!("; CHECK: {old}\n{code}"));
    assert!(kept.contains(old), "{kept}");
    assert_eq!(printed(&kept), printed(&code));
}

#[test]
fn each_loop_of_a_long_row_gets_its_vctp() {
    passlens_targets::install();
    let fixture = include_str!("../../../fixtures/mve/lane-mask.ll");
    let one = fixture.split_once("\nbefore:").unwrap().1.split_once("\nend:").unwrap().0;
    let copy = |at: u32| {
        let text = format!("%before:{one}")
            .replace("\nloop:", "\n%loop:")
            .replace('%', &format!("%l{at}."));
        let own = |name: &str| format!("%l{at}.{name}");
        let text = text.replace(&own("end"), &format!("%l{}.before", at + 1));
        let text =
            text.replace(&own("p,"), "%p,").replace(&own("n,"), "%n,").replace(&own("n)"), "%n)");
        let unmarked = |line| str::strip_prefix(line, '%').unwrap_or(line);
        text.lines().flat_map(|line| [unmarked(line), "\n"]).collect::<String>()
    };
    let row: String = (0..40).map(copy).collect();
    let text = format!("define void @f(ptr %p, i32 %n) {{\n{row}l40.before:\n  ret void\n}}");
    let output = run(Tool::Opt, MASKS, &text).result().unwrap();
    assert_eq!(output.matches("call <4 x i1> @llvm.arm.mve.vctp32").count(), 40);
}
