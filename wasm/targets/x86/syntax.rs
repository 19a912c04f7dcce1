//! x86's branches and usual operands, as far as their text tells.

use passlens_syntax::listing::{Condition, MachineOperands, TargetSyntax};

use super::X86;

const CONDITIONS: &[&str] =
    &["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"];
const CONTROL_WORDS: &[&str] = &["implicit $mxcsr", "implicit $fpcw"];
const UNREAD: &[&str] = &[
    "implicit-def dead $eflags",
    "implicit-def dead $fpsw",
    "implicit-def dead $ssp",
    "implicit-def $ssp",
    "implicit $ssp",
];

impl TargetSyntax for X86 {
    fn hide_defaults(&self, opcode: &str, operands: &mut MachineOperands) -> bool {
        let scale = operands.indexes().find(|&at| is_scale(opcode, operands, at));
        if let Some(scale) = scale {
            if operands.is_no_register(scale + 1) {
                operands.hide(scale..scale + 2);
            }
            if operands.is_no_register(scale + 3) {
                operands.hide(scale + 3..scale + 4);
            }
        }
        let rounds = operands.hide_spelled(CONTROL_WORDS);
        if rounds {
            operands.hide_exception_flag();
        }
        operands.hide_spelled(UNREAD) || rounds || scale.is_some()
    }

    fn condition(&self, opcode: &str, code: Option<usize>) -> Option<Condition> {
        if matches!(opcode, "JCC_1" | "JCC_2" | "JCC_4") {
            return Condition::in_table(CONDITIONS, code?);
        }
        // Until LLVM 9, there was an opcode for each condition: `JNE_1`.
        let name = opcode.strip_prefix('J')?.strip_suffix("_1")?;
        Condition::in_table(
            CONDITIONS,
            CONDITIONS.iter().position(|it| it.eq_ignore_ascii_case(name))?,
        )
    }
}

/// Whether an address has its second operand here: the scale, before an index, a displacement and
/// a segment. ARM has such operands too, with its `14` for "always", so the opcode has to tell.
fn is_scale(opcode: &str, operands: &MachineOperands, at: usize) -> bool {
    let is_number = |at| operands.word(at).starts_with(|c: char| c.is_ascii_digit() || c == '-');
    let has_shape = at > 0
        && matches!(operands.word(at), "1" | "2" | "4" | "8")
        && (operands.is_no_register(at + 3) || matches!(operands.word(at + 3), "$fs" | "$gs"))
        && !is_number(at - 1)
        && !is_number(at + 1);
    let names_memory = || {
        let form = opcode.trim_start_matches(|c: char| !c.is_ascii_lowercase() || c == 'x');
        opcode.starts_with("LEA") || form.trim_start_matches('r').starts_with('m')
    };
    let has_no_index = || operands.word(at) == "1" && operands.is_no_register(at + 1);
    has_shape && (names_memory() || (has_no_index() && operands.word(at + 2) != "14"))
}
