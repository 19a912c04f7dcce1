//! The output is `opt -S`'s, or else a reason says that it need not be.

use passlens_ir::{difference_from_opt, print_as_opt};

use crate::module;

#[test]
fn the_output_is_that_of_opt() {
    for (text, expected) in [
        ("", "; ModuleID = '<stdin>'\nsource_filename = \"<stdin>\"\n"),
        (
            "target triple = \"lanai\"",
            "target datalayout = \"E-m:e-p:32:32-i64:64-a:0:32-n32-S64\"",
        ),
        ("declare void @f(ptr captures(ret: none))", "captures(none)"),
        ("declare void @f(ptr captures(address_is_null, address))", "captures(address)"),
        (
            "declare void @f() memory(read, errnomem: read, argmem: none)",
            "memory(read, argmem: none)",
        ),
        ("declare void @f(float nofpclass(pinf qnan ninf))", "nofpclass(qnan inf)"),
        ("declare void @f() vscale_range(2) uwtable(async)", "{ uwtable vscale_range(2,2) }"),
        ("declare void @f(i8 range(i8 0, 255))", "range(i8 0, -1)"),
        ("declare cc 10 void @f()", "declare ghccc void"),
        ("declare void @llvm.assume(i1)", "@llvm.assume(i1 noundef)"),
        ("@a = internal dso_local global i8 0", "@a = internal global"),
        (
            "@a = global ptr inttoptr (i64 add (i64 ptrtoint (ptr @a to i64), i64 0) to ptr)",
            "inttoptr (i64 ptrtoint",
        ),
        ("@a = global <2 x i8> bitcast (i16 -1 to <2 x i8>)", "splat (i8 -1)"),
        (
            "%a = type {}\n%b = type {}\n%c = type { %a }\n@g = external global %c",
            "\n\n%c = type { %a }\n%a = type {}\n\n",
        ),
        ("$a = comdat any\n@g = global i8 0", "\"<stdin>\"\n\n@g"),
        ("@g = global i8 0, !a !{!{}}", "!a !0\n\n!0 = !{!1}\n!1 = !{}\n"),
    ] {
        let module = module(text);
        assert_eq!(difference_from_opt(&module), None, "{text}");
        let output = print_as_opt(module, "<stdin>");
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn what_only_opt_does_is_named() {
    for (text, reason) in [
        ("declare void @llvm.x86.sse2.pause()", "`llvm.x86.sse2.pause`"),
        ("declare <4 x i1> @llvm.arm.mve.vctp64(i32)", "`llvm.arm.mve.vctp64`"),
        ("target triple = \"powerpc64\"", "data layout"),
        ("!a = !{!0}\n!0 = !DIBasicType(size: 0)", "debug information"),
        ("!llvm.module.flags = !{!0}\n!0 = !{i32 1, !\"PIC Level\", i32 2}", "`PIC Level`"),
        ("@a = global i32 trunc (i64 ptrtoint (ptr @a to i64) to i32)", "may fold"),
    ] {
        assert!(difference_from_opt(&module(text)).is_some_and(|it| it.contains(reason)), "{text}");
    }
}
