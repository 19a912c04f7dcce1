use passlens_ir::{Op, TypeId, print, read, snapshot};

use crate::{complaints, module};

#[test]
fn each_dialect_prints_as_it_was_written() {
    for text in [include_str!("current.ll"), include_str!("old.ll")] {
        assert_eq!(print(&module(text)), text);
    }
}

#[test]
fn a_typed_pointer_is_just_a_pointer() {
    let module = module(include_str!("old.ll"));
    let function = &module.functions[0];
    let cast = &function[function.insts().next().unwrap()];
    assert!(matches!(cast.op, Op::Cast { .. }));
    assert_eq!([cast.ty, function.params[0].ty], [TypeId::PTR; 2]);
    assert!(!cast.ty.is_spelled_as(function.params[0].ty));
}

#[test]
fn a_snapshot_marks_the_first_line_of_each_instruction() {
    let module = module(include_str!("current.ll"));
    let function = &module.functions[0];
    let snapshot = snapshot(&module, function);
    assert_eq!(snapshot.instructions.len(), snapshot.text.lines().count());
    let marked = snapshot.text.lines().zip(&snapshot.instructions);
    for (line, id) in marked.filter_map(|(line, id)| Some((line, (*id)?))) {
        assert!(line.contains(function[id].op.keyword()), "{line}");
    }
    assert!(snapshot.instructions.into_iter().flatten().eq(function.insts()));
}

#[test]
fn an_error_costs_only_its_own_function() {
    let text = "define void @a() {\n  %x = add i32 1,\n}\ndefine void @b() {\n  call void @a()\n  ret void\n}";
    assert_eq!(complaints(text), "3:1: error: expected a value, found `}`");
    assert_eq!(read(text).0.functions.iter().map(|f| &*f.name).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn errors_say_where_and_what() {
    for (body, expected) in [
        ("ret i32 %y", "2:9: error: `%y` is never defined"),
        ("%é = add i32 1, 2", "2:1: error: expected an instruction, found `%`"),
        ("%p = add i32 1, 2", "2:1: error: `%p` is defined twice"),
        ("ret i32 %p", "2:9: error: `%p` has type `ptr`, but `i32` is needed"),
        ("ret float 0xH1", "2:11: error: this constant does not fit the type `float`"),
        ("%0 = add i32 1, 2", "2:1: error: numbers must rise: this one has to be 1 or more"),
        (
            "store i8 0, ptr %p",
            "3:1: error: expected a terminator, such as `ret` or `br`, found `}`",
        ),
        ("load i8, ptr %p, align 3", "2:24: error: an alignment is a power of two, up to 2^32"),
    ] {
        assert_eq!(complaints(&format!("define i32 @f(ptr %p) {{\n{body}\n}}")), expected);
    }
}

#[test]
fn a_node_may_refer_to_itself() {
    assert_eq!(
        print(&module("!loop = !{!5}\n!5 = distinct !{!5}")),
        "!loop = !{!0}\n\n!0 = distinct !{!0}\n"
    );
}

#[test]
fn intrinsics_are_converted_as_opt_converts_them() {
    let text = print(&module(
        "define i8 @f(ptr %p) {\n call void @llvm.memset.p0i8.i32(ptr %p, i8 0, i32 8, i32 4, i1 false)\n\
         %n = call i8 @llvm.ctlz.i8(i8 1)\n ret i8 %n\n}",
    ));
    assert!(
        text.contains("call void @llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 8, i1 false)"),
        "{text}"
    );
    assert!(text.contains("declare i8 @llvm.ctlz.i8(i8, i1 immarg)"), "{text}");
}

#[test]
fn a_sized_lifetime_marker_leaves_a_bare_declaration_as_in_opt() {
    let text = print(&module("declare void @llvm.lifetime.start.p0(i64, ptr)"));
    assert!(text.contains("declare void @llvm.lifetime.start.i64(i64)\n"), "{text}");
}

#[test]
fn bitcode_gets_a_pointer_to_llvm_dis() {
    for magic in [&b"BC\xC0\xDE5\x14"[..], b"\xDE\xC0\x17\x0B\0\0"] {
        assert!(complaints(&String::from_utf8_lossy(magic)).contains("`llvm-dis`"));
    }
}
