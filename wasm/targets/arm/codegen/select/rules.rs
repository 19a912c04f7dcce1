//! The rules of `lens-isel`.

passlens_base::rules! {
    PATTERN = Applied "isel.pattern" {
        checks: "A row of the pattern table covers one operation or several.",
        why: "The largest pattern that fits does the most in one instruction.",
        fixture: Some("codegen/absolute-differences.ll"),
    }
    TUPLE = Applied "isel.tuple" {
        checks: "A structured load or store moves its vectors as a tuple.",
        why: "These instructions name consecutive registers, which the allocator has to give as \
            one.",
        fixture: Some("codegen/alpha-blend.ll"),
    }
    CONSTANT_POOL = Applied "isel.constant-pool" {
        checks: "A constant is loaded from the constant pool.",
        why: "No immediate encodes it.",
        fixture: Some("codegen/soft-float.ll"),
    }
}
