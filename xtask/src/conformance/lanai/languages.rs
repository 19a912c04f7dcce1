//! Random Lanai MIR, with the corners that instruction selection does not produce.

use crate::conformance::generated::{Grammar, Language};

/// For `peephole-opt`.
pub const SSA: Language = Language {
    name: "lanai-ssa",
    prelude: "",
    grammar: SSA_GRAMMAR,
    phis: &[
        ("  {=word}:gpr = PHI", "{word}, %bb.{number}"),
        ("  {=wide}:gpr_with_sub_32 = PHI", "{wide}, %bb.{number}"),
    ],
};

const SSA_GRAMMAR: Grammar = &[
    (
        "function",
        &["---\nname: f{number}\ntracksRegLiveness: true\nbody: |\n bb.0:\n  liveins: \
        $r6, $r7\n  {=word}:gpr = COPY $r6\n  {=word}:gpr = COPY $r7\n  {=wide}:gpr_with_sub_32 = \
        COPY $fp"],
    ),
    ("block", &[" bb.{number}:", " bb.{number}:", " bb.{number}:\n  liveins: $sr"]),
    ("end", &["..."]),
    ("return", &["  $rv = COPY {word}\n  RET implicit $rca, implicit $rv"]),
    ("jump", &["{compare}\n  BT %bb.{first}"]),
    ("branch", &["{compare}\n  BRCC %bb.{first}, {condition}, implicit $sr\n  BT %bb.{second}"]),
    ("condition", &["{6|7|10|11}", "{0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15}"]),
    ("source", &["{word}", "{word}", "{word}", "{word}", "{word}", "{word}", "$r0"]),
    (
        "alu",
        &[
            "{ADD|SUB|AND|OR|XOR|SHL|SRL|SRA}_R {word}, {source}, 0",
            "{nsw |}{ADD|SUB}_R {word}, {word}, 0",
            "{ADD|SUB|AND|OR|XOR}_I_{LO|HI} {word}, {0|1|2}",
            "{SL_I|SA_I} {word}, {2|-2}",
            "ADD_F_R {word}, {word}, 0, implicit-def {dead |}$sr",
            "POPC {word}",
        ],
    ),
    (
        "between",
        &[
            "",
            "",
            "",
            "  SW_RI {word}, {word}, 0, 0\n",
            "  {=word}:gpr = {alu}\n",
            "  DBG_VALUE {word}, $noreg\n",
            "{call}\n",
        ],
    ),
    ("call", &["  CALLR {word}, csr, implicit-def dead $rca, implicit $sp, implicit-def $sp"]),
    (
        "compare",
        &[
            "  SFSUB_F_RR {source}, {source}, implicit-def $sr",
            "  SFSUB_F_RI_{LO|HI} {word}, {0|0|1}, implicit-def $sr",
            "  {=word:x}:gpr = {alu}\n{between}  SFSUB_F_RI_{LO|LO|HI} {x}, 0, implicit-def $sr",
            "  {=last:x}:gpr = {alu}\n  SFSUB_F_RI_LO killed {x}, 0, implicit-def $sr",
            "  {=word}:gpr = SUB_R {word:a}, {word:b}, 0\n{between}  SFSUB_F_RR {a}, {b}, \
             implicit-def $sr",
            "  {=word}:gpr = SUB_R {word:a}, {word:b}, 0\n{between}  SFSUB_F_RR {b}, {a}, \
             implicit-def $sr",
            "  {=word}:gpr = SUB_I_{LO|HI:h} {word:a}, {0|1:n}\n{between}  SFSUB_F_RI_{h} {a}, \
             {n}, implicit-def $sr",
        ],
    ),
    (
        "instruction",
        &[
            "  {=word}:gpr = {alu}",
            "{compare}\n  {=word}:gpr = SCC {condition}, implicit $sr",
            "{compare}\n  {=word}:gpr = {ADDC|SUBB}_R {word}, {word}, 0, implicit $sr",
            "{compare}\n  {=word}:gpr = SELECT {word}, {word}, {condition}, implicit $sr",
            "  {=last:t}:gpr = {alu}\n  {=last:f}:{gpr|gpr_with_sub_32} = {alu}\n{compare}\n  \
             {=word}:gpr = SELECT killed {t}, killed {f}, {condition}, implicit $sr",
            "  {=last:k}:gpr = {alu}\n  {=last:t}:gpr = XOR_R killed {k}, {word}, 0\n{compare}\n  \
             {=word}:gpr = SELECT {word}, {t}, {condition}, implicit $sr",
            "{copy}",
            "{copy}",
            "{copy}",
        ],
    ),
    ("narrow", &["{word}", "{word}", "{wide}.sub_32"]),
    (
        "copy",
        &[
            "  {=word}:{gpr|gpr|gpr_with_sub_32} = COPY {narrow}",
            "  {=word}:gpr = COPY {word:a}\n  {=last:k}:gpr = COPY {a}\n  {=word}:gpr = POPC \
             killed {k}",
            "  {=last:k}:gpr = {alu}\n  {=last:l}:gpr = COPY killed {k}\n  {=word}:gpr = COPY \
             killed {l}",
            "  {=word}:gpr = COPY {$r0|$r0|$r1|$sp|$fp|$pc}",
            "  {=word:k}:gpr = COPY {$sp|$fp|$r10:r}\n{between}  {r} = COPY {k}",
            "  {$sp|$r4|$fp} = COPY {word}",
            "  {=wide}:gpr_with_sub_32 = COPY {wide}",
            "  {=wide}:gpr_with_sub_32 = REG_SEQUENCE {narrow}, %subreg.sub_32",
            "  {=wide}:gpr_with_sub_32 = INSERT_SUBREG {wide}, {narrow}, %subreg.sub_32",
            "  {=wide}:gpr_with_sub_32 = SUBREG_TO_REG 0, {word}, %subreg.sub_32",
            // llc can crash if what this is turned into is a copy of a copy.
            "  {=last:k}:gpr = {alu}\n  {=wide:l}:gpr_with_sub_32 = REG_SEQUENCE {k}, \
             %subreg.sub_32\n  {=word}:gpr = EXTRACT_SUBREG {l}, %subreg.sub_32",
        ],
    ),
];

/// For `lanai-mem-alu-combiner`.
pub const ALLOCATED: Language =
    Language { name: "lanai-allocated", prelude: "", grammar: ALLOCATED_GRAMMAR, phis: &[] };

const ALLOCATED_GRAMMAR: Grammar = &[
    ("function", &["---\nname: f{number}\nbody: |\n bb.0:"]),
    ("block", &[" bb.{number}:"]),
    ("end", &["..."]),
    ("return", &["  RET implicit $rca"]),
    ("jump", &["  BT %bb.{first}"]),
    ("branch", &["  BRCC %bb.{first}, 6, implicit $sr\n  BT %bb.{second}"]),
    ("register", &["{$r6|$r6|$r7|$r9|$r12}"]),
    ("offset", &["{0|0|0|4|-4}"]),
    ("code", &["{0|0|0|0|0|2|64|128}"]),
    (
        "load",
        &[
            "",
            " :: (load (s32))",
            " :: (load (s32))",
            " :: (load (s32))",
            " :: ({volatile load|load unordered} (s32))",
        ],
    ),
    (
        "instruction",
        &[
            "  {register:r} = ADD_I_LO {killed |}{r}, {4|4|0|511|512|32767|32768}",
            "  {register:r} = ADD_I_LO {r}, 4",
            "  {register:r} = {SUB_I_LO|OR_I_LO|ADD_I_HI} {r}, 4",
            "  {register:r} = ADD_R {r}, {register}, 0",
            "  {renamable |}{register} = {LDW|LDHs|LDHz|LDBs|LDBz}_RI {register}, {offset}, \
             {code}{load}",
            "  {register} = {LDW|LDWz|LDHs|LDBz}_RR {register}, {$r0|$r0|$r7}, {code}{load}",
            "  {SW|STH|STB}_RI {killed |}{register}, {register}, {offset}, {code} :: (store (s32))",
            "  {SW|STB}_RR {register}, {register}, {$r0|$r7}, 0 :: (store (s32))",
            "  DBG_VALUE {register}, $noreg",
            "  $r13 = {POPC $r13|POPC $r0|SLI 1}",
        ],
    ),
];
