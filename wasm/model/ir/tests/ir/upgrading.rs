use passlens_ir::upgrade;

pub const OLD: &str = r#"; RUN: llc < %s | FileCheck %s
@llvm.global_ctors = appending global [1 x { i32, void ()* }] [{ i32, void ()* } { i32 1, void ()* @start }]
declare void @start() readnone ; stays
define <4 x i16> @f(i32* sret, <4 x i32>) {
  %3 = call <4 x i16> @llvm.arm.neon.vshiftn.v4i16(<4 x i32> %1, ; by three
      <4 x i32> <i32 -3, i32 -3, i32 -3, i32 -3>)
  br label %4
; <label>:4
  %5 = call i32 @llvm.arm.ldrex.p0i32(i32* %0)
  call void asm "", "=*m,r"(i32* %0, i32 %5)
  store i32 mul (i32 ptrtoint (void ()* @start to i32), i32 zext (i8 2 to i32)), i32* %0, align 0
  call void bitcast (void ()* @start to void (i8)*)(i8 1) ; CHECK: i8*
  ret <4 x i16> %3
}
declare <4 x i16> @llvm.arm.neon.vshiftn.v4i16(<4 x i32>, <4 x i32>)
declare i32 @llvm.arm.ldrex.p0i32(i32*)
"#;

const NEW: &str = r#"; RUN: llc < %s | FileCheck %s
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
declare void @start() memory(none) ; stays
define <4 x i16> @f(ptr sret(i32) %0, <4 x i32> %1) {
  %lshr = lshr <4 x i32> %1, splat (i32 3)
  ; by three
  %3 = trunc <4 x i32> %lshr to <4 x i16>
  br label %4
; <label>:4
4:
  %5 = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i32) %0)
  call void asm "", "=*m,r"(ptr elementtype(i32) %0, i32 %5)
  %mul = mul i32 ptrtoint (ptr @start to i32), 2
  store i32 %mul, ptr %0
  call void @start(i8 1) ; CHECK: i8*
  ret <4 x i16> %3
}
declare i32 @llvm.arm.ldrex.p0(ptr)
"#;

#[test]
fn only_old_spellings_change() {
    assert_eq!(upgrade(OLD), (NEW.to_owned(), vec![]));
    assert_eq!(upgrade(&OLD.replace('\n', "\r\n")).0, NEW.replace('\n', "\r\n"));
}

#[test]
fn current_text_stays_as_it_is() {
    for text in [NEW, include_str!("current.ll")] {
        assert_eq!(upgrade(text), (text.to_owned(), vec![]));
    }
}

#[test]
fn debug_calls_become_records() {
    let (text, _) = upgrade(
        "define void @f(i8 %x) {\n  call void @llvm.dbg.value(metadata i8 %x, i64 0, metadata !0, metadata !1), !dbg !0\n  ret void\n}\n\
         declare void @llvm.dbg.value(metadata, i64, metadata, metadata)\n\
         !0 = !DISubprogram(variables: null)\n!1 = !DIExpression(DW_OP_plus, 4)\n",
    );
    let expected = "define void @f(i8 %x) {\n  #dbg_value(i8 %x, !0, !1, !0)\n  ret void\n}\n\
        !0 = !DISubprogram(retainedNodes: null)\n!1 = !DIExpression(DW_OP_plus_uconst, 4)\n";
    assert_eq!(text, expected);
}

#[test]
fn what_cannot_be_upgraded_is_named_with_its_line() {
    let text = "@a = external global i8\n@b = global i32 shl (i32 ptrtoint (i8* @a to i32), i32 1)\n\
        define void @f() {\n  call void @llvm.arm.gone()\n  ret void\n}\ndeclare void @llvm.arm.gone()\n";
    let found: Vec<_> = upgrade(text).1.iter().map(ToString::to_string).collect();
    assert!(found[0].starts_with("2:1: error: LLVM 22 has no `shl` of constants"), "{found:?}");
    assert!(found[1].starts_with("4:3: warning: `llvm.arm.gone` is no intrinsic"), "{found:?}");
}

#[test]
fn text_that_cannot_be_read_comes_back_whole() {
    let text = "define void @f(i8* %p) {\n  oops\n}";
    let (same, errors) = upgrade(text);
    assert_eq!((&*same, errors.len()), (text, 1));
}
