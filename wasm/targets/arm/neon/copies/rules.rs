//! The rules of `postrapseudos`.

passlens_base::rules! {
    MOVE = Applied "neon.copy.move" {
        checks: "One instruction copies a core, S, D, Q or status register.",
        why: "The processor has a move for these registers.",
        fixture: Some("neon/copies-without-neon.mir"),
    }
    TUPLE = Applied "neon.copy.tuple" {
        checks: "A tuple is copied part by part: Q registers where it is made of them, else D \
            registers.",
        why: "No instruction moves more than a Q register.",
        fixture: Some("neon/copy-direction.mir"),
    }
    BACKWARDS = Applied "neon.copy.backwards" {
        checks: "The destination's first part lies in the source, so the parts are copied from the \
            last.",
        why: "From the first, a part would be overwritten before it is read.",
        fixture: Some("neon/copies-without-neon.mir"),
    }
    HALVES = Applied "neon.copy.halves" {
        checks: "Without `+fp64`, a D register is copied as two S registers.",
        why: "There is no `VMOVD`.",
        fixture: Some("neon/copies-without-neon.mir"),
    }
    IDENTITY = Applied "neon.copy.identity" {
        checks: "Source and destination are the same. The copy is deleted, or becomes a `KILL` if \
            it has implicit operands.",
        why: "The value is in place.",
        fixture: Some("neon/copies-that-vanish.mir"),
    }
    DEAD = Applied "neon.copy.dead" {
        checks: "The result is dead. The copy becomes a `KILL`.",
        why: "No move is needed, and the `KILL` keeps liveness right.",
        fixture: Some("neon/copies-that-vanish.mir"),
    }
    UNDEFINED = Applied "neon.copy.undefined" {
        checks: "The source is `undef`. The copy becomes a `KILL`.",
        why: "No move is needed, and the `KILL` keeps liveness right.",
        fixture: Some("neon/copies-that-vanish.mir"),
    }
    IN_PLACE = Applied "neon.copy.in-place" {
        checks: "A `SUBREG_TO_REG` needs no move.",
        why: "The value is already in that part of the register.",
        fixture: None,
    }
    WIDEN = Applied "neon.copy.widen" {
        checks: "A copy of an S register that defines the whole D register becomes a `VMOVD`.",
        why: "A `VMOVD` can run in the NEON pipeline, which a `VMOVS` cannot.",
        fixture: Some("neon/widened-float-copy.mir"),
    }
    WIDEN_READS_DESTINATION = Declined "neon.copy.widen.reads-destination" {
        checks: "A copy of an S register also reads the other half of the D register that it \
            defines.",
        why: "A `VMOVD` would overwrite that half.",
        remedy: "The other half of the D register would have to be dead.",
        fixture: Some("neon/widened-float-copy.mir"),
    }
    WIDEN_NO_FP64 = Declined "neon.copy.widen.no-fp64" {
        checks: "The processor has no `VMOVD`.",
        why: "The wider move does not exist.",
        remedy: "Enable `+fp64`.",
        fixture: None,
    }
    WIDEN_TUNING = Declined "neon.copy.widen.tuning" {
        checks: "The processor has `+dont-widen-vmovs`.",
        why: "The wider move gains nothing there.",
        remedy: "Drop `+dont-widen-vmovs`.",
        fixture: None,
    }
    STACK_GUARD = Applied "neon.copy.stack-guard" {
        checks: "`LOAD_STACK_GUARD` becomes the address of `__stack_chk_guard`, and a load.",
        why: "As one pseudo, the guard is loaded anew and never spilled.",
        fixture: Some("neon/stack-guard.mir"),
    }
    MEMORY = Applied "neon.copy.memory" {
        checks: "`MEMCPY` becomes a load and a store of several registers.",
        why: "The register lists have to be in ascending order, which is known only now.",
        fixture: None,
    }
}
