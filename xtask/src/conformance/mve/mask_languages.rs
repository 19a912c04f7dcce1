//! Loops with a lane mask, most of them a small step away from what the pass accepts.

use crate::conformance::generated::Grammar;

/// What the vectoriser masks, with counts of each type and shape.
#[rustfmt::skip]
pub const C_LOOPS: Grammar = &[
    ("function", &["\
int f{number}({int|int|short|char|float:element} *restrict p, {element} *restrict q, {type:count} n, {count} m, const {count} *size) {
  int sum = 0;
  {guard}
  {nest}
  {again}
  return sum;
}"]),
    ("type", &["{int|int|unsigned|unsigned|unsigned|short|unsigned short|unsigned short|unsigned char}"]),
    ("guard", &["", "", "", "if (n {<|>|==} {0|1|8|1000}) return 0;", "if (n % 2) return 0;", "n &= {63|1023|65535};"]),
    ("again", &["", "", "p += 7; {loop}"]),
    ("nest", &[
        "{loop}",
        "{loop}",
        "for (int j = 0; j < m; j++) {\n {loop} p += 99; }",
        "for (int j = 0; j < m; j++) {\n {loop} {n--|n++|n -= 2|n /= 2|n = size[j]}; p += 99; }",
        "for ({count} j = 0; j < m; j++) for ({count} i = {0|j|j + 1}; i < {n|j|n - j}; i++) {body}",
    ]),
    ("bound", &["n", "n", "n", "*size", "n {+|-} {1|3|m}", "n {/|*|>>|%} {2|3|4}", "n * m", "{101|1001}", "(n < m ? n : m)"]),
    ("loop", &[
        "for ({count} i = {0|0|0|1|m}; i {<|<|<|<=|!=} {bound}; i++) {body}",
        "for ({int|unsigned} i = 0; i < {bound}; i++) {body}",
        "for ({count} left = {bound}, i = 0; left > 0; left--, i++) {body}",
        "{\n {count} left = {bound}; while (left--) *p++ = *q++ + 1; }",
        "{\n {count} left = {bound}; do *p++ = *q++ + 1; while (--left); }",
        "for ({element} *end = p + ({bound}); p {<|!=} end; p++) *p += 1;",
    ]),
    ("body", &["p[i] = q[i] + 1;", "p[i] += q[i] * 3;", "sum += q[i];", "sum += p[i] * q[i];"]),
];

/// The pass's input as it is after `hardware-loops`.
#[rustfmt::skip]
pub const IR_LOOPS: Grammar = &[
    ("function", &["\
define void @f{number}(ptr %p, i32 {|noundef} {=i32}, i32 {=i32}, i16 %short) {
entry:
  {value}
  {value}
  %guard = icmp {ne|ne|sgt|ugt|slt|ult} i32 {i32}, {0|0|0|3|100}
  br i1 %guard, label %before, label %end
before:
  br {label %outer|label %outer|label %outer|i1 %guard, label %outer, label %end}
outer:
  {=i32:j} = phi i32 [ {0|0|4|%v1}, %before ], [ %j.next, %after ]
  {value}
  {width}
  {counts}
  %rounds = call i32 {setup} {trips})
  br label %loop
loop:
  %index = phi i32 [ {start}, %outer ], [ %index.next, %loop ]
  %left = phi i32 [ %rounds, %outer ], [ %left.next, %loop ]
  %unused = phi i32 [ 0, %outer ], [ %unused.next, %loop ]
  {inside}
  %mask = call <{lanes} x i1> @llvm.get.active.lane.mask.v{lanes}i1.i32(i32 {index}, i32 {count})
  store <{lanes} x i1> %mask, ptr %p
  {second}
  %unused.next = add i32 %unused, {1|%unused|%index}
  %index.next = add {|nuw} i32 %index, {step}
  %left.next = call i32 @llvm.loop.decrement.reg.i32(i32 %left, i32 1)
  %more = icmp ne i32 %left.next, 0
  br i1 %more, label %loop, label %after
after:
  %j.next = add {|nsw|nuw nsw} i32 {j}, {1|1|4|-1}
  %again = icmp {ne|slt} i32 %j.next, %v2
  br i1 %again, label %outer, label %end
end:
  ret void
}"]),
    ("value", &[
        "{=i32} = {add|sub|mul} {||nsw|nuw} i32 {i32}, {i32}",
        "{=i32} = add {||nsw|nuw} i32 {i32}, {1|-1|3|8}",
        "{=i32} = {shl|lshr|ashr} i32 {i32}, {1|2|4}",
        "{=i32} = and i32 {i32}, {-4|-16|255|1020}",
        "{=i32} = {zext|sext} i16 %short to i32",
        "{=i32} = load i32, ptr %p",
        "{=i32} = call i32 @llvm.{smax|umax|smin|umin}.i32(i32 {i32}, i32 {1|100|%v1})",
    ]),
    ("width", &[
        "; {4|4:lanes} {3|3:spare} {2|2:shift}",
        "; {4|4:lanes} {3|3:spare} {2|2:shift}",
        "; {8|8:lanes} {7|7:spare} {3|3:shift}",
        "; {16|16:lanes} {15|15:spare} {4|4:shift}",
        "; {2|2:lanes} {1|1:spare} {1|1:shift}",
    ]),
    ("counts", &[
        "; {i32:elements} {zero:start} {computed:trips}\n  {rounding}",
        "; {i32:elements} {zero:start} {computed:trips}\n  {rounding}",
        "; {i32:elements} {zero:start} {computed:trips}\n  {rounding}",
        "; {i32:elements} {offset:start} {computed:trips}\n  {rounding}",
        "; {i32:elements} {offset:start} {computed:trips}\n  {rounding}",
        "; {61|64|65:elements} {0|0|16:start} {4|8|16|17|%v1:trips}",
    ]),
    ("setup", &["{hardware}", "{hardware}", "{hardware}", "{hardware}", "{hardware}", "{hardware}", "@llvm.umax.i32(i32 1, i32"]),
    ("hardware", &["@llvm.start.loop.iterations.i32(i32"]),
    ("zero", &["0"]),
    ("offset", &["{16|16|32|3}", "{i32}"]),
    ("computed", &["%trips"]),
    ("rounding", &["\
%raised = add {||nsw|nuw} i32 {elements}, {raise}
  {whole}
  %span = sub i32 %whole, {start}
  %last = add {|nsw} i32 %span, -{lanes}
  %backedges = lshr i32 %last, {shift}
  %trips = add nuw nsw i32 %backedges, 1"]),
    ("raise", &["{spare}", "{spare}", "{spare}", "{spare}", "{spare}", "{spare}", "{spare}", "{lanes}"]),
    ("whole", &[
        "%whole = and i32 %raised, -{lanes}",
        "%whole = and i32 %raised, -{lanes}",
        "%whole = and i32 %raised, {2147483644|2147483640|131068|131064|508}",
        "%vectors = lshr i32 %raised, {shift}\n  %whole = shl {|nuw} i32 %vectors, {shift}",
        "%vectors = lshr i32 %raised, {shift}\n  %whole = shl {|nuw} i32 %vectors, {shift}",
        "%spare = urem i32 %raised, {lanes}\n  %whole = sub i32 %raised, %spare",
        "%hidden = bitcast i32 -{lanes} to i32\n  %whole = and i32 %raised, %hidden",
    ]),
    ("inside", &[
        "; {same:count}", "; {same:count}", "; {same:count}", "; {same:count}", "; {same:count}", "; {same:count}",
        "%half = add i32 {elements}, 5\n  {%inner|%inner:count} = sub i32 %half, {5|5|4|%left}",
        "{%inner|%inner:count} = {load i32, ptr %p|udiv i32 %v1, %v2|udiv i32 %v1, 3}",
    ]),
    ("same", &["{elements}"]),
    ("index", &["{%index|%index|%index|%index|%index|%index|%index|%index|%index|%index|%index|%v1|%left}"]),
    ("step", &["{lanes}", "{lanes}", "{lanes}", "{lanes}", "{lanes}", "{lanes}", "{lanes}", "{8|%v1}"]),
    ("second", &[
        "", "", "", "",
        "%other = call <{lanes} x i1> @llvm.get.active.lane.mask.v{lanes}i1.i32(i32 %index, i32 {count})\n  store <{lanes} x i1> %other, ptr %p",
        "%other = call <{4|32:wide} x i1> @llvm.get.active.lane.mask.v{wide}i1.i32(i32 %index, i32 {count})\n  store <{wide} x i1> %other, ptr %p",
    ]),
];
