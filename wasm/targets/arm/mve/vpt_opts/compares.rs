//! Replaces a compare that is the opposite of the last one with a `VPNOT`.

use crate::arm::{class, op};
use passlens_base::trace::Reason;
use passlens_mir::{BlockId, Function, Inst, InstId};

use super::{clear_kill, kill_of, makes_mask, rules};
use crate::arm::instructions::vector::{self, Arm, COMPARE_CONDITION, COMPARED};
use crate::arm::instructions::{Condition, Predicates};

pub fn invert_instead(function: &mut Function, block: BlockId) -> Vec<Reason> {
    let mut reasons = vec![];
    let mut last_compare: Option<InstId> = None;
    let mut last_kill = None;
    for id in function.insts(block).collect::<Vec<_>>() {
        let inst = &function[id];
        let kill = last_compare.and_then(|compare| kill_of(inst, function[compare].reg_at(0)));
        last_kill = kill.map(|index| (id, index)).or(last_kill);
        if vector::arm(inst) != Arm::None {
            continue;
        } else if !vector::is_vcmp(inst) {
            last_compare = last_compare.filter(|_| !makes_mask(function, id));
            continue;
        }
        let Some(earlier) = last_compare.take().filter(|&it| is_opposite(inst, &function[it]))
        else {
            last_compare = Some(id);
            continue;
        };
        let inverse = function.derive(id, op::MVE_VPNOT).operand(&inst.operands[0]);
        let inverse = function.replace(id, inverse.reg(function[earlier].reg_at(0)).on_all_lanes());
        if let Some((killer, index)) = last_kill.take() {
            clear_kill(function, killer, index);
        }
        let message = "This compare is the opposite of the last one, so it becomes a `VPNOT`, \
                       which a VPT block can turn into an else arm.";
        reasons
            .push(Reason::applied(&rules::OPPOSITE_COMPARE, message).about([inverse, id, earlier]));
    }
    reasons
}

fn is_opposite(compare: &Inst, earlier: &Inst) -> bool {
    let condition = |inst: &Inst| inst.imm_at(COMPARE_CONDITION).and_then(Condition::decode);
    let Some(opposite) = condition(compare).and_then(Condition::opposite) else { return false };
    let has = |expected: Option<Condition>, order: [usize; 2]| {
        let mut pairs = COMPARED.into_iter().zip(order);
        expected.is_some()
            && expected == condition(earlier)
            && pairs.all(|(ours, theirs)| {
                compare.operands[ours].is_identical_to(&earlier.operands[theirs])
            })
    };
    let [left, right] = COMPARED;
    compare.opcode == earlier.opcode
        && (has(Some(opposite), [left, right])
            || (may_swap(compare) && has(opposite.swapped(), [right, left])))
}

/// Only two integer vectors can change places.
fn may_swap(compare: &Inst) -> bool {
    let is_float = matches!(compare.opcode, op::MVE_VCMPf16 | op::MVE_VCMPf32);
    !is_float && compare.opcode.operands()[COMPARED[1]].class() == Some(class::MQPR)
}
