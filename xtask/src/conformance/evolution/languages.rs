//! Loops to try scalar evolution on.

use crate::conformance::generated::Grammar;

/// Counters of eight bits, which wrap within a short run, and arithmetic on them.
#[rustfmt::skip]
pub const COUNTERS: Grammar = &[
    ("function", &["\
define void @f{number}(i8 {=i8}, i8 {=i8}, i16 {=i16}, ptr %p) {|mustprogress} {
entry:
  {operation}
  {operation}
  %guard = icmp {order} i8 {operand:start}, {operand:bound}
  br i1 {%guard|%guard|true}, label %before, label %end
before:
  br label %loop
loop:
  {=i8:i} = phi i8 [ {start}, %before ], [ %next, %latch ]
  {=i8:j} = phi i8 [ {number8}, %before ], [ %j.next, %latch ]
  %next = add {flag} i8 {i}, {1|1|1|2|3|4|-1|-1|-2|-3|%v1}
  %j.next = add {flag} i8 {j}, {operand}
  {operation}
  {operation}
  {operation}
  {operation}
  {operation}
  {operation}
  %at = getelementptr {|inbounds} {i8|i32} , ptr %p, i16 {i16}
  store i8 0, ptr %at
  %early = icmp {order} i8 {i8}, {operand}
  br i1 {true|true|true|%early}, label %latch, label %after
latch:
  %more = icmp {order} i8 {counter}, {bound}
  br i1 %more, label %loop, label %after
after:
  {operation}
  br label %end
end:
  ret void
}"]),
    ("counter", &["{i}", "%next", "%next"]),
    ("order", &["{ne|ne|ult|ule|slt|sle|ugt|uge|sgt|sge|ult|slt|eq}"]),
    ("flag", &["{|||nuw|nsw|nuw nsw}"]),
    ("number8", &["{0|0|1|2|3|4|5|7|8|12|31|100|127|-1|-2|-4|-128}"]),
    ("operand", &["{i8}", "{i8}", "{number8}"]),
    ("operation", &[
        "{=i8} = {add|sub|mul} {flag} i8 {i8}, {operand}",
        "{=i8} = add {flag} i8 {i8}, {number8}",
        "{=i8} = shl {flag} i8 {i8}, {1|2|3|7}",
        "{=i8} = {lshr|ashr} i8 {i8}, {1|2|3}",
        "{=i8} = {udiv|urem|sdiv|srem} i8 {i8}, {2|3|4|6|8}",
        "{=i8} = {and|and|or|xor} i8 {i8}, {1|3|7|12|60|127|-1|-2|-4|-128}",
        "{=i8} = call i8 @llvm.{umax|umin|smax|smin|usub.sat|uadd.sat}.i8(i8 {i8}, i8 {operand})",
        "{=i1:c} = icmp {order} i8 {i8:a}, {operand:b}\n  {=i8} = select i1 {c}, i8 {a}, i8 {b}",
        "{=i16} = {zext|sext} i8 {i8} to i16",
        "{=i16} = {zext|sext} i8 {i8} to i16",
        "{=i16} = {add|sub|mul} {flag} i16 {i16}, {i16}",
        "{=i16} = {add|mul|udiv} i16 {i16}, {2|4|5|-1}",
        "{=i8} = trunc i16 {i16} to i8",
    ]),
];

/// Loops as people write them, with counters of each type.
#[rustfmt::skip]
pub const C_LOOPS: Grammar = &[
    ("function", &["\
struct item{number} {\n char tag; short parts[3]; int weight; };
void f{number}(int *p, short *q, struct item{number} *s, {type} n, {type} m) {
  {guard}
  {loop}
  {|||for (int k = 0; k < m; k++) p[k] += k;}
}"]),
    ("type", &["{int|int|unsigned|unsigned|long|unsigned long|short|unsigned short|unsigned char}"]),
    ("guard", &["", "", "if (n {<|>|>=|==} {0|1|8|100}) return;", "if (n % {4|8}) return;", "n &= {63|60};"]),
    ("bound", &["n", "n", "n", "n {+|-} {1|3}", "n {/|*|>>} {2|3|4}", "n + m", "{17|64|100}", "(n < m ? n : m)"]),
    ("loop", &[
        "for ({type} i = {0|0|1|m}; i {<|<|<=|!=} {bound}; i += {1|1|1|2|3|4|m}) {body}",
        "for ({type} i = 0; i < {bound}; i++) {body}",
        "for ({type} i = {bound}; i {>|>|>=} {0|1|m}; i -= {1|1|2|3}) {body}",
        "while (n--{| > 0}) *p++ += *q++;",
        "do *p++ += *q--; while (--n{| > 0});",
        "for (int *end = p + ({bound}); p {<|!=} end; p += {1|1|2}) *p += 1;",
        "for (int i = 0; i < n && i < {m|20}; i++) {body}",
        "for ({type} j = 0; j < m; j++) for ({type} i = {0|j}; i < {n|j|n - j}; i++) p[j * {n|8} + i] += q[i];",
    ]),
    ("body", &[
        "p[{index}] += q[{index}];",
        "s[i].parts[{0|2}] += s[{index}].weight;",
        "*p++ += i * {i|m|3};",
        "{\n if (q[i] == {7|m}) break; p[i] += 1; }",
        "{\n if (q[i] > 0) p[{index}] += 1; }",
    ]),
    ("index", &["i", "i", "i {+|-} {1|m}", "{2|m} * i", "n - i", "i {/|%} {2|4}"]),
];
