//! The rules of `hexagon-constp`.

passlens_base::rules! {
    DEFINITION_CONSTANT = Applied "hexagon.definition.constant" {
        checks: "A word or a pair is one constant, so its uses read a register that is set \
            directly.",
        why: "What computed it may then be unused.",
        fixture: Some("hexagon/bit-fields.mir"),
    }
    DEFINITION_PREDICATE = Applied "hexagon.definition.predicate" {
        checks: "A predicate is decided, so its uses read a `PS_true` or `PS_false`.",
        why: "The compare may then be unused.",
        fixture: Some("hexagon/branches.mir"),
    }
    DEFINITION_COPY = Declined "hexagon.definition.copy" {
        checks: "The constant is defined by a `COPY`.",
        why: "LLVM's `rewriteHexConstDefs` skips copies.",
        remedy: "Nothing is lost: what reads the copy is folded all the same.",
        fixture: Some("hexagon/bit-fields.mir"),
    }
    DEFINITION_TINY_CORE = Declined "hexagon.definition.tiny-core" {
        checks: "It would take a `CONST64` on a tiny core, and the function is not optimized for \
            size.",
        why: "A `CONST64` is a load, and a tiny core has one slot for those.",
        remedy: "Optimize the function for size, or make both halves fit in 8 bits.",
        fixture: Some("hexagon/tiny-core.mir"),
    }
    OPERAND_IMMEDIATE_FACTOR = Applied "hexagon.operand.immediate-factor" {
        checks: "A factor of `M2_maci` is a constant from -128 to 127.",
        why: "`M2_macsip` and `M2_macsin` need no register for it.",
        fixture: Some("hexagon/multiply-accumulate.mir"),
    }
    OPERAND_MULTIPLY_BY_ZERO = Applied "hexagon.operand.multiply-by-zero" {
        checks: "A factor is zero.",
        why: "The result is the accumulator.",
        fixture: Some("hexagon/multiply-accumulate.mir"),
    }
    OPERAND_FACTOR_TOO_LARGE = Declined "hexagon.operand.factor-too-large" {
        checks: "The constant factor of `M2_maci` is not from -128 to 127.",
        why: "LLVM takes only a signed 8-bit factor as an immediate.",
        remedy: "The factor would have to be from -128 to 127.",
        fixture: Some("hexagon/multiply-accumulate.mir"),
    }
    OPERAND_AND_WITH_ONES = Applied "hexagon.operand.and-with-ones" {
        checks: "An operand of `A2_and` is -1.",
        why: "The result is the other operand.",
        fixture: Some("hexagon/neutral-masks.mir"),
    }
    OPERAND_OR_WITH_ZERO = Applied "hexagon.operand.or-with-zero" {
        checks: "An operand of `A2_or` is zero.",
        why: "The result is the other operand.",
        fixture: Some("hexagon/neutral-masks.mir"),
    }
    BRANCH_ALWAYS_TAKEN = Applied "hexagon.branch.always-taken" {
        checks: "It becomes `J2_jump`, or `A2_nop` if the target is the next block.",
        why: "Its predicate always makes it jump.",
        fixture: Some("hexagon/branches.mir"),
    }
    BRANCH_NEVER_TAKEN = Applied "hexagon.branch.never-taken" {
        checks: "It becomes `A2_nop`.",
        why: "Its predicate never makes it jump.",
        fixture: Some("hexagon/branches.mir"),
    }
    BRANCH_UNREACHABLE = Applied "hexagon.branch.unreachable" {
        checks: "An earlier branch always leaves the block.",
        why: "It never runs.",
        fixture: Some("hexagon/branches.mir"),
    }
    BRANCH_UNDECIDED = Declined "hexagon.branch.undecided" {
        checks: "The predicate is not decided. The reason names the first unknown value behind \
            it.",
        why: "Either edge may be taken.",
        remedy: "Make the value that the reason names a constant.",
        fixture: Some("hexagon/few-constants.mir"),
    }
    BRANCH_NOT_EVALUATED = Declined "hexagon.branch.not-evaluated" {
        checks: "It is another kind of conditional branch, such as `ENDLOOP0`.",
        why: "LLVM evaluates only jumps on a predicate.",
        remedy: "Branch on a predicate with `J2_jumpt` or `J2_jumpf`.",
        fixture: Some("hexagon/branches.mir"),
    }
    BRANCH_BLOCK_UNDECIDED = Declined "hexagon.branch.block-undecided" {
        checks: "It is decided, but another branch of its block is not.",
        why: "LLVM rewrites the branches of a block together or not at all.",
        remedy: "Every branch of the block would have to be decided.",
        fixture: Some("hexagon/branches.mir"),
    }
    BLOCK_UNREACHABLE = Applied "hexagon.block.unreachable" {
        checks: "The block loses its branches, and every edge but those to the next block and to \
            landing pads.",
        why: "No executable edge leads to it.",
        fixture: Some("hexagon/branches.mir"),
    }
    MISSED_FIRST_OPERAND = Declined "hexagon.missed.first-operand" {
        checks: "`0 & x`, or `-1 | x` in a pair. LLVM reads the second operand's cell twice, so \
            only that one can settle the result.",
        why: "`evaluateANDrr` and `evaluateORrr` fetch the wrong cell.",
        remedy: "Swap the two operands.",
        fixture: Some("hexagon/operand-order.mir"),
    }
    MISSED_WORD_OF_ONES = Declined "hexagon.missed.word-of-ones" {
        checks: "`x | -1` in a word. LLVM recognises all ones only in 64 bits.",
        why: "`evaluateORri` compares the mask with a 64-bit -1.",
        remedy: "The other operand would have to be a constant too.",
        fixture: Some("hexagon/operand-order.mir"),
    }
    MISSED_SAME_ARMS = Declined "hexagon.missed.same-arms" {
        checks: "Both arms of a mux are one constant, and its predicate is not decided.",
        why: "LLVM looks at an arm only once the predicate has picked it.",
        remedy: "Decide the predicate.",
        fixture: Some("hexagon/mux.mir"),
    }
    MISSED_NON_ZERO = Declined "hexagon.missed.non-zero" {
        checks: "A cell of properties is non-zero, and `== 0` or a signed `> 0` asks just that.",
        why: "LLVM uses that property only in an unsigned compare.",
        remedy: "Compare with `C2_cmpgtui`.",
        fixture: Some("hexagon/sign-only.mir"),
    }
    MISSED_NOT_EVALUATED = Declined "hexagon.missed.not-evaluated" {
        checks: "All inputs are constants, but the opcode is not one that is evaluated.",
        why: "LLVM takes the result of any other opcode for unknown.",
        remedy: "An earlier pass would have to fold it.",
        fixture: Some("hexagon/why-not-constant.mir"),
    }
    COMPARE_INVERTED_EQUALITY = Warning "hexagon.compare.inverted-equality" {
        checks: "A constant is compared with a cell of properties that rules it out, and LLVM \
            finds them equal.",
        why: "LLVM swaps the sides by negating the relation, so its result is wrong.",
        fixture: Some("hexagon/miscompile-equality.mir"),
    }
}
