//! AArch64's branches and usual operands, as far as their text tells.

use passlens_syntax::listing::{Condition, MachineOperands, TargetSyntax};

use super::AArch64;

const SHIFTING: [&str; 8] = ["ADD", "SUB", "AND", "BIC", "ORR", "ORN", "EOR", "EON"];

impl TargetSyntax for AArch64 {
    fn hide_defaults(&self, opcode: &str, operands: &mut MachineOperands) -> bool {
        if let Some(shift) = shift_of(opcode).filter(|&shift| operands.word(shift) == "0") {
            operands.hide(shift..shift + 1);
        }
        let rounds = operands.hide_spelled(&["implicit $fpcr"]);
        if rounds {
            operands.hide_exception_flag();
        }
        operands.hide_spelled(&["implicit-def dead $nzcv"]) || rounds
    }

    /// `Bcc` and its codes are ARM's too.
    fn condition(&self, opcode: &str, _code: Option<usize>) -> Option<Condition> {
        let table: &[(&[&str], _, _)] =
            &[(&["CBZ", "TBZ"], "zero", "not zero"), (&["CBNZ", "TBNZ"], "not zero", "zero")];
        Condition::by_opcode(table, opcode)
    }
}

/// The position of the operand that shifts the one before it.
fn shift_of(opcode: &str) -> Option<usize> {
    let (operation, rest) = opcode.split_at_checked(3)?;
    match (operation, rest.trim_start_matches('S')) {
        ("MOV", "ZWi" | "ZXi" | "NWi" | "NXi") => Some(2),
        ("MOV", "KWi" | "KXi") | ("ADD" | "SUB", "Wri" | "Xri") => Some(3),
        (_, "Wrs" | "Xrs") if SHIFTING.contains(&operation) => Some(3),
        _ => None,
    }
}
