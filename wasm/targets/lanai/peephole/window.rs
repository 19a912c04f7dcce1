//! What the walk has seen of a block so far, so that a compare need not search backwards.

use std::collections::HashMap;

use crate::lanai::{op, reg::SR};
use passlens_isa::Opcode;
use passlens_mir::{Function, Inst, InstId, Reg};

/// The subtraction that a `SUB` or a compare performs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Difference {
    /// The `SUB` that computes it.
    pub opcode: Opcode,
    pub left: Reg,
    pub right: Subtrahend,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subtrahend {
    Reg(Reg),
    Imm(i64),
}

impl Difference {
    pub fn of(inst: &Inst) -> Option<Self> {
        let (opcode, left) = match inst.opcode {
            op::SUB_R | op::SUB_I_LO | op::SUB_I_HI => (inst.opcode, 1),
            op::SFSUB_F_RR => (op::SUB_R, 0),
            op::SFSUB_F_RI_LO => (op::SUB_I_LO, 0),
            op::SFSUB_F_RI_HI => (op::SUB_I_HI, 0),
            _ => return None,
        };
        let right = match opcode {
            op::SUB_R => Subtrahend::Reg(inst.reg_at(left + 1)),
            _ => Subtrahend::Imm(inst.imm_at(left + 1)?),
        };
        Some(Self { opcode, left: inst.reg_at(left), right })
    }

    fn swapped(self) -> Option<Self> {
        let Subtrahend::Reg(right) = self.right else { return None };
        Some(Self { left: right, right: Subtrahend::Reg(self.left), ..self })
    }
}

#[derive(Default)]
pub struct Window {
    positions: HashMap<InstId, usize>,
    subtractions: HashMap<Difference, InstId>,
    last_flag_access: Option<InstId>,
}

impl Window {
    /// Takes in the next instruction of the block.
    pub fn pass(&mut self, function: &Function, id: InstId) {
        let inst = &function[id];
        self.positions.insert(id, self.positions.len());
        if inst.reads(SR) || inst.modifies(SR) {
            self.last_flag_access = Some(id);
        }
        if let Some(difference) = Difference::of(inst).filter(|_| !inst.opcode.is_compare()) {
            self.subtractions.insert(difference, id);
        }
    }

    /// Records that an instruction which has been passed now sets the flags.
    pub fn note_flag_setter(&mut self, inst: InstId) {
        if self.flag_access_after(inst).is_none() {
            self.last_flag_access = Some(inst);
        }
    }

    pub fn has(&self, inst: InstId) -> bool {
        self.positions.contains_key(&inst)
    }

    /// The nearest `SUB` of the same two operands, in either order.
    pub fn subtraction(&self, function: &Function, wanted: Difference) -> Option<InstId> {
        let orders = [Some(wanted), wanted.swapped()].into_iter().flatten();
        let seen = orders.filter_map(|difference| self.subtractions.get(&difference).copied());
        // An earlier fold may have removed one, or changed its opcode.
        let intact =
            seen.filter(|&sub| function.contains(sub) && function[sub].opcode == wanted.opcode);
        intact.max_by_key(|sub| self.positions[sub])
    }

    /// The last instruction so far that reads or writes the flags, if it follows `inst`.
    pub fn flag_access_after(&self, inst: InstId) -> Option<InstId> {
        self.last_flag_access.filter(|access| self.positions[access] > self.positions[&inst])
    }
}
