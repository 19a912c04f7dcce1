use passlens_base::trace::StepStatus;

use crate::{COMBINER, CONSTP, PEEPHOLE, function, trace};

#[track_caller]
fn check(flags: &str, source: String, cause: &str) {
    let trace = trace(source, Some(flags));
    let step = &trace.functions[0].steps[0];
    let StepStatus::Refused { cause: given } = &step.status else { panic!("{:?}", step.status) };
    assert!(given.contains(cause), "{given}");
    assert!(!step.changed());
}

#[test]
fn a_second_definition_is_not_ssa() {
    let cause = "`%0` is defined more than once, on lines 5 and 6";
    check(PEEPHOLE, function(&["%0:gpr = SLI 1", "%0:gpr = SLI 2"]), cause);
    check(CONSTP, function(&["%0:intregs = A2_tfrsi 1", "%0:intregs = A2_tfrsi 2"]), cause);
}

#[test]
fn half_a_definition_is_not_ssa() {
    let source = function(&["undef %0.isub_lo:doubleregs = A2_tfrsi 1"]);
    check(CONSTP, source, "only the part `isub_lo` of `%0` is defined");
}

#[test]
fn the_header_may_deny_ssa() {
    let source = function(&["%0:intregs = A2_tfrsi 1"]).replace("body:", "isSSA: false\nbody:");
    check(CONSTP, source, "`isSSA: false`");
}

#[test]
fn bundles_come_too_late_for_these_passes() {
    check(CONSTP, function(&["BUNDLE {", "  A2_nop", "}"]), "`bb.0` already has a bundle");
}

#[test]
fn the_combiner_takes_no_virtual_registers() {
    check(COMBINER, function(&["%0:gpr = SLI 1"]), "`%0` is virtual");
}

#[test]
fn flags_read_without_a_condition_crash_llvm() {
    let source = function(&[
        "%0:gpr = ADD_I_LO $r0, 1",
        "SFSUB_F_RI_LO %0, 0, implicit-def $sr",
        "%1:gpr = COPY $sr",
    ]);
    check(PEEPHOLE, source, "`COPY` reads a compare's flags without a condition code");
}

#[test]
fn a_select_cannot_keep_a_physical_arm() {
    let source = function(&[
        "%0:gpr = SLI 1",
        "%1:gpr = ADD_R %0, %0, 0",
        "%2:gpr = SELECT %1, $r0, 7, implicit $sr",
    ]);
    check(PEEPHOLE, source, "names a physical register");
}
