//! Falls back on ordinary instructions.

use std::collections::BTreeSet;

use crate::arm::offsets::Offsets;
use crate::arm::{op, reg};
use passlens_analysis::ReachingDefs;
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{BlockId, Function, Inst, InstId};

use super::candidate::Parts;
use super::rules;
use super::verdict;
use crate::arm::instructions::pseudo;
use crate::arm::mve::software_loop::{revert_decrement, revert_end, revert_start};
use crate::arm::words::name;

/// How far a 16-bit conditional branch reaches, in bytes.
const SHORT_REACH: u64 = 254;

fn shortest_branch(offsets: &Offsets) -> impl Fn(&Function, InstId, BlockId) -> Opcode {
    |function, branch, target| match offsets.distance(function, branch, target) {
        ..=SHORT_REACH => op::tBcc,
        _ => op::t2Bcc,
    }
}

fn may_set_flags(function: &Function, decrement: InstId) -> bool {
    let end = function.insts_after(decrement).find(|&it| function[it].opcode == op::t2LoopEnd);
    ReachingDefs::new(function).may_also_define(decrement, reg::CPSR, end)
}

pub fn whole_loop(function: &mut Function, parts: Parts, offsets: &Offsets) -> Vec<Reason> {
    let pick = shortest_branch(offsets);
    let mut reasons = vec![revert_start(function, parts.start, &pick)];
    let is_separate = function[parts.decrement].opcode == op::t2LoopDec;
    let sets_flags = is_separate && may_set_flags(function, parts.decrement);
    if is_separate {
        reasons.push(revert_decrement(function, parts.decrement, sets_flags));
    }
    reasons.push(revert_end(function, parts.end, sets_flags, &pick));
    reasons
}

/// Reverts the pseudos that no complete loop has used. Liveness stays as it was.
pub fn leftovers(
    function: &mut Function,
    offsets: &Offsets,
    judged: &BTreeSet<InstId>,
) -> Vec<Reason> {
    let all = |function: &Function, is_wanted: fn(&Inst) -> bool| -> Vec<InstId> {
        function.all_insts().filter(|&inst| is_wanted(&function[inst])).collect()
    };
    let strays = all(function, pseudo::is_any).into_iter().filter(|inst| !judged.contains(inst));
    let mut reasons: Vec<_> = strays.map(|inst| stray(function, inst)).collect();
    let pick = shortest_branch(offsets);
    for start in all(function, pseudo::is_start) {
        reasons.push(revert_start(function, start, &pick));
    }
    for decrement in all(function, |inst| inst.opcode == op::t2LoopDec) {
        reasons.push(revert_decrement(function, decrement, may_set_flags(function, decrement)));
    }
    for end in all(function, pseudo::is_end) {
        reasons.push(revert_end(function, end, false, &pick));
    }
    reasons
}

fn stray(function: &Function, inst: InstId) -> Reason {
    if let Some(target) =
        pseudo::target(&function[inst]).filter(|_| pseudo::is_end(&function[inst]))
    {
        return verdict::of_stray_end(function, inst, target);
    }
    Reason::declined(
        &rules::LOOP_STRAY,
        format!(
            "{} belongs to no loop with a start, a decrement and an end.",
            name(function, inst)
        ),
    )
    .about([inst])
}
