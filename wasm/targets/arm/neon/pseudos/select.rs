//! The bitwise select. NEON has three forms of it, and each overwrites a different input.

use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Operand, RegFlags};

use super::rules;
use crate::arm::neon::expansion::{Expansion, Outcome};

const MASK: usize = 1;
const IF_SET: usize = 2;
const IF_CLEAR: usize = 3;

pub fn expand(x: &mut Expansion, [bit, bif, bsl, or]: [Opcode; 4]) -> Outcome {
    let (result, flags) = x.reg(0)?;
    let predicate = x.operands(4..6)?;
    let holds = |input| x.pseudo.reg_at(input) == result;
    let (real, inputs, held) = if holds(IF_CLEAR) {
        (bit, [IF_CLEAR, IF_SET, MASK], Some("the value for clear mask bits"))
    } else if holds(IF_SET) {
        (bif, [IF_SET, IF_CLEAR, MASK], Some("the value for set mask bits"))
    } else {
        (bsl, [MASK, IF_SET, IF_CLEAR], holds(MASK).then_some("the mask"))
    };
    let mut inputs = inputs.iter().map(|&index| x.operand(index)).collect::<Outcome<Vec<_>>>()?;
    if held.is_none() {
        let (mask, mask_flags) = x.reg(MASK)?;
        let (renamable, read) = (flags & RegFlags::RENAMABLE, mask_flags - RegFlags::KILL);
        let copy = x.start(or).reg_with(result, RegFlags::DEF | renamable);
        x.emit(copy.reg_with(mask, read).reg_with(mask, read).operands(&predicate));
        inputs[0] = Operand::register(result, RegFlags::KILL | renamable);
    }
    x.emit(x.start(real).operand(x.operand(0)?).operands(inputs).operands(predicate));

    let (result, real) = (x.spell(result), real.name());
    Ok(match held {
        Some(held) => Reason::applied(
            &rules::SELECT,
            format!("{result} holds {held}, so the select is `{real}`, which overwrites that."),
        ),
        None => Reason::applied(
            &rules::SELECT_WITH_MOVE,
            format!("{result} holds none of the inputs, so the mask is moved there for `{real}`."),
        ),
    })
}
