//! The start of a loop that may run no iteration.

use std::collections::BTreeSet;

use crate::arm::op;
use passlens_analysis::{Flow, LoopId};
use passlens_base::trace::Reason;
use passlens_mir::{At, BlockId, Function, Inst, InstId};
use passlens_pass::Refusal;

use super::MERGE_END;
use super::counter::Counter;
use super::rules;
use crate::arm::instructions::pseudo;
use crate::arm::mve::software_loop::reduce_to_guard;
use crate::arm::words::{located, name};

/// Joins the two halves that instruction selection makes into one `t2WhileLoopStartLR`.
pub fn join(
    function: &mut Function,
    flow: &Flow,
    id: LoopId,
    merges: bool,
) -> Result<Option<Reason>, Refusal> {
    let start = Counter::find(function, flow, id).map(|counter| counter.start);
    let Some(setup) = start.filter(|&start| function[start].opcode == op::t2WhileLoopSetup) else {
        return Ok(None);
    };
    let counter = function[setup].reg_at(0);
    let readers = counter.virt().into_iter().flat_map(|reg| function.uses_of(reg));
    let branch = readers.map(|it| it.inst).find(|&it| function[it].opcode == op::t2WhileLoopStart);
    let Some(branch) = branch.filter(|_| merges) else {
        let cause = if merges {
            "without its `t2WhileLoopStart`".into()
        } else {
            format!("under `-{MERGE_END}=false`")
        };
        return Err(Refusal(format!("LLVM crashes on the {} {cause}", located(function, setup))));
    };
    let joined = function.derive(branch, op::t2WhileLoopStartLR).def(counter).made_from([setup]);
    let joined = joined.operands([&function[setup].operands[1], &function[branch].operands[1]]);
    let joined = function.replace(branch, joined);
    function.remove(setup);
    let message =
        "Setting the counter and skipping an empty loop become one instruction, as in `WLS`.";
    Ok(Some(Reason::applied(&rules::WHILE_START, message).about([joined, setup, branch])))
}

/// A call, or the start of another loop.
pub fn needs_lr(inst: &Inst) -> bool {
    inst.opcode.is_call() || pseudo::is_start(inst)
}

/// If `$lr` cannot last from a `while` start to the loop, starts the loop in its preheader instead.
/// Returns the new start.
pub fn postpone(
    function: &mut Function,
    start: InstId,
    preheader: BlockId,
) -> Option<(InstId, Reason)> {
    let rival = rival_between(function, function.block_of(start), preheader)?;
    let late = function.derive(start, op::t2DoLoopStart).operands(&function[start].operands[..2]);
    let late = function.insert(At::BeforeTerminators(preheader), late);
    let guard = reduce_to_guard(function, start);
    let message = format!(
        "{} needs `$lr` between the `WLS` and its loop, so a comparison skips the empty loop, and \
         a `DLS` starts it later.",
        name(function, rival)
    );
    let reason = Reason::declined(&rules::LATE_START, message);
    Some((late, reason.about([rival, start, late]).about(guard)))
}

fn rival_between(function: &Function, top: BlockId, bottom: BlockId) -> Option<InstId> {
    let (mut pending, mut seen) = (vec![bottom], BTreeSet::from([top]));
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            if let Some(rival) = function.insts(block).find(|&inst| needs_lr(&function[inst])) {
                return Some(rival);
            }
            pending.extend(function[block].predecessors());
        }
    }
    None
}
