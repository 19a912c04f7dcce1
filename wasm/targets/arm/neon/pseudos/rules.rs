//! The rules of `arm-pseudo`.

passlens_base::rules! {
    LOAD = Applied "neon.pseudo.load" {
        checks: "`VLD1`–`VLD4` of a tuple, or to all lanes, becomes the real load.",
        why: "The allocator needed one tuple; the instruction names its D registers.",
        fixture: Some("neon/overlapping-copy-after-vld3.mir"),
    }
    STORE = Applied "neon.pseudo.store" {
        checks: "`VST1`–`VST4` of a tuple becomes the real store.",
        why: "The allocator needed one tuple; the instruction names its D registers.",
        fixture: Some("neon/overlapping-copy-after-vld3.mir"),
    }
    LANE = Applied "neon.pseudo.lane" {
        checks: "A load or store of one lane becomes the real one. A lane of a Q register picks \
            its low or high half.",
        why: "The instruction counts lanes within a D register.",
        fixture: Some("neon/lanes.mir"),
    }
    TABLE = Applied "neon.pseudo.table" {
        checks: "Expands `VTBL3`, `VTBL4`, `VTBX3`, `VTBX4`.",
        why: "The table has to be in consecutive registers.",
        fixture: Some("neon/table-lookups.mir"),
    }
    SPILL = Applied "neon.pseudo.spill" {
        checks: "Expands `VLDMQIA`, `VSTMQIA`, and MVE's loads and stores of tuples.",
        why: "The allocator spills a tuple with one instruction.",
        fixture: Some("neon/scalars-beside-neon.mir"),
    }
    SELECT = Applied "neon.pseudo.select" {
        checks: "Expands `VBSP`, whose result is in the register of an input: `VBSL`, `VBIT` or \
            `VBIF`.",
        why: "Each of the three overwrites a different input.",
        fixture: Some("neon/bitwise-select.mir"),
    }
    SELECT_WITH_MOVE = Applied "neon.pseudo.select-with-move" {
        checks: "Expands `VBSP`, whose result is in another register.",
        why: "`VBSL` overwrites its mask, so the mask is copied first.",
        fixture: Some("neon/bitwise-select.mir"),
    }
    CONDITIONAL_MOVE = Applied "neon.pseudo.conditional-move" {
        checks: "Expands `MOVCC…`, `MVNCC…`, `VMOV…cc`.",
        why: "The pseudo tied the old value to the result; a predicated move is left.",
        fixture: Some("neon/scalars-beside-neon.mir"),
    }
    CONSTANT = Applied "neon.pseudo.constant" {
        checks: "Expands `MOVi32imm` and its conditional and Thumb forms.",
        why: "No one instruction holds 32 bits of immediate.",
        fixture: Some("neon/scalars-beside-neon.mir"),
    }
    ADDRESS = Applied "neon.pseudo.address" {
        checks: "Expands `MOV_ga_pcrel…`, `LDRLIT_ga_…`, `LDRpci_pic`.",
        why: "As one pseudo, the address could be made anew in place of a spill.",
        fixture: None,
    }
    TAIL_CALL = Applied "neon.pseudo.tail-call" {
        checks: "Expands `TCRETURN…`.",
        why: "The frame is gone, so a jump will do.",
        fixture: None,
    }
    THREAD_POINTER = Applied "neon.pseudo.thread-pointer" {
        checks: "Expands `TPsoft`.",
        why: "A library routine gives the thread pointer.",
        fixture: Some("neon/calls-with-company.mir"),
    }
    PROFILER = Applied "neon.pseudo.profiler" {
        checks: "Expands `BL_PUSHLR`: a push of `lr`, and the call.",
        why: "The profiling routine expects the caller's `lr` on the stack.",
        fixture: Some("neon/calls-with-company.mir"),
    }
    BRANCH_TARGET = Applied "neon.pseudo.branch-target" {
        checks: "Expands `t2CALL_BTI`: a call that may return twice, bundled with a `BTI`.",
        why: "The second return is an indirect branch, which has to land on a `BTI`.",
        fixture: Some("neon/calls-with-company.mir"),
    }
    LONG_JUMP = Applied "neon.pseudo.long-jump" {
        checks: "Expands `Int_eh_sjlj_dispatchsetup`, which is deleted.",
        why: "Without a base pointer there is nothing to restore.",
        fixture: Some("neon/calls-with-company.mir"),
    }
    SECURE_RETURN = Applied "neon.pseudo.secure-return" {
        checks: "Expands the security extension's `tBXNS_RET`, which clears every register that \
            carries nothing.",
        why: "Non-secure code must learn nothing from the registers.",
        fixture: Some("neon/secure-state.mir"),
    }
    SECURE_CALL = Applied "neon.pseudo.secure-call" {
        checks: "Expands the security extension's `tBLXNS_CALL`, which clears every register that \
            carries nothing.",
        why: "Non-secure code must learn nothing from the registers.",
        fixture: Some("neon/secure-state.mir"),
    }
    EXCHANGE = Applied "neon.pseudo.exchange" {
        checks: "Expands `CMP_SWAP_…`, which becomes a loop of exclusive accesses.",
        why: "A spill inside the loop could make the exclusive store fail for ever.",
        fixture: None,
    }
    ALIAS = Applied "neon.pseudo.alias" {
        checks: "Expands `LSRs1`, `ASRs1`, `RRX`, `SUBS_PC_LR`, `LOADDUAL`, `STOREDUAL`.",
        why: "Each is a real instruction under another name, or with other operands.",
        fixture: None,
    }
}
