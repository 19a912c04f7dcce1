//! A copy of an S register becomes one of its D register, which can run in the NEON pipeline.

use crate::arm::{class, op, sub};
use passlens_base::trace::Reason;
use passlens_isa::PhysReg;
use passlens_mir::{Operand, RegFlags};

use super::rules;
use crate::arm::neon::expansion::{ALWAYS, Expansion, Outcome, kill_whole};

/// `None` unless the copy is between the low halves of D registers, where the question arises.
pub fn widen(x: &mut Expansion) -> Outcome<Option<Result<Reason, Reason>>> {
    let ((to, result), (from, source)) = (x.reg(0)?, x.reg(1)?);
    let around = |half| class::DPR.matching_super_reg(half, sub::ssub_0);
    let (Some(wide_to), Some(wide_from)) = (around(to), around(from)) else { return Ok(None) };
    // A copy that leaves the high half alone is just a copy of a float.
    if !x.pseudo.defines(wide_to) || result.contains(RegFlags::DEAD) {
        return Ok(None);
    }
    if let Some(reason) = obstacle(x, wide_to) {
        return Ok(Some(Err(reason.about([x.id]))));
    }

    let inst = x.edit();
    let defines_wide =
        |it: &Operand| it.as_reg().is_some_and(|it| it.is_def() && it.reg == wide_to);
    if let Some(index) = inst.operands.iter().position(defines_wide) {
        inst.remove_operand(index);
    }
    inst.opcode = op::VMOVD;
    inst.operands[0] = Operand::register(wide_to, result - RegFlags::RENAMABLE);
    let kept = source - RegFlags::RENAMABLE - RegFlags::KILL;
    inst.operands[1] = Operand::register(wide_from, kept | RegFlags::UNDEF);
    inst.add_operand(Operand::Imm(ALWAYS));
    inst.add_operand(Operand::NO_REG);
    inst.add_operand(Operand::register(from, RegFlags::IMPLICIT));
    if source.contains(RegFlags::KILL) {
        kill_whole(inst, from);
    }
    let (from, to) = (x.spell(wide_from), x.spell(wide_to));
    let message = format!(
        "The copy defines all of {to}, so it is widened to a `VMOVD` of {from}, which can run in \
         the NEON pipeline."
    );
    Ok(Some(Ok(Reason::applied(&rules::WIDEN, message))))
}

fn obstacle(x: &Expansion, wide_to: PhysReg) -> Option<Reason> {
    let wide = x.spell(wide_to);
    let declined = |rule, cause: &str| {
        Reason::declined(rule, format!("The copy is not widened to {wide}, because {cause}."))
    };
    if x.subtarget.has("dont-widen-vmovs") {
        Some(declined(&rules::WIDEN_TUNING, "this processor is tuned against it"))
    } else if !x.subtarget.has("fp64") {
        Some(declined(&rules::WIDEN_NO_FP64, "this processor has no `VMOVD`"))
    } else if x.pseudo.reads(wide_to) {
        let reason =
            declined(&rules::WIDEN_READS_DESTINATION, &format!("it also reads part of {wide}"));
        Some(reason.with_remedy(format!("The other half of {wide} would have to be dead.")))
    } else {
        None
    }
}
