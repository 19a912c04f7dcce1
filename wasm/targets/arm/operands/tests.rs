use passlens_mir::read_body;

use super::explain_operand;

/// Each case is an instruction, the position of an operand, and a part of its explanation.
#[track_caller]
fn check(cases: &[(&str, usize, &str)]) {
    crate::install();
    for &(inst, index, expected) in cases {
        let (function, diagnostics) =
            read_body(&format!("bb.0:\n  {inst}\n"), Some(crate::arm::TARGET));
        assert_eq!(diagnostics, [], "{inst}");
        let hover = explain_operand(&function, function.all_insts().next().unwrap(), index);
        let hover = hover.unwrap_or("(nothing)".into());
        assert!(hover.contains(expected), "operand {index} of `{inst}`: {hover}");
    }
}

#[test]
fn conditions_and_flags() {
    let add = "$r0 = t2ADDri $r1, 3, 14, $noreg, $noreg";
    check(&[
        (add, 2, "(nothing)"),
        (add, 3, "always"),
        (add, 5, "Leaves the flags alone"),
        (add, 6, "(nothing)"),
        ("$r0, $cpsr = tMOVi8 1, 14, $noreg", 1, "Sets the flags"),
        ("tBcc %bb.0, 11, $cpsr", 1, "`lt`, less"),
        (
            "t2IT 12, 6, implicit-def $itstate",
            1,
            "`ITTE`: it covers 3 instructions, run on `gt`, `gt`, `le`",
        ),
        ("$r0 = t2CSINC $r1, $zr, 1, implicit $cpsr", 3, "otherwise the second plus one"),
    ]);
}

#[test]
fn lane_masks() {
    let add = "$q0 = MVE_VADDi32 $q1, $q2, 2, $vpr, $lr, undef $q0";
    check(&[
        ("MVE_VPST 10, implicit $vpr", 0, "`VPSTET`: it covers 3 instructions"),
        ("MVE_VPTv4u32 8, $q0, $q1, 8, implicit-def $vpr", 0, "`VPT`: it covers one instruction"),
        ("MVE_VPTv4u32 8, $q0, $q1, 8, implicit-def $vpr", 3, "`hi`, unsigned higher"),
        ("$vpr = MVE_VCTP16 $r0, 0, $noreg, $noreg", 0, "of 8 lanes"),
        (add, 3, "Else"),
        (add, 4, "The lane mask"),
        (add, 5, "counter"),
        (add, 6, "may hold anything"),
        ("$lr = t2DoLoopStartTP $r0, $r1", 2, "number of elements"),
    ]);
}

#[test]
fn encoded_immediates() {
    check(&[
        ("$r0 = t2ADDrs $r1, $r2, 19, 14, $noreg, $noreg", 3, "`$r2, lsr #2`"),
        ("$r0 = ADDrsr $r1, $r2, $r3, 1, 14, $noreg, $noreg", 4, "`$r2, asr $r3`"),
        ("$q0 = MVE_VMOVimmi32 1151, 0, $noreg, $noreg, undef $q0", 1, "32-bit lane is `0x7f0000`"),
        ("$q0 = VMVNv8i16 2688, 14, $noreg", 1, "16-bit lane is `0x7fff`"),
        ("$q0 = VMOVv2i64 7695, 14, $noreg", 1, "64-bit lane is `0xffffffff`"),
        ("$s0 = FCONSTS 112, 14, $noreg", 1, "`1.0`"),
        ("$d0 = FCONSTD 164, 14, $noreg", 1, "`-10.0`"),
        ("$r0 = t2BFC $r0, 4294963215, 14, $noreg", 2, "bits 4 to 11"),
        ("$r0 = t2UBFX $r1, 8, 3, 14, $noreg", 3, "4 bits"),
        ("$sp = tSUBspi $sp, 20, 14, $noreg", 2, "80 bytes"),
        ("$q0 = MVE_VCADDi8 $q1, $q2, 1, 0, $noreg, $noreg, undef $q0", 3, "270°"),
        ("t2DMB 11, 14, $noreg", 0, "`ish`"),
    ]);
}

#[test]
fn addresses() {
    let post = "$r0, $q0 = MVE_VLDRWU32_post $r0, 16, 0, $noreg, $noreg";
    check(&[
        (post, 0, "after its update"),
        (post, 1, "The value loaded"),
        (post, 3, "accesses `[$r0]`, and then the base becomes `$r0 + 16`"),
        ("$r0 = tLDRi $r1, 3, 14, $noreg", 2, "`[$r1 + 12]`"),
        ("t2STRs $r0, $r1, $r2, 2, 14, $noreg", 0, "The value stored"),
        ("t2STRs $r0, $r1, $r2, 2, 14, $noreg", 3, "`[$r1 + ($r2 lsl 2)]`"),
        (
            "$r0, $r1 = t2LDR_PRE $r1, -4, 14, $noreg",
            3,
            "becomes `$r1 - 4`, which is then accessed",
        ),
        ("$d0 = VLDRD $r0, 258, 14, $noreg", 2, "`[$r0 - 8]`"),
        ("$r0 = LDRH $r1, $noreg, 262, 14, $noreg", 3, "`[$r1 - 6]`"),
        ("$r0 = LDRrs $r1, $r2, 20482, 14, $noreg", 3, "`[$r1 - ($r2 lsl 2)]`"),
        ("$q0 = MVE_VLDRWU32_rq $r0, $q1, 0, $noreg, $noreg", 2, "`[$r0 + ($q1 lsl 2)]`"),
        ("$d0 = VLD1d8 $r0, 8, 14, $noreg", 2, "aligned to 8 bytes"),
        ("tPUSH 14, $noreg, $r7, $lr, implicit-def $sp, implicit $sp", 3, "registers stored"),
    ]);
}
