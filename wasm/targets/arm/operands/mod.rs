//! Says in words what an operand of an ARM instruction means.

mod address;
mod immediate;
mod predicate;
mod role;

use passlens_isa::OperandInfo;
use passlens_mir::{Function, Inst, InstId, print_reg};

/// One sentence, with `backticks` around code. `index` counts all operands, definitions first.
pub fn explain_operand(function: &Function, inst: InstId, index: usize) -> Option<String> {
    let site = Site { function, inst: &function[inst], index };
    site.inst.operands.get(index)?;
    let explainers = [predicate::explain, address::explain, immediate::explain, role::explain];
    explainers.iter().find_map(|explain| explain(site))
}

/// An operand in its instruction.
#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Function,
    inst: &'a Inst,
    index: usize,
}

impl Site<'_> {
    fn name(self) -> &'static str {
        self.inst.opcode.name()
    }

    /// `None` for an implicit operand, or one in a list of registers.
    fn declared(self) -> Option<OperandInfo> {
        let is_explicit = self.index < self.inst.explicit_operands().len();
        self.inst.opcode.operands().get(self.index).copied().filter(|_| is_explicit)
    }

    fn imm(self) -> Option<i64> {
        self.inst.imm_at(self.index)
    }

    fn is_no_reg(self) -> bool {
        self.inst.reg_operand(self.index).is_some_and(|operand| operand.reg.is_none())
    }

    /// Another operand's register, without backticks; `None` for `$noreg` and for no register.
    fn reg_at(self, index: usize) -> Option<String> {
        let reg = Some(self.inst.reg_at(index)).filter(|reg| !reg.is_none())?;
        Some(print_reg(self.function, reg))
    }
}

#[cfg(test)]
mod tests;
