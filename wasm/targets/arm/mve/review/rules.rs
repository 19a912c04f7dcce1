//! These need a real LLVM's vectoriser, so `testdata/c/tail-masks.c` shows them, and no fixture.

passlens_base::rules! {
    PREFERRED = Applied "mve.mask.preferred" {
        checks: "None of the rules below stands in the way.",
        why: "A masked loop needs no scalar loop for its last elements, and can become `DLSTP` and `LETP`.",
        fixture: None,
    }
    NO_TAIL = Applied "mve.mask.no-tail" {
        checks: "The count is a multiple of the vectors' width.",
        why: "No element is left over, so the loop needs neither a mask nor a scalar tail.",
        fixture: None,
    }
    SIZE = Applied "mve.mask.size" {
        checks: "The function is optimised for size.",
        why: "The vectoriser may then not add a scalar loop, whatever ARM prefers.",
        fixture: None,
    }
    SHORT_LOOP = Applied "mve.mask.short-loop" {
        checks: "The loop runs fewer than 16 times.",
        why: "The vectoriser treats such a loop as if it were optimised for size.",
        fixture: None,
    }
    FLAG = Either "mve.mask.flag" {
        checks: "`-prefer-predicate-over-epilogue` or `-tail-predication=disabled` is given.",
        why: "A flag outranks ARM's preference.",
        remedy: "Drop the flag.",
        fixture: None,
    }
    PRAGMA = Either "mve.mask.pragma" {
        checks: "The loop has `#pragma clang loop vectorize_predicate`.",
        why: "A pragma outranks ARM's preference.",
        remedy: "Drop the pragma.",
        fixture: None,
    }
    ONE_BLOCK = Declined "mve.mask.one-block" {
        checks: "The loop has a branch inside it.",
        why: "ARM prefers a mask only for a loop of one block.",
        remedy: "Store on every path, so that the `if` becomes a choice of values.",
        fixture: None,
    }
    LIVE_OUT = Declined "mve.mask.live-out" {
        checks: "A value that is no integer, `float` or `_Float16` is used after the loop.",
        why: "ARM expects only the result of a reduction to outlive a masked loop.",
        remedy: "Index from a pointer that the loop leaves alone, and advance it after the loop.",
        fixture: None,
    }
    COMPARE = Declined "mve.mask.compare" {
        checks: "The loop compares integers, or takes a minimum or a maximum, besides its own test.",
        why: "The comparison's mask would have to be joined with the tail's.",
        remedy: "Do without the comparison, or write the loop with intrinsics under `vctp`.",
        fixture: None,
    }
    FLOAT_COMPARE = Declined "mve.mask.float-compare" {
        checks: "The loop compares floats.",
        why: "The comparison's mask would have to be joined with the tail's.",
        remedy: "Use `fminf`, `fmaxf` or `fabsf` in place of the comparison.",
        fixture: None,
    }
    FLOAT_CONVERSION = Declined "mve.mask.float-conversion" {
        checks: "The loop converts between two floating-point types.",
        why: "The number of lanes changes, and MVE has no load or store that does this.",
        remedy: "Keep to one floating-point type, constants included.",
        fixture: None,
    }
    EXTENSION = Declined "mve.mask.extension" {
        checks: "An integer is widened, other than as the only use of a load.",
        why: "Only a widening load keeps one element to a lane.",
        remedy: "Widen each value as it is loaded, and compute in that one type.",
        fixture: None,
    }
    TRUNCATION = Declined "mve.mask.truncation" {
        checks: "An integer is narrowed, and has another use than one store.",
        why: "Only a narrowing store keeps one element to a lane.",
        remedy: "Compute in one type, and narrow each value only as it is stored.",
        fixture: None,
    }
    WIDE_TYPE = Declined "mve.mask.wide-type" {
        checks: "An instruction gives a value of more than 32 bits.",
        why: "MVE has next to no arithmetic on lanes of 64 bits.",
        remedy: "Use a type of at most 32 bits, if its range is enough.",
        fixture: None,
    }
    STRIDE = Declined "mve.mask.stride" {
        checks: "A load or store walks backwards, steps by two elements, or has no fixed step.",
        why: "`VLD2` and `VST2` cannot be predicated, and a reversed vector has its tail at the wrong end.",
        remedy: "Walk each array forwards, one element at a time.",
        fixture: None,
    }
    NO_HARDWARE_LOOP = Declined "mve.mask.hardware-loop" {
        checks: "The scalar loop could not be a hardware loop.",
        why: "Without `DLSTP`, the mask would have to be computed in every iteration.",
        remedy: "See the rules of `hardware-loops`.",
        fixture: None,
    }
    EARLY_EXIT = Declined "mve.mask.early-exit" {
        checks: "A mask is asked for, but the loop can end before its last block.",
        why: "The last iteration would need another mask for each part of the body.",
        remedy: "Test for the end only in the loop's condition.",
        fixture: None,
    }
    OWN_MASK = Applied "mve.mask.own" {
        checks: "The loop is written with intrinsics, and calls `vctp`.",
        why: "The vectoriser leaves such a loop alone, and the later passes take its `vctp`.",
        fixture: None,
    }
    INTRINSICS = Declined "mve.mask.intrinsics" {
        checks: "The loop is written with intrinsics or vector types, and has no `vctp`.",
        why: "Only the vectoriser adds masks, and it leaves such a loop alone. No pragma changes that.",
        remedy: "Count the elements that are left, and predicate each load and store on a `vctp` of that count.",
        fixture: None,
    }
    TAIL_AFTER = Declined "mve.mask.tail-after" {
        checks: "The loop is written with intrinsics, and its `vctp` serves the code after it.",
        why: "No pass merges a tail back into its loop.",
        remedy: "Make one loop, under the `vctp`.",
        fixture: None,
    }
    MASK_UNKNOWN = Either "mve.mask.unknown" {
        checks: "The vectoriser did not do what these rules predict.",
        why: "A reason that predicts wrongly is not shown.",
        fixture: None,
    }
    MADE = Applied "mve.hardware-loop.made" {
        checks: "None of the rules below stands in the way.",
        why: "`LE` counts and branches at no cost.",
        fixture: None,
    }
    SWITCHED_OFF = Declined "mve.hardware-loop.switched-off" {
        checks: "`-disable-arm-loloops` is given, or the processor lacks the extension.",
        why: "There is then no `LE`.",
        remedy: "Drop the flag, or the `+nolob`.",
        fixture: None,
    }
    INNER_LOOP = Declined "mve.hardware-loop.inner-loop" {
        checks: "A loop inside this one is a hardware loop.",
        why: "There is one counter, and the inner loop runs more often.",
        remedy: "Nothing: the inner loop is the better place for it.",
        fixture: None,
    }
    CALL = Declined "mve.hardware-loop.call" {
        checks: "An instruction is a call, or will become one.",
        why: "A call overwrites `lr`.",
        remedy: "Move it out of the loop, inline the callee, or use a type that the processor has.",
        fixture: None,
    }
    COUNT = Declined "mve.hardware-loop.count" {
        checks: "The number of iterations cannot be computed on entry.",
        why: "`DLS` needs it.",
        remedy: "Count with one integer, up to a bound that the loop does not change, and leave only there.",
        fixture: None,
    }
    WIDE_COUNT = Declined "mve.hardware-loop.wide-count" {
        checks: "The count has a type of more than 32 bits.",
        why: "`lr` has 32.",
        remedy: "Give the counter and its bound 32 bits.",
        fixture: None,
    }
    EXIT = Declined "mve.hardware-loop.exit" {
        checks: "The loop's last block does not test the count.",
        why: "`LE` takes the place of that test.",
        remedy: "Forbid unrolling with a pragma. Under `-Oz`, write the loop as `do … while`.",
        fixture: None,
    }
    COUNTER_UNKNOWN = Either "mve.hardware-loop.unknown" {
        checks: "The pass did not do what these rules predict.",
        why: "A reason that predicts wrongly is not shown.",
        fixture: None,
    }
}
