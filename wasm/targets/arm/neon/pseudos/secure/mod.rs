//! The crossings from a Cortex-M's secure state to its non-secure one: a return from an entry
//! function, and a call of a non-secure function.
//!
//! The other side must learn nothing from the registers. So all that carry no argument or result
//! are overwritten first, and around a call the callee-saved ones are kept on the secure stack.
//!
//! ```text
//! tBXNS_RET implicit $r0        $r1 = tMOVr $lr      (and $r2, $r3, $r12)
//!                               t2MSR_M 2048, $lr    (the flags)
//!                               tBXNS $lr, implicit $r0
//! ```

mod float_call;
mod floats;
mod integers;

use crate::arm::ArmSubtarget;
use crate::arm::{op, reg};
use passlens_analysis::LiveRegs;
use passlens_base::trace::Reason;
use passlens_isa::PhysReg;
use passlens_mir::{Inst, Operand, RegFlags};

use super::call::emit_call;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};
use crate::arm::neon::pseudos::rules;

/// ARMv8.1-M clears many registers with one instruction.
fn is_v8_1(x: &Expansion) -> bool {
    x.subtarget.has("v8.1m.main")
}

/// Those of `regs` that the pseudo does not hand to the other side.
fn unused(x: &Expansion, regs: &[PhysReg]) -> Vec<PhysReg> {
    regs.iter().copied().filter(|&reg| x.pseudo.uses().all(|used| used.reg != reg)).collect()
}

/// An instruction that moves the stack pointer.
fn on_stack(x: &Expansion, opcode: passlens_isa::Opcode) -> Inst {
    x.start(opcode).def(reg::SP).reg(reg::SP)
}

pub fn leave(x: &mut Expansion) -> Outcome {
    let authenticate =
        signs_return_address(x).then(|| Inst { debug_location: None, ..x.start(op::t2AUT) });
    if is_v8_1(x) {
        floats::clear_ranges(x, floats::CALLER_SAVED);
        x.emit(on_stack(x, op::VLDR_FPCXTNS_post).imm(4).always());
        x.emit_all(authenticate);
    } else {
        // First, because `r12` holds the signature and is needed for the clearing.
        x.emit_all(authenticate);
        floats::clear_with_moves(x);
    }
    let cleared = unused(x, &[reg::R0, reg::R1, reg::R2, reg::R3, reg::R12]);
    integers::clear(x, &cleared, reg::LR);
    x.emit(x.start(op::tBXNS).reg(reg::LR).always().operands(&x.pseudo.operands));
    let message = format!(
        "The caller may be non-secure, so {} and the flags are overwritten before `BXNS`.",
        x.spell_all(&cleared)
    );
    Ok(Reason::applied(&rules::SECURE_RETURN, message))
}

fn signs_return_address(x: &Expansion) -> bool {
    let saves_lr = || x.function.frame.saved_registers().any(|(saved, _)| saved == reg::LR);
    let scope = x.function.attributes.get("sign-return-address");
    x.subtarget.has("v7") && (scope == Some("all") || scope == Some("non-leaf") && saves_lr())
}

pub fn call(x: &mut Expansion) -> Outcome {
    let (callee, live) = (x.reg(0)?.0, LiveBefore::pseudo(x));
    let free = unused(x, &integers::ALL);
    let &spare = free.first().ok_or_else(|| x.refusal("leaves no register free"))?;
    integers::save(x, callee, &live);
    // A clear low bit tells `BLXNS` to change state.
    if x.subtarget.is_thumb2() {
        x.emit(x.start(op::t2BICri).def(callee).reg(callee).imm(1).always().keeping_flags());
    } else {
        x.emit(x.start(op::tMOVi8).def(spare).keeping_flags().imm(1).always());
        x.emit(x.start(op::tBIC).def(callee).def(reg::CPSR).reg(callee).reg(spare).always());
    }
    let mut cleared = free.clone();
    float_call::save(x, &live, &mut cleared, spare);
    integers::clear(x, &cleared, callee);
    let call = x.start(op::tBLXNSr).always().reg_with(callee, RegFlags::KILL);
    emit_call(x, call.operands(x.pseudo.operands.iter().skip(1)));
    float_call::restore(x, free);
    integers::restore(x);
    let message = "The callee is non-secure, so the callee-saved registers go on the secure stack, \
                   and those that hold no argument are overwritten before `BLXNS`.";
    Ok(Reason::applied(&rules::SECURE_CALL, message))
}

/// Whole sets of registers are saved, and a read of one that holds nothing has to be `undef`.
struct LiveBefore(LiveRegs);

impl LiveBefore {
    fn pseudo(x: &Expansion) -> Self {
        let (function, block) = (&*x.function, x.function.block_of(x.id));
        let mut live = LiveRegs::at_end_of(function, block);
        live.add_pristine(function);
        let heads = function.insts_backwards(block).filter(|&it| !function.is_inside_bundle(it));
        for head in heads.take_while(|&head| head != x.id).chain([x.id]) {
            live.step_back(function, head);
        }
        Self(live)
    }

    fn has(&self, reg: PhysReg) -> bool {
        !self.0.largest(|live| live == reg).is_empty()
    }

    fn read(&self, reg: PhysReg) -> Operand {
        Operand::register(reg, RegFlags::UNDEF.when(!self.has(reg)))
    }
}
