use expect_test::{Expect, expect};
use passlens_isa::Subtarget;

use super::{THUMB, document, lines, options};
use passlens_mir::{PrintOptions, print, read, upgrade, verify};

const SAMPLE: &str = "--- |
  @g = global i32 0
  define void @f(ptr %p) {
  entry:
    ret void
  }
...
---
name: f
alignment: 2
tracksRegLiveness: true
registers:
  - { id: 0, class: gpr, preferred-register: '$r0' }
frameInfo:
  savePoint: '%bb.0'
stack:
  - { id: 0, size: 4, callee-saved-register: '$lr' }
constants:
  - id: 0
    value: 'float 1.0'
jumpTable:
  kind: inline
  entries:
    - id: 0
      blocks: [ '%bb.1' ]
callSites:
  - { bb: 1, offset: 0, fwdArgRegs:
      - { arg: 0, reg: '$r0' } }
body: |
  bb.0.entry (align 4):
    successors: %bb.1(0x40000000)
    liveins: $r0, $q0:0x3
    %0 = t2LDRi12 %stack.0, 0, 14 /* CC::al */, $noreg :: (volatile load 4 from %ir.p + 4, align 2)
    %1:_(<2 x s32>) = G_SHUFFLE_VECTOR %1, %1, shufflemask(0, undef)
    $q0 = MVE_VORR $q0, $q0, 0, $noreg, undef $q0
    INLINEASM &\"nop é\", 1, 327690 /* regdef:GPR */, def $r1, 2147483657, $r1(tied-def 3)
    CFI_INSTRUCTION offset $lr, -4
    BUNDLE implicit-def $r0 {
      $r0 = t2MOVi16 target-flags(arm-lo16) @g + 4, 14, $noreg
    }
  bb.1:
    tBL 14, $noreg, @f, csr_aapcs, debug-location !DILocation(line: 1, scope: !{})
    tBX_RET 14, $noreg
...
";

/// The functions that are still there, and the messages.
fn check(text: &str, expected: Expect) {
    let (file, diagnostics) = read(text, &options(THUMB));
    let names: Vec<_> = file.functions.iter().map(|function| &function.name).collect();
    expected.assert_eq(&format!("{names:?}\n{}", lines(&diagnostics)));
}

#[test]
fn a_broken_function_leaves_the_others() {
    let broken =
        document("bb.0:\n $r0 = t2FOO $r1\n tB %bb.7, 14, $noreg\n $r0 = tMOVr $r99\n tMOVr");
    check(
        &format!("{broken}---\nname: g\n...\n"),
        expect![[r#"
        ["g"]
        6:9: error: unknown opcode 't2FOO' for ARM
        7:6: error: this function has no block bb.7
        8:15: error: unknown register 'r99' for ARM
        9:3: error: `tMOVr` takes 4 operands, and has 0
    "#]],
    );
}

#[test]
fn stray_text_is_located() {
    check(
        &format!("{}see the bug report\n", document("bb.0:")),
        expect![[r#"
            ["f"]
            7:1: error: expected a machine function, which starts with `name:`
            7:19: warning: the last function has no `...` after it; is the text cut off?
        "#]],
    );
    check(
        "name: f\nalignment: 4\nwhat is this\n",
        expect![[r#"
        []
        3:1: error: this text is neither a comment nor a `key: value` of a machine function
    "#]],
    );
    check(
        "name: f\ntrackRegLiveness: true\n",
        expect![[r#"
        []
        2:1: error: unknown key 'trackRegLiveness'; did you mean 'tracksRegLiveness'?
    "#]],
    );
}

#[test]
fn truncation_is_noticed() {
    let upto = |end: &str| &SAMPLE[..SAMPLE.find(end).unwrap()];
    check(
        upto("size: 4"),
        expect![[r#"
        []
        17:5: error: this bracket has no closing `}`
    "#]],
    );
    check(
        upto("from %ir.p"),
        expect![[r#"
            []
            25:18: error: this function has no block bb.1
            33:75: warning: the last function has no `...` after it; is the text cut off?
        "#]],
    );
    check(
        upto("    CFI"),
        expect![[r#"
            []
            25:18: error: this function has no block bb.1
            36:89: warning: the last function has no `...` after it; is the text cut off?
        "#]],
    );
}

#[test]
fn names_that_the_module_lacks_are_errors_that_hide_nothing() {
    let text = SAMPLE.replace("@g + 4", "@h").replace("%ir.p", "%ir.q").replace("0.entry", "0.top");
    check(
        &text,
        expect![[r#"
        ["f"]
        30:3: error: the IR module has no block 'top' in this function
        33:85: error: the IR module has no value '%q' in this function
        39:45: error: the IR module has no global '@h'
    "#]],
    );
}

#[test]
fn nesting_is_limited() {
    check(
        &format!("name: f\nstack: {}", "[".repeat(100_000)),
        expect![[r#"
        []
        2:39: error: YAML may nest 32 levels deep
    "#]],
    );
}

#[test]
fn no_damage_panics() {
    assert_eq!(read(SAMPLE, &options(THUMB)).1, []);
    let subtarget = Subtarget::new(THUMB, "", "+mve").unwrap();
    let pieces =
        ["", "\n", "é", "{", "}", "(", ")", "'", "\"", "%", "$", ":", "-", "99999999999", "|"];
    let rng = &mut fastrand::Rng::with_seed(1);
    for round in 0..800 {
        let mut text = SAMPLE.to_owned();
        let start = text.floor_char_boundary(rng.usize(..text.len()));
        let length = if round % 10 == 0 { text.len() } else { rng.usize(..12) };
        let end = text.floor_char_boundary(start + length);
        text.replace_range(start..end, pieces[rng.usize(..pieces.len())]);
        let options = options(if round % 4 == 0 { "x86_64" } else { THUMB });
        let (file, diagnostics) = read(&text, &options);
        assert!(diagnostics.iter().all(|diagnostic| diagnostic.location.is_some()), "{text}");
        file.functions.iter().for_each(|function| drop(verify(function, &subtarget)));
        print(&file, &PrintOptions::default());
        upgrade(&text, &options);
    }
}
