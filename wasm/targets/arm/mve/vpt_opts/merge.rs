//! Merges a loop's decrement into its end, so that the counter cannot be spilled between them.

use crate::arm::{class, op};
use passlens_analysis::{Flow, LoopId};
use passlens_base::trace::{Reason, Verdict};
use passlens_isa::Subtarget;
use passlens_isa::op::COPY;
use passlens_mir::{At, BlockId, Function, Inst, InstId, Reg};

use super::counter::Counter;
use super::rules;
use super::while_start::{needs_lr, postpone};
use crate::arm::instructions::Predicates;
use crate::arm::mve::software_loop::{LONG_BRANCH, revert_decrement, revert_end, revert_start};
use crate::arm::words::{label, name};

pub fn run(function: &mut Function, flow: &Flow, id: LoopId, subtarget: &Subtarget) -> Vec<Reason> {
    let found = Counter::find(function, flow, id).filter(|it| it.decrement != it.end);
    let Some(mut counter) = found else { return vec![] };
    let mut reasons = vec![];
    if function[counter.start].opcode == op::t2WhileLoopStartLR
        && let Some(preheader) = flow.preheader(function, id)
        && let Some((start, reason)) = postpone(function, counter.start, preheader)
    {
        counter.start = start;
        reasons.push(reason);
    }
    let header = flow.header(id);
    let blocks = flow.loop_blocks(id);
    let rival =
        blocks.iter().flat_map(|&it| function.insts(it)).find(|&it| needs_lr(&function[it]));
    if let Some(rival) = rival {
        let (what, remedy) = match function[rival].opcode.is_call() {
            true => ("is a call, which", "Inline the function, or move the call out of the loop."),
            false => {
                ("starts an inner loop, which", "Only the innermost loop can have the counter.")
            }
        };
        let cause = format!("{} {what} overwrites `$lr`", name(function, rival));
        reasons.extend(revert(function, counter, header, rival, &cause, remedy));
        return reasons;
    }
    match copies_of(function, counter) {
        Ok(copies) => reasons.push(merge(function, counter, copies, subtarget)),
        Err(reader) if function[counter.start].opcode == op::t2WhileLoopStartLR => {
            let cause = format!(
                "{} reads the counter, which a `WLS` loop cannot share",
                name(function, reader)
            );
            let remedy = rules::SHARED_COUNTER.remedy.unwrap_or_default();
            reasons.extend(revert(function, counter, header, reader, &cause, remedy));
        }
        Err(reader) => {
            let message = format!(
                "The decrement and the end of loop {} stay apart, because {} reads the counter.",
                label(function, header),
                name(function, reader),
            );
            let reason = Reason::declined(&rules::SHARED_COUNTER, message);
            reasons.push(reason.about([reader, counter.decrement, counter.end]));
        }
    }
    reasons
}

fn revert(
    function: &mut Function,
    Counter { start, decrement, end, .. }: Counter,
    header: BlockId,
    blamed: InstId,
    cause: &str,
    remedy: &str,
) -> [Reason; 4] {
    let message =
        format!("Loop {} is reverted to an ordinary loop: {cause}.", label(function, header));
    let verdict = Some(Verdict { block: function[header].label(), label: "reverted".into() });
    [
        Reason { verdict, ..Reason::declined(&rules::REVERTED, message).with_remedy(remedy) }
            .about([blamed, end]),
        revert_start(function, start, LONG_BRANCH),
        revert_decrement(function, decrement, false),
        revert_end(function, end, false, LONG_BRANCH),
    ]
}

/// The copies that the counter passes through, or another instruction that reads it.
fn copies_of(function: &Function, counter: Counter) -> Result<Vec<InstId>, InstId> {
    let Counter { start, phi, decrement, end } = counter;
    let links = [(phi.inst, [decrement; 2]), (decrement, [phi.inst, end]), (start, [phi.inst; 2])];
    let mut copies = std::collections::BTreeSet::new();
    for (def, expected) in links {
        let mut pending = Vec::from_iter(function[def].reg_at(0).virt());
        while let Some(reg) = pending.pop() {
            let readers = function.uses_of(reg).into_iter().map(|operand| operand.inst);
            for reader in readers.filter(|reader| !expected.contains(reader)) {
                let copy =
                    function[reader].reg_at(0).virt().filter(|_| function[reader].opcode == COPY);
                pending.extend(Some(copy.ok_or(reader)?).filter(|_| copies.insert(reader)));
            }
        }
    }
    Ok(copies.into_iter().collect())
}

fn merge(
    function: &mut Function,
    counter: Counter,
    copies: Vec<InstId>,
    subtarget: &Subtarget,
) -> Reason {
    let Counter { start, phi, decrement, end } = counter;
    let [first, current, next] = [start, phi.inst, decrement].map(|def| function[def].reg_at(0));
    for reg in [first, current, next].into_iter().filter_map(Reg::virt) {
        function.constrain_class(reg, class::GPRlr);
    }
    for (position, reg) in [(phi.first, first), (phi.next, next)] {
        function[phi.inst].reg_operand_mut(position).into_iter().for_each(|it| it.set_reg(reg));
    }
    let branch = branch_to_next_block(function, end, subtarget);
    let merged =
        function.derive(end, op::t2LoopEndDec).def(next).reg(current).made_from([decrement]);
    let merged = function.replace(end, merged.operand(&function[end].operands[1]));
    copies.iter().chain([&decrement]).for_each(|&inst| function.remove(inst));
    let message = "The decrement, the end and the counter's copies become one `t2LoopEndDec`, so \
                   that the counter stays in `$lr`.";
    let reason = Reason::applied(&rules::MERGE_END, message).about([merged, decrement, end]);
    reason.about(copies).about(branch)
}

/// LLVM cannot analyse a `t2LoopEndDec`, so its block must not fall through. A `t2LoopEnd` may,
/// where the software pipeliner is on.
fn branch_to_next_block(
    function: &mut Function,
    end: InstId,
    subtarget: &Subtarget,
) -> Option<InstId> {
    let block = function.block_of(end);
    let pipelines = subtarget.has("use-mipipeliner") && subtarget.cpu() != "generic";
    let is_alone = function.first_terminator(block) == Some(end)
        && function.insts_after(end).all(|inst| function[inst].is_debug());
    let next = function.next_block(block).filter(|_| pipelines && is_alone)?;
    Some(function.insert(At::End(block), Inst::new(op::t2B).block(next).always().made_from([end])))
}
