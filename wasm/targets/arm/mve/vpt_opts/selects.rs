//! Turns selects after a `VCTP` into predicated moves, which tail predication can handle.

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_mir::{BlockId, Function, InstId};

use super::rules;
use crate::arm::instructions::vector::{self, Arm};

pub fn to_predicated_moves(function: &mut Function, block: BlockId) -> Vec<Reason> {
    let after_vctp = function.insts(block).skip_while(|&inst| !vector::is_vctp(&function[inst]));
    let selects: Vec<_> = after_vctp.filter(|&it| function[it].opcode == op::MVE_VPSEL).collect();
    selects.into_iter().filter_map(|select| to_move(function, select)).collect()
}

fn to_move(function: &mut Function, select: InstId) -> Option<Reason> {
    let [result, on, off, _, mask, counter] = function[select].explicit_operands() else {
        return None;
    };
    let vorr = function.derive(select, op::MVE_VORR).operands([result, on, on]);
    let made = function.replace(select, vorr.imm(Arm::Then as i64).operands([mask, counter, off]));
    let message = "The `VPSEL` becomes a predicated move, because a `VPSEL` in a loop rules out \
                   tail predication.";
    Some(Reason::applied(&rules::SELECT, message).about([made, select]))
}
