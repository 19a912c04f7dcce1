//! `lens-branches`: falls through where it can, and gives Thumb's conditional instructions their IT.

use crate::arm::ArmSubtarget;
use passlens_mir::{At, BlockId, Function, Inst, InstId, Operand, RegFlags};
use passlens_pass::{Context, Refusal};
use crate::arm::{op, reg};
use passlens_base::trace::Reason;

use crate::arm::codegen::modes::{ALWAYS, condition_of, predicate_position};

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
        return context.reason(Reason::applied("branches.fall-through", message).about([jump]));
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
    context.reason(Reason::applied("branches.inverted", message).about([branch, jump]));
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
        context.reason(Reason::applied("branches.it-block", message).about([it, first]));
    }
}
