//! Which registers, physical and virtual, are live where, judged by the operands alone.

use std::collections::BTreeSet;

use passlens_mir::{BlockId, Function, InstId, Reg, VReg};

use crate::LiveRegs;
use crate::live_regs::heads_backwards;

/// Lists name the largest live registers, and leave out those that are always reserved.
pub struct Liveness<'f> {
    function: &'f Function,
    /// By block position.
    at_start: Vec<Live>,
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

    fn list(&self) -> Vec<Reg> {
        let physical = self.physical.largest(|reg| !reg.is_always_reserved());
        physical
            .into_iter()
            .map(Reg::from)
            .chain(self.virtuals.iter().map(|&it| it.into()))
            .collect()
    }
}

impl<'f> Liveness<'f> {
    pub fn new(function: &'f Function) -> Self {
        let blocks = function.blocks();
        let mut liveness = Self { function, at_start: vec![Live::default(); blocks.len()] };
        let mut pending: BTreeSet<usize> = (0..blocks.len()).collect();
        while let Some(position) = pending.pop_last() {
            let block = blocks[position];
            let mut live = liveness.at_end(block);
            heads_backwards(function, block).for_each(|head| live.step_back(function, head));
            if live != liveness.at_start[position] {
                liveness.at_start[position] = live;
                let predecessors = function[block].predecessors().iter();
                pending.extend(predecessors.map(|&it| function.block_position(it)));
            }
        }
        liveness
    }

    fn at_end(&self, block: BlockId) -> Live {
        let function = self.function;
        let mut live = Live { physical: LiveRegs::restored_by(function, block), ..Live::default() };
        for successor in function[block].successors() {
            let incoming = &self.at_start[function.block_position(successor)];
            live.physical.add_all(&incoming.physical);
            live.virtuals.extend(&incoming.virtuals);
            let phis = function.insts(successor).take_while(|&inst| function[inst].is_phi());
            let pairs = phis.flat_map(|phi| function[phi].operands.windows(2));
            let ours = pairs.filter(|pair| pair[1].block() == Some(block));
            live.virtuals.extend(ours.filter_map(|pair| pair[0].reg()?.virt()));
        }
        live
    }

    pub fn on_entry(&self, block: BlockId) -> Vec<Reg> {
        self.at_start[self.function.block_position(block)].list()
    }

    /// What is live after each instruction, in order. A bundle's members share one answer.
    pub fn after_each(&self, block: BlockId) -> Vec<(InstId, Vec<Reg>)> {
        let mut live = self.at_end(block);
        let mut answers = vec![];
        for inst in self.function.insts_backwards(block) {
            answers.push((inst, live.list()));
            if !self.function.is_inside_bundle(inst) {
                live.step_back(self.function, inst);
            }
        }
        answers.reverse();
        answers
    }
}
