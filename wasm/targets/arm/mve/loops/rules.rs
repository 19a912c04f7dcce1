//! The rules of `arm-low-overhead-loops`.

passlens_base::rules! {
    LOOP_TAIL_PREDICATED = Applied "mve.loop.tail-predicated" {
        checks: "Every rule passes.",
        why: "The hardware can mask the lanes past the end, and nothing could tell.",
        fixture: Some("mve/dot-product.mir"),
    }
    LOOP_LOW_OVERHEAD = Either "mve.loop.low-overhead" {
        checks: "A `mve.tail` rule fails. The loop gets `DLS` or `WLS`, and `LE`.",
        why: "The hardware can count the iterations, but cannot mask the lanes.",
        remedy: "Mend the rule that the verdict blames.",
        fixture: Some("mve/reduction.mir"),
    }
    LOOP_REVERTED = Declined "mve.loop.reverted" {
        checks: "A rule for hardware loops fails.",
        why: "`LE` cannot run this loop.",
        remedy: "Mend the rule that the verdict blames.",
        fixture: Some("mve/call-in-body.mir"),
    }
    LOOP_ORDINARY = Declined "mve.loop.ordinary" {
        checks: "The loop has no pseudos: an earlier pass decided.",
        why: "The pass only finishes what `hardware-loops` began.",
        remedy: "Mend the rule that the verdict blames.",
        fixture: Some("mve/nested.mir"),
    }
    LOOP_COMPLETE = Check "mve.loop.complete" {
        checks: "A start on the only way in, a decrement and an end.",
        why: "The three are replaced together.",
        remedy: "Give the loop one way in and one way back.",
        fixture: Some("mve/missing-parts.mir"),
    }
    LOOP_NO_CALL = Check "mve.loop.no-call" {
        checks: "No call, which would overwrite `lr`.",
        why: "`lr` holds the counter.",
        remedy: "Inline the callee, or move the call out of the loop.",
        fixture: Some("mve/call-in-body.mir"),
    }
    LOOP_PRIVATE_COUNTER = Check "mve.loop.private-counter" {
        checks: "No reader of the counter between a separate decrement and the end.",
        why: "`LE` decrements only as it branches.",
        remedy: "Count with another variable.",
        fixture: Some("mve/shared-counter.mir"),
    }
    LOOP_END_TARGET = Check "mve.loop.end-target" {
        checks: "An end that branches to the loop's first block.",
        why: "`LE` branches back to the start of the body.",
        remedy: "Let the end branch to the loop's first block.",
        fixture: Some("mve/end-elsewhere.mir"),
    }
    LOOP_END_RANGE = Check "mve.loop.end-range" {
        checks: "The loop's first block at most 4,094 bytes before the end.",
        why: "The offset of `LE` has 11 bits, in halfwords.",
        remedy: "Shorten the body, or unroll less.",
        fixture: Some("mve/long-body.mir"),
    }
    LOOP_START_RANGE = Check "mve.loop.start-range" {
        checks: "The exit at most 4,094 bytes after a `while` start.",
        why: "The offset of `WLS` has 11 bits, in halfwords, and goes forwards only.",
        remedy: "Keep the exit close behind the loop.",
        fixture: Some("mve/long-skip.mir"),
    }
    TAIL_ENABLED = Check "mve.tail.enabled" {
        checks: "No `-arm-loloops-disable-tailpred`.",
        why: "The flag switches tail predication off.",
        remedy: "Drop the flag.",
        fixture: Some("mve/switched-off.mir"),
    }
    TAIL_HAS_VCTP = Check "mve.tail.has-vctp" {
        checks: "A `VCTP`.",
        why: "It gives the element count and the width of a lane.",
        remedy: "Use `vctp32q(n)`, or `#pragma clang loop vectorize_predicate(enable)`.",
        fixture: Some("mve/scalar-tail.mir"),
    }
    TAIL_ONE_BLOCK = Check "mve.tail.one-block" {
        checks: "A body of one block.",
        why: "LLVM follows masks within one block only.",
        remedy: "Test before the loop, or use a mask.",
        fixture: Some("mve/branch-in-body.mir"),
    }
    TAIL_ONE_COUNT = Check "mve.tail.one-count" {
        checks: "The same count in every `VCTP`.",
        why: "The hardware keeps one count.",
        remedy: "Make one mask an iteration.",
        fixture: Some("mve/two-counts.mir"),
    }
    TAIL_NO_SELECT = Check "mve.tail.no-select" {
        checks: "No `VPSEL` or `VPNOT`.",
        why: "They use the mask as a value, and it will no longer show the tail.",
        remedy: "Use `_m` forms; compare again instead of inverting.",
        fixture: Some("mve/inverted-mask.mir"),
    }
    TAIL_MASK_AS_DATA = Check "mve.tail.mask-as-data" {
        checks: "No move or spill of the mask.",
        why: "Once the `VCTP` is gone, the mask no longer shows the tail.",
        remedy: "Pass a `mve_pred16_t` only to intrinsics.",
        fixture: Some("mve/mask-as-data.mir"),
    }
    TAIL_LANE_WISE = Check "mve.tail.lane-wise" {
        checks: "A predicate on whatever LLVM's tables do not call safe, such as `VREV`, `VCADD` \
            and `VMINV`; no lane moves, `VST2` or `VST4`.",
        why: "A masked lane could feed one that is not.",
        remedy: "Use the `_m` or `_p` form.",
        fixture: Some("mve/cross-lane.mir"),
    }
    TAIL_STORES = Check "mve.tail.stores" {
        checks: "A predicate on each vector store.",
        why: "A store of all lanes would come to write fewer.",
        remedy: "Use `vst1q_p`.",
        fixture: Some("mve/whole-store.mir"),
    }
    TAIL_SPILLS = Check "mve.tail.spills" {
        checks: "No reload, after the loop, of a vector spilled in it.",
        why: "The last spill writes only the active lanes.",
        remedy: "Keep fewer vectors alive.",
        fixture: Some("mve/spills.mir"),
    }
    TAIL_IN_BLOCK = Check "mve.tail.in-block" {
        checks: "A `VPT` or `VPST` before each predicated instruction.",
        why: "Without one, its mask is unknown.",
        remedy: "Run `arm-mve-vpt` first.",
        fixture: Some("mve/malformed-blocks.mir"),
    }
    TAIL_UNDER_VCTP = Check "mve.tail.under-vctp" {
        checks: "Masks that the `VCTP` limits. A `VPT` block is exempt if it has no load, store or \
            reduction, or compares values made under the `VCTP`.",
        why: "A lane past the end that was active would now be masked.",
        remedy: "Compare with `vcmp…q_m(a, b, p)`.",
        fixture: Some("mve/foreign-mask.mir"),
    }
    TAIL_NO_ELSE = Check "mve.tail.no-else" {
        checks: "No else arm in a block that is not exempt.",
        why: "The inverse of the mask includes the lanes past the end.",
        remedy: "Make the opposite comparison.",
        fixture: Some("mve/else-arm.mir"),
    }
    TAIL_REDUCTION = Check "mve.tail.reduction" {
        checks: "A predicate on each sum, or zeros past the end of its input.",
        why: "The lanes past the end would drop out of the sum.",
        remedy: "Use `vaddvaq_p`.",
        fixture: Some("mve/reduction.mir"),
    }
    TAIL_NARROWING = Check "mve.tail.narrowing" {
        checks: "A predicate on each instruction that keeps half of each lane, or zeros past the \
            end of its input.",
        why: "The half that it keeps would differ past the end.",
        remedy: "Use the `_m` form, or a narrowing store.",
        fixture: Some("mve/narrowing.mir"),
    }
    TAIL_MASK_LIVE_OUT = Check "mve.tail.mask-live-out" {
        checks: "No use of the mask after the loop.",
        why: "The `VCTP` that made it goes.",
        remedy: "Make a new one from the count.",
        fixture: Some("mve/mask-live-out.mir"),
    }
    TAIL_VECTOR_LIVE_OUT = Check "mve.tail.vector-live-out" {
        checks: "No unpredicated write to a vector that outlives it. A vector that it never writes \
            is no obstacle.",
        why: "Its lanes past the end would keep their old values.",
        remedy: "Use `vaddq_m(sum, sum, x, p)`.",
        fixture: Some("mve/vector-live-out.mir"),
    }
    TAIL_WIDENING = Check "mve.tail.widening" {
        checks: "No unpredicated `VMOVL` or `VSHLL` to lanes wider than the `VCTP`'s.",
        why: "The hardware would mask a part of a wide lane.",
        remedy: "Count the wider elements.",
        fixture: Some("mve/widening.mir"),
    }
    TAIL_COUNT_AT_START = Check "mve.tail.count-at-start" {
        checks: "The element count in a register at the start.",
        why: "`DLSTP` and `WLSTP` read it there.",
        remedy: "Set it before the loop.",
        fixture: Some("mve/count-too-late.mir"),
    }
    TAIL_NOTHING_AFTER_START = Check "mve.tail.nothing-after-start" {
        checks: "No vector instruction after the start in its block.",
        why: "The hardware masks from the start on.",
        remedy: "Compute the vector before the start.",
        fixture: Some("mve/vector-after-start.mir"),
    }
    TAIL_COUNT_STEP = Check "mve.tail.count-step" {
        checks: "A count that falls by one vector, and by nothing else.",
        why: "That is what `LETP` subtracts.",
        remedy: "Write `n -= 4` once.",
        fixture: Some("mve/count-step.mir"),
    }
    START_EXPANDED = Applied "mve.start.expanded" {
        checks: "The start becomes `DLS`, `WLS`, `DLSTP` or `WLSTP`.",
        why: "It puts the count in `lr`.",
        fixture: Some("mve/scalar-loops.mir"),
    }
    START_OMITTED = Applied "mve.start.omitted" {
        checks: "`DLS lr, lr` is left out, unless `-arm-disable-omit-dls` is given.",
        why: "The count is in `lr` already.",
        fixture: Some("mve/two-counts.mir"),
    }
    END_EXPANDED = Applied "mve.end.expanded" {
        checks: "The decrement and the end become `LE` or `LETP`.",
        why: "One instruction counts and branches.",
        fixture: Some("mve/scalar-loops.mir"),
    }
    DEAD_BRANCH = Applied "mve.dead.branch" {
        checks: "A branch to the next block goes.",
        why: "`LE` falls through.",
        fixture: Some("mve/dot-product.mir"),
    }
    DEAD_VCTP = Applied "mve.dead.vctp" {
        checks: "The `VCTP` goes.",
        why: "The hardware makes the mask.",
        fixture: Some("mve/dot-product.mir"),
    }
    DEAD_COUNT_STEP = Applied "mve.dead.count-step" {
        checks: "The subtraction from the element count goes.",
        why: "`LETP` counts the elements in `lr`.",
        fixture: Some("mve/dot-product.mir"),
    }
    DEAD_COUNT_COPY = Applied "mve.dead.count-copy" {
        checks: "A copy of the count that only the `VCTP` read goes.",
        why: "Its only reader is gone.",
        fixture: Some("mve/copied-count.mir"),
    }
    DEAD_ITERATION_COUNT = Applied "mve.dead.iteration-count" {
        checks: "What computed the number of iterations goes.",
        why: "`DLSTP` takes the number of elements instead.",
        fixture: Some("mve/dot-product.mir"),
    }
    DEAD_KEPT = Declined "mve.dead.kept" {
        checks: "Arithmetic on the counts stays: something needs it, or it shares an IT block.",
        why: "The pass removes only what has no other use, and only whole IT blocks.",
        remedy: "Let nothing else use that arithmetic.",
        fixture: Some("mve/it-block.mir"),
    }
    BLOCK_REMOVED = Applied "mve.block.removed" {
        checks: "A `VPST` that applied only the `VCTP` goes.",
        why: "The hardware applies that mask.",
        fixture: Some("mve/dot-product.mir"),
    }
    BLOCK_SHORTENED = Applied "mve.block.shortened" {
        checks: "A block loses its `VCTP`, and gets a new mask.",
        why: "The block is one instruction shorter.",
        fixture: Some("mve/compares-in-blocks.mir"),
    }
    BLOCK_COMPARE_OPENS = Applied "mve.block.compare-opens" {
        checks: "A compare becomes the `VPT` of what is left of a block.",
        why: "The instructions after it still need its mask.",
        fixture: Some("mve/compares-in-blocks.mir"),
    }
    COPY_ALL_LANES = Applied "mve.copy.all-lanes" {
        checks: "A `MQPRCopy` whose inactive lanes outlive the loop becomes two `VMOVD`s.",
        why: "The hardware does not mask a `VMOVD`.",
        fixture: Some("mve/inactive-lanes.mir"),
    }
    COPY_PLAIN = Applied "mve.copy.plain" {
        checks: "Any other `MQPRCopy` becomes a `VORR`.",
        why: "Its lanes past the end do not matter.",
        fixture: Some("mve/inactive-lanes.mir"),
    }
    LOOP_STRAY = Declined "mve.loop.stray" {
        checks: "A start or a decrement belongs to no whole loop, and is reverted.",
        why: "A pseudo cannot be left in the code.",
        remedy: "Put the start on the only way into the loop, and the decrement and the end inside \
            it.",
        fixture: Some("mve/missing-parts.mir"),
    }
    LOOP_NO_EXTENSION = Declined "mve.loop.no-extension" {
        checks: "The processor has no low-overhead loops, and nothing changes.",
        why: "LLVM's pass returns at once.",
        remedy: "Compile for Armv8.1-M, for instance with `-mcpu=cortex-m55`.",
        fixture: Some("mve/no-extension.mir"),
    }
    WARN_INACTIVE_LANES = Warning "mve.warn.inactive-lanes" {
        checks: "Lanes past the end outlive the loop, and come from an instruction that is now \
            masked, such as the copy that feeds a predicated `VFMA`.",
        why: "Code after the loop may read stale lanes.",
        fixture: Some("mve/miscompile-accumulator.mir"),
    }
    WARN_ARGUMENT_LANES = Warning "mve.warn.argument-lanes" {
        checks: "A vector argument is taken to be zero past the end, because no instruction before \
            the loop writes it.",
        why: "The argument may hold anything there.",
        fixture: Some("mve/miscompile-argument.mir"),
    }
    WARN_COUNT_STEP = Warning "mve.warn.count-step" {
        checks: "The count does not fall by one vector, but its update cannot be deleted, so it is \
            not checked.",
        why: "`LETP` subtracts one vector, whatever the program did.",
        fixture: Some("mve/miscompile-counts.mir"),
    }
    WARN_MIXED_WIDTHS = Warning "mve.warn.mixed-widths" {
        checks: "Two `VCTP`s have different element sizes.",
        why: "The hardware masks for one size only.",
        fixture: Some("mve/miscompile-counts.mir"),
    }
    WARN_FOLDED_COMPARE = Warning "mve.warn.folded-compare" {
        checks: "A compare is taken out of a block that stays.",
        why: "The block's mask still counts that instruction.",
        fixture: Some("mve/miscompile-compare.mir"),
    }
    WARN_BLOCK_LENGTH = Warning "mve.warn.block-length" {
        checks: "A block's mask does not match the predicated instructions after it.",
        why: "The processor goes by the mask, and the pass by the operands.",
        fixture: Some("mve/malformed-blocks.mir"),
    }
}
