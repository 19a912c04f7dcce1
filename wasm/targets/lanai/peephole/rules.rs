//! The rules of `peephole-opt`.

passlens_base::rules! {
    PEEPHOLE_DISABLED = Declined "lanai.peephole.disabled" {
        checks: "`-disable-peephole` is given.",
        why: "The command asks for it.",
        remedy: "Drop the flag.",
        fixture: None,
    }
    COMPARE_WITH_ZERO = Applied "lanai.compare.with-zero" {
        checks: "The compare is with 0, and the value's definition has a flag-setting form.",
        why: "That form sets Z and N as the compare would.",
        fixture: Some("lanai/bit-test.mir"),
    }
    COMPARE_SAME_SUBTRACTION = Applied "lanai.compare.same-subtraction" {
        checks: "A `SUB` has the compare's operands, in either order.",
        why: "A compare is a subtraction that drops its result.",
        fixture: Some("lanai/same-subtraction.mir"),
    }
    COMPARE_OPAQUE_OPERAND = Declined "lanai.compare.opaque-operand" {
        checks: "An operand is a physical register or a symbol, or has no definition.",
        why: "The pass finds instructions through the definitions of virtual registers.",
        remedy: "Compare a virtual register that has a definition, with another or with a \
            number.",
        fixture: Some("lanai/compares-that-stay.mir"),
    }
    COMPARE_NO_SUBTRACTION = Declined "lanai.compare.no-subtraction" {
        checks: "Two registers are compared, and the block does not subtract them.",
        why: "Only their difference gives the same flags.",
        remedy: "Subtract the two registers earlier in the block.",
        fixture: Some("lanai/same-subtraction.mir"),
    }
    COMPARE_NOT_WITH_ZERO = Declined "lanai.compare.not-with-zero" {
        checks: "The constant is not 0, and the block does not subtract it.",
        why: "The flags of a definition compare its result with 0 only.",
        remedy: "Compare with 0, or subtract the constant earlier in the block.",
        fixture: Some("lanai/compares-that-stay.mir"),
    }
    COMPARE_UPPER_IMMEDIATE = Declined "lanai.compare.upper-immediate" {
        checks: "`SFSUB_F_RI_HI` with a constant other than 0, even if a `SUB_I_HI` matches.",
        why: "LLVM searches for such a subtraction only in a compare with 0.",
        remedy: "Compare the result of a `SUB_I_HI` with zero, or keep the constant in a \
            register.",
        fixture: Some("lanai/compares-that-stay.mir"),
    }
    COMPARE_OTHER_BLOCK = Declined "lanai.compare.other-block" {
        checks: "The value is defined in another block.",
        why: "The pass follows the flags within one block only.",
        remedy: "Compute the value in the compare's own block.",
        fixture: Some("lanai/across-blocks.mir"),
    }
    COMPARE_NO_FLAG_FORM = Declined "lanai.compare.no-flag-form" {
        checks: "The definition has no flag-setting form. LLVM's list also lacks `SHL_R`.",
        why: "No instruction would set the flags.",
        remedy: "Let the value come straight from an add, a subtract, a logical operation or a \
            shift.",
        fixture: Some("lanai/bit-test.mir"),
    }
    COMPARE_FLAGS_IN_BETWEEN = Declined "lanai.compare.flags-in-between" {
        checks: "Something reads or writes `$sr` between the two.",
        why: "Flags that are set earlier would be lost, or would reach the wrong reader.",
        remedy: "Move the definition below that instruction.",
        fixture: Some("lanai/flags-in-between.mir"),
    }
    COMPARE_PREDICATED_SUBTRACTION = Declined "lanai.compare.predicated-subtraction" {
        checks: "The matching `SUB_R` is predicated.",
        why: "It reads the flags itself, and may not run.",
        remedy: "The subtraction would have to be unconditional.",
        fixture: Some("lanai/miscompile-predicated.mir"),
    }
    COMPARE_NEEDS_CARRY_OR_OVERFLOW = Declined "lanai.compare.needs-carry-or-overflow" {
        checks: "After a compare with 0, a reader tests C or V.",
        why: "The definition sets C and V for its own operation, not for a compare with 0.",
        remedy: "Test `eq`, `ne`, `mi` or `pl`.",
        fixture: Some("lanai/signed-test.mir"),
    }
    COMPARE_NEVER_CONDITION = Declined "lanai.compare.never-condition" {
        checks: "After a matching `SUB`, a reader has the condition `f`.",
        why: "LLVM takes that condition for one that it cannot adjust.",
        remedy: "Remove the reader, whose condition never holds.",
        fixture: Some("lanai/compares-that-stay.mir"),
    }
    COMPARE_FLAGS_LIVE_OUT = Declined "lanai.compare.flags-live-out" {
        checks: "A successor lists `$sr` as live-in.",
        why: "The pass cannot see which flags the successor tests.",
        remedy: "Let the successor do its own compare.",
        fixture: Some("lanai/across-blocks.mir"),
    }
    COMPARE_SWAPPED_OPERANDS = Warning "lanai.compare.swapped-operands" {
        checks: "`b - a` stands in for `a - b`, and a condition that depends on the order is \
            unchanged.",
        why: "The reader may now decide the other way.",
        fixture: Some("lanai/miscompile-swapped.mir"),
    }
    COMPARE_PREDICATED_PRODUCER = Warning "lanai.compare.predicated-producer" {
        checks: "The flags now come from an instruction that may not run.",
        why: "When it does not run, the reader sees older flags.",
        fixture: Some("lanai/miscompile-predicated.mir"),
    }
    COMPARE_CARRY_CONSUMER = Warning "lanai.compare.carry-consumer" {
        checks: "`ADDC` or `SUBB` takes in a carry that has changed.",
        why: "Its result may change.",
        fixture: Some("lanai/miscompile-rare.mir"),
    }
    COMPARE_UNCHECKED_PRODUCER = Warning "lanai.compare.unchecked-producer" {
        checks: "LLVM checks the fold for a `SUB` of 0, and applies it to the value's \
            definition.",
        why: "The flags are then set at a place that nothing has checked.",
        fixture: Some("lanai/miscompile-rare.mir"),
    }
    SELECT_PREDICATED = Applied "lanai.select.predicated" {
        checks: "The definition replaces the select, with the other arm tied to its result.",
        why: "One instruction does the work of two.",
        fixture: Some("lanai/select-in-loop.mir"),
    }
    SELECT_NO_PREDICABLE_ARM = Declined "lanai.select.no-predicable-arm" {
        checks: "Each arm fails one of the checks below.",
        why: "No definition can take the select's place.",
        remedy: "Make one arm pass its check.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_NO_DEFINITION = Check "lanai.select.no-definition" {
        checks: "The arm is physical, or has no definition.",
        why: "There is no instruction to predicate.",
        remedy: "Compute the arm into a virtual register.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_NOT_PREDICABLE = Check "lanai.select.not-predicable" {
        checks: "Only register-register ALU instructions take a condition.",
        why: "The others have no field for it.",
        remedy: "Compute the arm with a register-register ALU instruction.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_OTHER_USES = Check "lanai.select.other-uses" {
        checks: "Something else uses the arm.",
        why: "That use needs the value whatever the condition.",
        remedy: "Leave the select as its only use.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_PINNED = Check "lanai.select.pinned" {
        checks: "The definition names a physical register, `$sr` included.",
        why: "The register may hold another value at the select.",
        remedy: "Compute the arm from virtual registers alone, without the flags.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_SIDE_EFFECTS = Check "lanai.select.side-effects" {
        checks: "LLVM declares side effects for `SRL_R` and `SRA_R`.",
        why: "An instruction with side effects is never moved.",
        remedy: "Compute the arm with another instruction.",
        fixture: Some("lanai/selects-that-stay.mir"),
    }
    SELECT_STALE_KILL = Warning "lanai.select.stale-kill" {
        checks: "The instruction has moved past a `killed` use of its operand.",
        why: "The kill flag is now wrong, and later passes trust it.",
        fixture: Some("lanai/miscompile-rare.mir"),
    }
    COPY_EARLIER_SOURCE = Applied "lanai.copy.earlier-source" {
        checks: "A copy, `REG_SEQUENCE`, `INSERT_SUBREG` or `EXTRACT_SUBREG` reads a value that an \
            earlier virtual register also holds.",
        why: "The copies in between may then be unused.",
        fixture: Some("lanai/copies.mir"),
    }
    COPY_REPEATED = Applied "lanai.copy.repeated" {
        checks: "The block already copies the same virtual register, or the same reserved register \
            that nothing writes.",
        why: "The first copy's result will do.",
        fixture: Some("lanai/copies.mir"),
    }
    COPY_OTHER_CLASS = Declined "lanai.copy.other-class" {
        checks: "The two copies are of different classes.",
        why: "The users of one may not accept the other's register.",
        remedy: "Give both copies the same register class.",
        fixture: Some("lanai/copies.mir"),
    }
    COPY_NEEDLESS_RESTORE = Applied "lanai.copy.needless-restore" {
        checks: "A reserved register is restored to the value that it still has.",
        why: "The copy changes nothing.",
        fixture: Some("lanai/stack-restore.mir"),
    }
    COPY_RESTORE_NEEDED = Declined "lanai.copy.restore-needed" {
        checks: "Something in between may have changed it.",
        why: "The register may no longer hold the saved value.",
        remedy: "Let nothing between the two copies write the register or have side effects.",
        fixture: Some("lanai/stack-restore.mir"),
    }
}
