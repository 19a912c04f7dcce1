//! What an operand of a Lanai instruction is for.

use crate::lanai::{op, reg};
use passlens_isa::{Opcode, PhysReg};
use passlens_mir::{Function, Inst, InstId, RegOperand};

use crate::lanai::Condition;
use crate::lanai::address::{self, ALU_CODE, BASE, OFFSET, UPDATES_AFTER, UPDATES_BEFORE, VALUE};

/// A sentence or two on an operand, where Lanai gives it a meaning of its own.
pub fn explain_operand(function: &Function, inst: InstId, index: usize) -> Option<String> {
    let inst = &function[inst];
    let register = inst.reg_operand(index);
    let role = match register.filter(|operand| operand.is_implicit()) {
        Some(operand) => implicit_role(inst, operand).map(String::from),
        None => explicit_role(inst, index),
    };
    let fixed_use = register.and_then(|operand| purpose(operand.reg.phys()?)).map(String::from);
    role.into_iter().chain(fixed_use).reduce(|role, fixed_use| format!("{role} {fixed_use}"))
}

fn implicit_role(inst: &Inst, operand: &RegOperand) -> Option<&'static str> {
    let is_fallback = inst.opcode.is_predicable() && operand.tied_to.is_some();
    is_fallback.then_some("The result when the condition fails; it shares the result's register.")
}

fn explicit_role(inst: &Inst, index: usize) -> Option<String> {
    if condition_operand(inst.opcode) == Some(index) {
        return Condition::from_code(inst.imm_at(index)?).map(describe_condition);
    }
    if address::immediate_form(inst.opcode).is_some() || inst.opcode == op::LDWz_RR {
        return access_role(inst, index);
    }
    let role = match (inst.opcode, index) {
        (op::SELECT, 1) => "The result when the condition holds.",
        (op::SELECT, 2) => "The result when the condition fails.",
        (op::SCC, 0) => "1 when the condition holds, otherwise 0.",
        (op::SFSUB_F_RR | op::SFSUB_F_RI_LO | op::SFSUB_F_RI_HI, 0) => {
            "The left side of the compare: the flags are those of left - right."
        }
        (op::SFSUB_F_RR | op::SFSUB_F_RI_LO, 1) => "The right side of the compare.",
        (op::BRCC, 0) => "Where it goes when the condition holds.",
        _ => return describe_immediate(inst.opcode, inst.imm_at(index)?),
    };
    Some(role.into())
}

fn condition_operand(opcode: Opcode) -> Option<usize> {
    match opcode {
        op::SCC | op::BRCC | op::BRR | op::BRIND_CC => Some(1),
        op::BRIND_CCA => Some(2),
        op::SELECT => Some(3),
        _ => opcode.first_predicate_operand(),
    }
}

fn describe_condition(condition: Condition) -> String {
    let name = format!("Condition `{}`: {}", condition.suffix(), condition.meaning());
    match condition.flags() {
        "" => format!("{name}."),
        flags => format!("{name}. It tests {flags}."),
    }
}

fn access_role(inst: &Inst, index: usize) -> Option<String> {
    let role = match index {
        VALUE if inst.opcode.may_store() => "The value that is stored.",
        VALUE => "The value that is loaded.",
        BASE => "The base of the address.",
        OFFSET => "The offset; the ALU code after it says how it combines with the base.",
        ALU_CODE => return describe_alu_code(inst.imm_at(index)?),
        _ => return None,
    };
    Some(role.into())
}

fn describe_alu_code(code: i64) -> Option<String> {
    let formula = address::formula(code)?;
    Some(if code & UPDATES_BEFORE != 0 {
        format!("ALU code: the base becomes `{formula}`, and that is the address.")
    } else if code & UPDATES_AFTER != 0 {
        format!("ALU code: the address is the base, which then becomes `{formula}`.")
    } else {
        format!("ALU code: the address is `{formula}`, and the base does not change.")
    })
}

fn describe_immediate(opcode: Opcode, value: i64) -> Option<String> {
    // The other half of an `and`'s mask is all ones, so that it passes through.
    let other_half: u32 = if opcode.name().starts_with("AND") { 0xffff } else { 0 };
    let half = u32::from(value as u16);
    match opcode {
        op::SL_I | op::SL_F_I | op::SA_I | op::SA_F_I => Some(describe_shift(opcode, value)),
        _ if opcode.name().ends_with("HI") => {
            Some(format!("The upper half of the operand `{:#010x}`.", half << 16 | other_half))
        }
        _ if opcode.name().ends_with("LO") => {
            Some(format!("The lower half of the operand `{:#010x}`.", other_half << 16 | half))
        }
        _ => None,
    }
}

fn describe_shift(opcode: Opcode, amount: i64) -> String {
    let direction = match opcode {
        _ if amount >= 0 => "left",
        op::SA_I | op::SA_F_I => "right, copying the sign,",
        _ => "right, filling with zeros,",
    };
    format!("Shifts {direction} by {}.", amount.unsigned_abs())
}

fn purpose(register: PhysReg) -> Option<&'static str> {
    Some(match register {
        reg::R0 => "`r0` always reads as 0.",
        reg::R1 => "`r1` always reads as -1.",
        reg::PC | reg::R2 => "`pc` (`r2`) is the program counter.",
        reg::SP | reg::R4 => "`sp` (`r4`) is the stack pointer.",
        reg::FP | reg::R5 => "`fp` (`r5`) is the frame pointer.",
        reg::RV | reg::R8 => "`rv` (`r8`) holds a function's return value.",
        reg::RCA | reg::R15 => "`rca` (`r15`) holds the return address.",
        reg::SR => "`sr` holds the flags: Z (zero), N (negative), V (overflow) and C (carry).",
        _ => return None,
    })
}
