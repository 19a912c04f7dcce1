//! `VLD1`–`VLD4` and `VST1`–`VST4`: the allocator gave a tuple; the instruction names D registers.

use crate::arm::{class, sub};
use passlens_base::trace::Reason;
use passlens_isa::{PhysReg, SubRegIndex};
use passlens_mir::{Inst, RegFlags};

use super::rules;
use super::shape::{Lanes, Shape};
use crate::arm::neon::expansion::{Expansion, Outcome, def_like, implicit, kill_whole};

pub const D_PARTS: [SubRegIndex; 8] = [
    sub::dsub_0,
    sub::dsub_1,
    sub::dsub_2,
    sub::dsub_3,
    sub::dsub_4,
    sub::dsub_5,
    sub::dsub_6,
    sub::dsub_7,
];

pub fn expand(x: &mut Expansion, shape: &Shape) -> Outcome {
    match (shape.lanes, shape.is_load) {
        (Lanes::One, _) => lane(x, shape),
        (_, true) => load(x, shape),
        (_, false) => store(x, shape),
    }
}

fn accessed(x: &Expansion, shape: &Shape, tuple: PhysReg, first: usize) -> Outcome<Vec<PhysReg>> {
    let indexes = D_PARTS[first..].iter().step_by(shape.step).take(shape.count);
    indexes.map(|&index| x.part(tuple, index)).collect()
}

pub fn with_list(inst: Inst, regs: &[PhysReg], flags: RegFlags) -> Inst {
    regs.iter().fold(inst, |inst, &reg| inst.reg_with(reg, flags))
}

/// Adds the updated address, the address with its alignment, and the increment, which the pseudo
/// has from `start` on. Also returns where its next operand is.
fn with_address(x: &Expansion, shape: &Shape, inst: Inst, start: usize) -> Outcome<(Inst, usize)> {
    let end = start + usize::from(shape.updates_address) + 2;
    let inst = inst.operands(x.operands(start..end + usize::from(shape.real_has_increment()))?);
    Ok((inst, end + usize::from(shape.has_increment)))
}

fn load(x: &mut Expansion, shape: &Shape) -> Outcome {
    let (tuple, flags) = x.reg(0)?;
    let regs = accessed(x, shape, tuple, shape.first)?;
    let listed = if shape.lists_all {
        regs.clone()
    } else if shape.lanes == Lanes::Repeated {
        let pair = class::DPairSpc.matching_super_reg(regs[0], sub::dsub_0);
        vec![pair.ok_or_else(|| x.refusal("loads registers that form no spaced pair"))?]
    } else {
        vec![regs[0]]
    };
    let inst = with_list(x.start(shape.real), &listed, def_like(flags));
    let (inst, next) = with_address(x, shape, inst, 1)?;
    let predicate = next + usize::from(shape.keeps_rest);
    let mut inst = inst.operands(x.operands(predicate..predicate + 2)?);
    if shape.keeps_rest {
        inst.add_operand(implicit(x.reg(next)?));
    }
    inst.add_operand(implicit((tuple, def_like(flags))));
    x.emit(x.with_memory(x.with_implicit(inst)));

    let what = if shape.lanes == Lanes::Repeated { "fills every lane of" } else { "loads" };
    let rest = if shape.keeps_rest { ", and keeps its other registers" } else { "" };
    let (real, regs, tuple) = (shape.real.name(), x.spell_all(&regs), x.spell(tuple));
    Ok(Reason::applied(&rules::LOAD, format!("`{real}` {what} {regs} of {tuple}{rest}.")))
}

fn store(x: &mut Expansion, shape: &Shape) -> Outcome {
    let (inst, next) = with_address(x, shape, x.start(shape.real), 0)?;
    let (tuple, flags) = x.reg(next)?;
    let regs = accessed(x, shape, tuple, shape.first)?;
    let listed = &regs[..if shape.lists_all { regs.len() } else { 1 }];
    let inst = with_list(inst, listed, flags & RegFlags::UNDEF);
    let mut inst = inst.operands(x.operands(next + 1..next + 3)?);
    match flags & (RegFlags::UNDEF | RegFlags::KILL) {
        RegFlags::KILL => kill_whole(&mut inst, tuple),
        flags if flags.is_empty() => inst.add_operand(implicit((tuple, flags))),
        _ => {}
    }
    x.emit(x.with_memory(x.with_implicit(inst)));

    let (real, regs, tuple) = (shape.real.name(), x.spell_all(&regs), x.spell(tuple));
    Ok(Reason::applied(&rules::STORE, format!("`{real}` stores {regs} of {tuple}.")))
}

/// An instruction reaches only the lanes of D registers, so a lane of Q registers picks their
/// low or their high halves.
fn lane(x: &mut Expansion, shape: &Shape) -> Outcome {
    let position = x.pseudo.opcode.operands().len() - 3;
    let (written, per_register) = (x.imm(position)?, i64::from(64 / shape.element_bits));
    if !(0..per_register * shape.step as i64).contains(&written) {
        return Err(x.refusal(&format!("names lane {written}, which its registers do not have")));
    }
    let (half, lane) = (written / per_register, written % per_register);
    let (tuple, source) = x.reg(position - 1)?;
    let result = shape.is_load.then(|| x.reg(0)).transpose()?;
    let regs = accessed(x, shape, result.map_or(tuple, |result| result.0), half as usize)?;

    let mut inst = x.start(shape.real);
    if let Some((_, flags)) = result {
        inst = with_list(inst, &regs, def_like(flags));
    }
    let (inst, _) = with_address(x, shape, inst, shape.is_load.into())?;
    let inst = with_list(inst, &regs, source & (RegFlags::UNDEF | RegFlags::KILL))
        .imm(lane)
        .operands(x.operands(position + 1..position + 3)?)
        .operand(implicit((tuple, source)))
        .operands(result.map(|(tuple, flags)| implicit((tuple, def_like(flags)))));
    x.emit(x.with_memory(x.with_implicit(inst)));

    let (real, regs) = (shape.real.name(), x.spell_all(&regs));
    let what = format!(
        "`{real}` {} lane {lane} of {regs}",
        if shape.is_load { "loads" } else { "stores" }
    );
    let message = match (shape.step, half) {
        (1, _) => format!("{what}."),
        (_, 0) => format!("Lane {written} lies in the low half of a Q register, so {what}."),
        _ => format!("Lane {written} lies in the high half of a Q register, so {what}."),
    };
    Ok(Reason::applied(&rules::LANE, message))
}
