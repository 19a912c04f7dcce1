//! Turns the pseudos of a hardware loop into a move, a subtraction and a branch.

use crate::arm::{op, reg};
use passlens_base::trace::{Reason, Rule};
use passlens_isa::Opcode;
use passlens_mir::{At, BlockId, Function, Inst, InstId, Reg, RegFlags};

use crate::arm::instructions::{Condition, Predicates, pseudo};
use crate::arm::words::name;

pub mod rules {
    passlens_base::rules! {
        START = Applied "mve.revert.start" {
            checks: "The start becomes a move, and for `while` a branch.",
            why: "Without `LE`, ordinary instructions run the loop.",
            fixture: Some("mve/call-in-body.mir"),
        }
        DECREMENT = Applied "mve.revert.decrement" {
            checks: "The decrement becomes a subtraction, which sets the flags if they are free.",
            why: "If it sets the flags, the end needs no compare.",
            fixture: Some("mve/shared-counter.mir"),
        }
        END = Applied "mve.revert.end" {
            checks: "The end becomes a conditional branch.",
            why: "Without `LE`, ordinary instructions run the loop.",
            fixture: Some("mve/call-in-body.mir"),
        }
    }
}

/// Chooses the conditional branch that takes the place of a pseudo.
pub type PickBranch<'a> = &'a dyn Fn(&Function, InstId, BlockId) -> Opcode;

/// Before the layout is known.
pub const LONG_BRANCH: PickBranch = &|_, _, _| op::t2Bcc;

pub fn revert_start(function: &mut Function, start: InstId, pick: PickBranch) -> Reason {
    let [counter, count] = [0, 1].map(|index| function[start].operands[index].clone());
    let (made, how) = if pseudo::is_do_start(&function[start]) {
        let copy = function.derive(start, op::tMOVr).operand(counter).operand(count).always();
        (vec![copy], "a plain move of the count")
    } else {
        let copy = function.derive(start, op::t2SUBri).operand(counter).operand(count);
        let skip = branch(function, start, Condition::Eq, pick);
        let made = [copy.imm(0).always().def(reg::CPSR)].into_iter().chain(skip).collect();
        (made, "a move of the count that sets the flags, and a branch that skips an empty loop")
    };
    replace(function, start, made, &rules::START, how)
}

/// Leaves only the test of a `while` start; something else has to set the counter.
pub fn reduce_to_guard(function: &mut Function, start: InstId) -> Vec<InstId> {
    let mut test = function.derive(start, op::t2CMPri).operand(&function[start].operands[1]);
    test.reg_operands_mut().for_each(|operand| operand.flags.remove(RegFlags::KILL));
    let skip = branch(function, start, Condition::Eq, LONG_BRANCH);
    substitute(function, start, [test.imm(0).always()].into_iter().chain(skip))
}

/// For a `t2LoopDec`.
pub fn revert_decrement(function: &mut Function, decrement: InstId, sets_flags: bool) -> Reason {
    let operands = function[decrement].explicit_operands();
    let subtract = function.derive(decrement, op::t2SUBri).operands(operands).always();
    let (subtract, how) = if sets_flags {
        (subtract.def(reg::CPSR), "a subtraction that sets the flags, as nothing else needs them")
    } else {
        (subtract.reg(Reg::None), "a subtraction that leaves the flags alone")
    };
    replace(function, decrement, vec![subtract], &rules::DECREMENT, how)
}

/// `has_flags` says that the flags of a separate decrement still hold at the end.
pub fn revert_end(
    function: &mut Function,
    end: InstId,
    has_flags: bool,
    pick: PickBranch,
) -> Reason {
    let counter = pseudo::counter(&function[end]).clone();
    let (mut made, mut how) = (vec![], "a branch on the flags of the subtraction");
    let mut subtraction = None;
    if function[end].opcode == op::t2LoopEndDec {
        // It goes in first, because it lengthens the way back.
        let subtract = function.derive(end, op::t2SUBri).def(reg::LR).operand(counter).imm(1);
        subtraction = Some(function.insert(At::Before(end), subtract.always().def(reg::CPSR)));
        how = "a subtraction and a branch";
    } else if !has_flags {
        made.push(function.derive(end, op::t2CMPri).operand(counter).imm(0).always());
        how = "a comparison with zero and a branch";
    }
    made.extend(branch(function, end, Condition::Ne, pick));
    replace(function, end, made, &rules::END, how).about(subtraction)
}

fn branch(function: &Function, old: InstId, when: Condition, pick: PickBranch) -> Option<Inst> {
    let target = pseudo::target(&function[old])?;
    let branch = function.derive(old, pick(function, old, target));
    Some(branch.block(target).imm(when as i64).reg(reg::CPSR))
}

fn replace(
    function: &mut Function,
    old: InstId,
    made: Vec<Inst>,
    rule: &Rule,
    how: &str,
) -> Reason {
    let message = format!("With no hardware loop, {} becomes {how}.", name(function, old));
    Reason::applied(rule, message).about([old]).about(substitute(function, old, made))
}

/// Puts several instructions in the place of one.
pub fn substitute(
    function: &mut Function,
    old: InstId,
    made: impl IntoIterator<Item = Inst>,
) -> Vec<InstId> {
    let made = made.into_iter().map(|inst| function.insert(At::Before(old), inst)).collect();
    function.remove(old);
    made
}
