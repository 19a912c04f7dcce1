//! The rules of `lens-simplify`.

passlens_base::rules! {
    RETIRED_INTRINSIC = Applied "simplify.retired-intrinsic" {
        checks: "A call of an intrinsic that LLVM has dropped becomes what it meant.",
        why: "Later passes know only today's instructions.",
        fixture: Some("ir/retired-intrinsic.ll"),
    }
    CONSTANT = Applied "simplify.constant" {
        checks: "All operands are constants. A division by 0, a shift by too much and a NaN result \
            are left alone.",
        why: "The result is known before the program runs.",
        fixture: Some("ir/identities.ll"),
    }
    IDENTITY = Applied "simplify.identity" {
        checks: "`x + 0`, `x * 1`, `x & 0`, `x ^ x`, `(x + y) - y`, `-(-x)` and the like.",
        why: "The result is an operand or a constant, whatever `x` is.",
        fixture: Some("ir/identities.ll"),
    }
    NO_CHOICE = Applied "simplify.no-choice" {
        checks: "A `select` or a `phi` can give only one value.",
        why: "The condition or the path makes no difference.",
        fixture: None,
    }
    NO_OP = Applied "simplify.no-op" {
        checks: "A `bitcast` to the same type, or a `getelementptr` by 0.",
        why: "The result is the operand.",
        fixture: None,
    }
    CAST_CHAIN = Applied "simplify.cast-chain" {
        checks: "Two casts are one, or none.",
        why: "The type in the middle adds nothing.",
        fixture: Some("ir/shuffle-chains.ll"),
    }
    SHUFFLE_CHAIN = Applied "simplify.shuffle-chain" {
        checks: "A shuffle moves nothing, undoes another, or merges with one that only it uses.",
        why: "Only where each lane ends up matters.",
        fixture: Some("ir/shuffle-chains.ll"),
    }
    EXTRACT_CHAIN = Applied "simplify.extract-chain" {
        checks: "A lane or a field is read from where it came from.",
        why: "The vector or aggregate in between may then be unused.",
        fixture: None,
    }
    INSERT_CHAIN = Applied "simplify.insert-chain" {
        checks: "Inserts of extracted lanes are one shuffle, or an insert overwrites another.",
        why: "One shuffle costs less than a move for each lane.",
        fixture: Some("ir/shuffle-chains.ll"),
    }
    COMMON = Applied "simplify.common" {
        checks: "A dominating instruction with the same flags has computed the same.",
        why: "Its result is at hand on every path.",
        fixture: Some("ir/identities.ll"),
    }
    BYPASSED = Applied "simplify.bypassed" {
        checks: "These rewrites have left an instruction unused. What was dead before is left to \
            `dce`.",
        why: "The pass clears up after itself.",
        fixture: Some("ir/shuffle-chains.ll"),
    }
    FLOAT_IDENTITY = Declined "simplify.float-identity" {
        checks: "`x + 0.0` or `x * 0.0` lacks the flags that would make it an identity.",
        why: "The result differs for `-0.0`, an infinity or a NaN.",
        remedy: "Give it the fast-math flags that the reason names.",
        fixture: Some("ir/identities.ll"),
    }
    SHUFFLE_SOURCES = Declined "simplify.shuffle-sources" {
        checks: "The merged shuffle would read more than two vectors.",
        why: "A `shufflevector` has two vector operands.",
        remedy: "One shuffle reads at most two vectors.",
        fixture: None,
    }
    NOT_DOMINATED = Declined "simplify.not-dominated" {
        checks: "The equal instruction is not on every path.",
        why: "On some path its result does not exist.",
        remedy: "Compute it in a block that dominates both.",
        fixture: None,
    }
    MEMORY_MAY_CHANGE = Declined "simplify.memory-may-change" {
        checks: "An equal load is in another block, or a store or a call lies between.",
        why: "The second load could read another value.",
        remedy: "Load twice in one block, with no store or call in between.",
        fixture: Some("ir/identities.ll"),
    }
}
