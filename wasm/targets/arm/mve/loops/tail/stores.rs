//! The rules for stores that are not predicated: they would start to skip lanes.

use std::collections::BTreeSet;

use crate::arm::{op, reg};
use passlens_mir::{FrameIndex, Function, Inst, InstId, Pointer, StackKind};

use super::instructions::{MaskUse, mask_use, needs_predicate};
use crate::arm::instructions::vector;
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::words::name;

pub fn check(candidate: &Candidate, checklist: &mut Checklist) {
    let function = candidate.function;
    let (mut stores, mut spills) = (vec![], vec![]);
    for (id, inst) in candidate.insts() {
        let is_store = function.bundle(id).any(|member| function[member].may_store());
        let is_unmasked = vector::is_affected(inst) && mask_use(inst) == MaskUse::None;
        if !is_store || !is_unmasked || needs_predicate(inst) {
            continue;
        }
        match stack_slot(inst).filter(|&slot| function.frame[slot].kind == StackKind::SpillSlot) {
            Some(slot) => spills.extend(spill_stays_inside(candidate, id, slot)),
            None => stores.push(whole_store(function, id)),
        }
    }
    checklist.record(Check::Stores, stores);
    checklist.record(Check::Spills, spills);
}

fn whole_store(function: &Function, store: InstId) -> Failure {
    if function[store].opcode == passlens_isa::op::BUNDLE {
        let cause = "a store is inside a bundle, where this pass cannot see its predicate";
        return Failure::new(
            store,
            cause,
            "Run `unpack-mi-bundles` first, as LLVM's pipeline does.",
        );
    }
    let cause = format!(
        "{} is not predicated, so it writes lanes past the end that tail predication would skip",
        name(function, store)
    );
    Failure::new(store, cause, "Store under the `VCTP`'s mask, as in `vst1q_p(to, v, p)`.")
}

/// The local that a whole vector is loaded from or stored to, through the stack pointer.
fn stack_slot(inst: &Inst) -> Option<FrameIndex> {
    let is_plain = matches!(inst.opcode, op::MVE_VSTRWU32 | op::MVE_VLDRWU32);
    match &inst.memory[..] {
        [access] if is_plain && inst.reg_at(1) == reg::SP => match access.pointer {
            Some(Pointer::Frame(slot @ FrameIndex::Local(_))) => Some(slot),
            _ => None,
        },
        _ => None,
    }
}

fn spill_stays_inside(candidate: &Candidate, spill: InstId, slot: FrameIndex) -> Option<Failure> {
    let reload = reload_after(candidate, spill, slot)?;
    let cause = "a vector is spilled in the loop and reloaded after it, and the last spill would \
                 skip the lanes past the end";
    let remedy = "There are eight vector registers: keep fewer vectors alive in the loop, or \
                  split it.";
    Some(Failure::new(spill, cause, remedy).see([reload]))
}

fn reload_after(candidate: &Candidate, spill: InstId, slot: FrameIndex) -> Option<InstId> {
    let function = candidate.function;
    let mut seen = BTreeSet::from([function.block_of(spill)]);
    let mut pending = candidate.exits.clone();
    while let Some(block) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        let mut insts = function.top_level_insts(block);
        match insts.find(|&inst| stack_slot(&function[inst]) == Some(slot)) {
            Some(access) if function[access].may_load() => return Some(access),
            Some(_) => {}
            None => pending.extend(function[block].successors()),
        }
    }
    None
}
