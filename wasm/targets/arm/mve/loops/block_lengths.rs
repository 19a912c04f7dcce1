//! Warns of VPT blocks whose masks do not match the instructions after them. LLVM does not check.

use passlens_base::trace::Reason;
use passlens_mir::{Function, InstId};

use super::rules;
use crate::arm::instructions::BlockMask;
use crate::arm::instructions::vector::{self, Arm};
use crate::arm::words::{counted, name};

pub fn warnings(function: &Function) -> Vec<Reason> {
    let openers = function.all_insts().filter(|&inst| vector::opens_block(&function[inst]));
    openers.filter_map(|opener| mismatch(function, opener)).collect()
}

fn mismatch(function: &Function, opener: InstId) -> Option<Reason> {
    let following = function.insts_after(opener).filter(|&inst| !function[inst].is_debug());
    let found = following.take_while(|&inst| vector::arm(&function[inst]) != Arm::None).count();
    let opens = match function[opener].imm_at(0).and_then(BlockMask::decode) {
        Some(mask) if mask.arms().len() == found => return None,
        Some(mask) => format!("opens a block of {}", counted(mask.arms().len(), "instruction")),
        None => "has no valid block mask".into(),
    };
    let message = format!(
        "{} {opens}, but it is followed by {}; LLVM does not check this.",
        name(function, opener),
        counted(found, "predicated instruction"),
    );
    Some(Reason::warning(&rules::WARN_BLOCK_LENGTH, message).about([opener]))
}
