use expect_test::{Expect, expect};
use passlens_isa::Target;

use super::{THUMB, document, read_well};
use passlens_mir::{Dialect, read_body, snapshot};

/// The release, the body as it is printed, and the body as passes see it.
fn check(triple: &str, text: &str, expected: Expect) {
    let mut function = read_well(triple, text).functions.remove(0);
    let (release, printed) = (function.dialect.release(), snapshot(&function).text);
    let (again, diagnostics) = read_body(&printed, Target::from_triple(triple));
    assert_eq!((snapshot(&again).text, diagnostics), (printed.clone(), vec![]));
    function.dialect = Dialect::CURRENT;
    expected.assert_eq(&format!("{release}\n{printed}{}", snapshot(&function).text));
}

#[test]
fn the_first_releases() {
    let text = "name: f\nisSSA: true\nregisters:\n  - { id: 0, class: gpr }\nbody: |\n  bb.0:
    %0 = COPY %r6
    ADJCALLSTACKDOWN 8, implicit-def dead %sp, implicit %sp
    CALL $memcpy, csr, implicit %0
    RET implicit %rca\n...\n";
    check(
        "lanai",
        text,
        expect![[r#"
        3
        bb.0:
          %0 = COPY %r6
          ADJCALLSTACKDOWN 8, implicit-def dead %sp, implicit %sp
          CALL $memcpy, csr, implicit %0
          RET implicit %rca
        bb.0:
          %0:gpr = COPY $r6
          ADJCALLSTACKDOWN 8, 0, implicit-def dead $sp, implicit $sp
          CALL &memcpy, csr, implicit %0
          RET implicit $rca
    "#]],
    );
}

#[test]
fn operands_that_came_later() {
    let body = "bb.0:
        t2DoLoopStart $r4
        $q0 = MVE_VLDRWU32 $r0, 0, 1, $vpr :: (load 16, align 4)
        $s0 = VADDS $s1, $s2, 14, $noreg";
    check(
        THUMB,
        &document(body),
        expect![[r#"
        11
        bb.0:
          t2DoLoopStart $r4
          $q0 = MVE_VLDRWU32 $r0, 0, 1, $vpr :: (load 16, align 4)
          $s0 = VADDS $s1, $s2, 14 /* CC::al */, $noreg
        bb.0:
          $lr = t2DoLoopStart $r4
          $q0 = MVE_VLDRWU32 $r0, 0, 1, $vpr, $noreg :: (load (s128), align 4)
          $s0 = VADDS $s1, $s2, 14 /* CC::al */, $noreg, implicit $fpscr_rm
    "#]],
    );
}

#[test]
fn check_lines_decide_what_the_body_leaves_open() {
    let body = "bb.0:\n $r0 = t2LDRi12 $r0, 0, 14, $noreg :: (load 4)";
    let printed = |check: &str| {
        let file = read_well(THUMB, &format!("{check}\n{}", document(body)));
        snapshot(&file.functions[0]).text
    };
    assert!(printed("").ends_with("14 /* CC::al */, $noreg :: (load (s32))\n"));
    assert!(printed("# CHECK: :: (load 4)").ends_with("14 /* CC::al */, $noreg :: (load 4)\n"));
    assert!(printed("# CHECK: 0, 14, $noreg").ends_with("0, 14, $noreg :: (load 4)\n"));
}

#[test]
fn a_foreign_target_keeps_its_names_and_its_graph() {
    let body = "bb.0:
        %7:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg
        JCC_1 %bb.2, 4, implicit $eflags
        bb.1:
        RET64 %7.sub_8bit
        bb.2:
        CALL64pcrel32 target-flags(x86-plt) &abort, csr_64";
    check(
        "m68k",
        &document(body),
        expect![[r#"
        22
        bb.0:
          successors: %bb.2(0x40000000), %bb.1(0x40000000)

          %0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg
          JCC_1 %bb.2, 4, implicit $eflags

        bb.1:
          RET64 %0.sub_8bit

        bb.2:
          CALL64pcrel32 target-flags(x86-plt) &abort, csr_64
        bb.0:
          successors: %bb.2(0x40000000), %bb.1(0x40000000)

          %0:gr32 = MOV32rm $rdi, 1, $noreg, 0, $noreg
          JCC_1 %bb.2, 4, implicit $eflags

        bb.1:
          RET64 %0.sub_8bit

        bb.2:
          CALL64pcrel32 target-flags(x86-plt) &abort, csr_64
    "#]],
    );
}

#[test]
fn metadata_is_numbered_as_llc_numbers_it() {
    let module = "--- |\n  define void @f(ptr %p) {\n    store i8 0, ptr %p, !tbaa !9\n    ret void
  }\n  !4 = !{!\"root\"}\n  !9 = !{!4, !4, i64 0}\n...\n";
    let body = "bb.0:\n t2STRBi12 $r1, $r0, 0, 14, $noreg :: (store (s8) into %ir.p, !tbaa !9)";
    let file = read_well(THUMB, &format!("{module}{}", document(body)));
    let printed = passlens_mir::print(&file, &passlens_mir::PrintOptions::default());
    assert!(printed.contains("into %ir.p, !tbaa !0)") && printed.contains("!0 = !{!1, !1, i64 0}"));
    assert!(snapshot(&file.functions[0]).text.contains("!tbaa !9"));
}

#[test]
fn the_largest_alignment_is_printed_as_llc_prints_it() {
    let stack = "stack:\n  - { id: 0, size: 1, alignment: 4294967296 }\nbody:";
    let file = read_well("x86_64", &document("bb.0:\n RET 0").replace("body:", stack));
    let printed = passlens_mir::print(&file, &passlens_mir::PrintOptions::default());
    assert!(printed.contains("maxAlignment:    0\n") && printed.contains("alignment: 4294967296"));
}

#[test]
fn functions_without_a_name_are_the_modules_in_order() {
    let module = "--- |\n  define void @0() {\n    ret void\n  }
  define void @1() minsize {\n    ret void\n  }\n...\n";
    let unnamed = document("bb.0:\n RET 0").replace("name: f", "name: ''");
    let file = read_well("x86_64", &format!("{module}{unnamed}{unnamed}"));
    let found = file.functions.iter().map(|it| (&*it.name, it.attributes.get("minsize").is_some()));
    assert_eq!(Vec::from_iter(found), [("0", false), ("1", true)]);
    let printed = passlens_mir::print(&file, &passlens_mir::PrintOptions::default());
    assert_eq!(printed.matches("\nname:            ''\n").count(), 2);
}
