//! `lens-branches`: falls through where it can, and gives Thumb's conditional instructions their
//! IT.
//!
//! Selection ends each block with a jump, wherever its successor lies. One to the next block is
//! needless, and a conditional branch to the next block can be turned round.
//!
//! ```text
//! before               after
//!   Bcc %bb.1, eq        Bcc %bb.2, ne
//!   B %bb.2
//! bb.1:                bb.1:
//! ```
//!
//! In each block:
//!
//! 1. Remove a jump to the next block, or invert the branch before the jump.
//! 2. In Thumb, put an `IT` before the conditional instructions.

use crate::arm::ArmSubtarget;
use crate::arm::{op, reg};
use passlens_base::trace::Reason;
use passlens_mir::{At, BlockId, Function, Inst, InstId, Operand, RegFlags};
use passlens_pass::{Context, Refusal};

use crate::arm::codegen::modes::{ALWAYS, condition_of, predicate_position};

pub mod rules {
    passlens_base::rules! {
        FALL_THROUGH = Applied "branches.fall-through" {
            checks: "A jump to the next block goes.",
            why: "Execution gets there by itself.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
        INVERTED = Applied "branches.inverted" {
            checks: "A conditional branch to the next block, with a jump after it, becomes the \
                opposite branch.",
            why: "One branch does the work of two.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
        IT_BLOCK = Applied "branches.it-block" {
            checks: "Conditional instructions in Thumb get an `IT`.",
            why: "In Thumb, only a branch holds its own condition.",
            fixture: None,
        }
    }
}

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    for block in function.blocks().to_vec() {
        fall_through(function, block, context);
        if context.subtarget.is_thumb() {
            add_it_blocks(function, block, context);
        }
    }
    Ok(())
}

fn target(inst: &Inst) -> Option<BlockId> {
    inst.operands.first()?.block()
}

fn fall_through(function: &mut Function, block: BlockId, context: &mut Context) {
    let is_jump = |&id: &InstId| {
        matches!(function[id].opcode, op::B | op::t2B) && condition_of(&function[id]) == ALWAYS
    };
    let (Some(jump), Some(next)) =
        (function.last_inst(block).filter(is_jump), function.next_block(block))
    else {
        return;
    };
    let label = function[next].label();
    if target(&function[jump]) == Some(next) {
        function.remove(jump);
        let message = format!("`{label}` comes next, so no jump to it is needed.");
        return context.reason(Reason::applied(&rules::FALL_THROUGH, message).about([jump]));
    }
    let branch = function
        .previous_inst(jump)
        .filter(|&id| matches!(function[id].opcode, op::Bcc | op::t2Bcc));
    let Some(branch) = branch.filter(|&id| target(&function[id]) == Some(next)) else { return };
    function[branch].operands[0] = function[jump].operands[0].clone();
    if let Some(position) = predicate_position(&function[branch]) {
        function[branch].operands[position] = Operand::Imm(condition_of(&function[branch]) ^ 1);
    }
    function.remove(jump);
    let message =
        format!("`{label}` comes next, so one branch on the opposite condition does for two.");
    context.reason(Reason::applied(&rules::INVERTED, message).about([branch, jump]));
}

fn add_it_blocks(function: &mut Function, block: BlockId, context: &mut Context) {
    let needs_it = |inst: &Inst| {
        let is_covered = inst.opcode.is_branch() || inst.reads(reg::ITSTATE);
        (condition_of(inst) != ALWAYS && !is_covered).then(|| condition_of(inst))
    };
    let insts: Vec<_> = function.insts(block).map(|id| (id, needs_it(&function[id]))).collect();
    for run in insts.chunk_by(|a, b| a.1 == b.1).flat_map(|run| run.chunks(4)) {
        let (first, Some(condition)) = run[0] else { continue };
        let it = function.derive(first, op::t2IT).imm(condition).imm(16 >> run.len());
        let it = function.insert(At::Before(first), it);
        for (&(id, _), count) in run.iter().zip(1..) {
            let flags = RegFlags::IMPLICIT | RegFlags::KILL.when(count == run.len());
            function[id].add_operand(Operand::register(reg::ITSTATE, flags));
        }
        let message = "In Thumb, only an instruction in an IT block can be conditional.";
        context.reason(Reason::applied(&rules::IT_BLOCK, message).about([it, first]));
    }
}
