//! The rules for what outlives the loop.

use std::collections::BTreeSet;

use crate::arm::{op, reg};
use passlens_isa::PhysReg;
use passlens_mir::{InstId, LiveIn};

use super::lanes::Lanes;
use crate::arm::instructions::vector;
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::words::{name, register};

/// Returns the copies whose lanes past the end outlive the loop.
pub fn check(candidate: &Candidate, lanes: &Lanes, checklist: &mut Checklist) -> Vec<InstId> {
    checklist.record(Check::MaskLiveOut, mask_live_out(candidate));
    let (mut copies, mut failures, mut seen) = (vec![], vec![], BTreeSet::new());
    for (vector, last_write) in written_vectors(candidate) {
        let writes = std::iter::successors(Some(last_write), |&it| inactive_source(candidate, it));
        for write in writes.take_while(|&write| seen.insert(write)) {
            if candidate.function[write].opcode == op::MQPRCopy {
                copies.push(write);
            } else if lanes.exposed.contains(&write) {
                failures.push(vector_live_out(candidate, write, vector));
            }
        }
    }
    checklist.record(Check::VectorLiveOut, failures);
    copies
}

/// A quirk of LLVM's `ValidateLiveOuts`: it looks at the loop's first exit only.
fn live_after<'a>(candidate: &Candidate<'a>) -> &'a [LiveIn] {
    candidate.exits.first().map_or(&[], |&exit| &candidate.function[exit].live_ins)
}

/// Each vector that is live after the loop and written in it, with its last write.
pub fn written_vectors(candidate: &Candidate) -> Vec<(PhysReg, InstId)> {
    let vectors = live_after(candidate).iter().filter_map(|it| vector::as_vector(it.reg.into()));
    vectors
        .filter_map(|reg| Some((reg, candidate.defs.live_out_def(candidate.header, reg)?)))
        .collect()
}

/// The write that gives `inst`'s result its lanes past the end, where LLVM follows it.
pub fn inactive_source(candidate: &Candidate, id: InstId) -> Option<InstId> {
    let inst = &candidate.function[id];
    let operand = match inst.opcode {
        op::MQPRCopy => 1,
        _ => vector::predicate(inst).filter(|_| vector::is_masked(inst))?.inactive?,
    };
    candidate.defs.unique_def(id, inst.reg_at(operand).phys()?)
}

fn mask_live_out(candidate: &Candidate) -> Option<Failure> {
    live_after(candidate).iter().find(|live_in| live_in.reg == reg::VPR)?;
    let write = candidate.defs.live_out_def(candidate.header, reg::VPR);
    let readers = write.into_iter().flat_map(|write| candidate.defs.all_uses(write, reg::VPR));
    let outside = readers.filter(|&it| candidate.function.block_of(it) != candidate.header);
    let cause =
        "the last iteration's mask is used after the loop, and would no longer be in `$vpr`";
    let remedy = "Keep the lanes past the end right inside the loop with `_m` intrinsics, or make \
                  a new mask from the count after it.";
    let mut about = outside.chain(write);
    Some(Failure::new(about.next().or(candidate.closing()), cause, remedy).see(about))
}

fn vector_live_out(candidate: &Candidate, write: InstId, vector: PhysReg) -> Failure {
    let cause = format!(
        "{} is not predicated, and what it puts in the lanes past the end outlives the loop in {}",
        name(candidate.function, write),
        register(candidate.function, vector),
    );
    let remedy = "Say what those lanes hold: use the `_m` form under the `VCTP`, as in \
                  `sum = vaddq_m(sum, sum, x, p)`.";
    Failure::new(write, cause, remedy)
}
