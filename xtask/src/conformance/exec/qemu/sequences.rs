//! What no instruction does alone: branches, IT and VPT blocks, loops, and extended constants.

use super::machine::Machine;

/// A name, the numbers that `#` stands for, and a MIR body in which `;` ends a line and `AL` is a
/// condition that always holds. A branch to `%bb.2` skips an addition.
type Template = (&'static str, &'static [i64], &'static str);

const CONDITIONS: &[i64] = &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13];
const ONCE: &[i64] = &[0];
const SIZES: &[i64] = &[8, 16, 32, 64];

const ARM: &[Template] = &[("Bcc", CONDITIONS, "Bcc %bb.2, #, $cpsr"), ("B", ONCE, "B %bb.2")];

const THUMB: &[Template] = &[
    ("t2Bcc", CONDITIONS, "t2Bcc %bb.2, #, $cpsr"),
    ("tBcc", &[0, 11], "tBcc %bb.2, #, $cpsr"),
    ("t2B", ONCE, "t2B %bb.2, AL"),
    ("tCBZ", ONCE, "$r1 = t2ANDri $r1, 1, AL, $noreg;tCBZ $r1, %bb.2"),
    ("tCBNZ", ONCE, "$r1 = t2ANDri $r1, 1, AL, $noreg;tCBNZ $r1, %bb.2"),
    (
        "t2WLS and t2LEUpdate",
        ONCE,
        "$r1 = t2ANDri $r1, 3, AL, $noreg;$lr = t2WLS $r1, %bb.3;bb.1:;\
         $r0 = t2ADDrr $r0, $lr, AL, $noreg;$lr = t2LEUpdate $lr, %bb.1;bb.3:",
    ),
    (
        "t2DLS",
        ONCE,
        "$r1 = t2ANDri $r1, 3, AL, $noreg;$lr = t2DLS $r1;bb.1:;\
         $r0 = t2ADDrr $r0, $lr, AL, $noreg;$lr = t2LEUpdate $lr, %bb.1;bb.3:",
    ),
    (
        "MVE_DLSTP and MVE_LETP",
        SIZES,
        "$r1 = t2ANDri $r1, 31, AL, $noreg;$lr = MVE_DLSTP_# $r1;bb.1:;\
         $q0 = MVE_VADDi8 $q0, $q1, 0, $noreg, $noreg, $q0;$lr = MVE_LETP $lr, %bb.1;bb.3:;\
         $q2 = MVE_VADDi8 $q0, $q1, 0, $noreg, $noreg, $q2",
    ),
    (
        "MVE_WLSTP, with a VPT block",
        SIZES,
        "$r1 = t2ANDri $r1, 31, AL, $noreg;$lr = MVE_WLSTP_# $r1, %bb.3;bb.1:;\
         MVE_VPST 8, implicit $vpr;$q0 = MVE_VADDi8 $q0, $q1, 1, $vpr, $noreg, $q0;\
         $lr = MVE_LETP $lr, %bb.1;bb.3:;$q2 = MVE_VADDi8 $q0, $q1, 0, $noreg, $noreg, $q2",
    ),
];

const HEXAGON: &[Template] = &[
    ("J2_jump", ONCE, "J2_jump %bb.2, implicit-def $pc"),
    ("J2_jumpt", ONCE, "J2_jumpt $p0, %bb.2, implicit-def $pc"),
    ("J2_jumpf", ONCE, "J2_jumpf $p0, %bb.2, implicit-def $pc"),
    ("J2_jumptpt", ONCE, "J2_jumptpt $p0, %bb.2, implicit-def $pc"),
    ("J2_jumprz", ONCE, "$r1 = A2_andir $r1, 1;J2_jumprz $r1, %bb.2, implicit-def $pc"),
    ("J2_jumprnz", ONCE, "$r1 = A2_andir $r1, 1;J2_jumprnz $r1, %bb.2, implicit-def $pc"),
    ("J2_jumprgtez", ONCE, "J2_jumprgtez $r1, %bb.2, implicit-def $pc"),
    ("J2_jumprltez", ONCE, "J2_jumprltez $r1, %bb.2, implicit-def $pc"),
    ("A2_andir, extended", &[-100_000, 0x1234_5678], "$r0 = A2_andir $r1, #"),
    ("PS_loadriabs", &[0x2004_0010], "$r0 = PS_loadriabs #;PS_storerbabs #, $r1"),
    ("L4_loadri_ap", &[0x2004_0010], "$r0, $r1 = L4_loadri_ap #;$r2 = S4_storerh_ap #, $r3"),
    (
        "L4_loadrh_ur",
        &[0x2004_0010],
        "$r1 = A2_andir $r1, 7;$r0 = L4_loadrh_ur $r1, 2, #;S4_storeri_ur $r1, 3, #, $r2",
    ),
];

const WIDE_CONSTANTS: &[i64] = &[0, -1, -65_537, 0x00ff_00ff_00ff_00ff, 0x1234_5678_9abc_def0];

const AARCH64: &[Template] = &[
    ("Bcc", CONDITIONS, "Bcc #, %bb.2, implicit $nzcv"),
    ("B", ONCE, "B %bb.2"),
    ("CBZW", ONCE, "$x1 = ANDXri $x1, 0;CBZW $w1, %bb.2"),
    ("CBNZX", ONCE, "$x1 = ANDXri $x1, 0;CBNZX $x1, %bb.2"),
    ("TBZW", &[0, 31], "TBZW $w1, #, %bb.2"),
    ("TBNZX", &[32, 63], "TBNZX $x1, #, %bb.2"),
    ("LDXRW and STXRW", ONCE, "$w0 = LDXRW $x1;$w2 = STXRW $w3, $x1"),
    ("LDAXRB and STLXRB", ONCE, "$w0 = LDAXRB $x1;$w2 = STLXRB $w3, $x1"),
    ("LDXPX and STXPX", ONCE, "$x0, $x4 = LDXPX $x1;$w2 = STXPX $x3, $x5, $x1"),
    ("MRS and MSR", ONCE, "$x0 = MRS 55824, implicit-def $nzcv;MSR 55824, $x1, implicit-def $nzcv"),
    ("MOVi32imm", WIDE_CONSTANTS, "$w0 = MOVi32imm #"),
    ("MOVi64imm", WIDE_CONSTANTS, "$x0 = MOVi64imm #"),
    (
        "ADDWrr and SUBSXrr",
        ONCE,
        "$w0 = ADDWrr $w1, $w2;$x3 = SUBSXrr $x4, $x5, implicit-def $nzcv",
    ),
    (
        "EONXrr and BICSWrr",
        ONCE,
        "$x0 = EONXrr $x1, $x2;$w3 = BICSWrr $w4, $w5, implicit-def $nzcv",
    ),
    ("BSPv16i8", &[0, 1, 2, 3], "$q# = BSPv16i8 $q1, $q2, $q3"),
    ("FMOVS0", ONCE, "$s0 = FMOVS0;$d1 = FMOVD0;$h2 = FMOVH0"),
    ("AESMCrrTied", ONCE, "$q0 = AESMCrrTied $q0;$q1 = AESIMCrrTied $q1"),
];

/// Each sequence, by the name of its family.
pub fn all(machine: &Machine) -> Vec<(&'static str, String)> {
    let (templates, skipped) = match machine.target {
        passlens_targets::hexagon::TARGET => (HEXAGON, "$r0 = A2_addi $r0, 1"),
        passlens_targets::aarch64::TARGET => (AARCH64, "$x0 = ADDXri $x0, 1, 0"),
        _ if machine.is_thumb() => (THUMB, "$r0 = t2ADDri $r0, 1, AL, $noreg"),
        _ => (ARM, "$r0 = ADDri $r0, 1, AL, $noreg"),
    };
    let mut all = vec![];
    for (name, numbers, text) in templates {
        let rest =
            if text.contains("%bb.2") { format!(";bb.1:;{skipped};bb.2:") } else { "".into() };
        all.extend(numbers.iter().map(|it| (*name, text.replace('#', &it.to_string()) + &rest)));
    }
    if machine.is_thumb() {
        all.extend((1..16).flat_map(blocks));
    }
    let body = |text: String| {
        let text = text.replace("AL", "14, $noreg").replace(";bb", "\nbb").replace(';', "\n  ");
        format!("bb.0:\n  {text}\n")
    };
    all.into_iter().map(|(name, text)| (name, body(text))).collect()
}

/// An IT block and two VPT blocks with this mask.
fn blocks(mask: u32) -> [(&'static str, String); 3] {
    let length = 4 - mask.trailing_zeros();
    let places = || (0..length).map(|index| (index, mask >> (4 - index) & 1));
    let condition = mask % 14;
    let mut it = format!("t2IT {condition}, {mask}, implicit-def $itstate");
    for (index, is_else) in places() {
        it += &format!(";$r{index} = t2ADDri $r7, 1, {}, $cpsr, $noreg", condition ^ is_else);
    }
    let sums = places().map(|(index, is_else)| {
        format!(";$q{index} = MVE_VADDi16 $q6, $q7, {}, $vpr, $noreg, $q{index}", 1 + is_else)
    });
    let sums: String = sums.collect();
    let (form, test) =
        [("v4s32", "$q5, 10"), ("v16u8r", "$r0, 8"), ("v8f16", "$q5, 11")][mask as usize % 3];
    [
        ("t2IT", it),
        ("MVE_VPST", format!("MVE_VPST {mask}, implicit $vpr{sums}")),
        ("MVE_VPT", format!("MVE_VPT{form} {mask}, $q4, {test}, implicit-def $vpr{sums}")),
    ]
}
