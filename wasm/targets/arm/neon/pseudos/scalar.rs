//! Scalar pseudos that are one real instruction under another name.

use crate::arm::{op, reg, sub};
use passlens_base::trace::Reason;
use passlens_mir::{Inst, RegFlags};

use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

// A shifted operand has its kind of shift in three bits, and the amount above them.
const ARITHMETIC_RIGHT_BY_ONE: i64 = 1 | 1 << 3;
const LOGICAL_RIGHT_BY_ONE: i64 = 3 | 1 << 3;
const THROUGH_CARRY: i64 = 5;

fn alias(x: &mut Expansion, inst: Inst, how: &str) -> Reason {
    let message = format!("`{}` is `{}` {how}.", x.name(), inst.opcode.name());
    x.emit(inst);
    Reason::applied(&rules::ALIAS, message)
}

pub fn shift_by_one(x: &mut Expansion) -> Outcome {
    let inst = x.start(op::MOVsi).def(x.reg(0)?.0).operand(x.operand(1)?);
    let shift = match x.pseudo.opcode {
        op::LSRs1 => LOGICAL_RIGHT_BY_ONE,
        op::ASRs1 => ARITHMETIC_RIGHT_BY_ONE,
        _ => {
            let inst = x.with_implicit(inst.imm(THROUGH_CARRY).always().keeping_flags());
            return Ok(alias(x, inst, "with a rotation through the carry"));
        }
    };
    Ok(alias(x, inst.imm(shift).always().def(reg::CPSR), "with a shift by one that sets the carry"))
}

pub fn exception_return(x: &mut Expansion) -> Outcome {
    let inst = x.start(op::SUBri).def(reg::PC).reg(reg::LR).operands(x.operands(0..3)?);
    let inst = x.with_implicit(inst.reg_with(reg::CPSR, RegFlags::UNDEF));
    Ok(alias(x, inst, "into `pc`, which returns from an exception"))
}

pub fn pair(x: &mut Expansion) -> Outcome {
    let pair = x.reg(0)?.0;
    let is_load = x.pseudo.opcode == op::LOADDUAL;
    let flags = RegFlags::DEF.when(is_load);
    let inst = x
        .start(if is_load { op::LDRD } else { op::STRD })
        .reg_with(x.part(pair, sub::gsub_0)?, flags)
        .reg_with(x.part(pair, sub::gsub_1)?, flags)
        .operands(x.pseudo.operands.iter().skip(1));
    Ok(alias(x, x.with_memory(inst.always()), "on the two halves of its register pair"))
}
