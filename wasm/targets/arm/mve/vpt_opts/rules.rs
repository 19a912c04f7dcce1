//! The rules of `arm-mve-vpt-opts`.

passlens_base::rules! {
    WHILE_START = Applied "mve.opts.while-start" {
        checks: "The two halves of a `while` start become one.",
        why: "`WLS` sets `lr` and branches in one.",
        fixture: Some("mve/opts-while.mir"),
    }
    LATE_START = Declined "mve.opts.late-start" {
        checks: "Something needs `lr` before the loop, so a comparison and a `DLS` replace the \
            `WLS`.",
        why: "`lr` could not hold the count all the way from the `WLS` to the loop.",
        remedy: "Move it above the test that skips the loop.",
        fixture: Some("mve/opts-while.mir"),
    }
    MERGE_END = Applied "mve.opts.merge-end" {
        checks: "The decrement merges into the end, unless `-arm-enable-merge-loopenddec=false` is \
            given.",
        why: "The allocator then cannot spill the counter between the two.",
        fixture: Some("mve/opts-element-count.mir"),
    }
    SHARED_COUNTER = Declined "mve.opts.shared-counter" {
        checks: "The decrement and the end stay apart, because something else reads the counter.",
        why: "Merged, the decremented value would exist only after the branch.",
        remedy: "Do not use the number of iterations left inside the loop or after it.",
        fixture: Some("mve/opts-reverted.mir"),
    }
    REVERTED = Declined "mve.opts.reverted" {
        checks: "The loop has a call or an inner hardware loop, or shares the counter of a \
            `WLS`.",
        why: "`lr` cannot hold the counter throughout.",
        remedy: "Keep calls, inner hardware loops and other readers of the counter out of the \
            loop.",
        fixture: Some("mve/opts-reverted.mir"),
    }
    ELEMENT_COUNT = Applied "mve.opts.element-count" {
        checks: "The start learns the element count. Vector instructions get the counter as an \
            operand, unless `-arm-set-lr-predicate=false` is given.",
        why: "That keeps the count in a register until `DLSTP` needs it.",
        fixture: Some("mve/opts-element-count.mir"),
    }
    NO_ELEMENT_COUNT = Declined "mve.opts.no-element-count" {
        checks: "The start cannot learn the element count: there are several `VCTP`s, or the count \
            is no loop variable.",
        why: "No one value is the count at the start.",
        remedy: "Use one `VCTP`, of a count that the loop steps.",
        fixture: Some("mve/opts-element-count.mir"),
    }
    SAME_CONSTANT = Applied "mve.opts.same-constant" {
        checks: "A constant mask is used again.",
        why: "That saves a move to the mask register.",
        fixture: Some("mve/opts-constants.mir"),
    }
    INVERSE_CONSTANT = Applied "mve.opts.inverse-constant" {
        checks: "The inverse of a constant mask is made with a `VPNOT`.",
        why: "A `VPNOT` can later become an else arm.",
        fixture: Some("mve/opts-constants.mir"),
    }
    OPPOSITE_COMPARE = Applied "mve.opts.opposite-compare" {
        checks: "The opposite of the last compare becomes a `VPNOT`.",
        why: "A `VPNOT` can later become an else arm.",
        fixture: Some("mve/opts-compares.mir"),
    }
    SINK_VPNOT = Applied "mve.opts.sink-vpnot" {
        checks: "A `VPNOT` moves down to its first reader.",
        why: "The mask and its inverse are then not alive at once.",
        fixture: Some("mve/opts-alternating.mir"),
    }
    INVERT_BACK = Applied "mve.opts.invert-back" {
        checks: "A new `VPNOT` brings back an older mask.",
        why: "There is one mask register, so the older mask would be spilled.",
        fixture: Some("mve/opts-alternating.mir"),
    }
    REPEATED_VPNOT = Applied "mve.opts.repeated-vpnot" {
        checks: "A `VPNOT` whose value exists goes.",
        why: "The mask register already holds that value.",
        fixture: Some("mve/opts-alternating.mir"),
    }
    SELECT = Applied "mve.opts.select" {
        checks: "A `VPSEL` after a `VCTP` becomes a predicated move.",
        why: "A `VPSEL` would prevent tail predication.",
        fixture: Some("mve/opts-select.mir"),
    }
}
