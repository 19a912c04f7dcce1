//! The causes. Those of a loop that is vectorised for MVE, but not tail-predicated, are ARM's own.

passlens_base::rules! {
    TAIL_PREDICATED = Applied "loops.done.tail-predicated" {
        checks: "The loop ends in `letp`.",
        why: "The hardware masks the last round, so there is no remainder.",
        fixture: None,
    }
    VECTORISED = Applied "loops.done.vectorised" {
        checks: "The loop vectoriser made the loop, and the processor has nothing better.",
        why: "Only MVE has tail-predicated loops.",
        fixture: None,
    }
    INTRINSICS = Applied "loops.done.intrinsics" {
        checks: "The loop had vectors before the vectoriser ran.",
        why: "No pragma and no flag of the vectoriser changes it.",
        fixture: None,
    }
    PACKED = Applied "loops.done.packed" {
        checks: "The loop has vector instructions that the loop vectoriser did not make of it.",
        why: "They join statements of one iteration, or are an inner loop's that was unrolled.",
        fixture: None,
    }
    OUTER = Applied "loops.done.outer" {
        checks: "The loop holds another.",
        why: "LLVM vectorises only innermost loops.",
        fixture: None,
    }
    WRITTEN_OUT = Applied "loops.done.written-out" {
        checks: "The back end made a tail-predicated loop that the IR does not have.",
        why: "It writes out a `memcpy` or a `memset`.",
        fixture: None,
    }

    UNROLLED = Either "loops.gone.unrolled" {
        checks: "The loop was unrolled whole. It is missed if it had 8 iterations or \
            more, and left only scalar code.",
        why: "Short loops are unrolled before the vectoriser runs.",
        fixture: None,
    }
    VECTOR_UNROLLED = Applied "loops.gone.vector-unrolled" {
        checks: "The loop was vectorised, and so few rounds were left that they were unrolled.",
        why: "Straight vector code is as good as a vector loop.",
        fixture: None,
    }
    REPLACED = Applied "loops.gone.replaced" {
        checks: "`loop-idiom` turned the loop into a call.",
        why: "The library's routine does the work.",
        fixture: None,
    }
    DELETED = Applied "loops.gone.deleted" {
        checks: "`loop-deletion` removed the loop.",
        why: "It never runs, or nothing is left that needs its iterations.",
        fixture: None,
    }

    SOFT_FLOAT = Declined "loops.setup.soft-float" {
        checks: "Soft float has turned the processor's vectors off.",
        why: "Vectors share their registers with the floating-point unit.",
        remedy: "`-mfloat-abi=hard` or `-mfloat-abi=softfp`.",
        fixture: None,
    }
    NO_UNIT = Declined "loops.setup.no-unit" {
        checks: "The function is compiled for a processor without vectors.",
        why: "There is nothing to vectorise with.",
        remedy: "A processor that has them.",
        fixture: None,
    }
    SWITCHED_OFF = Declined "loops.setup.switched-off" {
        checks: "The optimisation level, a flag or a pragma keeps the vectoriser from the loop.",
        why: "clang vectorises loops at `-O2`, `-O3` and `-Os`.",
        remedy: "A pragma on the loop, or a higher level.",
        fixture: None,
    }
    SIZE = Declined "loops.setup.size" {
        checks: "The vector loop would need a remainder or a check, in a function that \
            is optimised for size or a loop that is short.",
        why: "Either would keep the scalar loop beside the vector one.",
        remedy: "A pragma on the loop.",
        fixture: None,
    }

    CALL = Declined "loops.body.call" {
        checks: "The loop calls a function that has no vector form.",
        why: "The vectoriser cannot look into a call.",
        remedy: "A definition that can be inlined, or a library of vector functions.",
        fixture: None,
    }
    NO_BUILTIN = Declined "loops.body.no-builtin" {
        checks: "The loop calls a function that clang knows, and a flag forbids it to use that.",
        why: "`-fno-builtin` and `-ffreestanding` make `memcpy` and `fabsf` ordinary calls.",
        remedy: "`-fbuiltin`, or the `__builtin_` form.",
        fixture: None,
    }
    ERRNO = Declined "loops.body.errno" {
        checks: "The loop calls a mathematical function that may set `errno`.",
        why: "That is a side effect in each iteration.",
        remedy: "`-fno-math-errno`.",
        fixture: None,
    }
    SCALAR_INTRINSIC = Declined "loops.body.scalar-intrinsic" {
        checks: "The loop has inline assembly, or an intrinsic for a scalar instruction.",
        why: "The vectoriser does not know what it computes.",
        remedy: "The same in plain C.",
        fixture: None,
    }
    VOLATILE = Declined "loops.body.volatile" {
        checks: "An access is volatile or atomic.",
        why: "Such accesses may not be joined.",
        remedy: "A plain access.",
        fixture: None,
    }
    EARLY_EXIT = Declined "loops.body.early-exit" {
        checks: "The loop can end on a test of what it reads or computes.",
        why: "A vector would read and write past that iteration.",
        remedy: "A count that is known when the loop starts.",
        fixture: None,
    }
    COUNT = Declined "loops.body.count" {
        checks: "LLVM cannot compute how often the loop runs.",
        why: "The vector loop and its remainder share out that count.",
        remedy: "A counter that cannot wrap, with a fixed step and a bound that the \
            loop does not change.",
        fixture: None,
    }
    TYPE = Declined "loops.body.type" {
        checks: "The loop computes with a type that the vector unit lacks.",
        why: "Each lane would be computed on its own.",
        remedy: "Another type.",
        fixture: None,
    }
    PROMOTED = Declined "loops.body.promoted" {
        checks: "A `float` is widened to a `double`, which the vector unit lacks.",
        why: "A constant such as `0.5`, or a function such as `fabs`, is a `double` in C.",
        remedy: "`0.5f` and `fabsf`.",
        fixture: None,
    }
    INEXACT = Declined "loops.body.inexact" {
        checks: "The loop computes with floats, and the vector unit does not follow IEEE 754.",
        why: "NEON on 32-bit Arm flushes denormals to zero.",
        remedy: "A pragma on the loop, or `-ffast-math`.",
        fixture: None,
    }

    REDUCTION = Declined "loops.carried.float-reduction" {
        checks: "A float is summed or multiplied over the iterations, in an order that \
            may not change.",
        why: "Each lane would keep a part of its own, which rounds differently.",
        remedy: "Leave to reorder it.",
        fixture: None,
    }
    EXTREME = Declined "loops.carried.float-extreme" {
        checks: "The loop keeps the least or the greatest of some floats.",
        why: "With NaNs and signed zeros, the result depends on the order.",
        remedy: "`-ffinite-math-only -fno-signed-zeros`.",
        fixture: None,
    }
    POSITION = Declined "loops.carried.position" {
        checks: "The loop keeps an extreme, and also where it was found.",
        why: "The vectoriser takes a minimum or a maximum only if nothing else uses \
            its comparison.",
        remedy: "One loop for the extreme, and one for its position.",
        fixture: None,
    }
    RECURRENCE = Declined "loops.carried.recurrence" {
        checks: "A variable takes its value from the iteration before, and is neither a \
            counter nor a reduction.",
        why: "The iterations have to run in order.",
        remedy: "Another algorithm.",
        fixture: None,
    }

    DEPENDENCE = Declined "loops.memory.dependence" {
        checks: "Two accesses meet at one address, a known number of iterations apart.",
        why: "A vector would do them in the wrong order.",
        remedy: "Another order of statements or of loops, or a loop of their own for \
            the other statements.",
        fixture: None,
    }
    MAY_MEET = Declined "loops.memory.may-meet" {
        checks: "Two accesses go to one array, one of them writes, and their distance \
            is not constant.",
        why: "They may meet in iterations that a vector would do at once.",
        remedy: "Two arrays.",
        fixture: None,
    }
    OVERLAP = Declined "loops.memory.overlap" {
        checks: "Two pointers may overlap, and checking that at run time is impossible \
            or too dear.",
        why: "A store through one could change what the other reads.",
        remedy: "`restrict`.",
        fixture: None,
    }
    SAME_ADDRESS = Declined "loops.memory.same-address" {
        checks: "Each iteration stores to one address, which the loop may also read.",
        why: "The value cannot stay in a register while another pointer may reach it.",
        remedy: "`restrict`, or a local variable.",
        fixture: None,
    }

    GATHER = Declined "loops.cost.gather" {
        checks: "The cost model declined a loop with an address that does not move by a \
            fixed step.",
        why: "Each lane needs an access of its own.",
        remedy: "Neighbouring elements.",
        fixture: None,
    }
    STRIDE = Declined "loops.cost.stride" {
        checks: "The cost model declined a loop with an address that skips elements, or \
            runs backwards.",
        why: "The lanes have to be gathered, or shuffled into order.",
        remedy: "Neighbouring elements, in rising order.",
        fixture: None,
    }
    DIVISION = Declined "loops.cost.division" {
        checks: "The cost model declined a loop with a division that the vector unit lacks.",
        why: "Each lane would be divided on its own.",
        remedy: "A multiplication or a shift.",
        fixture: None,
    }
    CONDITIONAL = Declined "loops.cost.conditional" {
        checks: "The cost model declined a loop with an access under a condition.",
        why: "Without masked accesses, each lane needs a branch.",
        remedy: "An access in every iteration, with `?:` on the value.",
        fixture: None,
    }
    PREVIOUS = Declined "loops.cost.previous" {
        checks: "The cost model declined a loop that uses a value of the iteration before.",
        why: "Each vector has to be spliced with the last one.",
        remedy: "A second load of that value.",
        fixture: None,
    }

    SPILLS = Warning "loops.waste.spills" {
        checks: "A vector loop stores values to the stack, or loads them from there.",
        why: "More values are live than there are registers.",
        fixture: None,
    }
    TUPLE_MOVE = Warning "loops.waste.tuple-move" {
        checks: "A register is copied only to stand next to another, in the loop or \
            with its result.",
        why: "Some stores and table look-ups take registers in a row.",
        fixture: None,
    }
    OVERLAP_CHECK = Warning "loops.waste.overlap-check" {
        checks: "Addresses are compared each time before the vector loop starts.",
        why: "The pointers may overlap, and then a scalar loop runs.",
        fixture: None,
    }
}
