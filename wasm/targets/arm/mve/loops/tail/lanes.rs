//! Works out what each vector holds in the lanes past the end of the data.
//!
//! A masked load puts zeros there, and most arithmetic keeps zeros. Any other value is harmless
//! only for as long as nothing but predicated instructions read it.

use std::collections::BTreeSet;

use crate::arm::{Traits, op};
use passlens_isa::PhysReg;
use passlens_mir::{Inst, InstId};

use super::instructions::needs_predicate;
use crate::arm::instructions::vector;
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::words::{name, predicated_intrinsic, register};

#[derive(Default)]
pub struct Lanes {
    /// The instructions whose results are zero past the end, with tail predication or without.
    pub zero: BTreeSet<InstId>,
    /// Those whose results would change there, and reach an instruction that is not predicated.
    pub exposed: BTreeSet<InstId>,
}

/// Why the lanes past the end may not be zero.
enum NotZero {
    /// The operation makes something of zeros.
    Operation,
    /// The register, and the write to it that may leave other values, if there is one.
    Register(PhysReg, Option<InstId>),
}

pub fn check(candidate: &Candidate, checklist: &mut Checklist) -> Lanes {
    let mut lanes = Lanes::default();
    let (mut masked, mut unknown) = (BTreeSet::new(), vec![]);
    checklist.record(Check::Reduction, None);
    checklist.record(Check::Narrowing, None);
    let makes_data = |inst: &Inst| {
        vector::is_affected(inst) && !vector::is_vctp(inst) && !vector::opens_block(inst)
    };
    for (id, inst) in candidate.insts().filter(|(_, inst)| makes_data(inst)) {
        let traits = Traits::of(inst.opcode);
        if vector::is_masked(inst) {
            masked.insert(id);
        }
        let Err(why) = lanes.keeps_zeros(candidate, id) else {
            lanes.zero.insert(id);
            continue;
        };
        let has_result = inst.opcode.def_count() + inst.opcode.implicit_defs().len() > 0;
        // One that needs a predicate whatever its input has its own rule.
        let is_blamed = needs_predicate(inst) && !traits.has_double_width_result();
        if !has_result || vector::is_masked(inst) || inst.opcode == op::MQPRCopy {
            continue;
        } else if traits.is_horizontal_reduction() {
            checklist.record(Check::Reduction, (!is_blamed).then(|| reduction(candidate, id, why)));
        } else if traits.retains_previous_half_element() {
            checklist.record(Check::Narrowing, (!is_blamed).then(|| narrowing(candidate, id, why)));
        } else {
            unknown.push(id);
        }
    }
    for &id in unknown.iter().rev() {
        let vectors = candidate.function[id].defs().filter_map(|def| vector::as_vector(def.reg));
        let mut readers = vectors.flat_map(|reg| candidate.defs.all_uses(id, reg));
        let is_hidden = readers.all(|reader| reader == id || masked.contains(&reader));
        if is_hidden { &mut masked } else { &mut lanes.exposed }.insert(id);
    }
    lanes
}

impl Lanes {
    /// The result's old value counts too: under tail predication those lanes are not written.
    fn keeps_zeros(&self, candidate: &Candidate, id: InstId) -> Result<(), NotZero> {
        let Candidate { function, defs, .. } = candidate;
        let inst = &function[id];
        let is_masked = vector::is_masked(inst);
        if makes_something_of_zeros(inst) || (inst.may_load() && !is_masked) {
            return Err(NotZero::Operation);
        } else if inst.may_load() {
            return Ok(());
        }
        let counter = vector::predicate(inst).map(|predicate| predicate.counter);
        let ignores_scalars = Traits::of(inst.opcode).is_horizontal_reduction();
        let operands =
            inst.operands.iter().enumerate().filter(|(index, _)| Some(*index) != counter);
        for operand in operands.filter_map(|(_, operand)| operand.as_reg()) {
            let Some(reg) = operand.reg.phys() else { continue };
            if ignores_scalars && vector::as_vector(operand.reg).is_none() {
                continue;
            }
            let sources = defs.all_defs(id, reg);
            let is_zero =
                |def| def == id || self.zero.contains(&def) || is_zero_vector(&function[def]);
            let other = sources.iter().copied().find(|&def| !is_zero(def));
            if sources.is_empty() || (other.is_some() && !(is_masked && operand.is_use())) {
                return Err(NotZero::Register(reg, other));
            }
        }
        Ok(())
    }
}

fn makes_something_of_zeros(inst: &Inst) -> bool {
    let inverts = matches!(inst.opcode, op::MVE_VMVN | op::MVE_VORN);
    let counts = matches!(inst.opcode, op::MVE_VCLZs8 | op::MVE_VCLZs16 | op::MVE_VCLZs32);
    inverts || counts || Traits::of(inst.opcode).has_double_width_result()
}

fn is_zero_vector(inst: &Inst) -> bool {
    inst.opcode == op::MVE_VMOVimmi32 && inst.imm_at(1) == Some(0) && !vector::is_masked(inst)
}

/// Ends a clause about the lanes past the end, and names the instruction that set them.
fn doubt(candidate: &Candidate, why: NotZero) -> (String, Option<InstId>) {
    let NotZero::Register(reg, def) = why else { return ("it may make non-zero".into(), None) };
    let origin = def.map_or("the caller".into(), |def| name(candidate.function, def));
    (format!("{origin} may leave non-zero in {}", register(candidate.function, reg)), def)
}

fn reduction(candidate: &Candidate, id: InstId, why: NotZero) -> Failure {
    let (function, (doubt, def)) = (candidate.function, doubt(candidate, why));
    let cause = format!(
        "{} is not predicated, so it also sums the lanes past the end, which {doubt}",
        name(function, id)
    );
    let intrinsic = predicated_intrinsic(&function[id]);
    Failure::new(id, cause, format!("Predicate the reduction on the `VCTP`: use {intrinsic}."))
        .see(def)
}

fn narrowing(candidate: &Candidate, id: InstId, why: NotZero) -> Failure {
    let (function, (doubt, def)) = (candidate.function, doubt(candidate, why));
    let cause = format!(
        "{} is not predicated and merges into half of each lane, so it depends on the lanes past \
         the end, which {doubt}",
        name(function, id)
    );
    let remedy = format!(
        "Predicate it on the `VCTP` with {}, or narrow as you store, as `vstrhq_p_s32` does.",
        predicated_intrinsic(&function[id])
    );
    Failure::new(id, cause, remedy).see(def)
}
