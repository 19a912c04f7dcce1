//! Replaces a loop's pseudos with `DLS`, `WLS` and `LE`, or their tail-predicated forms.

use crate::arm::{op, reg};
use passlens_base::trace::Reason;
use passlens_mir::{Function, InstId};

use super::candidate::Parts;
use super::rules;
use super::tail::Plan;
use crate::arm::instructions::pseudo;
use crate::arm::words::{label, name, register};

pub fn start(
    function: &mut Function,
    start: InstId,
    plan: Option<&Plan>,
    keeps_dls: bool,
) -> Vec<Reason> {
    let skip = pseudo::target(&function[start]);
    let (opcode, count, unit) = match (plan, skip) {
        (Some(plan), None) => (plan.width.dlstp, &plan.elements, "elements"),
        (Some(plan), Some(_)) => (plan.width.wlstp, &plan.elements, "elements"),
        (None, None) => (op::t2DLS, &function[start].operands[1], "iterations"),
        (None, Some(_)) => (op::t2WLS, &function[start].operands[1], "iterations"),
    };
    let count_reg = count.reg().unwrap_or_default();
    if opcode == op::t2DLS && count_reg == reg::LR && !keeps_dls {
        function.remove(start);
        let message = "The count is in `$lr` already, so the loop needs no `DLS`.";
        return vec![Reason::applied(&rules::START_OMITTED, message).about([start])];
    }
    let inst = function.derive(start, opcode).def(reg::LR).operand(count);
    let made = function.replace(start, skip.into_iter().fold(inst, |inst, it| inst.block(it)));
    let message = format!(
        "{} starts the loop with the number of {unit} in {}{}.",
        name(function, made),
        register(function, count_reg),
        if skip.is_some() { ", and skips it if that is zero" } else { "" },
    );
    let reason = Reason::applied(&rules::START_EXPANDED, message).about([made, start]);
    [reason].into_iter().chain(drop_branch_to_next_block(function, made)).collect()
}

pub fn end(function: &mut Function, parts: Parts, is_tail_predicated: bool) -> Vec<Reason> {
    let Parts { decrement, end, .. } = parts;
    let opcode = if is_tail_predicated { op::MVE_LETP } else { op::t2LEUpdate };
    let counter_and_target = &function[end].explicit_operands()[function[end].opcode.def_count()..];
    let separate = Some(decrement).filter(|&decrement| decrement != end);
    let inst = function.derive(end, opcode).def(reg::LR).operands(counter_and_target);
    let made = function.replace(end, inst.made_from(separate));
    function.remove(decrement);
    let message = format!("{} counts down and branches back in one.", name(function, made));
    let reason = Reason::applied(&rules::END_EXPANDED, message).about([made, end]).about(separate);
    [reason].into_iter().chain(drop_branch_to_next_block(function, made)).collect()
}

fn drop_branch_to_next_block(function: &mut Function, inst: InstId) -> Option<Reason> {
    let block = function.block_of(inst);
    let (branch, next) = (function.last_inst(block)?, function.next_block(block)?);
    let is_idle = branch != inst
        && function[branch].opcode.is_unconditional_branch()
        && pseudo::target(&function[branch]) == Some(next);
    is_idle.then(|| {
        function.remove(branch);
        let message = format!("The branch goes, because {} comes next.", label(function, next));
        Reason::applied(&rules::DEAD_BRANCH, message).about([branch])
    })
}
