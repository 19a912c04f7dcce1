//! `MEMCPY`: a load and a store of several registers.

use crate::arm::ArmSubtarget;
use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Inst, RegFlags};

use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

/// Before them are the two pointers afterwards, the two before, and the count.
const FIRST_SCRATCH: usize = 5;

pub fn expand(x: &mut Expansion) -> Outcome {
    let scratch = (FIRST_SCRATCH..x.pseudo.operands.len()).map(|index| Ok(x.reg(index)?.0));
    let mut scratch = scratch.collect::<Outcome<Vec<_>>>()?;
    scratch.sort_by_key(|reg| reg.encoding());
    let loads = [op::LDMIA, op::LDMIA_UPD, op::t2LDMIA, op::t2LDMIA_UPD, op::tLDMIA_UPD];
    let stores = [op::STMIA, op::STMIA_UPD, op::t2STMIA, op::t2STMIA_UPD, op::tSTMIA_UPD];
    for (opcodes, pointer, flags) in [(loads, 1, RegFlags::DEF), (stores, 0, RegFlags::KILL)] {
        let access = start(x, opcodes, pointer)?;
        x.emit(scratch.iter().fold(access, |access, &reg| access.reg_with(reg, flags)));
    }
    let (bytes, regs) = (scratch.len() * 4, x.spell_all(&scratch));
    let message = format!("One load and one store copy {bytes} bytes through {regs}.");
    Ok(Reason::applied(&rules::MEMORY, message))
}

/// The pointer is written back only if that is needed, or if Thumb1 leaves no choice.
fn start(x: &Expansion, opcodes: [Opcode; 5], pointer: usize) -> Outcome<Inst> {
    let [arm, arm_updating, thumb2, thumb2_updating, thumb1] = opcodes;
    let is_thumb1 = x.subtarget.is_thumb1_only();
    let updates = is_thumb1 || !x.reg(pointer)?.1.contains(RegFlags::DEAD);
    let inst = x.start(match (x.subtarget.is_thumb(), updates) {
        _ if is_thumb1 => thumb1,
        (false, false) => arm,
        (false, true) => arm_updating,
        (true, false) => thumb2,
        (true, true) => thumb2_updating,
    });
    let inst = if updates { inst.operand(x.operand(pointer)?) } else { inst };
    Ok(inst.operand(x.operand(pointer + 2)?).always())
}
