//! Random Hexagon MIR in which most values are constants, of every opcode that the pass evaluates.

use crate::conformance::generated::{Grammar, Language};

pub const SSA: Language = Language {
    name: "hexagon-ssa",
    prelude: "",
    grammar: GRAMMAR,
    phis: &[
        ("  {=word}:intregs = PHI", "{half}, %bb.{number}"),
        ("  {=word}:intregs = PHI", "{word}, %bb.{number}"),
        ("  {=pair}:doubleregs = PHI", "{pair}, %bb.{number}"),
        ("  {=bit}:predregs = PHI", "{bit}, %bb.{number}"),
    ],
};

const GRAMMAR: Grammar = &[
    (
        "function",
        &["---\nname: f{number}\ntracksRegLiveness: true\nbody: |\n bb.0:\n  liveins: \
        $r0, $p0\n  {=word}:intregs = COPY $r0\n  {=open}:predregs = COPY $p0\n  {=bit}:predregs = \
        PS_true\n  {=word}:intregs = A2_tfrsi {small}\n  {=pair}:doubleregs = CONST64 {wide}"],
    ),
    ("block", &[" bb.{number}:"]),
    ("end", &["..."]),
    ("return", &["  $r0 = COPY {word}\n  PS_jmpret $r31, implicit-def dead $pc, implicit $r0"]),
    ("jump", &["", "  J2_jump %bb.{first}, implicit-def dead $pc"]),
    (
        "branch",
        &[
            "  J2_jumpt {open}, %bb.{first}, implicit-def $pc\n  J2_jump %bb.{second}, \
             implicit-def $pc",
            "  J2_jump{t|f|tnew|fnew|tnewpt|fnewpt|tpt} {bit}, %bb.{first}, implicit-def dead \
             $pc\n  J2_jump %bb.{second}, implicit-def dead $pc",
        ],
    ),
    ("small", &["{0|0|1|-1|-1|2|3|5|-7|127|-128|128|255}"]),
    ("signed", &["{1|2|3|4|5|6|7}", "-{1|2|3|4|5|6|7}"]),
    (
        "number32",
        &["{small}", "{65535|32768|2147483647|-2147483648|2415919104|4294967295|305419896}"],
    ),
    ("wide", &["{small}", "{4294967295|4294967296|-4294967296|21474836487|-81985529216486896}"]),
    ("half", &["{word}", "{word}", "{word}", "{pair}.{isub_lo|isub_hi}"]),
    (
        "instruction",
        &[
            "  {=word}:intregs = {A2_tfrsi|CONST32} {number32}",
            "  {=word}:intregs = {word result}",
            "  {=word}:intregs = {word result}",
            "  {=word}:intregs = {word result}",
            "  {=pair}:doubleregs = {pair result}",
            "  {=bit}:predregs = {bit result}",
            "  {=bit}:predregs = {bit result}",
            "  {=last:k}:intregs = {word result}\n  {=word}:intregs = A2_{and|or} {word}, killed \
             {k}",
            "  {=last:k}:intregs = {word result}\n  {=word}:intregs = M2_maci {word}, killed {k}, \
             {word}",
            // Sixteen pairs from few constants are the quick way to a cell of properties.
            "  {=pair}:doubleregs = REG_SEQUENCE {word}, %subreg.isub_lo, {word}, %subreg.isub_hi",
            "  {=word}:intregs = A2_tfrsi {signed}",
            "  DBG_VALUE {word}, $noreg",
        ],
    ),
    (
        "word result",
        &[
            "A2_{and|or|xor|add} {half}, {half}",
            "A2_{andir|orir} {half}, {number32}",
            "S2_setbit_i {half}, {0|7|31}",
            "{A2_sxtb|A2_sxth|A2_zxtb|A2_zxth|S2_vsplatrb|COPY} {half}",
            "S2_{cl0|cl1|clb|ct0|ct1} {half}",
            "S2_{cl0|cl1|clb|ct0|ct1}p {pair}",
            "{S4_extract|S2_extractu} {half}, {0|1|8|31}, {0|4|24|31}",
            "C2_mux {bit}, {half}, {half}",
            "C2_muxir {bit}, {half}, {number32}",
            "C2_muxri {bit}, {number32}, {half}",
            "C2_muxii {bit}, {number32}, {0|-1|5}",
            "M2_maci {half}, {half}, {half}",
            "COPY {bit}",
        ],
    ),
    (
        "pair result",
        &[
            "A2_tfrpi {0|-1|5|-128}",
            "CONST64 {wide}",
            "{A2|A4}_combineii {0|-1|3}, {0|5|63}",
            "A2_combineii {number32}, {-1|-128|7}",
            "REG_SEQUENCE {half}, %subreg.isub_hi, {half}, %subreg.isub_lo",
            "A2_{and|or|xor}p {pair}, {pair}",
            "{A2_sxtw|S2_vsplatrh} {half}",
            "{S4_extractp|S2_extractup} {pair}, {0|8|33|63}, {0|16|40|63}",
        ],
    ),
    (
        "bit result",
        &[
            "C2_cmp{eq|gt|gtu} {half}, {half}",
            "C2_cmp{eq|gt|gtu}i {half}, {number32}",
            "C2_cmp{eq|gt|gtu}p {pair}, {pair}",
            "C2_cmp{eq|gt|gtu}p {pair}, {pair}",
            "C4_cmpneq {word}, {word}",
            "PS_{true|false}",
            "COPY {word}",
        ],
    ),
];
