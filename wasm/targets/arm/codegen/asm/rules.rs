//! The rules of `lens-asm`.

passlens_base::rules! {
    CONSTANT_ISLAND = Applied "asm.constant-island" {
        checks: "Constants are placed in the middle of the code, with a jump around them.",
        why: "A load reaches only so far from `pc`.",
        fixture: None,
    }
}
