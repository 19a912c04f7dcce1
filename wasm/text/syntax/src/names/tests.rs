use super::*;

const IR: &str = r#"; CHECK: %sum = add
%pair = type { i32, i32 }
declare i32 @"other one"(i32)
define i32 @f(ptr byval(%pair) %p,
              i32 %n) {
entry:
  br label %name
name:                       ; preds = %entry
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %name ]
  %sum.next = tail call i32 @"other one"(i32 %sum), !dbg !1
  call void asm "mov %n", ""()
  br label %name
}
define void @g(i32 %n) {
  %sum = call i32 @f(ptr null, i32 %n)
  ret void
}
"#;

const MIR: &str = "# CHECK: $r0 = COPY
--- |
  define void @f(i32 %r0) { ret void }
...
---
name:            f
liveins:
  - { reg: '$r0' }
body:             |
  bb.0.entry:
    successors: %bb.1.exit
    liveins: $r0
    %1:gpr, dead $cpsr = frame-setup tADDi3 killed $r0, 14 /* $r0 */, implicit-def dead $r1
    tB %bb.1, implicit %1.sub_lo, implicit $r1
  bb.1.exit:
    %r0 = COPY %1
    tBL &memcpy, @f
...
";

/// The lines of the definitions, and of the uses.
#[track_caller]
fn check(source: &str, name: &str, function: Option<&str>, expected: (&[usize], &[usize])) {
    let found = occurrences(source, name, function);
    let numbers = |places: &[Place]| places.iter().map(|place| place.line).collect::<Vec<_>>();
    assert_eq!((&*numbers(&found.definitions), &*numbers(&found.uses)), expected);
}

#[test]
fn values_are_whole_names_outside_comments_and_strings() {
    check(IR, "%sum", None, (&[9, 15], &[10]));
    check(IR, "sum", Some("f"), (&[9], &[10]));
    check(IR, "%n", None, (&[5, 14], &[15]));
}

#[test]
fn a_parameter_is_defined_and_its_type_is_used() {
    check(IR, "%p", None, (&[4], &[]));
    check(IR, "%pair", None, (&[2], &[4]));
}

#[test]
fn a_label_may_be_spelled_like_a_key_of_mir() {
    check(IR, "%name", Some("f"), (&[8], &[7, 9, 12]));
}

#[test]
fn functions_are_defined_by_define_declare_and_name() {
    check(IR, "@other one", None, (&[3], &[10]));
    check(IR, "@f", None, (&[4], &[15]));
    check(MIR, "@f", None, (&[3, 6], &[17]));
    check(MIR, "memcpy", None, (&[], &[17]));
}

#[test]
fn an_opcode_is_used_by_every_instruction_and_defined_by_those_with_a_result() {
    check(IR, "call", None, (&[10, 15], &[10, 11, 15]));
    check(MIR, "tADDi3", None, (&[13], &[13]));
    check(MIR, "tB", None, (&[], &[14]));
    check(MIR, "successors", None, (&[], &[]));
}

#[test]
fn registers_are_found_in_every_spelling() {
    check(MIR, "$r0", None, (&[16], &[13]));
    check(MIR, "$r1", None, (&[13], &[14]));
    check(MIR, "$cpsr", None, (&[13], &[]));
    check(MIR, "%1", None, (&[13], &[14, 16]));
    check(MIR, "bb.1", None, (&[15], &[11, 14]));
    assert_eq!(occurrences(MIR, "$r0", None).live_ins[0].line, 12);
}

#[test]
fn each_line_knows_its_function() {
    let functions =
        |source| lines(source).map(|line| line.function.unwrap_or("-")).collect::<String>();
    assert_eq!(functions(IR), "---ffffffffffgggg");
    assert_eq!(functions(MIR), "--f--ffffffffffff-");
}

#[test]
fn mentions_never_overlap_whatever_the_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces =
        ["%", "@", "\"", "é", " ", "=", ":", "bb.", "1", "/*", "\n", "name:", "body: |", "define "];
    for _ in 0..3000 {
        let source: String = (0..14).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for line in lines(&source) {
            let mut end = 0;
            for Mention { range, .. } in line.mentions() {
                assert!(end <= range.start && line.text.get(range.clone()).is_some(), "{source:?}");
                end = range.end;
            }
        }
    }
}

#[test]
fn names_and_opcodes_are_those_that_a_listing_sees() {
    let mir = "name: f\nbody: |\n  bb.0:\n    %1 = lr-split COPY %0\n    %2 = fpexcept FADD %1\n    \
               FENCE :: (load (s32) from %ir.\"a b\")\n    B %größe\n";
    check(mir, "COPY", None, (&[4], &[4]));
    check(mir, "lr-split", None, (&[], &[]));
    check(mir, "FADD", None, (&[5], &[5]));
    check(mir, "FENCE", None, (&[], &[6]));
    check(mir, "%ir.\"a b\"", None, (&[], &[6]));
    check(mir, "%gr", None, (&[], &[]));
    check("define void @f() {\n-a:\n  br label %-a\n}", "%-a", None, (&[2], &[3]));
}
