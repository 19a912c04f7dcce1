//! Tests that were written for an older LLVM: who is blamed when they fail, and their upgrade.

use crate::passlens;

const OLD_FOLD: &str = "\
# RUN: llc -mtriple=lanai -run-pass=peephole-opt %s -o - | FileCheck %s
# CHECK: [[A:%.*]] = COPY %r6
# CHECK: SUB_F_R [[A]], %1, 0, implicit-def %sr
# CHECK-NOT: SFSUB_F_RR {{.*}} %sr
---
name: f
registers:
  - { id: 0, class: gpr }
  - { id: 1, class: gpr }
  - { id: 2, class: gpr }
  - { id: 3, class: gpr }
body: |
  bb.0:
    %0 = COPY %r6
    %1 = COPY %r7
    %2 = SUB_R %0, %1, 0
    SFSUB_F_RR %0, %1, implicit-def %sr
    %3 = SCC 7, implicit %sr
    %rv = COPY %3
    RET implicit %rca, implicit %rv, implicit %2
...
";

const OLD_LOOP: &str = "\
# RUN: llc -mtriple=thumbv8.1m.main -mattr=+mve -run-pass=arm-low-overhead-loops %s -o - | FileCheck %s
# CHECK: $lr = t2DLS killed $r1
# CHECK: $q0 = MVE_VLDRWU32 $r0, 0, 0, $noreg :: (load 16)
# CHECK: tBX_RET 14, $noreg
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $r0, $r1, $lr
    $lr = t2DoLoopStart killed $r1
  bb.1:
    liveins: $r0, $lr
    $q0 = MVE_VLDRWU32 $r0, 0, 0, $noreg :: (load 16)
    $lr = t2LoopDec $lr, 1
    t2LoopEnd $lr, %bb.1, implicit-def dead $cpsr
    tB %bb.2, 14, $noreg
  bb.2:
    liveins: $q0
    tBX_RET 14, $noreg, implicit $q0
...
";

const OLD_IR: &str = "\
; RUN: opt -S -passes=dce %s | FileCheck %s
; RUN: llc -mtriple=x86_64 %s -o - | FileCheck %s --check-prefix=ASM
; CHECK: define i32 @f(<4 x i32>* %p, i32 addrspace(1)** %q, void (i8*)* %g)
; CHECK-NEXT: ret i32 0
; ASM: jmpq *%rax i32*
define i32 @f(<4 x i32>* %p, i32 addrspace(1)** %q, void (i8*)* %g) {
  ret i32 0
}
";

fn checks(text: &str) -> Vec<&str> {
    text.lines().filter(|line| line.contains("CHECK") || line.contains("ASM:")).collect()
}

#[test]
fn an_older_llvm_is_blamed_only_for_what_it_did() {
    let blames = |source: &str| passlens("trace -", source).err.contains("older LLVM");
    assert!(!blames(&OLD_FOLD.replace("CHECK: SUB_F_R", "CHECK: SUB_FR")));
    assert!(!blames(&OLD_LOOP.replace("t2DLS killed $r1", "t2DLS killed $lr")));
    assert!(blames(&OLD_LOOP.replace("killed $r1", "killed $lr")));
}

#[test]
fn upgrading_respells_the_check_lines() {
    let upgraded = |source: &str| {
        let run = passlens("upgrade -", source);
        assert_eq!((run.code, &*run.err), (0, ""));
        assert_eq!(passlens("upgrade -", &run.out).out, run.out);
        run.out
    };
    let [fold, vector_loop] = [OLD_FOLD, OLD_LOOP].map(upgraded);
    assert_eq!(
        checks(&fold),
        [
            "# CHECK: [[A:%.*]]:{{[^ ]+}} = COPY $r6",
            "# CHECK: SUB_F_R [[A]], %1, 0, implicit-def $sr",
            "# CHECK-NOT: SFSUB_F_RR {{.*}} $sr"
        ]
    );
    assert_eq!(
        checks(&vector_loop)[1..],
        [
            "# CHECK: $q0 = MVE_VLDRWU32 $r0, 0, 0, $noreg, $noreg :: (load (s128))",
            "# CHECK: tBX_RET 14 /* CC::al */, $noreg"
        ]
    );
    for test in [OLD_FOLD, OLD_LOOP, &fold, &vector_loop] {
        let json = passlens("trace - --json", test).out;
        assert!(json.contains(r#""test":{"status":{"kind":"pass"}"#), "{test}");
    }
    let ir = upgraded(OLD_IR);
    assert_eq!(checks(&ir)[0], "; CHECK: define i32 @f(ptr %p, ptr %q, ptr %g)");
    assert_eq!(checks(&ir)[2], "; ASM: jmpq *%rax i32*");
}

#[test]
fn a_check_line_that_cannot_be_respelled_is_named() {
    let run = passlens("upgrade -", OLD_FOLD.replace("COPY %r6\n# ", "COPY {{%r[67]}}\n# "));
    assert_eq!(run.code, 1);
    assert!(run.err.starts_with("<stdin>:2:1: error: this CHECK line could not be"), "{run:?}");
    let run =
        passlens("upgrade -", OLD_IR.replace("CHECK: define i32 @f(<4 x i32>*", "CHECK: {{.+}}*"));
    assert!(run.err.starts_with("<stdin>:3:1: "), "{run:?}");
}
