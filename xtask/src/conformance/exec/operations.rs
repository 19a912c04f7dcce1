//! A function for each portable operation of IR and each type, from one buffer into another.

/// The number of lanes (zero for a scalar), and the lane as an intrinsic's name spells it.
type Shape = (u32, &'static str);

const INTEGERS: &[Shape] = &[
    (0, "i8"),
    (0, "i13"),
    (0, "i32"),
    (0, "i64"),
    (0, "i128"),
    (16, "i8"),
    (5, "i16"),
    (8, "i32"),
    (4, "i1"),
];
const FLOATS: &[Shape] = &[(0, "f32"), (0, "f64"), (4, "f16"), (3, "f32"), (4, "f64")];

/// Each stores to `%q` what it makes of `%a`, `%b` and `%c`, for each word that `OP` stands for.
/// `T` is the type, `M` that in a name, `E` its lane, and `<X>` as many lanes of `X`.
type Family = (&'static str, &'static str);

const ON_INTEGERS: &[Family] = &[
    ("add,sub,mul,and,or,xor,udiv,urem", "T OP T %a, %b"),
    ("add nsw,add nuw,sub nsw,sub nuw,mul nsw,mul nuw,or disjoint", "T OP T %a, %b"),
    ("shl,lshr,ashr,shl nsw,shl nuw,lshr exact", "T and T %b, %c;T OP T %a, %0"),
    ("eq,ne,ult,uge,slt,sle,ugt,sgt,samesign ule", "<i1> icmp OP T %a, %b"),
    ("ult", "<i1> icmp OP T %a, %b;T select <i1> %0, T %c, T %a"),
    ("smin,smax,umin,umax", "T call T @llvm.OP.M(T %a, T %b)"),
    ("sshl.sat,ushl.sat", "T and T %b, %c;T call T @llvm.OP.M(T %a, T %0)"),
    ("ctpop,bitreverse", "T call T @llvm.OP.M(T %a)"),
    ("ctlz,cttz,abs", "T call T @llvm.OP.M(T %a, i1 false)"),
    ("fshl,fshr", "T call T @llvm.OP.M(T %a, T %b, T %c)"),
    (
        "sadd,uadd,ssub,usub,smul,umul",
        "_ call {T, <i1>} @llvm.OP.with.overflow.M(T %a, T %b);T extractvalue {T, <i1>} %0, 0;\
         <i1> extractvalue {T, <i1>} %0, 1;T select <i1> %2, T %c, T %1",
    ),
];

/// With one bit, nearly every signed division overflows or is by zero.
const ON_WIDER_THAN_BITS: &[Family] = &[("sdiv,srem", "T OP T %a, %b")];

const ON_NARROW_INTEGERS: &[Family] = &[
    ("sadd,uadd,ssub,usub", "T call T @llvm.OP.sat.M(T %a, T %b)"),
    ("sext,zext,zext nneg", "<i128> OP T %a to <i128>"),
    ("trunc,trunc nsw,trunc nuw", "<i128> sext T %a to <i128>;<i8> OP <i128> %0 to <i8>"),
    ("sitofp,uitofp", "<float> OP T %a to <float>"),
    ("sitofp,uitofp", "<double> OP T %a to <double>"),
];

const ON_INTEGER_VECTORS: &[Family] = &[
    ("add,mul,and,or,xor,smin,smax,umin,umax", "E call E @llvm.vector.reduce.OP.M(T %a)"),
    ("reverse", "T call T @llvm.vector.OP.M(T %a)"),
    ("shufflevector", "<3 x E> OP T %a, T %b, <3 x i32> <i32 7, i32 0, i32 3>"),
    ("and", "_ OP i32 %n, 3;E extractelement T %a, i32 %0;T insertelement T %b, E %1, i32 2"),
    ("ult,sgt", "<i1> icmp OP T %a, %b;iN bitcast <i1> %0 to iN"),
    ("get.active.lane.mask", "_ lshr i32 %n, 1;<i1> call <i1> @llvm.OP.vNi1.i32(i32 %0, i32 %n)"),
];

const ON_FLOATS: &[Family] = &[
    ("fadd,fsub,fmul,fdiv,frem,fadd fast,fmul fast,fdiv arcp", "T OP T %a, %b"),
    ("fneg", "T OP T %a"),
    ("oeq,one,olt,oge,ord,uno,ueq,ugt,ule,une", "<i1> fcmp OP T %a, %b"),
    ("fptosi,fptoui", "<i32> OP T %a to <i32>"),
    ("fptosi,fptoui", "<i8> call <i8> @llvm.OP.sat.Vi8.M(T %a)"),
    ("fabs,sqrt,floor,ceil,trunc,round,rint,roundeven", "T call T @llvm.OP.M(T %a)"),
    ("minnum,maxnum,minimum,maximum,copysign", "T call T @llvm.OP.M(T %a, T %b)"),
    ("fma,fmuladd", "T call T @llvm.OP.M(T %a, T %b, T %c)"),
    ("3,516,96,264,144,60", "<i1> call <i1> @llvm.is.fpclass.M(T %a, i32 OP)"),
];

const ON_FLOAT_VECTORS: &[Family] = &[
    ("fadd,fmul", "_ extractelement T %b, i32 0;E call E @llvm.vector.reduce.OP.M(E %0, T %a)"),
    ("fmin,fmax,fminimum,fmaximum", "E call E @llvm.vector.reduce.OP.M(T %a)"),
    ("load", "<i1> fcmp olt T %a, %b;T call T @llvm.masked.OP.M.p0(ptr align 1 %p, <i1> %0, T %c)"),
    ("store", "_ fcmp olt T %a, %b;call void @llvm.masked.OP.M.p0(T %c, ptr align 1 %q, <i1> %0)"),
    (
        "gather",
        "_ fcmp olt T %a, %b;_ select <i1> %0, <i8> splat (i8 9), <i8> splat (i8 -2);\
         _ getelementptr E, ptr %p, <i8> %1;_ fcmp ult T %a, %c;\
         T call T @llvm.masked.OP.M.vNp0(<ptr> align 1 %2, <i1> %3, T %c)",
    ),
];

const ON_SINGLES: &[Family] = &[
    ("fpext", "<double> OP T %a to <double>"),
    ("fptrunc", "<half> OP T %a to <half>"),
    ("memcpy,memmove", "call void @llvm.OP.p0.p0.i32(ptr %q, ptr %p, i32 %n, i1 false)"),
    ("memset", "call void @llvm.OP.p0.i32(ptr %q, i8 77, i32 %n, i1 false)"),
    ("xchg,add,sub,nand,max,umin", "_ atomicrmw OP ptr %q, i32 %n monotonic"),
    (
        "insertvalue",
        "_ load {i8, [2 x T], i16}, ptr %p;\
         _ OP {i8, [2 x T], i16} %0, T %c, 1, 1;store {i8, [2 x T], i16} %1, ptr %q",
    ),
];

/// One module for each type.
pub fn modules() -> Vec<(String, String)> {
    let module = |&shape @ (count, lane): &Shape| {
        let (is_float, is_vector) = (lane.starts_with('f'), count > 0);
        let groups = [
            (!is_float, ON_INTEGERS),
            (!is_float && lane != "i1", ON_WIDER_THAN_BITS),
            (!is_float && lane != "i128", ON_NARROW_INTEGERS),
            (!is_float && is_vector, ON_INTEGER_VECTORS),
            (is_float, ON_FLOATS),
            (is_float && is_vector, ON_FLOAT_VECTORS),
            (lane == "f32", ON_SINGLES),
        ];
        let families = groups.into_iter().filter(|group| group.0).flat_map(|group| group.1);
        let cases = families.flat_map(|(words, steps)| words.split(',').map(move |it| (it, steps)));
        let functions = cases.zip(0..).map(|((word, steps), number)| {
            let body = typed(&body(shape, steps), shape).replace("OP", word);
            format!(
                "define void @\"{number} {word}\"(ptr %p, ptr %q, i32 %n) {{\nentry:\n{body}}}\n"
            )
        });
        (format!("operations/{}", typed("M", shape)), functions.collect())
    };
    INTEGERS.iter().chain(FLOATS).map(module).collect()
}

/// A step starts with the type of its result, or with `_` if that is not stored.
fn body((_, lane): Shape, steps: &str) -> String {
    let mut text = String::new();
    for (name, offset) in [("a", 0), ("b", 64), ("c", 128)] {
        text += &format!("  %p{name} = getelementptr i8, ptr %p, i32 {offset}\n");
        text += &match lane {
            "i1" | "i13" => format!(
                "  %w{name} = load <i16>, ptr %p{name}, align 1\n  %{name} = trunc <i16> %w{name} to T\n"
            ),
            _ => format!("  %{name} = load T, ptr %p{name}, align 1\n"),
        };
    }
    let mut result = None;
    for (step, number) in steps.split(';').zip(0..) {
        if step.starts_with("call void") || step.starts_with("store") {
            text += &format!("  {step}\n");
            continue;
        }
        let end =
            if step.starts_with('<') { step.find('>').map(|at| at + 1) } else { step.find(' ') };
        let (ty, operation) = step.split_at(end.unwrap_or(0));
        text += &format!("  %{number} ={operation}\n");
        result = (ty != "_").then(|| format!("  store {ty} %{number}, ptr %q, align 1\n"));
    }
    text + &result.unwrap_or_default() + "  ret void\n"
}

fn typed(text: &str, (count, lane): Shape) -> String {
    let element = [("f16", "half"), ("f32", "float"), ("f64", "double")]
        .into_iter()
        .find_map(|(short, long)| (short == lane).then_some(long))
        .unwrap_or(lane);
    let mut text = text.replace('T', "<E>").replace('M', &format!("V{lane}"));
    for inner in ["E", "i1", "i8", "i16", "i32", "i128", "half", "float", "double", "ptr"] {
        let whole = if count == 0 { inner.into() } else { format!("<N x {inner}>") };
        text = text.replace(&format!("<{inner}>"), &whole);
    }
    let text = text.replace('V', if count == 0 { "" } else { "vN" });
    text.replace('N', &count.to_string()).replace('E', element)
}
