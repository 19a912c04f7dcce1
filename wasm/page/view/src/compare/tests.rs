use passlens_base::trace::Snapshot;

use super::*;
use crate::testing::{mir, trace};

#[test]
fn functions_that_no_pass_ran_on_are_compared_as_read() {
    let [left, right] = ["A", "B"].map(|opcode| trace(mir(&format!("bb.0:\n  {opcode}\n")), []));
    assert_eq!(compare(&left, &right)[0].first_difference, Some(0));
    assert_eq!(compare(&left, &left)[0].first_difference, None);
}

#[test]
fn the_first_difference_is_past_renumbering_and_renamed_passes() {
    let code = |number: u32, opcode| {
        mir(&format!("bb.0:\n  %{number} = {opcode} killed $r0\n  RET %{number}\n"))
    };
    let left = trace(
        code(1, "A"),
        [("old-name", code(1, "B")), ("same", code(1, "B")), ("last", code(1, "C"))],
    );
    let right = trace(
        code(7, "A"),
        [
            ("new-name", code(7, "B")),
            ("same", code(7, "B")),
            ("extra", code(7, "B")),
            ("last", code(7, "D")),
        ],
    );
    let [function] = &compare(&left, &right)[..] else { panic!("one function") };
    let steps: Vec<_> = function.steps.iter().map(|pair| (pair.left, pair.right)).collect();
    assert_eq!(
        steps,
        [(Some(0), Some(0)), (Some(1), Some(1)), (None, Some(2)), (Some(2), Some(3))]
    );
    assert_eq!(function.first_difference, Some(3));
    assert_eq!(compare(&left, &left)[0].first_difference, None);
}

fn ir(text: &str) -> Snapshot {
    Snapshot { language: Language::Ir, text: text.into(), instructions: vec![] }
}

/// One block of these instructions.
fn block(instructions: &str) -> Snapshot {
    let lines: String = instructions.split("; ").map(|line| format!("  {line}\n")).collect();
    mir(&format!("bb.0:\n  liveins: $r0\n{lines}"))
}

fn by(version: &str, mut trace: Trace) -> Trace {
    let steps = trace.functions.iter_mut().flat_map(|function| &mut function.steps);
    steps.for_each(|step| step.engine = Engine::Llvm { version: version.into() });
    trace
}

/// The passes of the cause, and of where it shows.
fn parting(left: &Trace, right: &Trace) -> Option<(String, Option<String>)> {
    let function = &compare(left, right)[0];
    let name = |index: u32| {
        let StepPair { left: in_left, right: in_right, .. } = function.steps[index as usize];
        let (trace, step) =
            in_left.map(|it| (left, it)).or(in_right.map(|it| (right, it))).unwrap();
        trace.functions[0].steps[step as usize].pass.id.clone()
    };
    function.parting.map(|it| (it.cause.map_or("input".into(), name), it.shows_at.map(name)))
}

#[test]
fn what_releases_spell_differently_is_no_difference() {
    let function = |(parameter, line): (&str, &str)| {
        ir(&format!("define void @f(ptr {parameter} %p) #0 {{\n  {line}\n  ret void\n}}\n"))
    };
    let level = |left, right| Level::between(&function(left), &function(right));
    let store = |value: &str| format!("store <2 x i8> {value}, ptr %p, align 2");
    let (ones, splat, pair) = (store("<i8 1, i8 1>"), store("splat (i8 1)"), store("<i8 1, i8 2>"));
    assert_eq!(
        level(("nocapture readonly", &ones), ("readonly captures(none)", &splat)),
        Some(Level::Exact)
    );
    assert_eq!(level(("nocapture", &ones), ("captures(address)", &ones)), Some(Level::Shown));
    assert_eq!(level(("", &pair), ("", &splat)), Some(Level::Code));
    let old =
        "call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr %p, i32 2, <2 x i1> poison)";
    let new =
        "call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr align 2 %p, <2 x i1> poison)";
    assert_eq!(level(("", old), ("", new)), Some(Level::Whole));
    let [add, wrapless] = ["%a = add i8 1, 2", "%b = add nuw i8 1, 2"];
    assert_eq!(level(("", add), ("", wrapless)), Some(Level::Shown));
}

#[test]
fn what_two_releases_read_differently_from_one_text_is_spelling() {
    let side = |version: &str, callee: &str, last: &str| {
        let code = |last: &str| {
            ir(&format!("define void @f(i8 %a) {{\n  call void @{callee}(i8 %a)\n  {last}\n}}\n"))
        };
        let steps = [("first", code("ret void")), ("second", code(last))];
        by(version, Trace { module: Some("one text".into()), ..trace(code("ret void"), steps) })
    };
    let old = side("19.1", "llvm.old", "ret void");
    assert_eq!(parting(&old, &side("22.1", "llvm.new", "ret void")), None);
    assert_eq!(parting(&old, &side("22.1", "llvm.new", "unreachable")).unwrap().0, "second");
}

#[test]
fn a_difference_that_is_undone_is_not_the_cause() {
    let input = || block("A; B; C; D; E");
    let left = trace(input(), ["one", "two", "three"].map(|pass| (pass, input())));
    let right = |second: &str, third: &str| {
        let steps = [("one", "A; X; B; C; D; E"), ("two", second), ("three", third)];
        trace(input(), steps.map(|(pass, code)| (pass, block(code))))
    };
    let cause = |second, third| parting(&left, &right(second, third)).map(|it| it.0);
    assert_eq!(cause("A; B; C; D; E", "A; B; C; D; E"), None);
    assert_eq!(cause("A; B; C; D; E", "A; B; C; D; Y; E").unwrap(), "three");
    // It is undone only after the other has begun.
    assert_eq!(cause("A; X; B; C; D; Y; E", "A; B; C; D; Y; E").unwrap(), "two");
    // It is not undone, but rewritten.
    assert_eq!(cause("A; X; B; C; D; Y; E", "A; Z; B; C; D; Y; E").unwrap(), "one");
}

#[test]
fn in_one_release_a_lost_kill_flag_is_the_cause_of_what_follows() {
    let side = |version: &str, flagged: &str, last: &str| {
        let steps = [("flags", block(flagged)), ("allocate", block(last))];
        by(version, trace(block("A killed $r0"), steps))
    };
    let old = side("22.1", "A killed $r0", "A killed $r0");
    let cause = |version| parting(&old, &side(version, "A $r0", "A $r0; B")).unwrap();
    assert_eq!(cause("22.1-2"), ("flags".into(), Some("allocate".into())));
    assert_eq!(cause("23.0"), ("allocate".into(), None));
}

#[test]
fn an_implicit_operand_that_another_release_adds_is_spelling() {
    let side =
        |version: &str, code: &str| by(version, trace(block("A"), [("select", block(code))]));
    let [old, new] =
        ["$s0 = VADDS $s0, $s1", "$s0 = nofpexcept VADDS $s0, $s1, implicit $fpscr_rm"];
    assert_eq!(parting(&side("19.1", old), &side("22.1", new)), None);
    assert_eq!(parting(&side("22.1", old), &side("22.1-2", new)).unwrap().0, "select");
}

#[test]
fn the_order_within_a_packet_is_spelling() {
    let level = |other: &str| {
        let [left, right] = ["{;jump f;r0 = #1;};{;r1 = #2;}", other].map(|lines| Snapshot {
            language: Language::Assembly,
            ..ir(&format!("f:\n\t{}\n", lines.replace(';', "\n\t")))
        });
        Level::between(&left, &right)
    };
    assert_eq!(level("{;r0 = #1;jump f;};{;r1 = #2;}"), Some(Level::Whole));
    assert_eq!(level("{;jump f;};{;r0 = #1;r1 = #2;}"), Some(Level::Code));
}
