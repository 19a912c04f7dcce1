//! `lens-leave-ssa`: turns what only SSA form can say into copies, for the allocator to remove.
//!
//! No processor has a PHI, builds a tuple in one step, or keeps an operand that it overwrites.
//! Copies express all three. Each PHI gets a register of its own, so their order does not matter.
//!
//! ```text
//! before                                    after
//! bb.0:                                     bb.0:  %3 = COPY %0
//! bb.1:                                     bb.1:  %3 = COPY %1
//! bb.2:  %2 = PHI %0, %bb.0, %1, %bb.1      bb.2:  %2 = COPY %3
//! ```
//!
//! 1. Remove the definitions of undefined values, and mark their readers `undef`.
//! 2. Replace each PHI, `REG_SEQUENCE` and `INSERT_SUBREG` by copies, and copy each tied operand to
//!    its result.

use passlens_base::trace::Reason;
use passlens_isa::{SubRegIndex, op};
use passlens_mir::{
    At, Function, Inst, InstId, Operand, Properties, Reg, RegFlags, RegOperand, print_reg,
};
use passlens_pass::{Context, Refusal};

pub mod rules {
    passlens_base::rules! {
        PHI = Applied "leave-ssa.phi" {
            checks: "A PHI becomes a copy in each predecessor.",
            why: "No instruction picks a value by the edge that was taken.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
        PARTS = Applied "leave-ssa.parts" {
            checks: "A `REG_SEQUENCE` or `INSERT_SUBREG` becomes copies to sub-registers.",
            why: "The allocator can then put each part in its place.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
        TIED = Applied "leave-ssa.tied" {
            checks: "An operand that is tied to the result is first copied to the result.",
            why: "The instruction overwrites it, and the old value may still be needed.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
        UNDEFINED = Applied "leave-ssa.undefined" {
            checks: "An `IMPLICIT_DEF` goes, and its readers are marked `undef`.",
            why: "An undefined value needs no register and no copy.",
            fixture: Some("codegen/edge-filter.ll"),
        }
    }
}

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    passlens_pass::require_ssa(function)?;
    let insts: Vec<_> = function.all_insts().collect();
    for &id in &insts {
        forget_undefined(function, id, context);
    }
    for id in insts.into_iter().filter(|&id| function.contains(id)).collect::<Vec<_>>() {
        let result = print_reg(function, function[id].reg_at(0));
        let (rule, made, message) = match function[id].opcode {
            op::PHI => (
                &rules::PHI,
                replace_phi(function, id)?,
                format!("Each predecessor copies its value for `{result}` into one register."),
            ),
            op::REG_SEQUENCE | op::INSERT_SUBREG => (
                &rules::PARTS,
                copy_parts(function, id),
                format!("`{result}` is filled part by part, with copies to its sub-registers."),
            ),
            _ => (
                &rules::TIED,
                copy_tied(function, id),
                format!(
                    "The instruction overwrites an operand, so that is first copied to `{result}`."
                ),
            ),
        };
        if !made.is_empty() {
            context.reason(Reason::applied(rule, message).about(made).about([id]));
        }
    }
    function.properties.remove(Properties::SSA);
    function.properties.insert(Properties::NO_PHIS);
    Ok(())
}

/// An undefined value needs no register of its own: its uses say `undef`.
fn forget_undefined(function: &mut Function, id: InstId, context: &mut Context) {
    let inst = &function[id];
    let is_undefined = inst.opcode == op::IMPLICIT_DEF
        || inst.opcode == op::COPY && inst.uses().all(RegOperand::is_undef);
    let Some(reg) = inst.reg_at(0).virt().filter(|_| is_undefined) else { return };
    for used in function.uses_of(reg) {
        let operands =
            function[used.inst].reg_operands_mut().filter(|operand| operand.reg == Reg::Virt(reg));
        operands.for_each(|operand| operand.flags |= RegFlags::UNDEF);
    }
    function.remove(id);
    let message =
        format!("`{}` is undefined, so any register will do for it.", print_reg(function, reg));
    context.reason(Reason::applied(&rules::UNDEFINED, message).about([id]));
}

fn copy(function: &Function, origin: InstId, to: RegOperand, from: RegOperand) -> Inst {
    if from.is_undef() {
        return function.derive(origin, op::IMPLICIT_DEF).operand(to);
    }
    function.derive(origin, op::COPY).operand(to).sub_reg(from.reg, from.sub_reg, RegFlags::empty())
}

fn whole(reg: impl Into<Reg>) -> RegOperand {
    RegOperand::new(reg, RegFlags::DEF)
}

/// The copies go through a register of their own, so no edge has to be split, and PHIs that swap
/// their values need no order.
fn replace_phi(function: &mut Function, id: InstId) -> Result<Vec<InstId>, Refusal> {
    let phi = function[id].clone();
    let class = phi.reg_at(0).virt().and_then(|result| function.class_of(result));
    let joined = function.new_vreg(class.ok_or(Refusal::new("a PHI has no register class"))?);
    let result = Inst::new(op::COPY).def(phi.reg_at(0)).reg(joined);
    let mut made = vec![function.replace(id, result)];
    for pair in phi.operands[1..].chunks(2) {
        let &[Operand::Reg(value), Operand::Block(from)] = pair else {
            return Err(Refusal::new("a PHI is malformed"));
        };
        let inst = copy(function, id, whole(joined), value);
        made.push(function.insert(At::BeforeTerminators(from), inst));
    }
    Ok(made)
}

fn copy_parts(function: &mut Function, id: InstId) -> Vec<InstId> {
    let inst = function[id].clone();
    let index_after = |position: usize| -> Option<SubRegIndex> {
        if let Some(Operand::SubRegIndex(index)) = inst.operands.get(position + 1) {
            Some(*index)
        } else {
            None
        }
    };
    let mut made = Vec::new();
    for (position, operand) in inst.operands.iter().enumerate().skip(1) {
        let Some(&value) = operand.as_reg().filter(|value| !value.is_undef()) else { continue };
        let mut to = RegOperand { sub_reg: index_after(position), ..whole(inst.reg_at(0)) };
        to.flags |= RegFlags::UNDEF.when(made.is_empty() && to.sub_reg.is_some());
        let part = copy(function, id, to, value);
        made.push(function.insert(At::Before(id), part));
    }
    if made.is_empty() {
        let nothing = function.derive(id, op::IMPLICIT_DEF).def(inst.reg_at(0));
        made.push(function.insert(At::Before(id), nothing));
    }
    function.remove(id);
    made
}

fn copy_tied(function: &mut Function, id: InstId) -> Vec<InstId> {
    let mut made = Vec::new();
    for position in 0..function[id].operands.len() {
        let Some(&used) = function[id].reg_operand(position).filter(|used| used.is_use()) else {
            continue;
        };
        let Some(result) = used.tied_to.map(|def| function[id].reg_at(def.into())) else {
            continue;
        };
        if !used.is_undef() {
            let inst = copy(function, id, whole(result), used);
            made.push(function.insert(At::Before(id), inst));
        }
        function[id].operands[position] = RegOperand { reg: result, sub_reg: None, ..used }.into();
    }
    made
}
