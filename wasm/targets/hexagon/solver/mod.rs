//! Sparse conditional constant propagation over machine SSA, after Wegman and Zadeck.
//!
//! Two kinds of fact grow together: an edge can execute, and a register's cell is lower than it
//! was. Each happens a bounded number of times and revisits only what depends on it, so the solver
//! ends after linear work. All that it knows of a target comes from an [`Evaluator`].

mod evaluator;
mod solution;
mod story;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, VecDeque};

use passlens_base::trace::SolverMove;
use passlens_mir::{BlockId, Function, InstId, OperandRef, VReg};

pub use evaluator::{Branch, Evaluator, Inputs};
pub use solution::Solution;
use story::{Cause, Via};

use crate::hexagon::lattice::Cell;

type Edge = (BlockId, BlockId);

/// Finds the fixed point, and tells `watch` of each move towards it.
pub fn solve(
    function: &Function,
    evaluator: &dyn Evaluator,
    watch: &mut dyn FnMut(SolverMove),
) -> Solution {
    let mut solver = Solver {
        function,
        evaluator,
        watch,
        solution: Solution::default(),
        phi_inputs: phi_inputs(function),
        edges: VecDeque::new(),
        uses: vec![],
    };
    if let Some(&entry) = function.blocks().first() {
        (solver.watch)(story::entry(function, entry));
        solver.enter(entry);
    }
    while let Some((edge, via)) = solver.edges.pop_front() {
        solver.follow(edge, via);
    }
    solver.solution
}

struct Solver<'a> {
    function: &'a Function,
    evaluator: &'a dyn Evaluator,
    watch: &'a mut dyn FnMut(SolverMove),
    solution: Solution,
    phi_inputs: HashMap<Edge, Vec<OperandRef>>,
    edges: VecDeque<(Edge, Via)>,
    /// Uses of lowered cells. A stack gives LLVM's depth-first order without its recursion.
    uses: Vec<OperandRef>,
}

fn phi_inputs(function: &Function) -> HashMap<Edge, Vec<OperandRef>> {
    let mut inputs: HashMap<Edge, Vec<OperandRef>> = HashMap::new();
    for inst in function.all_insts().filter(|&inst| function[inst].is_phi()) {
        for index in (1..function[inst].operands.len()).step_by(2) {
            let input = OperandRef { inst, index };
            if let Some(edge) = edge_of(function, input) {
                inputs.entry(edge).or_default().push(input);
            }
        }
    }
    inputs
}

fn edge_of(function: &Function, phi_input: OperandRef) -> Option<Edge> {
    let from = function[phi_input.inst].operands.get(phi_input.index + 1)?.block()?;
    Some((from, function.block_of(phi_input.inst)))
}

impl Solver<'_> {
    fn follow(&mut self, edge: Edge, via: Via) {
        if !self.solution.edges.insert(edge) {
            return;
        }
        (self.watch)(story::edge(self.function, edge, via));
        for input in self.phi_inputs.remove(&edge).unwrap_or_default() {
            self.visit_phi_input(input);
            self.settle();
        }
        self.enter(edge.1);
    }

    fn enter(&mut self, block: BlockId) {
        let function = self.function;
        if !self.solution.blocks.insert(block) {
            return;
        }
        for inst in function.insts(block).filter(|&inst| !function[inst].is_debug()) {
            if function[inst].opcode.is_branch() {
                return self.visit_branches(inst);
            }
            self.solution.insts.insert(inst);
            if !function[inst].is_phi() {
                self.visit(inst);
                self.settle();
            }
        }
        self.leave(block, function[block].successors(), Via::FallThrough);
    }

    fn settle(&mut self) {
        while let Some(used) = self.uses.pop() {
            let inst = &self.function[used.inst];
            if inst.is_phi() {
                self.visit_phi_input(used);
            } else if !self.solution.executes(used.inst) {
                // It is visited when its block is entered.
            } else if inst.opcode.is_branch() {
                self.visit_branches(used.inst);
            } else {
                self.visit(used.inst);
            }
        }
    }

    fn visit_phi_input(&mut self, input: OperandRef) {
        let edge = edge_of(self.function, input).filter(|edge| self.solution.edges.contains(edge));
        let result = self.function[input.inst].reg_at(0).virt();
        let (Some((from, _)), Some(result)) = (edge, result) else { return };
        let mut inputs = Inputs::new(self.function, self.evaluator, &self.solution, input.inst);
        let cell = inputs.cell(input.index);
        let read = inputs.into_read();
        self.lower(result, input.inst, &cell, &Cause::Incoming { from, read });
    }

    fn visit(&mut self, inst: InstId) {
        let function = self.function;
        let mut inputs = Inputs::new(function, self.evaluator, &self.solution, inst);
        let (cell, cause) = match self.evaluator.result(&mut inputs) {
            Some(cell) => (cell, Cause::Evaluated { read: inputs.into_read() }),
            None => (Cell::Unknown, Cause::NotEvaluated),
        };
        for (position, def) in function[inst].defs().enumerate() {
            match def.reg.virt() {
                Some(reg) if position == 0 => self.lower(reg, inst, &cell, &cause),
                Some(reg) => self.lower(reg, inst, &Cell::Unknown, &Cause::NotEvaluated),
                None => {}
            }
        }
    }

    fn lower(&mut self, reg: VReg, definition: InstId, value: &Cell, cause: &Cause) {
        let lowered = self.solution.cell(reg).meet(value);
        if lowered != *self.solution.cell(reg) {
            (self.watch)(story::lower(
                self.function,
                &mut self.solution,
                reg,
                definition,
                lowered,
                cause,
            ));
            self.uses.extend(self.function.uses_of(reg).into_iter().rev());
        }
    }

    /// Goes down a block's branches for as long as control can get past them.
    fn visit_branches(&mut self, first: InstId) {
        let function = self.function;
        let block = function.block_of(first);
        let (mut undecided, mut taken) = (None, None);
        for inst in [first].into_iter().chain(function.insts_after(first)) {
            self.solution.insts.insert(inst);
            match self.evaluator.branch(&mut Inputs::new(
                function,
                self.evaluator,
                &self.solution,
                inst,
            )) {
                Branch::Undecided => undecided = undecided.or(Some(inst)),
                Branch::Taken(target) if undecided.is_none() => {
                    taken = Some((target, inst));
                    break;
                }
                _ => {}
            }
        }
        let successors = || function[block].successors();
        if let Some(branch) = undecided {
            return self.leave(block, successors(), Via::Undecided(branch));
        }
        if successors().any(|next| function[next].attributes.inline_asm_target) {
            return self.leave(block, successors(), Via::InlineAsm);
        }
        if let Some((target, branch)) = taken {
            self.leave(block, [target], Via::Taken(branch));
        }
        self.leave(
            block,
            successors().filter(|&next| function[next].attributes.landing_pad),
            Via::Unwind,
        );
        if taken.is_none() {
            self.leave(block, function.next_block(block), Via::FallThrough);
        }
    }

    fn leave(&mut self, from: BlockId, targets: impl IntoIterator<Item = BlockId>, via: Via) {
        self.edges.extend(targets.into_iter().map(|to| ((from, to), via)));
    }
}
