//! `arm-mve-vpt-opts`: before register allocation, shapes loops and masks for the later passes.
//!
//! A loop's counter becomes one that cannot be spilled, and its start learns the element count.
//! Masks are rewritten so that only one is live at a time, because there is one mask register.
//!
//! ```text
//! before                    after
//! %3 = t2LoopDec %2, 1
//! t2LoopEnd %3, %bb.1       %3 = t2LoopEndDec %2, %bb.1
//! ```
//!
//! 1. For each loop, the outer ones first: join the halves of a `while` start (`while_start`),
//!    merge the decrement into the end or revert the loop (`merge`), and hand the element count to
//!    the start (`element_count`).
//! 2. For each block: reuse constant masks (`constants`), turn an opposite compare into a `VPNOT`
//!    (`compares`), bring older masks back with a `VPNOT` (`old_masks`), and turn a `VPSEL` into a
//!    predicated move (`selects`).

mod compares;
mod constants;
mod counter;
mod element_count;
mod merge;
mod old_masks;
pub mod rules;
mod selects;
mod while_start;

use crate::arm::ArmSubtarget;
use crate::arm::{class, op};
use passlens_analysis::Flow;
use passlens_mir::{Function, Inst, InstId, Reg};
use passlens_pass::{Context, Refusal};

use crate::arm::instructions::{self, Predicates};

pub const MERGE_END: &str = "arm-enable-merge-loopenddec";
pub const SET_LR_PREDICATE: &str = "arm-set-lr-predicate";

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    if !context.subtarget.is_thumb2() || !context.subtarget.has("lob") {
        return Ok(());
    }
    instructions::refuse_malformed(function)?;
    instructions::refuse_redefinitions(function)?;
    let flow = Flow::new(function);
    let merges = context.options.switch(MERGE_END, true);
    let names_counter = context.options.switch(SET_LR_PREDICATE, true);
    let mut reasons = vec![];
    for id in flow.loops_outer_first() {
        reasons.extend(while_start::join(function, &flow, id, merges)?);
        if merges {
            reasons.extend(merge::run(function, &flow, id, context.subtarget));
        }
        reasons.extend(element_count::pass_to_start(function, &flow, id, names_counter));
    }
    for block in function.blocks().to_vec() {
        reasons.extend(constants::reuse(function, block));
        reasons.extend(compares::invert_instead(function, block));
        reasons.extend(old_masks::recompute(function, block));
        reasons.extend(selects::to_predicated_moves(function, block));
    }
    reasons.into_iter().for_each(|reason| context.reason(reason));
    Ok(())
}

fn is_mask(function: &Function, reg: Reg) -> bool {
    reg.virt().is_some_and(|reg| function.class_of(reg) == Some(class::VCCR))
}

/// LLVM judges by the first operand, even if that is a use.
fn makes_mask(function: &Function, inst: InstId) -> bool {
    is_mask(function, function[inst].reg_at(0))
}

fn vpnot(function: &Function, origin: InstId, result: impl Into<Reg>, mask: Reg) -> Inst {
    function.derive(origin, op::MVE_VPNOT).def(result).reg(mask).on_all_lanes()
}

/// The position of the first use of exactly `reg` that is `killed`.
fn kill_of(inst: &Inst, reg: Reg) -> Option<usize> {
    let kills =
        |index: &usize| inst.reg_operand(*index).is_some_and(|it| it.is_kill() && it.reg == reg);
    (0..inst.operands.len()).find(kills)
}

fn clear_kill(function: &mut Function, inst: InstId, index: usize) {
    if let Some(operand) = function[inst].reg_operand_mut(index) {
        operand.flags.remove(passlens_mir::RegFlags::KILL);
    }
}
