//! What LLVM 22 does not have is kept, and a typo of what it does have is an error.

use passlens_ir::{Constant, Op, difference_from_opt, print, read, unchecked, upgrade};

use crate::complaints;

fn in_function(line: &str) -> String {
    format!("define void @f(ptr %p, i32 %x) {{\n  {line}\n  ret void\n}}\n")
}

#[track_caller]
fn is_kept(text: &str, line: &str, name: &str) {
    let said = complaints(text);
    assert!(said.contains(&format!("warning: LLVM 22 does not have {name}")), "{text}\n{said}");
    assert!(!said.contains("error"), "{text}\n{said}");
    let module = read(text).0;
    assert!(print(&module).contains(line), "{}", print(&module));
    assert!(difference_from_opt(&module).unwrap().contains("would refuse"));
    assert!(unchecked(&module).is_some());
    assert_eq!(upgrade(text).0, text);
}

#[test]
fn instructions_keep_what_is_unknown() {
    for (line, name) in [
        ("%a = add nuw shiny i32 %x, 1", "the flag `shiny`"),
        ("%a = uitofp nsz i32 %x to float", "the flag `nsz`"),
        ("%a = icmp shiny eq i32 %x, 1", "the flag `shiny`"),
        ("%a = load atomic shiny i32, ptr %p acquire, align 4", "the flag `shiny`"),
        ("%a = atomicrmw elementwise add ptr %p, <2 x i8> zeroinitializer monotonic", "the flag"),
        ("%a = atomicrmw fminimumnum ptr %p, float 0x7FF0000000000000 monotonic", "the operation"),
        ("store ptr getelementptr shiny (i8, ptr @f, i32 1), ptr %p", "the flag `shiny`"),
        ("%a = call shiny fastcc float %p()", "the flag `shiny`"),
        ("%a = call shinycc i32 %p()", "the calling convention `shinycc`"),
        ("%a = call noundef shiny(1, 2) i32 %p()", "the attribute `shiny(1, 2)`"),
        ("call void %p(ptr shiny null, ptr dead_on_return(8) %p)", "the attribute `shiny`"),
        ("%a = bitcast b32 7 to <4 x b8>", "the type `b32`"),
        ("store float -inf, ptr %p", "the `float` literal `-inf`"),
        ("store fp128 1.5, ptr %p", "the `fp128` literal `1.5`"),
    ] {
        is_kept(&in_function(line), line, name);
    }
    is_kept(&in_function("call void %p() shiny"), "#0 = { shiny }", "the attribute `shiny`");
}

#[test]
fn headers_and_nodes_keep_what_is_unknown() {
    for (line, name) in [
        ("declare void @f(ptr noundef dead_on_return(8))", "the attribute `dead_on_return(8)`"),
        ("declare void @f(ptr captures(shine))", "the attribute `captures(shine)`"),
        ("declare shiny { i8 } @f()", "the attribute `shiny`"),
        ("declare shiny hidden void @f()", "the qualifier `shiny`"),
        ("declare void @f() align 4 prefalign(16)", "the property `prefalign(16)`"),
        ("@g = shiny global i8 0, align 1, glossy \"a\"", "the qualifier `shiny`"),
        ("!a = !{!0}\n\n!0 = !DIShiny(gloss: 1)", "the kind of node `!DIShiny`"),
        ("!a = !{!0}\n\n!0 = !DIBasicType(gloss: 1)", "the `DIBasicType` field `gloss`"),
    ] {
        is_kept(line, line, name);
    }
    let mode = "denormal_fpenv(ieee|dynamic, float: positivezero)";
    let group = format!("attributes #0 = {{ nounwind {mode} }}");
    for text in
        [format!("declare void @f() {mode} nounwind"), format!("declare void @f() #0\n{group}")]
    {
        is_kept(&text, &group, "the attribute `denormal_fpenv(");
    }
}

#[test]
fn newer_floats_have_their_values() {
    for (literal, bits) in [
        ("float +inf", 0x7f80_0000),
        ("float -qnan", 0xffc0_0000),
        ("float +nan(0x1)", 0x7fc0_0001),
        ("half +snan(0x1)", 0x7c01),
        ("float f0x3F800001", 0x3f80_0001),
        ("float 1.000000e-01", 0.1f32.to_bits().into()),
        ("double -0x1.8p-1", (-0.75f64).to_bits().into()),
        ("double 0x1.p-1074", 1),
    ] {
        let module = read(&in_function(&format!("store {literal}, ptr %p"))).0;
        let function = &module.functions[0];
        let Op::Store { value, .. } = function[function.insts().next().unwrap()].op else {
            panic!()
        };
        assert_eq!(module.as_constant(value), Some(&Constant::Float(bits)), "{literal}");
    }
}

#[test]
fn a_typo_is_no_unknown_attribute() {
    for (line, expected) in [
        ("%a = ad i32 %x, 1", "2:8: error: expected an instruction, found `ad`"),
        ("%a = fadd flaot %x, %x", "2:13: error: expected a type, found `flaot`"),
        ("%a = alloca flaot", "2:15: error: expected a type, found `flaot`"),
        ("%a = icmp eqq i32 %x, 1", "2:13: error: expected a predicate, such as `eq`, found `eqq`"),
        ("%a = call flaot %p()", "2:13: error: expected a type, found `flaot`"),
        ("call void %p(ptr nul)", "2:20: error: expected a value, found `nul`"),
        ("call void %p()\nunreachble", "3:1: error: expected an instruction, found `unreachble`"),
    ] {
        assert_eq!(complaints(&in_function(line)), expected);
    }
    assert_eq!(complaints("declare viod @f()"), "1:9: error: expected a type, found `viod`");
    assert!(complaints("declare void @f()\ndeclar void @g()").starts_with("2:1: error"));
}
