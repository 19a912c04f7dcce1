//! Rewrites a function from the solver's findings. Like LLVM, it deletes nothing but branches and
//! edges: later passes sweep up what is dead.

mod branches;
mod definitions;
mod faults;
mod operands;

use std::collections::HashMap;

use passlens_base::trace::Reason;
use passlens_mir::{At, BlockId, Function, Inst, InstId, VReg, print_reg};
use passlens_pass::{Context, Refusal};

use crate::hexagon::evaluate::Hexagon;
use crate::hexagon::solver::{Inputs, Solution};

struct Rewriter<'a> {
    function: &'a mut Function,
    solution: &'a Solution,
    /// A `CONST64` is a load, which a tiny core avoids unless the function is to be small.
    avoids_wide_loads: bool,
    /// Each with the original instruction that it is about.
    reasons: Vec<(InstId, Reason)>,
}

pub fn apply(
    function: &mut Function,
    solution: &Solution,
    context: &mut Context,
) -> Result<(), Refusal> {
    let positions: HashMap<InstId, usize> = function.all_insts().zip(0..).collect();
    let is_small = function.attributes.has("optsize") || function.attributes.has("minsize");
    let avoids_wide_loads = context.subtarget.has("tinycore") && !is_small;
    // Uses come before their definitions in this order, so no rule meets a register without a cell.
    let order = function.cfg().post_order().into_iter().map(|node| function.blocks()[node.index()]);
    let order: Vec<BlockId> = order.filter(|&block| function.first_inst(block).is_some()).collect();

    let mut rewriter = Rewriter { function, solution, avoids_wide_loads, reasons: vec![] };
    rewriter.note_unreachable_blocks();
    order.into_iter().try_for_each(|block| rewriter.rewrite_block(block))?;
    rewriter.remove_unreachable_branches();

    rewriter.reasons.sort_by_key(|(subject, _)| positions[subject]);
    rewriter.reasons.into_iter().for_each(|(_, reason)| context.reason(reason));
    Ok(())
}

impl Rewriter<'_> {
    fn rewrite_block(&mut self, block: BlockId) -> Result<(), Refusal> {
        let exits = self.exits(block);
        let executed =
            self.function.insts_backwards(block).filter(|&inst| self.solution.executes(inst));
        for inst in executed.collect::<Vec<_>>() {
            if self.function[inst].opcode.is_branch() {
                self.rewrite_branch(inst, exits.is_some());
            } else if let Some(result) = result_of(&self.function[inst]) {
                self.note_fault(inst, result);
                if !self.replace_definition(inst, result) {
                    self.simplify_operands(inst, result)?;
                }
            }
        }
        self.move_phis_to_the_top(block);
        if let Some(exits) = exits {
            self.remove_other_edges(block, &exits);
        }
        Ok(())
    }

    /// A constant that replaces a PHI was put right before it.
    fn move_phis_to_the_top(&mut self, block: BlockId) {
        let phis =
            self.function.insts_backwards(block).filter(|&inst| self.function[inst].is_phi());
        for phi in phis.collect::<Vec<_>>() {
            self.function.move_inst(phi, At::Start(block));
        }
    }

    fn inputs(&self, inst: InstId) -> Inputs<'_> {
        Inputs::new(self.function, &Hexagon, self.solution, inst)
    }

    fn name(&self, reg: VReg) -> String {
        print_reg(self.function, reg)
    }

    fn operand_name(&self, inst: InstId, index: usize) -> String {
        let Some(operand) = self.function[inst].reg_operand(index) else { return String::new() };
        let whole = print_reg(self.function, operand.reg);
        operand.sub_reg.map_or(whole.clone(), |part| format!("{whole}.{}", part.name()))
    }

    /// The reason is about `subject`, and then about whatever it already names.
    fn note(&mut self, subject: InstId, mut reason: Reason) {
        reason.about.insert(0, subject);
        self.reasons.push((subject, reason));
    }
}

fn result_of(inst: &Inst) -> Option<VReg> {
    inst.defs().next()?.reg.virt()
}
