//! Lanai's branches and predicates, as far as their text tells.

use passlens_syntax::listing::{AssemblyLine, Condition, MachineOperands, TargetSyntax};

use super::{Lanai, TARGET};

const ALWAYS: &str = "0";
const CONDITIONS: &[&str] = &[
    "t", "f", "ugt", "ule", "ult", "uge", "ne", "eq", "vc", "vs", "pl", "mi", "ge", "lt", "gt",
    "le",
];

impl TargetSyntax for Lanai {
    fn hide_defaults(&self, opcode: &str, operands: &mut MachineOperands) -> bool {
        // Looking at the text first spares most other code the tables.
        let may_have_one = !opcode.contains(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit());
        let Some(opcode) = may_have_one.then(|| TARGET.opcode(opcode)).flatten() else {
            return false;
        };
        let position = opcode.operands().iter().position(|operand| operand.is_predicate());
        if let Some(position) = position.filter(|&it| operands.word(it) == ALWAYS) {
            operands.hide(position..position + 1);
        }
        true
    }

    fn condition(&self, opcode: &str, code: Option<usize>) -> Option<Condition> {
        Condition::in_table(CONDITIONS, code.filter(|_| opcode == "BRCC")?)
    }

    fn is_barrier(&self, line: &AssemblyLine) -> Option<bool> {
        jumps(line).then_some(true)
    }

    fn jumps_indirectly(&self, line: &AssemblyLine) -> bool {
        jumps(line) && !line.mentions(&["%fp"])
    }

    fn stores_return_address(&self, line: &AssemblyLine) -> bool {
        line.words.starts_with(&["st", "%rca"])
    }
}

/// X86's `bt` tests a bit, and has two operands.
fn jumps(line: &AssemblyLine) -> bool {
    matches!(line.words[..], ["bt", _] | ["ld" | "mov" | "add", .., "%pc"])
}
