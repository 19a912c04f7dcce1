use expect_test::{Expect, expect};

use super::{THUMB, document, lines, options};
use passlens_mir::upgrade;

fn check(text: &str, expected: Expect) {
    let (new, diagnostics) = upgrade(text, &options(THUMB));
    expected.assert_eq(&format!("{new}{}", lines(&diagnostics)));
    assert_eq!(upgrade(&new, &options(THUMB)).0, new);
}

#[test]
fn the_oldest_dialect_keeps_its_comments_and_numbers() {
    let text = "# RUN: llc %s
--- |
  define void @f(i32* %p) {
  entry:
    ret void ; done
  }
...
---
name: f
alignment: 1
isSSA: true # still
hasInlineAsm: false
registers:
  - { id: 7, class: gpr }
liveins:
  - { reg: '%r0', virtual-reg: '%7' }
stack:
  - { id: 3, size: 4, di-variable: '' }
body: |
  bb.4.entry (align 2):
    successors: %bb.4.entry(0x80000000 / 0x80000000 = 100.00%)
    liveins: %r0
    ; CHECK: %r0
    %7 = t2LDRi12 %stack.3, 0, 14, _ :: (load 4 from %ir.p) ; reload
    CFI_INSTRUCTION .cfi_offset %lr, -4
    tBL 14, _, $memcpy, csr_aapcs
...
";
    check(
        text,
        expect![[r#"
        # RUN: llc %s
        --- |
          define void @f(ptr %p) {
          entry:
            ret void ; done
          }
        ...
        ---
        name: f
        alignment: 2
        # still
        registers:
          - { id: 7, class: gpr }
        liveins:
          - { reg: '$r0', virtual-reg: '%7' }
        stack:
          - { id: 3, size: 4, debug-info-variable: '' }
        body: |
          bb.4.entry (align 4):
            successors: %bb.4(0x80000000)
            liveins: $r0
            ; CHECK: %r0
            %7:gpr = t2LDRi12 %stack.3, 0, 14 /* CC::al */, $noreg :: (load (s32) from %ir.p) ; reload
            CFI_INSTRUCTION offset $lr, -4
            tBL 14 /* CC::al */, $noreg, &memcpy, csr_aapcs
        ...
    "#]],
    );
}

#[test]
fn a_recent_file_changes_only_where_it_has_to() {
    let body = "bb.0:\n $s0 = VADDS $s1, $s2, 14, $noreg\n tBX_RET 14, $noreg";
    let text = document(body).replace("body:", "frameInfo:\n  savePoint: '%bb.0'\nbody:");
    check(
        &text,
        expect![[r#"
        ---
        name: f
        tracksRegLiveness: true
        frameInfo:
          savePoint: [ { point: '%bb.0' } ]
        body: |
          bb.0:
          $s0 = VADDS $s1, $s2, 14 /* CC::al */, $noreg, implicit $fpscr_rm
          tBX_RET 14, $noreg
        ...
    "#]],
    );
}

#[test]
fn what_has_no_successor_is_named() {
    check(
        &document("bb.0:\n $r0 = t2ABS $r0, implicit-def $cpsr"),
        expect![[r#"
        ---
        name: f
        tracksRegLiveness: true
        body: |
          bb.0:
          $r0 = t2ABS $r0, implicit-def $cpsr
        ...
        6:3: error: `t2ABS` cannot be upgraded; rewrite it by hand
        6:9: warning: LLVM 22 dropped `t2ABS`, and has nothing in its place
    "#]],
    );
}
