//! Which registers, physical and virtual, are live where, judged by the operands alone.

use std::collections::BTreeSet;

use passlens_mir::{BlockId, Function, InstId, Reg, VReg};

use crate::live_regs::heads_backwards;
use crate::{Budget, LiveRegs, OverBudget};

/// Lists name the largest live registers, and leave out those that are always reserved.
pub struct Liveness<'f> {
    function: &'f Function,
    budget: &'f Budget,
    /// By block position.
    at_start: Vec<Live>,
    /// By block position: what the PHIs of its successors read at its end.
    read_by_phis: Vec<Vec<VReg>>,
}

#[derive(Clone, Default, PartialEq)]
struct Live {
    physical: LiveRegs,
    virtuals: BTreeSet<VReg>,
}

impl Live {
    fn step_back(&mut self, function: &Function, head: InstId) {
        self.physical.step_back(function, head);
        let insts = || function.bundle(head).map(|inst| &function[inst]);
        for reg in insts().flat_map(|inst| inst.defs()).filter_map(|def| def.reg.virt()) {
            self.virtuals.remove(&reg);
        }
        // A PHI reads at the end of a predecessor.
        let readers = insts().filter(|inst| !inst.is_debug() && !inst.is_phi());
        let reads = readers.flat_map(|inst| inst.reg_operands()).filter(|it| it.reads());
        self.virtuals.extend(reads.filter_map(|operand| operand.reg.virt()));
    }

    fn count(&self) -> usize {
        self.physical.count() + self.virtuals.len()
    }

    fn list(&self) -> Vec<Reg> {
        let physical = self.physical.largest(|reg| !reg.is_always_reserved());
        physical
            .into_iter()
            .map(Reg::from)
            .chain(self.virtuals.iter().map(|&it| it.into()))
            .collect()
    }
}

fn read_by_phis(function: &Function) -> Vec<Vec<VReg>> {
    let mut reads = vec![vec![]; function.blocks().len()];
    for &block in function.blocks() {
        let phis = function.insts(block).take_while(|&inst| function[inst].is_phi());
        for pair in phis.flat_map(|phi| function[phi].operands.windows(2)) {
            if let Some((reg, from)) = pair[0].reg().and_then(Reg::virt).zip(pair[1].block()) {
                reads[function.block_position(from)].push(reg);
            }
        }
    }
    reads
}

impl<'f> Liveness<'f> {
    pub fn new(function: &'f Function, budget: &'f Budget) -> Result<Self, OverBudget> {
        let blocks = function.blocks();
        let at_start = vec![Live::default(); blocks.len()];
        let mut liveness =
            Self { function, budget, at_start, read_by_phis: read_by_phis(function) };
        let mut pending: BTreeSet<usize> = (0..blocks.len()).collect();
        while let Some(position) = pending.pop_last() {
            let block = blocks[position];
            let mut live = liveness.at_end(block)?;
            budget
                .spend(function.insts(block).map(|inst| function[inst].operands.len() + 1).sum())?;
            heads_backwards(function, block).for_each(|head| live.step_back(function, head));
            if live != liveness.at_start[position] {
                liveness.at_start[position] = live;
                let predecessors = function[block].predecessors().iter();
                budget.spend(predecessors.len())?;
                pending.extend(predecessors.map(|&it| function.block_position(it)));
            }
        }
        Ok(liveness)
    }

    fn at_end(&self, block: BlockId) -> Result<Live, OverBudget> {
        let function = self.function;
        let mut live = Live { physical: LiveRegs::restored_by(function, block), ..Live::default() };
        for successor in function[block].successors() {
            let incoming = &self.at_start[function.block_position(successor)];
            self.budget.spend(incoming.count() + 1)?;
            match function[successor].attributes.landing_pad {
                true => {
                    live.physical.add_all(&incoming.physical.kept_by_unwinding(function, block))
                }
                false => live.physical.add_all(&incoming.physical),
            }
            // A copy is much quicker than inserting each.
            if live.virtuals.is_empty() {
                live.virtuals.clone_from(&incoming.virtuals);
            } else {
                live.virtuals.extend(&incoming.virtuals);
            }
        }
        let for_phis = &self.read_by_phis[function.block_position(block)];
        self.budget.spend(for_phis.len())?;
        live.virtuals.extend(for_phis);
        Ok(live)
    }

    pub fn on_entry(&self, block: BlockId) -> Vec<Reg> {
        self.at_start[self.function.block_position(block)].list()
    }

    /// What is live after each instruction, in order. A bundle's members share one answer.
    pub fn after_each(&self, block: BlockId) -> Result<Vec<(InstId, Vec<Reg>)>, OverBudget> {
        let mut live = self.at_end(block)?;
        let mut answers = vec![];
        for inst in self.function.insts_backwards(block) {
            self.budget.spend(live.count())?;
            answers.push((inst, live.list()));
            if !self.function.is_inside_bundle(inst) {
                live.step_back(self.function, inst);
            }
        }
        answers.reverse();
        Ok(answers)
    }
}
