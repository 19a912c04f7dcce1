//! The shape of a block: its PHIs, its terminators and its edges.

use crate::rules_of;
use passlens_isa::op;
use rustc_hash::FxHashSet;

use super::Verifier;
use crate::{BlockId, Inst, InstId, Operand, Properties};

/// A plain branch: where it goes, and whether it is conditional.
fn as_branch(inst: &Inst) -> Option<(BlockId, bool)> {
    let is_conditional = rules_of(inst.opcode.target()).plain_branch_is_conditional(inst)?;
    Some((inst.operands.iter().find_map(Operand::block)?, is_conditional))
}

impl Verifier<'_> {
    pub(super) fn block(&mut self, block: BlockId) {
        let successors: FxHashSet<_> = self.function[block].successors().collect();
        if successors.len() < self.function[block].edges().len() {
            self.bad_block(block, "lists a successor twice");
        }
        self.live_ins_in_ssa(block);
        self.phis(block);
        self.terminators(block);
        self.exits(block, &successors);
    }

    fn live_ins_in_ssa(&mut self, id: BlockId) {
        let (function, block) = (self.function, &self.function[id]);
        let is_entered_from_outside = function.block_position(id) == 0
            || block.attributes.landing_pad
            || block.attributes.inline_asm_target
            || block.is_address_taken();
        let has_phis = !function.properties.contains(Properties::NO_PHIS);
        if has_phis && function.tracks_liveness() && !is_entered_from_outside {
            let mut regs = block.live_ins.iter().map(|live_in| live_in.reg);
            let is_allocatable = |r: &passlens_isa::PhysReg| {
                r.is_in_allocatable_class() && !self.reserved.contains(*r)
            };
            if let Some(reg) = regs.find(is_allocatable) {
                let name = self.name(reg);
                self.bad_block(id, &format!("has {name} live in, though the function has PHIs"));
            }
        }
    }

    fn phis(&mut self, block: BlockId) {
        let function = self.function;
        let predecessors = function[block].predecessors().iter().copied().collect();
        let mut is_at_start = true;
        for inst in function.insts(block) {
            match (function[inst].is_phi(), is_at_start) {
                (true, true) => self.phi(inst, block, &predecessors),
                (true, false) => self.bad_inst(inst, "a PHI follows another kind of instruction"),
                (false, _) => is_at_start = false,
            }
        }
    }

    fn phi(&mut self, inst: InstId, block: BlockId, predecessors: &FxHashSet<BlockId>) {
        let function = self.function;
        let pairs = function[inst].operands.get(1..).unwrap_or_default().chunks(2);
        let sources = pairs.map(|pair| pair[0].reg().and(pair.get(1)?.block()));
        let Some(sources) = sources.collect::<Option<FxHashSet<_>>>() else {
            return self.bad_inst(inst, "a PHI takes pairs of a register and a block");
        };
        let is_stranger = |source: &BlockId| !predecessors.contains(source);
        let mut in_order = function[inst].operands.iter().filter_map(Operand::block);
        if let Some(stranger) = in_order.find(is_stranger) {
            self.bad_inst(inst, &format!("`{}` is no predecessor", function[stranger].label()));
        } else if sources.len() < predecessors.len()
            && !self.has_said_enough()
            && let Some(&missing) =
                function[block].predecessors().iter().find(|from| !sources.contains(from))
        {
            self.bad_inst(inst, &format!("no value comes from `{}`", function[missing].label()));
        }
    }

    fn terminators(&mut self, block: BlockId) {
        let function = self.function;
        let terminates = |head| function.bundle(head).any(|i| function[i].opcode.is_terminator());
        // Up to LLVM 11, if-conversion could leave a conditional return inside a block.
        let counts = |head: InstId| {
            function.dialect.release() > 11
                || !rules_of(function.target).is_predicated(&function[head])
        };
        let mut rest = function.top_level_insts(block).skip_while(|&head| {
            !terminates(head) || !counts(head) || function[head].opcode == op::G_INVOKE_REGION_START
        });
        if let Some(late) = rest.find(|&head| !terminates(head)) {
            self.bad_inst(late, "an instruction that is no terminator follows one that is");
        }
    }

    /// Where a block ends in plain branches, its successors are just where those lead.
    fn exits(&mut self, block: BlockId, successors: &FxHashSet<BlockId>) {
        let function = self.function;
        let is_opaque =
            |inst| function.is_inside_bundle(inst) || function[inst].opcode == op::EH_LABEL;
        let terminators = function.insts(block).filter(|&i| function[i].opcode.is_terminator());
        let branches: Option<Vec<_>> = terminators.map(|i| as_branch(&function[i])).collect();
        let Some(branches) = branches.filter(|_| !function.insts(block).any(is_opaque)) else {
            return;
        };
        let next = function.next_block(block);
        let (required, optional) = match branches[..] {
            // A block that ends in a call may never go on.
            [] => (vec![], next),
            [(to, false)] => (vec![to], None),
            [(to, true), (otherwise, false)] => (vec![to, otherwise], None),
            [(to, true)] if next.is_some() => ([to].into_iter().chain(next).collect(), None),
            [(_, true)] => return self.bad_block(block, "falls off the end of the function"),
            _ => return,
        };
        if let Some(&to) = required.iter().find(|to| !successors.contains(to)) {
            let label = function[to].label();
            self.bad_block(block, &format!("goes on to `{label}`, which is not a successor"));
        }
        let is_explained = |to: &BlockId| {
            let attributes = &function[*to].attributes;
            required.contains(to)
                || optional == Some(*to)
                || attributes.landing_pad
                || attributes.inline_asm_target
        };
        if let Some(to) = function[block].successors().find(|to| !is_explained(to)) {
            let label = function[to].label();
            self.bad_block(block, &format!("has the successor `{label}`, but never goes there"));
        }
    }
}
