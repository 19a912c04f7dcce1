//! Brings live-ins and kill flags up to date around a rewritten loop.

use std::collections::BTreeSet;

use passlens_analysis::{Flow, LoopId, Reserved, recompute_flags, recompute_live_ins};
use passlens_mir::{BlockId, Function};

use super::candidate::straight_way_to;

/// Takes the exits, the loop and the straight way into it, as LLVM does; other blocks keep theirs.
pub fn liveness(function: &mut Function, flow: &Flow, reserved: &Reserved, id: LoopId) {
    let mut blocks = flow.exits(id);
    blocks.extend(post_order(function, flow, id));
    let entry = flow.entering_block(function, id);
    blocks.extend(entry.into_iter().flat_map(|entry| straight_way_to(function, entry)));
    recompute_live_ins(function, reserved, &blocks);
    blocks.into_iter().for_each(|block| recompute_flags(function, reserved, block));
}

fn post_order(function: &Function, flow: &Flow, id: LoopId) -> Vec<BlockId> {
    let header = flow.header(id);
    let (mut order, mut seen) = (vec![], BTreeSet::from([header]));
    let mut stack = vec![(header, function[header].successors())];
    while let Some((block, successors)) = stack.last_mut() {
        if let Some(next) = successors.find(|&next| flow.contains(id, next) && seen.insert(next)) {
            stack.push((next, function[next].successors()));
        } else {
            order.push(*block);
            stack.pop();
        }
    }
    order
}
