//! ARM's branches and predicates, as far as their text tells.

use passlens_isa::Opcode;
use passlens_syntax::listing::{AssemblyLine, Condition, MachineOperands, TargetSyntax};

use super::{Arm, TARGET, VPRED_R, vpred_operand};

const ALWAYS: &str = "14";
const CONDITIONS: &[&str] =
    &["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
const BARRIERS: &[&str] = &["b", "b.w", "b.n", "bx", "bxns", "eret", "tbb", "tbh", "trap", "udf"];
/// These are barriers when they write the program counter. Predicated forms are spelled otherwise.
const MOVES: &[&str] = &["add", "ldr", "mov", "subs"];
const POPS: &[&str] = &["ldm", "ldmda", "ldmdb", "ldmia", "ldmib", "pop"];

impl TargetSyntax for Arm {
    fn hide_defaults(&self, opcode: &str, operands: &mut MachineOperands) -> bool {
        // Each default has a `$noreg`. Looking for one first spares most other code the tables.
        let may_have_any = operands.indexes().any(|index| operands.is_no_register(index));
        let Some(opcode) = may_have_any.then(|| TARGET.opcode(opcode)).flatten() else {
            return false;
        };
        hide_always(opcode, operands);
        hide_unpredicated_lanes(opcode, operands);
        true
    }

    fn condition(&self, opcode: &str, code: Option<usize>) -> Option<Condition> {
        if matches!(opcode, "Bcc" | "tBcc" | "t2Bcc") {
            return Condition::in_table(CONDITIONS, code?);
        }
        let table: &[(&[&str], _, _)] = &[
            (&["tCBZ"], "zero", "not zero"),
            (&["tCBNZ"], "not zero", "zero"),
            (&["t2LoopEnd", "t2LE", "MVE_LETP"], "repeat", "done"),
            (&["t2WhileLoopStart", "t2WLS", "MVE_WLSTP"], "skip", "enter"),
        ];
        Condition::by_opcode(table, opcode)
    }

    fn is_barrier(&self, line: &AssemblyLine) -> Option<bool> {
        let pops = POPS.contains(&stem(line)) && line.words.last() == Some(&"pc");
        let is_trap = matches!(line.words[..], [".inst" | ".inst.n", "0xdefe" | "0xe7ffdefe"]);
        (BARRIERS.contains(&line.mnemonic) || moves_to_pc(line) || pops || is_trap).then_some(true)
    }

    fn jumps_indirectly(&self, line: &AssemblyLine) -> bool {
        let returns = || line.mentions(&["lr", "sp"]);
        matches!(stem(line), "tbb" | "tbh")
            || (stem(line) == "bx" || moves_to_pc(line)) && !returns()
    }
}

fn stem<'a>(line: &AssemblyLine<'a>) -> &'a str {
    line.mnemonic.trim_end_matches(".w")
}

fn moves_to_pc(line: &AssemblyLine) -> bool {
    MOVES.contains(&stem(line)) && line.words.get(1) == Some(&"pc")
}

/// `14, $noreg`, and the `$noreg` that an instruction has in place of `def $cpsr`.
fn hide_always(opcode: Opcode, operands: &mut MachineOperands) {
    let declared = opcode.operands();
    let Some(usual) = declared.iter().position(|operand| operand.is_predicate()) else { return };
    // An older release may have given the opcode one operand fewer.
    let is_always = |&it: &usize| operands.word(it) == ALWAYS && operands.is_no_register(it + 1);
    if let Some(position) = [usual, usual.saturating_sub(1)].into_iter().find(is_always) {
        operands.hide(position..position + 2);
    }
    let flags = declared.iter().position(|operand| operand.is_optional_def());
    if let Some(flags) = flags.filter(|&it| it > usual && operands.is_no_register(it)) {
        operands.hide(flags..flags + 1);
    }
}

/// MVE's `0, $noreg, $noreg`, with the undefined source of the inactive lanes.
fn hide_unpredicated_lanes(opcode: Opcode, operands: &mut MachineOperands) {
    let Some(start) = vpred_operand(opcode).filter(|&it| operands.word(it) == "0") else { return };
    let mut end = start + 1;
    while operands.is_no_register(end) {
        end += 1;
    }
    let has_inactive_lanes = opcode.operands()[start].kind() == VPRED_R;
    operands.hide(start..end + usize::from(has_inactive_lanes && operands.word(end) == "undef"));
}
