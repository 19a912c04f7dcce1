use expect_test::{Expect, expect};
use passlens_isa::Subtarget;

use super::{THUMB, document, lines, read_well};

fn check(body: &str, expected: Expect) {
    let file = read_well(THUMB, &document(body));
    let subtarget = Subtarget::new(THUMB, "", "+mve").unwrap();
    expected.assert_eq(&lines(&passlens_mir::verify(&file.functions[0], &subtarget)));
}

#[test]
fn a_wrong_kill_flag_is_blamed() {
    check(
        "bb.0:\n liveins: $q0\n $q1 = COPY killed $q0\n $d4 = COPY $d1",
        expect![[r#"
        8:1: error: Bad machine code: `$d1` is read, but `COPY` on line 7 marks it `killed`, in `$d4 = COPY $d1`
    "#]],
    );
}

#[test]
fn a_live_part_is_enough_and_reserved_registers_are_always_live() {
    check("bb.0:\n liveins: $s0\n $q1 = COPY $q0\n $r0 = COPY $sp", expect![""]);
}

#[test]
fn a_bundle_may_list_the_accesses_of_its_members() {
    let bundle = "BUNDLE implicit-def $r0, implicit $r1 :: (load (s8)) {";
    let load = "$r0 = t2LDRBi12 $r1, 0, 14, $noreg :: (load (s8))";
    check(&format!("bb.0:\n liveins: $r1\n {bundle}\n {load}\n }}"), expect![""]);
}

#[test]
fn a_call_clobbers() {
    let body = "bb.0:\n liveins: $r1, $r4\n tBL 14, $noreg, &g, csr_aapcs\n KILL $r1, $r4";
    check(
        body,
        expect![[r#"
        8:1: error: Bad machine code: `$r1` is read, but `tBL` on line 7 clobbers it, in `KILL $r1, $r4`
    "#]],
    );
}

#[test]
fn operands_have_their_kinds_and_classes() {
    let body = "bb.0:
        $r8, $cpsr = tMOVi8 1, 14, $noreg
        $r0 = t2MOVTi16 undef $r1, 1, 14, $noreg
        $r0 = tMOVr 7, 14, $noreg, 0";
    check(
        body,
        expect![[r#"
        6:1: error: Bad machine code: operand 0 has to be of class `tgpr`, in `$r8, $cpsr = tMOVi8 1, 14 /* CC::al */, $noreg`
        7:1: error: Bad machine code: operand 1 is tied to `$r0`, and has to be that register, in `$r0 = t2MOVTi16 undef $r1, 1, 14 /* CC::al */, $noreg`
        8:1: error: Bad machine code: operand 1 has to be a register, in `$r0 = tMOVr 7, 14 /* CC::al */, $noreg, 0`
        8:1: error: Bad machine code: operand 4 is one too many, in `$r0 = tMOVr 7, 14 /* CC::al */, $noreg, 0`
    "#]],
    );
}

#[test]
fn edges_agree_with_branches() {
    let body = "bb.0:\n successors: %bb.1\n t2B %bb.2, 14, $noreg\n t2BTI\n bb.1:\n bb.2:";
    check(
        body,
        expect![[r#"
        8:1: error: Bad machine code: an instruction that is no terminator follows one that is, in `t2BTI`
        5:1: error: Bad machine code: `bb.0` goes on to `bb.2`, which is not a successor
        5:1: error: Bad machine code: `bb.0` has the successor `bb.1`, but never goes there
    "#]],
    );
}

#[test]
fn a_definition_reaches_every_use() {
    let body = "bb.0:
        t2Bcc %bb.2, 0, undef $cpsr
        bb.1:
        %0:gpr = IMPLICIT_DEF
        bb.2:
        %1:gpr = PHI %0, %bb.1
        $r0 = COPY %0";
    check(
        body,
        expect![[r#"
        10:1: error: Bad machine code: no value comes from `bb.0`, in `%1:gpr = PHI %0, %bb.1`
        11:1: error: Bad machine code: `%0` is read, but not every path defines it, in `$r0 = COPY %0`
    "#]],
    );
}

/// Each of these took minutes, or gigabytes.
#[test]
fn wide_functions_take_no_quadratic_work() {
    let repeated =
        |count, part: &dyn Fn(usize) -> String| (1..=count).map(part).collect::<String>();
    let live_through = format!(
        "bb.0:\n{}{}{}",
        repeated(30_000, &|it| format!("%{it}:gpr = IMPLICIT_DEF\n")),
        repeated(30_000, &|it| format!("bb.{it}:\n")),
        repeated(30_000, &|it| format!("KILL killed %{it}\n")),
    );
    check(&live_through, expect![""]);
    let reads_after_a_join = format!(
        "bb.0:\n%0:gpr = IMPLICIT_DEF\n{}bb.30001:\n{}",
        repeated(30_000, &|it| format!("bb.{it}:\nt2Bcc %bb.30001, 0, undef $cpsr\n")),
        "KILL %0\n".repeat(30_000),
    );
    check(&reads_after_a_join, expect![""]);
}

#[test]
fn a_definition_that_dominates_is_not_enough_after_a_kill() {
    check(
        "bb.0:\n %0:gpr = IMPLICIT_DEF\nbb.1:\n KILL killed %0\nbb.2:\n KILL %0",
        expect![[r#"
        10:1: error: Bad machine code: `%0` is read, but `bb.1` kills it, in `KILL %0`
    "#]],
    );
}
