//! `arm-low-overhead-loops`: turns each loop's pseudos into a tail-predicated loop, a plain
//! low-overhead loop, or an ordinary one.
//!
//! Earlier passes only propose a hardware loop. Whether `lr` stays free and the branches reach is
//! known now. If the loop masks its last iteration with a `VCTP`, the hardware can often do that
//! too.
//!
//! ```text
//! before                                   after
//!   $lr = t2DoLoopStartTP $r3, $r2           $lr = MVE_DLSTP_32 $r2
//! bb.1:                                    bb.1:
//!   $vpr = MVE_VCTP32 $r2
//!   MVE_VPST 8
//!   MVE_VSTRWU32 $q0, $r0, 0, 1, $vpr        MVE_VSTRWU32 $q0, $r0, 0, 0, $noreg
//!   $r2 = t2SUBri $r2, 4
//!   $lr = t2LoopEndDec $lr, %bb.1            $lr = MVE_LETP $lr, %bb.1
//! ```
//!
//! For each loop, the inner ones first:
//!
//! 1. Find its start, decrement and end (`candidate`).
//! 2. Check the rules for a hardware loop (`hardware`) and for tail predication (`tail`), and sum
//!    them up (`verdict`).
//! 3. Either `revert` the pseudos or `expand` them. Under tail predication, also remove the `VCTP`
//!    and what only served it (`unpredicate`).
//! 4. Recompute live-ins and kill flags (`refresh`).
//!
//! LLVM stops at the first rule that fails. Going on changes no decision, and lets the verdict list
//! them all.

mod block_lengths;
mod candidate;
mod checklist;
mod checks;
mod copies;
mod dead_code;
mod expand;
mod hardware;
mod history;
mod refresh;
mod revert;
pub mod rules;
mod tail;
mod unpredicate;
mod verdict;

pub use history::changed_since;
use std::collections::BTreeSet;

use crate::arm::offsets::Offsets;
use crate::arm::op;
use candidate::{Candidate, Parts};
use checklist::Checklist;
use checks::Stage;
use passlens_analysis::{Flow, LoopId, Reserved};
use passlens_base::trace::Reason;
use passlens_mir::{Function, InstId, Properties};
use passlens_pass::{Context, Refusal};

use crate::arm::instructions::{self, pseudo};
use crate::arm::words::located;

pub const DISABLE_TAIL_PREDICATION: &str = "arm-loloops-disable-tailpred";
pub const KEEP_DLS: &str = "arm-disable-omit-dls";

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    let first_pseudo = function.all_insts().find(|&inst| pseudo::is_any(&function[inst]));
    if !context.subtarget.has("lob") {
        first_pseudo.into_iter().for_each(|inst| context.reason(no_extension(inst)));
        return Ok(());
    }
    instructions::refuse_malformed(function)?;
    instructions::refuse_virtual_registers(function)?;
    refuse_early_pseudos(function)?;
    function.properties |= Properties::TRACKS_LIVENESS;
    block_lengths::warnings(function).into_iter().for_each(|it| context.reason(it));

    let mut pass = Pass {
        flow: Flow::new(function),
        offsets: Offsets::new(function, context.subtarget),
        reserved: Reserved::new(function, context.subtarget),
        may_predicate: !context.options.switch(DISABLE_TAIL_PREDICATION, false),
        keeps_dls: context.options.switch(KEEP_DLS, false),
        judged: BTreeSet::new(),
    };
    let mut reasons: Vec<_> = (pass.flow.loops_inner_first().into_iter())
        .map(|id| (pass.flow.header(id), pass.lower(function, id)))
        .collect();
    reasons.sort_by_key(|(header, _)| function.block_position(*header));
    let leftovers = revert::leftovers(function, &pass.offsets, &pass.judged);
    let reasons = reasons.into_iter().flat_map(|(_, reasons)| reasons).chain(leftovers);
    reasons.chain(copies::expand_rest(function)).for_each(|reason| context.reason(reason));
    Ok(())
}

struct Pass<'a> {
    flow: Flow,
    offsets: Offsets<'a>,
    reserved: Reserved<'a>,
    may_predicate: bool,
    keeps_dls: bool,
    /// The pseudos of loops that have their verdict.
    judged: BTreeSet<InstId>,
}

impl Pass<'_> {
    fn lower(&mut self, function: &mut Function, id: LoopId) -> Vec<Reason> {
        let candidate = Candidate::new(function, &self.flow, id);
        let mut checklist = Checklist::default();
        hardware::check(&candidate, &self.offsets, &mut checklist);
        let tail = tail::check(&candidate, self.may_predicate, &mut checklist);
        checklist.cite_source_lines(function);
        let is_reverted = checklist.has_failed(Stage::Hardware);
        let plan = tail.plan.filter(|_| !is_reverted);
        let mut reasons = vec![verdict::of_loop(&candidate, plan.as_ref(), checklist)];
        self.judged.extend(candidate.pseudos());

        let Some(parts) = candidate.parts else { return reasons };
        if is_reverted {
            reasons.extend(revert::whole_loop(function, parts, &self.offsets));
        } else {
            reasons.extend(tail.copies.into_iter().map(|copy| copies::split(function, copy)));
            reasons.extend(self.expand(function, parts, plan));
        }
        refresh::liveness(function, &self.flow, &self.reserved, id);
        reasons
    }

    fn expand(
        &self,
        function: &mut Function,
        parts: Parts,
        plan: Option<tail::Plan>,
    ) -> Vec<Reason> {
        let mut reasons = expand::start(function, parts.start, plan.as_ref(), self.keeps_dls);
        reasons.extend(expand::end(function, parts, plan.is_some()));
        reasons.extend(plan.into_iter().flat_map(|plan| unpredicate::apply(function, plan)));
        reasons
    }
}

fn no_extension(pseudo: InstId) -> Reason {
    Reason::declined(
        &rules::LOOP_NO_EXTENSION,
        "This processor has no low-overhead loops, so the pass leaves the pseudos as they are.",
    )
    .about([pseudo])
}

fn refuse_early_pseudos(function: &Function) -> Result<(), Refusal> {
    let is_early = |&inst: &InstId| {
        matches!(function[inst].opcode, op::t2WhileLoopStart | op::t2WhileLoopSetup)
    };
    function.all_insts().find(is_early).map_or(Ok(()), |inst| {
        let inst = located(function, inst);
        Err(Refusal(format!("{inst} has to become a `t2WhileLoopStartLR` in `arm-mve-vpt-opts`")))
    })
}
