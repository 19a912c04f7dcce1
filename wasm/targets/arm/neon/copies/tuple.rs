//! Copies of a tuple, one part at a time, in the order that reads each part before it is written.

use crate::arm::ArmSubtarget;
use crate::arm::sub::{
    dsub_0, dsub_1, dsub_2, dsub_3, dsub_4, dsub_6, gsub_0, gsub_1, qsub_0, qsub_1, qsub_2, qsub_3,
    ssub_0, ssub_1,
};
use crate::arm::{class, op, sub};
use passlens_base::trace::Reason;
use passlens_isa::{Opcode, PhysReg, RegClass, SubRegIndex, Subtarget};
use passlens_mir::{Inst, Operand, RegFlags};

use super::Transfer;
use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

/// The first class that holds both registers says which parts are moved.
const TUPLES: &[(RegClass, &[SubRegIndex])] = &[
    (class::QQPR, &[qsub_0, qsub_1]),
    (class::QQQQPR, &[qsub_0, qsub_1, qsub_2, qsub_3]),
    (class::DPair, &[dsub_0, dsub_1]),
    (class::DTriple, &[dsub_0, dsub_1, dsub_2]),
    (class::DQuad, &[dsub_0, dsub_1, dsub_2, dsub_3]),
    (class::GPRPair, &[gsub_0, gsub_1]),
    (class::DPairSpc, &[dsub_0, dsub_2]),
    (class::DTripleSpc, &[dsub_0, dsub_2, dsub_4]),
    (class::DQuadSpc, &[dsub_0, dsub_2, dsub_4, dsub_6]),
    (class::DPR, &[ssub_0, ssub_1]),
];

fn opcode_for(first_part: SubRegIndex, subtarget: &Subtarget) -> Opcode {
    match first_part {
        sub::qsub_0 if subtarget.has("neon") => op::VORRq,
        sub::qsub_0 => op::MVE_VORR,
        sub::gsub_0 if subtarget.is_thumb2() => op::tMOVr,
        sub::gsub_0 => op::MOVr,
        sub::ssub_0 => op::VMOVS,
        _ => op::VMOVD,
    }
}

fn move_part(x: &Expansion, opcode: Opcode, to: PhysReg, from: PhysReg) -> Inst {
    let inst = x.start(opcode).def(to).reg(from);
    match opcode {
        op::VORRq => inst.reg(from).always(),
        op::MVE_VORR => {
            let unpredicated = inst.reg(from).imm(0).operands([Operand::NO_REG, Operand::NO_REG]);
            unpredicated.reg_with(to, RegFlags::UNDEF)
        }
        op::MOVr => inst.always().keeping_flags(),
        _ => inst.always(),
    }
}

pub fn expand(x: &mut Expansion, Transfer { to, from, .. }: Transfer) -> Outcome<Option<Reason>> {
    let holds_both = |row: &&(RegClass, _)| row.0.contains(to) && row.0.contains(from);
    let Some(&(_, indexes)) = TUPLES.iter().find(holds_both) else { return Ok(None) };
    let pair = |&index| Ok((x.part(to, index)?, x.part(from, index)?));
    let mut parts = indexes.iter().map(pair).collect::<Outcome<Vec<_>>>()?;
    let opcode = opcode_for(indexes[0], x.subtarget);
    let first = parts[0].0;
    let runs_backwards = from.overlaps(first);
    if runs_backwards {
        parts.reverse();
    }
    for (position, &(part_to, part_from)) in parts.iter().enumerate() {
        let inst = move_part(x, opcode, part_to, part_from);
        x.emit(if position + 1 == parts.len() { inst.implicit_def(to) } else { inst });
    }

    let moves = format!("{} `{}`", parts.len(), opcode.name());
    let (source, result) = (x.spell(from), x.spell(to));
    Ok(Some(if runs_backwards {
        let message = format!(
            "{result} overlaps {source}, so the {moves} moves run backwards: going forwards, the \
             first would overwrite {} before it is read.",
            x.spell(first),
        );
        Reason::applied(&rules::BACKWARDS, message)
    } else if indexes[0] == ssub_0 {
        let message = format!(
            "This processor has no 64-bit floating-point move, so {moves} copy the halves of \
             {source} to {result}."
        );
        Reason::applied(&rules::HALVES, message)
    } else {
        let order = match to.overlaps(from) {
            true => "; they overlap, but going forwards reads each part before it is overwritten",
            false => "",
        };
        let message = format!("{moves} copy {source} to {result}, part by part{order}.");
        Reason::applied(&rules::TUPLE, message)
    }))
}
