//! The rules of `lanai-mem-alu-combiner`.

passlens_base::rules! {
    DISABLED = Declined "lanai.combine.disabled" {
        checks: "`-disable-lanai-mem-alu-combiner` is given.",
        why: "The command asks for it.",
        remedy: "Drop the flag.",
        fixture: None,
    }
    PRE_UPDATE = Applied "lanai.combine.pre-update" {
        checks: "The base is stepped, then used (ALU code 64).",
        why: "The access can do the addition itself.",
        fixture: Some("lanai/combine-array-walk.mir"),
    }
    POST_UPDATE = Applied "lanai.combine.post-update" {
        checks: "The base is used, then stepped (ALU code 128).",
        why: "The access can do the addition itself.",
        fixture: Some("lanai/combine-array-walk.mir"),
    }
    UNDESCRIBED_ACCESS = Declined "lanai.combine.undescribed-access" {
        checks: "The access has no memory operand, or several.",
        why: "It may be volatile.",
        remedy: "Describe the access with one memory operand, such as `:: (load (s32))`.",
        fixture: Some("lanai/combine-wrong-access.mir"),
    }
    VOLATILE = Declined "lanai.combine.volatile" {
        checks: "It is volatile or atomic.",
        why: "LLVM leaves such an access exactly as it is.",
        remedy: "The access would have to be an ordinary one.",
        fixture: Some("lanai/combine-wrong-access.mir"),
    }
    ALREADY_UPDATES = Declined "lanai.combine.already-updates" {
        checks: "It already updates its base.",
        why: "The instruction has one ALU code.",
        remedy: "An access can do only one update.",
        fixture: Some("lanai/combine-wrong-access.mir"),
    }
    VALUE_IS_BASE = Declined "lanai.combine.value-is-base" {
        checks: "Its value and its base are one register.",
        why: "The update would clash with the value.",
        remedy: "Keep the value in another register than the address.",
        fixture: Some("lanai/combine-wrong-access.mir"),
    }
    USED_IN_BETWEEN = Declined "lanai.combine.used-in-between" {
        checks: "Another instruction names the address first.",
        why: "It would see the base at the wrong step.",
        remedy: "Move the update next to the access.",
        fixture: Some("lanai/combine-wrong-step.mir"),
    }
    NOT_AN_ADDITION = Declined "lanai.combine.not-an-addition" {
        checks: "The update is not an `ADD_I_LO` of a number.",
        why: "The merged access adds an immediate.",
        remedy: "Step the base with `ADD_I_LO`.",
        fixture: Some("lanai/combine-wrong-step.mir"),
    }
    STEP_TOO_LARGE = Declined "lanai.combine.step-too-large" {
        checks: "The step does not fit: 16 signed bits for a word, otherwise 10.",
        why: "The step becomes the access's offset field.",
        remedy: "Use a smaller step.",
        fixture: Some("lanai/combine-wrong-step.mir"),
    }
    OTHER_OFFSET = Declined "lanai.combine.other-offset" {
        checks: "The access's offset is neither 0 nor the step.",
        why: "One field holds both the offset and the step.",
        remedy: "Make the offset 0, or equal to the step.",
        fixture: Some("lanai/combine-wrong-step.mir"),
    }
    FIRST_IN_BLOCK = Declined "lanai.combine.first-in-block" {
        checks: "The update is the block's first instruction, which LLVM never looks at.",
        why: "The search in `findClosestSuitableAluInstr` ends before it.",
        remedy: "Put another instruction before the `ADD_I_LO`.",
        fixture: Some("lanai/combine-blind-spots.mir"),
    }
    FOLLOWS_A_MERGE = Declined "lanai.combine.follows-a-merge" {
        checks: "LLVM skips the instruction after each merge.",
        why: "The loop in `combineMemAluInBasicBlock` advances twice.",
        remedy: "Put another instruction between the two accesses, or run the pass again.",
        fixture: Some("lanai/combine-blind-spots.mir"),
    }
    OFFSET_LOST = Warning "lanai.combine.offset-lost" {
        checks: "An earlier update merges with an equal offset, and the address moves.",
        why: "The address had both the step and the offset, and now has one of them.",
        fixture: Some("lanai/combine-blind-spots.mir"),
    }
    STEP_OVERFLOWS = Warning "lanai.combine.step-overflows" {
        checks: "With `$r0` as the offset, LLVM does not check that the step fits.",
        why: "The step cannot be encoded.",
        fixture: Some("lanai/combine-blind-spots.mir"),
    }
}
