//! Warnings for loops that LLVM tail-predicates although the result may differ.

use std::collections::BTreeSet;

use passlens_base::trace::Reason;
use passlens_isa::PhysReg;
use passlens_mir::InstId;

use super::count::subtracted;
use super::lanes::Lanes;
use super::live_outs::written_vectors;
use crate::arm::instructions::vector;
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::rules;
use crate::arm::words::{name, register};

pub fn find(
    candidate: &Candidate,
    vctps: &[InstId],
    lanes: &Lanes,
    split_copies: &[InstId],
) -> Vec<Reason> {
    let counts = [mixed_widths(candidate, vctps), unchecked_step(candidate, vctps)];
    let vectors = written_vectors(candidate).into_iter().filter_map(|(vector, last_write)| {
        let write = skipped_write(candidate, last_write, lanes, split_copies)?;
        let message = format!(
            "The lanes past the end of {} outlive the loop and come from {}, which tail \
             predication stops from writing them; LLVM does not notice.",
            register(candidate.function, vector),
            name(candidate.function, write),
        );
        Some(Reason::warning(&rules::WARN_INACTIVE_LANES, message).about([write, last_write]))
    });
    let arguments = written_vectors(candidate).into_iter();
    let arguments =
        arguments.filter_map(|(vector, write)| trusted_argument(candidate, lanes, vector, write));
    counts.into_iter().flatten().chain(vectors).chain(arguments).collect()
}

/// LLVM looks for the instructions that wrote a register, so it misses an argument's value.
fn trusted_argument(
    candidate: &Candidate,
    lanes: &Lanes,
    vector: PhysReg,
    write: InstId,
) -> Option<Reason> {
    /// With zeros as their other input, these leave a lane as it is, masked or not.
    const ACCUMULATING: [&str; 7] = ["VADD", "VSUB", "VQADD", "VQSUB", "VORR", "VEOR", "VFM"];
    let inst = &candidate.function[write];
    let is_trusted = lanes.zero.contains(&write)
        && !vector::is_masked(inst)
        && inst.uses().any(|operand| operand.reg == vector && !operand.is_undef())
        && candidate.defs.all_defs(write, vector) == BTreeSet::from([write]);
    let accumulates = ACCUMULATING.iter().any(|family| inst.opcode.name().contains(family));
    (is_trusted && !accumulates).then(|| {
        let message = format!(
            "LLVM takes the lanes past the end of {} for zeros, but they come from the caller; \
             in a short last iteration {} no longer changes them.",
            register(candidate.function, vector),
            name(candidate.function, write),
        );
        Reason::warning(&rules::WARN_ARGUMENT_LANES, message).about([write])
    })
}

fn mixed_widths(candidate: &Candidate, vctps: &[InstId]) -> Option<Reason> {
    let function = candidate.function;
    let (&last, others) = vctps.split_last()?;
    let other = *others.iter().find(|&&other| function[other].opcode != function[last].opcode)?;
    let message = format!(
        "{} and {} mask different bytes, but LLVM replaces both with the mask of the second.",
        name(function, other),
        name(function, last),
    );
    Some(Reason::warning(&rules::WARN_MIXED_WIDTHS, message).about([other, last]))
}

fn unchecked_step(candidate: &Candidate, vctps: &[InstId]) -> Option<Reason> {
    let Candidate { function, defs, header, .. } = candidate;
    let vctp = *vctps.last()?;
    let (count, lanes) =
        (function[vctp].reg_at(1).phys()?, vector::vctp_width(&function[vctp])?.lanes);
    let update = defs.local_def(function.last_inst(*header)?, count);
    let change = match update {
        None => "never changes".into(),
        Some(update) => {
            format!("falls by {}", subtracted(&function[update]).filter(|&it| it != lanes)?)
        }
    };
    let message = format!(
        "The element count in {} {change}, but `LETP` takes off {lanes}: LLVM checks the step only \
         when it can delete it.",
        register(function, count),
    );
    Some(Reason::warning(&rules::WARN_COUNT_STEP, message).about(update).about([vctp]))
}

/// Follows the inactive lanes back through predicated instructions, to one that wrote them
/// unpredicated. LLVM follows only an `inactive` operand, not an accumulator, and trusts any write
/// whose readers are all predicated.
fn skipped_write(
    candidate: &Candidate,
    last_write: InstId,
    lanes: &Lanes,
    split_copies: &[InstId],
) -> Option<InstId> {
    let Candidate { function, defs, .. } = candidate;
    let split_copies = BTreeSet::from_iter(split_copies);
    let source = |&write: &InstId| {
        let inst = &function[write];
        let operand = if split_copies.contains(&write) {
            inst.reg_operand(1)?
        } else {
            let result = inst.defs().find(|def| vector::as_vector(def.reg).is_some())?;
            inst.reg_operand(result.tied_to.filter(|_| vector::is_masked(inst))?.into())?
        };
        defs.local_def(write, operand.reg.phys().filter(|_| !operand.is_undef())?)
    };
    std::iter::successors(source(&last_write), source).find(|write| {
        let inst = &function[*write];
        let is_safe = split_copies.contains(write) || lanes.zero.contains(write);
        vector::is_affected(inst) && !vector::is_masked(inst) && !is_safe
    })
}
