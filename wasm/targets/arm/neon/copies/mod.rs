//! `postrapseudos`: each `COPY` becomes the moves that its registers need, or nothing.
//!
//! Only after allocation is it known which registers a copy joins. A tuple takes several moves, in
//! an order that overwrites no part before it is read.
//!
//! ```text
//! before                    after
//! $q1_q2 = COPY $q0_q1      $q2 = VORRq $q1, $q1
//!                           $q1 = VORRq $q0, $q0
//! ```
//!
//! For each `COPY`:
//!
//! 1. Try to widen a copy of an S register to its whole D register (`widen`).
//! 2. If nothing has to move, delete the copy or leave a `KILL`.
//! 3. Otherwise write one move (`single`), or one for each part (`tuple`).
//!
//! `SUBREG_TO_REG`, `MEMCPY` and `LOAD_STACK_GUARD` are expanded in the same walk.

mod memcpy;
pub mod rules;
mod single;
mod stack_guard;
mod tuple;
mod widen;

use crate::arm;
use passlens_base::trace::Reason;
use passlens_isa::{PhysReg, op};
use passlens_mir::{Function, Operand, RegFlags};
use passlens_pass::Context;

use crate::arm::neon::expansion::{Expansion, Outcome, expand_all};

/// One register's value on its way to another.
#[derive(Clone, Copy)]
struct Transfer {
    to: PhysReg,
    from: PhysReg,
    /// `KILL` if the source dies here.
    kill: RegFlags,
}

pub fn run(function: &mut Function, context: &mut Context) -> Outcome<()> {
    let (options, mut declined) = (context.options, vec![]);
    expand_all(function, context, |x| match x.pseudo.opcode {
        op::COPY => match widen::widen(x)? {
            Some(Ok(reason)) => Ok(Some(reason)),
            not_widened => {
                declined.extend(not_widened.and_then(Result::err));
                copy(x).map(Some)
            }
        },
        op::SUBREG_TO_REG => copy_into_part(x).map(Some),
        arm::op::MEMCPY => memcpy::expand(x).map(Some),
        op::LOAD_STACK_GUARD => stack_guard::expand(x, options).map(Some),
        op::INSERT_SUBREG | op::EXTRACT_SUBREG => Err(x.refusal("should be gone by this stage")),
        _ => Ok(None),
    })?;
    declined.into_iter().for_each(|reason| context.reason(reason));
    Ok(())
}

fn is_dead(x: &Expansion) -> bool {
    x.pseudo.reg_operands().filter(|operand| operand.is_def()).all(|def| def.is_dead())
}

fn copy(x: &mut Expansion) -> Outcome {
    let ((to, _), (from, source)) = (x.reg(0)?, x.reg(1)?);
    let (rule, why) = if is_dead(x) {
        (&rules::DEAD, format!("Nothing reads {}", x.spell(to)))
    } else if source.contains(RegFlags::UNDEF) {
        (&rules::UNDEFINED, format!("{} is `undef`", x.spell(from)))
    } else if to != from {
        return moves(x, Transfer { to, from, kill: source & RegFlags::KILL })
            .inspect(|_| hand_on_implicit_operands(x, to));
    } else if x.pseudo.operands.len() > 2 {
        (&rules::IDENTITY, format!("{} is copied to itself", x.spell(to)))
    } else {
        let message = format!("{} is copied to itself, so the copy is deleted.", x.spell(to));
        return Ok(Reason::applied(&rules::IDENTITY, message));
    };
    x.edit().opcode = op::KILL;
    let message = format!("{why}, so no move is needed; a `KILL` keeps liveness right.");
    Ok(Reason::applied(rule, message))
}

fn moves(x: &mut Expansion, transfer: Transfer) -> Outcome {
    if let Some(reason) = single::expand(x, transfer)? {
        return Ok(reason);
    }
    tuple::expand(x, transfer)?.ok_or_else(|| {
        let (from, to) = (x.spell(transfer.from), x.spell(transfer.to));
        x.refusal(&format!("copies {from} to {to}, which no ARM instruction does"))
    })
}

/// The last move takes them. It cannot kill what overlaps the register that was just written.
fn hand_on_implicit_operands(x: &mut Expansion, to: PhysReg) {
    let Some(&last) = x.made.last() else { return };
    for mut operand in x.pseudo.reg_operands().skip(2).copied() {
        operand.flags -= RegFlags::KILL.when(operand.reg.overlaps(to.into()));
        x.function[last].add_operand(operand);
    }
}

fn copy_into_part(x: &mut Expansion) -> Outcome {
    let ((whole, _), (from, source)) = (x.reg(0)?, x.reg(2)?);
    let Operand::SubRegIndex(index) = x.operand(3)? else {
        return Err(x.refusal("needs a sub-register index as operand 3"));
    };
    let to = x.part(whole, index)?;
    if is_dead(x) || to == from {
        let inst = x.edit();
        inst.opcode = op::KILL;
        inst.remove_operand(3);
        inst.remove_operand(1);
        let why = if to == from { "already holds the value" } else { "is never read" };
        let message = format!("{} {why}, so a `KILL` stands in for the move.", x.spell(whole));
        return Ok(Reason::applied(&rules::IN_PLACE, message));
    }
    let reason = moves(x, Transfer { to, from, kill: source & RegFlags::KILL })?;
    if let Some(&last) = x.made.last() {
        x.function[last].add_operand(Operand::register(whole, RegFlags::IMPLICIT | RegFlags::DEF));
    }
    Ok(reason)
}
