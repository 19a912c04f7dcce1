//! What several stages need to know of ARM.

use crate::arm::ArmSubtarget;
use crate::arm::reg;
use passlens_isa::{Opcode, Subtarget};
use passlens_mir::{Inst, Operand, Reg};

pub const ALWAYS: i64 = 14;

/// Condition codes, as LLVM numbers them. Flipping the lowest bit gives the opposite one.
pub mod condition {
    pub const NAMES: [&str; 15] =
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", ""];

    pub const EQ: u32 = 0;
    pub const NE: u32 = 1;
    pub const HS: u32 = 2;
    pub const LO: u32 = 3;
    pub const MI: u32 = 4;
    pub const PL: u32 = 5;
    pub const VS: u32 = 6;
    pub const VC: u32 = 7;
    pub const HI: u32 = 8;
    pub const LS: u32 = 9;
    pub const GE: u32 = 10;
    pub const LT: u32 = 11;
    pub const GT: u32 = 12;
    pub const LE: u32 = 13;
}

pub fn by_mode(subtarget: &Subtarget, arm: Opcode, thumb: Opcode) -> Opcode {
    if subtarget.is_thumb() { thumb } else { arm }
}

/// Adds the operands that follow the arguments: a predicate, and flags that are not set.
pub fn completed(mut inst: Inst, condition: i64) -> Inst {
    let flags = if condition == ALWAYS { Reg::None } else { reg::CPSR.into() };
    let mut rest =
        [Operand::Imm(condition), Operand::register(flags, Default::default())].into_iter();
    let declared = inst.opcode.operands();
    for _ in inst.explicit_operands().len()..declared.len() {
        inst.add_operand(rest.next().unwrap_or(Operand::NO_REG));
    }
    inst
}

pub fn always(inst: Inst) -> Inst {
    completed(inst, ALWAYS)
}

/// The position of the condition code, which a register follows.
pub fn predicate_position(inst: &Inst) -> Option<usize> {
    inst.opcode.operands().iter().position(|operand| operand.is_predicate())
}

pub fn condition_of(inst: &Inst) -> i64 {
    predicate_position(inst).and_then(|position| inst.imm_at(position)).unwrap_or(ALWAYS)
}
