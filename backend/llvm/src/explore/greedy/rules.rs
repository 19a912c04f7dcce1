//! What passlens tells of LLVM's register allocator.

passlens_base::rules! {
    SPILLED = Applied "llvm.greedy.spilled" {
        checks: "A value is kept on the stack for some of its life.",
        why: "More values are live than their class has registers, or than a call preserves. \
            Otherwise no one register was free for long enough, or the stack was cheaper.",
        fixture: None,
    }
    RECOMPUTED = Applied "llvm.greedy.recomputed" {
        checks: "A value is made anew where it is needed.",
        why: "That costs less than a store and loads.",
        fixture: None,
    }
    SPLIT = Applied "llvm.greedy.split" {
        checks: "A value moves from one register to another in the course of its life.",
        why: "No one register is free for all of it.",
        fixture: None,
    }
    COPY_TUPLE = Declined "llvm.greedy.copy.tuple" {
        checks: "A copy into a part of a tuple stays, since its source got another register.",
        why: "A tuple takes consecutive registers.",
        remedy: "Make all parts of the tuple in the same way and at the same place, or use \
            instructions that take single vectors.",
        fixture: None,
    }
    NO_CHART = Warning "llvm.greedy.no-chart" {
        checks: "The function is too large to follow, or its dump could not be read.",
        why: "The Registers tab would be incomplete.",
        fixture: None,
    }
}
