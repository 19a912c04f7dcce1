//! Tail calls, calls with something that has to stay beside them, and the landing of a long jump.

use crate::arm::ArmSubtarget;
use crate::arm::{op, reg};
use passlens_analysis::Reserved;
use passlens_base::trace::Reason;
use passlens_mir::{Inst, InstFlags, InstId, Operand, RegFlags, Symbol};

use super::address::Addresses;
use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

pub fn emit_call(x: &mut Expansion, call: Inst) -> InstId {
    let call = x.emit(call);
    for site in x.function.call_sites.iter_mut().filter(|site| site.call == x.id) {
        site.call = call;
    }
    call
}

fn needs_windows_unwinding(x: &Expansion) -> bool {
    let attributes = &x.function.attributes;
    x.subtarget.is_windows() && (attributes.has("uwtable") || !attributes.has("nounwind"))
}

pub fn tail(x: &mut Expansion) -> Outcome {
    let subtarget = x.subtarget;
    let jump = match (x.pseudo.opcode, subtarget.is_thumb()) {
        (op::TCRETURNdi, false) => x.start(op::TAILJMPd).operand(x.operand(0)?),
        (op::TCRETURNdi, true) => {
            let is_wide = subtarget.is_mach_o() || needs_windows_unwinding(x);
            let opcode = if is_wide { op::tTAILJMPd } else { op::tTAILJMPdND };
            x.start(opcode).operand(x.operand(0)?).always()
        }
        (_, is_thumb) => {
            let in_arm = if subtarget.has("v4t") { op::TAILJMPr } else { op::TAILJMPr4 };
            x.start(if is_thumb { op::tTAILJMPr } else { in_arm })
                .reg_with(x.reg(0)?.0, RegFlags::KILL)
        }
    };
    // The second operand is the stack adjustment, which the epilogue has made.
    let mut jump = jump.operands(x.pseudo.operands.iter().skip(2));
    jump.flags = x.pseudo.flags & InstFlags::NO_MERGE;
    jump.annotations = x.pseudo.annotations.clone();
    jump.annotations.retain(|(name, _)| *name == "cfi-type");
    let message =
        format!("The frame is gone, so the tail call is a jump, `{}`.", jump.opcode.name());
    emit_call(x, jump);
    Ok(Reason::applied(&rules::TAIL_CALL, message))
}

pub fn thread_pointer(x: &mut Expansion, addresses: &mut Addresses) -> Outcome {
    const ROUTINE: &str = "__aeabi_read_tp";
    let (opcodes, callee) = if x.subtarget.has("long-calls") {
        addresses.load_routine(x, ROUTINE)?;
        let is_hardened = x.subtarget.has("harden-sls-blr");
        let opcodes =
            if is_hardened { [op::BLX_noip, op::tBLXr_noip] } else { [op::BLX, op::tBLXr] };
        (opcodes, Operand::register(x.reg(0)?.0, RegFlags::KILL))
    } else {
        ([op::BL, op::tBL], Operand::symbol(Symbol::External(ROUTINE.into())))
    };
    let [arm, thumb] = opcodes;
    let call = if x.pseudo.opcode == op::tTPsoft { x.start(thumb).always() } else { x.start(arm) };
    let call = call.operand(callee);
    emit_call(x, x.with_memory(x.with_implicit(call)));
    let message = "No register holds the thread pointer, so `__aeabi_read_tp` is called for it.";
    Ok(Reason::applied(&rules::THREAD_POINTER, message))
}

pub fn profiler(x: &mut Expansion) -> Outcome {
    let (push, call) = match x.pseudo.opcode {
        op::tBL_PUSHLR => (x.start(op::tPUSH), op::tBL),
        _ => (x.start(op::STMDB_UPD).def(reg::SP).reg(reg::SP), op::BL),
    };
    x.emit(push.always().reg(x.reg(0)?.0));
    x.emit(x.with_memory(x.start(call).operands(x.pseudo.operands.iter().skip(1))));
    let message = "The profiler's routine expects the return address on the stack, so `lr` is pushed \
                   just before the call.";
    Ok(Reason::applied(&rules::PROFILER, message))
}

pub fn returning_twice(x: &mut Expansion) -> Outcome {
    let call = emit_call(x, x.with_memory(x.start(op::tBL).operands(&x.pseudo.operands)));
    x.emit(x.start(op::t2BTI));
    x.bundle_from(call);
    let message =
        "The callee may return again by an indirect jump, so a `BTI` is bundled after the call.";
    Ok(Reason::applied(&rules::BRANCH_TARGET, message))
}

pub fn long_jump_landing(x: &mut Expansion) -> Outcome {
    if Reserved::new(x.function, x.subtarget).contains(reg::R6) {
        return Err(x.refusal("has to restore the base pointer, and MIR does not say from where"));
    }
    let message =
        "The function has no base pointer to restore after a long jump, so nothing is needed.";
    Ok(Reason::applied(&rules::LONG_JUMP, message))
}
