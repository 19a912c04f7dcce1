//! Folds decided branches, and cuts off what cannot execute.

use crate::hexagon::op;
use passlens_base::trace::Reason;
use passlens_isa::op as generic;
use passlens_mir::{BlockId, Inst, InstId};

use super::Rewriter;
use crate::hexagon::evaluate::{Hexagon, predicate_sense};
use crate::hexagon::rules;
use crate::hexagon::solver::{Branch, Evaluator};

impl Rewriter<'_> {
    fn outcome(&self, branch: InstId) -> Branch {
        Hexagon.branch(&mut self.inputs(branch))
    }

    /// Where control can go from a block, if every branch that executes is decided.
    pub(super) fn exits(&self, block: BlockId) -> Option<Vec<BlockId>> {
        let function = &*self.function;
        if function.insts(block).any(|inst| function[inst].opcode == generic::INLINEASM_BR) {
            return None;
        }
        let branches = function.insts(block).skip_while(|&inst| !function[inst].opcode.is_branch());
        let executed =
            branches.filter(|&inst| self.solution.executes(inst) && !function[inst].is_debug());
        let next = match executed
            .map(|inst| self.outcome(inst))
            .find(|&outcome| outcome != Branch::NotTaken)
        {
            Some(Branch::Taken(target)) => Some(target),
            Some(_) => return None,
            None => function.next_block(block),
        };
        let pads = function[block].successors().filter(|&pad| function[pad].attributes.landing_pad);
        Some(pads.chain(next).collect())
    }

    pub(super) fn rewrite_branch(&mut self, branch: InstId, block_is_decided: bool) {
        let old = self.function[branch].opcode;
        if predicate_sense(old).is_none() {
            if old.is_conditional_branch() {
                self.note(branch, not_evaluated(old.name()));
            }
            return;
        }
        let finding =
            format!("`{}` is {}", self.operand_name(branch, 0), self.inputs(branch).cell(0));
        let next = self.function.next_block(self.function.block_of(branch));
        let (rule, effect, new) = match self.outcome(branch) {
            Branch::Undecided => return self.note(branch, self.undecided(branch, &finding)),
            _ if !block_is_decided => return self.note(branch, shares_its_block(&finding)),
            Branch::NotTaken => (
                &rules::BRANCH_NEVER_TAKEN,
                "never jumps and becomes a no-op".into(),
                Inst::new(op::A2_nop),
            ),
            Branch::Taken(target) => {
                let label = self.function[target].label();
                let (how, new) = match next == Some(target) {
                    true => (", the next block, and becomes a no-op", Inst::new(op::A2_nop)),
                    false => (" and becomes a plain jump", Inst::new(op::J2_jump).block(target)),
                };
                (&rules::BRANCH_ALWAYS_TAKEN, format!("always jumps to `{label}`{how}"), new)
            }
        };
        let inst = &mut self.function[branch];
        (inst.opcode, inst.operands) = (new.opcode, new.operands);
        self.note(
            branch,
            Reason::applied(rule, format!("{finding}, so `{}` {effect}.", old.name())),
        );
    }

    fn undecided(&self, branch: InstId, finding: &str) -> Reason {
        let predicate = self.function[branch].reg_at(0).virt();
        let origin = predicate.and_then(|reg| self.solution.first_unknown(reg));
        let (message, remedy) = match origin {
            Some((first, why)) if Some(first) == predicate => (
                format!("The branch stays: {why}."),
                "The predicate would have to be the same on every path.".to_owned(),
            ),
            Some((first, why)) => (
                format!("The branch stays: {finding}, because {why}."),
                format!("`{}` would have to be known.", self.name(first)),
            ),
            None => (
                format!("The branch stays: {finding}."),
                "The predicate would have to be always zero, or never.".to_owned(),
            ),
        };
        let definition = origin.and_then(|(first, _)| self.function.def_of(first));
        Reason::declined(&rules::BRANCH_UNDECIDED, message).with_remedy(remedy).about(definition)
    }

    /// As in LLVM's `MachineConstPropagator::removeCFGEdge`, the probabilities of the edges that
    /// stay are not scaled up.
    pub(super) fn remove_other_edges(&mut self, block: BlockId, exits: &[BlockId]) {
        let dead: Vec<BlockId> =
            self.function[block].successors().filter(|to| !exits.contains(to)).collect();
        for target in dead {
            self.function.remove_successor(block, target);
            let phis = self.function.insts(target).take_while(|&inst| self.function[inst].is_phi());
            for phi in phis.collect::<Vec<_>>() {
                remove_incoming(&mut self.function[phi], block);
            }
        }
    }

    pub(super) fn note_unreachable_blocks(&mut self) {
        for block in self.function.blocks().to_vec() {
            let Some(first) =
                self.function.first_inst(block).filter(|_| !self.solution.reaches(block))
            else {
                continue;
            };
            let message = format!(
                "`{}` cannot execute: it keeps no branch, and a later pass deletes it.",
                self.function[block].label()
            );
            self.note(first, Reason::applied(&rules::BLOCK_UNREACHABLE, message));
        }
    }

    pub(super) fn remove_unreachable_branches(&mut self) {
        let is_dead = |&inst: &InstId| {
            self.function[inst].opcode.is_branch() && !self.solution.executes(inst)
        };
        for branch in self.function.all_insts().filter(is_dead).collect::<Vec<_>>() {
            self.function.remove(branch);
            if self.solution.reaches(self.function.block_of(branch)) {
                let message = format!(
                    "An earlier branch always leaves the block, so `{}` goes.",
                    self.function[branch].opcode.name()
                );
                self.note(branch, Reason::applied(&rules::BRANCH_UNREACHABLE, message));
            }
        }
    }
}

fn remove_incoming(phi: &mut Inst, from: BlockId) {
    while let Some(label) = phi.operands.iter().rposition(|operand| operand.block() == Some(from)) {
        phi.operands.drain(label.saturating_sub(1)..=label);
    }
}

fn not_evaluated(branch: &str) -> Reason {
    Reason::declined(
        &rules::BRANCH_NOT_EVALUATED,
        format!("The branch stays: the pass does not evaluate `{branch}`."),
    )
}

fn shares_its_block(finding: &str) -> Reason {
    Reason::declined(
        &rules::BRANCH_BLOCK_UNDECIDED,
        format!("{finding}, but the branch stays: another way out of its block is not decided."),
    )
}
