//! Expands `MQPRCopy`, which was kept until it is known whether all lanes have to be copied.

use crate::arm::{op, sub};
use passlens_base::trace::Reason;
use passlens_mir::{Function, InstId, Reg, RegFlags};

use super::rules;
use crate::arm::instructions::Predicates;
use crate::arm::mve::software_loop::substitute;
use crate::arm::words::register;

/// Into two moves of the floating-point unit, which no lane mask affects.
pub fn split(function: &mut Function, copy: InstId) -> Reason {
    let [to, from] = [0, 1].map(|index| function[copy].reg_at(index));
    let moves = [sub::dsub_0, sub::dsub_1].map(|half| {
        let half =
            |reg: Reg| reg.phys().and_then(|reg| reg.sub_reg(half)).map_or(Reg::None, Reg::from);
        function.derive(copy, op::VMOVD).def(half(to)).reg(half(from)).always()
    });
    let message = format!(
        "The copy of {} to {} becomes two D moves: the value outlives the loop, so they must copy \
         the inactive lanes too, which a `VORR` under tail predication would skip.",
        register(function, from),
        register(function, to),
    );
    Reason::applied(&rules::COPY_ALL_LANES, message)
        .about([copy])
        .about(substitute(function, copy, moves))
}

pub fn expand_rest(function: &mut Function) -> Vec<Reason> {
    let copies = function.all_insts().filter(|&inst| function[inst].opcode == op::MQPRCopy);
    copies.collect::<Vec<_>>().into_iter().map(|copy| to_vorr(function, copy)).collect()
}

fn to_vorr(function: &mut Function, copy: InstId) -> Reason {
    let (to, from) = (function[copy].reg_at(0), &function[copy].operands[1]);
    let vorr = function.derive(copy, op::MVE_VORR).def(to).operands([from, from]);
    let made = function.replace(copy, vorr.on_all_lanes().reg_with(to, RegFlags::UNDEF));
    let message = format!(
        "The copy to {} becomes one `VORR`: LLVM sees no need for lanes that a loop would mask.",
        register(function, to)
    );
    Reason::applied(&rules::COPY_PLAIN, message).about([made, copy])
}
