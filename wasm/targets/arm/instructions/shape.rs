//! Refuses instructions whose operands the passes could not rely on.

use crate::arm::{Traits, op};
use passlens_isa::OperandKind;
use passlens_isa::op::{COPY, PHI};
use passlens_mir::{Function, Inst, InstId};
use passlens_pass::Refusal;

use super::pseudo;
use crate::arm::words::located;

/// Once this passes, every declared operand of a loop pseudo or an MVE instruction can be indexed.
pub fn refuse_malformed(function: &Function) -> Result<(), Refusal> {
    let is_ours = |inst: &Inst| pseudo::is_any(inst) || Traits::of(inst.opcode).is_mve();
    let mut ours = function.all_insts().filter(|&inst| is_ours(&function[inst]));
    let fault = ours.find_map(|inst| Some((inst, fault(&function[inst])?)));
    fault.map_or(Ok(()), |(inst, fault)| Err(refusal(function, inst, &fault)))
}

fn fault(inst: &Inst) -> Option<String> {
    let (declared, given) = (inst.opcode.operands(), inst.explicit_operands());
    if declared.len() != given.len() {
        return Some(format!("has {} operands, and needs {}", given.len(), declared.len()));
    }
    declared.iter().zip(given).enumerate().find_map(|(index, (declared, given))| {
        let (fits, kind) = match declared.kind() {
            OperandKind::Memory => return None,
            OperandKind::PcRelative => (given.block().is_some(), "a block"),
            _ if declared.class().is_some() => (given.as_reg().is_some(), "a register"),
            _ => (given.as_reg().is_none(), "an immediate"),
        };
        (!fits).then(|| format!("needs {kind} as operand {index}"))
    })
}

pub fn refuse_virtual_registers(function: &Function) -> Result<(), Refusal> {
    let is_virtual =
        |&inst: &InstId| function[inst].reg_operands().any(|it| it.reg.virt().is_some());
    let fault = "names a virtual register, and this pass runs after register allocation";
    let found = function.all_insts().filter(|&inst| !function[inst].is_debug()).find(is_virtual);
    found.map_or(Ok(()), |inst| Err(refusal(function, inst, fault)))
}

/// For the instructions that a value is traced through; LLVM would pick a definition at random.
pub fn refuse_redefinitions(function: &Function) -> Result<(), Refusal> {
    let is_traced = |inst: &Inst| {
        pseudo::is_any(inst) || matches!(inst.opcode, COPY | PHI | op::t2MOVi | op::t2MOVi16)
    };
    let is_redefined = |&id: &InstId| {
        let result = function[id].defs().next().and_then(|def| def.reg.virt());
        is_traced(&function[id]) && result.is_some_and(|reg| function.def_of(reg).is_none())
    };
    let fault = "defines a register that has another definition, and this pass needs SSA form";
    let found = function.all_insts().find(is_redefined);
    found.map_or(Ok(()), |inst| Err(refusal(function, inst, fault)))
}

fn refusal(function: &Function, inst: InstId, fault: &str) -> Refusal {
    Refusal(format!("{} {fault}", located(function, inst)))
}
