//! The pseudo-instructions that stand for a hardware loop until the last pass.

use crate::arm::op;
use passlens_mir::{BlockId, Inst, Operand};

pub fn is_do_start(inst: &Inst) -> bool {
    matches!(inst.opcode, op::t2DoLoopStart | op::t2DoLoopStartTP)
}

/// A start that skips the loop when the count is zero.
pub fn is_while_start(inst: &Inst) -> bool {
    matches!(inst.opcode, op::t2WhileLoopStart | op::t2WhileLoopStartLR | op::t2WhileLoopStartTP)
}

pub fn is_start(inst: &Inst) -> bool {
    is_do_start(inst) || is_while_start(inst)
}

pub fn is_decrement(inst: &Inst) -> bool {
    matches!(inst.opcode, op::t2LoopDec | op::t2LoopEndDec)
}

pub fn is_end(inst: &Inst) -> bool {
    matches!(inst.opcode, op::t2LoopEnd | op::t2LoopEndDec)
}

pub fn is_any(inst: &Inst) -> bool {
    is_start(inst) || is_decrement(inst) || is_end(inst) || inst.opcode == op::t2WhileLoopSetup
}

/// The number of elements, on a start that names it beside the number of iterations.
pub fn element_count(start: &Inst) -> Option<&Operand> {
    let names_it = matches!(start.opcode, op::t2DoLoopStartTP | op::t2WhileLoopStartTP);
    start.operands.get(2).filter(|_| names_it)
}

/// The counter that an end tests.
pub fn counter(end: &Inst) -> &Operand {
    &end.operands[end.opcode.def_count()]
}

/// Where an end or a `while` start branches.
pub fn target(inst: &Inst) -> Option<BlockId> {
    inst.operands.iter().find_map(Operand::block)
}
