//! The rules for the element count, and the arithmetic that the hardware takes over.

use std::collections::BTreeSet;

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::PhysReg;
use passlens_mir::{Function, Inst, InstId, Operand};

use crate::arm::instructions::pseudo;
use crate::arm::instructions::vector::{self, Width};
use crate::arm::mve::loops::candidate::{Candidate, Parts, straight_way_to};
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::mve::loops::dead_code::{Obstacle, removable};
use crate::arm::mve::loops::rules;
use crate::arm::words::{counted, label, name, register};

const SET_IT_EARLY: &str = "Set the element count before the loop and its guard, pass that very \
                            variable to `vctp`, and change it only afterwards.";

pub struct Setup {
    pub elements: Operand,
    pub dead: BTreeSet<InstId>,
    pub notes: Vec<Reason>,
}

/// What `VCTP`s read, and the last of them.
#[derive(Clone, Copy)]
struct Count<'a> {
    vctps: &'a [InstId],
    vctp: InstId,
    reg: PhysReg,
}

pub fn one_count(candidate: &Candidate, vctps: &[InstId]) -> Vec<Failure> {
    let Candidate { function, defs, .. } = candidate;
    let Some((&first, others)) = vctps.split_first() else { return vec![] };
    let count = function[first].reg_at(1);
    let differs = |&&other: &&InstId| {
        function[other].reg_at(1) != count
            || count.phys().is_some_and(|reg| !defs.have_same_def(first, other, reg))
    };
    let failure = |&other: &InstId| {
        let cause = "two `VCTP`s read different counts, and the hardware keeps only one";
        let remedy = "Make one mask in each iteration, and use it for all arrays.";
        Failure::new(other, cause, remedy).see([first])
    };
    others.iter().filter(differs).map(failure).collect()
}

pub fn check(
    candidate: &Candidate,
    parts: Parts,
    vctps: &[InstId],
    width: &Width,
    checklist: &mut Checklist,
) -> Option<Setup> {
    let function = candidate.function;
    checklist.record(Check::NothingAfterStart, nothing_after_start(function, parts.start));
    let vctp = *vctps.last()?;
    let Some(reg) = function[vctp].reg_at(1).phys() else {
        let failure = Failure::new(vctp, "the `VCTP` names no register", SET_IT_EARLY);
        checklist.record(Check::CountAtStart, [failure]);
        return None;
    };
    let count = Count { vctps, vctp, reg };
    let elements = passed(checklist, Check::CountAtStart, at_start(candidate, parts.start, count));
    let step = passed(checklist, Check::CountStep, step(candidate, count, width));
    let mut setup = Setup { elements: elements?, dead: BTreeSet::new(), notes: vec![] };
    let copy = copy_for_vctp(candidate, parts.start, count);
    let iterations = iteration_count(candidate, parts);
    for (dead, note) in [step?, copy, iterations].into_iter().flatten() {
        let new: Vec<_> = dead.into_iter().filter(|&inst| setup.dead.insert(inst)).collect();
        if !new.is_empty() || !note.about.is_empty() {
            setup.notes.push(note.about(new));
        }
    }
    Some(setup)
}

fn passed<T>(checklist: &mut Checklist, rule: Check, result: Result<T, Failure>) -> Option<T> {
    checklist.record(rule, None);
    result.map_err(|failure| checklist.record(rule, [failure])).ok()
}

fn nothing_after_start(function: &Function, start: InstId) -> Vec<Failure> {
    let rest = function.insts_after(start).filter(|&inst| !function.is_inside_bundle(inst));
    let failure = |inst| {
        let cause = format!(
            "{} lies between the start and the loop, where a short count would mask it too",
            name(function, inst)
        );
        let remedy = "Set up vector constants before the count is computed.";
        Failure::new(inst, cause, remedy).see([start])
    };
    rest.filter(|&inst| vector::is_affected(&function[inst])).map(failure).collect()
}

/// The operand that holds the element count at the start.
fn at_start(candidate: &Candidate, start: InstId, count: Count) -> Result<Operand, Failure> {
    let Candidate { function, defs, .. } = candidate;
    if let Some(named) = pseudo::element_count(&function[start]) {
        return Ok(named.clone());
    }
    let written = |def, place: &str| {
        let (inst, reg) = (name(function, def), register(function, count.reg));
        let cause = format!("{inst} sets the element count, {reg}, {place}");
        Failure::new(def, cause, SET_IT_EARLY).see([count.vctp])
    };
    if let Some(def) = defs.local_def(count.vctp, count.reg) {
        return Err(written(def, "inside the loop, before the `VCTP` reads it"));
    }
    let home = function.block_of(start);
    let late_def =
        defs.live_out_def(home, count.reg).filter(|_| !defs.survives_block(start, count.reg));
    let operand = match late_def {
        None => &function[count.vctp].operands[1],
        Some(def) => {
            moved_value(candidate, def, start).ok_or_else(|| written(def, "after the start"))?
        }
    };
    let reg = operand.reg().and_then(|reg| reg.phys()).unwrap_or(count.reg);
    let way = candidate.entry.into_iter().flat_map(|entry| straight_way_to(function, entry));
    for block in way.take_while(|&block| block != home) {
        if let Some(def) = function.last_inst(block).and_then(|last| defs.local_def(last, reg)) {
            return Err(written(def, "between the start and the loop"));
        } else if function[block].predecessors().len() > 1 {
            let cause = format!("several ways meet in {}, before the loop", label(function, block));
            return Err(Failure::new(start, cause, SET_IT_EARLY));
        }
    }
    Ok(operand.clone())
}

/// The source of a move, if it has the same value at `start`.
fn moved_value<'a>(candidate: &Candidate<'a>, def: InstId, start: InstId) -> Option<&'a Operand> {
    let inst = Some(&candidate.function[def]).filter(|inst| is_move(inst))?;
    let source = inst.reg_at(1).phys()?;
    let defs = &candidate.defs;
    (defs.unique_def(def, source) == defs.unique_def(start, source)).then(|| &inst.operands[1])
}

fn is_move(inst: &Inst) -> bool {
    matches!(inst.opcode, op::MOVr | op::tMOVr | op::t2MOVr)
}

/// For the Thumb forms that subtract an immediate.
pub fn subtracted(inst: &Inst) -> Option<i64> {
    match inst.opcode {
        op::t2SUBri | op::t2SUBri12 => inst.imm_at(2),
        op::tSUBi3 | op::tSUBi8 => inst.imm_at(3),
        _ => None,
    }
}

/// Instructions to delete, and the reason to give. A reason for keeping them comes with none.
type Removal = Option<(BTreeSet<InstId>, Reason)>;

/// A quirk of LLVM's `ValidateTailPredicate`: it checks how far the count falls only if it can
/// delete the instructions that lower it.
fn step(candidate: &Candidate, count: Count, width: &Width) -> Result<Removal, Failure> {
    let Candidate { function, defs, header, .. } = candidate;
    let update = function.last_inst(*header).and_then(|last| defs.unique_def(last, count.reg));
    let Some(update) = update else { return Ok(None) };
    let chain = match removable(candidate, update, count.vctps) {
        Ok(chain) => chain,
        Err(obstacle) => return Ok(kept(function, "element count's update", update, obstacle)),
    };
    let lanes = width.lanes;
    let mut others = chain.iter().copied().filter(|&inst| !is_move(&function[inst]));
    let step = others.clone().find(|&inst| subtracted(&function[inst]) == Some(lanes));
    if let Some(extra) = others.find(|&inst| Some(inst) != step) {
        let cause = match subtracted(&function[extra]).filter(|_| step.is_none()) {
            Some(by) => {
                format!("the element count falls by {by}, and `LETP` would take off {lanes}")
            }
            None => format!(
                "{} also works on the element count, and all that `LETP` does is take off {lanes}",
                name(function, extra)
            ),
        };
        let remedy = format!("Change the count once in each iteration, by `n -= {lanes}`.");
        return Err(Failure::new(extra, cause, remedy).see([count.vctp]));
    }
    let message = format!(
        "The update of {} goes: only the `VCTP` read it, and `LETP` now takes {lanes} off `$lr`.",
        register(function, count.reg)
    );
    Ok(Some((chain, Reason::applied(&rules::DEAD_COUNT_STEP, message))))
}

/// The first value of the `VCTP`'s register, where the start has the count in another.
fn copy_for_vctp(candidate: &Candidate, start: InstId, count: Count) -> Removal {
    let Candidate { function, defs, entry, .. } = candidate;
    pseudo::element_count(&function[start])?;
    if defs.local_def(count.vctp, count.reg).is_some() {
        return None;
    }
    let def = defs.unique_def(function.last_inst((*entry)?)?, count.reg)?;
    let message = format!(
        "The first value of {} goes: only the `VCTP` and its update read it.",
        register(function, count.reg)
    );
    let dead = removable(candidate, def, count.vctps).ok()?;
    Some((dead, Reason::applied(&rules::DEAD_COUNT_COPY, message)))
}

fn iteration_count(candidate: &Candidate, Parts { start, decrement, end }: Parts) -> Removal {
    let function = candidate.function;
    let def = candidate.defs.unique_def(start, function[start].reg_at(1).phys()?)?;
    match removable(candidate, def, &[start, decrement, end]) {
        Ok(dead) => {
            let message = format!(
                "The number of iterations is no longer needed, as the loop now counts elements: \
                 {} that computed it can go.",
                counted(dead.len(), "instruction")
            );
            Some((dead, Reason::applied(&rules::DEAD_ITERATION_COUNT, message)))
        }
        Err(obstacle) => kept(function, "iteration count", def, obstacle),
    }
}

fn kept(function: &Function, what: &str, def: InstId, obstacle: Obstacle) -> Removal {
    let (blamed, cause, remedy) = match obstacle {
        Obstacle::Needed(inst) if inst == def => {
            (inst, "does more than compute it", "Compute it in registers, just before the loop.")
        }
        Obstacle::Needed(inst) => {
            (inst, "depends on it", "Use it for nothing but the loop's control.")
        }
        Obstacle::InItBlock(inst) => (
            inst,
            "shares an IT block with instructions that stay",
            "Keep other conditional assignments away from the count.",
        ),
    };
    let message = format!("The {what} stays: {} {cause}.", name(function, blamed));
    let reason = Reason::declined(&rules::DEAD_KEPT, message).with_remedy(remedy).about([blamed]);
    Some((BTreeSet::new(), reason.about(Some(def).filter(|&def| def != blamed))))
}
