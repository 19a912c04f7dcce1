//! The rules of `dce`.

passlens_base::rules! {
    UNUSED = Applied "dce.unused" {
        checks: "Nothing uses the instruction, and it has no effect.",
        why: "Nothing could tell that it ran.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
    ORPHANED = Applied "dce.orphaned" {
        checks: "Its last user has just been removed.",
        why: "It was needed only by dead code.",
        fixture: Some("ir/dead-channel.ll"),
    }
    WRITES_MEMORY = Declined "dce.writes-memory" {
        checks: "An unused call, atomic operation or `va_arg` may write memory.",
        why: "A later read could see the write.",
        remedy: "Only an instruction that at most reads memory can go; a call needs `memory(none)` \
            or `memory(read)`.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
    ORDERED_LOAD = Declined "dce.ordered-load" {
        checks: "An unused load is volatile, or stronger than `unordered`.",
        why: "A device or another thread can observe such a load.",
        remedy: "Make it a plain load.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
    MAY_NOT_RETURN = Declined "dce.may-not-return" {
        checks: "An unused call lacks `willreturn`.",
        why: "Without the call, code that was never reached would run.",
        remedy: "Give the callee or the call `willreturn`.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
    MAY_UNWIND = Declined "dce.may-unwind" {
        checks: "An unused call lacks `nounwind`.",
        why: "Without the call, an exception would be lost.",
        remedy: "Give the callee or the call `nounwind`.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
    CONTROL_FLOW = Declined "dce.control-flow" {
        checks: "The unused value is that of an `invoke` or a pad.",
        why: "Removing it would change the edges between blocks.",
        remedy: "This pass never changes the graph; `simplifycfg` does.",
        fixture: None,
    }
    CYCLE = Declined "dce.cycle" {
        checks: "A `phi` and its step use only each other.",
        why: "The pass only counts uses, and each of the two has one.",
        remedy: "Run `adce`, which takes a value for dead until it is needed.",
        fixture: Some("ir/unused-but-kept.ll"),
    }
}
