//! Gives a loop's start the count that its `VCTP` begins with, so that it survives allocation.

use crate::arm::{class, op};
use passlens_analysis::{Flow, LoopId};
use passlens_base::trace::Reason;
use passlens_mir::{At, Function, InstId, Reg};

use super::counter::{Counter, LoopPhi};
use super::rules;
use crate::arm::instructions::{pseudo, vector};
use crate::arm::words::{label, name, register};

struct Obstacle {
    blamed: InstId,
    cause: String,
    remedy: &'static str,
}

pub fn pass_to_start(
    function: &mut Function,
    flow: &Flow,
    id: LoopId,
    names_counter: bool,
) -> Option<Reason> {
    let counter = Counter::find(function, flow, id).filter(|it| it.decrement == it.end)?;
    let opcode = match function[counter.start].opcode {
        op::t2DoLoopStart => op::t2DoLoopStartTP,
        op::t2WhileLoopStartLR => op::t2WhileLoopStartTP,
        _ => return None,
    };
    let body = flow.loop_blocks(id).into_iter().flat_map(|block| function.insts(block));
    let (vctps, others): (Vec<_>, Vec<_>) = body.partition(|&it| vector::is_vctp(&function[it]));
    let (&vctp, more_vctps) = vctps.split_first()?;
    let count = first_count(function, counter, vctp, more_vctps)
        .and_then(|count| may_end_block(function, flow, id, counter.start).map(|()| count));
    let count = match count {
        Ok(count) => count,
        Err(Obstacle { blamed, cause, remedy }) => {
            let header = label(function, flow.header(id));
            let message =
                format!("The start of loop {header} does not get the element count: {cause}.");
            return Some(
                Reason::declined(&rules::NO_ELEMENT_COUNT, message)
                    .with_remedy(remedy)
                    .about([blamed]),
            );
        }
    };

    let start = counter.start;
    let inst = function.derive(start, opcode).operands(&function[start].operands[..2]).reg(count);
    let inst = pseudo::target(&function[start]).into_iter().fold(inst, |inst, it| inst.block(it));
    let made = function.insert(At::BeforeTerminators(function.block_of(start)), inst);
    function.remove(start);
    count.virt().and_then(|count| function.constrain_class(count, class::rGPR));
    if names_counter {
        let current = function[counter.phi.inst].reg_at(0);
        others.into_iter().for_each(|inst| name_counter(function, inst, current));
    }
    let message = format!(
        "The start moves to the end of its block and also names the element count, {}, so that a \
         `DLSTP` or `WLSTP` can use it.",
        register(function, count)
    );
    Some(Reason::applied(&rules::ELEMENT_COUNT, message).about([made, start, vctp]))
}

fn first_count(
    function: &Function,
    counter: Counter,
    vctp: InstId,
    more_vctps: &[InstId],
) -> Result<Reg, Obstacle> {
    if let Some(&blamed) = more_vctps.first() {
        let remedy = "Make one mask in each iteration, and use it for all arrays.";
        return Err(Obstacle { blamed, cause: "the loop has more than one `VCTP`".into(), remedy });
    }
    let phi = LoopPhi::behind(function, function[vctp].reg_at(1), function.block_of(counter.end));
    phi.map(|phi| function[phi.inst].reg_at(phi.first)).ok_or_else(|| Obstacle {
        blamed: vctp,
        cause: "the `VCTP` does not read a count that the loop carries round".into(),
        remedy: "Keep the elements left in a variable: pass it to `vctp`, and then reduce it.",
    })
}

/// The new start is a terminator, so its result can be read only in the loop and below it.
fn may_end_block(
    function: &Function,
    flow: &Flow,
    id: LoopId,
    start: InstId,
) -> Result<(), Obstacle> {
    let place = function.first_terminator(function.block_of(start));
    let result = function[start].reg_at(0).virt();
    let reads =
        result.into_iter().flat_map(|it| [function.uses_of(it), function.debug_uses_of(it)]);
    let too_early = reads.flatten().map(|operand| operand.inst).find(|&reader| {
        place.is_some_and(|place| !flow.inst_dominates(function, place, reader))
            || !flow.dominates(flow.header(id), function.block_of(reader))
    });
    too_early.map_or(Ok(()), |blamed| {
        let cause = format!("{} reads the counter outside the loop", name(function, blamed));
        Err(Obstacle {
            blamed,
            cause,
            remedy: "Use the number of iterations only to control the loop.",
        })
    })
}

/// Makes a vector instruction read the counter, which keeps later passes from moving it out.
fn name_counter(function: &mut Function, inst: InstId, counter: Reg) {
    if let Some(predicate) = vector::predicate(&function[inst]) {
        let operand = function[inst].reg_operand_mut(predicate.counter);
        operand.into_iter().for_each(|operand| operand.set_reg(counter));
    }
}
