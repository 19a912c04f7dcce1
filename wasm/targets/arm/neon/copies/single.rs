//! Copies that take one instruction.

use crate::arm::ArmSubtarget;
use crate::arm::class::{DPR, GPR, QPR, SPR, tGPR};
use crate::arm::{op, reg};
use passlens_base::trace::Reason;
use passlens_isa::RegClass;
use passlens_mir::{Inst, RegFlags};

use super::Transfer;
use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

/// Names the condition flags to M-profile's `MRS` and `MSR`, and to the others' `MSR`.
const M_PROFILE_FLAGS: i64 = 0x800;
const FLAGS_FIELD: i64 = 8;

pub fn expand(x: &mut Expansion, transfer: Transfer) -> Outcome<Option<Reason>> {
    let Transfer { to, from, .. } = transfer;
    let is_low_pair = tGPR.contains(to) && tGPR.contains(from);
    if x.subtarget.is_thumb1_only() && !x.subtarget.has("v6") && is_low_pair {
        return Err(x.refusal("copies low registers before ARMv6, where Thumb has no plain move"));
    }
    let Some((inst, what)) = data_move(x, transfer).or_else(|| status_move(x, transfer)) else {
        return Ok(None);
    };
    let (from, to, name) = (x.spell(from), x.spell(to), inst.opcode.name());
    x.emit(inst);
    Ok(Some(Reason::applied(&rules::MOVE, format!("One `{name}` copies {from} to {to}{what}."))))
}

/// The instruction, and what there is to add about it.
fn data_move(x: &Expansion, Transfer { to, from, kill }: Transfer) -> Option<(Inst, &'static str)> {
    let is = |source: RegClass, result: RegClass| source.contains(from) && result.contains(to);
    let plain = |opcode| x.start(opcode).def(to).reg_with(from, kill);
    let has = |feature| x.subtarget.has(feature);
    Some(if is(GPR, GPR) && x.subtarget.is_thumb() {
        (plain(op::tMOVr).always(), "")
    } else if is(GPR, GPR) {
        (plain(op::MOVr).always().keeping_flags(), "")
    } else if is(SPR, SPR) {
        (plain(op::VMOVS).always(), "")
    } else if is(SPR, GPR) {
        (plain(op::VMOVRS).always(), ", from the floating-point unit to the core")
    } else if is(GPR, SPR) {
        (plain(op::VMOVSR).always(), ", from the core to the floating-point unit")
    } else if is(DPR, DPR) && has("fp64") {
        (plain(op::VMOVD).always(), "")
    } else if is(QPR, QPR) && has("neon") {
        let or = plain(op::VORRq).reg_with(from, kill).always();
        (or, ": NEON moves a Q register by ORing it with itself")
    } else if is(QPR, QPR) {
        (plain(op::MQPRCopy), ": how MVE moves it depends on whether its loop is tail-predicated")
    } else {
        return None;
    })
}

fn status_move(x: &Expansion, transfer: Transfer) -> Option<(Inst, &'static str)> {
    let Transfer { to, from, kill } = transfer;
    let (is_thumb, is_m) = (x.subtarget.is_thumb(), x.subtarget.has("mclass"));
    let by_profile = |[arm, thumb, m]: [_; 3]| match (is_thumb, is_m) {
        (false, _) => x.start(arm),
        (true, false) => x.start(thumb),
        (true, true) => x.start(m),
    };
    let plain = |opcode| x.start(opcode).def(to).reg_with(from, kill).always();
    let inst = match (from, to) {
        _ if !GPR.contains(from) && !GPR.contains(to) => return None,
        (reg::CPSR, _) => {
            let read = by_profile([op::MRS, op::t2MRS_AR, op::t2MRS_M]).def(to);
            let read = if is_m { read.imm(M_PROFILE_FLAGS) } else { read };
            read.always().reg_with(reg::CPSR, RegFlags::IMPLICIT | kill)
        }
        (_, reg::CPSR) => by_profile([op::MSR, op::t2MSR_AR, op::t2MSR_M])
            .imm(if is_m { M_PROFILE_FLAGS } else { FLAGS_FIELD })
            .reg_with(from, kill)
            .always()
            .implicit_def(reg::CPSR),
        (_, reg::VPR) => plain(op::VMSR_P0),
        (reg::VPR, _) => plain(op::VMRS_P0),
        (_, reg::FPSCR_NZCV) => plain(op::VMSR_FPSCR_NZCVQC),
        (reg::FPSCR_NZCV, _) => plain(op::VMRS_FPSCR_NZCVQC),
        _ => return None,
    };
    Some((inst, ", as no plain move reaches a status register"))
}
