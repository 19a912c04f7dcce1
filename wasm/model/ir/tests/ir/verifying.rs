use passlens_ir::unchecked;

use crate::{complaints, module};

fn check(body: &str, expected: &str) {
    let found = complaints(&format!("define void @f(i1 %c, <2 x i8> %v) {{\nentry:\n{body}\n}}"));
    assert!(found.contains(expected) && found.lines().count() == 1, "{body}\n{found}");
}

#[test]
fn types_are_checked() {
    check("ret i1 %c", "3:1: error: the value must have the function's result type: `ret i1 %c`");
    for (inst, rule) in [
        ("fadd i1 %c, %c", "must be floats"),
        ("zext i1 %c to <2 x i8>", "cannot convert"),
        ("bitcast <2 x i8> %v to i32", "cannot convert"),
        ("select i1 %c, i8 0, i16 0", "the type of the result"),
        ("insertelement <2 x i8> %v, i16 0, i32 0", "must fit the vector"),
        ("shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4>", "names a lane"),
        ("load i8, i1 %c", "must be a pointer"),
    ] {
        check(&format!("{inst}\nret void"), rule);
    }
}

#[test]
fn definitions_must_dominate_their_uses() {
    check(
        "%a = xor i1 %b, %c\n%b = xor i1 %c, %c\nret void",
        "3:1: error: an operand's definition does not dominate",
    );
    let diamond =
        "br i1 %c, label %side, label %join\nside:\n%x = xor i1 %c, %c\nbr label %join\njoin:\n";
    check(&format!("{diamond}%y = xor i1 %x, %c\nret void"), "does not dominate");
    check(
        &format!("{diamond}%y = phi i1 [%x, %entry], [%x, %side]\nret void"),
        "does not dominate",
    );
    check(&format!("{diamond}%y = phi i1 [%x, %side]\nret void"), "one entry for each edge");
    check("br label %entry", "nothing may branch to the entry block");
}

#[test]
fn unreachable_code_may_use_anything() {
    assert_eq!(
        complaints("define void @f() {\nret void\ndead:\n%x = add i8 %x, 1\nret void\n}"),
        ""
    );
}

const VALID: &str = include_str!("valid.ll");

#[test]
fn each_kind_of_fault_is_found() {
    assert_eq!(unchecked(&module(VALID)), None);
    for (right, wrong, rule) in [
        ("%p acquire", "%p release", "a load cannot release"),
        ("acq_rel monotonic", "acq_rel release", "fails cannot release"),
        ("store atomic i32", "store atomic i24", "a power of two of bytes"),
        ("atomicrmw fadd", "atomicrmw add", "does not take a value of this type"),
        ("alwaysinline", "alwaysinline noinline", "`noinline` and `alwaysinline` exclude"),
        ("noinline optnone", "optnone", "`optnone` needs `noinline`"),
        ("i32 zeroext)", "i32 nonnull)", "`nonnull` does not fit the type"),
        ("ptr nonnull %p", "ptr nounwind %p", "`nounwind` is no attribute of a parameter"),
        ("allocsize(0)", "allocsize(1)", "`allocsize` must name"),
        ("float @llvm.fabs.f32(float", "i32 @llvm.fabs.i32(float", "does not have these types"),
        ("(i32 %x, i1 0)", "(i32 %x, i1 %c)", "must be a constant number"),
        ("i32 3, i32 1)", "i32 4, i32 1)", "out of its range"),
        ("start.p0(ptr %slot)", "start.p0(ptr %p)", "must name an `alloca`"),
        ("musttail call", "musttail call fastcc", "the caller's convention"),
        ("ptr elementtype(i32) %q", "ptr %q", "need `elementtype`"),
        (" personality ptr @personality", "", "needs a `personality`"),
        ("br label %join", "br label %pad", "only an exception may lead to a pad"),
        ("i32 2, i32 3", "i32 3, i32 3", "the ranges must rise"),
        ("i32 1, i32 8}", "i32 1}", "a weight for each way"),
        ("!{!2, !3, i64 8}", "!{!2, !3, i64 9}", "in `!tbaa`"),
        ("common global i32 0", "common global i32 1", "must start as zero"),
        ("alias i32, ptr @shared", "alias i32, ptr @outside", "must point to a definition"),
        ("$group = comdat any", "", "comdat is never defined"),
        ("declare extern_weak", "declare internal", "cannot have this linkage"),
        ("[ptr @counter,", "[ptr @llvm.bswap.i32,", "an intrinsic has no address"),
        ("!{i32 1, !\"wchar", "!{i32 9, !\"wchar", "module flag `wchar_size`"),
    ] {
        let found = complaints(&VALID.replace(right, wrong).replace("nnan i32", "i32"));
        assert!(found.contains(rule), "{wrong}: {found}");
    }
}

#[test]
fn old_text_is_only_warned_of_todays_rules() {
    let found = complaints("define void @f(i8* byval %p) optnone {\nret void\n}");
    assert_eq!(found, "1:13: warning: `optnone` needs `noinline`: `@f`");
}
