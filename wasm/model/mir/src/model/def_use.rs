//! Where virtual registers are defined and used.
//!
//! Any access that could change an instruction marks it stale, and the next query indexes only
//! the stale ones again. So passes edit operands directly, and answers are always current.

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use passlens_base::trace::InstId;

use super::{Function, Reg, RegFlags, RegOperand, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OperandRef {
    pub inst: InstId,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Def,
    Use,
    DebugUse,
}

type Mention = (VReg, Role, OperandRef);

#[derive(Clone, Debug, Default)]
pub(super) struct DefUse {
    mentions: BTreeSet<Mention>,
    by_inst: SecondaryMap<InstId, Vec<Mention>>,
    stale: Vec<InstId>,
    is_stale: SecondaryMap<InstId, bool>,
}

impl DefUse {
    pub fn invalidate(&mut self, inst: InstId) {
        if !std::mem::replace(&mut self.is_stale[inst], true) {
            self.stale.push(inst);
        }
    }

    fn refresh(&mut self, function: &Function) {
        while let Some(inst) = self.stale.pop() {
            self.is_stale[inst] = false;
            for mention in self.by_inst[inst].drain(..) {
                self.mentions.remove(&mention);
            }
            if function.contains(inst) {
                self.by_inst[inst].extend(mentions_in(function, inst));
                self.mentions.extend(&self.by_inst[inst]);
            }
        }
    }
}

fn mentions_in(function: &Function, inst: InstId) -> impl Iterator<Item = Mention> {
    let use_role = if function[inst].is_debug() { Role::DebugUse } else { Role::Use };
    function[inst].operands.iter().enumerate().filter_map(move |(index, operand)| {
        let operand = operand.as_reg()?;
        let role = if operand.is_def() { Role::Def } else { use_role };
        Some((operand.reg.virt()?, role, OperandRef { inst, index }))
    })
}

/// Lists are in the order in which the instructions were made, and hold one entry an operand.
impl Function {
    fn mentions(&self, reg: VReg, role: Role, most: usize) -> Vec<OperandRef> {
        let mut index = self.def_use.borrow_mut();
        index.refresh(self);
        let first = (reg, role, OperandRef { inst: InstId::new(0), index: 0 });
        let found = index.mentions.range(first..).take_while(|m| (m.0, m.1) == (reg, role));
        found.take(most).map(|mention| mention.2).collect()
    }

    pub fn defs_of(&self, reg: VReg) -> Vec<OperandRef> {
        self.mentions(reg, Role::Def, usize::MAX)
    }

    /// The instruction that defines `reg`, if exactly one does.
    pub fn def_of(&self, reg: VReg) -> Option<InstId> {
        let first = self.mentions(reg, Role::Def, 1).first()?.inst;
        let past_first = (reg, Role::Def, OperandRef { inst: first, index: usize::MAX });
        let next = self.def_use.borrow().mentions.range(past_first..).next().copied();
        next.is_none_or(|next| (next.0, next.1) != (reg, Role::Def)).then_some(first)
    }

    /// Without those in debug instructions.
    pub fn uses_of(&self, reg: VReg) -> Vec<OperandRef> {
        self.mentions(reg, Role::Use, usize::MAX)
    }

    pub fn debug_uses_of(&self, reg: VReg) -> Vec<OperandRef> {
        self.mentions(reg, Role::DebugUse, usize::MAX)
    }

    /// The use outside debug instructions, if there is exactly one.
    pub fn only_use_of(&self, reg: VReg) -> Option<OperandRef> {
        if let [only] = self.mentions(reg, Role::Use, 2)[..] { Some(only) } else { None }
    }

    /// Whether anything but a debug instruction uses it.
    pub fn is_used(&self, reg: VReg) -> bool {
        !self.mentions(reg, Role::Use, 1).is_empty()
    }

    fn edit_mentions(&mut self, reg: VReg, roles: &[Role], edit: impl Fn(&mut RegOperand)) {
        for &role in roles {
            for OperandRef { inst, index } in self.mentions(reg, role, usize::MAX) {
                self[inst].reg_operand_mut(index).map(&edit);
            }
        }
    }

    /// In every use, debug ones too.
    pub fn replace_uses(&mut self, old: VReg, new: impl Into<Reg> + Copy) {
        self.edit_mentions(old, &[Role::Use, Role::DebugUse], |operand| operand.set_reg(new));
    }

    pub fn clear_kill_flags(&mut self, reg: VReg) {
        // Flags are not indexed, so nothing goes stale.
        for OperandRef { inst, index } in self.uses_of(reg) {
            if let Some(operand) = self.inst_data[inst].reg_operand_mut(index) {
                operand.flags.remove(RegFlags::KILL);
            }
        }
    }
}
