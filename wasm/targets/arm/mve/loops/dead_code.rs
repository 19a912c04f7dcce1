//! Finds the arithmetic that goes when a value is no longer needed.

use std::collections::BTreeSet;

use crate::arm::reg;
use passlens_mir::{Inst, InstId};

use super::candidate::Candidate;

/// Why a computation has to stay.
#[derive(Clone, Copy)]
pub enum Obstacle {
    /// This instruction has an effect, and is the computation or depends on it.
    Needed(InstId),
    /// This instruction shares an IT block with others that stay.
    InItBlock(InstId),
}

fn has_effect(inst: &Inst) -> bool {
    let opcode = inst.opcode;
    let steers = opcode.is_terminator() || opcode.is_branch() || opcode.is_barrier();
    let leaves = opcode.is_call() || opcode.is_return();
    let accesses = inst.may_load() || inst.may_store();
    steers || leaves || accesses || inst.has_side_effects() || inst.may_raise_fp_exception()
}

/// `def`, all that is computed from it, and what only `def` reads. `leaving` go in any case.
pub fn removable(
    candidate: &Candidate,
    def: InstId,
    leaving: &[InstId],
) -> Result<BTreeSet<InstId>, Obstacle> {
    let mut dead = with_it_instructions(candidate, dependents(candidate, def, leaving)?)?;
    dead.extend(with_it_instructions(candidate, feeders(candidate, def)).unwrap_or_default());
    Ok(dead)
}

fn dependents(
    Candidate { function, defs, .. }: &Candidate,
    def: InstId,
    leaving: &[InstId],
) -> Result<BTreeSet<InstId>, Obstacle> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![def]);
    while let Some(inst) = pending.pop() {
        if leaving.contains(&inst) || !found.insert(inst) {
            continue;
        }
        if has_effect(&function[inst]) {
            return Err(Obstacle::Needed(inst));
        }
        let written = function[inst].defs().filter_map(|def| def.reg.phys());
        pending.extend(written.flat_map(|reg| defs.all_uses(inst, reg)));
    }
    Ok(found)
}

fn feeders(Candidate { function, defs, .. }: &Candidate, def: InstId) -> BTreeSet<InstId> {
    let (mut dead, mut pending) = (BTreeSet::from([def]), vec![def]);
    while let Some(inst) = pending.pop() {
        for reg in function[inst].uses().filter_map(|operand| operand.reg.phys()) {
            let Some(feeder) = defs.unique_def(inst, reg) else { continue };
            let has_one_result = function[feeder].defs().filter(|it| !it.is_dead()).count() <= 1;
            let is_dead = has_one_result
                && !has_effect(&function[feeder])
                && defs.all_uses(feeder, reg).is_subset(&dead);
            if is_dead && dead.insert(feeder) {
                pending.push(feeder);
            }
        }
    }
    dead
}

/// An IT block goes whole, with its `IT`, or not at all: LLVM's `TryRemove` does not shorten one.
fn with_it_instructions(
    Candidate { function, defs, .. }: &Candidate,
    mut dead: BTreeSet<InstId>,
) -> Result<BTreeSet<InstId>, Obstacle> {
    let its = dead.iter().filter(|&&inst| function[inst].reads(reg::ITSTATE)).map(|&inst| {
        let it = defs.unique_def(inst, reg::ITSTATE);
        let whole = it.filter(|&it| defs.local_uses(it, reg::ITSTATE).is_subset(&dead));
        whole.ok_or(Obstacle::InItBlock(inst))
    });
    let its: Vec<_> = its.collect::<Result<_, _>>()?;
    dead.extend(its);
    Ok(dead)
}
