use crate::module;

/// The size, the alignment and the offset of the second field.
fn measure(target: &str, ty: &str) -> [Option<u64>; 3] {
    let module = module(&format!("{target}\n@g = external global {ty}"));
    let ty = module.globals[module.global("g").unwrap()].ty;
    [module.size_of(ty), module.align_of(ty), module.field_offset(ty, 1)]
}

#[test]
fn the_triple_gives_the_layout_unless_one_is_stated() {
    let (eabi, ios) =
        ("target triple = \"armv7-none-eabi\"", "target triple = \"thumbv7-apple-ios\"");
    assert_eq!(measure(eabi, "{ i8, double, ptr }"), [24, 8, 8].map(Some));
    assert_eq!(measure(ios, "{ i8, double, ptr }"), [16, 4, 4].map(Some));
    assert_eq!(measure(eabi, "<{ i8, <4 x i32> }>"), [17, 1, 1].map(Some));
    assert_eq!(
        measure(&format!("target datalayout = \"p:16:16\"\n{eabi}"), "{ i8, ptr }"),
        [4, 2, 2].map(Some)
    );
    assert_eq!(measure(eabi, "[3 x i24]"), [Some(12), Some(4), None]);
    assert_eq!(measure("target triple = \"aarch64\"", "{ i8, i64, i128 }"), [32, 16, 8].map(Some));
    assert_eq!(
        measure("target triple = \"arm64_32-apple-watchos\"", "{ i8, ptr }"),
        [8, 4, 4].map(Some)
    );
}

#[test]
fn a_size_beyond_64_bits_is_none() {
    assert_eq!(measure("", "[4294967296 x [4294967296 x i8]]")[0], None);
}

#[test]
fn structs_that_share_their_fields_are_measured_once() {
    let level = |n: u32| format!("%s{} = type {{ %s{n}, %s{n} }}\n", n + 1);
    let types = format!("%s0 = type {{ i8 }}\n{}", (0..50).map(level).collect::<String>());
    assert_eq!(measure(&types, "%s50")[0], Some(1 << 50));
}
