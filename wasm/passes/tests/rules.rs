//! Each rule fires on a small function, and says so.

use passlens_ir::{print, read, verify};
use passlens_isa::Subtarget;
use passlens_pass::{Context, Options, Run};
use passlens_passes::PASSES;
use passlens_targets::{Toolkit, arm::Arm};

/// Runs a pass on `body`, and checks the rules that it reports and a line of its output.
#[track_caller]
fn check(pass: &str, features: &str, body: &str, rules: &str, line: &str) {
    passlens_targets::install();
    let (mut module, errors) = read(&format!(
        "define void @f(i32 %x, i1 %c, ptr %p, <4 x i32> %v, <4 x i32> %w) {{\n{body}\nret void\n}}\n\
         declare void @use(...)\ndeclare double @sqrt(double) nounwind willreturn\n\
         declare double @pow(double, double) nounwind willreturn\n!0 = !{{}}"
    ));
    assert_eq!(errors, []);
    let subtarget = Subtarget::new("thumbv8.1m.main-none-eabi", "", features);
    let mut context = Context::new(subtarget.as_ref(), Options::default());
    let mut passes = PASSES.iter().chain(Arm.passes().iter().copied().flatten());
    let Some(Run::Ir(run)) = passes.find(|one| one.id == pass).map(|one| one.run) else {
        panic!("no {pass}")
    };
    module.edit(0, |module, function| run(module, function, &mut context)).unwrap();
    assert_eq!(verify(&module, &module.functions[0]), []);
    let reasons = context.report.unwrap().reasons;
    let found: Vec<_> =
        reasons.iter().filter_map(|reason| Some(reason.rule.split_once('.')?.1)).collect();
    assert_eq!(found.join(" "), rules, "{body}");
    assert!(print(&module).contains(line), "{}", print(&module));
}

#[test]
fn dce_removes_only_what_has_no_effect() {
    let dce = |body, rules, line| check("dce", "", body, rules, line);
    dce("%a = add i32 %x, 1\n%b = mul i32 %a, %a", "unused orphaned", "{\n  ret void");
    dce(
        "%a = call double @sqrt(double 4.0)\n%b = call double @sqrt(double -4.0)",
        "unused writes-memory",
        "%b = ",
    );
    dce(
        "%a = call double @pow(double 0x7FF0000000000000, double 1.0)\n%b = call double @pow(double 0.0, double -1.0)",
        "unused writes-memory",
        "%b = ",
    );
    dce("%a = load atomic i32, ptr %p acquire, align 4", "ordered-load", "%a = ");
    dce("%a = call i32 %p()", "may-not-return", "%a = ");
    dce("%a = call i32 %p() willreturn memory(read)", "may-unwind", "%a = ");
    dce(
        "%a = alloca i8\ncall void @llvm.lifetime.start.p0(ptr %a)",
        "unused orphaned",
        "{\n  ret void",
    );
    dce(
        "br label %l\nl:\n%i = phi i8 [0, %0], [%n, %l]\n%n = add i8 %i, 1\nbr i1 %c, label %l, label %e\ne:",
        "cycle",
        "%n = ",
    );
}

#[test]
fn a_debug_record_outlives_its_value() {
    let record = "\n#dbg_value(i32 %a, !0, !DIExpression(), !0)";
    let formula = "(i32 %x, !0, !DIExpression(DW_OP_plus_uconst, 3, DW_OP_stack_value), !0)";
    check("dce", "", &format!("%a = add i32 %x, 3{record}"), "unused", formula);
    check("dce", "", &format!("%a = load i32, ptr %p{record}"), "unused", "#dbg_value(i32 poison,");
}

#[test]
fn simplify_collapses_chains() {
    let simplify = |body: &str, rules, line| {
        check("lens-simplify", "", &format!("{body}\ncall void (...) @use(i32 %r)"), rules, line)
    };
    simplify("%r = sdiv i32 -7, 2", "constant", "@use(i32 -3)");
    simplify("%r = sdiv i32 7, 0", "", "%r = sdiv");
    simplify("%a = add i32 %x, 5\n%r = sub i32 %a, 5", "identity bypassed", "@use(i32 %x)");
    simplify("%r = select i1 %c, i32 %x, i32 %x", "no-choice", "@use(i32 %x)");
    simplify(
        "%a = zext i1 %c to i8\n%r = sext i8 %a to i32",
        "cast-chain bypassed",
        "%r = zext i1 %c to i32",
    );
    simplify("%a = sext i1 %c to i8\n%r = zext i8 %a to i32", "", "%r = zext i8");
    simplify(
        "%a = insertelement <4 x i32> %v, i32 %x, i32 1\n%r = extractelement <4 x i32> %a, i32 2",
        "extract-chain bypassed",
        "<4 x i32> %v, i32 2",
    );
    simplify(
        "%a = add i32 %x, 1\n%b = add i32 1, %x\n%r = mul i32 %a, %b",
        "common",
        "mul i32 %a, %a",
    );
    simplify("%a = add nsw i32 %x, 1\n%r = add i32 %x, 1", "", "@use(i32 %r)");
    simplify(
        "%a = load i32, ptr %p\nstore i32 0, ptr %p\n%r = load i32, ptr %p",
        "memory-may-change",
        "@use(i32 %r)",
    );
    simplify(
        "br i1 %c, label %s, label %j\ns:\n%a = add i32 %x, 1\nbr label %j\nj:\n%r = add i32 %x, 1",
        "not-dominated",
        "@use(i32 %r)",
    );
}

#[test]
fn an_undef_lane_never_becomes_poison() {
    let body = "%a = shufflevector <4 x i32> %v, <4 x i32> undef, <2 x i32> <i32 1, i32 4>\n\
        %b = shufflevector <2 x i32> %a, <2 x i32> poison, <2 x i32> <i32 1, i32 0>\ncall void (...) @use(<2 x i32> %b)";
    check(
        "lens-simplify",
        "",
        body,
        "shuffle-chain bypassed",
        "%v, <4 x i32> undef, <2 x i32> <i32 4, i32 1>",
    );
}

#[test]
fn interleaved_access_names_the_condition_that_fails() {
    let load = |features, align: u32, more: &str, rules, line| {
        let body = format!(
            "%all = load <8 x i32>, ptr %p, align {align}\n\
             %odd = shufflevector <8 x i32> %all, <8 x i32> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>\n{more}"
        );
        check("interleaved-access", features, &body, rules, line);
    };
    load("+mve", 4, "", "load", "@llvm.arm.mve.vld2q.v4i32.p0(ptr %p)");
    load("+mve", 2, "", "alignment", "%all = load");
    load("", 4, "", "no-vector-unit", "%all = load");
    load(
        "+mve",
        4,
        "%e = extractelement <8 x i32> %all, i32 5",
        "redirect-extract load",
        "<4 x i32> %1, i64 2",
    );
    load("+mve", 4, "%e = extractelement <8 x i32> %all, i32 4", "extract", "%all = load");
    load("+mve", 4, "store <8 x i32> %all, ptr %p", "other-user", "%all = load");
    let low = "%low = shufflevector <8 x i32> %all, <8 x i32> poison, <2 x i32> <i32 0, i32 1>";
    load("+mve", 4, low, "mixed-shuffles", "%all = load");
}
