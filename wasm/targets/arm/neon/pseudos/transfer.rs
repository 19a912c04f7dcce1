//! Other pseudos that take a tuple apart: table look-ups, and spills and reloads.

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::{Opcode, PhysReg};
use passlens_mir::RegFlags;

use super::rules;
use super::structure::{D_PARTS, with_list};
use crate::arm::neon::expansion::{
    ArmOperands, Expansion, Outcome, def_like, implicit, kill_whole,
};

fn d_registers(x: &Expansion, tuple: PhysReg, count: usize) -> Outcome<Vec<PhysReg>> {
    D_PARTS[..count].iter().map(|&index| x.part(tuple, index)).collect()
}

pub fn table(x: &mut Expansion, real: Opcode, length: usize) -> Outcome {
    // The table comes before the indexes and the predicate.
    let position = x.pseudo.opcode.operands().len() - 4;
    let (tuple, flags) = x.reg(position)?;
    let regs = d_registers(x, tuple, length)?;
    let inst = (x.start(real).operands(x.operands(0..position)?).reg(regs[0]))
        .operands(x.operands(position + 1..position + 4)?)
        .operand(implicit((tuple, flags & RegFlags::KILL)));
    x.emit(x.with_implicit(inst));
    let (real, regs) = (real.name(), x.spell_all(&regs));
    let message = format!("`{real}` looks up its bytes in {regs}, and names only the first.");
    Ok(Reason::applied(&rules::TABLE, message))
}

fn spill_reason(x: &Expansion, real: Opcode, tuple: PhysReg, regs: &[PhysReg]) -> Reason {
    let verb = if real == op::VLDMDIA { "loads" } else { "stores" };
    let (real, tuple, regs) = (real.name(), x.spell(tuple), x.spell_all(regs));
    Reason::applied(&rules::SPILL, format!("`{real}` {verb} {tuple} as {regs}."))
}

pub fn load_quad(x: &mut Expansion) -> Outcome {
    let (quad, flags) = x.reg(0)?;
    let regs = d_registers(x, quad, 2)?;
    let inst = with_list(x.start(op::VLDMDIA).operands(x.operands(1..4)?), &regs, def_like(flags));
    x.emit(x.with_memory(x.with_implicit(inst.operand(implicit((quad, def_like(flags)))))));
    Ok(spill_reason(x, op::VLDMDIA, quad, &regs))
}

pub fn store_quad(x: &mut Expansion) -> Outcome {
    let (quad, flags) = x.reg(0)?;
    let regs = d_registers(x, quad, 2)?;
    let inst = x.start(op::VSTMDIA).operands(x.operands(1..4)?);
    let mut inst = with_list(inst, &regs, RegFlags::empty());
    if flags.contains(RegFlags::KILL) {
        kill_whole(&mut inst, quad);
    }
    x.emit(x.with_memory(x.with_implicit(inst)));
    Ok(spill_reason(x, op::VSTMDIA, quad, &regs))
}

pub fn mve_tuple(x: &mut Expansion, length: usize) -> Outcome {
    let (tuple, flags) = x.reg(0)?;
    let regs = d_registers(x, tuple, length)?;
    let is_store = matches!(x.pseudo.opcode, op::MQQPRStore | op::MQQQQPRStore);
    let real = if is_store { op::VSTMDIA } else { op::VLDMDIA };
    let inst = x.start(real).operand(x.operand(1)?).always();
    let inst = with_list(inst, &regs, flags & (RegFlags::KILL | RegFlags::DEF))
        .operands(is_store.then(|| implicit((tuple, RegFlags::empty()))));
    x.emit(x.with_memory(x.with_implicit(inst)));
    Ok(spill_reason(x, real, tuple, &regs))
}
