use expect_test::{Expect, expect};
use passlens_base::trace::{Gap, InstId, Language, Origin, Reason, Snapshot, Trace};

use crate::testing::{ir, mir, snapshot, trace};
use crate::{Place, Quote, Side, follow, lineage};

fn check(trace: &Trace, place: Place, expected: &Expect) {
    let function = &trace.functions[0];
    let lineage = lineage(&trace.snapshots, function, place);
    let quote =
        |quotes: &[Quote]| quotes.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" | ");
    let mut text = String::new();
    for event in &lineage.events {
        let (pass, mark) =
            (&function.steps[event.step as usize].pass.id, if event.inferred { "?" } else { "" });
        text += &format!(
            "{pass} {:?}{mark}: [{}] to [{}]\n",
            event.kind,
            quote(&event.before),
            quote(&event.after)
        );
    }
    text.extend(lineage.source.map(|it| format!("line {}, inferred: {}\n", it.line, it.inferred)));
    expected.assert_eq(&text);
}

fn tuple_copy() -> Trace {
    let source = "define void @f(ptr %p) {\nentry:\n  %x = load i32, ptr %p\n\
                  call void @llvm.arm.neon.vst2(ptr %p, i32 %x, i32 %x), !dbg !9 ; t.c:6:5\n  ret void\n}\n";
    let machine = |code: &str| mir(&format!("bb.0.entry:\n{code}\n  BX_RET\n"));
    trace(
        ir(source),
        [
            (
                "isel",
                machine(
                    "%1:qpr = LDR $r0\n%2:qqpr = REG_SEQUENCE %1, %subreg.a, %1, %subreg.b\nVST2 $r0, %2",
                ),
            ),
            (
                "two-address",
                machine(
                    "%1:qpr = LDR $r0\nundef %2.a:qqpr = COPY %1\n%2.b:qqpr = COPY %1\nVST2 $r0, %2",
                ),
            ),
            (
                "allocate",
                machine("$q0 = LDR $r0\n$q8 = COPY $q0\n$q9 = COPY $q0\nVST2 $r0, $q8_q9"),
            ),
            (
                "expand",
                machine(
                    "$q0 = LDR $r0\n$q8 = VORRq $q0, $q0\n$q9 = VORRq $q0, $q0\nVST2 $r0, $q8_q9",
                ),
            ),
            (
                "print",
                snapshot(
                    Language::Assembly,
                    "@ %bb.0:\nldr q0, [r0]\nvorr q8, q0, q0\nvorr q9, q0, q0\nvst2 {q8, q9}, [r0]\nbx lr\n",
                ),
            ),
        ],
    )
}

#[test]
fn assembly_leads_back_through_machine_code_to_the_source() {
    check(
        &tuple_copy(),
        Place { step: 4, side: Side::After, line: 3 },
        &expect![[r#"
        isel Lowered?: [call void @llvm.arm.neon.vst2(ptr %p, i32 %x, i32 %x)] to [%2:qqpr = REG_SEQUENCE %1, %subreg.a, %1, %subreg.b]
        two-address Made?: [%2:qqpr = REG_SEQUENCE %1, %subreg.a, %1, %subreg.b] to [%2.b:qqpr = COPY %1]
        allocate Changed?: [%2.b:qqpr = COPY %1] to [$q9 = COPY $q0]
        expand Made?: [$q9 = COPY $q0] to [$q9 = VORRq $q0, $q0]
        print Lowered?: [$q9 = VORRq $q0, $q0] to [vorr q9, q0, q0]
        line 6, inferred: true
    "#]],
    );
}

#[test]
fn a_selection_follows_its_descendants_and_its_ancestors() {
    let trace = tuple_copy();
    let lines = |place, step| -> Vec<_> {
        follow(&trace.snapshots, &trace.functions[0], place, step)
            .iter()
            .map(|it| (it.side, it.line))
            .collect()
    };
    let sequence = Place { step: 0, side: Side::After, line: 2 };
    assert_eq!(
        lines(sequence, 4),
        [(Side::Before, 2), (Side::Before, 3), (Side::After, 2), (Side::After, 3)]
    );
    assert_eq!(
        lines(Place { step: 3, side: Side::After, line: 3 }, 1),
        [(Side::Before, 2), (Side::After, 3)]
    );
    assert_eq!(lines(Place { line: 99, ..sequence }, 1), []);
    assert_eq!(lines(sequence, 99), []);
}

#[test]
fn what_a_pass_recorded_is_not_inferred() {
    let with_ids = |text, ids: &[u32]| {
        let instructions =
            [None].into_iter().chain(ids.iter().map(|&id| Some(InstId::from_u32(id))));
        Snapshot { instructions: instructions.collect(), ..mir(text) }
    };
    let mut trace = trace(
        with_ids("bb.0:\n%1 = SUB %0, 4\nCMP %0, 4\n", &[0, 1]),
        [
            ("fold", with_ids("bb.0:\n%1 = SUB %0, 4\nTEST %1\n", &[0, 2])),
            ("narrow", with_ids("bb.0:\n%1 = SUB %0, 4\nTEST8 %1\n", &[0, 2])),
            ("sweep", with_ids("bb.0:\n%1 = SUB %0, 4\n", &[0])),
        ],
    );
    let [subtraction, comparison, test] = [0, 1, 2].map(InstId::from_u32);
    trace.functions[0].steps[0].origins =
        vec![Origin { made: test, from: vec![subtraction, comparison] }];
    check(
        &trace,
        Place { step: 1, side: Side::Before, line: 2 },
        &expect![[r#"
        fold Made: [%1 = SUB %0, 4 | CMP %0, 4] to [TEST %1]
        narrow Changed: [TEST %1] to [TEST8 %1]
        sweep Removed: [TEST8 %1] to []
    "#]],
    );
}

#[test]
fn a_loop_pass_does_not_remove_what_its_dump_leaves_out() {
    let whole = |number: u32, call: &str| {
        ir(&format!(
            "define i32 @f() {{\nfirst:\n  %a = mul i32 {number}, 7\n  br label %l\nl:\n{call}  br label %l\n}}\n"
        ))
    };
    let call = "  call void @g()\n";
    let passes =
        [("loop", ir("l:\n  br label %l\n")), ("same", whole(1, "")), ("fold", whole(2, ""))];
    check(
        &trace(whole(1, call), passes),
        Place { step: 0, side: Side::Before, line: 2 },
        &expect![[r#"
            fold Changed?: [%a = mul i32 1, 7] to [%a = mul i32 2, 7]
        "#]],
    );
}

#[test]
fn no_pass_is_blamed_for_what_a_log_does_not_show() {
    let whole = |number: u32| {
        ir(&format!(
            "define i32 @f(i32 %x) {{\nfirst:\n  %a = mul i32 %x, {number}\n  ret i32 %a\n}}\n"
        ))
    };
    for gap in [Gap::Input, Gap::EarlierChanges] {
        let mut trace = trace(whole(1), [("gap", whole(1)), ("gap", whole(2)), ("fold", whole(3))]);
        let late = &mut trace.functions[0].steps[1];
        late.reasons.push(Reason::warning(gap.rule(), ""));
        if gap == Gap::Input {
            late.before = late.after;
        }
        for (step, side) in [(0, Side::Before), (2, Side::After)] {
            check(
                &trace,
                Place { step, side, line: 2 },
                &expect![[r#"
                    gap Unexplained?: [%a = mul i32 %x, 1] to [%a = mul i32 %x, 2]
                    fold Changed?: [%a = mul i32 %x, 2] to [%a = mul i32 %x, 3]
                "#]],
            );
        }
    }
}

#[test]
fn a_deleted_loop_does_not_become_one_that_looks_like_it() {
    let spin = |name: &str, number: u32| {
        format!("{name}:\n  %{number} = load volatile i32, ptr @x\n  br label %{name}\n")
    };
    let whole = format!("define void @f() {{\ntop:\n  br label %kept\n\n{}}}\n", spin("kept", 0));
    check(
        &trace(ir(&format!("; Loop:\n{}", spin("gone", 7))), [("delete", ir(&whole))]),
        Place { step: 0, side: Side::Before, line: 2 },
        &expect![[r#"
            delete Unexplained?: [%7 = load volatile i32, ptr @x] to []
        "#]],
    );
}
