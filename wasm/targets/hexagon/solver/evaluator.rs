//! What the solver asks of a target.

use passlens_isa::{RegClass, SubRegIndex};
use passlens_mir::{BlockId, Function, Inst, InstId, Reg};

use super::Solution;
use crate::hexagon::lattice::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Branch {
    Taken(BlockId),
    NotTaken,
    /// Any successor of the block may follow.
    Undecided,
}

pub trait Evaluator {
    /// The value of an instruction's first result. `None` for an opcode that it does not evaluate.
    fn result(&self, inputs: &mut Inputs) -> Option<Cell>;

    /// Asked of a block's first branch, and of each instruction after it.
    fn branch(&self, inputs: &mut Inputs) -> Branch;

    /// The value of a sub-register, given that of the whole.
    fn part(&self, class: RegClass, part: SubRegIndex, whole: &Cell) -> Cell;
}

/// An instruction with what is known of its operands. It notes which of them are read, so that the
/// solver can say what a result depends on.
pub struct Inputs<'a> {
    pub function: &'a Function,
    pub inst: &'a Inst,
    evaluator: &'a dyn Evaluator,
    solution: &'a Solution,
    read: Vec<Reg>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        function: &'a Function,
        evaluator: &'a dyn Evaluator,
        solution: &'a Solution,
        inst: InstId,
    ) -> Self {
        Self { function, inst: &function[inst], evaluator, solution, read: vec![] }
    }

    /// Anything but a virtual register is unknown.
    pub fn cell(&mut self, index: usize) -> Cell {
        let Some(operand) = self.inst.reg_operand(index) else { return Cell::Unknown };
        self.read.push(operand.reg);
        let Some(reg) = operand.reg.virt() else { return Cell::Unknown };
        let whole = self.solution.cell(reg);
        match (operand.sub_reg, self.function.class_of(reg)) {
            (None, _) => whole.clone(),
            (Some(part), Some(class)) => self.evaluator.part(class, part, whole),
            (Some(_), None) => Cell::Unknown,
        }
    }

    pub fn class(&self, index: usize) -> Option<RegClass> {
        self.function.class_of(self.inst.reg_at(index).virt()?)
    }

    pub(super) fn into_read(self) -> Vec<Reg> {
        self.read
    }
}
