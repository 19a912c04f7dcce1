//! IR that is rich in constants, selects, compares and walks along arrays.

use super::{Grammar, Language};

pub const IR: Language = Language {
    name: "ir",
    prelude: "declare void @g(i32)\n",
    grammar: GRAMMAR,
    phis: &[
        ("{=int} = phi i32", "[ {constant}, %b{number} ]"),
        ("{=int} = phi i32", "[ {same}, %b{number} ]"),
        ("{=int} = phi i32", "[ {word}, %b{number} ]"),
        ("{=long} = phi i64", "[ {0|-1|1|4294967296|-81985529216486896}, %b{number} ]"),
        ("{=bit} = phi i1", "[ {true|true|false}, %b{number} ]"),
        ("{=pointer} = phi ptr", "[ {pointer}, %b{number} ]"),
    ],
};

const GRAMMAR: Grammar = &[
    (
        "function",
        &["define i32 @f{number}(i32 {=int}, i32 {=int}, ptr {=pointer}, i64 {=long}, i1 \
        {=bit}) {\nb0:"],
    ),
    ("block", &["b{number}:"]),
    ("end", &["}"]),
    ("return", &["ret i32 {int}"]),
    ("jump", &["br label %b{first}"]),
    (
        "branch",
        &[
            "br i1 {bit}, label %b{first}, label %b{second}",
            "{compare}\nbr i1 {c}, label %b{first}, label %b{second}",
        ],
    ),
    ("constant", &["{0|0|1|-1|2|3|7|-8|100|255|65536|-1879048192}"]),
    ("same", &["{0|0|0|0|5}"]),
    ("word", &["{int}", "{int}", "{constant}"]),
    ("test", &["{eq|ne|eq|ne|slt|sgt|sle|sge|ult|ugt|ule|uge}"]),
    ("operation", &["{add|sub|and|or|xor|shl|lshr|ashr}"]),
    (
        "compare",
        &["{=bit:c} = icmp {test} i32 {int}, {word}", "{=bit:c} = icmp {test} i64 {long}, {long}"],
    ),
    (
        "instruction",
        &[
            "{=int} = {operation} i32 {int}, {int}",
            "{=int} = {add|and|or|xor} i32 {int}, {constant}",
            "{=long} = {and|or|xor} i64 {long}, {long}",
            "{=int:x} = mul i32 {int}, {int}\n{=int} = add i32 {x}, {int}",
            "{=part:x} = trunc i32 {int} to {i8|i16:t}\n{=int} = {sext|zext} {t} {x} to i32",
            "{=part:x} = lshr i32 {int}, {3|8|20}\n{=int} = and i32 {x}, {7|255}",
            "{=long} = {sext|zext} i32 {int} to i64",
            "{=part:x} = lshr i64 {long}, {0|32}\n{=int} = trunc i64 {x} to i32",
            "{=int} = call i32 @llvm.{ctlz|cttz}.i32(i32 {int}, i1 false)",
            "{compare}\n{=int} = select i1 {c}, i32 {word}, i32 {word}",
            "{=part:x} = {operation} i32 {int}, {int}\n{compare}\n{=int} = select i1 {c}, i32 {x}, \
             i32 {int}",
            "{=int:x} = {operation} i32 {int}, {int}\n{=bit:c} = icmp {test} i32 {x}, 0\n{=int} = \
             select i1 {c}, i32 {int}, i32 {int}",
            "{=int:x} = sub i32 {int:a}, {int:b}\nstore volatile i32 {x}, ptr {pointer}\n{=bit} = \
             icmp {test} i32 {b}, {a}",
            "{=int} = load i32, ptr {pointer:p}\n{=pointer} = getelementptr i8, ptr {p}, i32 \
             {4|4|8|-4}",
            "{=part:x} = load {i8|i16:t}, ptr {pointer:p}\n{=int} = {sext|zext} {t} {x} to \
             i32\n{=pointer} = getelementptr i8, ptr {p}, i32 {2|600}",
            "{=pointer:p} = getelementptr i8, ptr {pointer}, i32 4\nstore i32 {int}, ptr {p}",
            "call void @g(i32 {int})",
        ],
    ),
];
