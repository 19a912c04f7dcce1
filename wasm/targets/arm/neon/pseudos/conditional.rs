//! Conditional moves: a predicated move that keeps the old value when the condition fails.

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::Opcode;

use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome, implicit};

pub fn real_move(pseudo: Opcode) -> Option<Opcode> {
    Some(match pseudo {
        op::VMOVHcc | op::VMOVScc => op::VMOVS,
        op::VMOVDcc => op::VMOVD,
        op::MOVCCr => op::MOVr,
        op::MOVCCsi => op::MOVsi,
        op::MOVCCsr => op::MOVsr,
        op::MOVCCi => op::MOVi,
        op::MOVCCi16 => op::MOVi16,
        op::MVNCCi => op::MVNi,
        op::t2MOVCCr => op::t2MOVr,
        op::t2MOVCCi => op::t2MOVi,
        op::t2MOVCCi16 => op::t2MOVi16,
        op::t2MVNCCi => op::t2MVNi,
        op::t2MOVCClsl => op::t2LSLri,
        op::t2MOVCClsr => op::t2LSRri,
        op::t2MOVCCasr => op::t2ASRri,
        op::t2MOVCCror => op::t2RORri,
        _ => return None,
    })
}

pub fn expand(x: &mut Expansion, real: Opcode) -> Outcome {
    let old = x.reg(1)?;
    let value_and_predicate = x.operands(2..x.pseudo.opcode.operands().len())?;
    let inst = x.start(real).def(old.0).operands(value_and_predicate);
    let inst = if real.has_optional_def() { inst.keeping_flags() } else { inst };
    x.emit(inst.operand(implicit(old)));
    let (real, old) = (real.name(), x.spell(old.0));
    let message = format!(
        "The select is a predicated `{real}`; it reads {old}, which stays if the condition fails."
    );
    Ok(Reason::applied(&rules::CONDITIONAL_MOVE, message))
}
