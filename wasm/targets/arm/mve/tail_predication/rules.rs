//! The rules of `mve-tail-predication`.

passlens_base::rules! {
    CONVERTED = Applied "mve.vctp.converted" {
        checks: "Every rule passes, for every mask of the loop.",
        why: "A count of the elements that are left gives the same lanes as the mask.",
        fixture: Some("mve/lane-mask.ll"),
    }
    DECLINED = Declined "mve.vctp.declined" {
        checks: "A rule fails. The mask stays, and becomes a vector compare in each round.",
        why: "Without a `vctp` the loop cannot be tail-predicated.",
        remedy: "Mend the rule that the verdict blames.",
        fixture: Some("mve/mask-hidden-constant.ll"),
    }
    ENABLED = Check "mve.vctp.enabled" {
        checks: "No `-tail-predication=disabled`.",
        why: "The flag switches the pass off.",
        remedy: "Drop the flag.",
        fixture: Some("mve/mask-switched-off.ll"),
    }
    HAS_MVE = Check "mve.vctp.has-mve" {
        checks: "Armv8.1-M with MVE.",
        why: "`VCTP` is an instruction of MVE.",
        remedy: "Compile for a processor with MVE, and not for soft float, which turns it off.",
        fixture: Some("mve/mask-without-mve.ll"),
    }
    PREHEADER = Check "mve.vctp.preheader" {
        checks: "One block that leads into the loop, and nowhere else.",
        why: "The count of elements is set up there.",
        remedy: "Give the loop one way in.",
        fixture: Some("mve/mask-no-preheader.ll"),
    }
    HARDWARE_LOOP = Check "mve.vctp.hardware-loop" {
        checks: "`llvm.start.loop.iterations` or its `test` form, in the preheader or just before it.",
        why: "Only a hardware loop can be tail-predicated.",
        remedy: "Mend what made `hardware-loops` decline the loop.",
        fixture: Some("mve/mask-ordinary-loop.ll"),
    }
    INVARIANT_COUNT = Check "mve.vctp.invariant-count" {
        checks: "An element count that is computed before the loop, or can be moved there.",
        why: "It is read once, and then counted down.",
        remedy: "Read the count into a local variable before the loop.",
        fixture: Some("mve/mask-count-in-memory.ll"),
    }
    WIDTH = Check "mve.vctp.width" {
        checks: "A mask of 2, 4, 8 or 16 lanes.",
        why: "There is a `VCTP` for each size of element in a 128-bit vector.",
        remedy: "Let the vectoriser choose the width.",
        fixture: Some("mve/mask-too-wide.ll"),
    }
    INDUCTION = Check "mve.vctp.induction" {
        checks: "An index that is a recurrence of this loop.",
        why: "The count of elements falls once in each round of this loop.",
        remedy: "Give the mask the loop's own counter.",
        fixture: Some("mve/mask-foreign-index.ll"),
    }
    STEP = Check "mve.vctp.step" {
        checks: "An index whose step is the number of lanes.",
        why: "The count of elements falls by one vector in each round.",
        remedy: "Handle one vector in each round: do not interleave or unroll the loop.",
        fixture: Some("mve/mask-interleaved.ll"),
    }
    CONSTANT_COUNTS = Check "mve.vctp.constant-counts" {
        checks: "For a constant element count, a constant trip count that is just enough for it.",
        why: "One round more would take the count below zero, which switches every lane on.",
        remedy: "Let the loop end with its last element.",
        fixture: Some("mve/mask-constant-counts.ll"),
    }
    TRIP_COUNT = Check "mve.vctp.trip-count" {
        checks: "For any other, a trip count that scalar evolution finds to be the element count, rounded up to vectors. The `force` modes skip this.",
        why: "The same, but it has to be proved: the two expressions must be one.",
        remedy: "Count with one 32-bit variable that is known before the loop; or, if the counts do agree, compile with `-mllvm -tail-predication=force-enabled`.",
        fixture: Some("mve/mask-hidden-constant.ll"),
    }
    START_MULTIPLE = Check "mve.vctp.start-multiple" {
        checks: "An index that starts at a multiple of the number of lanes: a constant, a product with one, or an opaque value whose low bits are zero.",
        why: "Otherwise the rounded count does not say where the last vector ends.",
        remedy: "Start the index at zero, and add the offset to the pointers.",
        fixture: Some("mve/mask-odd-start.ll"),
    }
    HOISTED = Applied "mve.vctp.count-hoisted" {
        checks: "The element count is computed in the loop, by instructions that can run anywhere.",
        why: "It is needed before the loop. They stay there even if a later rule fails.",
        fixture: Some("mve/mask-hoisted-count.ll"),
    }
    FLAGS_DROPPED = Applied "mve.vctp.flags-dropped" {
        checks: "The first count of elements is a value that the function has, and a flag could make it poison.",
        why: "LLVM reuses the value for its expression, which has no such flag.",
        fixture: Some("mve/mask-reused-count.ll"),
    }
    FORCED = Warning "mve.vctp.forced" {
        checks: "A `force` mode converts a loop whose trip count cannot be proved.",
        why: "The flag is a promise that the counts agree.",
        fixture: Some("mve/mask-forced.ll"),
    }
    START_IGNORED = Warning "mve.vctp.start-ignored" {
        checks: "The index starts at a product; or not at zero, with a constant element count.",
        why: "LLVM subtracts only the product's constant, and leaves the start out of the constant counts. Both can miscompile.",
        fixture: Some("mve/miscompile-mask-start.ll"),
    }
}
