//! RISC-V's usual operands, as far as their text tells.

use passlens_syntax::listing::{MachineOperands, TargetSyntax};

use super::RiscV;

const DYNAMIC_ROUNDING: &str = "7";

impl TargetSyntax for RiscV {
    fn hide_defaults(&self, opcode: &str, operands: &mut MachineOperands) -> bool {
        let is_vector = opcode.starts_with("PseudoV");
        if is_vector {
            operands.hide_spelled(&["implicit $vl", "implicit $vtype"]);
            hide_unused_sources(operands);
        }
        let rounds = operands.hide_spelled(&["implicit $frm"]);
        if rounds || is_vector {
            operands.hide_exception_flag();
        }
        if rounds && opcode.starts_with('F') {
            let mode = operands.indexes().find(|&at| operands.word(at) == DYNAMIC_ROUNDING);
            operands.hide(mode.map_or(0..0, |at| at..at + 1));
        }
        rounds || is_vector
    }
}

/// The source of the lanes that are not written, where there is none, and the length, once
/// `vsetvli` has taken it over. Both are `$noreg` at some stage.
fn hide_unused_sources(operands: &mut MachineOperands) {
    for at in operands.indexes() {
        if operands.is_no_register(at) || (at == 1 && operands.word(at) == "undef") {
            operands.hide(at..at + 1);
        }
    }
}
