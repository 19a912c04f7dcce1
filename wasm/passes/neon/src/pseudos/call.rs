//! Tail calls, and the call that reads the thread pointer.

use passlens_mir::{Inst, InstFlags, Operand, RegFlags, Symbol};
use passlens_target::arm::op;
use passlens_trace::Reason;

use crate::expansion::{ArmOperands, Expansion, Outcome};

fn emit_call(x: &mut Expansion, call: Inst) {
    let call = x.emit(call);
    for site in x.function.call_sites.iter_mut().filter(|site| site.call == x.id) {
        site.call = call;
    }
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
    Ok(Reason::applied("neon.pseudo.tail-call", message))
}

pub fn thread_pointer(x: &mut Expansion) -> Outcome {
    if x.subtarget.has("long-calls") {
        return Err(x.refusal("is not expanded by the built-in pass under `+long-calls`"));
    }
    let call =
        if x.pseudo.opcode == op::tTPsoft { x.start(op::tBL).always() } else { x.start(op::BL) };
    let call = call.operand(Operand::symbol(Symbol::External("__aeabi_read_tp".into())));
    emit_call(x, x.with_memory(x.with_implicit(call)));
    let message = "No register holds the thread pointer, so `__aeabi_read_tp` is called for it.";
    Ok(Reason::applied("neon.pseudo.thread-pointer", message))
}
