//! The rules for tail predication.
//!
//! `DLSTP` makes the hardware mask *every* vector instruction in the last iteration, where before
//! only those under the `VCTP` were masked. The rules ask whether anything could tell.

mod blocks;
mod count;
mod hazards;
mod instructions;
mod lanes;
mod live_outs;
mod stores;

use std::collections::BTreeSet;

pub use blocks::VptBlock;
use passlens_base::trace::Reason;
use passlens_mir::{InstId, Operand};

use super::DISABLE_TAIL_PREDICATION;
use super::candidate::Candidate;
use super::checklist::{Checklist, Failure};
use super::checks::{Check, Stage};
use crate::arm::instructions::vector::{self, Width};

/// All that the rewrite has to know.
pub struct Plan {
    pub width: &'static Width,
    /// Holds the number of elements when the loop starts.
    pub elements: Operand,
    pub vctps: Vec<InstId>,
    pub blocks: Vec<VptBlock>,
    /// Arithmetic that is no longer needed.
    pub dead: BTreeSet<InstId>,
    /// The reasons why the arithmetic on the counts goes or stays, and the warnings where LLVM's
    /// result may be wrong.
    pub notes: Vec<Reason>,
}

#[derive(Default)]
pub struct Findings {
    /// `Some` if every rule of this module passes.
    pub plan: Option<Plan>,
    /// The copies that must take all lanes. LLVM splits them once the body passes, even if the
    /// loop then fails a rule of its setup.
    pub copies: Vec<InstId>,
}

pub fn check(candidate: &Candidate, is_enabled: bool, checklist: &mut Checklist) -> Findings {
    let vctps: Vec<_> =
        candidate.insts().filter(|it| vector::is_vctp(it.1)).map(|it| it.0).collect();
    let main =
        vctps.last().and_then(|&it| Some((it, vector::vctp_width(&candidate.function[it])?)));
    if candidate.is_ordinary() && (main.is_none() || !candidate.is_innermost) {
        return Findings::default();
    }
    checklist.record(Check::Enabled, (!is_enabled).then(|| switched_off(candidate)));
    checklist.record(Check::HasVctp, main.is_none().then(|| no_vctp(candidate)));
    checklist.record(Check::OneBlock, one_block(candidate));
    let Some((vctp, width)) = main else { return Findings::default() };
    instructions::check(candidate, vctp, checklist);
    stores::check(candidate, checklist);
    if candidate.blocks.len() > 1 {
        return Findings::default();
    }

    checklist.record(Check::OneCount, count::one_count(candidate, &vctps));
    let blocks = blocks::check(candidate, checklist);
    let lanes = lanes::check(candidate, checklist);
    let copies = live_outs::check(candidate, &lanes, checklist);
    let Some(parts) = candidate.parts else { return Findings::default() };
    let setup = count::check(candidate, parts, &vctps, width, checklist);
    if checklist.has_failed(Stage::Body) {
        return Findings::default();
    }
    let plan = setup.filter(|_| !checklist.has_failed(Stage::Setup)).map(|setup| {
        let count::Setup { elements, dead, mut notes } = setup;
        notes.extend(hazards::find(candidate, &vctps, &lanes, &copies));
        Plan { width, elements, vctps, blocks, dead, notes }
    });
    Findings { plan, copies }
}

fn switched_off(candidate: &Candidate) -> Failure {
    let cause = format!("`-{DISABLE_TAIL_PREDICATION}` switches tail predication off");
    Failure::new(candidate.closing(), cause, "Leave that option out.")
}

fn no_vctp(candidate: &Candidate) -> Failure {
    let Some((first, _)) = candidate.insts().find(|(_, inst)| vector::is_affected(inst)) else {
        let remedy = "Get the loop vectorised (`-Rpass-analysis=loop-vectorize` says what stops \
                      that), or write it with MVE intrinsics.";
        return Failure::new(candidate.closing(), "the loop has no vector instructions", remedy);
    };
    let cause = "no `VCTP` masks the lanes past the end, so the loop takes whole vectors only";
    let remedy = "With intrinsics, predicate the loads and stores on `vctp32q(n)` or its like. In \
                  plain C the vectoriser chose a scalar tail: ask for a mask with `#pragma clang \
                  loop vectorize_predicate(enable)`.";
    Failure::new(first, cause, remedy)
}

fn one_block(candidate: &Candidate) -> Option<Failure> {
    let count = Some(candidate.blocks.len()).filter(|&count| count > 1)?;
    let branch = candidate.insts().find(|(_, inst)| inst.opcode.is_branch()).map(|(id, _)| id);
    let cause = format!("the body has {count} blocks, and LLVM tail-predicates only a single one");
    let remedy = "Take the branch out of the body: test the condition before the loop, or turn it \
                  into a lane mask.";
    Some(Failure::new(branch.or(candidate.closing()), cause, remedy))
}
