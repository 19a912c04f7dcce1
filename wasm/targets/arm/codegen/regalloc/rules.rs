//! The rules of `lens-regalloc`.

passlens_base::rules! {
    COALESCED = Applied "regalloc.coalesced" {
        checks: "Both sides of a copy get the same register, so the copy goes.",
        why: "It would move nothing.",
        fixture: Some("codegen/absolute-differences.ll"),
    }
    SPILLED = Applied "regalloc.spilled" {
        checks: "A value finds no register, and is kept on the stack.",
        why: "More values are alive than their class has registers.",
        fixture: Some("codegen/edge-filter.ll"),
    }
    RECOMPUTED = Applied "regalloc.recomputed" {
        checks: "A constant finds no register, and is made anew before each use.",
        why: "That costs less than a store and loads.",
        fixture: None,
    }
    COPY_INTERFERENCE = Declined "regalloc.copy.interference" {
        checks: "The two sides of a copy are alive at once, with different values.",
        why: "One register cannot hold both.",
        remedy: "Finish with the old value before the instruction that overwrites it.",
        fixture: Some("codegen/alpha-blend.ll"),
    }
    COPY_CONVENTION = Declined "regalloc.copy.convention" {
        checks: "One side of a copy is a physical register, which the other cannot have.",
        why: "Arguments and results have fixed registers.",
        remedy: "Inlining the function removes the fixed register.",
        fixture: None,
    }
    COPY_TUPLE = Declined "regalloc.copy.tuple" {
        checks: "One side of a copy is part of a tuple, and the other cannot be in that place.",
        why: "A tuple takes consecutive registers.",
        remedy: "Store vectors in the order in which they were loaded, or keep fewer tuples \
            alive.",
        fixture: Some("codegen/edge-filter.ll"),
    }
    COPY_CROWDED = Declined "regalloc.copy.crowded" {
        checks: "No register suits both sides of a copy and is free for the life of both.",
        why: "Other values have taken those that would do.",
        remedy: "Keep fewer values alive here.",
        fixture: Some("codegen/absolute-differences.ll"),
    }
}
