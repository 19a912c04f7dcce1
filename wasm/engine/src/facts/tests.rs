use passlens_base::trace::{Language, Snapshot};

use super::{NoOverlay, evolution, explain, overlay};

const DUMP: &str = "\
# Machine code for function f: NoPHIs, TracksLiveness
Function Live Ins: $r0 in %2

0B\tbb.0 (%ir-block.0):
\t  liveins: $r0
16B\t  %2:gpr = COPY $r0
32B\t  tBL 14, $noreg, @g, <regmask $lr $d8 $r4 and 35 more...>, implicit-def dead $lr, implicit-def $r0
48B\t  %5:rgpr = t2LDRi12 %2:gpr, 0, 14, $noreg :: (load (s32) from %ir.p)
64B\t  tBX_RET 14, $noreg, implicit $r0

# End machine code for function f.
";

fn snapshot(language: Language, text: &str) -> Snapshot {
    passlens_targets::install();
    Snapshot { language, text: text.into(), instructions: vec![] }
}

#[test]
fn an_ir_instruction_is_explained() {
    let ir = snapshot(Language::Ir, "define i32 @f(i32 %a) {\n  %b = add nsw i32 %a, 1\n");
    let hover = explain(None, &ir, 1, None).unwrap();
    assert_eq!(hover.title, "`add`");
    assert!(hover.details[1].contains("nsw"), "{hover:?}");
    assert_eq!(explain(None, &ir, 0, None), None);
}

#[test]
fn a_machine_dump_has_hovers_and_overlays_with_or_without_its_triple() {
    let dump = snapshot(Language::MachineDump, DUMP);
    for triple in [Some("thumbv7m-none-eabi"), None] {
        let predicate = explain(triple, &dump, 7, Some(3)).unwrap();
        assert!(predicate.details[0].contains("always"), "{predicate:?}");
        let facts = overlay(triple, &dump).unwrap();
        let at = |line: usize| facts[line].as_ref().unwrap();
        assert_eq!(at(5).live, ["%2"]);
        assert_eq!(at(7).reaching, [("%2".into(), vec![5])]);
        assert_eq!(at(8).reaching, [("$r0".into(), vec![6])]);
    }
}

#[test]
fn a_bundle_is_read_whatever_notes_its_header_has() {
    let text = "bb.0:\n  BUNDLE implicit-def $r0, debug-location !1 :: (load (s32)); a.c:5:1 {\n    \
        $r0 = t2MOVi 1, 14, $noreg, $noreg\n  }\n  tBX_RET 14, $noreg, implicit $r0\n";
    let dump = snapshot(Language::MachineDump, text);
    let (_, faults) = passlens_mir::read_snapshot(&dump, Some("thumbv7m")).unwrap();
    assert_eq!(faults, []);
}

#[test]
fn inline_assembly_reads_its_registers_and_debug_values_do_not() {
    let text = "bb.0:\n  %0:gpr = COPY $r0\n  %1:gpr = COPY $r1\n  \
        DBG_VALUE %1:gpr, $noreg, !\"a\", !DIExpression(), debug-location !3; a.c:1:1 line no:1\n  \
        INLINEASM &\"pld [$0]; nop\" [sideeffect] [attdialect], $0:[reguse:GPR], %0:gpr, !7\n";
    let facts = overlay(Some("armv7"), &snapshot(Language::MachineDump, text)).unwrap();
    assert_eq!(facts[2].as_ref().unwrap().live, ["%0"]);
    assert_eq!(facts[4].as_ref().unwrap().reaching, [("%0".into(), vec![1])]);
}

/// Each register is defined at the start, and read after all blocks.
fn live_through(blocks: usize, registers: usize, name: &str) -> Snapshot {
    let defs = (0..registers).map(|it| format!("  %{name}{it}:gpr = IMPLICIT_DEF\n"));
    let labels = (1..blocks).map(|it| format!("bb.{it}:\n"));
    let uses = (0..registers).map(|it| format!("  KILL %{name}{it}\n"));
    let text: String = defs.chain(labels).chain(uses).collect();
    snapshot(Language::Mir, &format!("bb.0:\n{text}"))
}

#[test]
fn an_overlay_that_is_the_square_of_its_text_is_refused() {
    let facts = |snapshot| overlay(Some("armv7"), &snapshot).map(|facts| facts.len());
    assert_eq!(facts(live_through(90, 90, "")), Ok(270));
    assert_eq!(facts(live_through(9000, 9000, "")), Err(NoOverlay::TooManySteps));
    assert_eq!(facts(live_through(9000, 1, &"long".repeat(4000))), Err(NoOverlay::TooManyFacts));
}

const STRIDES: &str = "\
define void @f(ptr %p, i32 %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %loop, label %end

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seen = phi i32 [ 1, %entry ], [ %read, %loop ]
  %at = getelementptr %pair, ptr %p, i32 %i, i32 1
  %read = load i32, ptr %at
  %next = add nuw nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end

end:
  ret void
}
";

fn notes(triple: Option<&str>, module: &str, text: &str) -> Vec<String> {
    let notes = evolution(triple, module, &snapshot(Language::Ir, text)).unwrap();
    let numbered =
        notes.into_iter().zip(1..).filter_map(|(note, line)| Some(format!("{line}: {}", note?)));
    numbered.collect()
}

#[test]
fn recurrences_use_the_types_and_the_layout_of_the_module() {
    let expected = [
        "6: trip count %n, at most 2147483647",
        "7: {0,+,1}<nuw><nsw><%loop>",
        "8: unknown",
        "9: {(4 + %p),+,8}<%loop>",
        "11: {1,+,1}<nuw><nsw><%loop>",
    ];
    assert_eq!(notes(Some("thumbv7m-none-eabi"), "%pair = type { i16, i32 }", STRIDES), expected);
}

#[test]
fn no_address_is_shown_without_a_layout() {
    let notes = notes(None, "", &STRIDES.replace("%pair", "[2 x i32]"));
    assert_eq!(notes.iter().map(|note| &note[..2]).collect::<Vec<_>>(), ["6:", "7:", "8:", "11"]);
}

#[test]
fn an_unknown_count_has_its_cause() {
    let text =
        STRIDES.replace("%pair", "[2 x i32]").replace("slt i32 %next, %n", "slt i32 %read, %n");
    let cause = "6: trip count unknown: the exit tests no value that moves by a fixed step";
    assert_eq!(notes(None, "", &text)[0], cause);
    assert!(evolution(None, "", &snapshot(Language::MachineDump, DUMP)).is_err());
}
