//! An instruction's operands, against what its opcode declares.

use crate::rules_of;
use passlens_isa::{OperandInfo, OperandKind, RegClass, op};

use super::Verifier;
use crate::{Inst, InstId, MemFlags, Operand, Reg, RegOperand, Symbol};

pub(super) type Check = Result<(), String>;

pub(super) fn require(holds: bool, fault: &str) -> Check {
    if holds { Ok(()) } else { Err(fault.to_owned()) }
}

fn may_be_extra(operand: &Operand) -> bool {
    let is_label = operand.address().is_some_and(|it| matches!(it.symbol, Symbol::Label(_)));
    operand.is_implicit()
        || operand.is_reg_mask()
        || is_label
        || matches!(operand, Operand::Metadata(_))
}

fn memory(inst: &Inst) -> Check {
    // A bundle's head repeats the accesses of its members.
    if inst.opcode == op::BUNDLE {
        return Ok(());
    }
    let describes = |flag| inst.memory.iter().any(|memory| memory.flags.contains(flag));
    require(!describes(MemFlags::LOAD) || inst.may_load(), "this opcode does not load")?;
    require(!describes(MemFlags::STORE) || inst.may_store(), "this opcode does not store")
}

fn role(inst: &Inst, index: usize, info: OperandInfo) -> Check {
    let (opcode, operand) = (inst.opcode, &inst.operands[index]);
    let Some(reg) = operand.as_reg() else {
        // A patch point's result is optional.
        let is_result = index < opcode.def_count() && opcode != op::PATCHPOINT;
        let wants_reg = info.kind() == OperandKind::Register || is_result;
        return require(!wants_reg || matches!(operand, Operand::Frame(_)), "has to be a register");
    };
    require(!reg.is_implicit(), "has to be explicit")?;
    if index < opcode.def_count() {
        return require(reg.is_def() || info.is_optional_def(), "has to be a definition");
    }
    let may_define = info.is_optional_def() || opcode.variadic_operands_are_defs();
    require(reg.is_use() || may_define, "cannot be a definition")?;
    let is_constant = matches!(info.kind(), OperandKind::Immediate | OperandKind::PcRelative);
    require(!is_constant, "cannot be a register")
}

impl Verifier<'_> {
    pub(super) fn instruction(&mut self, id: InstId) {
        let inst = &self.function[id];
        let wanted = inst.opcode.operands().len();
        if inst.operands.len() < wanted {
            return self.bad_inst(id, &format!("the opcode takes {wanted} operands"));
        }
        for index in 0..inst.operands.len() {
            if let Err(fault) = self.operand(inst, index) {
                self.bad_inst(id, &format!("operand {index} {fault}"));
            }
        }
        let rules = rules_of(inst.opcode.target());
        let checked = memory(inst).and_then(|()| self.types(inst));
        if let Err(fault) = checked.and_then(|()| rules.verify(inst, self.subtarget)) {
            self.bad_inst(id, &fault);
        }
    }

    fn operand(&self, inst: &Inst, index: usize) -> Check {
        let (operand, declared) = (&inst.operands[index], inst.opcode.operands());
        let info = declared.get(index).copied();
        let starts_list = inst.opcode.is_variadic() && index + 1 == declared.len();
        match info {
            Some(info) if !starts_list => role(inst, index, info)?,
            Some(_) => {}
            None => require(inst.opcode.is_variadic() || may_be_extra(operand), "is one too many")?,
        }
        let Some(reg) = operand.as_reg().filter(|operand| !operand.reg.is_none()) else {
            return Ok(());
        };
        let partner = info.and_then(OperandInfo::tied_to).map(|def| inst.reg_at(def));
        let differs = |other: &Reg| reg.reg.phys().zip(other.phys()).is_some_and(|it| it.0 != it.1);
        if let Some(other) = partner.filter(differs) {
            return Err(format!("is tied to {}, and has to be that register", self.name(other)));
        }
        if inst.is_debug() {
            Ok(())
        } else {
            self.register(inst, reg, info.and_then(|info| self.class_of(info)))
        }
    }

    fn class_of(&self, info: OperandInfo) -> Option<RegClass> {
        match info.class_depends_on_mode() {
            true => rules_of(self.function.target).class_in_mode(info.class()?, self.subtarget),
            false => info.class(),
        }
    }

    fn register(&self, inst: &Inst, operand: &RegOperand, wanted: Option<RegClass>) -> Check {
        let outside = |class: RegClass| Err(format!("has to be of class `{}`", class.name()));
        match operand.reg {
            Reg::Phys(reg) if inst.is_renamable(operand) && self.reserved.contains(reg) => {
                Err("is reserved, and so cannot be `renamable`".into())
            }
            Reg::Phys(reg) => wanted.filter(|class| !class.contains(reg)).map_or(Ok(()), outside),
            Reg::Virt(reg) => match (self.function.class_of(reg), operand.sub_reg) {
                (Some(class), Some(part)) if class.with_sub_reg(part) != Some(class) => {
                    Err(format!("has class `{}`, which has no `{}`", class.name(), part.name()))
                }
                (Some(class), None) => {
                    wanted.filter(|wanted| !wanted.has_sub_class_eq(class)).map_or(Ok(()), outside)
                }
                (Some(_), Some(_)) => Ok(()),
                (None, _) => self.generic_register(reg, operand, wanted),
            },
            Reg::None => Ok(()),
        }
    }
}
