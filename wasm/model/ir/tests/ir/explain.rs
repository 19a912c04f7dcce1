use passlens_ir::explain;

fn details(line: &str) -> String {
    explain(&format!("define void @f() {{\n{line}\n}}"), 1).unwrap().1.join("\n")
}

#[test]
fn masks_are_named() {
    for (lanes, expected) in [
        ("3 2 1 0", "Reverse: the lanes"),
        ("1 0 3 2", "each group of 2"),
        ("5 5 poison 5", "Splat: every lane is lane 1 of the second vector"),
        ("1 4 7", "one lane in 3, from lane 1"),
        ("0 4 1 5", "Interleave: 2 runs in turn, which start at lanes 0, 4"),
        ("1 5 3 7", "Transpose: the odd lanes"),
        ("3 4 5 6", "Extract: 4 neighbouring lanes, from lane 3 of the first"),
        ("2 3", "Part of a vector: 2 of its lanes, from lane 2"),
        ("0 1 2 3 4 5 6 7", "Concatenation"),
        ("0 5 6 3", "Blend"),
    ] {
        let lanes: Vec<_> = lanes.split(' ').map(|lane| format!("i32 {lane}")).collect();
        let mask = format!("<{} x i32> <{}>", lanes.len(), lanes.join(", "));
        let found = details(&format!(
            "%s = shufflevector <4 x i8> %a, <4 x i8> <i8 1, i8 2, i8 3, i8 4>, {mask}, !dbg !7"
        ));
        assert!(found.contains(expected), "{mask}: {found}");
    }
    assert!(
        details("%s = shufflevector <1 x i8> %a, <1 x i8> undef, <4 x i32> zeroinitializer")
            .contains("Splat")
    );
}

#[test]
fn flags_predicates_and_intrinsics_are_explained() {
    assert!(details("%c = icmp ult i32 %a, 1").contains("`ult`: less, as unsigned numbers."));
    assert!(
        details("%c = fcmp ult float %a, %b").contains("`ult`: less; true if an operand is a NaN.")
    );
    assert!(details("%s = add nsw i32 %a, 1").contains("`nsw`: the result is poison"));
    assert!(
        details("%n = tail call <8 x i8> @llvm.arm.neon.vqmovnsu.v8i8(<8 x i16> %a)")
            .contains("result is unsigned")
    );
    assert!(
        details("%n = call <8 x i8> @llvm.arm.neon.vshiftn.v8i8(<8 x i16> %a)").contains("retired")
    );
    assert_eq!(explain("entry:", 0), None);
}
